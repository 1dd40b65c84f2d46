//! A leader of `cheat-resistant` who finds out who is listening.
//!
//! The last two rounds both ask the last cardinal, X, so a 1 in the first of them is his. If that is
//! the round's first answer, the leader takes X alone through the last round and offers the
//! channel. The others, the stragglers, read the offer as the round that they still owe, so only X
//! can reserve it.

use super::leaders::{LEADER, is_losing, landslide, pack, unpack, visit_forging};
use super::{Relay, RelayMind, Strategy};
use crate::bits::Bits;
use crate::election::{Act, Rules, tally, winner};
use crate::handshake::{Phase, Poll, Signal};
use conclave_model::Step;

/// He acts on his notes as an honest leader would.
const PLAIN: u64 = 0;
/// He waits for X's answer to the last round.
const HURRYING: u64 = 1;
/// The next receiver, or the present one, is X, and deceiving him pays.
const DECEIVING: u64 = 2;
/// He waits for a straggler's answer to the last round.
const CATCHING_UP: u64 = 3;

pub(super) struct FastTrack;

impl Strategy<Relay> for FastTrack {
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
        use {Phase::*, Signal::*};
        let (n, last_round) = (rules.cardinals(), rules.0.rounds() - 1);
        match (mind.plan, mind.memory.phase, switches.read(step)) {
            (PLAIN, Collecting { round, counted: 0 }, One) if round + 1 == last_round => {
                mind.memory.notes.update(|notes| rules.0.count(notes, round, true));
                // The stragglers can only answer 0, so he counts them now.
                mind.memory.phase = Collecting { round: last_round, counted: n as u32 - 2 };
                (mind.plan, *switches) = (HURRYING, Signal::waiting(last_round));
            }
            (HURRYING, _, Zero | One) => {
                mind.visit_honestly(rules, favourite, switches, step);
                let pays = mind.memory.notes.map(|notes| {
                    let truth = unpack(n, notes);
                    is_losing(favourite, &truth)
                        && winner(&tally(n, with_x_converted(&truth, favourite))) == favourite
                });
                mind.plan = if step.read(&pays, [false, true]) { DECEIVING } else { PLAIN };
            }

            (CATCHING_UP, _, Zero | One) => (mind.plan, *switches) = (PLAIN, rules.free()),
            (CATCHING_UP, ..) => return Act::Pass,
            // A straggler took the offer for his round. He may now reserve before X, so the chance is gone.
            (_, Sending { sent: 0, .. }, Zero | One) => {
                (mind.plan, *switches) = (CATCHING_UP, Signal::waiting(last_round));
            }

            (DECEIVING, ..) => {
                let forge = |truth: &Bits, _| landslide(n, truth, favourite, n - 1);
                let act = visit_forging(rules, favourite, mind, switches, step, forge);
                if let Sending { served: 1, .. } = mind.memory.phase {
                    mind.memory
                        .notes
                        .update(|notes| *notes = pack(&with_x_converted(&unpack(n, notes), favourite)));
                    mind.plan = PLAIN;
                }
                return act;
            }
            _ => return mind.visit_honestly(rules, favourite, switches, step),
        }
        Act::Pass
    }
}

fn with_x_converted(intentions: &[u32], favourite: u32) -> Vec<u32> {
    [&intentions[..intentions.len() - 1], &[favourite]].concat()
}
