//! The smallest graph that still gives exact answers.
//!
//! Every reduction is tried first and given up if the protocol turns out to need what it leaves out.
//! So a reduction can make an answer come sooner, but never change it.

mod forecast;
mod merge;

use crate::explore::{Explorer, Graph, Node};
use crate::run::Shows;
use crate::system::{Instance, Measure, Payloads, Reductions, Stop};
use crate::{Error, Family, Limits, Progress, Result};
use std::sync::Arc;

/// With a graph in hand that has too many runs, the exact one gets this fraction of the limit.
const SECOND_TRY_SHARE: u64 = 30;

/// What an analysis needs of a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// The most that may be left out, and the measure.
    pub reductions: Reductions,
    /// Whether it matters which actions change the real state.
    pub changes: bool,
    /// Whether every condition must be judged, even one about payloads.
    pub conditions: bool,
    /// Whether a graph with runs that are not real is better than none.
    pub accepts_extra_runs: bool,
}

impl Needs {
    /// An exact graph for `measure`, with every reduction allowed.
    pub fn of(measure: Measure) -> Self {
        let reductions = Reductions {
            payloads: Payloads::Erased,
            lazy_inputs: true,
            one_order: true,
            rotation: true,
            drops_rare: false,
            timing_only: false,
            measure,
        };
        Self { reductions, changes: measure == Measure::Moves, conditions: false, accepts_extra_runs: false }
    }

    /// Whether erasure hides from `graph` something that is needed.
    pub fn are_unmet_by(&self, graph: &Graph) -> bool {
        let outcome = if let Measure::Outcome(index) = self.reductions.measure { 1 << index } else { 0 };
        let conditions = if self.conditions { u64::MAX } else { outcome };
        (self.changes && graph.gaps.hidden_moves) || graph.gaps.unjudged & conditions != 0
    }
}

impl Reductions {
    /// The same, with more of the payloads kept.
    #[must_use]
    pub fn keeping_more(self) -> Self {
        let payloads = if self.payloads == Payloads::Erased { Payloads::Unchosen } else { Payloads::Kept };
        Self { payloads, ..self }
    }
}

/// A protocol at one size, with its graph.
pub struct Reduced {
    /// The protocol.
    pub protocol: Arc<dyn Instance>,
    /// Its graph. It has runs that are not real only if `gaps.reads`.
    pub graph: Graph,
}

/// The graph of `family` among `n` processes. [`Error::Limit`] means that it does not fit.
pub fn graph(
    family: &Family,
    n: usize,
    needs: Needs,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Reduced> {
    let protocol = family.at(n)?;
    forecast::foresee(family, n, needs.reductions, limits, progress)?;
    Ok(Reduced { graph: graph_of(protocol.as_ref(), needs, limits, progress)?, protocol })
}

/// [`graph`], for a protocol that is already at its size.
pub fn graph_of(
    protocol: &dyn Instance,
    needs: Needs,
    mut limits: Limits,
    progress: &dyn Progress,
) -> Result<Graph> {
    let (mut reductions, mut loose) = (needs.reductions, None);
    reductions.timing_only &= reductions.measure == Measure::Steps && !needs.changes;
    // One order passes over states, in which a property that must always hold would go unjudged.
    reductions.one_order &= !(needs.conditions && protocol.facts().has_invariants());
    loop {
        let (mut graph, stop) = Explorer::new(protocol, reductions, limits, progress).explore(u64::MAX);
        let may_keep_more = reductions.payloads != Payloads::Kept;
        match stop {
            None if needs.are_unmet_by(&graph) && may_keep_more => {}
            None => {
                merge::merge(&mut graph, limits);
                if !graph.gaps.reads {
                    return Ok(graph);
                }
                if needs.accepts_extra_runs && loose.is_none() {
                    limits.states /= SECOND_TRY_SHARE;
                    limits.memory = limits.memory.saturating_sub(graph.bytes() as u64 >> 20);
                    loose = Some(graph);
                }
            }
            Some((Stop::Inputs, _)) if reductions.lazy_inputs => {
                reductions.lazy_inputs = false;
                continue;
            }
            Some((Stop::Without(fewer), _)) => {
                reductions = fewer;
                continue;
            }
            Some((Stop::Payloads, _)) if may_keep_more => {
                if reductions.payloads == Payloads::Erased {
                    progress.note("a payload is compared or opened without `step.read`, so none is erased.");
                }
            }
            Some((Stop::Failed(Error::Limit(_), _), _)) if let Some(loose) = loose => return Ok(loose),
            // What went wrong may lie on a run that is not real.
            Some((Stop::Failed(Error::Limit(_) | Error::Misbehaved { .. }, _), _)) if graph.gaps.reads => {}
            Some((stop, node)) => return Err(explain(protocol, &graph, stop, node)),
        }
        reductions = reductions.keeping_more();
    }
}

/// The error for a search that stopped at `node`. A fault comes with the run that led to it.
pub fn explain(protocol: &dyn Instance, graph: &Graph, stop: Stop, node: Node) -> Error {
    match stop {
        Stop::Failed(Error::Misbehaved { what, witness: None }, last) => {
            let shows = Shows::Prefix("the protocol fails here".into());
            let run = |(path, _)| graph.witness(protocol, &path, last, shows).ok().map(Box::new);
            Error::Misbehaved { what, witness: graph.path_to(|at| at == node).and_then(run) }
        }
        Stop::Failed(error, _) => error,
        Stop::Payloads | Stop::Inputs | Stop::Without(_) => {
            protocol.facts().error("visit", conclave_model::host::Halt::Erased)
        }
    }
}

impl Reduced {
    /// Refuses a protocol that can reach a state in which a property fails, or else a deadlock.
    pub fn check_states(&self) -> Result<()> {
        let (Self { protocol, graph }, facts) = (self, self.protocol.facts());
        let violated = |form: &crate::system::Form| facts.violated(form.unmet).next();
        let nearest = |is_bad: &dyn Fn(&crate::system::Form) -> bool| {
            graph.forms.iter().any(is_bad).then(|| graph.path_to(|node| is_bad(graph.form(node)))).flatten()
        };
        let Some((path, node)) =
            nearest(&|form| violated(form).is_some()).or_else(|| nearest(&|form| form.is_deadlock()))
        else {
            return Ok(());
        };
        let (what, shows) = match violated(graph.form(node)) {
            Some(name) => {
                (format!("`{name}` does not hold"), Shows::Prefix(format!("`{name}` does not hold")))
            }
            None => ("it deadlocks".into(), Shows::Deadlock),
        };
        let witness = graph.witness(protocol.as_ref(), &path, None, shows)?;
        Err(facts.fault(&format!("{what} after {} steps", witness.schedule.steps()), Some(witness)))
    }
}
