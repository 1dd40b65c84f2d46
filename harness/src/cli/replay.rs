//! `conclave replay`.

use super::{Context, Status};
use crate::rows::Table;
use crate::witness::{self, Witness};
use crate::{Result, row};
use std::path::PathBuf;

/// Run a witness through the real protocol, and check what it claims
#[derive(clap::Args)]
pub(super) struct Args {
    /// A witness, saved by --witness or typed
    file: PathBuf,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let witness = Witness::load(&args.file)?;
    let family = context.catalog.find(&witness.protocol)?.family()?;
    let replay = witness::replay(family.at(witness.n)?.as_ref(), &witness)?;
    context.print(&Table::of([row![
        "protocol" => family.about.name,
        "n" => witness.n,
        "b" => witness.b,
        "steps" => replay.steps,
        "moves" => replay.moves,
        "faults" => replay.faults.join("; "),
    ]]))?;
    Ok(if replay.faults.is_empty() { Status::Done } else { Status::Violation })
}
