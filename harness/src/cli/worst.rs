//! `conclave worst`.

use super::{Context, Status};
use crate::analysis::worst::{self, Effort, Finding};
use crate::error::usage;
use crate::figures::Worst;
use crate::rows::Table;
use crate::study::Bound;
use crate::witness::replay_watched;
use crate::{Entry, Error, Family, Kind, Result, output, row};
use std::path::{Path, PathBuf};

pub(super) const RESTS_ON_VIEW: &str = "the upper end rests on the protocol's view, which was checked on every state at the smallest n and by spot checks here.";

/// Find the longest run, exactly or within a bracket
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  conclave worst two-switch -n 115 -b 230
  conclave worst two-switch -n 12 -b 12 --witness run.witness
  conclave worst fast -n 8 --moves
  conclave worst commission -n 100

`lower` is the length of a real run, and no run is longer than `upper`.")]
pub(super) struct Args {
    /// The protocol, from `list`
    protocol: String,
    /// The number of processes
    #[arg(short)]
    n: usize,
    /// The fairness bound: nobody is left out for more than B steps in a row. It may be a formula, such as 2n
    #[arg(short)]
    b: Option<Bound>,
    /// Count moves, not steps, over all fair schedules
    #[arg(long, conflicts_with = "b")]
    moves: bool,
    /// Save the run behind `lower`, or behind a fault, for `replay`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    /// Millions of states to search before settling for a bracket
    #[arg(long, value_name = "MILLIONS", default_value_t = Effort::DEFAULT.work)]
    effort: u64,
    /// The memory that graphs and tables may take
    #[arg(long, value_name = "MIB", default_value_t = Effort::DEFAULT.memory, value_parser = clap::value_parser!(u64).range(1..=1 << 30))]
    memory: u64,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let entry = context.catalog.find(&args.protocol)?;
    entry.check_size(args.n)?;
    let family = match &entry.kind {
        Kind::Shared(family) => family,
        Kind::Messages(_) if args.moves || args.witness.is_some() => {
            return Err(usage!(
                "`{}` passes messages, so --moves and --witness do not apply.",
                entry.about.name
            ));
        }
        Kind::Messages(network) => {
            if args.b.is_some() {
                context.note(&format!("`{}` passes messages and has no b.", entry.about.name));
            }
            print(context, entry, &Args { b: None, ..args }, None, network.worst(args.n)?)?;
            return Ok(Status::Done);
        }
    };
    let path = args.witness.as_deref();
    path.map(|path| output::guard(path, output::WITNESS)).transpose()?;
    let finding = find(&args, family, context).map_err(|error| context.keep_evidence(error, path))?;
    print(context, entry, &args, family.at(args.n)?.shared_bits(), finding.worst)?;
    if let Some(path) = path.filter(|_| finding.worst != Worst::Unbounded) {
        save(&finding, family, path, context).map_err(|error| context.keep_evidence(error, Some(path)))?;
    }
    match (&finding.limit, finding.worst) {
        (Some(limit), _) => {
            context.note(&format!("{limit} `lower` comes from one plain run."));
            return Ok(Status::Undecided);
        }
        (_, Worst::Bracket { .. }) => {
            context.note("this is a bracket. More --effort and --memory may narrow it.")
        }
        _ => {}
    }
    Ok(Status::Done)
}

fn find(args: &Args, family: &Family, context: &Context) -> Result<Finding> {
    let (n, effort) = (args.n, Effort { work: args.effort, memory: args.memory });
    let finding = match Bound::at(args.b.as_ref(), n)? {
        Some(b) => worst::steps(family, n, b, &effort, context.progress()),
        None if args.moves => worst::moves(family, n, &effort, context.progress()),
        None => Err(usage!("a worst case needs a fairness bound. Add -b {n} or more, or --moves.")),
    }?;
    if finding.viewed {
        context.note(RESTS_ON_VIEW);
    }
    Ok(finding)
}

/// Replays the witness in full before saving it.
fn save(finding: &Finding, family: &Family, path: &Path, context: &Context) -> Result<()> {
    context.progress().status("writing the witness");
    let witness = finding.witness()?;
    let protocol = family.at(witness.n)?;
    let faults = match replay_watched(protocol.as_ref(), &witness, 0..=0, &mut [], context.progress()) {
        Ok(replayed) => replayed.faults,
        Err(Error::Limit(limit)) => {
            context.note(&format!("saved without a replay, since {limit}"));
            Vec::new()
        }
        Err(error) => return Err(error),
    };
    if faults.is_empty() {
        return witness.save(path);
    }
    Err(Error::Misbehaved { what: faults.join(", "), witness: Some(Box::new(witness)) })
}

fn print(context: &Context, entry: &Entry, args: &Args, switches: Option<u64>, worst: Worst) -> Result<()> {
    let unit = if args.moves { "moves" } else { entry.unit() };
    context.print(&Table::of([row![
        "protocol" => entry.about.name,
        "n" => args.n,
        "b" => Bound::at(args.b.as_ref(), args.n)?,
        "switches" => switches,
        "lower" => worst.lower(),
        "upper" => worst.upper(),
        "exact" => worst.is_exact(),
        "unit" => unit,
    ]]))?;
    if worst == Worst::Unbounded {
        context.note(&format!(
            "`{}` has no finite worst case: a run can take any number of {unit}.",
            entry.about.name
        ));
    }
    Ok(())
}
