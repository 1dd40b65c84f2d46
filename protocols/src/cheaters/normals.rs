//! Cheaters who do not lead. Each is the last cardinal.

use super::{Mind, Polling, PollingMind, Relay, RelayMind, Strategy};
use crate::bits;
use crate::election::{Act, Rules};
use crate::handshake::{Phase, Signal};

fn visit_honestly<R: Rules>(
    rules: &R,
    intention: u32,
    mind: &mut Mind<R::Memory>,
    switches: &mut R::Switches,
) -> Act {
    rules.visit(rules.cardinals() - 1, intention, &mut mind.memory, switches)
}

pub(super) struct Flipper;

impl Strategy<Polling> for Flipper {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    /// The turn that he lets pass proves that the round is open, and it cannot close without him. So
    /// any 0 that he then sees is an answer about his favourite.
    fn visit(&self, rules: &Polling, favourite: u32, mind: &mut PollingMind, switches: &mut Signal) -> Act {
        const HONEST: u64 = 0;
        const FLIPPING: u64 = 1;
        let is_his_turn = mind.memory.phase == Phase::Answering { round: favourite }
            && *switches == Signal::waiting(favourite);
        match (mind.plan, *switches) {
            (HONEST, _) if is_his_turn => mind.plan = FLIPPING,
            (FLIPPING, Signal::Zero) => *switches = Signal::One,
            (FLIPPING, _) if !is_his_turn => return Act::Idle,
            _ => {
                mind.plan = HONEST;
                return visit_honestly(rules, favourite, mind, switches);
            }
        }
        Act::Move
    }
}

pub(super) struct Liar;

impl Strategy<Relay> for Liar {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(&self, rules: &Relay, favourite: u32, mind: &mut RelayMind, switches: &mut Signal) -> Act {
        visit_honestly(rules, (favourite + 1) % rules.cardinals() as u32, mind, switches)
    }
}

pub(super) struct Stuffer;

impl Strategy<Relay> for Stuffer {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(&self, rules: &Relay, favourite: u32, mind: &mut RelayMind, switches: &mut Signal) -> Act {
        let phase = mind.memory.phase;
        let act = visit_honestly(rules, favourite, mind, switches);
        if let (Phase::Answering { round }, Act::Move) = (phase, act) {
            *switches = Signal::data(favourite >> (round % bits::width(rules.cardinals())) & 1 == 1);
        }
        act
    }
}

pub(super) struct Tamperer;

impl Strategy<Relay> for Tamperer {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(&self, rules: &Relay, favourite: u32, mind: &mut RelayMind, switches: &mut Signal) -> Act {
        const LURKING: u64 = 0;
        const SPENT: u64 = 1;
        match (mind.plan, mind.memory.phase, *switches) {
            (LURKING, Phase::Done, bit @ (Signal::Zero | Signal::One)) => {
                (mind.plan, *switches) = (SPENT, Signal::data(bit == Signal::Zero));
                Act::Move
            }
            _ => visit_honestly(rules, favourite, mind, switches),
        }
    }
}
