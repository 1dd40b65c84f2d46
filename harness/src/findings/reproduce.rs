//! Everything in both papers, as a folder of results.

use super::evidence::{CHEATING_SIZE, measure};
use super::words::{list, number};
use super::{Evidence, Extent, claims};
use crate::analysis::cheat::{Cheating, Outcome};
use crate::analysis::sample::Until;
use crate::report::study::{self as page, ANSWER, Report, Section};
use crate::rows::{Table, Value};
use crate::schedule::Scheduler;
use crate::study::{self, Folder, MANIFEST, Publication, Study, Target, refuse_foreign, written_names};
use crate::{Progress, Result, input, output, row};
use conclave_protocols::messages::{coin, commission};
use conclave_protocols::{own::serial, papers::TABLE_1};
use std::path::Path;

const TITLE: &str = "Two election papers, measured";
/// It names no real folder, so that the bytes are the same in all.
const COMMAND: &str = "conclave reproduce --out results";
const README: &str = "README.md";
/// A README or a manifest larger than this is not one of this command's.
const MAX_MARK_BYTES: u64 = 1 << 20;

/// The files of the sections made here, in their order.
const SECTIONS: [&str; 6] = ["table1", "table1-notes", "table1-columns", "corrected", "claims", "cheaters"];

/// Each paper's name in the table of claims, and how the page introduces it.
const PAPERS: [(&str, &str); 2] = [
    (
        "switches",
        "In “Minimizing the Amount of Shared Memory for an Election Protocol”, by Mermoud, Schaub and Théoduloz, \
         n cardinals elect a pope through shared switches, and none waits more than b steps.",
    ),
    (
        "messages",
        "“A New Approach for Electing a Coordinator in Anonymous System”, by Bhute, counts messages.",
    ),
];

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
    folder.write(README, page::markdown(&report)?, progress)?;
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
    let published =
        evidence.worst_cases.iter().filter(|row| TABLE_1.iter().any(|own| own.protocol == row.protocol));
    let corrected = study::beside_papers(published, &[Target::Worst]);
    let answer = Section::of((ANSWER, ("", &answer(&claims, &costs), Table::default())));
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
        ("The first paper's formulas, corrected", study::CONJECTURES_EXPLAINED, corrected),
        (
            "The papers' claims",
            "Each verdict comes from running the protocols, and covers only the sizes that its evidence names.",
            claims,
        ),
        ("Cheaters", &cheating, Table::of(evidence.cheats.iter().map(cheater))),
    ];
    [answer].into_iter().chain(SECTIONS.into_iter().zip(contents).map(Section::of)).collect()
}

/// Each paper with the tally of its claims, and then Table 1, a paragraph to a line.
fn answer(claims: &Table, costs: &Table) -> String {
    let cell = |table: &Table, row: &[Value], name: &str| {
        table
            .columns
            .iter()
            .position(|&column| column == name)
            .map_or(String::new(), |at| number(row[at].clone()))
    };
    let paper = |(name, introduction): (&str, &str)| {
        let own = claims.rows.iter().filter(|row| cell(claims, row, "paper") == name);
        let verdicts: Vec<String> = own.map(|row| cell(claims, row, "verdict")).collect();
        let words = [
            ("holds", "hold"),
            ("violated", "fail"),
            ("partly", "hold in part"),
            ("consistent", "fit the measurements"),
            ("open", "stay open"),
            ("not checked", "cannot be checked by running"),
        ];
        let tally = words.into_iter().filter_map(|(verdict, words)| {
            match verdicts.iter().filter(|found| *found == verdict).count() {
                0 => None,
                1 if !words.starts_with("cannot") => {
                    let (verb, rest) = words.split_at(words.find(' ').unwrap_or(words.len()));
                    Some(format!("1 {verb}s{rest}"))
                }
                count => Some(format!("{count} {words}")),
            }
        });
        format!("{introduction} Of its {} claims, {}.", verdicts.len(), list(tally))
    };
    let cost = |row: &Vec<Value>| {
        let [name, printed, lower, upper] =
            ["protocol", "printed_cost", "cost_lower", "cost_upper"].map(|column| cell(costs, row, column));
        let truth = if lower == upper { lower } else { format!("at least {lower}") };
        format!("{name} costs {truth} (printed: {printed})")
    };
    let table = format!("In the first paper's Table 1, {}.", list(costs.rows.iter().map(cost)));
    [paper(PAPERS[0]), paper(PAPERS[1]), table].join("\n")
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
