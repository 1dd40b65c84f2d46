//! `fast`: everybody writes his intention on switches of his own, and reads all the others'.

use crate::election::{Act, Choice, Election, Rules};
use crate::{bits, papers};
use conclave_model::{About, Payload, Start, Step};
use std::{cmp::Reverse, collections::BTreeMap};

/// Its name and claims.
pub const ABOUT: About = About {
    name: "fast",
    summary: "Everybody posts his intention on switches of his own, and votes once all are posted.",
    source: papers::SOURCE,
    claims: papers::FAST,
    parameters: &[],
    measure: None,
};

/// The protocol among `n` cardinals.
pub fn new(n: usize) -> Election<Fast> {
    Election(Fast { n, width: bits::width(n) as usize })
}

/// The rules of `fast`.
#[derive(Clone, Debug)]
pub struct Fast {
    n: usize,
    width: usize,
}

/// The n·(L + 2) switches, as far as a visit tells them apart. Each cardinal's fᵢ and vᵢ are in his [`Memory`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// Until the first visit clears them, the switches as found: each cardinal's fᵢ, vᵢ and intention.
    found: Option<Payload<Vec<u32>>>,
    /// The number of f set.
    flagged: usize,
    /// The number of v set.
    voted: usize,
    posted: Payload<Posted>,
}

/// The intentions on the switches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Posted {
    counts: BTreeMap<u32, u32>,
    /// The count of the candidate who leads, and his number, kept so that a vote need not scan the board.
    best: (u32, Reverse<u32>),
}

impl Posted {
    fn add(&mut self, &candidate: &u32) {
        let count = self.counts.entry(candidate).or_default();
        *count += 1;
        self.best = self.best.max((*count, Reverse(candidate)));
    }
}

/// A cardinal's one bit of memory, and his two flags.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Memory {
    has_been: bool,
    f: bool,
    v: bool,
}

impl Rules for Fast {
    type Switches = Board;
    type Memory = Memory;

    fn cardinals(&self) -> usize {
        self.n
    }

    fn switch_count(&self) -> usize {
        self.n * (self.width + 2)
    }

    fn switches(&self, start: &mut Start) -> Board {
        Board { found: Some(start.payloads(self.switch_count(), 0..2)), ..Board::default() }
    }

    fn memory(&self, _: usize) -> Memory {
        Memory::default()
    }

    #[inline]
    fn visit(&self, intention: &Payload<u32>, own: &mut Memory, board: &mut Board, step: &mut Step) -> Act {
        if !own.has_been {
            (own.has_been, *board) = (true, Board::default());
            step.wipe();
            return Act::Pass;
        }
        if !own.f {
            (own.f, board.flagged) = (true, board.flagged + 1);
            board.posted.update_with(intention, Posted::add);
        }
        if board.flagged == self.n && !own.v {
            (own.v, board.voted) = (true, board.voted + 1);
            return Act::vote(board.posted.map(|posted| Choice::For(posted.best.1.0)), board.voted == self.n);
        }
        if board.voted == self.n { Act::Smoke } else { Act::Pass }
    }

    #[inline]
    fn wipe(&self, own: &mut Memory) {
        (own.f, own.v) = (false, false);
    }

    fn private_bits(&self) -> Option<u64> {
        Some(1)
    }

    const PHASES: &'static [&'static str] = &["posting", "voting"];

    fn phase(&self, _: &Memory, board: &Board) -> usize {
        usize::from(board.flagged == self.n)
    }

    fn show(&self, board: &Board) -> String {
        let Some(found) = &board.found else { return format!("{}f {}v", board.flagged, board.voted) };
        let count = |switch| found.value().chunks(self.width + 2).map(|row| row[switch]).sum::<u32>();
        format!("{}f {}v", count(0), count(1))
    }
}
