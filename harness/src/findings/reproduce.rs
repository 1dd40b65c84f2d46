//! Everything in both papers, as a folder of results.

use super::evidence::{CHEATING_SIZE, measure};
use super::{Evidence, Extent, claims};
use crate::analysis::cheat::{Cheating, Outcome};
use crate::analysis::sample::Until;
use crate::report::study::{self as page, Report, Section};
use crate::rows::{Table, Value};
use crate::schedule::Scheduler;
use crate::study::{Folder, MANIFEST, Publication, Study, refuse_foreign, written_names};
use crate::{Progress, Result, input, output, row};
use conclave_protocols::messages::{coin, commission};
use conclave_protocols::own::serial;
use std::path::Path;

const TITLE: &str = "Two election papers, measured";
/// It names no real folder, so that the bytes are the same in all.
const COMMAND: &str = "conclave reproduce --out results";
const README: &str = "README.md";
/// A README or a manifest larger than this is not one of this command's.
const MAX_MARK_BYTES: u64 = 1 << 20;

/// The files of the sections made here, in their order.
const SECTIONS: [&str; 5] = ["table1", "table1-notes", "table1-columns", "claims", "cheaters"];

const OPENING: &str = "\
The first paper is *Minimizing the Amount of Shared Memory for an Election Protocol*, by Mermoud, Schaub and \
Théoduloz: n cardinals elect a pope through s shared switches, and nobody waits more than b steps for a visit. \
Its protocols are `two-switch`, `cheat-resistant` and `fast`; the others over switches are Conclave's own. The \
second is *A New Approach for Electing a Coordinator in Anonymous System*, by Bhute, which sets `commission` \
against coin flips and counts messages.

A worst case is exact, or a bracket from a real run to a proved ceiling. A sampled mean is an estimate. \
[Growth fits](fits.md) are evidence, not proof.";

/// Measures everything afresh, writes it into `path`, and returns the claims.
///
/// It replaces its own earlier output, and refuses a folder in which it would replace anything else.
pub fn reproduce(path: &Path, extent: &Extent, progress: &dyn Progress) -> Result<Table> {
    check_folder(path)?;
    let mut folder = Folder::open(path, progress)?;
    output::check_writable(&path.join(README))?;
    let evidence = Evidence::gather(extent, progress)?;
    // The grid's effort leaves a bracket where `serial` is set beside Table 1.
    let beside_table = Study { protocols: vec![serial::ABOUT.name.into()], ..extent.table() };
    let (mut records, samples) = (measure(&beside_table, &evidence.catalog, progress)?, samples(extent));
    records.extend_from_slice(&evidence.worst_cases);
    for study in &samples {
        records.extend(measure(study, &evidence.catalog, progress)?);
    }
    records.sort_by_cached_key(|record| record.point());
    records.dedup_by_key(|record| record.point());
    let claims = claims(&evidence)?;
    let report = Report {
        title: TITLE.into(),
        command: COMMAND.into(),
        seed: samples[0].seed,
        records,
        sections: sections(&evidence, claims.clone()),
    };
    // The README comes first, since it marks the folder as this command's if the rest is interrupted.
    folder.write(README, page::markdown(&report, OPENING)?, progress)?;
    let Report { title, command, records, sections, .. } = report;
    let studies = [extent.grid(), extent.table(), beside_table].into_iter().chain(samples).collect();
    folder.publish(
        Publication { title, command, studies, records, sections },
        &evidence.catalog,
        progress,
    )?;
    Ok(claims)
}

/// The studies that the plots need besides the evidence's worst cases.
fn samples(extent: &Extent) -> [Study; 3] {
    let sampled = vec![Scheduler::Bounded, Scheduler::Uniform];
    let switches = Study { schedulers: sampled, until: Until::Runs(extent.runs), ..extent.grid() };
    let messages = |protocols: &[&str], n: &str| Study {
        protocols: protocols.iter().map(|&name| name.into()).collect(),
        n: n.into(),
        schedulers: vec![Scheduler::Worst, Scheduler::Uniform],
        until: Until::Runs(10 * extent.runs),
        ..Study::default()
    };
    let usual = messages(&[commission::ABOUT.name, coin::KNOCKOUT.name], "2..6,8,10,16,32,64");
    // Its elections double in length with each process.
    [switches, usual, messages(&[coin::REPEAT.name], "2..6,8,10")]
}

fn sections(evidence: &Evidence, claims: Table) -> Vec<Section> {
    let [costs, columns, notes] = evidence.table1.parts();
    let cheating = format!(
        "One cardinal of {CHEATING_SIZE} follows another strategy. Each count is exact: the vectors of intentions on \
         which some start and fair schedule have that outcome. He is invisible if he gains on some vector and \
         nothing ever gives him away."
    );
    let contents = [
        (
            "Table 1",
            "A protocol's cost is its switches times its worst-case steps. The printed cost and the formula are the \
             first paper's. The true cost lies from the lower end, which is a real run, to the upper, which is proved.",
            costs,
        ),
        ("Table 1: the differences", "L is ⌈log₂ n⌉.", notes),
        (
            "Table 1: the other columns",
            "As printed, beside the bits that the hungriest cardinal's variables take at this n.",
            columns,
        ),
        (
            "The papers' claims",
            "Each verdict comes from running the protocols, and covers only the sizes that its evidence names.",
            claims,
        ),
        ("Cheaters", &cheating, Table::of(evidence.cheats.iter().map(cheater))),
    ];
    SECTIONS.into_iter().zip(contents).map(Section::of).collect()
}

fn cheater((protocol, found): &(&str, Cheating)) -> Vec<(&'static str, Value)> {
    let mut row =
        row!["protocol" => *protocol, "strategy" => found.strategy, "invisible" => found.invisible()];
    let outcomes = [Outcome::Gain].into_iter().chain(Outcome::EXPOSING);
    row.extend(outcomes.map(|outcome| (outcome.name(), found.vectors_with(outcome).len().into())));
    row.extend(
        row!["vectors" => found.vectors, "bits" => found.private_bits, "honest_bits" => found.honest_bits],
    );
    row
}

/// Refuses a folder that holds, under a name that would be written, anything but earlier output.
fn check_folder(path: &Path) -> Result<()> {
    let text = |name: &str| {
        let path = Some(path.join(name)).filter(|path| path.is_file())?;
        input::read_text(&path, MAX_MARK_BYTES).ok()
    };
    let manifest = text(MANIFEST).and_then(|text| serde_json::from_str::<serde_json::Value>(&text).ok());
    let marks = [
        (MANIFEST, manifest.is_some_and(|manifest| manifest["command"] == COMMAND)),
        (README, text(README).is_some_and(|text| text.starts_with(&format!("# {TITLE}")))),
    ];
    if marks.iter().any(|&(_, is_own)| is_own) {
        refuse_foreign(path, marks.iter().filter(|(_, is_own)| !is_own).map(|mark| mark.0.into()))
    } else {
        refuse_foreign(path, written_names(&SECTIONS).chain([README.into()]))
    }
}
