//! The states of a network, and what is judged in them.

use super::Networked;
use super::starts::Starts;
use super::table::Table;
use crate::Error;
use crate::interner::Interner;
use crate::run::Witness;
use crate::system::{
    Action, Branches, Draft, Entrance, Expansion, Facts, Gaps, Move, Reductions, Stop, System,
};
use conclave_model::host::{self, Halt};
use conclave_model::{Census, Network, Topology, When};

/// The first word of a state in which no node has woken.
pub(super) const ASLEEP: u32 = 0;
/// That of any later one.
pub(super) const AWAKE: u32 = 1;
/// That of a broadcast network's state that has lotteries in place of cells. It stands for all states
/// whose next round is that, in which the run goes on and every property holds.
pub(super) const PLAYING: u32 = 2;
/// The only word of the state that stands for all outcomes that were too rare to follow.
pub(super) const DROPPED: u32 = 3;

/// Conditions are checked on every rotation, which pays only up to this n.
const MAX_ROTATED: usize = 64;
/// The most words in all the states that one state leads to.
const MAX_WORDS: usize = 1 << 23;

pub(super) struct States<'a, N: Network> {
    pub(super) table: Table<'a, N>,
    pub(super) starts: Starts,
    /// Whether one rotation of a state stands for all. A node cannot tell them apart.
    pub(super) rotates: bool,
    /// Whether one order of delivery stands for all.
    pub(super) one_order: bool,
    /// The distinct outcomes of the round being expanded.
    pub(super) outcomes: Interner<u32>,
    pub(super) scratch: Vec<u32>,
    /// The most messages under way from one node.
    backlog: usize,
}

impl<'a, N: Network> States<'a, N> {
    pub(super) fn new(instance: &'a Networked<N>, reductions: Reductions) -> Self {
        let is_round = !matches!(instance.wiring.topology, Topology::Star | Topology::Broadcast);
        let rotates = reductions.rotation && is_round && instance.facts.n <= MAX_ROTATED;
        let one_order = reductions.one_order && instance.deliveries_commute();
        let (table, (starts, outcomes, scratch, backlog)) =
            (Table::new(instance, reductions), Default::default());
        Self { table, starts, rotates, one_order, outcomes, scratch, backlog }
    }

    /// Turns `cells` to their least rotation, if that stands for all. Gives the node that comes first.
    #[inline]
    pub(super) fn rotate(&self, cells: &mut [u32]) -> usize {
        let (n, mut least, mut rival, mut agreed) = (if self.rotates { cells.len() } else { 0 }, 0, 1, 0);
        let at = |place: usize| cells[if place < n { place } else { place - n }];
        while rival < n && agreed < n {
            let (ours, theirs) = (at(least + agreed), at(rival + agreed));
            (least, rival, agreed) = match ours == theirs {
                true => (least, rival, agreed + 1),
                false if self.table.order(ours, theirs).is_lt() => (least, rival + agreed + 1, 0),
                false => (rival.max(least + agreed + 1), rival.max(least + agreed + 1) + 1, 0),
            };
        }
        cells.rotate_left(least);
        least
    }

    /// Refuses a state whose next states are too large to hold, before the explorer could.
    #[inline]
    pub(super) fn check_room(&self, expansion: &Expansion) -> Result<(), Stop> {
        if expansion.words.len() <= MAX_WORDS {
            return Ok(());
        }
        let Facts { name, n, .. } = self.table.instance.facts;
        let what = format!("one state of `{name}` at n = {n} leads to too many others to hold");
        Err(Error::Limit(format!("{what}. Use a smaller -n, or `sample`.")).into())
    }

    /// Fills in what `form` says of a state with cells. Gives whether the run goes on.
    pub(super) fn judge(&mut self, state: &[u32], form: &mut Draft) -> Result<bool, Stop> {
        let (instance, is_awake) = (self.table.instance, state[0] == AWAKE);
        let cells = state[1..].iter().step_by(1 + usize::from(instance.wiring.is_broadcast()));
        let backlog = cells.map(|&cell| self.table.open(cell).1.len()).max().unwrap_or(0);
        self.backlog = self.backlog.max(backlog);
        if let Some(finished) = instance.finished.filter(|_| is_awake) {
            let ask = |nodes: &Census<_>| finished(&instance.protocol, nodes);
            form.finished = self.ask(state, "finished", &ask)?.ok_or(Stop::Payloads)?;
        }
        let is_quiet =
            is_awake && !form.finished && backlog == 0 && (!instance.in_rounds() || self.is_still(state)?);
        form.finished |= is_quiet && instance.finished.is_none();
        for (index, property) in instance.properties.iter().enumerate() {
            if (form.finished || property.when == When::Always) && self.table.gaps.unjudged >> index & 1 == 0
            {
                match self
                    .ask(state, property.name, &|nodes| (property.holds)(&instance.protocol, nodes, &()))?
                {
                    Some(holds) => form.unmet |= u64::from(!holds) << index,
                    None => self.table.gaps.unjudged |= 1 << index,
                }
            }
        }
        Ok(!form.finished && !is_quiet)
    }

    /// A condition's verdict on all that `state` stands for, unless it looks at erased payloads.
    fn ask(
        &self,
        state: &[u32],
        name: &str,
        holds: &dyn Fn(&Census<N::Local>) -> bool,
    ) -> Result<Option<bool>, Stop> {
        let (Table { instance, locals, reductions, .. }, erasing) = (&self.table, self.table.is_erasing());
        let local = |cell: u32| self.table.open(cell).0;
        let verdict = if instance.wiring.is_broadcast() {
            let groups = state[1..].as_chunks().0.iter().map(|&[cell, count]| [local(cell), count]);
            let groups: smallvec::SmallVec<[_; 4]> = groups.collect();
            host::call(erasing, || Some(holds(&Census::grouped(locals.all(), &groups, &[]))))
        } else {
            let (n, turns) = (state.len() - 1, if self.rotates { state.len() - 2 } else { 0 });
            let cells = state[1..].iter().chain(&state[1..=turns]);
            let twice: Vec<_> = cells.map(|&cell| locals.all()[local(cell) as usize].clone()).collect();
            let mut verdicts = twice.windows(n).map(|nodes| holds(&Census::positioned(nodes)));
            host::call(erasing, || verdicts.next().filter(|&first| verdicts.all(|verdict| verdict == first)))
        };
        match verdict {
            Ok(None) => Err(Stop::Without(Reductions { rotation: false, ..*reductions })),
            Ok(verdict) => Ok(verdict),
            Err(Halt::Erased) => Ok(None),
            // The real run that leads here may end in a rotation on which the condition does not fail.
            Err(_) if self.rotates => Err(Stop::Without(Reductions { rotation: false, ..*reductions })),
            Err(halt) => Err(instance.facts.stop(name, halt)),
        }
    }
}

/// A move of a network, which does not say where its actors go.
#[inline]
pub(super) fn step(class: usize, branch: u32) -> Move {
    Move { class: class as u32, branch, ..Move::default() }
}

impl<N: Network> System for States<'_, N> {
    fn start_count(&mut self) -> Result<f64, Stop> {
        self.count_starts()
    }

    fn next_start(&mut self, state: &mut Vec<u32>) -> Result<Option<f64>, Stop> {
        self.list_start(state)
    }

    fn entrance(&self) -> Entrance {
        self.real_start()
    }

    fn expand(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop> {
        let owned = self.table.locals.owned + self.table.messages.owned;
        into.form.unexplored = state[0] == DROPPED;
        match state[0] == PLAYING || (state[0] != DROPPED && self.judge(state, &mut into.form)?) {
            true if state[0] == AWAKE && !self.table.instance.in_rounds() => self.deliveries(state, into)?,
            true => self.round(state, into)?,
            false => {}
        }
        into.work += (self.table.locals.owned + self.table.messages.owned - owned) as u64 / 256;
        Ok(())
    }

    fn trace(&mut self, start: &[u32], actions: &[Action], run: &mut Witness) -> Result<(), Stop> {
        self.follow(start, actions, run)
    }

    fn classes_after(&mut self, states: [&[u32]; 2], step: &Move, class: u32) -> Vec<u32> {
        self.letter_after(states.map(|state| &state[1..]), step, class).into_iter().collect()
    }

    fn branches(&self) -> &Branches {
        &self.table.branches
    }

    fn gaps(&self) -> Gaps {
        Gaps { roundings: self.table.gaps.roundings.max(self.table.roundings), ..self.table.gaps }
    }

    fn bytes(&self) -> usize {
        self.table.bytes() + self.outcomes.bytes()
    }

    fn growth(&self) -> String {
        let Table { locals, messages, instance, .. } = &self.table;
        match (locals.bytes(), messages.bytes()) {
            _ if self.backlog > 8 * instance.wiring.nodes() * instance.wiring.ports(0).max(1) => {
                format!(
                    "the network may never fall quiet, since {} messages from one node are in flight",
                    self.backlog
                )
            }
            (..0x4_0000, ..0x4_0000) => "few values occur, but in too many combinations".into(),
            (local, message) if local > message => locals.growth("a node's memory"),
            _ => messages.growth("the network may never fall quiet, since what it sends"),
        }
    }
}
