//! Explores a protocol breadth first, keeping real states only on the frontier.

use super::cursor::{Cursor, Lens, Trial};
use super::{Entrance, EventGraph, Form, Links, Node, Origin, Room};
use crate::analysis::verify::Verified;
use crate::interner::Interner;
use crate::schedule::Random;
use crate::{Error, Progress, Protocol, Result, Start, Unknowns, View};
use hashbrown::HashTable;
use rand::{RngExt, SeedableRng};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// On a stretch with no alternative, only one node in this many is remembered. A move back into
/// the stretch then repeats a few nodes, which changes no run.
const REMEMBER_EVERY: Node = 64;
const PROBES: u64 = 2;
/// Starts are explored in batches, so that they never all wait at once.
const BATCH: usize = 4096;
/// What the analyses keep for each node, beside the graph.
const BYTES_A_NODE: usize = 11;

/// A protocol whose event graph can be built. Every [`Protocol`] is one.
pub trait Graphed: Verified {
    /// Whether the protocol declares a view.
    fn has_view(&self) -> bool;

    /// The graph, with its view not yet checked, and the work that it took.
    fn explore(&self, name: &str, n: usize, room: Room, progress: &dyn Progress)
    -> Result<(EventGraph, u64)>;

    /// A real start at `origin`, with varied intentions if the view allows.
    fn entrance(&self, n: usize, origin: &Origin) -> Entrance;
}

impl<P: Protocol> Graphed for P {
    fn has_view(&self) -> bool {
        P::VIEW != View::None
    }

    fn explore(
        &self,
        name: &str,
        n: usize,
        room: Room,
        progress: &dyn Progress,
    ) -> Result<(EventGraph, u64)> {
        let store = Store { name, n, room, progress, work: 0, next_check: 0, nodes: Nodes::default() };
        let mut builder = Builder { lens: Lens::new(self), queue: VecDeque::new(), key: Vec::new(), store };
        let origins = builder.enter_starts()?;
        let probes = if self.has_view() { builder.probes(&origins)? } else { Vec::new() };
        builder.drain(true)?;
        let Store { nodes: Nodes { forms, links, .. }, work, .. } = builder.store;
        Ok((EventGraph { n, viewed: self.has_view(), origins, forms: forms.into(), links, probes }, work))
    }

    fn entrance(&self, n: usize, origin: &Origin) -> Entrance {
        let mut lens = Lens::new(self);
        let plain = match representatives(self) {
            Some(mut starts) => starts.swap_remove(origin.start as usize).0,
            None => self.unknowns().nth(n, origin.start),
        };
        let varied = Start { intentions: seeded_start(self.unknowns(), n, 0).intentions, ..plain.clone() };
        let [plain, varied] = [plain, varied].map(|start| {
            let (cursor, mut key) = (Cursor::new(&mut lens, self.initial(&start)), Vec::new());
            cursor.key(&mut lens, &mut key);
            (key, Entrance { classes: cursor.classes(&mut lens), start })
        });
        if varied.0 == plain.0 { varied.1 } else { plain.1 }
    }
}

/// Representatives mean nothing without a view.
fn representatives<P: Protocol>(protocol: &P) -> Option<Vec<(Start, f64)>> {
    protocol.representatives().filter(|_| protocol.has_view())
}

/// A random start that follows from `seed` alone.
pub(crate) fn seeded_start(unknowns: Unknowns, n: usize, seed: u64) -> Start {
    let mut random = Random::seed_from_u64(seed);
    unknowns.draw(n, |limit| random.random_range(0..limit))
}

struct Builder<'a, P: Protocol> {
    lens: Lens<'a, P>,
    /// The states of the nodes that have a number but no links yet, in order.
    queue: VecDeque<Cursor<P>>,
    key: Vec<u32>,
    store: Store<'a>,
}

impl<P: Protocol> Builder<'_, P> {
    fn enter_starts(&mut self) -> Result<Vec<Origin>> {
        let (protocol, n) = (self.lens.protocol, self.store.n);
        let (listed, unknowns) = (representatives(protocol), protocol.unknowns());
        let count = listed.as_ref().map_or(unknowns.count(n), |starts| Some(starts.len() as u64));
        let count = count.filter(|&count| count / 1_000_000 < self.store.room.work).ok_or_else(|| {
            Error::Limit(format!("there are too many starts at n = {n} to try each. Give the protocol a view and representatives."))
        })?;
        let (mut origins, mut places) = (Vec::new(), FxHashMap::default());
        for index in 0..count {
            let (start, weight) = match &listed {
                Some(starts) => starts[index as usize].clone(),
                None => (unknowns.nth(n, index), 1.0 / count as f64),
            };
            let cursor = Cursor::new(&mut self.lens, protocol.initial(&start));
            let node = self.reach(cursor, true);
            let place = *places.entry(node).or_insert_with(|| {
                origins.push(Origin { node, weight: 0.0, start: index });
                origins.len() - 1
            });
            origins[place].weight += weight;
            self.charge(true)?;
            if self.queue.len() >= BATCH {
                self.drain(false)?;
            }
        }
        Ok(origins)
    }

    fn probes(&mut self, origins: &[Origin]) -> Result<Vec<(Entrance, Node)>> {
        let probe = |seed| {
            let (protocol, n) = (self.lens.protocol, self.store.n);
            let start = seeded_start(protocol.unknowns(), n, seed);
            let cursor = Cursor::new(&mut self.lens, protocol.initial(&start));
            cursor.key(&mut self.lens, &mut self.key);
            match self
                .store
                .nodes
                .find(&self.key)
                .filter(|&node| origins.iter().any(|origin| origin.node == node))
            {
                Some(node) => Ok((Entrance { classes: cursor.classes(&mut self.lens), start }, node)),
                None => Err(super::walk::false_view(
                    self.store.name,
                    &start,
                    Default::default(),
                    "no representative stands for this start",
                )),
            }
        };
        (1..=PROBES).map(probe).collect()
    }

    /// The node of `cursor`, which joins the queue if it is new.
    #[inline]
    fn reach(&mut self, cursor: Cursor<P>, remember: bool) -> Node {
        cursor.key(&mut self.lens, &mut self.key);
        let nodes = &mut self.store.nodes;
        nodes.find(&self.key).unwrap_or_else(|| {
            let node = (nodes.links.len() + nodes.open + self.queue.len()) as Node;
            if remember || node.is_multiple_of(REMEMBER_EVERY) {
                nodes.keys.insert(&self.key);
                nodes.remembered.push(node);
            }
            self.queue.push_back(cursor);
            node
        })
    }

    fn drain(&mut self, may_forget: bool) -> Result<()> {
        let protocol = self.lens.protocol;
        let (mut form, mut trials, mut targets) = (Form::default(), Vec::new(), Vec::new());
        while let Some(mut cursor) = self.queue.pop_front() {
            self.store.nodes.open = 1;
            form.counts.clear();
            form.counts.extend(cursor.counts());
            form.moves.clear();
            form.finished = protocol.finished(&cursor.state);
            targets.clear();
            if !form.finished {
                cursor.trials(protocol, &mut trials);
            }
            let remember = !(may_forget && protocol.has_view() && trials.len() == 1 && self.queue.is_empty());
            let last = trials.pop();
            for trial in trials.drain(..) {
                let mut branch = cursor.clone();
                self.apply(&mut branch, trial, &mut form)?;
                targets.push(self.reach(branch, true));
                self.charge(true)?;
            }
            if let Some(trial) = last {
                self.apply(&mut cursor, trial, &mut form)?;
                targets.push(self.reach(cursor, remember));
                self.charge(P::VIEW != View::Local)?;
            }
            self.store.nodes.close(&form, &targets);
        }
        Ok(())
    }

    #[inline]
    fn apply(&mut self, cursor: &mut Cursor<P>, trial: Trial<P>, form: &mut Form) -> Result<()> {
        let step = cursor.apply(&mut self.lens, trial);
        if P::VIEW == View::Shared && !cursor.follows(form, &step) {
            let Store { name, n, .. } = self.store;
            let what = format!(
                "the view of `{name}` is wrong at n = {n}: a move splits a class of idle processes. `verify` can show how."
            );
            return Err(Error::Misbehaved { what, witness: None });
        }
        form.moves.push(step);
        Ok(())
    }

    #[inline]
    fn charge(&mut self, touches_everybody: bool) -> Result<()> {
        let store = &mut self.store;
        store.work += 1 + if touches_everybody { store.n as u64 / 64 } else { 0 };
        if store.work < store.next_check {
            return Ok(());
        }
        let state = size_of::<Cursor<P>>() + store.n * (size_of::<P::Local>() + 12);
        store.check(self.lens.bytes() + self.queue.len() * state)
    }
}

/// The part of the builder that knows no protocol's types.
struct Store<'a> {
    name: &'a str,
    n: usize,
    room: Room,
    progress: &'a dyn Progress,
    work: u64,
    next_check: u64,
    nodes: Nodes,
}

impl Store<'_> {
    fn check(&mut self, state_bytes: usize) -> Result<()> {
        self.next_check = self.work + (1 << 14);
        let nodes = &self.nodes;
        let count = nodes.links.len();
        self.progress
            .status(&format!("event graph: {count} nodes, {} million units of work", self.work / 1_000_000));
        let bytes =
            state_bytes + nodes.keys.bytes() + nodes.form_bytes + nodes.links.bytes() + count * BYTES_A_NODE;
        let limit = if bytes as u64 >> 20 >= self.room.memory || nodes.links.bytes() > Links::MAX_BYTES {
            format!("{} MiB", self.room.memory)
        } else if self.work / 1_000_000 >= self.room.work {
            format!("{} million units of work", self.room.work)
        } else {
            return Ok(());
        };
        Err(Error::Limit(format!(
            "the event graph at n = {} outgrew the limit of {limit} at {count} nodes. Its states may be \
             unbounded, or need a view that merges more of them.",
            self.n
        )))
    }
}

#[derive(Default)]
struct Nodes {
    keys: Interner<u32>,
    /// The node of each key.
    remembered: Vec<Node>,
    /// 1 while a node is out of the queue and not yet linked.
    open: usize,
    links: Links,
    forms: Vec<Form>,
    form_table: HashTable<u32>,
    form_bytes: usize,
}

impl Nodes {
    fn find(&self, key: &[u32]) -> Option<Node> {
        self.keys.find(key).map(|number| self.remembered[number as usize])
    }

    fn close(&mut self, form: &Form, targets: &[Node]) {
        let forms = &mut self.forms;
        let hash = FxBuildHasher.hash_one(form);
        let known = self.form_table.find(hash, |&number| forms[number as usize] == *form).copied();
        let number = known.unwrap_or_else(|| {
            let number = forms.len() as u32;
            forms.push(form.clone());
            self.form_table.insert_unique(hash, number, |&old| FxBuildHasher.hash_one(&forms[old as usize]));
            let moves = form.moves.iter().map(|step| size_of_val(step) + 4 * step.renumbering.len());
            self.form_bytes += size_of::<Form>() + 4 * form.counts.len() + moves.sum::<usize>();
            number
        });
        self.links.push(number, targets);
        self.open = 0;
    }
}
