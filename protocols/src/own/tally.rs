//! `tally`: like `fast`, but the switches hold only how many want each candidate.
//!
//! The 3n − 1 + L switches are a flag for each cardinal, the number of ballots, and the counts in unary.

use super::panel::Panel;
use crate::election::{Act, Election, Rules, winner};
use crate::{About, View, bits};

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

/// A cardinal's private memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// He has not been in the chapel.
    Fresh,
    /// He has been counted, though a newcomer may have wiped that since.
    Posted,
    /// He has voted.
    Voted,
}

impl Tally {
    fn counts_at(&self) -> u32 {
        self.n + self.width
    }

    #[inline]
    fn all_counted(&self, panel: &Panel) -> bool {
        panel.run(0) >= self.n
    }

    fn vote(&self, panel: &mut Panel) -> Act {
        let pope = winner(&panel.counts(self.counts_at()).collect::<Vec<_>>());
        // The last voter need not count himself, so L switches are enough.
        let ballots = panel.get(self.n, self.width) + 1;
        if ballots == self.n {
            return Act::VoteAndSmoke(pope);
        }
        panel.set(self.n, self.width, ballots);
        Act::Vote(pope)
    }
}

impl Rules for Tally {
    type Switches = Panel;
    type Memory = Stage;

    fn cardinals(&self) -> usize {
        self.n as usize
    }

    fn switch_count(&self) -> usize {
        (self.counts_at() + 2 * self.n - 1) as usize
    }

    fn switches(&self, positions: &[u32]) -> Panel {
        Panel::new(positions)
    }

    fn memory(&self, _: usize) -> Stage {
        Stage::Fresh
    }

    #[inline]
    fn visit(&self, who: usize, intention: u32, stage: &mut Stage, panel: &mut Panel) -> Act {
        if *stage == Stage::Fresh {
            panel.clear();
            *stage = Stage::Posted;
        }
        let flagged = panel.is_on(who as u32);
        if !flagged {
            panel.set(who as u32, 1, 1);
            panel.add(self.counts_at(), intention);
        }
        if *stage == Stage::Posted && self.all_counted(panel) {
            *stage = Stage::Voted;
            return self.vote(panel);
        }
        if flagged { Act::Idle } else { Act::Move }
    }

    fn private_bits(&self) -> Option<u64> {
        Some(2)
    }

    const PHASES: &'static [&'static str] = &["posting", "voting"];

    fn phase(&self, first: &Stage, panel: &Panel) -> usize {
        usize::from(*first != Stage::Fresh && self.all_counted(panel))
    }

    fn show(&self, panel: &Panel) -> String {
        format!("{}f {}v", panel.count_on(self.n), panel.get(self.n, self.width))
    }

    const VIEW: View = View::Shared;

    #[inline]
    fn class(&self, who: usize, stage: &Stage, panel: &Panel) -> u64 {
        match stage {
            Stage::Fresh => 0,
            Stage::Posted => 1 + u64::from(panel.is_on(who as u32)),
            Stage::Voted => 3,
        }
    }

    /// Step 1 is somebody's first visit, which clears them all.
    fn switches_that_matter(&self) -> Option<usize> {
        Some(0)
    }
}
