//! Fair runs that never end.
//!
//! A fair, endless run in a finite graph settles in a strongly connected component, within which
//! every process has a visit. An idle visit counts, so a deadlock is such a component of one state.

use super::search::Graph;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// The fair component that holds the earliest state, with that state first.
pub(super) fn first_trap(graph: &Graph) -> Option<Vec<u32>> {
    let mut components = Components { graph, marks: Vec::new(), open: Vec::new(), trap: None };
    for node in 0..graph.len() as u32 {
        // Every cycle but an idle visit has a step to an earlier state, which spares most starts.
        let next = graph.successors(node);
        if next.iter().any(|&next| next < node) || (!next.is_empty() && next.iter().all(|&next| next == node))
        {
            components.explore(node);
        }
    }
    components.trap
}

const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// Tarjan's algorithm, without recursion.
struct Components<'a> {
    graph: &'a Graph,
    /// For a state in `open`, its position there counted from 1.
    marks: Vec<u32>,
    open: Vec<u32>,
    trap: Option<Vec<u32>>,
}

struct Frame {
    node: u32,
    tried: u32,
    /// The least mark that it is known to reach.
    low: u32,
}

impl Components<'_> {
    fn explore(&mut self, root: u32) {
        self.marks.resize(self.graph.len(), UNSEEN);
        if self.marks[root as usize] != UNSEEN {
            return;
        }
        let mut path = vec![self.enter(root)];
        while let Some(frame) = path.last_mut() {
            if let Some(&next) = self.graph.successors(frame.node).get(frame.tried as usize) {
                frame.tried += 1;
                match self.marks[next as usize] {
                    UNSEEN => path.push(self.enter(next)),
                    mark => frame.low = frame.low.min(mark),
                }
                continue;
            }
            let low = frame.low;
            if low == self.marks[frame.node as usize] {
                self.close(low);
            }
            path.pop();
            if let Some(parent) = path.last_mut() {
                parent.low = parent.low.min(low);
            }
        }
    }

    fn enter(&mut self, node: u32) -> Frame {
        self.open.push(node);
        let mark = self.open.len() as u32;
        self.marks[node as usize] = mark;
        Frame { node, tried: 0, low: mark }
    }

    /// Closes the component of the open states from mark `first` on.
    fn close(&mut self, first: u32) {
        let members = &mut self.open[first as usize - 1..];
        let is_member = |node: &u32| (first..CLOSED).contains(&self.marks[*node as usize]);
        let stays =
            |who| members.iter().any(|&node| self.graph.successors(node).get(who).is_some_and(is_member));
        if (0..self.graph.n).all(stays) {
            members.sort_unstable();
            if self.trap.as_ref().is_none_or(|trap| members[0] < trap[0]) {
                self.trap = Some(members.to_vec());
            }
        }
        self.open.drain(first as usize - 1..).for_each(|node| self.marks[node as usize] = CLOSED);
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
