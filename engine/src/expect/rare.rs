//! The mean of a broadcast network whose rounds have too many outcomes to hold, nearly all of them rare.
//!
//! A run counts nothing after a rare outcome, so the lower end is proved. Nothing is known of what
//! such a run would go on to count, so there is no upper end.

use super::process::{Goal, Process};
use super::solver::Solved;
use super::{Policy, Solution};
use crate::reduce::{self, Needs};
use crate::system::Measure;
use crate::{Error, Family, Limits, Progress, Result};

/// Below this n, outcomes that are so rare are too few to be the reason why a graph does not fit.
const LARGE: usize = 256;
/// The largest share of the runs that may be cut short.
const MOST_DROPPED: f64 = 1e-15;

/// The solution without rare outcomes, if that is in reach and hardly any run meets one.
pub(super) fn mean(
    family: &Family,
    n: usize,
    mut needs: Needs,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Option<Solution>> {
    needs.reductions.drops_rare = true;
    if n < LARGE || !family.at(n)?.facts().counters.contains(&"rounds") {
        return Ok(None);
    }
    let solve = || {
        let reduced = reduce::graph(family, n, needs, limits, progress)?;
        let mut process = Process::new(reduced, Goal::Random, None, limits, progress)?;
        process.check_properties()?;
        let solved = Solved::of(&process, limits, progress)?;
        let graph = &mut process.reduced.graph;
        let drops = (0..graph.node_count() as u32).flat_map(|node| graph.moves(node));
        let drops = drops.filter(|&(_, target)| graph.form(target).unexplored);
        let chance =
            drops.map(|(step, _)| graph.branch(step).probability + f64::MIN_POSITIVE).fold(0.0, f64::max);
        graph.reductions.measure = Measure::Steps;
        let actions = Solved::of(&process, limits, progress)?.expectation;
        process.reduced.graph.reductions.measure = needs.reductions.measure;
        Ok((actions.map_or(f64::INFINITY, |actions| actions.upper * chance), Policy { process, solved }))
    };
    match solve() {
        Ok((dropped, policy)) if dropped <= MOST_DROPPED => {
            let mut expectation = policy.solved.expectation;
            if let Some(expectation) = expectation.as_mut().filter(|_| dropped > 0.0) {
                expectation.upper = f64::INFINITY;
                progress.note(&format!(
                    "the whole graph does not fit, so the rarest rounds were not followed. At most {MOST_DROPPED:e} of \
                     all runs meet one. `lower` is proved, but there is no `upper`."
                ));
            }
            Ok(Some(Solution { expectation, states: policy.process.state_count(), policy }))
        }
        Ok(_) | Err(Error::Limit(_)) => Ok(None),
        Err(error) => Err(error),
    }
}
