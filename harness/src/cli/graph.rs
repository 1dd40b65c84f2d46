//! `conclave graph`.

use super::point::{self, Point};
use super::{Context, Status};
use crate::analysis::expect;
use crate::report::graph::{Export, Format};
use crate::rows::Table;
use crate::schedule::Scheduler;
use crate::{Error, Result, output, row};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave graph fast -n 2 --out fast.dot
  conclave graph two-switch -n 4 -b 8 --out two-switch.json
  conclave graph shared-coin -n 3 --scheduler adversary --out coin.drn

The file holds what `expect` solves with the same flags: a Markov chain under a random scheduler, and a
decision process under `adversary` or `ally`. Graphviz reads .dot, and Storm reads .drn.";

const GRAPH: output::Kind = output::Kind { name: "a graph from Conclave", begins: Format::begins };

/// Export a protocol's reduced states and their moves
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    point: Point,
    /// uniform, bounded, round-robin, adversary or ally [default: bounded with -b, and otherwise uniform]
    #[arg(long, value_parser = point::scheduler)]
    scheduler: Option<Scheduler>,
    /// The file to write, which ends in .dot, .json or .drn
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let (subject, format) = (args.point.resolve(args.scheduler, context)?, Format::of(&args.out)?);
    output::guard(&args.out, GRAPH)?;
    let (question, progress) = (subject.question, context.progress());
    let process = expect::process(&subject.family, subject.facts.n, question, context.limits, progress)?;
    let export = Export { process: &process, question, progress };
    output::stream(&args.out, |out| export.write(format, out)).map_err(|error| match error {
        Error::Output(cause) => Error::file("write", &args.out, cause),
        error => error,
    })?;
    let size = row!["states" => process.state_count(), "choices" => export.choice_count()?];
    context.print(&Table::of([subject.row(size)]))?;
    Ok(Status::Done)
}
