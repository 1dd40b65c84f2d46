//! The graph under a scheduler, as a Markov decision process.
//!
//! Its first states are the graph's nodes, or those of the [`Wheel`]. If the scheduler decides an
//! `either`, the point in the visit at which it does so is one more state: a fork.

use super::wheel::{Turns, Wheel};
use crate::explore::Node;
use crate::interner::Interner;
use crate::reduce::Reduced;
use crate::system::{Form, Measure, Pick};
use crate::{Error, Limits, Progress, Result};
use std::ops::Range;

/// What the scheduler is after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Random,
    Most,
    Least,
}

/// What a run does along an edge.
#[derive(Clone, Copy)]
pub(super) enum Deed {
    /// The move with this index.
    Move(u32),
    /// An idle visit by this class.
    Idle(u32),
    /// The part of a visit before a fork.
    Begin,
}

/// One thing that a choice may lead to. Its chance is its share of the choice's weights.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The next state.
    pub target: u32,
    /// Its weight.
    pub weight: f64,
    /// What it adds to the measure.
    pub cost: u64,
    pub(super) deed: Deed,
    /// Whether the true weight is too small to hold, and anywhere between 0 and this.
    pub(super) underflows: bool,
}

/// The choices in one state. A finished state has none, and no other has none.
#[derive(Default)]
pub struct Choices {
    pub(super) edges: Vec<Edge>,
    ends: Vec<usize>,
}

impl Choices {
    /// The edges of each choice.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[Edge]> {
        (0..self.ends.len()).map(|index| self.get(index))
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> &[Edge] {
        &self.edges[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// A visit that may come next.
struct Visit<'a> {
    state: u32,
    node: Node,
    class: u32,
    /// The number of actors that it stands for.
    actors: u32,
    moves: Range<usize>,
    /// Where the wheel says that its moves lead.
    targets: Option<&'a [u32]>,
}

/// A fork: its state, the places in `sorted` of the moves below it, and its depth among their picks.
type Fork = [u32; 4];

/// A protocol at one size under a scheduler: the states and choices that [`mean`](super::mean) solves.
pub struct Process {
    /// The protocol and its graph.
    pub reduced: Reduced,
    pub(super) goal: Goal,
    pub(super) turns: Option<Turns>,
    wheel: Option<Wheel>,
    /// The number of states that are not forks.
    whole: u32,
    forks: Interner<Fork>,
    /// For each form, its moves in the order of their picks. Empty unless there are forks.
    sorted: Vec<Vec<u32>>,
}

impl Process {
    pub(super) fn new(
        reduced: Reduced,
        goal: Goal,
        turns: Option<Turns>,
        limits: Limits,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let wheel = turns.map(|turns| Wheel::new(&reduced, turns, limits, progress)).transpose()?;
        let whole = wheel.as_ref().map_or(reduced.graph.node_count(), |wheel| wheel.nodes.len()) as u32;
        let mut process =
            Self { reduced, goal, turns, wheel, whole, forks: Interner::default(), sorted: Vec::new() };
        let mut picks = process.reduced.graph.branches.iter().flat_map(|branch| &branch.picks);
        if goal != Goal::Random && picks.any(|pick| !pick.is_coin()) {
            process.number_forks(limits, progress)?;
        }
        Ok(process)
    }

    fn number_forks(&mut self, limits: Limits, progress: &dyn Progress) -> Result<()> {
        let graph = &self.reduced.graph;
        let sort = |form: &Form| {
            let ways =
                |index: u32| graph.branch(&form.moves[index as usize]).picks.iter().map(|pick| pick.way);
            let class = |index: u32| form.moves[index as usize].class;
            let mut order: Vec<u32> = (0..form.moves.len() as u32).collect();
            order.sort_by(|&a, &b| class(a).cmp(&class(b)).then_with(|| ways(a).cmp(ways(b))));
            order
        };
        self.sorted = graph.forms.iter().map(sort).collect();
        let (mut forks, mut choices, held) = (Interner::default(), Choices::default(), self.bytes());
        for state in 0_u32.. {
            let fork =
                state.checked_sub(self.whole).map(|number| forks.items().get(number as usize).copied());
            if fork == Some(None) {
                break;
            }
            self.list(state, fork.flatten(), &mut choices, &mut |fork| forks.insert_one(&fork).0);
            if state.is_multiple_of(1 << 10) {
                progress.proceed()?;
                if (held + forks.bytes()) as u64 > limits.bytes() {
                    return Err(Error::Limit(format!(
                        "the scheduler's choices outgrew the limit of {} MiB. Use a smaller -n or raise --memory.",
                        limits.memory
                    )));
                }
            }
        }
        self.forks = forks;
        Ok(())
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.whole as usize + self.forks.len()
    }

    pub(super) fn bytes(&self) -> usize {
        let sorted: usize = self.sorted.iter().map(|order| 40 + 4 * order.len()).sum();
        self.reduced.graph.bytes() + self.wheel.as_ref().map_or(0, Wheel::bytes) + self.forks.bytes() + sorted
    }

    /// The state at each of the graph's origins.
    pub fn origins(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.reduced.graph.origins.len()).map(|index| self.origin(index))
    }

    pub(super) fn origin(&self, index: usize) -> u32 {
        self.wheel.as_ref().map_or(self.reduced.graph.origins[index].node, |wheel| wheel.origins[index])
    }

    /// What ending in `state` adds to the measure.
    pub fn reward(&self, state: u32) -> u64 {
        self.reduced.graph.reward(self.node(state))
    }

    #[inline]
    fn fork(&self, state: u32) -> Option<Fork> {
        state.checked_sub(self.whole).map(|number| self.forks.items()[number as usize])
    }

    #[inline]
    pub(super) fn node(&self, state: u32) -> Node {
        let state = self.fork(state).map_or(state, |fork| fork[0]);
        self.wheel.as_ref().map_or(state, |wheel| wheel.nodes[state as usize])
    }

    /// The classes and conditions in `state`.
    #[inline]
    pub fn form(&self, state: u32) -> &Form {
        self.reduced.graph.form(self.node(state))
    }

    /// Whether `state` lies between two visits.
    pub fn is_whole(&self, state: u32) -> bool {
        state < self.whole
    }

    pub(super) fn can_deadlock(&self) -> bool {
        self.reduced.graph.forms.iter().any(Form::is_deadlock)
            && (0..self.whole).any(|state| self.form(state).is_deadlock())
    }

    /// Replaces `targets` with the states that `state` may lead to. It may leave out `state` itself.
    #[inline]
    pub(super) fn targets(&self, state: u32, choices: &mut Choices, targets: &mut Vec<u32>) {
        targets.clear();
        if self.wheel.is_none() && self.sorted.is_empty() {
            return targets.extend(self.reduced.graph.moves(state).map(|(_, target)| target));
        }
        self.load(state, choices);
        targets.extend(choices.edges.iter().map(|edge| edge.target));
    }

    /// A state from which on every move goes forward, and a power of two above the length of any move that
    /// ends there. Of those states, only so many values are needed at a time.
    pub(super) fn tail(&self) -> (u32, u32) {
        let (graph, states) = (&self.reduced.graph, self.state_count() as u32);
        if self.goal != Goal::Random || self.wheel.is_some() {
            return (states, 1);
        }
        let goes_back = |&node: &Node| graph.moves(node).any(|(_, target)| target < node);
        let first = (0..states).rfind(goes_back).map_or(0, |node| node + 1).max(graph.origins.len() as u32);
        let lengths =
            |node: Node| graph.moves(node).map(move |(_, target)| target.saturating_sub(node.max(first)));
        (first, ((0..states).flat_map(lengths).max().unwrap_or(0) + 1).next_power_of_two())
    }

    /// Replaces `choices` with those in `state`.
    #[inline]
    pub fn load(&self, state: u32, choices: &mut Choices) {
        let number = &mut |fork| self.forks.find(&[fork]).expect("every fork has its number");
        self.list(state, self.fork(state), choices, number);
    }

    fn list(&self, state: u32, fork: Option<Fork>, into: &mut Choices, number: &mut dyn FnMut(Fork) -> u32) {
        into.edges.clear();
        into.ends.clear();
        let state = fork.map_or(state, |fork| fork[0]);
        let (graph, node) = (&self.reduced.graph, self.node(state));
        let form = graph.form(node);
        if form.finished {
            return;
        }
        // With no bound, the scheduler picks among those who can change something, while there are any.
        let changes = |moves: Range<usize>| form.moves[moves].iter().any(|step| graph.branch(step).changes);
        let must_change = self.goal != Goal::Random && self.wheel.is_none() && changes(0..form.moves.len());
        self.visits(state, node, form, |visit| match fork {
            Some([_, first, end, depth]) if visit.moves.contains(&(first as usize)) => {
                let way = |place| self.picks(node, place)[depth as usize].way;
                let mut from = first as usize;
                for to in (from + 1..=end as usize).filter(|&to| to == end as usize || way(to) != way(to - 1))
                {
                    self.descend(&visit, from..to, depth as usize + 1, into, number);
                    into.ends.push(into.edges.len());
                    from = to;
                }
            }
            Some(_) => {}
            None if must_change && !changes(visit.moves.clone()) => {}
            None => {
                if visit.moves.is_empty() {
                    let (target, deed) =
                        (visit.targets.map_or(state, |targets| targets[0]), Deed::Idle(visit.class));
                    let cost = (graph.reductions.measure == Measure::Steps).into();
                    into.edges.push(Edge {
                        target,
                        deed,
                        weight: visit.actors.into(),
                        cost,
                        underflows: false,
                    });
                } else if self.sorted.is_empty() {
                    into.edges.extend(visit.moves.clone().map(|index| self.edge(&visit, form, index)));
                } else {
                    self.descend(&visit, visit.moves.clone(), 0, into, number);
                }
                if self.goal != Goal::Random {
                    into.ends.push(into.edges.len());
                }
            }
        });
        if self.goal == Goal::Random {
            into.ends.push(into.edges.len());
        }
    }

    #[inline]
    fn visits(&self, state: u32, node: Node, form: &Form, mut each: impl FnMut(Visit)) {
        let (mut listed, mut class, mut end) = (self.wheel.as_ref().map(|wheel| wheel.visits(state)), 0, 0);
        loop {
            each(match listed {
                Some(&[class, actors, ref rest @ ..]) => {
                    let moves = form.moves_of(class);
                    let (targets, later) = rest.split_at(moves.len().max(1));
                    listed = Some(later);
                    Visit { state, node, class, actors, moves, targets: Some(targets) }
                }
                None if let Some(&actors) = form.counts.get(class as usize) => {
                    let moves =
                        end..end + form.moves[end..].iter().take_while(|step| step.class == class).count();
                    (class, end) = (class + 1, moves.end);
                    Visit { state, node, class: class - 1, actors, moves, targets: None }
                }
                _ => return,
            });
        }
    }

    #[inline]
    fn edge(&self, visit: &Visit, form: &Form, index: usize) -> Edge {
        let (graph, step) = (&self.reduced.graph, &form.moves[index]);
        let probability = graph.branch(step).probability;
        Edge {
            target: match visit.targets {
                Some(targets) => targets[index - visit.moves.start],
                None => graph.target(visit.node, index),
            },
            deed: Deed::Move(index as u32),
            weight: f64::from(visit.actors) * probability.max(f64::MIN_POSITIVE),
            cost: graph.cost(step),
            underflows: probability < f64::MIN_POSITIVE,
        }
    }

    /// The index of the move at this place in `sorted`.
    fn index(&self, node: Node, place: usize) -> usize {
        self.sorted[self.reduced.graph.links.form(node) as usize][place] as usize
    }

    fn picks(&self, node: Node, place: usize) -> &[Pick] {
        let graph = &self.reduced.graph;
        &graph.branch(&graph.form(node).moves[self.index(node, place)]).picks
    }

    /// Lets the coins of the moves at `places` fall, from `depth` up to the next fork or the end of the visit.
    fn descend(
        &self,
        visit: &Visit,
        mut places: Range<usize>,
        depth: usize,
        into: &mut Choices,
        number: &mut dyn FnMut(Fork) -> u32,
    ) {
        let (node, form) = (visit.node, self.reduced.graph.form(visit.node));
        while let Some(first) = places.next() {
            let (picks, mut edge) =
                (self.picks(node, first), self.edge(visit, form, self.index(node, first)));
            if let Some(depth) = (depth..picks.len()).find(|&depth| !picks[depth].is_coin()) {
                while !places.is_empty() && self.picks(node, places.start).starts_with(&picks[..depth]) {
                    edge.weight += self.edge(visit, form, self.index(node, places.start)).weight;
                    places.start += 1;
                }
                let fork = [visit.state, first as u32, places.start as u32, depth as u32];
                // Beside a weight of this size, those that underflow are lost in the rounding.
                let underflows = edge.weight < 1e-280;
                edge = Edge {
                    target: self.whole + number(fork),
                    deed: Deed::Begin,
                    cost: 0,
                    underflows,
                    ..edge
                };
            }
            into.edges.push(edge);
        }
    }

    /// The most roundings in any edge's weight.
    pub(super) fn roundings(&self) -> u64 {
        let summed = self.sorted.iter().map(Vec::len).max().unwrap_or(0);
        u64::from(self.reduced.graph.gaps.roundings) + summed as u64 + 1
    }
}
