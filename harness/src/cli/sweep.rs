//! `conclave sweep`.

use super::report::conclude;
use super::{Context, Status};
use crate::Result;
use crate::study::{self, Folder, Options, Overrides, Plan, Shard};
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "\
Examples:
  conclave sweep --out study
  conclave sweep --protocol two-switch,fast -n 2..16 -b n,2n --out study
  conclave sweep --protocol commission,coin-knockout -n 2..128:x2 --precision 1% --out messages
  conclave sweep --protocol shared-coin -n 2..5 --set k=2,4 --scheduler adversary,ally --out coins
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
    /// Measure again any stored rows that come from other settings or from a changed protocol, and let
    /// the claims given take the place of the folder's
    #[arg(long)]
    replace: bool,
    /// Give up on a point after this long, such as 90s, 10m or 2h. The next sweep tries it again
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
}

fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let units =
        [("", 1.0), ("ms", 0.001), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86_400.0)];
    let seconds = number.trim().parse::<f64>().ok().zip(units.iter().find(|known| known.0 == unit.trim()));
    let time = seconds.and_then(|(number, (_, length))| Duration::try_from_secs_f64(number * length).ok());
    time.filter(|time| !time.is_zero()).ok_or("write a time above 0, such as 90s, 10m or 2h")
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let (catalog, progress) = (&context.catalog, context.progress());
    let file = args.study.map(|path| Overrides::read(&path, catalog)).transpose()?.unwrap_or_default();
    let plan =
        Plan::new(&args.flags.study(file, catalog)?, catalog)?.within(context.limits, context.is_confined);
    let folder = Folder::open(&args.out, progress)?;
    let options = Options { shard: args.shard, replace: args.replace, time_limit: args.time_limit };
    let (results, given_up) = study::sweep(plan, options, folder, catalog, progress)?;
    let others = results.missing.iter().filter(|point| given_up.binary_search(point).is_err()).count();
    if let (Some(shard), 1..) = (args.shard, others) {
        context.note(&format!(
            "shard {shard} is done. Rows left to other shards: {others}. `report` merges them."
        ));
    }
    let status = conclude(&results, &args.out, context)?;
    let Some(first) = given_up.first() else { return Ok(status) };
    context.note(&format!(
        "rows that reached --time-limit: {}. The first is {first}. The next sweep tries them again.",
        given_up.len()
    ));
    Ok(if status == Status::Done { Status::Undecided } else { status })
}
