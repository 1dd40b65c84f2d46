//! `conclave sweep`.

use super::report::conclude;
use super::{Context, Status};
use crate::Result;
use crate::study::{self, Folder, Overrides, Plan, Shard};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave sweep --out study
  conclave sweep --protocol two-switch,fast -n 2..16 -b n,2n --out study
  conclave sweep --protocol commission,coin-knockout -n 2..128:x2 --precision 1% --out messages
  conclave sweep studies/paper-bounds.toml --shard 2/3 --out part-2

Each point is stored as soon as it is measured. The same command resumes a sweep that was stopped,
and a wider grid measures only the new points.

Exit status: 0 done, 1 a protocol misbehaved, 2 bad usage or input, 3 a point was beyond a limit.";

/// Measure protocols over a grid of n and b, and write results.csv, plots and a report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A study file. Flags override its settings
    #[arg(value_name = "STUDY.toml")]
    study: Option<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    flags: Box<Overrides>,
    /// Measure only part I of N, counting from 1. `report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Measure again any stored rows that come from other settings or from a changed protocol
    #[arg(long)]
    replace: bool,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let (catalog, progress) = (&context.catalog, context.progress());
    let file = args.study.map(|path| Overrides::read(&path, catalog)).transpose()?.unwrap_or_default();
    let plan = Plan::new(&args.flags.study(file, catalog)?, catalog)?;
    let folder = Folder::open(&args.out, progress)?;
    let results = study::sweep(&plan, args.shard, args.replace, folder, catalog, progress)?;
    if let (Some(shard), others @ 1..) = (args.shard, results.missing.len()) {
        context.note(&format!(
            "shard {shard} is done. Rows left to other shards: {others}. `report` merges them."
        ));
    }
    conclude(&results, &args.out, context)
}
