//! Cheaters who do not lead. Each is the last cardinal.

use super::{Polling, PollingMind, Relay, RelayMind, Strategy};
use crate::bits;
use crate::election::{Act, Rules};
use crate::handshake::{Phase, Signal};
use conclave_model::{Payload, Step};

pub(super) struct Flipper;

impl Strategy<Polling> for Flipper {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    /// The turn that he lets pass proves that the round is open, and it cannot close without him. So
    /// any 0 that he then sees is an answer about his favourite.
    fn visit(
        &self,
        rules: &Polling,
        favourite: u32,
        mind: &mut PollingMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        const HONEST: u64 = 0;
        const FLIPPING: u64 = 1;
        let is_his_turn = mind.memory.phase == Phase::Answering { round: favourite }
            && *switches == Signal::waiting(favourite);
        match (mind.plan, switches.read(step)) {
            (HONEST, _) if is_his_turn => mind.plan = FLIPPING,
            (FLIPPING, Signal::Zero) => *switches = Signal::Bit(Payload::new(true)),
            (FLIPPING, _) if !is_his_turn => return Act::Pass,
            _ => {
                mind.plan = HONEST;
                return mind.visit_honestly(rules, favourite, switches, step);
            }
        }
        Act::Pass
    }
}

pub(super) struct Liar;

impl Strategy<Relay> for Liar {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(
        &self,
        rules: &Relay,
        favourite: u32,
        mind: &mut RelayMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        mind.visit_honestly(rules, (favourite + 1) % rules.cardinals() as u32, switches, step)
    }
}

pub(super) struct Stuffer;

impl Strategy<Relay> for Stuffer {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(
        &self,
        rules: &Relay,
        favourite: u32,
        mind: &mut RelayMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        let phase = mind.memory.phase;
        let act = mind.visit_honestly(rules, favourite, switches, step);
        if let Phase::Answering { round } = phase
            && mind.memory.phase != phase
        {
            let bit = favourite >> (round % bits::width(rules.cardinals())) & 1 == 1;
            *switches = Signal::Bit(Payload::new(bit));
        }
        act
    }
}

pub(super) struct Tamperer;

impl Strategy<Relay> for Tamperer {
    fn seat(&self, n: usize) -> usize {
        n - 1
    }

    fn visit(
        &self,
        rules: &Relay,
        favourite: u32,
        mind: &mut RelayMind,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        const LURKING: u64 = 0;
        const SPENT: u64 = 1;
        match (mind.plan, mind.memory.phase, switches.bit()) {
            (LURKING, Phase::Done, Some(bit)) => {
                (mind.plan, *switches) = (SPENT, Signal::Bit(bit.map(|bit| !bit)));
                Act::Pass
            }
            _ => mind.visit_honestly(rules, favourite, switches, step),
        }
    }
}
