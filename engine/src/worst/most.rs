//! The most of any measure, in any kind of protocol.

use super::adversary::steer;
use super::allowance::{Allowance, Pulse};
use super::cuts::Cuts;
use super::evidence::{Chain, chooser, conclude};
use super::hazards::{Ending, Hazards, Survey, condense};
use super::paths::{Edge, Paths};
use super::player::Player;
use super::steps::{at_start, check_kind};
use super::trial::Trials;
use super::wheel::Opening;
use super::{Finding, steps};
use crate::explore::{Graph, Node, Path};
use crate::figures::Worst;
use crate::reduce::{self, Needs, Reduced};
use crate::schedule::check_bound;
use crate::system::{Kind, LongRun, Measure};
use crate::witness::{Shows, Witness, close_loop, replay};
use crate::{Error, Family, Limits, Progress, Result};
use std::sync::Arc;

/// The sizes at which a graph may take long, and not be refused at once either.
const MIDDLING: std::ops::Range<usize> = 9..20_000;

/// The most moves in any run of `family` among `n` processes, under any fair schedule.
pub fn moves(family: &Family, n: usize, limits: Limits, progress: &dyn Progress) -> Result<Finding> {
    most(family, n, None, Measure::Moves, limits, progress)
}

/// The most that `measure` counts in any run of `family` among `n` processes. The adversary chooses
/// the start, the coins and the schedule, which is b-bounded if `b` is given.
///
/// Without `b`, any finite run can be continued fairly, so a cycle that counts something makes the
/// figure [`Worst::Unbounded`].
pub fn most(
    family: &Family,
    n: usize,
    b: Option<u64>,
    measure: Measure,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Finding> {
    let graph = || reduce::graph(family, n, Needs::of(measure), limits, progress).map(Arc::new);
    let Some(b) = b else {
        let search = |limits| family.at(n)?.long_run(measure, limits, progress);
        // One look for a loop of chosen coins costs far less than a large graph.
        if MIDDLING.contains(&n)
            && let Ok(Some(LongRun { count: None, witness })) =
                search(Limits { work: limits.work.min(1 << 16), ..limits })
        {
            return Ok(Finding::new(Worst::Unbounded, move || Ok(witness.clone())));
        }
        return match graph() {
            Err(Error::Limit(why)) => {
                search(limits)?.map(|run| run_alone(run, &why)).ok_or(Error::Limit(why))
            }
            reduced => unscheduled(&reduced?, limits, progress),
        };
    };
    if measure == Measure::Steps {
        return steps(family, n, b, limits, progress);
    }
    check_kind(family).and(family.check_size(n)).and(check_bound(n, b))?;
    let protocol = family.at(n)?;
    let trials = Trials { protocol: protocol.as_ref(), b, measure, progress };
    trials.check(match graph() {
        Err(Error::Limit(why)) => Finding { limit: Some(why), ..trials.alone(None, None)? },
        reduced => bounded(&reduced?, trials, limits)?,
    })
}

/// What one run shows, where the graph met a limit. That is worth telling only if the run met one too.
fn run_alone(LongRun { count, witness }: LongRun, why: &str) -> Finding {
    let worst = count.map_or(Worst::Unbounded, |lower| Worst::Bracket { lower, upper: None });
    let limit = matches!(witness.shows, Shows::Prefix(_)).then(|| why.into());
    Finding { limit, ..Finding::new(worst, move || Ok(witness.clone())) }
}

/// The moves at `node`, with their costs.
fn edges(graph: &Graph, node: Node) -> impl Iterator<Item = Option<(Node, u64)>> {
    graph.moves(node).map(|(step, target)| Some((target, graph.cost(step))))
}

/// The longest path.
fn unscheduled(reduced: &Arc<Reduced>, limits: Limits, progress: &dyn Progress) -> Result<Finding> {
    reduced.check_states()?;
    let Reduced { protocol, graph } = &**reduced;
    let paths =
        Paths::new(graph.node_count(), |node| graph.form(node).moves.is_empty(), |node| edges(graph, node));
    if protocol.facts().kind == Kind::SharedMemory && !paths.order.cycles.is_empty() {
        seek_livelock(reduced, limits, progress)?;
    }
    if let Some(edge) = paths.in_trap() {
        let (mut witness, mut what) = (lasso(reduced, &paths.lap(edge))?, "a run can never end");
        if let (Kind::Network, &Shows::Cycle { stem }) = (graph.kind, &witness.shows) {
            let livelock = Witness { shows: Shows::Livelock { stem }, ..witness.clone() };
            witness = if replay(protocol.as_ref(), &livelock).is_ok() { livelock } else { witness };
            what = "a run can never end: the network never falls quiet";
        }
        return Err(protocol.facts().fault(what, Some(witness)));
    }
    let cycle = paths.on_cycle(|cost| cost > 0).map(|edge| lasso(reduced, &paths.lap(edge)));
    if let Some(witness) = cycle.or_else(|| idling(reduced)).transpose()? {
        return Ok(Finding::new(Worst::Unbounded, move || Ok(witness.clone())));
    }
    let (rest, mut choices) = (paths.longest(|node| graph.reward(node)), Vec::new());
    let from = |origin: usize| graph.origins[origin].node;
    let origin = (0..graph.origins.len()).max_by_key(|&origin| rest[from(origin) as usize]).unwrap_or(0);
    let worst = Worst::Exact(countable(rest[from(origin) as usize])?);
    paths.follow(&rest, from(origin), |(node, index)| {
        choices.extend((graph.form(node).moves.len() > 1).then_some(index as u32));
    });
    drop((rest, paths));
    graph.confirm(protocol.as_ref(), origin, chooser(graph, choices.iter()), progress)?;
    let reduced = reduced.clone();
    Ok(Finding::new(worst, move || {
        let Reduced { protocol, graph } = &*reduced;
        let (mut node, mut choose) = (graph.origins[origin].node, chooser(graph, choices.iter()));
        let next = || {
            let index = (!graph.form(node).finished).then(|| choose(node))?;
            node = graph.target(node, index);
            Some(index)
        };
        graph.witness(
            protocol.as_ref(),
            &Path { origin, moves: std::iter::from_fn(next).collect() },
            None,
            Shows::Run,
        )
    }))
}

fn countable(count: u64) -> Result<u64> {
    (count < u64::MAX).then_some(count).ok_or_else(|| Error::Limit("a run counts 2⁶⁴ − 1 or more.".into()))
}

/// A cycle is no fault unless a fair schedule can stay in it, so this looks briefly for one that does.
fn seek_livelock(reduced: &Arc<Reduced>, limits: Limits, progress: &dyn Progress) -> Result<()> {
    let (whole, b) = (Cuts::none(&reduced.graph, &condense(reduced)), 2 * reduced.graph.n as u64);
    let (hazards, pulse) = (Hazards::new(reduced, &whole.segments[0], b), &Pulse::new(progress));
    let limits = Limits { work: limits.work.min(Limits::SWEEP.work), ..limits };
    let allowance = &mut Allowance::new(limits, reduced.graph.bytes() + whole.bytes(), pulse);
    if hazards.may_livelock()
        && let Survey::Decided(ending @ Ending::Loop { is_livelock: true, .. }) = hazards.survey(allowance)
    {
        conclude(reduced, &whole, b, ending, progress)?;
    }
    pulse.check()
}

/// A run that comes to `lap` and repeats it.
fn lasso(Reduced { protocol, graph }: &Reduced, lap: &[Edge]) -> Result<Witness> {
    let (stem, _) = graph.path_to(|node| node == lap[0].0).expect("every node is reached");
    let with_laps = |laps: usize| {
        let laps = || lap.iter().map(|edge| edge.1).cycle().take(laps * lap.len());
        let moves = stem.moves.iter().copied().chain(laps()).chain(laps()).collect();
        let shows = Shows::Cycle { stem: (stem.moves.len() + laps().count()) as u64 };
        graph.witness(protocol.as_ref(), &Path { moves, ..stem }, None, shows)
    };
    let first = with_laps(1)?;
    Ok(close_loop(protocol.as_ref(), lap.len(), |laps| with_laps(laps).unwrap_or_else(|_| first.clone())))
}

/// A run to an idle action, which can repeat at will, if there is one and steps are counted.
fn idling(Reduced { protocol, graph }: &Reduced) -> Option<Result<Witness>> {
    let idle = |node| {
        Some(graph.form(node))
            .filter(|form| !form.finished)?
            .classes()
            .find(|&class| !graph.form(node).can_move(class))
    };
    let (path, node) = (graph.reductions.measure == Measure::Steps)
        .then(|| graph.path_to(|node| idle(node).is_some()))??;
    let shows = Shows::Cycle { stem: path.moves.len() as u64 };
    Some(graph.witness(protocol.as_ref(), &path, Some((idle(node)?, Vec::new())), shows))
}

/// The most of a measure other than steps under b: the longest path if the wheel can follow it,
/// else the whole game if it fits, else a bracket up to that path.
fn bounded(reduced: &Arc<Reduced>, trials: Trials, limits: Limits) -> Result<Finding> {
    let (Trials { b, progress, .. }, graph) = (trials, &reduced.graph);
    if let Some(found) = at_start(reduced, b)? {
        return Ok(found);
    }
    let (order, pulse) = (condense(reduced), &Pulse::new(progress));
    let whole = Cuts::none(graph, &order);
    let (segment, held) = (&whole.segments[0], graph.bytes() + whole.bytes() + 16 * graph.node_count());
    let (hazards, allowance) = (Hazards::new(reduced, segment, b), &mut Allowance::new(limits, held, pulse));
    let survey = hazards.survey(allowance);
    pulse.check()?;
    // A start that is finished already may be the only one with the outcome.
    let finished = graph.origins.iter().position(|origin| graph.reward(origin.node) > 0);
    let is_clear = match survey {
        Survey::Decided(ending) => match conclude(reduced, &whole, b, ending, progress)? {
            _ if finished.is_some() => true,
            found => return Ok(found),
        },
        Survey::Clear => true,
        Survey::Open(_) => false,
    };
    if let Some(origin) = finished {
        let run = graph.witness(trials.protocol, &Path { origin, moves: Vec::new() }, None, Shows::Run)?;
        let witness = move || Ok(Witness { b: Some(b), ..run.clone() });
        return Ok(Finding::new(Worst::between(1, is_clear.then_some(1)), witness));
    }
    let paths =
        Paths::new(graph.node_count(), |node| graph.form(node).moves.is_empty(), |node| edges(graph, node));
    let rest = paths.longest(|node| graph.reward(node));
    // With no fault in the graph and no livelock, a spin that counts nothing is no hazard.
    let is_clear = is_clear || (reduced.check_states().is_ok() && !hazards.may_livelock());
    let upper = graph.origins.iter().map(|origin| rest[origin.node as usize]).max();
    let upper =
        upper.filter(|_| is_clear && paths.on_cycle(|cost| cost > 0).is_none()).map(countable).transpose()?;
    let policy = |player: &mut Player| {
        let (place, node) = (player.node, order.node(player.node));
        let worth = |index| {
            rest[graph.target(node, index) as usize]
                .saturating_add(graph.cost(&graph.form(node).moves[index]))
        };
        steer(player, |index| (worth(index), segment.target(place, index)));
    };
    let mut quick = allowance.at_least(1 << 20);
    let runs =
        Opening::likely(segment, graph.n, b).map_while(|opening| hazards.watch(opening, &mut quick, policy));
    let ends_well =
        |run: &(Ending, u64)| matches!(run.0, Ending::Exit(_, exit) if !hazards.leads_to_fault(exit));
    let best = runs.filter(ends_well).max_by_key(|run| run.1);
    let is_met = best.as_ref().is_some_and(|best| Some(best.1) == upper);
    let exact = (!is_met).then(|| hazards.search(allowance, !is_clear)).flatten();
    pulse.check()?;
    match (exact, best) {
        (Some(ending), _) => conclude(reduced, &whole, b, ending, progress),
        (_, Some((Ending::Exit(script, _), _))) => {
            Chain::of(&whole, script, progress)?.into_finding(reduced, b, upper, progress)
        }
        _ => trials.alone(None, upper),
    }
}
