//! `conclave reproduce`.

use super::{Context, Status};
use crate::Result;
use crate::findings::{self, Extent};
use crate::report::study::PAGE;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave reproduce --out results
  conclave check results --claim 'fast: worst <= 3b + 2'

It always measures afresh, prints the verdicts and replaces its own earlier output. It refuses a
folder in which it would replace anything else, such as a sweep or a README.md of yours.";

/// Measure everything in both papers, and write the tables, plots and report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    context.print(&findings::reproduce(&args.out, &Extent::DEFAULT, context.progress())?)?;
    context.note(&format!("the report is {}.", args.out.join(PAGE).display()));
    Ok(Status::Done)
}
