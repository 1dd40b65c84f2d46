//! Turns meetings of states into a run of real agents.

use super::meetings::{Meetings, Pair};
use crate::run::Witness;
use crate::schedule::Random;
use crate::system::{Pick, Stop};
use conclave_model::Population;
use rand::{RngExt, SeedableRng};

/// The agents in each state. Which of them comes is drawn, from a generator that nothing else uses.
pub(super) struct Members {
    members: Vec<Vec<u32>>,
    states: Vec<u32>,
    pub(super) random: Random,
}

impl Members {
    /// Agents are numbered in the order of the start's `census`.
    pub(super) fn new(census: &[(u32, u64)], seed: u64) -> Self {
        let states: Vec<u32> =
            census.iter().flat_map(|&(state, count)| (0..count).map(move |_| state)).collect();
        let mut all =
            Self { members: Vec::new(), states: states.clone(), random: Random::seed_from_u64(seed) };
        (0..).zip(states).for_each(|(agent, state)| all.enrol(agent, state));
        all
    }

    fn enrol(&mut self, agent: u32, state: u32) {
        self.members.resize_with(self.members.len().max(state as usize + 1), Vec::new);
        self.members[state as usize].push(agent);
        self.states[agent as usize] = state;
    }

    /// Writes down a meeting that takes two agents from the states `before` to those `after`.
    pub(super) fn meet(&mut self, before: Pair, after: Pair, picks: &[Pick], witness: &mut Witness) {
        let agents = before.map(|state| {
            let members = &mut self.members[state as usize];
            members.swap_remove(self.random.random_range(0..members.len()))
        });
        agents.into_iter().zip(after).for_each(|(agent, state)| self.enrol(agent, state));
        write(agents, picks, witness);
    }

    /// Writes down an idle meeting, of which there must be one.
    pub(super) fn idle<P: Population>(
        &mut self,
        meetings: &mut Meetings<P>,
        witness: &mut Witness,
    ) -> Result<(), Stop> {
        loop {
            let agents = [(); 2].map(|()| self.random.random_range(0..self.states.len() as u32));
            if agents[0] != agents[1]
                && meetings.meet(agents.map(|agent| self.states[agent as usize]))?.is_empty()
            {
                write(agents, &[], witness);
                return Ok(());
            }
        }
    }
}

fn write([initiator, responder]: [u32; 2], picks: &[Pick], Witness { schedule, coins, .. }: &mut Witness) {
    schedule.push(initiator as usize, 1);
    let ways =
        [responder - u32::from(responder > initiator)].into_iter().chain(picks.iter().map(|pick| pick.way));
    coins.extend(ways.map(|way| (schedule.steps(), way)));
}
