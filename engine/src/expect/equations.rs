//! The Bellman equations of one strongly connected component: each state's value is the best, over its
//! choices, of a constant plus the values of other states times their chances.

use super::process::{Choices, Edge, Process};
use std::ops::Range;

/// The largest relative error of one rounding. Errors are counted in these units.
pub(super) const ROUNDING: f64 = f64::EPSILON / 2.0;
/// What it is worth to pass from a state with a positive value to one with none. That happens once in a
/// run, so it adds at most this to a mean, and no positive value is then small enough to underflow.
pub(super) const TINY: f64 = 1e-240;

/// One choice, given that it does not stay put. Each chance is a sum of its parts, and none is found as
/// 1 minus others.
#[derive(Clone, Default)]
pub(super) struct Choice {
    /// The state of the process that has it, and its index there.
    pub(super) source: (u32, u32),
    edges: Range<u32>,
    /// The chance of leaving the component.
    pub(super) exit: f64,
    /// Its mean cost, and what it gains by leaving.
    pub(super) constant: f64,
    /// How much of its chances is in doubt, because they underflow.
    pub(super) doubt: f64,
    /// Whether it may cost something.
    pub(super) costs: bool,
    /// Whether it may leave for a state with a positive value.
    pub(super) gains: bool,
    /// Whether it may leave for a state with an infinite value, or else costs and stays put for ever.
    pub(super) endless: bool,
}

/// Where an edge leads.
pub(super) enum Place {
    Same,
    Inside(u32),
    /// To a state with this value.
    Outside(f64),
}

impl Choice {
    /// Appends to `inside` the chances of the component's other states.
    #[inline]
    pub(super) fn new(edges: &[Edge], place: impl Fn(u32) -> Place, inside: &mut Vec<(u32, f64)>) -> Self {
        let leaves = |edge: &&Edge| !matches!(place(edge.target), Place::Same);
        let away: f64 = edges.iter().filter(leaves).map(|edge| edge.weight).sum();
        let (mut choice, first) = (Self::default(), inside.len() as u32);
        for edge in edges {
            let chance = if away > 0.0 { edge.weight / away } else { 0.0 };
            if edge.underflows || (chance < f64::MIN_POSITIVE && away > 0.0) {
                choice.doubt += chance.max(f64::MIN_POSITIVE);
            }
            if edge.cost > 0 {
                (choice.costs, choice.constant) = (true, choice.constant + chance * edge.cost as f64);
            }
            match place(edge.target) {
                Place::Same => {}
                Place::Inside(place) => inside.push((place, chance)),
                Place::Outside(value) => {
                    choice.exit += chance;
                    choice.constant += chance * value.max(TINY);
                    choice.gains |= value > 0.0;
                    choice.endless |= value == f64::INFINITY;
                }
            }
        }
        choice.endless |= choice.costs && away == 0.0;
        Self { edges: first..inside.len() as u32, ..choice }
    }

    /// Whether it can only stay put.
    pub(super) fn stays(&self) -> bool {
        self.edges.is_empty() && self.exit == 0.0
    }

    /// Whether it adds nothing to a run's score before the run is at another state of the component.
    #[inline]
    pub(super) fn is_free(&self) -> bool {
        !self.costs && !self.gains
    }

    /// The most by which underflow may have changed its value, where no state is worth over `largest`.
    #[inline]
    pub(super) fn underflow(&self, largest: f64) -> f64 {
        if self.doubt > 0.0 { self.doubt * (2.0 * largest + u64::MAX as f64) } else { 0.0 }
    }
}

#[derive(Default)]
pub(super) struct Equations {
    /// Where each state's choices begin, and where the last one's end.
    bounds: Vec<u32>,
    pub(super) choices: Vec<Choice>,
    edges: Vec<(u32, f64)>,
    /// The most edges of any choice, with those that leave or stay put.
    pub(super) degree: usize,
}

impl Equations {
    /// One state for each of `groups` of the process's states, with those of their choices that `keep`
    /// accepts. `see` is shown every edge. `None` if they outgrow `bytes`.
    pub(super) fn new<'a>(
        process: &Process,
        groups: impl Iterator<Item = &'a [u32]>,
        mut see: impl FnMut(&[Edge]),
        locate: impl Fn(u32) -> Place,
        keep: impl Fn(&Choice) -> bool,
        bytes: usize,
    ) -> Option<Self> {
        let (mut equations, mut loaded) = (Self { bounds: vec![0], ..Self::default() }, Choices::default());
        for (group, own) in groups.zip(0..) {
            let locate = |state| match locate(state) {
                Place::Inside(place) if place == own => Place::Same,
                place => place,
            };
            for &state in group {
                process.load(state, &mut loaded);
                see(&loaded.edges);
                for (edges, index) in loaded.iter().zip(0..) {
                    let choice =
                        Choice { source: (state, index), ..Choice::new(edges, locate, &mut equations.edges) };
                    equations.degree = equations.degree.max(edges.len());
                    match keep(&choice) {
                        true => equations.choices.push(choice),
                        false => equations.edges.truncate(choice.edges.start as usize),
                    }
                }
            }
            equations.bounds.push(equations.choices.len() as u32);
            if equations.bytes() > bytes.min(1 << 35) {
                return None;
            }
        }
        Some(equations)
    }

    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The memory that they take, with what is kept for each state and choice while they are solved.
    pub(super) fn bytes(&self) -> usize {
        64 * self.len() + (size_of::<Choice>() + 24) * self.choices.len() + 20 * self.edges.len()
    }

    /// The indexes of the choices of `state`.
    #[inline]
    pub(super) fn of(&self, state: usize) -> Range<usize> {
        self.bounds[state] as usize..self.bounds[state + 1] as usize
    }

    /// The other states to which a choice may lead, each with its chance.
    #[inline]
    pub(super) fn edges(&self, choice: usize) -> &[(u32, f64)] {
        let Range { start, end } = self.choices[choice].edges;
        &self.edges[start as usize..end as usize]
    }

    /// The mean of `values` after a choice, where leaving is worth nothing.
    #[inline]
    pub(super) fn after(&self, choice: usize, values: &[f64]) -> f64 {
        self.edges(choice).iter().map(|&(target, chance)| chance * values[target as usize]).sum()
    }
}
