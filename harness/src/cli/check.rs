//! `conclave check`.

use super::{Context, Status};
use crate::figures::Verdict;
use crate::rows::{Set, Table};
use crate::schedule::Scheduler;
use crate::study::{self, Claim, Judgement, Results};
use crate::usage;
use crate::{Result, input, row};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave check study --claim 'worst <= formula'
  conclave check study --claim 'fast: 3b - n + 3 <= worst <= 3b + 3'
  conclave check study --claim 'fast: worst == 3b + 2 if b >= 2n'
  conclave check messages --protocol coin-knockout --claim 'exact_mean == 2n(n-1)'

Names: n, b, L, switches, a protocol's parameters, formula, lower_bound; worst, lower, upper, cost; mean, sd, ci_low, ci_high,
min, median, p99, max, rounds; exact_mean, exact_sd, exact_rounds.
Functions: abs, ceil, floor, sqrt, exp, log (natural), log2, log10, H (harmonic), min, max.

Exit status: 0 it holds everywhere, 1 it is violated, 2 bad usage or input, 3 it is open somewhere.";

/// Test an inequality at every point of a sweep
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `sweep` wrote, or copies of results.csv
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The inequality. Give the flag again for more [default: the study's own claims]
    #[arg(long, allow_hyphen_values = true)]
    claim: Vec<String>,
    /// Test only these protocols
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    protocol: Vec<String>,
    /// Test only the samples of these schedulers
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = crate::input::scheduler)]
    scheduler: Vec<Scheduler>,
    /// Test only the rows that count these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    measure: Vec<String>,
    /// Test only the rows with this value of a parameter, such as k=4
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Set>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let mut results = study::read(&args.folders, context.progress())?;
    let claims = claims(&args.claim, &results)?;
    let names: Vec<String> = args.protocol.iter().map(|name| context.catalog.resolve(name).into()).collect();
    keep_protocols(&mut results, &names)?;
    let wanted = Set::joined(&args.set)?;
    results.records.retain(|row| row.set.includes(&wanted));
    results.missing.retain(|point| point.set.includes(&wanted));
    let (mut rows, mut notes, mut overall) = (Vec::new(), Vec::new(), None);
    for mut claim in claims.into_iter().map(|claim| claim.about(&args.scheduler)) {
        claim.units.clone_from(&args.measure);
        let outcome = claim.check(&results);
        if outcome.judgements.is_empty() {
            let cure = "Sweep the protocols and schedulers whose figures it uses.";
            let why = format!("`{}` applies to no point of these results. {cure}", claim.text);
            // A study's own claim may be about a protocol that --protocol has left out.
            if !args.claim.is_empty() {
                outcome.remarks.iter().for_each(|remark| context.note(remark));
                return Err(usage!("{why}"));
            }
            notes.push(why);
        }
        notes.extend(verdicts_in_words(&claim, &outcome.judgements).into_iter().chain(outcome.remarks));
        overall = overall.max(outcome.judgements.iter().map(|judgement| judgement.verdict).max());
        rows.extend(outcome.judgements.into_iter().map(
            |Judgement { point, verdict, basis, values, .. }| {
                row![
                    "protocol" => point.protocol,
                    "n" => point.n,
                    "b" => point.b,
                    "verdict" => verdict.name(),
                    "scheduler" => point.scheduler.name(),
                    "basis" => basis,
                    "values" => values,
                    "claim" => claim.text.as_str(),
                    "unit" => point.unit,
                    "set" => point.set,
                ]
            },
        ));
    }
    let overall = overall.ok_or_else(|| usage!("none of the study's claims applies here. Add --claim."))?;
    context.print(&Table::of(rows))?;
    notes.iter().for_each(|note| context.note(note));
    Ok(match overall {
        Verdict::Holds => Status::Done,
        Verdict::Open => Status::Undecided,
        Verdict::Violated => Status::Violation,
    })
}

/// The claims given, or else the study's own.
fn claims(given: &[String], results: &Results) -> Result<Vec<Claim>> {
    let (protocols, parameters) = (Vec::from_iter(results.protocols()), results.parameters());
    match (given, &results.claims()[..]) {
        ([], []) => {
            Err(usage!("the study has no claims of its own. Add one, as in --claim 'worst <= 3*b + 3'."))
        }
        ([], own) => {
            let cure =
                "This claim is stored in the study. `sweep --replace --claim …` puts others in its place.";
            own.iter()
                .map(|text| Claim::kept(text, &parameters).map_err(|why| usage!("{why}\n{cure}")))
                .collect()
        }
        _ => given
            .iter()
            .map(|text| Claim::parse(text, &protocols, &parameters).map_err(|why| usage!("--claim: {why}")))
            .collect(),
    }
}

fn keep_protocols(results: &mut Results, names: &[String]) -> Result<()> {
    let is = |protocol: &str, name: &String| protocol.eq_ignore_ascii_case(name.trim());
    let present = results.protocols();
    if let Some(name) = names.iter().find(|name| !present.iter().any(|protocol| is(protocol, name))) {
        return Err(usage!("--protocol: these results have no `{name}`. {}", input::suggest(name, present)));
    }
    let is_kept = |protocol: &str| names.is_empty() || names.iter().any(|name| is(protocol, name));
    results.records.retain(|record| is_kept(&record.protocol));
    results.missing.retain(|point| is_kept(&point.protocol));
    Ok(())
}

fn verdicts_in_words(claim: &Claim, judgements: &[Judgement]) -> Vec<String> {
    let [holds, violated, open] = [Verdict::Holds, Verdict::Violated, Verdict::Open]
        .map(|verdict| Judgement::count(judgements, verdict));
    let tally = format!("`{}`: holds at {holds}, violated at {violated}, open at {open}.", claim.text);
    let smallest = Judgement::smallest_violation(judgements).map(|violation| {
        let (point, values) = (&violation.point, &violation.values);
        format!(
            "the smallest violation is {point}, where {values} is false. See it with: {}",
            violation.evidence()
        )
    });
    (!judgements.is_empty()).then_some(tally).into_iter().chain(smallest).collect()
}
