//! The results of a network's handlers, worked out once for each argument.

use super::Networked;
use crate::interner::Interner;
use crate::system::{Branch, Branches, Gaps, Measure, Payloads, Pick, Reductions, Stop, Tape, Values};
use conclave_model::host::{self, Chooser, Halt};
use conclave_model::{Census, Delivery, Inbox, Network, NodeStep, Start, Step};
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};
use std::{cmp::Ordering, hash::BuildHasher, ops::Range};

/// A call is a handler, the node's number of ports, its memory, and pairs of a port and a message. A
/// broadcast round has pairs of a message and a count. `INITIAL` has an identity in place of a memory.
pub(super) const HANDLERS: [&str; 5] = ["initial", "initial_hub", "wake", "receive", "round"];
pub(super) const INITIAL: u32 = 0;
pub(super) const HUB: u32 = 1;
pub(super) const WAKE: u32 = 2;
pub(super) const RECEIVE: u32 = 3;
pub(super) const ROUND: u32 = 4;

/// What a broadcast network's nodes hear rarely repeats, so no more calls than this are remembered.
const MAX_HEARD: usize = 1 << 16;

/// One result of a call.
pub(super) struct Leaf {
    /// The node's memory afterwards, and what it sent.
    pub(super) cell: u32,
    /// The same, with the messages in the order sent.
    pub(super) sent: u32,
    pub(super) branch: Branch,
    /// The number of `branch`, for a delivery.
    pub(super) number: u32,
}

/// All results of a call.
#[derive(Clone)]
pub(super) struct Lottery {
    pub(super) leaves: Range<u32>,
    /// Whether only chance decides among them.
    pub(super) only_chance: bool,
}

pub(super) struct Table<'a, N: Network> {
    pub(super) instance: &'a Networked<N>,
    pub(super) reductions: Reductions,
    pub(super) locals: Values<N::Local>,
    pub(super) messages: Values<N::Message>,
    /// A memory, and then pairs of a port and a message.
    pub(super) cells: Interner<u32>,
    /// A hash of each cell's values.
    hashes: Vec<u64>,
    pub(super) leaves: Vec<Leaf>,
    pub(super) lotteries: Vec<Lottery>,
    /// The content of each lottery, so that calls with the same results share one.
    contents: Interner<u64>,
    calls: Interner<u32>,
    /// The lottery of each of `calls`.
    results: Vec<u32>,
    pub(super) branches: Branches,
    pub(super) gaps: Gaps,
    /// Whether some delivery flips a coin, and whether some delivery leaves a choice to the scheduler.
    pub(super) forks: [bool; 2],
    /// Whether a round may change payloads and nothing else.
    pub(super) hides_changes: bool,
    /// The most roundings in the probability of a leaf.
    pub(super) roundings: u32,
    /// The picks of the call being worked out, which stay if it fails.
    pub(super) tape: Tape,
}

impl<'a, N: Network> Table<'a, N> {
    pub(super) fn new(instance: &'a Networked<N>, reductions: Reductions) -> Self {
        let (locals, messages, cells, hashes, leaves, lotteries, contents, calls) = Default::default();
        let (results, branches, gaps, forks, hides_changes, roundings, tape) = Default::default();
        Self {
            instance,
            reductions,
            locals,
            messages,
            cells,
            hashes,
            leaves,
            lotteries,
            contents,
            calls,
            results,
            branches,
            gaps,
            forks,
            hides_changes,
            roundings,
            tape,
        }
    }

    #[inline]
    pub(super) fn is_erasing(&self) -> bool {
        self.reductions.payloads == Payloads::Erased
    }

    /// A cell's memory, and its pairs of a port and a message.
    #[inline]
    pub(super) fn open(&self, cell: u32) -> (u32, &[[u32; 2]]) {
        let words = self.cells.get(cell);
        (words[0], words[1..].as_chunks().0)
    }

    #[inline]
    pub(super) fn leaves_of(&self, lottery: u32) -> Range<u32> {
        self.lotteries[lottery as usize].leaves.clone()
    }

    /// The number of the cell with these words, once they are sorted as far as order does not matter.
    #[inline]
    pub(super) fn sorted_cell(&mut self, words: &mut [u32]) -> u32 {
        let by_value = |a: u32, b: u32| match [a, b].map(|message| &self.messages.all()[message as usize]) {
            _ if a == b || self.instance.delivery != Delivery::Unordered => Ordering::Equal,
            [x, y] => {
                let hashes = FxBuildHasher.hash_one(x).cmp(&FxBuildHasher.hash_one(y));
                hashes.then_with(|| by_text(x, y)).then(a.cmp(&b))
            }
        };
        words[1..].as_chunks_mut::<2>().0.sort_by(|a, b| a[0].cmp(&b[0]).then_with(|| by_value(a[1], b[1])));
        self.cell(words)
    }

    #[inline]
    pub(super) fn cell(&mut self, words: &[u32]) -> u32 {
        let (cell, is_new) = self.cells.insert(words);
        if is_new {
            self.hashes.push(FxBuildHasher.hash_one(self.values(cell)));
        }
        cell
    }

    fn values(&self, cell: u32) -> (&N::Local, Vec<(u32, &N::Message)>) {
        let (local, sent) = self.open(cell);
        let sent = sent.iter().map(|&[port, message]| (port, &self.messages.all()[message as usize]));
        (&self.locals.all()[local as usize], sent.collect())
    }

    /// An order of cells by their values. Numbers depend on what was met first, and this does not, so
    /// a new system that follows one path lists the classes and moves as the one that found the path.
    #[inline]
    pub(super) fn order(&self, a: u32, b: u32) -> Ordering {
        match self.hashes[a as usize].cmp(&self.hashes[b as usize]) {
            Ordering::Equal if a != b => by_text(&self.values(a), &self.values(b)).then(a.cmp(&b)),
            order => order,
        }
    }

    /// The same for lotteries.
    pub(super) fn order_lotteries(&self, a: u32, b: u32) -> Ordering {
        let leaves = |lottery| self.leaves_of(lottery).map(|leaf| &self.leaves[leaf as usize]);
        let mut cells = leaves(a).zip(leaves(b)).map(|(a, b)| self.order(a.cell, b.cell));
        let branches = |lottery| leaves(lottery).map(|leaf| &leaf.branch).collect::<Vec<_>>();
        let by_branches = || if a == b { Ordering::Equal } else { by_text(&branches(a), &branches(b)) };
        cells.find(|order| order.is_ne()).unwrap_or_else(by_branches).then(a.cmp(&b))
    }

    /// The lottery of a call.
    #[inline]
    pub(super) fn call(&mut self, call: &[u32]) -> Result<u32, Stop> {
        match self.calls.find(call) {
            Some(known) => Ok(self.results[known as usize]),
            None => {
                self.tabulate(call).map_err(|halt| self.instance.facts.stop(HANDLERS[call[0] as usize], halt))
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let values = self.locals.bytes() + self.messages.bytes() + self.cells.bytes() + 8 * self.hashes.len();
        let results = self.calls.bytes() + 4 * self.results.len() + 3 * self.contents.bytes();
        values + results + size_of_val(&self.leaves[..]) + self.branches.bytes()
    }

    #[inline(never)]
    fn tabulate(&mut self, call: &[u32]) -> Result<u32, Halt> {
        let (mut tape, mut found) = (std::mem::take(&mut self.tape), Vec::new());
        let tried = tape.each_way(&mut found, |tape| self.try_way(call, tape), |&(cell, _)| cell);
        self.tape = tape;
        let (only_chance, roundings) = tried?;
        self.roundings = self.roundings.max(roundings);
        found
            .sort_by(|a, b| a.1.picks.iter().map(|pick| pick.way).cmp(b.1.picks.iter().map(|pick| pick.way)));
        let mut content: SmallVec<[u64; 16]> = smallvec![only_chance.into()];
        for &((_, sent), Branch { probability, count, ref picks, .. }) in &found {
            content.extend([sent.into(), probability.to_bits(), count, picks.len() as u64]);
            content.extend(picks.iter().flat_map(Pick::words));
            if call[0] == RECEIVE {
                picks.iter().for_each(|pick| self.forks[usize::from(!pick.is_coin())] = true);
            }
        }
        let (lottery, is_new) = self.contents.insert(&content);
        if is_new {
            let first = self.leaves.len() as u32;
            for ((cell, sent), branch) in found {
                let is_input = branch.picks.iter().any(Pick::is_input);
                let number = if is_input { Branches::PLAIN } else { self.branches.number(branch.clone()) };
                self.leaves.push(Leaf { cell, sent, branch, number });
            }
            self.lotteries.push(Lottery { leaves: first..self.leaves.len() as u32, only_chance });
        }
        if !self.instance.wiring.is_broadcast() || self.results.len() < MAX_HEARD {
            self.calls.insert(call);
            self.results.push(lottery);
        }
        Ok(lottery)
    }

    /// Runs a call twice on the tape's picks. Gives its cell, sorted and not, and its branch.
    fn try_way(&mut self, call: &[u32], tape: &mut Tape) -> Result<((u32, u32), Branch), Halt> {
        let (instance @ Networked { protocol, built_in, wiring, .. }, erasing) =
            (self.instance, self.is_erasing());
        let (local, sent, counts) = if call[0] < WAKE {
            let initial = |chooser: &mut Chooser| match call[0] {
                HUB => protocol.initial_hub(&mut Start::new(chooser, true)),
                _ => protocol
                    .initial(instance.identities.then_some(call[2] as usize), &mut Start::new(chooser, true)),
            };
            (tape.run_twice(erasing, initial)?, Vec::new(), SmallVec::new())
        } else {
            let before = &self.locals.all()[call[2] as usize];
            let (after, touches) =
                tape.run_twice(erasing, |chooser| self.handle(call, before.clone(), chooser))?;
            if erasing && call[0] == ROUND && call.len() == 3 && host::may_be_equal(before, &after.0) {
                let tagged = host::tagged(before);
                let copy = tagged.clone();
                let traced = tape.run(erasing, |chooser| self.handle(call, copy, chooser))?.0.0;
                self.hides_changes |= touches || !host::is_untouched(&tagged, &traced);
            }
            after
        };
        let count = match self.reductions.measure {
            Measure::Counter(0) => sent.len() as u64 * wiring.copies(),
            Measure::Counter(index) if index >= *built_in && call[0] >= WAKE => counts[index],
            _ => 0,
        };
        let mut words: SmallVec<[u32; 8]> = smallvec![self.locals.number(&local)];
        words.extend(sent.iter().flat_map(|(port, message)| [*port, self.messages.number(message)]));
        let sent = self.cell(&words);
        let cell = if words.len() > 3 { self.sorted_cell(&mut words) } else { sent };
        Ok(((cell, sent), tape.branch(true, count, &mut self.gaps)))
    }

    /// Runs a handler. Also says whether it may have changed payloads that the engine cannot trace.
    fn handle(&self, call: &[u32], mut local: N::Local, chooser: &mut Chooser) -> (Handled<N>, bool) {
        let (Networked { protocol, facts, built_in, wiring, .. }, messages) =
            (self.instance, self.messages.all());
        let (inbox, mut sent, mut counts) = (
            call[3..].as_chunks::<2>().0,
            Vec::new(),
            SmallVec::<[u64; 4]>::from_elem(0, facts.counters.len()),
        );
        let step = Step::new(chooser, &facts.counters[*built_in..], &mut counts[*built_in..]);
        let step = &mut NodeStep::new(step, call[1] as usize, &mut sent);
        match call[0] {
            WAKE => protocol.wake(&mut local, step),
            RECEIVE => protocol.receive(&mut local, call[3] as usize, &messages[call[4] as usize], step),
            _ if wiring.is_broadcast() => {
                protocol.round(&mut local, &Inbox::heard(Census::grouped(messages, inbox, &[])), step);
            }
            _ => {
                let (ports, messages): (Vec<_>, Vec<_>) =
                    inbox.iter().map(|&[port, message]| (port, messages[message as usize].clone())).unzip();
                protocol.round(&mut local, &Inbox::by_port(&ports, &messages), step);
            }
        }
        let touches = step.touches_payloads;
        ((local, sent, counts), touches)
    }
}

/// A node's memory after a handler, what it sent, and what it counted.
type Handled<N> = (<N as Network>::Local, Vec<(u32, <N as Network>::Message)>, SmallVec<[u64; 4]>);

/// Orders values whose hashes agree.
#[cold]
fn by_text(a: &impl std::fmt::Debug, b: &impl std::fmt::Debug) -> Ordering {
    format!("{a:?}").cmp(&format!("{b:?}"))
}
