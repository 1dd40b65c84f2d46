//! `conclave expect`.

use super::point::{self, Point};
use super::{Context, Status};
use crate::analysis::expect::{self, Question};
use crate::rows::Table;
use crate::schedule::Scheduler;
use crate::witness::WitnessFile;
use crate::{Kind, Result, measure, output, row};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave expect two-switch -n 115
  conclave expect two-switch -n 5 -b 10
  conclave expect shared-coin -n 4 --scheduler adversary --measure split
  conclave expect coin-knockout -n 100

The true mean is proved to lie between `lower` and `upper`. An unbounded one leaves the figures empty.
A protocol that may never finish under a random scheduler has no mean, and ends with status 1.";

/// Compute an exact mean: under a random scheduler, or the largest or smallest under any
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// uniform, bounded, round-robin, adversary or ally [default: bounded with -b, and otherwise uniform]
    #[arg(long, value_parser = point::scheduler)]
    scheduler: Option<Scheduler>,
    /// Save a run under the adversary or the ally, or one that shows a fault
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let (subject, path) = (args.point.resolve(args.scheduler, context)?, args.witness.as_deref());
    path.map_or(Ok(()), |path| output::guard(path, output::WITNESS))?;
    let solve = |measure| {
        let question = Question { measure, ..subject.question };
        let solution =
            expect::mean(&subject.family, subject.facts.n, question, context.limits, context.progress());
        solution.map_err(|error| context.keep_evidence(error, path))
    };
    let solution = solve(subject.question.measure)?;
    let exact = solution.expectation;
    let mut figures = row!["mean" => exact.map(|exact| exact.mean), "sd" => exact.and_then(|exact| exact.sd)];
    if subject.family.kind == Kind::Network {
        let rounds =
            measure::rounds_beside(&subject.facts, subject.question.measure).map(solve).transpose()?;
        figures
            .extend(row!["rounds" => rounds.and_then(|rounds| rounds.expectation).map(|rounds| rounds.mean)]);
    }
    figures
        .extend(row!["lower" => exact.map(|exact| exact.lower), "upper" => exact.map(|exact| exact.upper).filter(|upper| upper.is_finite())]);
    context.print(&Table::of([subject.row(figures)]))?;
    if exact.is_none() {
        context.note(&format!("the expected {} are unbounded.", subject.unit()));
    }
    match path {
        Some(path) if subject.question.scheduler.is_optimal() => {
            solution.witness()?.save(path)?;
            context.note(&format!("`replay {}` shows a run under that scheduler.", path.display()));
        }
        Some(path) => {
            context.note(&format!("there is no fault to show, so {} was not written.", path.display()))
        }
        None => {}
    }
    Ok(Status::Done)
}
