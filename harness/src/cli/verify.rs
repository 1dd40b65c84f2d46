//! `conclave verify`.

use super::point::Member;
use super::{Context, Status};
use crate::analysis::verify::{
    ALMOST_SURE_TERMINATION, Check, PRIVATE_MEMORY, UNIFORM_TERMINATION, Verdict, spell, verify,
};
use crate::rows::Table;
use crate::witness::{Witness, WitnessFile};
use crate::{Result, output, row};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  conclave verify two-switch -n 4
  conclave verify fast -n 3 --format json
  conclave verify cheat-resistant -n 5 --witness fault.witness

Exit status: 0 if every required row holds, 1 if one fails, 3 if a limit was reached first.
With coins, `termination` is not required. A population need pass only `uniform-termination`.";

/// Check a protocol's properties and termination on every start and fair schedule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    member: Member,
    /// Save the counterexample of the first failed row here, for `replay`
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let family = &args.member.family(context)?;
    args.witness.as_deref().map(|path| output::guard(path, output::WITNESS)).transpose()?;
    let found = verify(family, args.member.n, context.limits, context.progress())
        .map_err(|error| context.keep_evidence(error, args.witness.as_deref()))?;
    let declared = family.at(args.member.n)?.facts().private_bits;
    let describe = |check: &Check| {
        let detail = match (&check.verdict, found.private_bits().zip(declared)) {
            (Verdict::Fails(failure), _) => Some(failure.what.clone()),
            (Verdict::Undecided, _) => Some("undecided".into()),
            (_, Some((bits, declared))) if check.name == PRIVATE_MEMORY => {
                Some(format!("bits needed: {bits}, declared: {declared}"))
            }
            _ if check.name == ALMOST_SURE_TERMINATION => {
                Some("ends with probability 1 under every fair scheduler".into())
            }
            _ if check.name == UNIFORM_TERMINATION => Some("ends with probability 1 under `uniform`".into()),
            _ => None,
        };
        row![
            "property" => check.name,
            "holds" => check.holds(),
            "detail" => detail,
            "counterexample" => witness_of(check).map(spell),
            "required" => check.is_required,
        ]
    };
    context.print(&Table::of(found.checks.iter().map(describe)))?;
    match &found.stopped {
        Some(how_far) => context.note(how_far),
        None => context
            .note(&format!("the search was exhaustive. Starts: {}. States: {}.", found.starts, found.states)),
    }
    keep_witness(context, found.witness(), args.witness.as_deref())?;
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
