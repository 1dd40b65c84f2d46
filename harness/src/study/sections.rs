//! The tables that follow from a study's rows.

use super::claim::{Claim, Judgement, repeat};
use super::conjecture::{self, Target};
use super::fit;
use super::results::Results;
use crate::figures::Verdict;
use crate::report::study::{CHECKS, Section};
use crate::rows::{Failure, Record, Table};
use crate::{Catalog, row};
use std::collections::BTreeMap;

/// The files of the sections, in their order.
pub(super) const FILES: [&str; 5] = [MISSING, "failures", CHECKS, "conjectures", "fits"];
pub(crate) const MISSING: &str = "missing";

/// The sections that have anything to show.
pub(super) fn derived(results: &Results, catalog: &Catalog) -> Vec<Section> {
    let fits = "The power of one variable that fits best, by least squares on logarithms over the larger half of \
                the sizes. The claimed power is the same fit of the paper's O(·) at the same points. Lower-order \
                terms bend both, so a fit describes these sizes only, and is evidence, not proof.";
    let closed_forms = conjecture::beside_papers(results.records.iter(), &[Target::Worst, Target::ExactMean]);
    let contents = [
        ("Missing points", "The study asks for these points, and they have no row.", missing(results)),
        ("Points without figures", "Each command shows the cause again.", failures(&results.records)),
        ("The study's claims", "A claim is open inside a bracket or an interval.", checks(results)),
        ("Closed forms", conjecture::EXPLANATION, closed_forms),
        ("Growth", fits, fit::fits(&results.records, catalog)),
    ];
    FILES
        .into_iter()
        .zip(contents)
        .map(Section::of)
        .filter(|section| !section.table.rows.is_empty())
        .collect()
}

fn missing(results: &Results) -> Table {
    Table::of(results.missing.iter().map(|point| {
        row!["protocol" => point.protocol.as_str(), "n" => point.n, "b" => point.b, "scheduler" => point.scheduler.name()]
    }))
}

fn failures(records: &[Record]) -> Table {
    Table::of(records.iter().filter_map(|record| {
        let why = record.failure.as_ref().filter(|failure| !matches!(failure, Failure::Unsampled(_)))?.why();
        Some(row![
            "protocol" => record.protocol.as_str(),
            "n" => record.n,
            "b" => record.b,
            "scheduler" => record.scheduler.name(),
            "kind" => record.kind(),
            "cause" => why,
            "command" => repeat(&record.point(), &record.settings),
        ])
    }))
}

fn checks(results: &Results) -> Table {
    let mut rows = Vec::new();
    for text in results.claims() {
        // An earlier release may have stored a claim that is now refused as ambiguous. `check` says why.
        let (judgements, otherwise) = match Claim::kept(&text, &results.parameters()) {
            Ok(claim) => (claim.check(results).judgements, "no points"),
            Err(_) => (Vec::new(), "unreadable"),
        };
        let mut protocols: Vec<&[Judgement]> =
            judgements.chunk_by(|x, y| x.point.protocol == y.point.protocol).collect();
        protocols.extend(judgements.is_empty().then_some(&[][..]));
        for own in protocols {
            let smallest = Judgement::smallest_violation(own);
            rows.push(row![
                "claim" => text.as_str(),
                "protocol" => own.first().map(|judgement| judgement.point.protocol.as_str()),
                "verdict" => own.iter().map(|judgement| judgement.verdict).max().map_or(otherwise, Verdict::name),
                "holds" => Judgement::count(own, Verdict::Holds),
                "violated" => Judgement::count(own, Verdict::Violated),
                "open" => Judgement::count(own, Verdict::Open),
                "smallest_violation" => smallest.map(|judgement| format!("{}: {}", judgement.point, judgement.values)),
                "evidence" => smallest.map(Judgement::evidence),
            ]);
        }
    }
    Table::of(rows)
}

/// How many rows of each kind every protocol and scheduler has, and where the paper's bounds fail.
pub(crate) fn summary(records: &[Record]) -> Table {
    let mut series: BTreeMap<_, Vec<&Record>> = BTreeMap::new();
    records
        .iter()
        .for_each(|row| series.entry((row.protocol.as_str(), row.scheduler)).or_default().push(row));
    Table::of(series.into_iter().map(|((protocol, scheduler), rows)| {
        let count = |kinds: &[&str]| rows.iter().filter(|row| kinds.contains(&row.kind())).count();
        let violations = |verdict: fn(&Record) -> Option<Verdict>| {
            let verdicts = rows.iter().filter_map(|row| verdict(row));
            verdicts.map(|verdict| usize::from(verdict == Verdict::Violated)).reduce(|x, y| x + y)
        };
        row![
            "protocol" => protocol,
            "scheduler" => scheduler.name(),
            "exact" => count(&["exact", "expected"]),
            "brackets" => count(&["bracket"]),
            "unbounded" => count(&["unbounded"]),
            "estimates" => count(&["estimate"]),
            "failed" => count(&["limit", "misbehaved"]),
            "above_formula" => violations(Record::formula_verdict),
            "below_lower_bound" => violations(Record::lower_bound_verdict),
        ]
    }))
}
