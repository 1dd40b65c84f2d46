//! Small questions about the protocols, answered by running their real nodes.

use super::chance::every_way;
use super::election::hold;
use super::simulator::{Order, Simulator};
use crate::schedule::Random;
use crate::usage;
use crate::{Error, Result};
use conclave_protocols::messages::banker::{self, Claim};
use conclave_protocols::messages::{MessageProtocol, Node, commission};
use rand::SeedableRng;
use std::sync::Arc;

/// The round that processes begin before they have heard anything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstRound {
    /// The messages sent in it.
    pub messages: u64,
    /// The exact chance that it elects a coordinator with no further message.
    pub success: f64,
}

/// Plays the first round for every way the coins can fall. For coin flips, `n` is at most 15.
pub fn first_round(protocol: &impl MessageProtocol, n: usize) -> Result<FirstRound> {
    const MOST_RUNS: usize = 1 << 16;
    let messages = Simulator::start(protocol.nodes(n), Order::Fifo, &mut Random::seed_from_u64(0))?.sent();
    let runs = every_way(MOST_RUNS, |chance| Ok(hold(protocol, n, Order::Fifo, messages, chance)?.0))?
        .ok_or_else(|| Error::Limit(format!("the first round has too many outcomes at n = {n}")))?;
    let success = runs.iter().filter(|(run, _)| !run.capped).fold(0.0, |sum, (_, chance)| sum + chance);
    Ok(FirstRound { messages, success })
}

/// What the commission makes of identical processes, counted in resource states.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Symmetry {
    /// The states tried.
    pub states: u64,
    /// Those in which every order of the processes is safe.
    pub all_orders_safe: u64,
    /// Those in which none is.
    pub no_order_safe: u64,
    /// Those in which the commission elected the process that it had itself numbered 0.
    pub won_by_number: u64,
}

impl Symmetry {
    /// Whether safety ever preferred one order to another.
    pub fn is_broken(self) -> bool {
        self.all_orders_safe + self.no_order_safe < self.states
    }
}

/// Tries `n` identical processes, from 2 to 6, in every state of two resources with amounts up to 2.
pub fn identical_processes(n: usize) -> Result<Symmetry> {
    if !(2..=6).contains(&n) {
        return Err(usage!("every order can be tried for 2 to 6 processes, not for {n}."));
    }
    let orders: u64 = (1..=n as u64).product();
    let pairs = || (0..9).map(|pair| vec![pair / 3, pair % 3]);
    let claims = pairs()
        .flat_map(|maximum| pairs().map(move |allocation| Claim { allocation, maximum: maximum.clone() }))
        .filter(|claim| claim.allocation.iter().zip(&claim.maximum).all(|(held, most)| held <= most));
    let (mut found, mut random) = (Symmetry::default(), Random::seed_from_u64(0));
    for claim in claims {
        let (plain, shared) = (vec![claim.clone(); n], Arc::new(claim));
        for available in pairs() {
            let safe_orders = banker::count_safe_orders(&available, &plain);
            let members = commission::members(&available, vec![Arc::clone(&shared); n]);
            let mut simulator = Simulator::start(members, Order::Random, &mut random)?;
            simulator.deliver(|_| false, |_| {})?;
            found.states += 1;
            found.all_orders_safe += u64::from(safe_orders == orders);
            found.no_order_safe += u64::from(safe_orders == 0);
            found.won_by_number += u64::from(simulator.nodes[n].coordinator() == Some(0));
        }
    }
    Ok(found)
}
