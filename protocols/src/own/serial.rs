//! `serial`: `two-switch` with a third switch, and a single round in which each answer has L bits.
//!
//! The handshake sees only the last bit of each answer. The earlier bits pass beside it: the leader
//! acknowledges each by turning on the third switch, which only the cardinal who is sending heeds.

use crate::bits;
use crate::election::{Act, Choice, Election, Rules, winner};
use crate::handshake::{self, Handshake, Phase, Poll, Signal};
use crate::two_switch::{self, ByCandidate, Count};
use conclave_model::{About, Payload, Start, Step};

/// Its name and claims.
pub const ABOUT: About = super::about(
    "serial",
    "With a third switch, everybody sends the leader his intention bit by bit, and hears the winner.",
    ("O(bn log n)", |n, b| b * n * f64::from(bits::width(n as usize))),
);

/// The protocol among `n` cardinals.
pub fn new(n: usize) -> Election<Serial> {
    Election(Serial(Handshake(ByName(two_switch::new(n).0.0))))
}

/// The rules of `serial`.
#[derive(Clone, Debug)]
pub struct Serial(Handshake<ByName>);

/// The three switches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Switches {
    signal: Signal,
    /// The third switch: the leader wants the sender's next bit.
    more: bool,
}

/// A cardinal's private memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory {
    handshake: handshake::Memory<Notes>,
    /// The bits of the present answer that he has sent or, as the leader, heard.
    bits: u32,
}

/// One round that asks: whom do you want? The winner is announced as in `two-switch`.
#[derive(Clone, Debug)]
struct ByName(ByCandidate);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Notes {
    /// The bits of the present answer so far.
    answer: u32,
    /// How many want each candidate, up to the highest one named.
    counts: Vec<u32>,
    result: Count,
}

impl Notes {
    fn count(&mut self, candidate: u32) {
        self.counts.resize(self.counts.len().max(candidate as usize + 1), 0);
        self.counts[candidate as usize] += 1;
    }
}

impl ByName {
    #[inline]
    fn last_bit(&self) -> u32 {
        self.message_bits() - 1
    }
}

impl Poll for ByName {
    type Notes = Notes;

    #[inline]
    fn cardinals(&self) -> u32 {
        self.0.cardinals()
    }

    #[inline]
    fn rounds(&self) -> u32 {
        1
    }

    #[inline]
    fn message_bits(&self) -> u32 {
        self.0.message_bits()
    }

    /// The counts, which fit 2n bits in unary, and one answer.
    fn note_bits(&self) -> u64 {
        (2 * self.cardinals() + self.message_bits()).into()
    }

    fn answer(&self, _: usize, intention: u32, _: u32) -> bool {
        intention >> self.last_bit() == 1
    }

    fn count(&self, notes: &mut Notes, _: u32, last: bool) {
        let candidate = std::mem::take(&mut notes.answer) | u32::from(last) << self.last_bit();
        notes.count(candidate);
    }

    fn close_round(&self, notes: &mut Notes, _: u32, intention: u32) {
        notes.count(intention);
        notes.result.best = winner(&std::mem::take(&mut notes.counts));
    }

    #[inline]
    fn message_bit(&self, notes: &Notes, index: u32) -> bool {
        self.0.message_bit(&notes.result, index)
    }

    #[inline]
    fn receive(&self, notes: &mut Notes, index: u32, bit: bool) {
        self.0.receive(&mut notes.result, index, bit);
    }

    fn decide(&self, who: usize, intention: u32, notes: &Notes) -> Choice {
        self.0.decide(who, intention, &notes.result)
    }
}

impl Rules for Serial {
    type Switches = Switches;
    type Memory = Memory;

    fn cardinals(&self) -> usize {
        self.0.cardinals()
    }

    fn switch_count(&self) -> usize {
        3
    }

    fn switches(&self, start: &mut Start) -> Switches {
        Switches { signal: self.0.switches(start), more: start.choose(0..2) == 1 }
    }

    fn memory(&self, who: usize) -> Memory {
        Memory { handshake: self.0.memory(who), bits: 0 }
    }

    #[inline]
    fn visit(
        &self,
        intention: &Payload<u32>,
        memory: &mut Memory,
        switches: &mut Switches,
        step: &mut Step,
    ) -> Act {
        let (bits, is_early) = (memory.bits, memory.bits < self.0.0.last_bit());
        match (memory.handshake.phase, &switches.signal) {
            // Somebody else holds the channel.
            (Phase::Answering { .. }, Signal::A) if switches.more && bits == 0 => return Act::Pass,
            (Phase::Answering { .. }, Signal::A) if is_early => {
                let bit = intention.map(|intention| intention >> bits & 1 == 1);
                *switches = Switches { signal: Signal::Bit(bit), more: false };
            }
            (Phase::Collecting { .. }, seen) if is_early && let Some(bit) = seen.bit() => {
                memory
                    .handshake
                    .notes
                    .update_with(&bit, |notes, &bit| notes.answer |= u32::from(bit) << bits);
                *switches = Switches { signal: Signal::A, more: true };
            }
            _ => {
                let act = self.0.turn(intention, &mut memory.handshake, &mut switches.signal, step);
                if act.is_some() {
                    (memory.bits, switches.more) = (0, false);
                }
                return act.unwrap_or(Act::Pass);
            }
        }
        memory.bits += 1;
        Act::Pass
    }

    /// With a single round, the handshake's counter of rounds or bits is free to count these bits.
    fn private_bits(&self) -> Option<u64> {
        self.0.private_bits()
    }

    const PHASES: &'static [&'static str] = Handshake::<ByName>::PHASES;

    fn phase(&self, memory: &Memory, switches: &Switches) -> usize {
        self.0.phase(&memory.handshake, &switches.signal)
    }

    fn show(&self, switches: &Switches) -> String {
        self.0.show(&switches.signal) + if switches.more { "+" } else { "" }
    }
}
