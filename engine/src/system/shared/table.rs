//! The results of `visit`, worked out once for each pair of a local and a shared state.

use super::{SharedMemory, clear};
use crate::interner::table_bytes;
use crate::system::{Branch, Branches, Gaps, Measure, Payloads, Reductions, Stop, Tape, Values};
use conclave_model::host::{self, Halt};
use conclave_model::{Protocol, Step};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// One result of a visit.
#[derive(Clone, Copy)]
pub(crate) struct Leaf {
    pub(crate) local: u32,
    pub(crate) shared: u32,
    pub(crate) branch: u32,
    pub(crate) wipes: bool,
}

/// What one call of `visit` left.
#[derive(PartialEq)]
struct Visited<L, S> {
    memory: (L, S),
    count: u64,
    wipes: bool,
    touches_payloads: bool,
}

/// The places in [`Table::leaves`] of each visit's results.
#[derive(Default)]
struct Visits {
    /// By shared state, the first few local states with their places. Neighbours in a search have
    /// neighbouring numbers, so this misses the cache far less often than a hash table.
    near: Vec<[[u32; 3]; 3]>,
    far: FxHashMap<(u32, u32), Range<u32>>,
}

impl Visits {
    const VACANT: u32 = u32::MAX;

    #[inline]
    fn get(&self, local: u32, shared: u32) -> Option<Range<u32>> {
        match self
            .near
            .get(shared as usize)?
            .iter()
            .find(|entry| entry[0] == local || entry[0] == Self::VACANT)
        {
            Some(&[known, start, end]) => (known == local).then_some(start..end),
            None => self.far.get(&(local, shared)).cloned(),
        }
    }

    fn insert(&mut self, local: u32, shared: u32, leaves: Range<u32>) {
        self.near.resize(self.near.len().max(shared as usize + 1), [[Self::VACANT; 3]; 3]);
        match self.near[shared as usize].iter_mut().find(|entry| entry[0] == Self::VACANT) {
            Some(entry) => *entry = [local, leaves.start, leaves.end],
            None => _ = self.far.insert((local, shared), leaves),
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.near[..]) + table_bytes(self.far.len(), self.far.capacity(), 16)
    }
}

pub(crate) struct Table<'a, P: Protocol> {
    pub(crate) instance: &'a SharedMemory<P>,
    pub(crate) reductions: Reductions,
    pub(crate) locals: Values<P::Local>,
    pub(crate) shareds: Values<P::Shared>,
    pub(crate) branches: Branches,
    pub(crate) gaps: Gaps,
    /// The most roundings in the probability of one process's inputs.
    pub(crate) input_roundings: u32,
    /// The picks of the visit being worked out, which stay if it fails.
    pub(crate) tape: Tape,
    pub(crate) leaves: Vec<Leaf>,
    visits: Visits,
    wiped: FxHashMap<u32, u32>,
    counts: Vec<u64>,
    found: Vec<(Leaf, Branch)>,
}

impl<'a, P: Protocol> Table<'a, P> {
    pub(crate) fn new(instance: &'a SharedMemory<P>, reductions: Reductions) -> Self {
        let (locals, shareds, branches, gaps, tape, leaves, visits, wiped, found) = Default::default();
        let counts = vec![0; instance.facts.counters.len()];
        Self {
            instance,
            reductions,
            locals,
            shareds,
            branches,
            gaps,
            input_roundings: 0,
            tape,
            leaves,
            visits,
            wiped,
            counts,
            found,
        }
    }

    #[inline]
    pub(crate) fn is_erasing(&self) -> bool {
        self.reductions.payloads == Payloads::Erased
    }

    /// The indexes in `leaves` of a visit's results. There are none if it is idle however its coins fall.
    #[inline]
    pub(crate) fn visit(&mut self, local: u32, shared: u32) -> Result<Range<u32>, Stop> {
        match self.visits.get(local, shared) {
            Some(leaves) => Ok(leaves),
            None => self
                .tabulate(local, shared)
                .map_err(|halt| self.instance.facts.stop(self.instance.facts.kind.action(), halt)),
        }
    }

    #[inline]
    pub(super) fn results(&self, leaves: Range<u32>) -> &[Leaf] {
        &self.leaves[leaves.start as usize..leaves.end as usize]
    }

    /// What a wipe makes of a local state.
    pub(crate) fn wipe(&mut self, local: u32) -> Result<u32, Stop> {
        if let Some(&wiped) = self.wiped.get(&local) {
            return Ok(wiped);
        }
        let wiped = Tape::default().run_twice(self.is_erasing(), |_| {
            let mut wiped = self.locals.all()[local as usize].clone();
            self.instance.protocol.wipe(&mut wiped);
            wiped
        });
        let wiped = self.locals.number(&wiped.map_err(|halt| self.instance.facts.stop("wipe", halt))?);
        self.wiped.insert(local, wiped);
        Ok(wiped)
    }

    pub(crate) fn bytes(&self) -> usize {
        let visits = self.visits.bytes() + size_of_val(&self.leaves[..]);
        self.locals.bytes() + self.shareds.bytes() + self.branches.bytes() + visits + 32 * self.wiped.len()
    }

    /// Forgets every result, but no value.
    pub(crate) fn clear(&mut self) {
        self.visits.near.clear();
        self.visits.far.clear();
        self.leaves.clear();
        self.wiped.clear();
    }

    #[inline(never)]
    fn tabulate(&mut self, local: u32, shared: u32) -> Result<Range<u32>, Halt> {
        let (mut tape, mut found) = (std::mem::take(&mut self.tape), std::mem::take(&mut self.found));
        let key = |leaf: &Leaf| (leaf.local, leaf.shared, leaf.wipes);
        let tried = tape.each_way(&mut found, |tape| self.try_way(local, shared, tape), key);
        (self.tape, self.found) = (tape, found);
        let (_, roundings) = tried?;
        if self.found.iter().all(|(leaf, branch)| !branch.changes && branch.count == 0 && !leaf.wipes) {
            self.found.clear();
        }
        self.gaps.roundings = self.gaps.roundings.max(roundings);
        let first = self.leaves.len() as u32;
        let number = |(leaf, branch)| Leaf { branch: self.branches.number(branch), ..leaf };
        self.leaves.extend(self.found.drain(..).map(number));
        let leaves = first..self.leaves.len() as u32;
        self.visits.insert(local, shared, leaves.clone());
        Ok(leaves)
    }

    /// Runs the visit twice on the tape's picks. If it changes nothing, the second run traces the payloads.
    #[inline]
    fn try_way(&mut self, local: u32, shared: u32, tape: &mut Tape) -> Result<(Leaf, Branch), Halt> {
        let (SharedMemory { protocol, facts, .. }, erasing) = (self.instance, self.is_erasing());
        let before = (self.locals.all()[local as usize].clone(), self.shareds.all()[shared as usize].clone());
        let (counts, measure) = (&mut self.counts, self.reductions.measure);
        let mut run = |mut memory: (P::Local, P::Shared)| {
            clear(counts);
            let (wipes, touches_payloads) = tape.run(erasing, |chooser| {
                let mut step = Step::new(chooser, &facts.counters, counts);
                protocol.visit(&mut memory.0, &mut memory.1, &mut step);
                (step.wipes, step.touches_payloads)
            })?;
            let count = if let Measure::Counter(index) = measure { counts[index] } else { 0 };
            Ok((Visited { memory, count, wipes, touches_payloads }, tape.picks.len()))
        };
        let first = run(before.clone())?;
        let keeps = (first.0.memory.0 == before.0, first.0.memory.1 == before.1);
        let tagged = (keeps == (true, true)).then(|| host::tagged(&before));
        // A known payload in place of an erased one may be the same value.
        self.gaps.hidden_moves |= tagged.is_none() && host::may_be_equal(&first.0.memory, &before);
        let second = run(tagged.clone().unwrap_or(before))?;
        if first != second {
            return Err(Tape::two_results());
        }
        let Visited { memory, count, wipes, touches_payloads } = first.0;
        self.gaps.hidden_moves |= tagged.is_some_and(|tagged| {
            let wipes_blindly = wipes && self.reductions.payloads != Payloads::Kept;
            touches_payloads || wipes_blindly || !host::is_untouched(&tagged, &second.0.memory)
        });
        let local = if keeps.0 { local } else { self.locals.number(&memory.0) };
        let shared = if keeps.1 { shared } else { self.shareds.number(&memory.1) };
        let branch = tape.branch(keeps != (true, true), count, &mut self.gaps);
        Ok((Leaf { local, shared, branch: Branches::PLAIN, wipes }, branch))
    }
}
