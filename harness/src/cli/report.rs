//! `conclave report`.

use super::{Context, Status};
use crate::Result;
use crate::report::study::{PAGE, RESULTS, section_files};
use crate::rows::{Failure, Record};
use crate::study::{self, Results};
use std::path::{Path, PathBuf};

/// The most missing points or shards that are named on the screen.
const MAX_NAMED: usize = 10;

const EXAMPLES: &str = "\
Examples:
  conclave report part-1 part-2 part-3 --out study
  conclave report study --out study

Exit status: 0 done, 1 a protocol misbehaved, 2 rows conflict, 3 points are missing or beyond a limit.";

/// Merge folders of results and write their report again, measuring nothing
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `sweep` wrote, or copies of results.csv
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the merged results. It may be one of those read
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let results = study::merge(&args.folders, &args.out, &context.catalog, context.progress())?;
    let status = conclude(&results, &args.out, context)?;
    if results.missing.is_empty() {
        return Ok(status);
    }
    let [csv, ..] = section_files(study::MISSING);
    let (count, list) = (results.missing.len(), args.out.join(csv));
    context.note(&format!(
        "missing rows: {count}, all listed in {}: {}.",
        list.display(),
        some(&results.missing)
    ));
    if let shards @ [_, ..] = &results.missing_shards()[..] {
        context.note(&format!("missing shards: {}.", some(shards)));
    }
    Ok(if status == Status::Done { Status::Undecided } else { status })
}

fn some(items: &[impl ToString]) -> String {
    let named: Vec<String> = items.iter().take(MAX_NAMED).map(ToString::to_string).collect();
    named.join("; ") + if items.len() > MAX_NAMED { "; and more" } else { "" }
}

/// Sums up the results that were written to `out`, and names the first of each kind of trouble.
pub(super) fn conclude(results: &Results, out: &Path, context: &Context) -> Result<Status> {
    if !results.records.is_empty() {
        context.print(&study::summary(&results.records))?;
    }
    let (rows, page) = (out.join(RESULTS), out.join(PAGE));
    context.note(&format!("wrote {} and {}.", rows.display(), page.display()));
    let mention = |what: &str, cause: fn(&Record) -> Option<&str>| {
        let mut troubled = results.records.iter().filter_map(|row| Some((row.point(), cause(row)?)));
        let (point, why) = troubled.next()?;
        context.note(&format!("rows {what}: {}. The first is {point}: {why}", 1 + troubled.count()));
        Some(())
    };
    mention("that have their exact mean but no sample", |row| match &row.failure {
        Some(Failure::Unsampled(why)) => Some(why),
        _ => None,
    });
    mention("that have no valid interval", |row| {
        let sample = row.estimate.filter(|sample| sample.runs > 1 && row.expectation.is_none())?;
        sample.interval.is_none().then_some("nearly all runs were alike, and nothing bounds the rare others.")
    });
    let capped = mention("whose figures are too low", |row| {
        (row.estimate?.capped > 0).then_some("some runs were stopped at the cap.")
    });
    let limited = mention("beyond a limit", |row| match &row.failure {
        Some(Failure::Limit(why)) => Some(why),
        _ => None,
    });
    let faulty = mention("in which a protocol misbehaved", |row| match &row.failure {
        Some(Failure::Misbehaved(why)) => Some(why),
        _ => None,
    });
    Ok(match (faulty, limited.or(capped)) {
        (Some(()), _) => Status::Violation,
        (_, Some(())) => Status::Undecided,
        _ => Status::Done,
    })
}
