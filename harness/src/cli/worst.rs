//! `conclave worst`.

use super::point::{Point, Subject};
use super::{Context, DEFAULT_EFFORT, Status};
use crate::analysis::expect::Question;
use crate::analysis::worst::{self, Finding, Phase};
use crate::figures::Worst;
use crate::rows::{Set, Table};
use crate::schedule::Scheduler;
use crate::system::Measure;
use crate::witness::{WitnessFile, replay_watched};
use crate::{Error, Family, Result, output, row, usage};
use std::path::{Path, PathBuf};

/// Find the longest run, exactly or within a bracket
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  conclave worst two-switch -n 115 -b 230
  conclave worst two-switch -n 12 -b 12 --witness run.witness
  conclave worst two-switch -n 20 -b 21 --phases
  conclave worst fast -n 8 --moves
  conclave worst commission -n 100

`lower` is the length of a real run, and no run is longer than `upper`.")]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// Save the run behind `lower`, or behind a fault, for `replay`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    /// Say where the steps of that run go, and where the gap of a bracket lies
    #[arg(long)]
    phases: bool,
    /// Millions of states to search before settling for a bracket
    #[arg(long, value_name = "MILLIONS", default_value_t = DEFAULT_EFFORT)]
    effort: u64,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let subject = args.point.resolve(Some(Scheduler::Worst), context)?;
    let (Question { b, measure, .. }, path) = (subject.question, args.witness.as_deref());
    path.map(|path| output::guard(path, output::WITNESS)).transpose()?;
    if args.phases && (b.is_none() || measure != Measure::Steps) {
        return Err(usage!("--phases divides the steps of a b-bounded run. Give -b, and no other measure."));
    }
    let limits = context.limits_with(args.effort);
    let finding = worst::most(&subject.family, subject.facts.n, b, measure, limits, context.progress());
    let finding = finding.map_err(|error| context.keep_evidence(error, path))?;
    let mut phases = Vec::new();
    if args.phases && finding.worst != Worst::Unbounded {
        phases = finding.phases(subject.family.at(subject.facts.n)?.as_ref(), context.progress())?;
    }
    print(context, &subject, finding.worst, &phases)?;
    if let Some(path) = path {
        save(&finding, &subject.family, path, context)
            .map_err(|error| context.keep_evidence(error, Some(path)))?;
    }
    match (&finding.limit, finding.worst) {
        (Some(limit), _) => {
            context.note(&format!("{limit} `lower` is the longest run found without the graph."));
            return Ok(Status::Undecided);
        }
        (_, Worst::Bracket { .. }) => {
            context.note("this is a bracket. More --effort and --memory may narrow it.")
        }
        _ => {}
    }
    Ok(Status::Done)
}

/// Replays the witness in full before saving it.
fn save(finding: &Finding, family: &Family, path: &Path, context: &Context) -> Result<()> {
    context.progress().status("writing the witness");
    let witness = finding.witness()?;
    let protocol = family.at(witness.n)?;
    let faults = match replay_watched(protocol.as_ref(), &witness, 0..=0, &mut [], context.progress()) {
        Ok(replayed) => replayed.faults,
        Err(Error::Limit(limit)) => {
            context.note(&format!("saved without a replay, since {limit}"));
            Vec::new()
        }
        Err(error) => return Err(error),
    };
    if faults.is_empty() {
        return witness.save(path);
    }
    Err(Error::Misbehaved { what: faults.join(", "), witness: Some(Box::new(witness)) })
}

/// One row, or the same with more fields for each of the `phases`.
fn print(context: &Context, subject: &Subject, worst: Worst, phases: &[Phase]) -> Result<()> {
    let (name, unit) = (subject.facts.name, subject.unit());
    let point = row![
        "protocol" => name,
        "n" => subject.facts.n,
        "b" => subject.question.b,
        "switches" => subject.facts.switches,
        "lower" => worst.lower(),
        "upper" => worst.upper(),
        "exact" => worst.is_exact(),
        "unit" => unit,
        "set" => Set::of(&subject.family.setting),
    ];
    let of_phase = |phase: &Phase| {
        let more = row![
            "phase" => phase.name,
            "steps" => phase.steps,
            "gap" => phase.gap,
            "gap_from" => phase.gap_steps.as_ref().map(|steps| *steps.start()),
            "gap_to" => phase.gap_steps.as_ref().map(|steps| *steps.end()),
        ];
        [point.clone(), more].concat()
    };
    let rows = if phases.is_empty() { vec![point.clone()] } else { phases.iter().map(of_phase).collect() };
    context.print(&Table::of(rows))?;
    if worst == Worst::Unbounded {
        context.note(&format!("`{name}` has no finite worst case: a run can take any number of {unit}."));
    }
    Ok(())
}
