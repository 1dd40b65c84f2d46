//! Exact expectations: a random scheduler turns the event graph into a Markov chain, which is solved.

mod bounded;
mod chain;
mod elimination;
mod iteration;
mod system;
mod uniform;

use crate::error::usage;
use crate::figures::Expectation;
use crate::graph::{EventGraph, Graphed, Node, Room};
use crate::schedule::{Scheduler, check_bound};
use crate::witness::Shows;
use crate::{Error, Progress, Result, Sizes};
use bounded::Bounded;
use chain::Unsolved;
use uniform::Uniform;

/// The most states of a chain under `bounded` that are worth building beside a sample.
const QUICK_STATES: u64 = 1_000_000;

/// The most states of any chain under `bounded`.
pub const MAX_STATES: u64 = 8_000_000;

/// The exact mean and standard deviation of a run's steps, from a random start.
///
/// [`Error::Limit`] means that the point has no exact answer within reach, and
/// [`Error::Misbehaved`] that a run may never finish.
pub fn steps(
    family: &dyn Sizes<dyn Graphed>,
    n: usize,
    scheduler: Scheduler,
    b: Option<u64>,
    progress: &dyn Progress,
) -> Result<Expectation> {
    steps_within(family, n, scheduler, b, QUICK_STATES, progress)
}

/// [`steps`], with room for this many states under `bounded`.
pub fn steps_within(
    family: &dyn Sizes<dyn Graphed>,
    n: usize,
    scheduler: Scheduler,
    b: Option<u64>,
    states: u64,
    progress: &dyn Progress,
) -> Result<Expectation> {
    b.map_or(Ok(()), |b| check_bound(n, b))?;
    match (scheduler, b) {
        (Scheduler::Uniform, _) => {
            let graph = EventGraph::build(family, n, Room::DEFAULT, progress)?;
            let origins: Vec<_> = graph.origins.iter().map(|origin| (origin.node, origin.weight)).collect();
            let solved = chain::solve(&Uniform(&graph), &origins, progress);
            solved.map_err(|unsolved| explain(unsolved, family, &graph, scheduler, |node| node))
        }
        (Scheduler::Bounded, Some(b)) => {
            bounded::check_size(n, b, states)?;
            let graph = EventGraph::build(
                family,
                n,
                Room { work: states.div_ceil(4_000_000), ..Room::DEFAULT },
                progress,
            )?;
            let chain = Bounded::new(&graph, b, states, progress)?;
            let solved = chain::solve(&chain, &chain.origins, progress);
            solved.map_err(|unsolved| explain(unsolved, family, &graph, scheduler, |state| chain.node(state)))
        }
        (Scheduler::Bounded, None) => {
            Err(usage!("--scheduler bounded needs a fairness bound. Add -b {n} or more."))
        }
        (Scheduler::RoundRobin | Scheduler::Worst, _) => Err(Error::Limit(format!(
            "there are exact means under `uniform` and `bounded`, and none under `{}`.",
            scheduler.name()
        ))),
    }
}

fn explain(
    unsolved: Unsolved,
    family: &dyn Sizes<dyn Graphed>,
    graph: &EventGraph,
    scheduler: Scheduler,
    node_of: impl Fn(u32) -> Node,
) -> Error {
    let (name, n) = (family.name(), graph.n);
    match unsolved {
        Unsolved::TooHard(states) => Error::Limit(format!(
            "at n = {n}, {states} states of `{name}` all lead to one another, and their equations were not \
             solved within the limit of work. Use `sample`, or a smaller -n."
        )),
        Unsolved::TooLarge => {
            Error::Limit(format!("the steps of `{name}` at n = {n} are too many to hold. Use a smaller -n."))
        }
        Unsolved::Trap(state) => {
            let node = node_of(state);
            let deadlock = graph.form(node).moves.is_empty();
            let fate = if deadlock { "a deadlock" } else { "a cycle of moves with no way out" };
            let what = format!(
                "`{name}` may never finish at n = {n} under `{}`, so its mean is infinite: a run can reach {fate}",
                scheduler.name()
            );
            let shows = if deadlock { Shows::Deadlock } else { Shows::Prefix(what.clone()) };
            let witness = family
                .member(n)
                .ok()
                .map(|protocol| graph.way_to(|at| at == node, name, protocol.as_ref(), shows));
            Error::Misbehaved { what, witness: witness.map(Box::new) }
        }
    }
}
