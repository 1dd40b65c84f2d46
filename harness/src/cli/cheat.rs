//! `conclave cheat`.

use super::verify::keep_witness;
use super::{Context, Status};
use crate::analysis::cheat::{self, Cheating, Outcome};
use crate::analysis::verify::spell;
use crate::rows::Table;
use crate::{Result, output, row};
use std::fmt::Write;
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  conclave cheat two-switch -n 3
  conclave cheat cheat-resistant -n 4 --format csv
  conclave cheat cheat-resistant -n 3 --strategy fast-track --witness cheat.witness
  conclave cheat cheat-resistant -n 3 --strategy guesser --outcome gain

Counts are of vectors of intentions. A cheater is invisible if he gains on some vector, and never
causes an alarm, a split, a hang or a third winner.";

/// Let one cardinal cheat, and count what he achieves over every start and fair schedule
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = examples_and_strategies())]
pub(super) struct Args {
    /// The protocol, as `list` names it
    protocol: String,
    /// The number of cardinals
    #[arg(short)]
    n: usize,
    /// The one strategy to try [default: all that are aimed at the protocol]
    #[arg(long, value_name = "NAME")]
    strategy: Option<String>,
    /// What the witness is to show [default: what gives the cheater away, or else his gain]
    #[arg(long, value_enum, ignore_case = true)]
    outcome: Option<Outcome>,
    /// Save the strategy's witness here, for `replay`
    #[arg(long, value_name = "FILE", requires = "strategy")]
    witness: Option<PathBuf>,
}

fn examples_and_strategies() -> String {
    let mut text = EXAMPLES.to_owned();
    for cheaters in cheat::builtin().chunk_by(|a, b| a.target() == b.target()) {
        let _ = write!(text, "\n\nStrategies against {}:", cheaters[0].target());
        for cheater in cheaters {
            let _ = write!(text, "\n  {:12}{}", cheater.about.name, cheater.about.summary);
        }
    }
    text
}

pub(super) fn run(args: Args, context: &Context) -> Result<Status> {
    let protocol = context.catalog.find(&args.protocol)?.about.name;
    let cheaters = match &args.strategy {
        Some(strategy) => vec![cheat::find(protocol, strategy)?],
        None => cheat::against(protocol)?,
    };
    args.witness.as_deref().map(|path| output::guard(path, output::WITNESS)).transpose()?;
    let results = cheat::explore(&cheaters, args.n, context.limits, context.progress())
        .map_err(|error| context.keep_evidence(error, args.witness.as_deref()))?;
    let evidence = |found: &Cheating| {
        let outcome = args.outcome.or(found.telling_outcome())?;
        Some((outcome, found.witness(outcome)?))
    };
    let describe = |found: &Cheating| {
        row![
            "strategy" => found.strategy,
            "cheater" => found.seat,
            "invisible" => found.invisible(),
            "gains" => found.count(Outcome::Gain),
            "alarms" => found.count(Outcome::Alarm),
            "splits" => found.count(Outcome::Split),
            "hangs" => found.count(Outcome::Hang),
            "third_winners" => found.count(Outcome::ThirdWinner),
            "vectors" => found.vectors,
            "private_bits" => found.private_bits,
            "honest_bits" => found.honest_bits,
            "within_memory" => found.private_bits <= found.honest_bits,
            "witness" => evidence(found).map(|(outcome, witness)| format!("{}: {}", outcome.name(), spell(&witness))),
        ]
    };
    context.print(&Table::of(results.iter().map(describe)))?;
    context.note("each count is exact: the vectors of intentions on which some start and fair schedule have that outcome.");
    if args.strategy.is_some() {
        let witness = evidence(&results[0]).map(|(_, witness)| witness);
        keep_witness(context, witness.as_ref(), args.witness.as_deref())?;
    }
    Ok(Status::Done)
}
