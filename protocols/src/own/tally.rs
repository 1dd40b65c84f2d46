//! `tally`: like `fast`, but the switches hold only how many want each candidate.
//!
//! The 3n − 1 + L switches are a flag for each cardinal, the number of ballots, and the counts in unary.

use super::panel::{Panel, number};
use crate::bits;
use crate::election::{Act, Choice, Election, Rules, winner};
use conclave_model::{About, Payload, Start, Step};

/// Its name and claims.
pub const ABOUT: About = super::about(
    "tally",
    "Everybody adds himself to his candidate's count, kept in unary, and votes once all are counted.",
    ("O(b)", |_, b| b),
);

/// The protocol among `n` cardinals.
pub fn new(n: usize) -> Election<Tally> {
    Election(Tally { n: n as u32, width: bits::width(n) })
}

/// The rules of `tally`.
#[derive(Clone, Debug)]
pub struct Tally {
    n: u32,
    width: u32,
}

/// The switches, but for each cardinal's flag, which is in his [`Memory`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// Until the first visit clears them, the switches as found.
    found: Option<Payload<Vec<u32>>>,
    /// The number of flags set.
    flagged: u32,
    /// The last voter need not count himself, so L switches are enough.
    ballots: u32,
    counts: Payload<Panel>,
    /// No switch: the winner by `counts` once all are counted, so that not every voter need scan them.
    pope: Payload<u32>,
}

/// A cardinal's private memory, and his flag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    stage: Stage,
    flag: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Stage {
    /// He has not been in the chapel.
    Fresh,
    /// He has been counted, though a newcomer may have wiped that since.
    Posted,
    /// He has voted.
    Voted,
}

impl Tally {
    fn cleared(&self) -> Board {
        let counts = Payload::from_fn(|| Panel::off(2 * self.n - 1));
        Board { found: None, flagged: 0, ballots: 0, counts, pope: Payload::default() }
    }
}

impl Rules for Tally {
    type Switches = Board;
    type Memory = Memory;

    fn cardinals(&self) -> usize {
        self.n as usize
    }

    fn switch_count(&self) -> usize {
        (3 * self.n - 1 + self.width) as usize
    }

    fn switches(&self, start: &mut Start) -> Board {
        Board { found: Some(start.payloads(self.switch_count(), 0..2)), ..self.cleared() }
    }

    fn memory(&self, _: usize) -> Memory {
        Memory { stage: Stage::Fresh, flag: false }
    }

    #[inline]
    fn visit(&self, intention: &Payload<u32>, own: &mut Memory, board: &mut Board, step: &mut Step) -> Act {
        if own.stage == Stage::Fresh {
            (own.stage, *board) = (Stage::Posted, self.cleared());
            step.wipe();
        }
        if !own.flag {
            (own.flag, board.flagged) = (true, board.flagged + 1);
            board.counts.update_with(intention, |counts, &candidate| counts.add(0, candidate));
            if board.flagged == self.n {
                board.pope = board.counts.map(|row| winner(&row.counts(0).collect::<Vec<_>>()));
            }
        }
        if own.stage == Stage::Voted || board.flagged < self.n {
            return Act::Pass;
        }
        own.stage = Stage::Voted;
        let is_last = board.ballots + 1 == self.n;
        board.ballots += u32::from(!is_last);
        Act::vote(board.pope.map(|&pope| Choice::For(pope)), is_last)
    }

    #[inline]
    fn wipe(&self, own: &mut Memory) {
        own.flag = false;
    }

    fn private_bits(&self) -> Option<u64> {
        Some(2)
    }

    const PHASES: &'static [&'static str] = &["posting", "voting"];

    fn phase(&self, _: &Memory, board: &Board) -> usize {
        usize::from(board.flagged == self.n)
    }

    fn show(&self, board: &Board) -> String {
        let Some(found) = &board.found else { return format!("{}f {}v", board.flagged, board.ballots) };
        let (flags, rest) = found.value().split_at(self.n as usize);
        format!("{}f {}v", flags.iter().sum::<u32>(), number(&rest[..self.width as usize]))
    }
}
