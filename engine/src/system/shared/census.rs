//! The moves of a census.

use super::SharedMemory;
use super::merges::{Merges, give_up};
use super::starts::{Starts, UNCHOSEN};
use super::table::{Leaf, Table};
use crate::system::{
    Branch, Branches, Draft, Entrance, Expansion, Gaps, Memories, Move, Opaque, Pick, Reductions,
    Renumbering, Stop, System,
};
use conclave_model::host::{self, Halt};
use conclave_model::{Census, Protocol, When};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const NO_CLASS: u32 = u32::MAX;
/// Merging is given up if this many passes do not settle it.
const MOST_PASSES: u32 = 16;

pub(super) struct CensusSystem<'a, P: Protocol> {
    table: Table<'a, P>,
    starts: Starts,
    merges: Merges,
    passes: u32,
    /// Whether values were forgotten, so that the tables hold only a few of those met.
    has_forgotten: bool,
    /// The results of a first visit, by the unchosen class and the shared memory.
    first_visits: FxHashMap<(u32, u32), Vec<Leaf>>,
    first_visit_bytes: usize,
}

impl<'a, P: Protocol> CensusSystem<'a, P> {
    pub(super) fn new(instance: &'a SharedMemory<P>, reductions: Reductions) -> Self {
        let (starts, merges, passes, has_forgotten, first_visits) = Default::default();
        Self {
            table: Table::new(instance, reductions),
            starts,
            merges,
            passes,
            has_forgotten,
            first_visits,
            first_visit_bytes: 0,
        }
    }

    #[inline]
    fn judge(&mut self, shared: u32, groups: &[[u32; 2]], form: &mut Draft) -> Result<(), Stop> {
        let (table, mut unjudged) = (&self.table, self.table.gaps.unjudged);
        if self.merges.is_empty() {
            let census = Census::grouped(table.locals.all(), groups, &self.starts.sets);
            judge(table, &census, &table.shareds.all()[shared as usize], &mut unjudged, form)?;
        } else {
            let members = |&[local, _]: &[u32; 2]| match local.checked_sub(UNCHOSEN) {
                Some(cohort) => self.starts.sets[cohort as usize]
                    .iter()
                    .flat_map(|&one| self.merges.locals.members(one))
                    .collect(),
                None => self.merges.locals.members(local),
            };
            let sets: Vec<Vec<u32>> = groups.iter().map(members).collect();
            let merged: Vec<_> = groups.iter().zip(UNCHOSEN..).map(|(group, set)| [set, group[1]]).collect();
            let (census, mut verdicts) = (Census::grouped(table.locals.all(), &merged, &sets), None);
            for shared in self.merges.shareds.members(shared) {
                form.unmet = 0;
                match judge(table, &census, &table.shareds.all()[shared as usize], &mut unjudged, form) {
                    Ok(())
                        if *verdicts.get_or_insert((form.finished, form.unmet))
                            == (form.finished, form.unmet) => {}
                    Err(Stop::Inputs) if groups.iter().any(|group| group[0] >= UNCHOSEN) => {
                        return Err(Stop::Inputs);
                    }
                    _ => return Err(give_up(table)),
                }
            }
        }
        self.table.gaps.unjudged = unjudged;
        Ok(())
    }

    #[inline]
    fn visit(&mut self, state: &[u32], class: usize, into: &mut Expansion) -> Result<(), Stop> {
        let (shared, groups) = (state[0], state[1..].as_chunks::<2>().0);
        let (local, first) = (groups[class][0], into.ends.len());
        if local & UNCHOSEN != 0 {
            let leaves = self.first_visit(local, shared, class)?;
            return leaves.into_iter().try_for_each(|leaf| self.apply(groups, class, leaf, into));
        }
        let mut wipes = false;
        for index in
            self.merges.visit(&mut self.table, local, shared).map_err(|stop| self.blame(stop, class, &[]))?
        {
            let leaf = self.table.leaves[index as usize];
            wipes |= leaf.wipes;
            self.apply(groups, class, leaf, into)?;
        }
        let does_nothing = |step: &Move| {
            let branch = &self.table.branches.list()[step.branch as usize];
            !branch.changes && branch.count == 0
        };
        if wipes && into.form.moves[first..].iter().all(does_nothing) {
            into.truncate(first);
        }
        Ok(())
    }

    /// Chooses the visitor's inputs, and then visits. Even an idle visit is then a move of the census.
    fn first_visit(&mut self, cohort: u32, shared: u32, class: usize) -> Result<Vec<Leaf>, Stop> {
        if let Some(leaves) = self.first_visits.get(&(cohort, shared)) {
            return Ok(leaves.clone());
        }
        let mut found = Vec::new();
        for one in self.starts.cohorts[(cohort - UNCHOSEN) as usize].beginnings.clone() {
            let visit = self
                .merges
                .visit(&mut self.table, one.local, shared)
                .map_err(|stop| self.blame(stop, class, &one.picks))?;
            let mut leaves = self.table.results(visit).to_vec();
            let branches = &mut self.table.branches;
            if leaves.is_empty() {
                let idle = Branch { probability: 1.0, changes: false, count: 0, picks: Vec::new() };
                leaves.push(Leaf {
                    local: self.merges.locals.head(one.local),
                    shared,
                    branch: branches.number(idle),
                    wipes: false,
                });
            }
            for leaf in leaves {
                let then = &branches.list()[leaf.branch as usize];
                let (probability, picks) =
                    (one.probability * then.probability, [&one.picks[..], &then.picks].concat());
                found.push(Leaf { branch: branches.number(Branch { probability, picks, ..*then }), ..leaf });
            }
        }
        self.first_visit_bytes += 96 + size_of_val(&found[..]);
        self.first_visits.insert((cohort, shared), found.clone());
        Ok(found)
    }

    #[cold]
    fn blame(&self, stop: Stop, class: usize, inputs: &[Pick]) -> Stop {
        stop.blaming(class, &[inputs, &self.table.tape.picks].concat())
    }

    /// Adds the move in which a member of `class` comes to `leaf`.
    #[inline]
    fn apply(
        &mut self,
        groups: &[[u32; 2]],
        class: usize,
        leaf: Leaf,
        into: &mut Expansion,
    ) -> Result<(), Stop> {
        if leaf.wipes {
            return self.apply_wipe(groups, class, leaf, into);
        }
        apply(groups, class, leaf, into);
        Ok(())
    }

    fn apply_wipe(
        &mut self,
        groups: &[[u32; 2]],
        class: usize,
        leaf: Leaf,
        into: &mut Expansion,
    ) -> Result<(), Stop> {
        let mut others = SmallVec::<[_; 8]>::new();
        for (old, &[local, count]) in groups.iter().enumerate() {
            let count = count - u32::from(old == class);
            others.push([if count > 0 { self.wipe(local)? } else { local }, count]);
        }
        let mut branch = leaf.branch;
        if others.iter().zip(groups).any(|(after, before)| after[0] != before[0]) {
            let changing = Branch { changes: true, ..self.table.branches.list()[branch as usize].clone() };
            branch = self.table.branches.number(changing);
        }
        let mut after: SmallVec<[_; 8]> =
            others.iter().copied().chain([[leaf.local, 1]]).filter(|group| group[1] > 0).collect();
        after.sort_unstable();
        after.dedup_by(|later, first| {
            first[1] += if later[0] == first[0] { later[1] } else { 0 };
            later[0] == first[0]
        });
        let place = |local: u32| after.partition_point(|group| group[0] < local) as u32;
        into.words.push(leaf.shared);
        into.words.extend(after.as_flattened());
        let renumbering = Renumbering::Table(others.iter().map(|group| place(group[0])).collect());
        into.push(Move {
            class: class as u32,
            mover: place(leaf.local),
            classes_after: after.len() as u32,
            branch,
            renumbering,
        });
        Ok(())
    }

    /// Inputs can stay unchosen through a wipe only if it changes none of the states that they may give.
    fn wipe(&mut self, local: u32) -> Result<u32, Stop> {
        if local & UNCHOSEN == 0 {
            return self.merges.wipe(&mut self.table, local);
        }
        for &member in &self.starts.sets[(local - UNCHOSEN) as usize] {
            if self.merges.wipe(&mut self.table, member)? != self.merges.locals.head(member) {
                return Err(Stop::Inputs);
            }
        }
        Ok(local)
    }
}

/// Asks whether the run is over, and judges the conditions that are not `unjudged`.
#[inline]
pub(super) fn judge<P: Protocol>(
    table: &Table<P>,
    census: &Census<P::Local>,
    shared: &P::Shared,
    unjudged: &mut u64,
    form: &mut Draft,
) -> Result<(), Stop> {
    let (SharedMemory { protocol, properties, facts }, erasing) = (table.instance, table.is_erasing());
    let finished = host::call(erasing, || protocol.finished(census, shared));
    form.finished = finished.map_err(|halt| facts.stop("finished", halt))?;
    for (index, property) in properties.iter().enumerate() {
        if (form.finished || property.when == When::Always) && *unjudged >> index & 1 == 0 {
            match host::call(erasing, || (property.holds)(protocol, census, shared)) {
                Ok(holds) => form.unmet |= u64::from(!holds) << index,
                Err(Halt::Erased) => *unjudged |= 1 << index,
                Err(halt) => return Err(facts.stop(property.name, halt)),
            }
        }
    }
    Ok(())
}

/// Adds the move in which a member of `class` comes to `leaf`, which wipes nobody.
#[inline]
pub(super) fn apply(groups: &[[u32; 2]], class: usize, leaf: Leaf, into: &mut Expansion) {
    into.words.push(leaf.shared);
    let (from, mut mover, mut removed, mut inserted) = (into.words.len(), NO_CLASS, NO_CLASS, NO_CLASS);
    let place = |words: &Vec<u32>| ((words.len() - from) / 2) as u32;
    for (old, &[local, count]) in groups.iter().enumerate() {
        let mut count = count - u32::from(old == class);
        if mover == NO_CLASS && leaf.local <= local {
            mover = place(&into.words);
            if leaf.local == local {
                count += 1;
            } else {
                inserted = mover;
                into.words.extend([leaf.local, 1]);
            }
        }
        match count {
            0 => removed = old as u32,
            _ => into.words.extend([local, count]),
        }
    }
    if mover == NO_CLASS {
        (mover, inserted) = (place(&into.words), place(&into.words));
        into.words.extend([leaf.local, 1]);
    }
    let renumbering =
        if removed == inserted { Renumbering::None } else { Renumbering::Shift { removed, inserted } };
    let classes_after = place(&into.words);
    into.push(Move { class: class as u32, mover, classes_after, branch: leaf.branch, renumbering });
}

impl<P: Protocol> System for CensusSystem<'_, P> {
    fn start_count(&mut self) -> Result<f64, Stop> {
        self.starts.count(&mut self.table)
    }

    fn next_start(&mut self, state: &mut Vec<u32>) -> Result<Option<f64>, Stop> {
        self.starts.next(&mut self.table, state)
    }

    fn group_count(&mut self) -> Result<f64, Stop> {
        self.starts.group_count(&mut self.table)
    }

    fn select_group(&mut self, group: u64) {
        self.starts.select(group);
    }

    fn memories(&self) -> Option<&dyn Memories> {
        Some(self)
    }

    fn entrance(&self) -> Entrance {
        self.starts.entrance(self.table.instance.facts.n)
    }

    fn expand(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop> {
        let (groups, owned) =
            (state[1..].as_chunks::<2>().0, self.table.locals.owned + self.table.shareds.owned);
        into.form.counts.extend(groups.iter().map(|group| group[1]));
        let Merges { locals, shareds, is_stale, .. } = &self.merges;
        // A pass that is void only goes on to learn more, for which one member of each set will do.
        if *is_stale
            && (shareds.head(state[0]) != state[0]
                || groups.iter().any(|group| locals.head(group[0]) != group[0]))
        {
            return Ok(());
        }
        self.judge(state[0], groups, &mut into.form)?;
        for class in 0..if into.form.finished { 0 } else { groups.len() } {
            self.visit(state, class, into)?;
        }
        into.work += (self.table.locals.owned + self.table.shareds.owned - owned) as u64 / 256;
        Ok(())
    }

    fn follow_chain(
        &mut self,
        state: &[u32],
        most: usize,
        passed: &mut dyn FnMut(&Draft),
        into: &mut Expansion,
    ) {
        let is_chosen = state[1..].iter().step_by(2).all(|local| local & UNCHOSEN == 0);
        if self.table.reductions.timing_only && self.merges.is_empty() && is_chosen {
            self.table.gaps.hidden_moves = true;
            super::chain::follow(&mut self.table, state, most, passed, into);
        }
    }

    fn revise(&mut self) -> Result<bool, Stop> {
        if !self.merges.is_stale {
            return Ok(false);
        }
        (self.passes, self.table.gaps.hidden_moves) = (self.passes + 1, true);
        self.merges.refresh();
        self.starts.rewind();
        self.first_visits.clear();
        if self.passes < MOST_PASSES { Ok(true) } else { Err(give_up(&self.table)) }
    }

    fn branches(&self) -> &Branches {
        &self.table.branches
    }

    fn gaps(&self) -> Gaps {
        // A first visit may choose the inputs too.
        Gaps { roundings: self.table.gaps.roundings + self.table.input_roundings + 1, ..self.table.gaps }
    }

    fn bytes(&self) -> usize {
        self.table.bytes() + self.merges.bytes() + self.first_visit_bytes
    }

    fn growth(&self) -> String {
        let Table { locals, shareds, .. } = &self.table;
        match (locals.bytes(), shareds.bytes()) {
            (..0x4_0000, ..0x4_0000) if !self.has_forgotten => {
                "few values occur, but in too many combinations".into()
            }
            (local, shared) if local > shared => locals.growth("a process's own memory"),
            _ => shareds.growth("the shared memory"),
        }
    }

    fn mark(&mut self) {
        self.table.locals.mark();
        self.table.shareds.mark();
    }

    fn forget(&mut self, state: &mut [u32]) {
        if !self.merges.is_empty() {
            return;
        }
        self.has_forgotten = true;
        let (shared, groups) = state.split_at_mut(1);
        self.table.shareds.forget(shared.iter_mut());
        self.table.locals.forget(groups.iter_mut().step_by(2).filter(|local| **local & UNCHOSEN == 0));
        self.table.clear();
        self.first_visits.clear();
        self.first_visit_bytes = 0;
    }
}

impl<P: Protocol> Memories for CensusSystem<'_, P> {
    fn cohorts(&self) -> Vec<u32> {
        let mut cohorts = vec![0; self.table.instance.facts.n];
        for (cohort, index) in self.starts.cohorts.iter().zip(0..) {
            cohort.members.iter().for_each(|&who| cohorts[who] = index);
        }
        cohorts
    }

    fn local(&self, state: &[u32], class: u32) -> u32 {
        state[1 + 2 * class as usize]
    }

    fn private(&self, local: u32) -> Result<Opaque, Stop> {
        let SharedMemory { protocol, facts, .. } = self.table.instance;
        let private = || Opaque::new(protocol.private(&self.table.locals.all()[local as usize]));
        host::call(self.table.is_erasing(), private).map_err(|halt| facts.stop("private", halt))
    }
}
