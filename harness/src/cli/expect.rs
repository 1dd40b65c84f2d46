//! `conclave expect`.

use super::sample::{Point, rounds_field};
use super::{Context, Status};
use crate::analysis::expect::{self, MAX_STATES};
use crate::error::usage;
use crate::rows::Table;
use crate::schedule::Scheduler;
use crate::{Kind, Result, output, row};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave expect two-switch -n 115
  conclave expect two-switch -n 5 -b 10
  conclave expect coin-knockout -n 100

A protocol that may never finish has no mean, and ends with status 1.";

/// Compute the exact mean and standard deviation of a random run's length
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// If the protocol may never finish, save a run that shows it
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
}

pub(super) fn run(Args { point, witness }: Args, context: &Context) -> Result<Status> {
    let (entry, scheduler, b) = point.resolve(context)?;
    witness.as_deref().map_or(Ok(()), |path| output::guard(path, output::WITNESS))?;
    let exact = match &entry.kind {
        Kind::Messages(network) => network.expect(point.n),
        Kind::Shared(_) if scheduler == Scheduler::RoundRobin => Err(usage!(
            "`expect` needs a random scheduler. Use --scheduler uniform or bounded, or `sample` for round-robin."
        )),
        Kind::Shared(family) => {
            expect::steps_within(family, point.n, scheduler, b, MAX_STATES, context.progress())
        }
    };
    let exact = exact.map_err(|error| context.keep_evidence(error, witness.as_deref()))?;
    let mut row = point.fields(entry, scheduler, b);
    row.extend(row!["mean" => exact.mean, "sd" => exact.sd]);
    row.extend(rounds_field(entry, exact.rounds));
    context.print(&Table::of([row]))?;
    Ok(Status::Done)
}
