//! `fast`: everybody writes his intention on switches of his own, and reads all the others'.

use crate::election::{Act, Election, Rules, tally, winner};
use crate::{About, View, bits, papers};

/// Its name and claims.
pub const ABOUT: About = About {
    name: "fast",
    summary: "Everybody posts his intention on switches of his own, and votes once all are posted.",
    source: papers::SOURCE,
    claims: papers::FAST,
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

/// The n·(L + 2) switches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    /// Each cardinal's switches: fᵢ, vᵢ and then his intention, from the lowest bit up.
    rows: Vec<u32>,
    /// The number of f set, kept so that a visit need not scan the board.
    flagged: usize,
    /// The number of v set, likewise.
    voted: usize,
    /// Whom the posted intentions elect once every f is set, and otherwise 0, likewise.
    pope: u32,
    /// Bit i tells whether any switch is set in the i-th of up to 64 blocks of rows, so that clearing skips the rest.
    used: u64,
}

const FLAG: u32 = 1;
const VOTED: u32 = 2;

impl Board {
    /// The intention on each cardinal's switches.
    pub fn intentions(&self) -> impl Iterator<Item = u32> {
        self.rows.iter().map(|row| row >> 2)
    }

    /// The block of row `who` is `who >> self.block_bits()`.
    #[inline]
    fn block_bits(&self) -> u32 {
        (self.rows.len() / 64).max(32).ilog2() + 1
    }

    fn clear(&mut self) {
        let (size, n) = (1 << self.block_bits(), self.rows.len());
        while self.used != 0 {
            let from = size * self.used.trailing_zeros() as usize;
            self.rows[from..n.min(from + size)].fill(0);
            self.used &= self.used - 1;
        }
        (self.flagged, self.voted, self.pope) = (0, 0, 0);
    }

    fn recount(&mut self) {
        if self.flagged == self.rows.len() {
            self.pope = winner(&tally(self.rows.len(), self.intentions()));
        }
    }
}

impl Rules for Fast {
    type Switches = Board;
    /// Whether he has been in the chapel.
    type Memory = bool;

    fn cardinals(&self) -> usize {
        self.n
    }

    fn switch_count(&self) -> usize {
        self.n * (self.width + 2)
    }

    fn switches(&self, positions: &[u32]) -> Board {
        let pack = |row: &[u32]| row.iter().rev().fold(0, |packed, bit| packed << 1 | bit);
        let rows: Vec<u32> = positions.chunks(self.width + 2).map(pack).collect();
        let count = |switch| rows.iter().filter(|&row| row & switch != 0).count();
        let mut board = Board { flagged: count(FLAG), voted: count(VOTED), pope: 0, used: 0, rows };
        let blocks = board.rows.chunks(1 << board.block_bits()).rev();
        board.used = blocks.fold(0, |used, block| used << 1 | u64::from(block.iter().any(|&row| row != 0)));
        board.recount();
        board
    }

    fn memory(&self, _: usize) -> bool {
        false
    }

    #[inline]
    fn visit(&self, who: usize, intention: u32, been: &mut bool, board: &mut Board) -> Act {
        if !std::mem::replace(been, true) {
            board.clear();
            return Act::Move;
        }
        let before = board.rows[who];
        let posted = intention << 2 | before & VOTED | FLAG;
        if posted != before {
            board.rows[who] = posted;
            board.used |= 1 << (who >> board.block_bits());
            board.flagged += usize::from(before & FLAG == 0);
            board.recount();
        }
        if board.flagged == self.n && before & VOTED == 0 {
            let pope = board.pope;
            board.rows[who] |= VOTED;
            board.voted += 1;
            return if board.voted == self.n { Act::VoteAndSmoke(pope) } else { Act::Vote(pope) };
        }
        if board.voted == self.n {
            Act::Smoke
        } else if posted == before {
            Act::Idle
        } else {
            Act::Move
        }
    }

    fn private_bits(&self) -> Option<u64> {
        Some(1)
    }

    const PHASES: &'static [&'static str] = &["posting", "voting"];

    fn phase(&self, been: &bool, board: &Board) -> usize {
        // Before anybody has come, the flags mean nothing.
        usize::from(*been && board.flagged == self.n)
    }

    fn show(&self, board: &Board) -> String {
        format!("{}f {}v", board.flagged, board.voted)
    }

    const VIEW: View = View::Shared;

    #[inline]
    fn class(&self, who: usize, been: &bool, board: &Board) -> u64 {
        u64::from(*been) * u64::from(1 + (board.rows[who] & (FLAG | VOTED)))
    }

    /// Step 1 is somebody's first visit, which clears them all.
    fn switches_that_matter(&self) -> Option<usize> {
        Some(0)
    }
}
