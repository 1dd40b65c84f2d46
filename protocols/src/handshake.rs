//! The handshake over two switches that `two-switch` and `cheat-resistant` share.
//!
//! Cardinal 0 leads. He admits the others one by one, collects a bit from each in every round, and
//! then sends each a message. A [`Poll`] says what the bits and the message mean.

use crate::election::{Act, Choice, Rules};
use conclave_model::{Data, Payload, Start, Step};

/// The four positions of the two switches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signal {
    /// The waiting state of even rounds.
    A,
    /// The waiting state of odd rounds.
    B,
    /// The bit 0.
    Zero,
    /// The bit 1.
    One,
    /// One of those two, as a part of an answer or a message. Either takes equally long.
    Bit(Payload<bool>),
}

impl Signal {
    /// The signal on which a round waits.
    #[inline]
    pub fn waiting(round: u32) -> Self {
        if round.is_multiple_of(2) { Self::A } else { Self::B }
    }

    /// The bit on the switches, if they hold one.
    #[inline]
    pub fn bit(&self) -> Option<Payload<bool>> {
        match self {
            Self::A | Self::B => None,
            Self::Zero | Self::One => Some(Payload::new(*self == Self::One)),
            Self::Bit(bit) => Some(bit.clone()),
        }
    }

    /// The signal as it is seen by somebody who acts differently on 0 and on 1.
    #[inline]
    pub fn read(&self, step: &mut Step) -> Self {
        match self {
            Self::Bit(bit) if step.read(bit, [false, true]) => Self::One,
            Self::Bit(_) => Self::Zero,
            plain => plain.clone(),
        }
    }
}

/// What the leader asks, and what he announces.
pub trait Poll: Send + Sync + 'static {
    /// What the leader has collected, or what a receiver has heard so far.
    type Notes: Data + Default;

    /// Whether a cardinal needs his own number. If not, `who` is always 0, and equal cardinals are counted.
    const IS_NUMBERED: bool = false;

    /// The number of cardinals.
    fn cardinals(&self) -> u32;
    /// The number of rounds, R.
    fn rounds(&self) -> u32;
    /// The length of the message, M.
    fn message_bits(&self) -> u32;
    /// The most bits that any cardinal's notes need.
    fn note_bits(&self) -> u64;
    /// A normal cardinal's answer in a round.
    fn answer(&self, who: usize, intention: u32, round: u32) -> bool;
    /// The leader notes an answer.
    fn count(&self, notes: &mut Self::Notes, round: u32, answer: bool);
    /// The leader, who wants `intention`, has heard all of a round's answers.
    fn close_round(&self, notes: &mut Self::Notes, round: u32, intention: u32);
    /// One bit of the leader's message.
    fn message_bit(&self, notes: &Self::Notes, index: u32) -> bool;
    /// A receiver notes one bit of the message.
    fn receive(&self, notes: &mut Self::Notes, index: u32, bit: bool);
    /// The ballot of a cardinal who holds the whole message.
    fn decide(&self, who: usize, intention: u32, notes: &Self::Notes) -> Choice;
}

/// Where a cardinal stands in the handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Phase {
    /// A normal cardinal who has not yet asked to join.
    Fresh,
    /// He has asked, and waits for the acknowledgement.
    Asked,
    /// He waits to answer this round.
    Answering { round: u32 },
    /// He waits for the channel to be free.
    Waiting,
    /// He holds the channel, and has heard this many bits.
    Receiving { heard: u32 },
    /// He has voted or raised an alarm.
    Done,
    /// The leader before his first visit.
    Opening,
    /// He has acknowledged this many cardinals.
    Admitting { admitted: u32 },
    /// He has counted this many answers to this round.
    Collecting { round: u32, counted: u32 },
    /// He has served this many receivers, and sent this many bits to the next.
    Sending { served: u32, sent: u32 },
}

/// A cardinal's private memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Memory<N> {
    /// Where he stands.
    pub phase: Phase,
    /// His number, if the poll needs it.
    pub who: Payload<usize>,
    /// What he has collected or heard.
    pub notes: Payload<N>,
}

/// The rules of the handshake around a poll.
#[derive(Clone, Debug)]
pub struct Handshake<P>(pub P);

impl<P: Poll> Handshake<P> {
    /// The signal that offers the channel. It follows the parity of the number of rounds.
    #[inline]
    pub fn free(&self) -> Signal {
        Signal::waiting(self.0.rounds())
    }

    /// The signal that reserves the channel or acknowledges a bit.
    #[inline]
    pub fn acknowledged(&self) -> Signal {
        Signal::waiting(self.0.rounds() + 1)
    }

    #[inline]
    fn others(&self) -> u32 {
        self.0.cardinals() - 1
    }

    /// One visit, or `None` if the cardinal has nothing to do.
    #[inline]
    pub(crate) fn turn(
        &self,
        intention: &Payload<u32>,
        Memory { phase, who, notes }: &mut Memory<P::Notes>,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Option<Act> {
        use {Phase::*, Signal::*};
        let poll = &self.0;
        let decide = |notes: &Payload<P::Notes>| {
            who.and(intention)
                .and(notes)
                .map(|&(&(&who, &intention), notes)| poll.decide(who, intention, notes))
        };
        // In initialization 0 and 1 differ, but only a cheater sends data then.
        let is_initializing = matches!(phase, Fresh | Asked | Admitting { .. });
        let seen = if is_initializing { switches.read(step) } else { switches.clone() };
        let mut act = Act::Pass;
        (*phase, *switches) = match (*phase, &seen) {
            (Fresh, Zero | A) => (Asked, One),
            // The leader's first visit wiped the request, so ask again.
            (Asked, Zero) => (Asked, One),
            (Asked, B) => (Answering { round: 0 }, Zero),
            (Answering { round }, _) if seen == Signal::waiting(round) => {
                let next = if round + 1 < poll.rounds() { Answering { round: round + 1 } } else { Waiting };
                (next, Bit(who.and(intention).map(|&(&who, &intention)| poll.answer(who, intention, round))))
            }
            (Waiting, _) if seen == self.free() => (Receiving { heard: 0 }, self.acknowledged()),
            (Receiving { heard }, _) => {
                notes.update_with(&seen.bit()?, |notes, &bit| poll.receive(notes, heard, bit));
                if heard + 1 < poll.message_bits() {
                    (Receiving { heard: heard + 1 }, self.acknowledged())
                } else {
                    act = Act::Vote(decide(&std::mem::take(notes)));
                    (Done, self.acknowledged())
                }
            }

            (Opening, _) => (Admitting { admitted: 0 }, Zero),
            (Admitting { admitted }, One) if admitted < self.others() => {
                (Admitting { admitted: admitted + 1 }, B)
            }
            (Admitting { admitted }, Zero) if admitted == self.others() => {
                (Collecting { round: 0, counted: 0 }, A)
            }
            (Collecting { round, counted }, _) => {
                notes.update_with(&seen.bit()?, |notes, &answer| poll.count(notes, round, answer));
                if counted + 1 < self.others() {
                    (Collecting { round, counted: counted + 1 }, Signal::waiting(round))
                } else {
                    notes.update_with(intention, |notes, &intention| {
                        poll.close_round(notes, round, intention)
                    });
                    let next = match round + 1 < poll.rounds() {
                        true => Collecting { round: round + 1, counted: 0 },
                        false => Sending { served: 0, sent: 0 },
                    };
                    (next, Signal::waiting(round + 1))
                }
            }
            (Sending { served, sent }, _) if seen == self.acknowledged() => {
                if sent < poll.message_bits() {
                    (
                        Sending { served, sent: sent + 1 },
                        Bit(notes.map(|notes| poll.message_bit(notes, sent))),
                    )
                } else {
                    if served + 1 == self.others() {
                        act = Act::VoteAndSmoke(decide(notes));
                    }
                    (Sending { served: served + 1, sent: 0 }, self.free())
                }
            }
            _ => return None,
        };
        Some(act)
    }
}

impl<P: Poll> Rules for Handshake<P> {
    type Switches = Signal;
    type Memory = Memory<P::Notes>;

    fn cardinals(&self) -> usize {
        self.0.cardinals() as usize
    }

    fn switch_count(&self) -> usize {
        2
    }

    fn switches(&self, start: &mut Start) -> Signal {
        let positions = start.choose(0..2) + 2 * start.choose(0..2);
        [Signal::Zero, Signal::One, Signal::A, Signal::B][positions].clone()
    }

    fn memory(&self, who: usize) -> Self::Memory {
        Memory {
            phase: if who == 0 { Phase::Opening } else { Phase::Fresh },
            who: Payload::new(if P::IS_NUMBERED { who } else { 0 }),
            notes: Payload::default(),
        }
    }

    #[inline]
    fn visit(
        &self,
        intention: &Payload<u32>,
        memory: &mut Self::Memory,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        self.turn(intention, memory, switches, step).unwrap_or(Act::Pass)
    }

    /// The leader's phase, his two counters and his notes.
    fn private_bits(&self) -> Option<u64> {
        let counter = |most: u32| u64::from(crate::bits::width(most as usize + 1));
        let place = counter(self.0.rounds().max(self.0.message_bits()));
        Some(2 + place + counter(self.0.cardinals()) + self.0.note_bits())
    }

    const PHASES: &'static [&'static str] = &["initialization", "collection", "voting"];

    fn phase(&self, memory: &Self::Memory, _: &Signal) -> usize {
        match memory.phase {
            Phase::Collecting { .. } => 1,
            Phase::Sending { .. } => 2,
            _ => 0,
        }
    }

    fn show(&self, switches: &Signal) -> String {
        match switches {
            Signal::A => "A".into(),
            Signal::B => "B".into(),
            Signal::Zero => "0".into(),
            Signal::One => "1".into(),
            Signal::Bit(bit) => u8::from(*bit.value()).to_string(),
        }
    }
}
