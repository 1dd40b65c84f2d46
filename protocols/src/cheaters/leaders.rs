//! Leaders who collect honestly and then send a false message.

use super::{Mind, Polling, PollingMind, Relay, RelayMind, Strategy};
use crate::bits::{self, Bits};
use crate::election::{Act, Rules, tally};
use crate::handshake::{Handshake, Memory, Phase, Poll, Signal};
use crate::two_switch::Count;
use conclave_model::Step;

pub(super) const LEADER: usize = 0;

/// An honest visit, except that the leader sends, and votes on, `forge(notes, receivers served)`.
pub(super) fn visit_forging<P: Poll>(
    rules: &Handshake<P>,
    favourite: u32,
    mind: &mut Mind<Memory<P::Notes>>,
    switches: &mut Signal,
    step: &mut Step,
    forge: impl Fn(&P::Notes, usize) -> P::Notes,
) -> Act {
    let Phase::Sending { served, .. } = mind.memory.phase else {
        return mind.visit_honestly(rules, favourite, switches, step);
    };
    let forged = mind.memory.notes.map(|notes| forge(notes, served as usize));
    let truth = std::mem::replace(&mut mind.memory.notes, forged);
    let act = mind.visit_honestly(rules, favourite, switches, step);
    mind.memory.notes = truth;
    act
}

/// The `n` intentions in a `cheat-resistant` message.
pub(super) fn unpack(n: usize, message: &Bits) -> Vec<u32> {
    (0..n as u32).map(|who| message.entry(who, bits::width(n))).collect()
}

/// The `cheat-resistant` message that carries these intentions.
pub(super) fn pack(intentions: &[u32]) -> Bits {
    let (mut message, width) = (Bits::default(), bits::width(intentions.len()));
    (0..).zip(intentions).for_each(|(who, &intention)| message.or_entry(who, width, intention));
    message
}

pub(super) fn is_losing(favourite: u32, intentions: &[u32]) -> bool {
    let counts = tally(intentions.len(), intentions.iter().copied());
    counts.iter().any(|&count| count > counts[favourite as usize])
}

/// If `favourite` is losing, a message in which all but the `spared` cardinal want him. Else the truth.
pub(super) fn landslide(n: usize, truth: &Bits, favourite: u32, spared: usize) -> Bits {
    let intentions = unpack(n, truth);
    if !is_losing(favourite, &intentions) {
        return truth.clone();
    }
    let mut forged = vec![favourite; n];
    forged[spared] = intentions[spared];
    pack(&forged)
}

pub(super) struct Dictator;

impl Strategy<Polling> for Dictator {
    fn seat(&self, _: usize) -> usize {
        LEADER
    }

    fn visit(
        &self,
        rules: &Polling,
        favourite: u32,
        mind: &mut PollingMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        visit_forging(rules, favourite, mind, switches, step, |count, _| Count { best: favourite, ..*count })
    }
}

pub(super) struct Forger;

impl Strategy<Relay> for Forger {
    fn seat(&self, _: usize) -> usize {
        LEADER
    }

    fn visit(
        &self,
        rules: &Relay,
        favourite: u32,
        mind: &mut RelayMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        let forge = |truth: &Bits, _| landslide(rules.cardinals(), truth, favourite, LEADER);
        visit_forging(rules, favourite, mind, switches, step, forge)
    }
}

pub(super) struct Guesser;

impl Strategy<Relay> for Guesser {
    fn seat(&self, _: usize) -> usize {
        LEADER
    }

    /// He guesses that the receivers come in numerical order.
    fn visit(
        &self,
        rules: &Relay,
        favourite: u32,
        mind: &mut RelayMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        let n = rules.cardinals();
        let forge = |truth: &Bits, served| landslide(n, truth, favourite, (served + 1) % n);
        visit_forging(rules, favourite, mind, switches, step, forge)
    }
}
