//! A run on the census, where there is no graph.
//!
//! A class falls asleep when its visit flips no coin and leaves even the payloads as they were, and all
//! wake when the shared memory changes. Classes stand in an order that follows from the run alone, so what
//! the tables hold from other runs changes nothing.

use super::classes::{Awake, Classes};
use super::table::Table;
use super::trail::{Edge, Trail};
use crate::schedule::{Random, Scheduler};
use crate::system::{End, Facts, Instance, Measure, Move, Pick, Renumbering, Starter, Terms, Visited, draw};
use rand::RngExt;
use std::hint::select_unpredictable;

/// With more classes, it is quicker to take every step in place.
const MAX_CLASSES: usize = 24;
/// A trail is given up once it has missed this much more often than it was hit, beyond its first three runs.
const PATIENCE: u64 = 1 << 15;
const VISITS_BETWEEN_REVIEWS: u64 = 1 << 12;

pub(super) struct Lumps<'a> {
    facts: &'a Facts,
    terms: &'a Terms,
    table: Table<'a>,
    /// With one, `groups` and `shared` are brought up to date only where it leaves off.
    trail: Option<Trail>,
    patience: u64,
    max_bytes: usize,
    /// Each class's local state and size.
    groups: Vec<[u32; 2]>,
    shared: u32,
    pub(super) run: Run,
    picks: Vec<Pick>,
    step: Move,
    words: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Run {
    awake: Awake,
    end: Option<End>,
    unmet: u64,
    /// A bit for each condition that looks at payloads, and so is not judged.
    unjudged: u64,
    pub(super) has_coins: bool,
    count: u64,
    visits: u64,
    moves: u64,
    /// The moves that were made with many processes awake.
    crowded: u64,
    moves_at_review: u64,
}

impl<'a> Lumps<'a> {
    /// One that keeps a [`Trail`] if it is for many runs, each of about so much `work`. `None` for another
    /// kind of protocol.
    pub(super) fn new(protocol: &'a dyn Instance, terms: &'a Terms, work: Option<u64>) -> Option<Self> {
        let (many, patience) = (work.is_some(), PATIENCE + 3 * work.unwrap_or(0));
        let share = terms.limits.bytes() as usize / 8 / rayon::current_num_threads();
        let (facts, table) = (protocol.facts(), Table::new(protocol.erased()?, terms.measure));
        let (trail, max_bytes) = (many.then(Trail::default), share.min(if many { 1 << 27 } else { 1 << 21 }));
        let (groups, shared, run, picks, step, words) = Default::default();
        Some(Self {
            facts,
            terms,
            table,
            trail,
            patience,
            max_bytes,
            groups,
            shared,
            run,
            picks,
            step,
            words,
        })
    }

    /// Goes to step 0 of another run, and writes each process's class.
    pub(super) fn restart(
        &mut self,
        unjudged: u64,
        starter: &mut Starter,
        classes: &mut Vec<u32>,
    ) -> Option<()> {
        self.groups.clear();
        (self.run, self.shared) =
            (Run { unjudged, ..Run::default() }, self.table.protocol.start(starter, classes)?);
        for alike in classes.chunk_by_mut(|a, b| a == b) {
            let class = self.find(alike[0]).or_else(|| self.add(alike[0]))?;
            self.groups[class][1] += alike.len() as u32;
            alike.fill(class as u32);
        }
        self.table.bytes = self.table.bytes.max(self.table.protocol.bytes());
        self.wake_all();
        self.judge()?;
        self.remember();
        Some(())
    }

    /// Whether most processes were asleep at enough of the moves so far.
    pub(super) fn is_sparse(&self) -> bool {
        4 * self.run.crowded <= 3 * self.run.moves
    }

    /// Whether this is likely to be quicker than the real run.
    pub(super) fn pays(&self) -> bool {
        let shared = self.trail.as_ref().map_or(self.shared, |trail| trail.words()[0]);
        self.is_sparse()
            || self.run.unjudged != 0
            || (self.facts.n > 32 && self.table.protocol.scans_census(shared))
    }

    #[inline]
    fn find(&self, local: u32) -> Option<usize> {
        self.groups.iter().position(|group| group[0] == local)
    }

    fn add(&mut self, local: u32) -> Option<usize> {
        self.groups.push([local, 0]);
        Some(self.groups.len() - 1).filter(|&class| class < MAX_CLASSES)
    }

    #[inline]
    fn wake_all(&mut self) {
        self.run.awake = Awake::of(self.facts.n as u32, (1 << self.groups.len()) - 1);
    }

    #[inline]
    fn sleep(&mut self, class: usize) {
        let Awake { members, mask, .. } = self.run.awake;
        self.run.awake = Awake::of(members - self.groups[class][1], mask & !(1 << class));
    }

    #[inline]
    fn is_idle(&self, class: usize, visited: Visited) -> bool {
        (visited.local, visited.shared, visited.count, visited.touches)
            == (self.groups[class][0], self.shared, 0, false)
    }

    /// Works a visit out. Says whether any class changes and whether it is a move, unless the run is lost.
    #[inline(always)]
    fn work_out(&mut self, class: usize, random: &mut Random, followed: bool) -> Option<(bool, bool)> {
        let before = (self.groups[class][0], self.shared);
        let visited = self.table.visit(before, &mut self.picks, |fork| draw(fork, random))?;
        let (turns, writes) = (visited.local != before.0, visited.shared != before.1);
        self.run.has_coins |= !self.picks.is_empty();
        if !turns && !writes {
            if self.picks.is_empty() && self.is_idle(class, visited) {
                self.sleep(class);
                if self.terms.scheduler != Scheduler::Uniform {
                    self.narrow();
                }
                return (self.run.awake.members > 0).then_some((false, false));
            } else if visited.touches && self.terms.measure == Measure::Moves {
                // Whether it is a move depends on the payloads, or on whom it wipes.
                return None;
            }
        }
        (self.shared, self.run.count) = (visited.shared, self.run.count.checked_add(visited.count)?);
        if turns || visited.wipes {
            self.reseat(class, visited, followed)?;
        }
        if writes {
            self.wake_all();
        }
        self.judge()?;
        Some((turns || visited.wipes, turns || writes))
    }

    /// Puts to sleep every class that is idle, if few processes are awake: one alone is found soonest.
    fn narrow(&mut self) {
        let is_worth_it = (2..=self.facts.n / 8).contains(&(self.run.awake.members as usize));
        for class in 0..if is_worth_it { self.groups.len() } else { 0 } {
            let mut picks = Vec::new();
            if self.is_awake(class as u32)
                && let Some(visited) =
                    self.table.visit((self.groups[class][0], self.shared), &mut picks, |_| 0)
                && picks.is_empty()
                && self.is_idle(class, visited)
            {
                self.sleep(class);
            }
        }
    }

    /// Takes the visitor out of `class`, and into that of its new state.
    #[inline(always)]
    fn reseat(&mut self, class: usize, Visited { local, wipes, .. }: Visited, followed: bool) -> Option<()> {
        self.groups[class][1] -= 1;
        let (mut mover, mut renumbering, is_emptied) =
            (self.find(local), Renumbering::None, self.groups[class][1] == 0);
        let mut wakes = wipes || (is_emptied && mover.is_some());
        if wakes {
            let (classes, table) = (self.groups.len(), self.regroup(wipes)?);
            renumbering = if followed { Renumbering::Table(table[..classes].into()) } else { renumbering };
            mover = self.find(local).or_else(|| self.add(local));
        } else if mover.is_none() && is_emptied {
            (mover, self.groups[class][0]) = (Some(class), local);
        } else if mover.is_none() {
            renumbering = Renumbering::Shift { removed: u32::MAX, inserted: self.groups.len() as u32 };
            (mover, wakes) = (self.add(local), true);
        }
        let mover = mover?;
        self.groups[mover][1] += 1;
        self.run.awake.members -= u32::from(!self.is_awake(mover as u32));
        if wakes {
            self.wake_all();
        }
        if followed {
            let (class, mover, classes_after) = (class as u32, mover as u32, self.groups.len() as u32);
            self.step = Move { class, mover, classes_after, branch: 0, renumbering };
        }
        Some(())
    }

    /// Drops the empty class, wipes the others if asked, and gives the new number of each.
    fn regroup(&mut self, wipes: bool) -> Option<[u32; MAX_CLASSES]> {
        let (mut table, mut kept) = ([0; MAX_CLASSES], 0);
        for (old, new) in table.iter_mut().enumerate().take(self.groups.len()) {
            let [local, count] = self.groups[old];
            if count == 0 {
                continue;
            }
            let local = if wipes { self.table.wipe(local)? } else { local };
            let class = self.groups[..kept].iter().position(|group| group[0] == local).unwrap_or(kept);
            if class == kept {
                (self.groups[class], kept) = ([local, 0], kept + 1);
            }
            self.groups[class][1] += count;
            *new = class as u32;
        }
        self.groups.truncate(kept);
        Some(table)
    }

    #[inline]
    fn judge(&mut self) -> Option<()> {
        let (finished, unmet) =
            self.table.protocol.judge(&self.groups, self.shared, &mut self.run.unjudged)?;
        if finished || unmet != 0 {
            (self.run.end, self.run.unmet, self.run.awake.members) =
                (End::of(self.facts, finished, unmet), unmet, 0);
        }
        Some(())
    }

    /// Keeps the tables within their memory, and puts the census on the trail. Says whether nothing was forgotten.
    #[inline]
    fn remember(&mut self) -> bool {
        let fits = self.table.bytes + self.trail.as_ref().map_or(0, Trail::bytes) <= self.max_bytes;
        if !fits {
            self.table.forget(&mut self.groups, &mut self.shared);
            self.trail =
                self.trail.take().filter(|trail| trail.hits > 4 * trail.misses).map(|_| Trail::default());
        }
        self.trail.take_if(|trail| trail.misses > self.patience + trail.hits);
        if let Some(trail) = &mut self.trail {
            let Run { awake, unjudged, .. } = self.run;
            self.words.clear();
            self.words.extend([
                self.shared,
                awake.mask,
                awake.members,
                unjudged as u32,
                (unjudged >> 32) as u32,
            ]);
            self.words.extend(self.groups.as_flattened());
            let sizes =
                self.groups.iter().enumerate().map(|(class, group)| group[1] * (awake.mask >> class & 1));
            trail.enter(&self.words, awake, sizes);
        }
        fits
    }

    /// A visit that is not on the trail.
    #[inline(always)]
    fn venture(&mut self, class: u32, random: &mut Random, followed: bool) -> Option<(bool, bool)> {
        let cell = self.trail.as_ref().map(|trail| {
            self.groups.clear();
            self.groups.extend(trail.words()[5..].as_chunks().0);
            self.shared = trail.words()[0];
            trail.cell(class)
        });
        let Run { count, unjudged, .. } = self.run;
        let (changes, is_move) = self.work_out(class as usize, random, followed || cell.is_some())?;
        let is_plain = self.picks.is_empty() && self.run.end.is_none() && unjudged == self.run.unjudged;
        if (cell.is_some() || self.table.bytes > self.max_bytes)
            && self.remember()
            && is_plain
            && let Ok(count) = u32::try_from(self.run.count - count)
            && let Some((trail, cell)) = self.trail.as_mut().zip(cell)
        {
            trail.link(cell, changes.then(|| self.step.clone()), is_move, count);
        }
        Some((changes, is_move))
    }

    /// Whether to go on: not if nothing seems to happen, or if little is saved.
    #[cold]
    fn review(&mut self) -> bool {
        std::mem::replace(&mut self.run.moves_at_review, self.run.moves) < self.run.moves && self.pays()
    }

    #[inline(always)]
    fn count_move(&mut self, is_move: bool, awake: u32) {
        self.run.moves += u64::from(is_move);
        self.run.crowded += u64::from(is_move & (4 * awake as usize > self.facts.n));
    }
}

impl Classes for Lumps<'_> {
    #[inline]
    fn awake(&self) -> Awake {
        self.run.awake
    }

    #[inline]
    fn is_awake(&self, class: u32) -> bool {
        self.run.awake.mask >> class & 1 == 1
    }

    #[inline(always)]
    fn draw(&mut self, random: &mut Random) -> u32 {
        if self.run.awake.mask.is_power_of_two() {
            return self.run.awake.first;
        }
        let (rank, mut passed) = (random.random_range(0..self.run.awake.members), 0);
        let is_before = |awake: u32| {
            passed += awake;
            u32::from(passed <= rank)
        };
        let awake =
            |(group, class): (&[u32; 2], u32)| select_unpredictable(self.is_awake(class), group[1], 0);
        match &self.trail {
            Some(trail) => trail.classes().map(is_before).sum(),
            None => self.groups.iter().zip(0..).map(awake).map(is_before).sum(),
        }
    }

    #[inline(always)]
    fn visit(&mut self, class: u32, random: &mut Random, followed: bool) -> Option<&Move> {
        self.picks.clear();
        self.run.visits += 1;
        let (awake, goes_on) = (
            self.run.awake.members,
            !self.run.visits.is_multiple_of(VISITS_BETWEEN_REVIEWS) || self.review(),
        );
        if goes_on
            && let Some((edge @ Edge { is_move, count, .. }, then)) =
                self.trail.as_mut().and_then(|trail| trail.follow(class))
        {
            let (count, overflows) = self.run.count.overflowing_add(count.into());
            (self.run.awake, self.run.count) = (if overflows { Awake::default() } else { then }, count);
            self.count_move(is_move, awake);
            return self.trail.as_ref()?.step(edge);
        }
        let Some((changes, is_move)) = goes_on.then(|| self.venture(class, random, followed)).flatten()
        else {
            self.run.awake.members = 0;
            return None;
        };
        self.count_move(is_move, awake);
        changes.then_some(&self.step)
    }

    fn picks(&self) -> &[Pick] {
        &self.picks
    }

    fn end(&self) -> Option<End> {
        self.run.end
    }

    fn count(&self) -> u64 {
        match (self.terms.measure, &self.run) {
            (Measure::Counter(_), run) => run.count,
            (measure, run) => run.end.unwrap_or(End::Capped).count(measure, (0, run.moves), &[], run.unmet),
        }
    }

    fn unjudged(&self) -> u64 {
        self.run.unjudged
    }
}
