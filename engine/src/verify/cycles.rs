//! Fair runs that never end.
//!
//! A fair, endless run in a finite graph settles in a strongly connected component, within which
//! every process has a visit. An idle visit counts, so a deadlock is such a component of one state.

use super::search::Graph;
use crate::analysis::components::{Component, Components, Explorer};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::convert::Infallible;

/// The fair component that holds the earliest state, with that state first.
pub(super) fn first_trap(graph: &Graph) -> Option<Vec<u32>> {
    let (mut components, mut traps) = (Components::among(graph.len()), Traps { graph, first: None });
    for node in 0..graph.len() as u32 {
        // Every cycle but an idle visit has a step to an earlier state, which spares most starts.
        let next = graph.successors(node);
        if next.iter().any(|&next| next < node) || (!next.is_empty() && next.iter().all(|&next| next == node))
        {
            let Ok(()) = components.search(node, &mut traps);
        }
    }
    traps.first
}

/// Keeps the earliest fair component.
struct Traps<'a> {
    graph: &'a Graph,
    first: Option<Vec<u32>>,
}

impl Explorer for Traps<'_> {
    type Stop = Infallible;

    fn targets(&mut self, node: u32) -> impl Iterator<Item = Option<u32>> {
        self.graph.successors(node).iter().copied().map(Some)
    }

    fn found(&mut self, component: Component) -> Result<(), Infallible> {
        let (graph, members) = (self.graph, component.members);
        let is_member = |&node: &u32| component.place(node).is_some();
        let stays = |who| members.iter().any(|&node| graph.successors(node).get(who).is_some_and(is_member));
        let is_earlier = |trap: &Vec<u32>| members.iter().any(|&node| node < trap[0]);
        if (0..graph.n).all(stays) && self.first.as_ref().is_none_or(is_earlier) {
            self.first.insert(members.to_vec()).sort_unstable();
        }
        Ok(())
    }
}

/// A schedule that leads from the first state of `trap` back to it. It includes every process and a move.
pub(super) fn fair_loop(graph: &Graph, trap: &[u32]) -> Vec<usize> {
    let (home, mut schedule) = (trap[0], Vec::new());
    let mut at = walk(graph, trap, home, &mut schedule, &|_, next| next != home);
    loop {
        let mut missing = vec![true; graph.n];
        schedule.iter().for_each(|&who| missing[who] = false);
        at = match missing.contains(&true) {
            true => walk(graph, trap, at, &mut schedule, &|who, _| missing[who]),
            false if at == home => return schedule,
            false => walk(graph, trap, at, &mut schedule, &|_, next| next == home),
        };
    }
}

/// Appends a shortest walk within `trap` whose last visit is `wanted`, and returns where it ends.
fn walk(
    graph: &Graph,
    trap: &[u32],
    from: u32,
    schedule: &mut Vec<usize>,
    wanted: &dyn Fn(usize, u32) -> bool,
) -> u32 {
    let (mut came_by, mut queue) = (FxHashMap::default(), VecDeque::from([from]));
    while let Some(mut node) = queue.pop_front() {
        for (who, &next) in graph.successors(node).iter().enumerate() {
            if trap.binary_search(&next).is_err() {
                continue;
            }
            if wanted(who, next) {
                let mut backwards = vec![who];
                while let Some(&(before, who)) = came_by.get(&node) {
                    backwards.push(who);
                    node = before;
                }
                schedule.extend(backwards.iter().rev());
                return next;
            }
            if next != from && !came_by.contains_key(&next) {
                came_by.insert(next, (node, who));
                queue.push_back(next);
            }
        }
    }
    unreachable!("a fair component is strongly connected, and has a visit by every process")
}
