//! `conclave verify`.

use super::{Context, Status};
use crate::analysis::verify::{Check, Limits, PRIVATE_MEMORY, Verdict, spell, verify};
use crate::rows::Table;
use crate::witness::Witness;
use crate::{Result, output, row};
use clap::value_parser;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  conclave verify two-switch -n 4
  conclave verify fast -n 3 --format json
  conclave verify cheat-resistant -n 5 --witness fault.witness

Exit status: 0 if everything holds, 1 if something fails, 3 if a limit was reached first.";

/// Check a protocol's properties, termination and hints on every start and fair schedule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The protocol, as `list` names it
    protocol: String,
    /// The number of processes
    #[arg(short)]
    n: usize,
    /// Save the counterexample of the first failed row here, for `replay`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

/// The limits of an exhaustive search.
#[derive(clap::Args)]
pub(super) struct LimitArgs {
    /// Give up after this many states
    #[arg(long, value_name = "STATES", default_value_t = Limits::DEFAULT.max_states, value_parser = value_parser!(u64).range(1..))]
    max_states: u64,
    /// Give up when one thread holds about this many MiB of states
    #[arg(long, value_name = "MIB", default_value_t = Limits::DEFAULT.max_memory, value_parser = value_parser!(u32).range(1..=65_536))]
    max_memory: u32,
}

impl LimitArgs {
    pub(super) fn limits(&self) -> Limits {
        Limits { max_states: self.max_states, max_memory: self.max_memory }
    }
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let family = context.catalog.find(&args.protocol)?.family()?;
    args.witness.as_deref().map(|path| output::guard(path, output::WITNESS)).transpose()?;
    let found = verify(family, args.n, args.limits.limits(), context.progress())?;
    let declared = family.at(args.n)?.declared_private_bits();
    let describe = |check: &Check| {
        let detail = match (&check.verdict, found.private_bits().zip(declared)) {
            (Verdict::Fails(failure), _) => Some(failure.what.clone()),
            (Verdict::Undecided, _) => Some("undecided".into()),
            (_, Some((bits, declared))) if check.name == PRIVATE_MEMORY => {
                Some(format!("bits needed: {bits}, declared: {declared}"))
            }
            _ => None,
        };
        row![
            "property" => check.name,
            "holds" => check.holds(),
            "detail" => detail,
            "counterexample" => witness_of(check).map(spell),
        ]
    };
    context.print(&Table::of(found.checks.iter().map(describe)))?;
    match &found.stopped {
        Some(how_far) => context.note(how_far),
        None => context
            .note(&format!("the search was exhaustive. Starts: {}. States: {}.", found.starts, found.states)),
    }
    keep_witness(context, found.checks.iter().find_map(witness_of), args.witness.as_deref())?;
    Ok(match found.holds() {
        Some(true) => Status::Done,
        Some(false) => Status::Violation,
        None => Status::Undecided,
    })
}

fn witness_of(check: &Check) -> Option<&Witness> {
    check.failure()?.witness.as_ref()
}

/// Saves `witness` at `path`, or says why not.
pub(super) fn keep_witness(context: &Context, witness: Option<&Witness>, path: Option<&Path>) -> Result<()> {
    match (witness, path) {
        (Some(witness), Some(path)) => {
            witness.save(path)?;
            context.note(&format!("`replay {}` shows the run.", path.display()));
        }
        (Some(_), None) => context.note("add --witness FILE to save the run for `replay`."),
        (None, Some(path)) => {
            context.note(&format!("there is no run to save, so {} was not written.", path.display()))
        }
        (None, None) => {}
    }
    Ok(())
}
