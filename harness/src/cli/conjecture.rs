//! `conclave conjecture`.

use super::{Context, Status};
use crate::Result;
use crate::study::{self, Conjecture, Selection, Target};
use crate::usage;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave sweep --protocol two-switch -n 3..40 -b 2n,3n,4n+1 --scheduler worst --out study
  conclave conjecture study
  conclave conjecture study --of cost --where 'b >= 2n'

A formula is fitted on the smaller exact values, and kept only if it then gives the larger ones. It is
still a conjecture. Where none fits, `formula` is empty and the exit status is 0.";

/// Find the closed form of a sweep's exact worst cases or means
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `sweep` wrote, or copies of results.csv
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The figure to fit [default: worst, or exact_mean if there is no worst case]
    #[arg(long, value_enum, ignore_case = true, value_name = "FIGURE")]
    of: Option<Target>,
    #[command(flatten)]
    rows: Selection,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let results = study::read(&args.folders, context.progress())?;
    let (rows, chosen) = (args.rows.pick(&results.records)?, args.rows.condition.as_deref());
    let is_about_worst = args.rows.schedulers.is_empty() && rows.iter().any(|row| row.worst.is_some());
    let target = args.of.unwrap_or(if is_about_worst { Target::Worst } else { Target::ExactMean });
    let found = study::conjectures(rows, target);
    if found.is_empty() {
        let scheduler = if target == Target::ExactMean { "uniform" } else { "worst" };
        let name = target.name();
        return Err(usage!("no point of these results has `{name}`. Sweep with --scheduler {scheduler}."));
    }
    context.print(&Conjecture::table(&found, chosen))?;
    found.iter().filter_map(Conjecture::lack).for_each(|why| context.note(&why));
    if let Some(claim) = found.iter().find_map(|one| one.claim(chosen)) {
        context.note(&format!(
            "a conjecture is not a proof. `check` tests one on a wider sweep, as in: {claim}"
        ));
    }
    Ok(Status::Done)
}
