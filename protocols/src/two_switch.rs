//! `two-switch`: a round for each candidate, and the winner's number as the message.

use crate::election::{Choice, Election};
use crate::handshake::{Handshake, Poll};
use crate::{bits, papers};
use conclave_model::About;

/// Its name and claims.
pub const ABOUT: About = About {
    name: "two-switch",
    summary: "A leader polls everybody about each candidate over two switches, then announces the winner.",
    source: papers::SOURCE,
    claims: papers::TWO_SWITCH,
    parameters: &[],
    measure: None,
};

/// The protocol among `n` cardinals.
pub fn new(n: usize) -> Election<Handshake<ByCandidate>> {
    Election(Handshake(ByCandidate { n: n as u32, width: bits::width(n) }))
}

/// Round r asks: do you want candidate r?
#[derive(Clone, Debug)]
pub struct ByCandidate {
    n: u32,
    width: u32,
}

/// The leader's running count. A receiver uses only `best`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Count {
    /// The intentions so far for this round's candidate.
    pub current: u32,
    /// The intentions for `best`.
    pub most: u32,
    /// The best candidate so far.
    pub best: u32,
}

impl Poll for ByCandidate {
    type Notes = Count;

    #[inline]
    fn cardinals(&self) -> u32 {
        self.n
    }

    #[inline]
    fn rounds(&self) -> u32 {
        self.n
    }

    #[inline]
    fn message_bits(&self) -> u32 {
        self.width
    }

    fn note_bits(&self) -> u64 {
        3 * u64::from(bits::width(self.n as usize + 1))
    }

    #[inline]
    fn answer(&self, _: usize, intention: u32, round: u32) -> bool {
        intention == round
    }

    #[inline]
    fn count(&self, count: &mut Count, _: u32, answer: bool) {
        count.current += u32::from(answer);
    }

    #[inline]
    fn close_round(&self, count: &mut Count, round: u32, intention: u32) {
        let total = std::mem::take(&mut count.current) + u32::from(intention == round);
        if total > count.most {
            (count.most, count.best) = (total, round);
        }
    }

    #[inline]
    fn message_bit(&self, count: &Count, index: u32) -> bool {
        count.best >> index & 1 == 1
    }

    #[inline]
    fn receive(&self, count: &mut Count, index: u32, bit: bool) {
        count.best |= u32::from(bit) << index;
    }

    #[inline]
    fn decide(&self, _: usize, _: u32, count: &Count) -> Choice {
        Choice::For(count.best)
    }
}
