//! Small questions about the protocols, answered by running their real nodes.

use super::simulator::{Order, Simulator};
use crate::reduce::{self, Needs};
use crate::{Family, Limits, Result, Silent, usage};
use conclave_protocols::messages::banker::{self, Claim};
use std::sync::Arc;

/// The round that processes begin before they have heard anything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FirstRound {
    /// The messages sent in it.
    pub messages: u64,
    /// The exact chance that it elects a coordinator with no further message.
    pub success: f64,
}

/// Reads the first round off the graph of a synchronous network with one start.
pub fn first_round(family: &Family, n: usize) -> Result<FirstRound> {
    let needs = Needs::of(family.at(n)?.facts().measure(Some("messages"))?);
    let graph = reduce::graph(family, n, needs, Limits::DEFAULT, &Silent)?.graph;
    let mut round = FirstRound { messages: 0, success: 0.0 };
    for (waking, awake) in graph.moves(graph.origins[0].node) {
        round.messages = round.messages.max(graph.cost(waking));
        for (step, _) in
            graph.moves(awake).filter(|&(step, end)| graph.form(end).finished && graph.cost(step) == 0)
        {
            round.success += graph.branch(waking).probability * graph.branch(step).probability;
        }
    }
    Ok(round)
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
    let mut found = Symmetry::default();
    for claim in claims {
        let (plain, shared) = (vec![claim.clone(); n], Arc::new(claim));
        let shared = vec![shared; n];
        for available in pairs() {
            let safe_orders = banker::count_safe_orders(&available, &plain);
            let mut simulator = Simulator::start(&available, &shared, Order::Random, found.states);
            simulator.deliver(u64::MAX, |_, _| {})?;
            found.states += 1;
            found.all_orders_safe += u64::from(safe_orders == orders);
            found.no_order_safe += u64::from(safe_orders == 0);
            found.won_by_number += u64::from(simulator.nodes[n].coordinator() == Some(0));
        }
    }
    Ok(found)
}
