//! `window`: `tally` without the flags, and with only a part of the counts on the switches at a time.
//!
//! Written out in unary, the counts are a row of 2n − 1 switches. In each of P passes, everybody adds
//! himself to a window on that row. Whoever completes a pass remembers the best candidate in it, and
//! opens the next where the window ended. Pass P, after the last, is the vote.
//!
//! | Pass | Switch 0 | Numbers of L switches | The other switches |
//! | --- | --- | --- | --- |
//! | 0 | the pass's parity | arrivals, epoch | the window |
//! | 1 to P − 2 | the same | arrivals, cut candidate, his count | the window |
//! | P − 1, if P > 1 | the same | those three, the best candidate so far, his count | the window |
//! | P | the same | arrivals, the pope | unused |

use super::panel::Panel;
use crate::election::{Act, Election, Rules};
use crate::{About, View, bits};
use std::cmp::Reverse;

/// Its name and claims.
pub const ABOUT: About = super::about(
    "window",
    "The unary counts pass through a short window of switches, one part in each of a few passes.",
    ("O(b√(n/log n))", |n, b| b * (n / n.log2()).sqrt()),
);

/// The protocol among `n` cardinals, in the number of passes that costs least.
pub fn new(n: usize) -> Election<Window> {
    // Each pass takes b steps, and so do the first visits and the vote.
    let cost = |window: &Window| window.switch_count() as u64 * u64::from(window.passes + 2);
    let choices = (1..=n.isqrt() as u32 + 1).map(|passes| with_passes(n, passes).0);
    Election(choices.min_by_key(cost).expect("one pass is always a choice"))
}

/// The protocol among `n` cardinals that counts in this many passes, at least one.
pub fn with_passes(n: usize, passes: u32) -> Election<Window> {
    let mut window = Window { n: n as u32, width: bits::width(n), passes: passes.max(1), switches: 0 };
    let headers: u32 = (0..window.passes).map(|pass| window.header(pass)).sum();
    // Each pass after the first counts its cut candidate apart, which covers at least his closing zero.
    let row = (2 * window.n).saturating_sub(window.passes);
    window.switches = (headers + row).div_ceil(window.passes).max(window.header(window.passes - 1));
    Election(window)
}

/// The rules of `window`.
#[derive(Clone, Debug)]
pub struct Window {
    n: u32,
    width: u32,
    passes: u32,
    switches: u32,
}

/// A cardinal's private memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The number of passes in which he has taken part.
    passes: u32,
    /// The epoch in which he took part in pass 0, until that is over.
    epoch: u32,
    /// The best candidate in the passes that he completed, until he has posted it.
    best: Standing,
}

/// A candidate and his count. The greater one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Standing {
    count: u32,
    candidate: Reverse<u32>,
}

/// Which of the numbers on the panel is meant.
#[derive(Clone, Copy)]
struct Slot(u32);

/// The cardinals who have taken part in this pass. The last need not count himself.
const ARRIVALS: Slot = Slot(0);
/// Every first visit adds one to it. Fewer than n follow a cardinal's own, so it never comes round
/// to a value that he remembers, whatever it started at.
const EPOCH: Slot = Slot(1);
/// The candidate in whose count the last window ended. This one begins after him.
const CUT: Slot = Slot(1);
const CUT_COUNT: Slot = Slot(2);
const BEST: Slot = Slot(3);
const BEST_COUNT: Slot = Slot(4);
const POPE: Slot = Slot(1);

impl Window {
    /// The switches before the window.
    fn header(&self, pass: u32) -> u32 {
        let last = match pass {
            0 => EPOCH,
            _ if self.gathers(pass) => BEST_COUNT,
            _ => CUT_COUNT,
        };
        1 + (last.0 + 1) * self.width
    }

    /// Whether those who completed earlier passes post their best candidates in this one.
    fn gathers(&self, pass: u32) -> bool {
        pass > 0 && pass + 1 == self.passes
    }

    #[inline]
    fn get(&self, panel: &Panel, slot: Slot) -> u32 {
        panel.get(1 + slot.0 * self.width, self.width)
    }

    fn set(&self, panel: &mut Panel, slot: Slot, value: u32) {
        panel.set(1 + slot.0 * self.width, self.width, value);
    }

    /// The pass in which a cardinal has yet to take part. No pass ends without him, so the parity tells.
    #[inline]
    fn owed(&self, memory: &Memory, panel: &Panel) -> Option<u32> {
        if memory.passes == 0 || panel.is_on(0) == (memory.passes % 2 == 1) {
            return Some(memory.passes);
        }
        (memory.passes == 1 && self.get(panel, EPOCH) != memory.epoch).then_some(0)
    }

    fn open(&self, pass: u32, panel: &mut Panel, slot: Slot, value: u32) {
        panel.clear();
        panel.set(0, 1, pass);
        self.set(panel, slot, value);
    }

    /// Takes part in `pass`, and in the next if that completes it.
    fn take_part(&self, pass: u32, intention: u32, memory: &mut Memory, panel: &mut Panel) -> Act {
        let arrivals = self.get(panel, ARRIVALS) + 1;
        self.set(panel, ARRIVALS, arrivals);
        (memory.passes, memory.epoch) = (pass + 1, if pass == 0 { self.get(panel, EPOCH) } else { 0 });
        if pass == self.passes {
            let pope = self.get(panel, POPE);
            return if arrivals == self.n { Act::VoteAndSmoke(pope) } else { Act::Vote(pope) };
        }
        self.post(pass, intention, memory, panel);
        if arrivals < self.n {
            return Act::Move;
        }
        let cut = self.read(pass, memory, panel);
        if pass + 1 < self.passes {
            self.open(pass + 1, panel, CUT, cut);
        } else {
            self.open(pass + 1, panel, POPE, std::mem::take(&mut memory.best).candidate.0);
        }
        self.take_part(pass + 1, intention, memory, panel)
    }

    /// The first candidate in the window.
    fn first(&self, pass: u32, panel: &Panel) -> u32 {
        if pass == 0 { 0 } else { self.get(panel, CUT) + 1 }
    }

    fn post(&self, pass: u32, intention: u32, memory: &mut Memory, panel: &mut Panel) {
        let first = self.first(pass, panel);
        if intention >= first {
            panel.add(self.header(pass), intention - first);
        } else if intention + 1 == first {
            self.set(panel, CUT_COUNT, self.capped(self.get(panel, CUT_COUNT) + 1));
        }
        if self.gathers(pass) {
            let best = std::mem::take(&mut memory.best).max(self.standing(panel, BEST, BEST_COUNT));
            self.set(panel, BEST, best.candidate.0);
            self.set(panel, BEST_COUNT, self.capped(best.count));
        }
    }

    /// A count of n needs no switch more: it still wins as n − 1, since all others are 0.
    fn capped(&self, count: u32) -> u32 {
        count.min(self.n - 1)
    }

    fn standing(&self, panel: &Panel, candidate: Slot, count: Slot) -> Standing {
        Standing { count: self.get(panel, count), candidate: Reverse(self.get(panel, candidate)) }
    }

    /// Notes the best candidate of a complete pass, and returns the one whose count may be cut short.
    /// That count is never too high, so it does no harm among the others.
    fn read(&self, pass: u32, memory: &mut Memory, panel: &Panel) -> u32 {
        let mut cut = self.n - 1;
        for (candidate, count) in (self.first(pass, panel)..self.n).zip(panel.counts(self.header(pass))) {
            memory.best = memory.best.max(Standing { count, candidate: Reverse(candidate) });
            cut = candidate;
        }
        if pass > 0 {
            memory.best = memory.best.max(self.standing(panel, CUT, CUT_COUNT));
        }
        if self.gathers(pass) {
            memory.best = memory.best.max(self.standing(panel, BEST, BEST_COUNT));
        }
        cut
    }
}

impl Rules for Window {
    type Switches = Panel;
    type Memory = Memory;

    fn cardinals(&self) -> usize {
        self.n as usize
    }

    fn switch_count(&self) -> usize {
        self.switches as usize
    }

    fn switches(&self, positions: &[u32]) -> Panel {
        Panel::new(positions)
    }

    fn memory(&self, _: usize) -> Memory {
        Memory::default()
    }

    #[inline]
    fn visit(&self, _: usize, intention: u32, memory: &mut Memory, panel: &mut Panel) -> Act {
        let Some(pass) = self.owed(memory, panel) else { return Act::Idle };
        if memory.passes == 0 {
            self.open(0, panel, EPOCH, self.get(panel, EPOCH) + 1);
        }
        self.take_part(pass, intention, memory, panel)
    }

    /// His pass, and either an epoch or a candidate with a count.
    fn private_bits(&self) -> Option<u64> {
        Some((bits::width(self.passes as usize + 2) + self.width + bits::width(self.n as usize + 1)).into())
    }

    const PHASES: &'static [&'static str] = &["first pass", "later passes", "voting"];

    fn phase(&self, first: &Memory, panel: &Panel) -> usize {
        match self.owed(first, panel).unwrap_or_else(|| first.passes - 1) {
            0 => 0,
            pass => 1 + usize::from(pass == self.passes),
        }
    }

    fn show(&self, panel: &Panel) -> String {
        format!("{} {}", if panel.is_on(0) { "odd" } else { "even" }, self.get(panel, ARRIVALS))
    }

    const VIEW: View = View::Shared;

    /// In the order in which a cardinal goes through them: fresh, then owing and done for each pass.
    #[inline]
    fn class(&self, _: usize, memory: &Memory, panel: &Panel) -> u64 {
        match self.owed(memory, panel) {
            Some(pass) if memory.passes > 0 => 2 * u64::from(pass) + 1,
            _ => 2 * u64::from(memory.passes),
        }
    }

    /// Step 1 clears all but the epoch, of which only changes are noticed.
    fn switches_that_matter(&self) -> Option<usize> {
        Some(0)
    }
}
