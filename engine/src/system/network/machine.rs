//! One real run of a network.
//!
//! Step 1 wakes every node. The actor of a later step is the link whose message arrives, or 0 for a
//! round. If an unordered link holds several messages, the step's first choice says which.

use super::Networked;
use super::post::Post;
use super::wiring::shuffled;
use crate::Result;
use crate::interner::Interner;
use crate::schedule::Random;
use crate::system::{Arrivals, Letter, Machine, Starter, Tape};
use conclave_model::host::{Chooser, Fork, Halt};
use conclave_model::{Census, Delivery, Inbox, Network, NodeStep, Start, Step, When};
use rand::RngExt;
use rustc_hash::{FxHashMap, FxHashSet};

/// The most messages in flight, which bounds the memory.
const MAX_IN_FLIGHT: usize = 10_000_000;

/// The messages in flight, each with its link, its place if order matters, and the number of its like.
type Traffic<M> = FxHashMap<(usize, usize, M), u32>;

/// The memories, the number of messages in flight, and those messages.
type Mark<N> = (Vec<<N as Network>::Local>, usize, Traffic<<N as Network>::Message>);

pub(super) struct Running<'a, N: Network> {
    pub(super) instance: &'a Networked<N>,
    locals: Vec<N::Local>,
    pub(super) is_awake: bool,
    pub(super) post: Post<N::Message>,
    /// What was sent for the next round: to which node and port, or by which node if it is broadcast.
    flying: Vec<(u32, u32, N::Message)>,
    /// What arrived in the last round, likewise.
    arrived: (Vec<u32>, Vec<u32>, Vec<N::Message>),
    /// Where messages arrive one at a time: the last, after its sender and its receiver.
    last: Option<(usize, usize, N::Message)>,
    sent: Vec<(u32, N::Message)>,
    counts: Vec<u64>,
    changed: bool,
    mark: Option<Mark<N>>,
    /// The links that have waited since the mark, each with the message if order is not kept.
    waiting: FxHashSet<(usize, Option<N::Message>)>,
}

impl<'a, N: Network> Running<'a, N> {
    /// A run that is still to [`start`](Self::start).
    pub(super) fn new(instance: &'a Networked<N>) -> Self {
        let post = Post::new(instance.facts.actors, instance.delivery == Delivery::Fifo);
        let (locals, is_awake, flying, arrived, last, sent, changed, mark, waiting) = Default::default();
        let counts = vec![0; instance.facts.counters.len()];
        Self { instance, locals, is_awake, post, flying, arrived, last, sent, counts, changed, mark, waiting }
    }

    /// Begins a new run. The order of the identities counts as the shared part of its start.
    pub(super) fn start(&mut self, starter: &mut Starter) -> Result<()> {
        let Networked { protocol, facts, identities, wiring, .. } = self.instance;
        let order = identities.then(|| shuffled(facts.n, |ways| starter(None, Fork::Input(ways))));
        let local = |node| {
            let chooser = &mut |fork| starter(Some(node), fork);
            match node == facts.n {
                true => protocol.initial_hub(&mut Start::new(chooser, true)),
                false => protocol.initial(
                    order.as_ref().map(|order| order[node] as usize),
                    &mut Start::new(chooser, true),
                ),
            }
        };
        self.locals.clear();
        self.post.clear();
        self.flying.clear();
        self.sent.clear();
        self.waiting.clear();
        self.counts.fill(0);
        (self.is_awake, self.mark) = (false, None);
        facts.call("initial", || self.locals.extend((0..wiring.nodes()).map(local)))
    }

    #[inline]
    pub(super) fn in_flight(&self) -> usize {
        self.post.in_flight + self.flying.len()
    }

    /// Lets `node` run a handler, and posts what it sends.
    #[inline(always)]
    fn handle(
        &mut self,
        node: usize,
        chooser: &mut Chooser,
        handler: impl FnOnce(&N, &mut N::Local, &mut NodeStep<N::Message>),
    ) {
        let instance @ &Networked { ref protocol, ref facts, wiring, built_in, .. } = self.instance;
        let step = Step::new(chooser, &facts.counters[built_in..], &mut self.counts[built_in..]);
        handler(
            protocol,
            &mut self.locals[node],
            &mut NodeStep::new(step, wiring.ports(node), &mut self.sent),
        );
        self.counts[0] += self.sent.len() as u64 * wiring.copies();
        for (port, message) in self.sent.drain(..) {
            if instance.in_rounds() {
                let (to, port) = wiring.across(node, port as usize);
                self.flying.push((to as u32, port as u32, message));
            } else {
                self.post.send(wiring.link(node, port as usize), message);
            }
        }
        if self.in_flight() > MAX_IN_FLIGHT {
            let what = format!("put more than the limit of {MAX_IN_FLIGHT} messages in flight");
            Halt::Limit(format!("{what}. If the network ever falls quiet, use a smaller -n")).raise();
        }
    }

    #[inline]
    fn deliver(&mut self, link: usize, chooser: &mut Chooser) {
        let message = self.post.take(link, |ways| chooser(Fork::Either(ways)));
        self.changed = message.is_some();
        let (from, port) = self.instance.wiring.source(link);
        let (to, port) = self.instance.wiring.across(from, port);
        if let Some(message) = &message {
            if !self.waiting.is_empty() {
                self.waiting.remove(&self.turn(link, message));
            }
            self.handle(to, chooser, |protocol, local, step| protocol.receive(local, port, message, step));
        }
        self.last = message.map(|message| (from, to, message));
    }

    /// What a fair run serves again and again.
    fn turn(&self, link: usize, message: &N::Message) -> (usize, Option<N::Message>) {
        (link, (self.instance.delivery == Delivery::Unordered).then(|| message.clone()))
    }

    fn round(&mut self, chooser: &mut Chooser) {
        let (mut arrived, is_broadcast) =
            (std::mem::take(&mut self.arrived), self.instance.wiring.is_broadcast());
        arrived.0.clear();
        arrived.1.clear();
        arrived.2.clear();
        self.flying.sort_by_key(|letter| (letter.0, letter.1));
        arrived.extend(self.flying.drain(..));
        let (nodes, ports, messages) = &mut arrived;
        // With no ports, each message's number among the distinct ones takes the place of its port.
        let (mut distinct, mut totals, mut heard) = (Interner::default(), Vec::new(), Vec::new());
        for (number, message) in ports.iter_mut().zip(&*messages).filter(|_| is_broadcast) {
            let few = distinct.items().iter().take(4).position(|known| known == message);
            *number = few.map_or_else(|| distinct.insert_one(message).0, |known| known as u32);
            totals.extend((*number as usize == totals.len()).then_some([*number, 0]));
            totals[*number as usize][1] += 1;
        }
        let mut end = 0;
        for node in 0..self.locals.len() {
            let own = end..end + nodes[end..].iter().take_while(|&&other| other as usize == node).count();
            end = own.end;
            let inbox = if is_broadcast {
                heard.clone_from(&totals);
                ports[own].iter().for_each(|&number| heard[number as usize][1] -= 1);
                heard.retain(|group| group[1] > 0);
                Inbox::heard(Census::grouped(distinct.items(), &heard, &[]))
            } else {
                Inbox::by_port(&ports[own.clone()], &messages[own])
            };
            self.handle(node, chooser, |protocol, local, step| protocol.round(local, &inbox, step));
        }
        self.counts[1..self.instance.built_in].iter_mut().for_each(|rounds| *rounds += 1);
        self.arrived = arrived;
    }

    /// Whether no message is in flight and no round would change anything, however its coins fall.
    /// A round that fails counts as a change, so that it fails in a step of the run.
    #[inline]
    pub(super) fn is_quiet(&self) -> bool {
        let Networked { protocol, facts, wiring, built_in, .. } = self.instance;
        let stays = |(node, before): (usize, &N::Local)| {
            let (mut tape, mut sent, mut counts) = (Tape::default(), Vec::new(), self.counts.clone());
            let silence =
                if wiring.is_broadcast() { Inbox::heard(Census::of(&[])) } else { Inbox::by_port(&[], &[]) };
            for _ in 0..Tape::MAX_WAYS {
                let mut local = before.clone();
                let ran = tape.run(false, |chooser| {
                    let step = Step::new(chooser, &facts.counters[*built_in..], &mut counts[*built_in..]);
                    protocol.round(
                        &mut local,
                        &silence,
                        &mut NodeStep::new(step, wiring.ports(node), &mut sent),
                    );
                });
                if ran.is_err() || local != *before || !sent.is_empty() {
                    return false;
                } else if !tape.advance() {
                    return true;
                }
            }
            false
        };
        let is_still = || !self.instance.in_rounds() || self.locals.iter().enumerate().all(stays);
        self.in_flight() == 0 && self.is_awake && is_still()
    }

    /// Each message in flight, after its sender and its receiver.
    fn letters(&self) -> impl Iterator<Item = (usize, usize, &N::Message)> {
        let wiring = self.instance.wiring;
        let posted = self.post.letters().map(move |(link, message)| (wiring.source(link), message));
        let posted = posted.map(move |((from, port), message)| (from, wiring.across(from, port).0, message));
        posted.chain(self.flying.iter().map(move |&(to, port, ref message)| {
            (wiring.across(to as usize, port as usize).0, to as usize, message)
        }))
    }

    fn traffic(&self) -> Traffic<N::Message> {
        let (mut traffic, mut places) = (Traffic::default(), FxHashMap::<usize, usize>::default());
        let flying =
            self.flying.iter().map(|(to, port, message)| ((*to as usize) << 32 | *port as usize, message));
        for (link, message) in self.post.letters().chain(flying) {
            let is_ordered = self.instance.delivery != Delivery::Unordered;
            let place =
                *places.entry(link).and_modify(|place| *place += usize::from(is_ordered)).or_default();
            *traffic.entry((link, place, message.clone())).or_default() += 1;
        }
        traffic
    }

    fn letter(&self, (from, to, message): (usize, usize, &N::Message)) -> Letter {
        Letter {
            from,
            to: (!self.instance.wiring.is_broadcast()).then_some(to),
            text: format!("{message:?}"),
        }
    }
}

impl<N: Network> Machine for Running<'_, N> {
    #[inline]
    fn act(&mut self, link: usize, chooser: &mut Chooser) -> Result<()> {
        let facts = &self.instance.facts;
        if self.is_awake && !self.instance.in_rounds() {
            return facts.call("receive", || self.deliver(link, chooser));
        }
        self.changed = true;
        if std::mem::replace(&mut self.is_awake, true) {
            return facts.call("round", || self.round(chooser));
        }
        facts.call("wake", || (0..self.locals.len()).for_each(|node| self.handle(node, chooser, N::wake)))
    }

    fn changed(&mut self) -> bool {
        self.changed
    }

    #[inline]
    fn draw_actor(&self, random: &mut Random) -> Option<usize> {
        let tickets = self.post.tickets() as u32;
        Some(if tickets == 0 { 0 } else { self.post.holder(random.random_range(0..tickets) as usize) })
    }

    #[inline]
    fn finished(&self) -> Result<bool> {
        let instance @ Networked { protocol, facts, .. } = self.instance;
        let Some(finished) = instance.finished else { return Ok(self.is_quiet()) };
        facts.call("finished", || self.is_awake && finished(protocol, &instance.census(&self.locals)))
    }

    fn unmet(&self, finished: bool) -> Result<u64> {
        let instance @ Networked { protocol, properties, facts, .. } = self.instance;
        let mut judged =
            properties.iter().enumerate().filter(|(_, one)| finished || one.when == When::Always);
        judged.try_fold(0, |unmet, (index, property)| {
            let holds = facts
                .call(property.name, || (property.holds)(protocol, &instance.census(&self.locals), &()))?;
            Ok(unmet | u64::from(!holds) << index)
        })
    }

    #[inline]
    fn counts(&self) -> &[u64] {
        &self.counts
    }

    fn phase(&self) -> Result<usize> {
        Ok(0)
    }

    fn mover(&self) -> Result<Option<usize>> {
        Ok((!self.is_quiet()).then(|| if self.post.tickets() == 0 { 0 } else { self.post.holder(0) }))
    }

    fn mark(&mut self) {
        self.mark = self.is_awake.then(|| (self.locals.clone(), self.in_flight(), self.traffic()));
        self.waiting = self.post.letters().map(|(link, message)| self.turn(link, message)).collect();
    }

    fn starved(&self) -> Option<Letter> {
        let waits = |(link, message): (usize, &N::Message)| self.waiting.contains(&self.turn(link, message));
        Some(self.letter(self.letters().nth(self.post.letters().position(waits)?)?))
    }

    fn is_at_mark(&self) -> bool {
        self.mark.as_ref().is_some_and(|(locals, in_flight, traffic)| {
            *in_flight == self.in_flight() && *locals == self.locals && *traffic == self.traffic()
        })
    }

    fn show(&self) -> String {
        const SHOWN: usize = 8;
        let shown = self.letters().take(SHOWN).map(|letter| self.letter(letter).to_string());
        let more = (self.in_flight() > SHOWN).then(|| format!("and {} more", self.in_flight() - SHOWN));
        shown.chain(more).collect::<Vec<_>>().join("; ")
    }

    fn memory(&self, node: usize) -> String {
        self.locals.get(node).map_or(String::new(), |local| format!("{local:?}"))
    }

    fn arrivals(&self) -> Option<Arrivals<'_>> {
        let (wiring, (nodes, ports, messages)) = (self.instance.wiring, &self.arrived);
        let all = nodes.iter().zip(ports).zip(messages);
        let all = all.map(move |((&to, &port), message)| {
            (wiring.across(to as usize, port as usize).0, to as usize, message)
        });
        let one = self.last.iter().map(|(from, to, message)| (*from, *to, message));
        let letters = Box::new(all.chain(one).map(|letter| self.letter(letter)));
        Some(Arrivals { nodes: wiring.nodes(), in_rounds: self.instance.in_rounds(), letters })
    }
}
