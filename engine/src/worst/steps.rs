//! The most steps under a b-bounded scheduler.

use super::Finding;
use super::allowance::{Allowance, Pulse};
use super::bounds::Known;
use super::bracket::{Bracket, narrow};
use super::cuts::Cuts;
use super::evidence::{Chain, conclude, fault_at};
use super::hazards::{Hazards, Survey, condense, is_fault};
use super::trial::Trials;
use crate::explore::Path;
use crate::figures::Worst;
use crate::reduce::{self, Needs, Reduced};
use crate::schedule::check_bound;
use crate::system::{Instance, Kind, Measure};
use crate::witness::{Shows, Witness, replay};
use crate::{Error, Family, Limits, Progress, Result, usage};
use std::sync::Arc;

/// t_b: the longest run of `family` among `n` processes, over all starts, coins and b-bounded schedules.
///
/// A deadlock, a livelock or a violated property that such a schedule reaches is [`Error::Misbehaved`].
pub fn steps(family: &Family, n: usize, b: u64, limits: Limits, progress: &dyn Progress) -> Result<Finding> {
    Comparison::new(n, b, limits).steps(family, progress)
}

/// Worst cases of several protocols at one point. A phase that they share is worked on only once.
pub struct Comparison {
    n: usize,
    b: u64,
    limits: Limits,
    known: Vec<Known>,
}

impl Comparison {
    /// Each protocol gets the `limits` for the phases that are new.
    pub fn new(n: usize, b: u64, limits: Limits) -> Self {
        Self { n, b, limits, known: Vec::new() }
    }

    /// [`steps`] for one more protocol.
    pub fn steps(&mut self, family: &Family, progress: &dyn Progress) -> Result<Finding> {
        family.check_size(self.n).and_then(|()| check_bound(self.n, self.b))?;
        Groundwork::new(family, self.n, self.limits, progress)?.steps_with(self.b, &mut self.known, progress)
    }
}

/// All that the worst cases of one protocol at one n share, whatever b is.
pub struct Groundwork {
    protocol: Arc<dyn Instance>,
    limits: Limits,
    /// The graph and its segments, or why it does not fit.
    graph: Result<(Arc<Reduced>, Cuts), String>,
    /// Whether the graph has a fault or a fair spin. It is then not cut.
    has_hazards: bool,
}

impl Groundwork {
    /// Builds the graph, and cuts it.
    pub fn new(family: &Family, n: usize, limits: Limits, progress: &dyn Progress) -> Result<Self> {
        check_kind(family)?;
        let mut needs = Needs { accepts_extra_runs: true, ..Needs::of(Measure::Steps) };
        needs.reductions.timing_only = true;
        let reduced = match reduce::graph(family, n, needs, limits, progress) {
            Err(Error::Limit(why)) => {
                return Ok(Self { protocol: family.at(n)?, limits, graph: Err(why), has_hazards: false });
            }
            reduced => reduced?,
        };
        let (Reduced { protocol, graph }, order) = (&reduced, condense(&reduced));
        let has_faults = graph.forms.iter().any(|form| is_fault(protocol.facts(), form));
        let cuts = (!has_faults).then(|| Cuts::new(graph, &order, progress)).transpose()?;
        let cuts = cuts.filter(|cuts| !cuts.segments.iter().any(|segment| segment.spins.any_is_fair()));
        let (has_hazards, protocol) = (cuts.is_none(), protocol.clone());
        let cuts = cuts.unwrap_or_else(|| Cuts::none(graph, &order));
        Ok(Self { protocol, limits, graph: Ok((Arc::new(reduced), cuts)), has_hazards })
    }

    /// Whether it is that of this protocol with its parameters, this size and these limits.
    pub fn is_for(&self, family: &Family, n: usize, limits: Limits) -> bool {
        let facts = self.protocol.facts();
        (facts.name, &facts.setting, facts.n, self.limits) == (family.about.name, &family.setting, n, limits)
    }

    /// [`steps`] at one b.
    pub fn steps(&self, b: u64, progress: &dyn Progress) -> Result<Finding> {
        check_bound(self.protocol.facts().n, b)?;
        self.steps_with(b, &mut Vec::new(), progress)
    }

    fn steps_with(&self, b: u64, known: &mut Vec<Known>, progress: &dyn Progress) -> Result<Finding> {
        let trials = Trials { protocol: self.protocol.as_ref(), b, measure: Measure::Steps, progress };
        let (reduced, cuts) = match &self.graph {
            Ok(graph) => graph,
            Err(why) => {
                return trials.check(Finding { limit: Some(why.clone()), ..trials.alone(None, None)? });
            }
        };
        let found = self.on_graph(reduced, cuts, trials, known);
        if !reduced.graph.gaps.reads {
            return trials.check(found?);
        }
        // The graph has runs that are not real, so only its ceiling stands without a replay.
        let is_real = |witness: &Witness| {
            let shows_fault =
                |faults: Vec<String>| !faults.is_empty() || matches!(witness.shows, Shows::Cycle { .. });
            replay(trials.protocol, witness).is_ok_and(|replayed| shows_fault(replayed.faults))
        };
        match found {
            Err(Error::Misbehaved { witness: Some(witness), .. }) if !is_real(&witness) => {
                trials.check(trials.alone(Some(&witness), None)?)
            }
            Ok(found) => match found.witness()? {
                cycle if found.worst == Worst::Unbounded && is_real(&cycle) => Ok(found),
                model => trials.check(trials.alone(Some(&model), found.worst.upper())?),
            },
            error => error,
        }
    }

    fn on_graph(
        &self,
        reduced: &Arc<Reduced>,
        cuts: &Cuts,
        trials: Trials,
        known: &mut Vec<Known>,
    ) -> Result<Finding> {
        let (Trials { b, progress, .. }, graph) = (trials, &reduced.graph);
        if let Some(found) = at_start(reduced, b)? {
            return Ok(found);
        }
        let pulse = &Pulse::new(progress);
        let allowance = &mut Allowance::new(self.limits, graph.bytes() + cuts.bytes(), pulse);
        if self.has_hazards {
            progress.status("looking for a run that never ends, or ends badly");
            let survey = Hazards::new(reduced, &cuts.segments[0], b).survey(allowance);
            pulse.check()?;
            match survey {
                Survey::Clear => {}
                Survey::Decided(ending) => return conclude(reduced, cuts, b, ending, progress),
                Survey::Open(Some(run)) => {
                    return Chain::of(cuts, run, progress)?.into_finding(reduced, b, None, progress);
                }
                Survey::Open(None) => return trials.alone(None, None),
            }
        }
        let Bracket { mut run, mut upper, gaps, ill_fitting } = narrow(cuts, (graph.n, b), known, allowance)?;
        if ill_fitting && (graph.node_count() as u64) < allowance.left().min(allowance.budget.bytes) / 64 {
            let whole = Cuts::none(graph, &condense(reduced));
            let again = narrow(&whole, (graph.n, b), &mut Vec::new(), allowance)?;
            upper = upper.into_iter().chain(again.upper).min();
            run = if again.run.steps() > run.steps() { again.run } else { run };
        }
        Ok(Finding { gaps, ..run.into_finding(reduced, b, upper, progress)? })
    }
}

/// Refuses a protocol for which b means nothing.
pub(super) fn check_kind(family: &Family) -> Result<()> {
    match family.kind {
        Kind::SharedMemory => Ok(()),
        _ => Err(usage!(
            "-b bounds visits to a shared memory, which `{}` does not have. Leave it out.",
            family.about.name
        )),
    }
}

/// The answer, if a start is at fault or every start is finished.
pub(super) fn at_start(reduced: &Reduced, b: u64) -> Result<Option<Finding>> {
    let Reduced { protocol, graph } = reduced;
    let (origins, node) = (0..graph.origins.len(), |origin: usize| graph.origins[origin].node);
    let empty = |origin| {
        let run = graph.witness(protocol.as_ref(), &Path { origin, moves: Vec::new() }, None, Shows::Run);
        run.map(|run| Witness { b: Some(b), ..run })
    };
    if let Some(origin) = origins.clone().find(|&origin| is_fault(protocol.facts(), graph.form(node(origin))))
    {
        return Err(fault_at(reduced, graph.form(node(origin)), empty(origin)?));
    }
    if !origins.clone().all(|origin| graph.form(node(origin)).finished) {
        return Ok(None);
    }
    let origin = origins.max_by_key(|&origin| graph.reward(node(origin))).unwrap_or(0);
    let witness = empty(origin)?;
    Ok(Some(Finding::new(Worst::Exact(graph.reward(node(origin))), move || Ok(witness.clone()))))
}
