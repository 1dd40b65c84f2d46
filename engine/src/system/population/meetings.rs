//! The results of `meet` for each pair of local states, and a census that changes by them.

use super::{Agents, Meeting};
use crate::interner::table_bytes;
use crate::system::shared::Table;
use crate::system::{Branch, Measure, Payloads, Pick, Reductions, Stop};
use crate::{Error, Limits};
use conclave_model::{Census, Population};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// The numbers of an initiator's state and of a responder's.
pub(super) type Pair = [u32; 2];

/// One result of a meeting.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub(super) after: Pair,
    pub(super) branch: u32,
}

pub(super) struct Meetings<'a, P: Population> {
    /// Its `locals` number the states.
    pub(super) table: Table<'a, Meeting<P>>,
    pub(super) outcomes: Vec<Outcome>,
    known: FxHashMap<Pair, Range<u32>>,
    /// The pair whose meeting failed.
    failed: Option<Pair>,
    /// The most bytes to hold. An explorer counts them itself.
    pub(super) room: usize,
}

impl<'a, P: Population> Meetings<'a, P> {
    pub(super) fn new(instance: &'a Agents<P>, reductions: Reductions) -> Self {
        let table = Table::new(&instance.meeting, reductions);
        Self { table, outcomes: Vec::new(), known: FxHashMap::default(), failed: None, room: usize::MAX }
    }

    /// For real runs, on one of several threads.
    pub(super) fn unreduced(instance: &'a Agents<P>, measure: Measure, limits: Limits) -> Self {
        let (lazy_inputs, one_order, rotation, drops_rare, timing_only) = Default::default();
        let reductions = Reductions {
            payloads: Payloads::Kept,
            lazy_inputs,
            one_order,
            rotation,
            drops_rare,
            timing_only,
            measure,
        };
        Self {
            room: limits.bytes() as usize / rayon::current_num_threads(),
            ..Self::new(instance, reductions)
        }
    }

    /// The indexes in `outcomes` of a meeting's results, in the order of their picks. An idle one has none.
    #[inline]
    pub(super) fn meet(&mut self, pair: Pair) -> Result<Range<usize>, Stop> {
        let found = match self.known.get(&pair) {
            Some(found) => found.clone(),
            None => self.tabulate(pair)?,
        };
        Ok(found.start as usize..found.end as usize)
    }

    /// The results of a meeting that has been worked out.
    pub(super) fn known(&self, pair: Pair) -> &[Outcome] {
        self.known.get(&pair).map_or(&[], |found| &self.outcomes[found.start as usize..found.end as usize])
    }

    #[inline(never)]
    fn tabulate(&mut self, pair: Pair) -> Result<Range<u32>, Stop> {
        if self.bytes() > self.room {
            self.make_room()?;
        }
        let (table, first) = (&mut self.table, self.outcomes.len());
        let responder = table.shareds.number(&table.locals.all()[pair[1] as usize]);
        for leaf in table.visit(pair[0], responder).inspect_err(|_| self.failed = Some(pair))? {
            let leaf = table.leaves[leaf as usize];
            let after = [leaf.local, table.locals.number(&table.shareds.all()[leaf.shared as usize])];
            self.outcomes.push(Outcome { after, branch: leaf.branch });
        }
        let ways = |outcome: &Outcome| {
            table.branches.list()[outcome.branch as usize].picks.iter().map(|pick| pick.way)
        };
        self.outcomes[first..].sort_by(|a, b| ways(a).cmp(ways(b)));
        self.known.insert(pair, first as u32..self.outcomes.len() as u32);
        Ok(first as u32..self.outcomes.len() as u32)
    }

    /// Forgets the results, which can be worked out again. The states must stay.
    fn make_room(&mut self) -> crate::Result<()> {
        self.table.clear();
        (self.outcomes, self.known) = Default::default();
        if self.bytes() > self.room - self.room / 8 {
            let (name, growth) = (self.table.instance.facts.name, self.growth());
            let what = format!(
                "a run of `{name}` outgrew its share of the memory: {growth}. If the states are finite, raise --memory."
            );
            return Err(Error::Limit(what));
        }
        Ok(())
    }

    /// The meeting that failed, with its picks up to there.
    pub(super) fn take_failure(&mut self) -> Option<(Pair, Vec<Pick>)> {
        self.failed.take().map(|pair| (pair, self.table.tape.picks.clone()))
    }

    /// Whether the meeting can change the census. A swap does not.
    #[inline]
    pub(super) fn is_productive(&mut self, pair @ [a, b]: Pair) -> Result<bool, Stop> {
        let found = self.meet(pair)?;
        Ok(self.outcomes[found].iter().any(|outcome| outcome.after != pair && outcome.after != [b, a]))
    }

    #[inline]
    pub(super) fn branch(&self, outcome: Outcome) -> &Branch {
        &self.table.branches.list()[outcome.branch as usize]
    }

    /// The numbers of the states in a start's census.
    pub(super) fn number(&mut self, census: &[(P::Local, u64)]) -> Vec<(u32, u64)> {
        census.iter().map(|(local, count)| (self.table.locals.number(local), *count)).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        self.table.bytes()
            + size_of_val(&self.outcomes[..])
            + table_bytes(self.known.len(), self.known.capacity(), 16)
    }

    pub(super) fn growth(&self) -> String {
        match self.table.locals.all().len() {
            ..256 => "few values occur, but in too many combinations".into(),
            _ => self.table.locals.growth("an agent's memory"),
        }
    }
}

/// How many agents are in each state.
#[derive(Clone, Default)]
pub(super) struct Counts {
    /// By the number of the state.
    counts: Vec<u64>,
    /// The states that have an agent, in an order that follows from the run alone. Until it is
    /// [tidied](Self::tidy), it also has those that have lost their last.
    pub(super) present: Vec<u32>,
    is_listed: Vec<bool>,
    /// A pair that could change the census when last asked.
    productive: Option<Pair>,
}

impl Counts {
    pub(super) fn of(census: &[(u32, u64)]) -> Self {
        let mut counts = Self::default();
        census.iter().for_each(|&(state, count)| counts.add(state, count));
        counts
    }

    /// The count of a state that has been present.
    #[inline]
    pub(super) fn get(&self, state: u32) -> u64 {
        self.counts[state as usize]
    }

    #[inline]
    pub(super) fn add(&mut self, state: u32, count: u64) {
        if self.is_listed.get(state as usize) != Some(&true) {
            self.counts.resize(self.counts.len().max(state as usize + 1), 0);
            self.is_listed.resize(self.counts.len(), false);
            self.is_listed[state as usize] = true;
            self.present.push(state);
        }
        self.counts[state as usize] += count;
    }

    #[inline]
    pub(super) fn remove(&mut self, state: u32, count: u64) {
        self.counts[state as usize] -= count;
    }

    #[inline]
    pub(super) fn tidy(&mut self) {
        self.present.retain(|&state| {
            self.is_listed[state as usize] = self.counts[state as usize] > 0;
            self.is_listed[state as usize]
        });
    }

    /// Takes out the agent at this place in the order of the states, and gives its state.
    #[inline]
    pub(super) fn take(&mut self, mut place: u64) -> u32 {
        let found = self.present.iter().find(|&&state| {
            let is_here = place < self.counts[state as usize];
            place = place.wrapping_sub(self.counts[state as usize]);
            is_here
        });
        let state = *found.expect("the place is below the sum of the counts");
        self.remove(state, 1);
        state
    }

    /// Every ordered pair of states that two different agents have.
    #[inline]
    pub(super) fn pairs(&self) -> impl Iterator<Item = Pair> {
        let all = self.present.iter().flat_map(|&a| self.present.iter().map(move |&b| [a, b]));
        all.filter(|&pair| self.has(pair))
    }

    #[inline]
    fn has(&self, [a, b]: Pair) -> bool {
        self.get(a) > 0 && self.get(b) > u64::from(a == b)
    }

    /// A pair that can change the census, unless it is silent.
    #[inline]
    pub(super) fn productive<P: Population>(
        &mut self,
        meetings: &mut Meetings<P>,
    ) -> Result<Option<Pair>, Stop> {
        if self.productive.is_none_or(|pair| !self.has(pair)) {
            let test = |pair| meetings.is_productive(pair).map(|is| is.then_some(pair)).transpose();
            let found = self.pairs().find_map(test).transpose()?;
            self.productive = found;
        }
        Ok(self.productive)
    }

    /// Shows `look` the census. A count that is too large for one group takes several.
    pub(super) fn view<L, T>(&self, states: &[L], look: impl FnOnce(&Census<L>) -> T) -> T {
        let groups = self.present.iter().flat_map(|&state| {
            let (count, most) = (self.get(state), u64::from(u32::MAX));
            (0..count.div_ceil(most)).map(move |part| [state, (count - part * most).min(most) as u32])
        });
        look(&Census::grouped(states, &groups.collect::<smallvec::SmallVec<[_; 8]>>(), &[]))
    }

    /// Each state's name, with its count.
    pub(super) fn named<L: std::fmt::Debug>(&self, states: &[L]) -> Vec<(String, u64)> {
        let held = self.present.iter().filter(|&&state| self.get(state) > 0);
        held.map(|&state| (format!("{:?}", states[state as usize]), self.get(state))).collect()
    }
}
