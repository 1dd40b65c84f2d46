//! `conclave table1`.

use super::{Context, Status};
use crate::Result;
use crate::findings::Table1;
use crate::report::table::Format;
use crate::study::Bound;
use conclave_protocols::papers::TABLE_1_SIZE;
use std::io::{self, Write};

const EXAMPLES: &str = "\
Examples:
  conclave table1
  conclave table1 -n 12 -b 24 --format latex

The paper prints its costs only for n = b = 115. CSV and JSON have every field in one row.";

/// Set the pope-election paper's Table 1 beside its formulas and the measured costs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The number of cardinals
    #[arg(short, default_value_t = TABLE_1_SIZE)]
    n: usize,
    /// The fairness bound, which may be a formula such as 2n [default: n]
    #[arg(short)]
    b: Option<Bound>,
    /// Millions of states to search for each protocol before settling for a bracket
    #[arg(long, value_name = "MILLIONS", default_value_t = super::DEFAULT_EFFORT)]
    effort: u64,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let b = Bound::at(args.b.as_ref(), args.n)?.unwrap_or(args.n as u64);
    let table = Table1::measure(args.n, b, context.limits_with(args.effort), context.progress())?;
    let is_for_programs = matches!(context.format, Format::Csv | Format::Json);
    let parts = if is_for_programs { vec![table.whole()] } else { table.parts().into() };
    for (index, part) in parts.iter().enumerate() {
        if index > 0 {
            // If the reader has left, the next table finds that out.
            let _ = writeln!(io::stdout());
        }
        context.print(part)?;
    }
    if table.is_bounded() {
        return Ok(Status::Done);
    }
    context.note("a limit was reached before a ceiling was proved. Use a smaller -n, or `worst` with more --effort and --memory.");
    Ok(Status::Undecided)
}
