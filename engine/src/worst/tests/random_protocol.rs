//! Small protocols from random tables: a leader and identical followers around one register.

use crate::schedule::Random;
use crate::{Protocol, Start, State, Unknowns, View, Visit};
use rand::{RngExt, SeedableRng};

const FIDGET: u8 = 128;

#[derive(Clone)]
pub(super) struct Tables {
    /// The n and b to try it at.
    pub(super) size: (usize, u64),
    values: u8,
    /// The leader's first state. Followers begin at 0 and stay below it.
    leader: u8,
    /// For each state and value of the register, the next ones.
    rules: Vec<Vec<(u8, u8)>>,
    /// Whether a leader with nothing to do flips a bit of his own, which makes cycles that fairness breaks.
    fidgets: bool,
}

impl Tables {
    pub(super) fn random(seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let n = random.random_range(2..=6);
        let size = (n, n as u64 + [0, 0, 0, 1, 1, 2, 4][random.random_range(0..if n < 5 { 7 } else { 5 })]);
        let (values, leader) = (random.random_range(2..=4), random.random_range(2..=5_u8));
        let states = leader + random.random_range(2..=20);
        // Some tables are close to a handshake, whose runs are long, and some may lead back.
        let (noise, back) =
            ([0.05, 0.15, 0.5][random.random_range(0..3)], [0.0, 0.0, 0.15][random.random_range(0..3)]);
        let mut rule = |state: u8, value: u8| {
            let (first, end) = if state < leader { (0, leader) } else { (leader, states) };
            let answers = (state < leader) == (value < values / 2);
            if state + 1 == end || answers == random.random_bool(noise) {
                return (state, value);
            }
            let reply = if state < leader { values / 2..values } else { 0..values / 2 };
            let written = if random.random_bool(noise) {
                random.random_range(0..values)
            } else {
                random.random_range(reply)
            };
            match random.random_bool(back) {
                true => (random.random_range(first..=state), written),
                false => ((state + 1 + u8::from(random.random_bool(noise))).min(end - 1), written),
            }
        };
        let rules = (0..states).map(|state| (0..values).map(|value| rule(state, value)).collect()).collect();
        Self { size, values, leader, rules, fidgets: seed % 8 == 7 }
    }

    fn rule(&self, local: u8, shared: u8) -> (u8, u8) {
        let (state, written) = self.rules[usize::from(local & !FIDGET)][usize::from(shared)];
        (state | local & FIDGET, written)
    }
}

/// The tables among some processes, with or without a view. A run ends when nobody can move.
pub(super) struct Automata<const VIEWED: bool>(pub(super) Tables, pub(super) usize);

impl<const VIEWED: bool> Protocol for Automata<VIEWED> {
    type Shared = u8;
    type Local = u8;

    fn initial(&self, start: &Start) -> State<u8, u8> {
        let locals = (0..self.1).map(|who| if who == 0 { self.0.leader } else { 0 }).collect();
        State { shared: start.switches[0] as u8, locals }
    }

    fn visit(&self, _: usize, local: &mut u8, shared: &mut u8) -> Visit {
        let before = (*local, *shared);
        (*local, *shared) = self.0.rule(*local, *shared);
        if (*local, *shared) == before && self.0.fidgets && *local >= self.0.leader {
            *local ^= FIDGET;
        }
        if (*local, *shared) == before { Visit::Idle } else { Visit::Moved }
    }

    fn finished(&self, state: &State<u8, u8>) -> bool {
        state.locals.iter().all(|&local| self.0.rule(local, state.shared) == (local, state.shared))
    }

    fn unknowns(&self) -> Unknowns {
        Unknowns { intentions: 1, switches: 1, positions: self.0.values.into() }
    }

    const VIEW: View = if VIEWED { View::Local } else { View::None };

    fn class(&self, _: usize, local: &u8, _: &u8) -> u64 {
        (*local).into()
    }

    fn scene(&self, state: &State<u8, u8>) -> u64 {
        state.shared.into()
    }
}
