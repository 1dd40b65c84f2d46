//! A wheel, or what is left of one after erasing, packed small for searching.

use super::segment::Segment;
use super::wheel::Wheel;
use crate::explore::Node;
use crate::system::{Move, Renumbering};

const COUNT_BITS: u32 = 11;

/// The symbol of a free slot. Classes have the numbers below it.
pub(super) const FREE: u32 = 31;

/// Some slots in a row that hold the same symbol: the symbol's bits, then the count's.
pub(super) type Run = u16;

#[inline]
pub(super) fn run(symbol: u32, count: u32) -> Run {
    (symbol << COUNT_BITS | count) as Run
}

#[inline]
pub(super) fn symbol(run: Run) -> u32 {
    u32::from(run) >> COUNT_BITS
}

#[inline]
pub(super) fn count(run: Run) -> u32 {
    u32::from(run) & ((1 << COUNT_BITS) - 1)
}

/// A set of symbols.
#[derive(Clone, Copy, Debug)]
pub(super) struct Symbols(u32);

impl Symbols {
    pub(super) const ALL: Self = Self(u32::MAX);

    #[inline]
    pub(super) fn of(symbols: impl Iterator<Item = u32>) -> Self {
        Self(symbols.fold(0, |set, symbol| set | 1 << symbol))
    }

    /// The symbols at which the adversary's hand is not forced to an idle visit: free slots and movers.
    #[inline]
    pub(super) fn stops(segment: &Segment, node: Node) -> Self {
        Self::of(segment.form(node).moves.iter().map(|step| step.class).chain([FREE]))
    }

    #[inline]
    pub(super) fn has(self, symbol: u32) -> bool {
        self.0.wrapping_shr(symbol) & 1 == 1
    }

    /// The lowest class in the set that is `from` or above.
    #[inline]
    pub(super) fn next_class(self, from: u32) -> Option<u32> {
        Some(from + (self.0 >> from).trailing_zeros()).filter(|&class| class < FREE)
    }
}

/// The slot in which a process comes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Slot {
    /// His own.
    #[default]
    Own,
    /// The free one at the front, which leaves his own free.
    Free,
}

/// Runs, from the next step on. Neighbours differ, so equal wheels have equal words.
#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// The word is `front..end` of this. The room beyond lets its runs go to the back.
    room: Vec<Run>,
    front: usize,
    end: usize,
}

impl std::ops::Deref for Word {
    type Target = [Run];

    #[inline]
    fn deref(&self) -> &[Run] {
        &self.room[self.front..self.end]
    }
}

/// Appends to a word, merging equal neighbours. It keeps the last run in a register.
pub(super) struct Writer<'a> {
    room: &'a mut [Run],
    end: usize,
    last: Run,
}

impl Writer<'_> {
    #[inline(always)]
    pub(super) fn push(&mut self, new: u32, count: u32) {
        if count == 0 {
            return;
        }
        if symbol(self.last) == new && self.end > 0 {
            self.last = self.last.wrapping_add(count as u16);
        } else {
            (self.last, self.end) = (run(new, count), self.end + 1);
        }
        self.room[self.end - 1] = self.last;
    }
}

impl Word {
    /// Whether words can hold every wheel of `segment`.
    pub(super) fn suits(segment: &Segment, b: u64) -> bool {
        b + 1 < 1 << COUNT_BITS && segment.most_classes() <= FREE as usize
    }

    pub(super) fn of(wheel: &Wheel) -> Self {
        let mut word = Self::default();
        word.write(wheel.runs().count(), |writer| {
            wheel.runs().for_each(|(slot, count)| writer.push(slot.unwrap_or(FREE), count as u32))
        });
        word
    }

    /// Becomes the at most `most` runs that `fill` pushes.
    #[inline(always)]
    pub(super) fn write(&mut self, most: usize, fill: impl FnOnce(&mut Writer)) {
        if self.room.len() < 2 * most {
            self.room.resize(2 * most, 0);
        }
        let mut writer = Writer { room: &mut self.room, end: 0, last: 0 };
        fill(&mut writer);
        (self.front, self.end) = (0, writer.end);
    }

    /// Becomes the free slots and the `kept` classes of `runs`.
    #[inline]
    pub(super) fn set(&mut self, runs: &[Run], kept: Symbols) {
        self.write(runs.len(), |writer| {
            for &run in runs.iter().filter(|&&run| symbol(run) == FREE || kept.has(symbol(run))) {
                writer.push(symbol(run), count(run));
            }
        });
    }

    /// Becomes `runs` after the first member of `class` visits and makes `step`, with only the classes
    /// that are then `kept`. Calling any later member would leave the adversary no better off.
    #[inline(always)]
    pub(super) fn set_after(
        &mut self,
        runs: &[Run],
        class: u32,
        slot: Slot,
        step: Option<&Move>,
        kept: Symbols,
    ) {
        let early = u32::from(slot == Slot::Free);
        let renumbering = step.map_or(&Renumbering::None, |step| &step.renumbering);
        self.write(
            runs.len() + 2,
            #[inline(always)]
            |writer| {
                let (mut used, mut sought) = (early, class);
                for &run in runs {
                    let (before, mut count) = (symbol(run), count(run));
                    if before == FREE {
                        writer.push(FREE, count - std::mem::take(&mut used));
                        continue;
                    }
                    if before == sought {
                        (sought, count) = (FREE, count - 1);
                        writer.push(FREE, early);
                    }
                    let after = renumbering.after(before);
                    if kept.has(after) {
                        writer.push(after, count);
                    }
                }
                let visitor = step.map_or(class, |step| step.mover);
                writer.push(visitor, u32::from(kept.has(visitor)));
            },
        );
    }

    /// Lets everybody before the first of the `stops` come in turn. Returns how many came.
    #[inline(always)]
    pub(super) fn settle(&mut self, stops: Symbols) -> u32 {
        let (mut front, mut came) = (self.front, 0);
        let mut writer = Writer { last: self.room[self.end - 1], end: self.end, room: &mut self.room };
        while !stops.has(symbol(writer.room[front])) {
            let run = writer.room[front];
            writer.push(symbol(run), count(run));
            (front, came) = (front + 1, came + count(run));
        }
        (self.front, self.end) = (front, writer.end);
        came
    }
}
