//! `cheat-resistant`: a round for each bit of each intention, and all of them as the message.
//!
//! The name is the paper's. Its leader can cheat invisibly, as the `fast-track` strategy shows.

use crate::bits::{self, Bits};
use crate::election::{Choice, Election, tally, winner};
use crate::handshake::{Handshake, Poll};
use crate::papers;
use conclave_model::About;

/// Its name and claims.
pub const ABOUT: About = About {
    name: "cheat-resistant",
    summary: "The leader relays every intention for checking. Despite the name, he can cheat invisibly (see `cheat`).",
    source: papers::SOURCE,
    claims: papers::CHEAT_RESISTANT,
    parameters: &[],
    measure: None,
};

/// The protocol among `n` cardinals.
pub fn new(n: usize) -> Election<Handshake<ByBit>> {
    Election(Handshake(ByBit { n: n as u32, width: bits::width(n) }))
}

/// Round r asks cardinal ⌊r/L⌋ + 1 for bit r mod L of his intention. The others answer 0.
#[derive(Clone, Debug)]
pub struct ByBit {
    n: u32,
    width: u32,
}

impl Poll for ByBit {
    /// Every intention in order, L bits each.
    type Notes = Bits;

    const IS_NUMBERED: bool = true;

    #[inline]
    fn cardinals(&self) -> u32 {
        self.n
    }

    #[inline]
    fn rounds(&self) -> u32 {
        (self.n - 1) * self.width
    }

    #[inline]
    fn message_bits(&self) -> u32 {
        self.n * self.width
    }

    fn note_bits(&self) -> u64 {
        self.message_bits().into()
    }

    #[inline]
    fn answer(&self, who: usize, intention: u32, round: u32) -> bool {
        let bit = round.wrapping_sub((who as u32 - 1) * self.width);
        bit < self.width && intention >> bit & 1 == 1
    }

    #[inline]
    fn count(&self, intentions: &mut Bits, round: u32, answer: bool) {
        intentions.or(self.width + round, answer);
    }

    fn close_round(&self, intentions: &mut Bits, round: u32, intention: u32) {
        if round + 1 == self.rounds() {
            intentions.or_entry(0, self.width, intention);
        }
    }

    #[inline]
    fn message_bit(&self, intentions: &Bits, index: u32) -> bool {
        intentions.get(index)
    }

    #[inline]
    fn receive(&self, intentions: &mut Bits, index: u32, bit: bool) {
        intentions.or(index, bit);
    }

    fn decide(&self, who: usize, intention: u32, intentions: &Bits) -> Choice {
        let counts = tally(self.n as usize, (0..self.n).map(|i| intentions.entry(i, self.width)));
        let genuine =
            intentions.entry(who as u32, self.width) == intention && counts.iter().sum::<u32>() == self.n;
        // The leader has nobody to suspect: only receivers raise alarms.
        if genuine || who == 0 { Choice::For(winner(&counts)) } else { Choice::Alarm }
    }
}
