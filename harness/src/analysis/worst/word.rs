//! A wheel, or what is left of one after erasing, packed small for searching.

use super::segment::Segment;
use super::wheel::Wheel;
use crate::graph::{Form, Move};
use smallvec::SmallVec;

const COUNT_BITS: u32 = 11;

/// The symbol of a free slot. Classes have the numbers below it.
pub(super) const FREE: u32 = 31;

/// Some slots in a row that hold the same symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Run(pub(super) u16);

impl Run {
    #[inline]
    pub(super) fn symbol(self) -> u32 {
        u32::from(self.0) >> COUNT_BITS
    }

    #[inline]
    pub(super) fn count(self) -> u32 {
        u32::from(self.0) & ((1 << COUNT_BITS) - 1)
    }
}

/// Runs, from the next step on. Neighbours differ, so equal wheels have equal words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Word(SmallVec<[Run; 28]>);

impl std::ops::Deref for Word {
    type Target = [Run];

    #[inline]
    fn deref(&self) -> &[Run] {
        &self.0
    }
}

/// How a member of a class comes to visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// In his own slot.
    Due,
    /// In the free slot at the front, which leaves his own free.
    Early,
}

impl Word {
    /// Whether words can hold every wheel of `segment`.
    pub(super) fn suits(segment: &Segment, b: u64) -> bool {
        b + 1 < 1 << COUNT_BITS && segment.exit() < 1 << 26 && segment.most_classes() <= FREE as usize
    }

    pub(super) fn of(wheel: &Wheel) -> Self {
        let mut word = Self::default();
        wheel.runs().for_each(|(slot, count)| word.push(slot.unwrap_or(FREE), count as u32));
        word
    }

    /// The `runs` that are free or `kept`.
    #[inline]
    pub(super) fn erasing(runs: &[Run], kept: impl Fn(u32) -> bool) -> Self {
        let mut word = Self::default();
        for run in runs.iter().filter(|run| run.symbol() == FREE || kept(run.symbol())) {
            word.push(run.symbol(), run.count());
        }
        word
    }

    #[inline]
    pub(super) fn push(&mut self, symbol: u32, count: u32) {
        match self.0.last_mut() {
            Some(last) if last.symbol() == symbol => last.0 += count as u16,
            _ if count > 0 => self.0.push(Run((symbol << COUNT_BITS | count) as u16)),
            _ => {}
        }
    }

    /// The word after the first member of `class` visits and makes `step`, with only the classes
    /// that are then `kept`. Calling any later member would leave the adversary no better off.
    #[inline]
    pub(super) fn visit(
        runs: &[Run],
        class: u32,
        way: Way,
        step: Option<&Move>,
        kept: impl Fn(u32) -> bool,
    ) -> Self {
        let (mut word, mut found) = (Self::default(), false);
        for (index, run) in runs.iter().enumerate() {
            let (symbol, mut count) = (run.symbol(), run.count());
            if symbol == FREE {
                word.push(FREE, count - u32::from(index == 0 && way == Way::Early));
                continue;
            }
            if symbol == class && !found {
                (found, count) = (true, count - 1);
                word.push(FREE, u32::from(way == Way::Early));
            }
            let after = step.map_or(symbol, |step| step.after(symbol));
            if count > 0 && kept(after) {
                word.push(after, count);
            }
        }
        let visitor = step.map_or(class, |step| step.mover);
        word.push(visitor, u32::from(kept(visitor)));
        word
    }

    /// Lets those at the front who cannot move come in turn, which leaves the adversary no choice.
    /// Returns how many came.
    #[inline]
    pub(super) fn settle(&mut self, form: &Form) -> u32 {
        let idle =
            self.0.iter().take_while(|run| run.symbol() != FREE && !form.can_move(run.symbol())).count();
        if idle == 0 {
            return 0;
        }
        let mut word = Self(SmallVec::from_slice(&self.0[idle..]));
        self.0[..idle].iter().for_each(|run| word.push(run.symbol(), run.count()));
        let came = self.0[..idle].iter().map(|run| run.count()).sum();
        *self = word;
        came
    }
}

/// The visits open to the adversary at a settled wheel.
#[inline]
pub(super) fn choices(runs: &[Run], form: &Form) -> (std::ops::Range<u32>, Way) {
    match runs[0].symbol() {
        FREE => (form.classes(), Way::Early),
        class => (class..class + 1, Way::Due),
    }
}
