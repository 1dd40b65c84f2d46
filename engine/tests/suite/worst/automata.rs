//! Protocols from random tables: a leader and equal followers around one register. Their runs are
//! long and their waits interlock, which is what ceilings can get wrong.

use conclave_engine::schedule::Random;
use conclave_model::{Census, Protocol, Start, Step};
use rand::{RngExt, SeedableRng};

#[derive(Clone)]
pub(crate) struct Automata {
    /// The n and b to try it at.
    pub(crate) size: (usize, u64),
    values: u8,
    /// The leader's first state. Followers begin at 0 and stay below it.
    leader: u8,
    /// For each state and value of the register, the next ones. Of two, the scheduler chooses.
    rules: Vec<Vec<Vec<(u8, u8)>>>,
    /// The states in which a process with nothing to do toggles its own bit, and the shared one.
    toggles: [u32; 2],
    /// The states in which a process reads those bits after all, and moves only if they differ.
    peeks: u32,
}

impl Automata {
    pub(crate) fn new(seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let n = random.random_range(2..=5);
        let size = (n, n as u64 + [0, 0, 0, 1, 1, 2, 4][random.random_range(0..[7, 7, 6, 3][n - 2])]);
        let (values, leader) = (random.random_range(2..=4), random.random_range(2..=5_u8));
        let states = leader + random.random_range(2..=20);
        // Some tables are close to a handshake, and some may lead back or fork.
        let [noise, back, forks] = [[0.05, 0.15, 0.5], [0.0, 0.0, 0.15], [0.0, 0.0, 0.2]]
            .map(|rates| rates[random.random_range(0..3)]);
        let mut rule = |state: u8, value: u8| {
            let (first, end) = if state < leader { (0, leader) } else { (leader, states) };
            let answers = (state < leader) == (value < values / 2);
            if state + 1 == end || answers == random.random_bool(noise) {
                return Vec::new();
            }
            let reply = if state < leader { values / 2..values } else { 0..values / 2 };
            let count = 1 + usize::from(random.random_bool(forks));
            let way = || {
                let range = if random.random_bool(noise) { 0..values } else { reply.clone() };
                let next = match random.random_bool(back) {
                    true => random.random_range(first..=state),
                    false => (state + 1 + u8::from(random.random_bool(noise))).min(end - 1),
                };
                (next, random.random_range(range))
            };
            std::iter::repeat_with(way).take(count).collect()
        };
        let rules = (0..states).map(|state| (0..values).map(|value| rule(state, value)).collect()).collect();
        let mut sometimes =
            |chance| if n < 5 && random.random_bool(chance) { random.random::<u32>() } else { 0 };
        let (toggles, peeks) =
            ([sometimes(0.3), sometimes(0.15)], sometimes(0.3) & sometimes(1.0) & sometimes(1.0));
        Self { size, values, leader, rules, toggles, peeks: if toggles == [0; 2] { 0 } else { peeks } }
    }
}

impl Protocol for Automata {
    type Shared = (u8, bool);
    type Local = (u8, bool);

    fn initial(&self, who: usize, _: &mut Start) -> (u8, bool) {
        (if who == 0 { self.leader } else { 0 }, false)
    }

    fn initial_shared(&self, start: &mut Start) -> (u8, bool) {
        (start.choose(0..self.values), false)
    }

    fn visit(&self, (state, own): &mut (u8, bool), (value, bit): &mut (u8, bool), step: &mut Step) {
        let ways = &self.rules[usize::from(*state)][usize::from(*value)];
        if self.peeks >> *state & 1 == 1 && own == bit && !ways.is_empty() {
            *own ^= true;
        } else if ways.is_empty() {
            (*own, *bit) =
                (*own ^ (self.toggles[0] >> *state & 1 == 1), *bit ^ (self.toggles[1] >> *state & 1 == 1));
        } else {
            (*state, *value) = if let [only] = ways[..] { only } else { *step.either(ways) };
        }
    }

    fn finished(&self, locals: &Census<(u8, bool)>, shared: &(u8, bool)) -> bool {
        locals.all(|local| self.rules[usize::from(local.0)][usize::from(shared.0)].is_empty())
    }
}
