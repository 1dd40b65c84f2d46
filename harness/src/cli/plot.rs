//! `conclave plot`.

use super::{Context, Status};
use crate::Result;
use crate::study::{self, Plot};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave plot study -x n -y worst --where 'b == 2n' --out worst.pdf
  conclave plot study -x b -y worst,formula --protocol two-switch --where 'n == 8' --out bound.svg
  conclave plot study -y 'worst / (b*n^2)' --width 3.5in --out ratio.png

A filled marker is exact, and a hollow one an estimate. A bar is a bracket, and an arrow a lower bound.";

/// Draw one figure of a sweep, at a journal's column width
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `sweep` wrote, or copies of results.csv
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The .svg, .png or .pdf file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    plot: Box<Plot>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    args.plot.save(&study::read(&args.folders, context.progress())?.records, &args.out)?;
    context.note(&format!("wrote {}.", args.out.display()));
    Ok(Status::Done)
}
