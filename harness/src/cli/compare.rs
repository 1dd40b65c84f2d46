//! `conclave compare`.

use super::{Context, Status};
use crate::Result;
use crate::rows::Record;
use crate::study::{self, Change, Difference, Selection};
use crate::usage;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave compare before after
  conclave compare before after --scheduler worst --where 'b >= 2n'

Less is better. If each study has one protocol, the two are compared whatever their names.

Exit status: 0 nothing is worse or open, 1 a point is worse, 2 bad usage or input, 3 a point is open.";

/// Tell two sweeps apart, at each point that both have
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The earlier sweep's folder, or a copy of its results.csv
    before: PathBuf,
    /// The later sweep's
    after: PathBuf,
    #[command(flatten)]
    rows: Selection,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let read = |path: &PathBuf| study::read(std::slice::from_ref(path), context.progress());
    let studies = [read(&args.before)?, read(&args.after)?];
    let [before, after] = studies.each_ref().map(|study| args.rows.pick(&study.records));
    let (mut before, mut after) = (before?, after?);
    let is_named =
        |row: &&Record| args.rows.schedulers.is_empty() || args.rows.schedulers.contains(&row.scheduler);
    before.retain(is_named);
    after.retain(is_named);
    let differences = Difference::all(&before, &after);
    if differences.is_empty() {
        let (first, second) = (args.before.display(), args.after.display());
        return Err(usage!("{first} and {second} have no point in common. Sweep the same grid into both."));
    }
    context.print(&Difference::table(&differences))?;
    let count = |change| differences.iter().filter(|difference| difference.change == change).count();
    context.note(
        &(Change::ALL.map(|change| format!("{} at {}", change.name(), count(change))).join(", ") + "."),
    );
    for (path, rows) in [(&args.before, before), (&args.after, after)] {
        if let alone @ 1.. = rows.len() - differences.len() {
            context.note(&format!("points left out because only {} has them: {alone}.", path.display()));
        }
    }
    Ok(match (count(Change::Worse), count(Change::Open)) {
        (1.., _) => Status::Violation,
        (_, 1..) => Status::Undecided,
        _ => Status::Done,
    })
}
