//! What follows from the shape of the equations alone: where a scheduler can stay for ever, and from
//! where it can surely leave.

use super::equations::{Choice, Equations};
use crate::components::{Component, Components, Digraph};
use std::convert::Infallible;

/// Stands for no choice, and for no end component.
pub(super) const NONE: u32 = u32::MAX;

/// The equations, with their edges turned round.
pub(super) struct Shape<'a> {
    equations: &'a Equations,
    owners: Vec<u32>,
    /// The choices that may lead to each state, end to end, and where each state's begin.
    sources: Vec<u32>,
    bounds: Vec<u32>,
}

impl<'a> Shape<'a> {
    pub(super) fn new(equations: &'a Equations) -> Self {
        let states = 0..equations.len();
        let owners: Vec<u32> =
            states.flat_map(|state| equations.of(state).map(move |_| state as u32)).collect();
        let edges = || {
            (0..owners.len()).flat_map(|choice| equations.edges(choice).iter().map(move |e| (choice, e.0)))
        };
        let mut bounds = vec![0; equations.len() + 1];
        edges().for_each(|(_, target)| bounds[target as usize] += 1);
        (1..bounds.len()).for_each(|state| bounds[state] += bounds[state - 1]);
        let mut sources = vec![0; bounds[equations.len()] as usize];
        edges().for_each(|(choice, target)| {
            bounds[target as usize] -= 1;
            sources[bounds[target as usize] as usize] = choice as u32;
        });
        Self { equations, owners, sources, bounds }
    }

    fn sources(&self, state: usize) -> impl Iterator<Item = usize> {
        self.sources[self.bounds[state] as usize..self.bounds[state + 1] as usize]
            .iter()
            .map(|&at| at as usize)
    }

    pub(super) fn allow(&self, wanted: impl Fn(&Choice) -> bool) -> Vec<bool> {
        self.equations.choices.iter().map(wanted).collect()
    }

    /// Forbids every choice that may lead to a state with no allowed choice, until there is none.
    pub(super) fn prune(&self, allowed: &mut [bool]) {
        let count =
            |state| allowed[self.equations.of(state)].iter().filter(|&&allowed| allowed).count() as u32;
        let mut left: Vec<u32> = (0..self.equations.len()).map(count).collect();
        let mut stuck: Vec<u32> = (0..left.len() as u32).filter(|&state| left[state as usize] == 0).collect();
        while let Some(state) = stuck.pop() {
            for choice in self.sources(state as usize) {
                if std::mem::take(&mut allowed[choice]) {
                    let owner = self.owners[choice];
                    left[owner as usize] -= 1;
                    stuck.extend((left[owner as usize] == 0).then_some(owner));
                }
            }
        }
    }

    /// Gives each state that has no choice in `policy` an allowed one that may bring it nearer to a
    /// state that has, if there is such a choice.
    pub(super) fn attract(&self, allowed: &[bool], policy: &mut [u32]) {
        let mut found: Vec<u32> =
            (0..policy.len() as u32).filter(|&state| policy[state as usize] != NONE).collect();
        let mut done = 0;
        while let Some(&state) = found.get(done) {
            for choice in self.sources(state as usize).filter(|&choice| allowed[choice]) {
                if let slot @ &mut NONE = &mut policy[self.owners[choice] as usize] {
                    *slot = choice as u32;
                    found.push(self.owners[choice]);
                }
            }
            done += 1;
        }
    }

    /// For each state, its first choice whose index is `wanted`.
    pub(super) fn first(&self, wanted: impl Fn(usize) -> bool) -> Vec<u32> {
        let first =
            |state| self.equations.of(state).find(|&choice| wanted(choice)).map_or(NONE, |at| at as u32);
        (0..self.equations.len()).map(first).collect()
    }

    /// For each state, a choice such that runs surely leave for a finite value, or come to a state that has
    /// its choice in `goals`.
    pub(super) fn escape(&self, goals: &[u32]) -> Vec<u32> {
        let mut allowed = self.allow(|choice| !choice.endless);
        loop {
            let mut policy =
                self.first(|choice| allowed[choice] && self.equations.choices[choice].exit > 0.0);
            policy
                .iter_mut()
                .zip(goals)
                .filter(|(_, goal)| **goal != NONE)
                .for_each(|(slot, &goal)| *slot = goal);
            self.attract(&allowed, &mut policy);
            for state in (0..policy.len()).filter(|&state| policy[state] == NONE) {
                allowed[self.equations.of(state)].fill(false);
            }
            self.prune(&mut allowed);
            if policy.iter().all(|&choice| choice == NONE || allowed[choice as usize]) {
                return policy;
            }
        }
    }

    /// The maximal end component of each state: a set within which a scheduler can stay for ever, and go
    /// everywhere. Of the `allowed` choices, none of which leaves, it keeps those that stay in theirs.
    pub(super) fn end_components(&self, allowed: &mut [bool]) -> Vec<u32> {
        loop {
            self.prune(allowed);
            let states = self.equations.len();
            let (mut search, mut ends) =
                (Components::among(states), Ends(self.equations, allowed, vec![NONE; states]));
            for (_, &owner) in self.owners.iter().enumerate().filter(|&(choice, _)| allowed[choice]) {
                let Ok(()) = search.search(owner, &mut ends);
            }
            let (ends, mut is_settled) = (ends.2, true);
            for (choice, &owner) in self.owners.iter().enumerate() {
                let crosses = |edge: &(u32, f64)| ends[edge.0 as usize] != ends[owner as usize];
                if allowed[choice] && self.equations.edges(choice).iter().any(crosses) {
                    (allowed[choice], is_settled) = (false, false);
                }
            }
            if is_settled {
                return ends;
            }
        }
    }

    /// The states of one of `ends` in which a run can go on paying.
    pub(super) fn costly(&self, allowed: &[bool], ends: &[u32]) -> Option<Vec<usize>> {
        let choice =
            (0..allowed.len()).find(|&choice| allowed[choice] && self.equations.choices[choice].costs)?;
        let end = ends[self.owners[choice] as usize];
        Some((0..ends.len()).filter(|&state| ends[state] == end).collect())
    }
}

/// Names each component of the allowed choices after its first member.
struct Ends<'a>(&'a Equations, &'a [bool], Vec<u32>);

impl Digraph for Ends<'_> {
    type Stop = Infallible;

    fn targets(&mut self, state: u32) -> impl Iterator<Item = Option<u32>> {
        let allowed = self.0.of(state as usize).filter(|&choice| self.1[choice]);
        allowed.flat_map(|choice| self.0.edges(choice)).map(|edge| Some(edge.0))
    }

    fn found(&mut self, Component { members, .. }: Component) -> Result<(), Infallible> {
        members.iter().for_each(|&state| self.2[state as usize] = members[0]);
        Ok(())
    }
}
