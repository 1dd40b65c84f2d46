//! The command line, for the built-in protocols or for yours.

mod cheat;
mod check;
mod claims;
mod compare;
mod completions;
mod conjecture;
mod context;
mod elect;
mod expect;
mod graph;
mod invocation;
mod list;
mod meter;
mod plot;
mod point;
mod replay;
mod report;
mod reproduce;
mod sample;
mod sweep;
mod table1;
mod verify;
mod worst;

pub use invocation::{Host, Invocation};

use crate::report::table::Format;
use crate::{Catalog, Limits, Result};
use clap::Parser;
use context::Context;
use std::process::ExitCode;

/// Millions of states to search for one worst case.
const DEFAULT_EFFORT: u64 = Limits::DEFAULT.work / 1_000_000;

const EXAMPLES: &str = "\
Examples:
  conclave reproduce --out results
  conclave worst two-switch -n 12 -b 12 --witness run.witness
  conclave sample fast -n 115 --precision 1%
  conclave sweep --protocol two-switch,fast -n 2..16 -b n,2n --out study
  conclave check study --claim 'worst <= 3*b + 3'

Exit status: 0 done, 1 a violation, 2 bad usage or input, 3 undecided, 130 interrupted.";

/// Measures what a protocol really costs, and checks it against its paper's bounds.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How to print the rows
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        ignore_case = true,
        help_heading = "Every command"
    )]
    format: Format,
    /// Threads to use. Results never depend on it [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Every command")]
    threads: Option<u16>,
    /// Replace a file even if it is not of the kind being written
    #[arg(long, global = true, help_heading = "Every command")]
    force: bool,
    /// The MiB of memory to stay within, apart from 32 for the program itself [default: 1024 for each point]
    #[arg(long, global = true, alias = "max-memory", value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..=1 << 30), help_heading = "Every command")]
    memory: Option<u64>,
    /// Give up on a graph after this many moves
    #[arg(long, global = true, value_name = "COUNT", default_value_t = Limits::DEFAULT.states, value_parser = clap::value_parser!(u64).range(1..), help_heading = "Every command")]
    max_states: u64,
}

#[derive(clap::Subcommand)]
enum Command {
    List(list::Args),
    Worst(worst::Args),
    Sample(sample::Args),
    Expect(expect::Args),
    Graph(graph::Args),
    Replay(replay::Args),
    Verify(verify::Args),
    Cheat(cheat::Args),
    Elect(elect::Args),
    Table1(table1::Args),
    Sweep(sweep::Args),
    Report(report::Args),
    Check(check::Args),
    Conjecture(conjecture::Args),
    Compare(compare::Args),
    Plot(plot::Args),
    Claims(claims::Args),
    Reproduce(reproduce::Args),
    Completions(completions::Args),
}

/// How a command ended: the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Done = 0,
    Violation = 1,
    Usage = 2,
    Undecided = 3,
    Interrupted = 130,
}

/// Runs the whole command line on the protocols in `catalog`. Call it from `main`.
pub fn main(catalog: Catalog) -> ExitCode {
    let invocation = Invocation::parse(std::env::args_os()).unwrap_or_else(|error| error.exit());
    // This fails only if the program has already made its own pool.
    let _ = rayon::ThreadPoolBuilder::new().num_threads(invocation.threads()).build_global();
    ExitCode::from(invocation.run(catalog))
}

fn run(cli: Cli, context: &Context) -> Result<Status> {
    context.catalog.check()?;
    crate::output::set_force(cli.force);
    match cli.command {
        Command::List(args) => list::run(args, context),
        Command::Worst(args) => worst::run(args, context),
        Command::Sample(args) => sample::run(args, context),
        Command::Expect(args) => expect::run(args, context),
        Command::Graph(args) => graph::run(args, context),
        Command::Replay(args) => replay::run(args, context),
        Command::Verify(args) => verify::run(args, context),
        Command::Cheat(args) => cheat::run(args, context),
        Command::Elect(args) => elect::run(args, context),
        Command::Table1(args) => table1::run(args, context),
        Command::Sweep(args) => sweep::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Check(args) => check::run(args, context),
        Command::Conjecture(args) => conjecture::run(args, context),
        Command::Compare(args) => compare::run(args, context),
        Command::Plot(args) => plot::run(args, context),
        Command::Claims(args) => claims::run(args, context),
        Command::Reproduce(args) => reproduce::run(args, context),
        Command::Completions(args) => completions::run(args, context),
    }
}
