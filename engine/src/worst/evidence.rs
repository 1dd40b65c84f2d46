//! Turns the adversary's calls on classes into runs of real processes, and those into findings and faults.

use super::Finding;
use super::adversary::{Play, Script};
use super::cuts::Cuts;
use super::hazards::{Ending, is_fault};
use super::player::{Call, Player};
use super::segment::Segment;
use super::trial::in_turn;
use super::wheel::Opening;
use crate::explore::{Graph, Node, Roster, Scribe};
use crate::figures::Worst;
use crate::reduce::Reduced;
use crate::system::{Form, Measure};
use crate::witness::{Shows, Witness, close_loop, replay};
use crate::{Error, Progress, Result, Silent};
use std::sync::Arc;

/// A b-bounded run, as plays of one segment after another.
pub(super) struct Chain {
    pub(super) segments: Arc<[Segment]>,
    /// The distinct plays, each with its segment.
    pub(super) plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    pub(super) order: Vec<usize>,
}

impl Chain {
    /// A run through a graph that is not cut.
    pub(super) fn of(whole: &Cuts, script: Script, progress: &dyn Progress) -> Result<Self> {
        let play = script.play(&whole.segments[0], progress)?;
        Ok(Self { segments: whole.segments.clone(), plays: vec![(0, play)], order: vec![0] })
    }

    fn plays(&self) -> impl Iterator<Item = (&Segment, &Play)> + Clone {
        self.order.iter().map(|&index| (&self.segments[self.plays[index].0], &self.plays[index].1))
    }

    fn choices(&self) -> impl Iterator<Item = &u32> + Clone {
        self.plays().flat_map(|(_, play)| &play.choices)
    }

    fn opening(&self) -> &Opening {
        &self.plays[self.order[0]].1.script.opening
    }

    pub(super) fn steps(&self) -> u64 {
        self.plays().map(|(_, play)| play.steps).sum()
    }

    /// What the run counts.
    pub(super) fn score(&self, Reduced { graph, .. }: &Reduced) -> u64 {
        if graph.reductions.measure == Measure::Steps {
            return self.steps();
        }
        let mut choose = chooser(graph, self.choices());
        let (mut node, mut score) = (graph.origins[self.opening().origin].node, 0_u64);
        while let moves @ [_, ..] = &graph.form(node).moves[..] {
            let index = choose(node);
            (node, score) = (graph.target(node, index), score.saturating_add(graph.cost(&moves[index])));
        }
        score.saturating_add(graph.reward(node))
    }

    pub(super) fn witness(&self, reduced: &Reduced, b: u64, shows: Shows) -> Result<Witness> {
        let mut scribe = scribe(reduced, self.opening())?;
        for (segment, play) in self.plays() {
            let mut listener = |call, node| write(&mut scribe, call, segment.form(node));
            play.script.perform(segment, &mut listener, false, &Silent)?;
        }
        Ok(Witness { b: Some(b), ..scribe.finish(reduced.protocol.as_ref(), shows)? })
    }

    /// Confirms the run's moves on the real protocol.
    pub(super) fn into_finding(
        self,
        reduced: &Arc<Reduced>,
        b: u64,
        upper: Option<u64>,
        progress: &dyn Progress,
    ) -> Result<Finding> {
        let Reduced { protocol, graph } = &**reduced;
        // With runs that are not real, the caller replays the whole of this one.
        if !graph.gaps.reads
            && let Err(error) = graph.confirm(
                protocol.as_ref(),
                self.opening().origin,
                chooser(graph, self.choices()),
                progress,
            )
        {
            let Error::Misbehaved { what, witness: Some(_) } = error else { return Err(error) };
            // The moves alone are not b-bounded, so the fault counts only if the whole run shows it too.
            let witness = self.witness(reduced, b, Shows::Run)?;
            if !replay(protocol.as_ref(), &witness)?.faults.is_empty() {
                return Err(Error::Misbehaved { what, witness: Some(Box::new(witness)) });
            }
        }
        let (worst, reduced) = (Worst::between(self.score(reduced), upper), reduced.clone());
        Ok(Finding::new(worst, move || self.witness(&reduced, b, Shows::Run)))
    }
}

/// The move at each node of a path whose `choices` are made wherever there are several.
pub(super) fn chooser<'a>(
    graph: &'a Graph,
    mut choices: impl Iterator<Item = &'a u32> + Clone,
) -> impl FnMut(Node) -> usize + Clone {
    move |node| {
        if graph.form(node).moves.len() > 1 { choices.next().map_or(0, |&index| index as usize) } else { 0 }
    }
}

/// Seats the processes of each class on the opening's wheel in numerical order.
fn scribe<'a>(Reduced { protocol, graph }: &'a Reduced, opening: &Opening) -> Result<Scribe<'a>> {
    let entrance = graph.entrance(protocol.as_ref(), opening.origin)?;
    let mut unseated = Roster::new(&entrance.classes, 0..graph.n);
    let slots = opening.wheel.runs().filter_map(|(slot, count)| Some((slot?, count)));
    let order =
        slots.flat_map(|(class, count)| (0..count).map(move |_| class)).map(|class| unseated.idle(class));
    Ok(Scribe::new(graph, &entrance, order))
}

fn write(scribe: &mut Scribe, call: Call, form: &Form) {
    match call {
        Call::Move(index) => scribe.make(form, &form.moves[index as usize]),
        Call::Again { times } => scribe.again(times),
        Call::Each { class, times } => (0..times).for_each(|_| scribe.idle(class)),
    }
}

/// The finding or the fault for an `ending` that is the last word.
pub(super) fn conclude(
    reduced: &Arc<Reduced>,
    whole: &Cuts,
    b: u64,
    ending: Ending,
    progress: &dyn Progress,
) -> Result<Finding> {
    let (protocol, segment) = (reduced.protocol.as_ref(), &whole.segments[0]);
    let (script, stem, is_livelock) = match ending {
        Ending::Loop { script, stem, is_livelock } => (script, stem, is_livelock),
        Ending::Exit(script, exit) => {
            let (run, form) =
                (Chain::of(whole, script, progress)?, reduced.graph.form(exit - segment.exit()));
            if is_fault(protocol.facts(), form) {
                return Err(fault_at(reduced, form, run.witness(reduced, b, Shows::Run)?));
            }
            let score = run.score(reduced);
            return run.into_finding(reduced, b, Some(score), progress);
        }
    };
    let (lead_in, lap) = script.calls.split_at(stem);
    let with_laps = |laps: usize| {
        let mut scribe = scribe(reduced, &script.opening)?;
        let mut listener = |call, node| write(&mut scribe, call, segment.form(node));
        let mut player = Player::new(segment, &script.opening, &mut listener);
        let laps = || lap.iter().cycle().take(laps * lap.len());
        lead_in.iter().chain(laps()).for_each(|&call| player.call(call));
        let stem = player.now;
        laps().for_each(|&call| player.call(call));
        let shows = if is_livelock { Shows::Livelock { stem } } else { Shows::Cycle { stem } };
        Ok::<_, Error>(Witness { b: Some(b), ..scribe.finish(protocol, shows)? })
    };
    let first = with_laps(1)?;
    let witness = close_loop(protocol, lap.len(), |laps| with_laps(laps).unwrap_or_else(|_| first.clone()));
    match is_livelock {
        true => Err(livelock(reduced, b, witness)),
        false => Ok(Finding::new(Worst::Unbounded, move || Ok(witness.clone()))),
    }
}

fn livelock(reduced: &Reduced, b: u64, witness: Witness) -> Error {
    reduced
        .protocol
        .facts()
        .fault(&format!("a livelock: some {b}-bounded schedule never ends"), Some(witness))
}

/// The error for a b-bounded `run` that comes to `form`, which is at fault.
pub(super) fn fault_at(reduced: &Reduced, form: &Form, run: Witness) -> Error {
    let protocol = reduced.protocol.as_ref();
    let (facts, steps, b) = (protocol.facts(), run.schedule.steps(), run.b.unwrap_or(u64::MAX));
    if let Some(name) = facts.violated(form.unmet).next() {
        return super::trial::violation(facts, name, form.finished, run);
    }
    let run = Witness { shows: Shows::Deadlock, ..run };
    if reduced.graph.gaps.reads || replay(protocol, &run).is_ok() {
        return facts.fault(&format!("it deadlocks after {steps} steps"), Some(run));
    }
    // Visits still change what the graph leaves out.
    let order = in_turn(&run.schedule, facts.n);
    let with_laps = |laps: usize| {
        let shows = Shows::Livelock { stem: steps + (laps * order.len()) as u64 };
        let mut witness = Witness { shows, ..run.clone() };
        order.iter().cycle().take(2 * laps * order.len()).for_each(|&who| witness.schedule.push(who, 1));
        witness
    };
    livelock(reduced, b, close_loop(protocol, facts.n, with_laps))
}
