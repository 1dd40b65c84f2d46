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

use super::panel::{Panel, number};
use crate::bits;
use crate::election::{Act, Choice, Election, Rules};
use conclave_model::{About, Payload, Start, Step};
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
    let headers: u32 = (0..window.passes).map(|pass| window.lead() + window.header(pass)).sum();
    // Each pass after the first counts its cut candidate apart, which covers at least his closing zero.
    let row = (2 * window.n).saturating_sub(window.passes);
    window.switches =
        (headers + row).div_ceil(window.passes).max(window.lead() + window.header(window.passes - 1));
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

/// The switches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// Until the first visit clears them, the switches as found before the epoch, and after it.
    found: Option<Box<[Payload<Vec<u32>>; 2]>>,
    is_odd: bool,
    /// The cardinals who have taken part in this pass. The last need not count himself.
    arrivals: u32,
    /// All the other switches.
    panel: Payload<Panel>,
    /// No switch: how often the epoch has advanced, to check that it never comes round.
    advances: u32,
}

/// A cardinal's private memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    /// The number of passes in which he has taken part.
    passes: u32,
    /// The epoch in which he took part in pass 0, until that is over.
    epoch: Payload<u32>,
    /// No memory of its own: whether `epoch` is the one on the switches, which is all that timing depends on.
    is_current: bool,
    /// The best candidate in the passes that he completed, until he has posted it.
    best: Payload<Standing>,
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

/// Every first visit adds one to it. Fewer than n follow a cardinal's own, so it never comes round
/// to a value that he remembers, whatever it started at.
const EPOCH: Slot = Slot(0);
/// The candidate in whose count the last window ended. This one begins after him.
const CUT: Slot = Slot(0);
const CUT_COUNT: Slot = Slot(1);
const BEST: Slot = Slot(2);
const BEST_COUNT: Slot = Slot(3);
const POPE: Slot = Slot(0);

impl Window {
    /// The switches before the panel: the parity and the arrivals.
    fn lead(&self) -> u32 {
        1 + self.width
    }

    /// The switches of the panel before the window.
    fn header(&self, pass: u32) -> u32 {
        let last = match pass {
            0 => EPOCH,
            _ if self.gathers(pass) => BEST_COUNT,
            _ => CUT_COUNT,
        };
        (last.0 + 1) * self.width
    }

    /// Whether those who completed earlier passes post their best candidates in this one.
    fn gathers(&self, pass: u32) -> bool {
        pass > 0 && pass + 1 == self.passes
    }

    #[inline]
    fn get(&self, panel: &Panel, slot: Slot) -> u32 {
        panel.get(slot.0 * self.width, self.width)
    }

    fn set(&self, panel: &mut Panel, slot: Slot, value: u32) {
        panel.set(slot.0 * self.width, self.width, value);
    }

    /// The pass in which a cardinal has yet to take part. No pass ends without him, so the parity tells.
    #[inline]
    fn owed(&self, memory: &Memory, board: &Board) -> Option<u32> {
        if memory.passes == 0 || board.is_odd == (memory.passes % 2 == 1) {
            return Some(memory.passes);
        }
        if memory.passes > 1 {
            return None;
        }
        // Wherever payloads are kept, this checks the bit against what it stands for.
        memory.epoch.and(&board.panel).map(|&(&epoch, panel)| {
            assert_eq!(memory.is_current, epoch == self.get(panel, EPOCH), "the bit tells a stale epoch");
        });
        (!memory.is_current).then_some(0)
    }

    /// A clear panel, but for one number.
    fn panel(&self, slot: Slot, value: u32) -> Panel {
        let mut panel = Panel::off(self.switches - self.lead());
        self.set(&mut panel, slot, value);
        panel
    }

    fn open(&self, pass: u32, board: &mut Board, slot: Slot, value: &Payload<u32>) {
        (board.found, board.is_odd, board.arrivals) = (None, pass % 2 == 1, 0);
        board.panel = value.map(|&value| self.panel(slot, value));
    }

    /// Takes part in `pass`, and in the next if that completes it.
    fn take_part(&self, pass: u32, intention: &Payload<u32>, memory: &mut Memory, board: &mut Board) -> Act {
        let is_last = board.arrivals + 1 == self.n;
        board.arrivals = (board.arrivals + 1) % (1 << self.width);
        (memory.passes, memory.is_current) = (pass + 1, pass == 0);
        memory.epoch = board.panel.map(|panel| if pass == 0 { self.get(panel, EPOCH) } else { 0 });
        if pass == self.passes {
            return Act::vote(board.panel.map(|panel| Choice::For(self.get(panel, POPE))), is_last);
        }
        board.panel.update_with(intention, |panel, &intention| self.post(pass, intention, panel));
        if self.gathers(pass) {
            board
                .panel
                .update_with(&std::mem::take(&mut memory.best), |panel, &best| self.post_best(best, panel));
        }
        if !is_last {
            return Act::Pass;
        }
        memory.best.update_with(&board.panel, |best, panel| *best = self.best(pass, panel).max(*best));
        if pass + 1 < self.passes {
            self.open(pass + 1, board, CUT, &board.panel.map(|panel| self.cut(pass, panel)));
        } else {
            self.open(pass + 1, board, POPE, &std::mem::take(&mut memory.best).map(|best| best.candidate.0));
        }
        self.take_part(pass + 1, intention, memory, board)
    }

    /// The first candidate in the window.
    fn first(&self, pass: u32, panel: &Panel) -> u32 {
        if pass == 0 { 0 } else { self.get(panel, CUT) + 1 }
    }

    fn post(&self, pass: u32, intention: u32, panel: &mut Panel) {
        let first = self.first(pass, panel);
        if intention >= first {
            panel.add(self.header(pass), intention - first);
        } else if intention + 1 == first {
            self.set(panel, CUT_COUNT, self.capped(self.get(panel, CUT_COUNT) + 1));
        }
    }

    fn post_best(&self, best: Standing, panel: &mut Panel) {
        let best = best.max(self.standing(panel, BEST, BEST_COUNT));
        self.set(panel, BEST, best.candidate.0);
        self.set(panel, BEST_COUNT, self.capped(best.count));
    }

    /// A count of n needs no switch more: it still wins as n − 1, since all others are 0.
    fn capped(&self, count: u32) -> u32 {
        count.min(self.n - 1)
    }

    fn standing(&self, panel: &Panel, candidate: Slot, count: Slot) -> Standing {
        Standing { count: self.get(panel, count), candidate: Reverse(self.get(panel, candidate)) }
    }

    /// The candidates in the window, with their counts.
    fn standings(&self, pass: u32, panel: &Panel) -> impl Iterator<Item = Standing> {
        let candidates = (self.first(pass, panel)..self.n).map(Reverse);
        panel
            .counts(self.header(pass))
            .zip(candidates)
            .map(|(count, candidate)| Standing { count, candidate })
    }

    /// The candidate whose count may be cut short. It is never too high, so it does no harm among the others.
    fn cut(&self, pass: u32, panel: &Panel) -> u32 {
        self.standings(pass, panel).last().map_or(self.n - 1, |last| last.candidate.0)
    }

    /// The best candidate of a complete pass.
    fn best(&self, pass: u32, panel: &Panel) -> Standing {
        let cut = (pass > 0).then(|| self.standing(panel, CUT, CUT_COUNT));
        let gathered = self.gathers(pass).then(|| self.standing(panel, BEST, BEST_COUNT));
        self.standings(pass, panel).chain(cut).chain(gathered).max().unwrap_or_default()
    }
}

impl Rules for Window {
    type Switches = Board;
    type Memory = Memory;

    fn cardinals(&self) -> usize {
        self.n as usize
    }

    fn switch_count(&self) -> usize {
        self.switches as usize
    }

    /// The first visit reads only the epoch, so only that need be chosen before anybody looks.
    fn switches(&self, start: &mut Start) -> Board {
        let before = start.payloads(self.lead() as usize, 0..2);
        let epoch: Vec<u32> = (0..self.width).map(|_| start.choose(0..2)).collect();
        let after = start.payloads((self.switches - self.lead() - self.width) as usize, 0..2);
        let panel = Payload::from_fn(|| self.panel(EPOCH, number(&epoch)));
        Board { found: Some(Box::new([before, after])), is_odd: false, arrivals: 0, panel, advances: 0 }
    }

    fn memory(&self, _: usize) -> Memory {
        Memory::default()
    }

    #[inline]
    fn visit(
        &self,
        intention: &Payload<u32>,
        memory: &mut Memory,
        board: &mut Board,
        step: &mut Step,
    ) -> Act {
        let Some(pass) = self.owed(memory, board) else { return Act::Pass };
        if memory.passes == 0 {
            self.open(0, board, EPOCH, &board.panel.map(|panel| self.get(panel, EPOCH) + 1));
            board.advances += 1;
            assert!(board.advances <= 1 << self.width, "the epoch never comes round");
            step.wipe();
        }
        self.take_part(pass, intention, memory, board)
    }

    #[inline]
    fn wipe(&self, memory: &mut Memory) {
        memory.is_current = false;
    }

    /// His pass, and either an epoch or a candidate with a count.
    fn private_bits(&self) -> Option<u64> {
        Some((bits::width(self.passes as usize + 2) + self.width + bits::width(self.n as usize + 1)).into())
    }

    const PHASES: &'static [&'static str] = &["first pass", "later passes", "voting"];

    fn phase(&self, memory: &Memory, board: &Board) -> usize {
        match self.owed(memory, board).unwrap_or_else(|| memory.passes - 1) {
            0 => 0,
            pass => 1 + usize::from(pass == self.passes),
        }
    }

    fn show(&self, board: &Board) -> String {
        let found = board.found.as_ref().map(|found| number(found[0].value()));
        let (is_odd, arrivals) =
            found.map_or((board.is_odd, board.arrivals), |lead| (lead % 2 == 1, lead / 2));
        format!("{} {arrivals}", if is_odd { "odd" } else { "even" })
    }
}
