//! Turns calls on a graph's classes into a run of real processes.

use super::{Graph, Node, Path, Roster};
use crate::run::{Schedule, Shows, Witness};
use crate::system::{Action, Entrance, Form, Instance, Kind, Machine, Move, Pick, Stop, System, Tape};
use crate::{Error, Progress, Result};
use conclave_model::host::Fork;

/// Writes down who comes at each call.
pub(crate) struct Scribe<'a> {
    graph: &'a Graph,
    entrance: Entrance,
    pub(crate) roster: Roster,
    schedule: Schedule,
    coins: Vec<(u64, u32)>,
    last: usize,
    /// Unless the memory is shared, the calls are only noted, and the system traces them at the end.
    actions: Option<Vec<Action>>,
}

impl<'a> Scribe<'a> {
    /// `order` lists the processes as if they had just come in that order.
    pub(crate) fn new(graph: &'a Graph, entrance: &Entrance, order: impl Iterator<Item = usize>) -> Self {
        let actions = (graph.kind != Kind::SharedMemory).then(Vec::new);
        let roster =
            if actions.is_some() { Roster::new(&[], 0..0) } else { Roster::new(&entrance.classes, order) };
        let (schedule, coins, last) = Default::default();
        Self { graph, entrance: entrance.clone(), roster, schedule, coins, last, actions }
    }

    /// The calls so far. A loop's stem is given in these, even where one call takes several steps.
    pub(crate) fn steps(&self) -> u64 {
        self.actions.as_ref().map_or(self.schedule.steps(), |actions| actions.len() as u64)
    }

    /// An idle visit by the member of `class` that has been away longest.
    pub(crate) fn idle(&mut self, class: u32) {
        if let Some(actions) = &mut self.actions {
            return actions.push(Action::Idle(class));
        }
        let who = self.roster.idle(class);
        self.write(who, &[]);
    }

    /// More idle visits by the last visitor.
    pub(crate) fn again(&mut self, times: u64) {
        self.schedule.push(self.last, times);
    }

    /// A move, by the member of its class that has been away longest.
    pub(crate) fn make(&mut self, form: &Form, step: &Move) {
        if let Some(actions) = &mut self.actions {
            return actions.push(Action::Move(step.clone(), self.graph.branch(step).clone()));
        }
        let who = self.roster.make(form, step);
        self.write(who, &self.graph.branch(step).picks);
    }

    /// The moves with these indexes, from `node` on. Gives the node after them.
    pub(crate) fn follow(&mut self, node: Node, moves: &[usize]) -> Node {
        let graph = self.graph;
        moves.iter().fold(node, |node, &index| {
            self.make(graph.form(node), &graph.form(node).moves[index]);
            graph.target(node, index)
        })
    }

    #[inline]
    fn write(&mut self, who: usize, picks: &[Pick]) {
        self.last = who;
        self.schedule.push(who, 1);
        for pick in picks.iter().filter(|pick| !matches!(pick.fork, Fork::Read(_))) {
            match pick.is_input() {
                true => self.entrance.inputs[who].push(*pick),
                false => self.coins.push((self.schedule.steps(), pick.way)),
            }
        }
    }

    pub(crate) fn finish(self, protocol: &dyn Instance, shows: Shows) -> Result<Witness> {
        let blank = protocol.facts().witness(protocol.machine_from(&self.entrance)?.1, shows);
        let Some(actions) = &self.actions else {
            return Ok(Witness { schedule: self.schedule, coins: self.coins, ..blank });
        };
        let trace = |actions| {
            let ((mut system, state), mut run) =
                (self.graph.enter(protocol, self.entrance.number)?, blank.clone());
            system.trace(&state, actions, &mut run).map_err(|stop| surprise(protocol, stop)).map(|()| run)
        };
        let mut run = trace(actions)?;
        if let Shows::Livelock { stem } | Shows::Cycle { stem } = &mut run.shows {
            *stem = trace(&actions[..*stem as usize])?.schedule.steps();
        }
        Ok(run)
    }
}

/// The error for a system that stops on a way that it has gone before.
fn surprise(protocol: &dyn Instance, stop: Stop) -> Error {
    match stop {
        Stop::Failed(error, _) => error,
        _ => protocol.facts().error("initial", Tape::two_results()),
    }
}

impl Graph {
    /// A real start at the origin with this index.
    pub fn entrance(&self, protocol: &dyn Instance, origin: usize) -> Result<Entrance> {
        let number = self.origins[origin].start;
        Ok(Entrance { number, ..self.enter(protocol, number)?.0.entrance() })
    }

    /// A new system that has just listed the start with this number, and that start.
    fn enter<'a>(&self, protocol: &'a dyn Instance, number: u64) -> Result<(Box<dyn System + 'a>, Vec<u32>)> {
        let (mut system, mut state) = (protocol.system(self.reductions), Vec::new());
        self.group.into_iter().for_each(|group| system.select_group(group));
        for _ in 0..=number {
            system.next_start(&mut state).map_err(|stop| surprise(protocol, stop))?;
        }
        Ok((system, state))
    }

    /// The real run along `path`, and then one more action if `last` gives its class and picks.
    pub fn witness(
        &self,
        protocol: &dyn Instance,
        path: &Path,
        last: Option<(u32, Vec<Pick>)>,
        shows: Shows,
    ) -> Result<Witness> {
        let mut scribe = Scribe::new(self, &self.entrance(protocol, path.origin)?, 0..self.n);
        scribe.follow(self.origins[path.origin].node, &path.moves);
        match (last, &mut scribe.actions) {
            (Some((class, picks)), Some(actions)) => actions.push(Action::Fault(class, picks)),
            (Some((class, picks)), None) => {
                let who = scribe.roster.call(class);
                scribe.write(who as usize, &picks);
            }
            (None, _) => {}
        }
        scribe.finish(protocol, shows)
    }

    /// Runs the real protocol from an origin to the end, by the move `choose(node)` at each node.
    /// It is an error if that run does not end there, or breaks a property at its end.
    pub fn confirm(
        &self,
        protocol: &dyn Instance,
        origin: usize,
        choose: impl FnMut(Node) -> usize + Clone,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (facts, mut walker) = (protocol.facts(), choose.clone());
        let mut witness = || {
            let (mut path, mut node) = (Path { origin, moves: Vec::new() }, self.origins[origin].node);
            while !self.form(node).finished {
                let index = walker(node);
                path.moves.push(index);
                node = self.target(node, index);
            }
            self.witness(protocol, &path, None, Shows::Run)
        };
        let run = (self.kind != Kind::SharedMemory).then(&mut witness).transpose()?;
        let machine = match &run {
            Some(run) => protocol.machine_after(run)?,
            None => self.machine_after(protocol, origin, choose, progress)?,
        };
        let violated: Vec<_> = facts.violated(machine.unmet(true)?).collect();
        let what = match (machine.finished()?, &violated[..]) {
            (true, []) => return Ok(()),
            (true, _) => format!("a run ends without {}", violated.join(", ")),
            (false, _) => return Err(facts.error("visit", Tape::two_results())),
        };
        Err(facts.fault(&what, Some(run.map_or_else(witness, Ok)?)))
    }

    /// The end of that run over shared memory, which may be too long to write down.
    fn machine_after<'a>(
        &self,
        protocol: &'a dyn Instance,
        origin: usize,
        choose: impl FnMut(Node) -> usize + Clone,
        progress: &dyn Progress,
    ) -> Result<Box<dyn Machine + 'a>> {
        let mut entrance = self.entrance(protocol, origin)?;
        let classes = entrance.classes.clone();
        let walk = |each: &mut dyn FnMut(usize, &[Pick]) -> Result<()>| {
            let (mut roster, mut choose) = (Roster::new(&classes, 0..self.n), choose.clone());
            let (mut node, mut moves) = (self.origins[origin].node, 0_u64);
            while let form @ Form { finished: false, .. } = self.form(node) {
                moves += 1;
                if moves.is_multiple_of(1 << 14) {
                    progress.proceed()?;
                }
                let index = choose(node);
                each(roster.make(form, &form.moves[index]), &self.branch(&form.moves[index]).picks)?;
                node = self.target(node, index);
            }
            Ok::<_, Error>(())
        };
        if self.branches.iter().any(|branch| branch.picks.iter().any(Pick::is_input)) {
            walk(&mut |who, picks| {
                entrance.inputs[who].extend(picks.iter().filter(|pick| pick.is_input()));
                Ok(())
            })?;
        }
        let mut machine = protocol.machine_from(&entrance)?.0;
        walk(&mut |who, picks| {
            let mut coins = picks.iter().filter(|pick| !pick.is_input());
            machine.act(who, &mut |fork| coins.next().map_or(0, |pick| pick.way % fork.ways()))
        })?;
        Ok(machine)
    }
}
