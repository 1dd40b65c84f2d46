//! Which real processes are in which class, as a run goes through the graph.

use crate::system::{Form, Move};
use std::collections::VecDeque;

/// The members of each class, least recently seen first.
pub(crate) struct Roster {
    classes: Vec<VecDeque<u32>>,
    /// Empty queues, kept for their allocations.
    spare: Vec<VecDeque<u32>>,
    /// When each process was last called.
    seen: Vec<u64>,
    clock: u64,
}

impl Roster {
    /// `order` lists the processes as if they had just come in that order.
    pub(crate) fn new(class_of: &[u32], order: impl Iterator<Item = usize>) -> Self {
        let count = class_of.iter().max().map_or(0, |&last| last as usize + 1);
        let (mut classes, mut seen) = (vec![VecDeque::new(); count], vec![0; class_of.len()]);
        for (time, who) in order.enumerate() {
            classes[class_of[who] as usize].push_back(who as u32);
            seen[who] = time as u64;
        }
        Self { classes, spare: Vec::new(), seen, clock: class_of.len() as u64 }
    }

    /// Each process's class.
    pub(crate) fn class_of(&self) -> Vec<u32> {
        let mut class_of = vec![0; self.seen.len()];
        for (members, class) in self.classes.iter().zip(0..) {
            members.iter().for_each(|&who| class_of[who as usize] = class);
        }
        class_of
    }

    /// The class of the least recently seen process, unless he too was among the last `calls`.
    pub(crate) fn overdue(&self, calls: u64) -> Option<u32> {
        let first =
            |(members, class): (&VecDeque<u32>, u32)| Some((self.seen[*members.front()? as usize], class));
        let (seen, class) = self.classes.iter().zip(0..).filter_map(first).min()?;
        (seen + calls < self.clock).then_some(class)
    }

    /// Calls the least recently seen member of `class` for an idle visit.
    pub(crate) fn idle(&mut self, class: u32) -> usize {
        let who = self.call(class);
        self.classes[class as usize].push_back(who);
        who as usize
    }

    /// Calls the least recently seen process that can make `step`, and makes it.
    pub(crate) fn make(&mut self, form: &Form, step: &Move) -> usize {
        let who = self.call(step.class);
        step.regroup(form, &mut self.classes, &mut self.spare, |&member| self.seen[member as usize]);
        self.classes[step.mover as usize].push_back(who);
        who as usize
    }

    /// Takes the least recently seen member out of `class`.
    pub(crate) fn call(&mut self, class: u32) -> u32 {
        let who = self.classes[class as usize].pop_front().expect("no class is empty");
        (self.seen[who as usize], self.clock) = (self.clock, self.clock + 1);
        who
    }
}
