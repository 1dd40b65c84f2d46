//! Drives the commission's nodes through crashes and timeouts, which the engine's networks lack.

use crate::schedule::Random;
use crate::{Error, NodeStep, Result, Step};
use conclave_protocols::messages::banker::Claim;
use conclave_protocols::messages::commission::{Member, Message};
use rand::{RngExt, SeedableRng};
use std::collections::VecDeque;
use std::sync::Arc;

/// The most messages under way at once, which bounds the memory.
const MAX_IN_FLIGHT: usize = 10_000_000;

/// Which of the messages under way arrives next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Order {
    /// First in, first out.
    #[default]
    Fifo,
    /// Any, with equal chances.
    Random,
    /// The newest, so that each message is overtaken by all that can overtake it.
    Adversarial,
}

/// A message and its ends.
pub(super) struct Envelope {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) message: Message,
}

/// The processes, then the commission, and the messages under way between them.
pub(super) struct Simulator {
    pub(super) nodes: Vec<Member>,
    pub(super) live: Vec<bool>,
    /// The messages sent so far.
    pub(super) sent: u64,
    order: Order,
    random: Random,
    in_flight: VecDeque<Envelope>,
    outbox: Vec<(u32, Message)>,
}

impl Simulator {
    /// Wakes a process for each claim, and delivers nothing yet.
    pub(super) fn start(available: &[u64], claims: &[Arc<Claim>], order: Order, seed: u64) -> Self {
        let (n, processes) = (claims.len(), claims.iter().cloned().map(Member::process));
        let nodes = processes.chain([Member::commission(available, n)]).collect();
        let (random, (sent, in_flight, outbox)) = (Random::seed_from_u64(seed), Default::default());
        let mut simulator = Self { nodes, live: vec![true; n + 1], sent, order, random, in_flight, outbox };
        (0..n).for_each(|process| simulator.act(process, |member, step| member.wake(step)));
        simulator
    }

    /// Lets `node` do something, and posts what it sends.
    pub(super) fn act(&mut self, node: usize, action: impl FnOnce(&mut Member, &mut NodeStep<Message>)) {
        let (n, no_coins) = (self.nodes.len() - 1, &mut |_| 0);
        let step = Step::new(no_coins, &[], &mut []);
        action(
            &mut self.nodes[node],
            &mut NodeStep::new(step, if node == n { n } else { 1 }, &mut self.outbox),
        );
        self.sent += self.outbox.len() as u64;
        let post =
            |(port, message)| Envelope { from: node, to: if node == n { port as usize } else { n }, message };
        self.in_flight.extend(self.outbox.drain(..).map(post));
    }

    /// Whether no message is under way.
    pub(super) fn is_settled(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Delivers at most `most` messages. `watch` sees each, and whether its receiver has crashed.
    pub(super) fn deliver(&mut self, most: u64, mut watch: impl FnMut(&Envelope, bool)) -> Result<()> {
        let n = self.nodes.len() - 1;
        for _ in 0..most {
            let next = match (self.order, self.in_flight.len()) {
                (Order::Fifo, _) | (_, 0 | 1) => self.in_flight.pop_front(),
                (Order::Adversarial, _) => self.in_flight.pop_back(),
                (Order::Random, waiting) => {
                    self.in_flight.swap_remove_back(self.random.random_range(0..waiting))
                }
            };
            let Some(envelope @ &Envelope { from, to, ref message }) = next.as_ref() else { break };
            watch(envelope, !self.live[to]);
            if self.live[to] {
                self.act(to, |member, step| member.receive(if to == n { from } else { 0 }, message, step));
            } else if self.live[from] {
                self.act(from, |member, step| member.unanswered(message, step));
            }
            if self.in_flight.len() > MAX_IN_FLIGHT {
                return Err(Error::Limit(format!(
                    "more than {MAX_IN_FLIGHT} messages are under way at once, which is the limit. Use fewer \
                     processes, or let events settle."
                )));
            }
        }
        Ok(())
    }

    /// Checks that each of `processes` takes `expected` for the coordinator.
    pub(super) fn check_agreement(
        &self,
        mut processes: impl Iterator<Item = usize>,
        expected: usize,
    ) -> Result<()> {
        let Some(process) = processes.find(|&process| self.nodes[process].coordinator() != Some(expected))
        else {
            return Ok(());
        };
        let what = format!(
            "the messages have settled, but process {process} does not take {expected} for the coordinator"
        );
        Err(Error::Misbehaved { what, witness: None })
    }
}
