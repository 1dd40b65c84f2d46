//! Every start: each order of the identities, with each fall of the inputs.

use super::falls::Falls;
use super::states::{ASLEEP, States};
use super::table::{HUB, INITIAL};
use super::wiring::draws;
use crate::system::{Entrance, Pick, Stop};
use conclave_model::Network;
use conclave_model::host::Fork;

#[derive(Default)]
pub(super) struct Starts {
    /// The identities by position. Empty if there are none.
    order: Vec<u32>,
    /// Those of the present start, once there is one.
    pub(super) inputs: Option<Falls>,
    has_ended: bool,
}

impl<N: Network> States<'_, N> {
    /// How many identities stay in place. Without positions all do, and under rotation the first.
    fn pinned(&self) -> usize {
        let instance = self.table.instance;
        if instance.identities && !instance.wiring.is_broadcast() {
            self.rotates.into()
        } else {
            instance.facts.n
        }
    }

    fn orders(&self) -> f64 {
        (1..=self.table.instance.facts.n - self.pinned()).map(|left| left as f64).product()
    }

    fn inputs(&mut self) -> Result<Falls, Stop> {
        let (instance, mut groups) = (self.table.instance, Vec::new());
        let (wiring, n) = (instance.wiring, instance.facts.n as u32);
        if instance.identities && self.starts.order.is_empty() {
            self.starts.order.extend(0..n);
        }
        let alike = if wiring.is_broadcast() && !instance.identities { n } else { 1 };
        for node in 0..wiring.nodes() / alike as usize {
            let identity = self.starts.order.get(node).copied().unwrap_or(0);
            groups.push([
                self.table.call(&[if node == wiring.n { HUB } else { INITIAL }, 0, identity])?,
                alike,
            ]);
        }
        Falls::new(&self.table, &groups).map_err(|halt| instance.facts.stop("initial", halt))
    }

    pub(super) fn count_starts(&mut self) -> Result<f64, Stop> {
        Ok(self.orders() * self.inputs()?.ways())
    }

    pub(super) fn list_start(&mut self, state: &mut Vec<u32>) -> Result<Option<f64>, Stop> {
        let (pinned, mut inputs) = (self.pinned(), self.starts.inputs.take());
        if let Some(falls) = &mut inputs
            && !falls.advance()
        {
            self.starts.has_ended = !self.starts.order.get_mut(pinned..).is_some_and(next_permutation);
            inputs = None;
        }
        if self.starts.has_ended {
            return Ok(None);
        }
        let falls = inputs.map_or_else(|| self.inputs(), Ok)?;
        self.land(ASLEEP, &falls, state)?;
        let roundings = &mut self.table.gaps.start_roundings;
        *roundings = (*roundings).max(falls.roundings + self.starts.order.len() as u64);
        Ok(Some(self.starts.inputs.insert(falls).probability() / self.orders()))
    }

    pub(super) fn real_start(&self) -> Entrance {
        let leaves = self.starts.inputs.iter().flat_map(Falls::seats);
        let inputs: Vec<_> =
            leaves.map(|leaf| self.table.leaves[leaf as usize].branch.picks.clone()).collect();
        let (order, n) = (&self.starts.order, self.starts.order.len() as u32);
        let ways = if order.is_empty() { Vec::new() } else { draws(order) };
        let shared = ways.into_iter().zip(0..).map(|(way, place)| Pick { fork: Fork::Input(n - place), way });
        Entrance { classes: vec![0; inputs.len()], inputs, shared: shared.collect(), number: 0 }
    }
}

/// Goes on to the next order in the dictionary, if there is one.
fn next_permutation(order: &mut [u32]) -> bool {
    let Some(place) = order.windows(2).rposition(|pair| pair[0] < pair[1]) else { return false };
    order[place + 1..].reverse();
    order.swap(place, place + 1 + order[place + 1..].partition_point(|&later| later < order[place]));
    true
}
