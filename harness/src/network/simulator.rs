//! Delivers messages to nodes, one at a time.

use super::chance::Chance;
use super::misbehaved;
use crate::{Error, Result};
use conclave_protocols::messages::{Link, Node};
use std::collections::VecDeque;
use std::ops::Range;

/// The most envelopes under way at once, which bounds the memory.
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

/// Copies of one message for a range of nodes, so that a broadcast waits in constant memory.
struct Envelope<M> {
    from: usize,
    to: Range<usize>,
    message: M,
}

/// The network, as the node that is acting sees it.
pub(super) struct Post<'a, M> {
    nodes: usize,
    sender: usize,
    order: Order,
    chance: &'a mut dyn Chance,
    in_flight: VecDeque<Envelope<M>>,
    sent: u64,
    flipped: bool,
}

impl<M: Clone> Post<'_, M> {
    fn post(&mut self, to: Range<usize>, message: M) {
        let from = self.sender;
        self.sent += to.len() as u64;
        if self.order == Order::Fifo || to.len() == 1 {
            self.in_flight.push_back(Envelope { from, to, message });
        } else {
            self.in_flight.extend(to.map(|to| Envelope { from, to: to..to + 1, message: message.clone() }));
        }
    }

    fn take(&mut self) -> Option<Envelope<M>> {
        match (self.order, self.in_flight.len()) {
            (Order::Fifo, _) | (_, 0 | 1) => self.in_flight.pop_front(),
            (Order::Adversarial, _) => self.in_flight.pop_back(),
            (Order::Random, waiting) => self.in_flight.swap_remove_back(self.chance.pick(waiting)),
        }
    }

    fn check_room(&self) -> Result<()> {
        if self.in_flight.len() > MAX_IN_FLIGHT {
            return Err(Error::Limit(format!(
                "more than {MAX_IN_FLIGHT} messages are under way at once, which is the limit. \
                 Use fewer processes, or let events settle."
            )));
        }
        Ok(())
    }
}

impl<M: Clone> Link<M> for Post<'_, M> {
    fn send(&mut self, to: usize, message: M) {
        self.post(to..to.saturating_add(1), message);
    }

    fn broadcast(&mut self, message: M) {
        for others in [0..self.sender, self.sender + 1..self.nodes] {
            if !others.is_empty() {
                self.post(others, message.clone());
            }
        }
    }

    fn flip(&mut self) -> bool {
        self.flipped = true;
        self.chance.pick(2) == 1
    }
}

/// A message reaching its receiver.
pub(super) struct Delivery<'a, M> {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) message: &'a M,
    /// Whether the receiver had crashed.
    pub(super) lost: bool,
}

/// Nodes, and the messages under way between them.
pub(super) struct Simulator<'a, N: Node> {
    pub(super) nodes: Vec<N>,
    pub(super) live: Vec<bool>,
    post: Post<'a, N::Message>,
}

impl<'a, N: Node> Simulator<'a, N> {
    /// Wakes every node, and delivers nothing yet.
    pub(super) fn start(nodes: Vec<N>, order: Order, chance: &'a mut dyn Chance) -> Result<Self> {
        let (count, in_flight) = (nodes.len(), VecDeque::new());
        let post = Post { nodes: count, sender: 0, order, chance, in_flight, sent: 0, flipped: false };
        let mut simulator = Self { nodes, live: vec![true; count], post };
        for node in 0..count {
            simulator.act(node, |node, link| node.start(link));
            simulator.post.check_room()?;
        }
        Ok(simulator)
    }

    /// Lets `node` do something unprompted by any message.
    pub(super) fn act(&mut self, node: usize, action: impl FnOnce(&mut N, &mut Post<'a, N::Message>)) {
        self.post.sender = node;
        action(&mut self.nodes[node], &mut self.post);
    }

    /// The messages sent so far.
    pub(super) fn sent(&self) -> u64 {
        self.post.sent
    }

    /// Whether any node has flipped a coin.
    pub(super) fn flipped(&self) -> bool {
        self.post.flipped
    }

    /// Whether no message is under way.
    pub(super) fn is_settled(&self) -> bool {
        self.post.in_flight.is_empty()
    }

    /// Delivers messages until none is left or `stop`, asked before each with the number sent, agrees.
    pub(super) fn deliver(
        &mut self,
        mut stop: impl FnMut(u64) -> bool,
        mut watch: impl FnMut(Delivery<N::Message>),
    ) -> Result<()> {
        let Self { nodes, live, post } = self;
        while let Some(Envelope { from, to: receivers, message }) = post.take() {
            if receivers.end > nodes.len() {
                return Err(misbehaved(format!("node {from} wrote to a node that does not exist")));
            }
            for to in receivers.clone() {
                if stop(post.sent) {
                    let rest = Envelope { from, to: to..receivers.end, message };
                    match post.order {
                        Order::Fifo => post.in_flight.push_front(rest),
                        Order::Random | Order::Adversarial => post.in_flight.push_back(rest),
                    }
                    return Ok(());
                }
                watch(Delivery { from, to, message: &message, lost: !live[to] });
                if live[to] {
                    post.sender = to;
                    nodes[to].receive(from, message.clone(), post);
                } else if live[from] {
                    post.sender = from;
                    nodes[from].unanswered(message.clone(), post);
                }
            }
            post.check_room()?;
        }
        Ok(())
    }

    /// Checks that each of `processes` takes `expected` for the coordinator.
    pub(super) fn check_agreement(
        &self,
        mut processes: impl Iterator<Item = usize>,
        expected: usize,
    ) -> Result<()> {
        match processes.find(|&process| self.nodes[process].coordinator() != Some(expected)) {
            None => Ok(()),
            Some(process) => Err(misbehaved(format!(
                "the messages have settled, but process {process} does not take {expected} for the coordinator"
            ))),
        }
    }
}
