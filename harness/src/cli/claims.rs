//! `conclave claims`.

use super::{Context, Status};
use crate::Result;
use crate::findings::{self, Evidence, Extent};

const EXAMPLES: &str = "\
Examples:
  conclave claims
  conclave claims --format markdown

Verdicts: holds, violated, open (undecided), partly (true with the restriction in the evidence),
consistent (growth that the measurements do not contradict) and not checked. A violated claim is a
finding, so the exit status is 0. To test a claim of your own, see `check`.";

/// Decide each claim of both papers by running their protocols
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {}

pub(super) fn run(_: Args, context: &Context) -> Result<Status> {
    let evidence = Evidence::gather(&Extent::DEFAULT, context.progress())?;
    context.print(&findings::claims(&evidence)?)?;
    Ok(Status::Done)
}
