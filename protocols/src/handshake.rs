//! The handshake over two switches that `two-switch` and `cheat-resistant` share.
//!
//! Cardinal 0 leads. He admits the others one by one, collects a bit from each in every round, and
//! then sends each a message. A [`Poll`] says what the bits and the message mean.

use crate::election::{Act, Rules};
use crate::{Data, View};

/// The four positions of the two switches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signal {
    /// The waiting state of even rounds.
    A,
    /// The waiting state of odd rounds.
    B,
    /// The bit 0.
    Zero,
    /// The bit 1.
    One,
}

impl Signal {
    /// The signal on which a round waits.
    #[inline]
    pub fn waiting(round: u32) -> Self {
        if round.is_multiple_of(2) { Self::A } else { Self::B }
    }

    /// The signal that carries a bit.
    #[inline]
    pub fn data(bit: bool) -> Self {
        if bit { Self::One } else { Self::Zero }
    }

    #[inline]
    const fn mask(self) -> u8 {
        1 << self as u8
    }
}

/// What the leader asks, and what he announces.
pub trait Poll: Send + Sync + 'static {
    /// What the leader has collected, or what a receiver has heard so far.
    type Notes: Data + Default;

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
    /// The vote of a cardinal who holds the whole message, or `None` for an alarm.
    fn decide(&self, who: usize, intention: u32, notes: &Self::Notes) -> Option<u32>;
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
    /// What he has collected or heard.
    pub notes: N,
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

    fn switches(&self, positions: &[u32]) -> Signal {
        [Signal::Zero, Signal::One, Signal::A, Signal::B][(positions[0] + 2 * positions[1]) as usize]
    }

    fn memory(&self, who: usize) -> Self::Memory {
        Memory { phase: if who == 0 { Phase::Opening } else { Phase::Fresh }, notes: P::Notes::default() }
    }

    #[inline(always)]
    fn visit(&self, who: usize, intention: u32, memory: &mut Self::Memory, switches: &mut Signal) -> Act {
        use {Phase::*, Signal::*};
        let (poll, notes, seen) = (&self.0, &mut memory.notes, *switches);
        let mut act = Act::Move;
        (memory.phase, *switches) = match (memory.phase, seen) {
            (Fresh, Zero | A) => (Asked, One),
            // The leader's first visit wiped the request, so ask again.
            (Asked, Zero) => (Asked, One),
            (Asked, B) => (Answering { round: 0 }, Zero),
            (Answering { round }, _) if seen == Signal::waiting(round) => {
                let next = if round + 1 < poll.rounds() { Answering { round: round + 1 } } else { Waiting };
                (next, Signal::data(poll.answer(who, intention, round)))
            }
            (Waiting, _) if seen == self.free() => (Receiving { heard: 0 }, self.acknowledged()),
            (Receiving { heard }, Zero | One) => {
                poll.receive(notes, heard, seen == One);
                if heard + 1 < poll.message_bits() {
                    (Receiving { heard: heard + 1 }, self.acknowledged())
                } else {
                    act = poll.decide(who, intention, &std::mem::take(notes)).map_or(Act::Alarm, Act::Vote);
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
            (Collecting { round, counted }, Zero | One) => {
                poll.count(notes, round, seen == One);
                if counted + 1 < self.others() {
                    (Collecting { round, counted: counted + 1 }, Signal::waiting(round))
                } else {
                    poll.close_round(notes, round, intention);
                    let next = match round + 1 < poll.rounds() {
                        true => Collecting { round: round + 1, counted: 0 },
                        false => Sending { served: 0, sent: 0 },
                    };
                    (next, Signal::waiting(round + 1))
                }
            }
            (Sending { served, sent }, _) if seen == self.acknowledged() => {
                if sent < poll.message_bits() {
                    (Sending { served, sent: sent + 1 }, Signal::data(poll.message_bit(notes, sent)))
                } else {
                    if served + 1 == self.others() {
                        act = poll.decide(who, intention, notes).map_or(Act::Alarm, Act::VoteAndSmoke);
                    }
                    (Sending { served: served + 1, sent: 0 }, self.free())
                }
            }
            _ => return Act::Idle,
        };
        act
    }

    /// The leader's phase, his two counters and his notes.
    fn private_bits(&self) -> Option<u64> {
        let counter = |most: u32| u64::from(crate::bits::width(most as usize + 1));
        let place = counter(self.0.rounds().max(self.0.message_bits()));
        Some(2 + place + counter(self.0.cardinals()) + self.0.note_bits())
    }

    const PHASES: &'static [&'static str] = &["initialization", "collection", "voting"];

    fn phase(&self, leader: &Self::Memory, _: &Signal) -> usize {
        match leader.phase {
            Phase::Collecting { .. } => 1,
            Phase::Sending { .. } => 2,
            _ => 0,
        }
    }

    fn show(&self, switches: &Signal) -> String {
        ["A", "B", "0", "1"][*switches as usize].into()
    }

    const VIEW: View = View::Local;

    #[inline]
    fn class(&self, _: usize, memory: &Self::Memory, _: &Signal) -> u64 {
        let (rank, major, minor) = match memory.phase {
            Phase::Fresh => (0, 0, 0),
            Phase::Asked => (1, 0, 0),
            Phase::Answering { round } => (2, 0, round),
            Phase::Waiting => (3, 0, 0),
            Phase::Receiving { heard } => (4, 0, heard),
            Phase::Done => (5, 0, 0),
            Phase::Opening => (6, 0, 0),
            Phase::Admitting { admitted } => (7, admitted, 0),
            Phase::Collecting { round, counted } => (8, counted, round),
            Phase::Sending { served, sent } => (9, served, sent),
        };
        rank << 60 | u64::from(major) << 32 | u64::from(minor)
    }

    /// After initialization, 0 and 1 take equally long.
    #[inline]
    fn scene(&self, leader: &Self::Memory, switches: &Signal) -> u64 {
        match *switches {
            Signal::One if self.phase(leader, switches) > 0 => Signal::Zero as u64,
            signal => signal as u64,
        }
    }

    fn switches_that_matter(&self) -> Option<usize> {
        Some(2)
    }

    const SIGNALS: usize = 4;

    #[inline]
    fn signal(&self, switches: &Signal) -> u8 {
        *switches as u8
    }

    #[inline]
    fn listens(&self, _: usize, memory: &Self::Memory) -> u8 {
        use Signal::*;
        match memory.phase {
            Phase::Fresh => Zero.mask() | A.mask(),
            Phase::Asked => Zero.mask() | B.mask(),
            Phase::Answering { round } => Signal::waiting(round).mask(),
            Phase::Waiting => self.free().mask(),
            Phase::Receiving { .. } | Phase::Collecting { .. } => Zero.mask() | One.mask(),
            Phase::Done => 0,
            Phase::Opening => u8::MAX,
            Phase::Admitting { admitted } if admitted < self.others() => One.mask(),
            Phase::Admitting { .. } => Zero.mask(),
            Phase::Sending { .. } => self.acknowledged().mask(),
        }
    }
}
