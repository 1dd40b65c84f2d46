//! The moves of a census. Its words are each local state's number and count, in order.

use super::Agents;
use super::agents::Members;
use super::meetings::{Counts, Meetings, Outcome, Pair};
use crate::Error;
use crate::run::Witness;
use crate::system::{
    Action, Branches, Entrance, Expansion, Gaps, Instance, Move, Payloads, Reductions, Stop, System, Tape,
};
use conclave_model::{Census, Population, Start, host};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::cmp::Ordering;
use std::hash::BuildHasher;

/// The most agents whose ordered pairs a form can count.
const MAX_EXPLORED: usize = 65_535;
/// The most states in one census, whose moves take room in proportion to the cube of that.
const MAX_STATES: usize = 128;

pub(super) struct PairSystem<'a, P: Population> {
    instance: &'a Agents<P>,
    meetings: Meetings<'a, P>,
    /// The picks of the start that was listed last.
    tape: Tape,
    /// Whether there was such a start. `None` before the first.
    started: Option<bool>,
    /// Its census, in the protocol's order.
    start: Vec<(u32, u64)>,
    /// A hash of each local state.
    hashes: Vec<u64>,
}

/// The classes of a census, in order, each with its number of ordered pairs of agents.
fn classes(state: &[u32]) -> impl Iterator<Item = (Pair, u32)> {
    let groups = state.as_chunks::<2>().0;
    let weigh = |&[a, many]: &[u32; 2], &[b, more]: &[u32; 2]| ([a, b], many * (more - u32::from(a == b)));
    groups
        .iter()
        .flat_map(move |first| groups.iter().map(move |second| weigh(first, second)))
        .filter(|class| class.1 > 0)
}

fn pair_of(state: &[u32], class: u32) -> Pair {
    classes(state).nth(class as usize).expect("the census has this class").0
}

impl<'a, P: Population> PairSystem<'a, P> {
    pub(super) fn new(instance: &'a Agents<P>, reductions: Reductions) -> Self {
        let (tape, started, start, hashes) = Default::default();
        Self { instance, meetings: Meetings::new(instance, reductions), tape, started, start, hashes }
    }

    /// Appends the census that has these counts, each of which may be negative or repeated. Its order
    /// follows from the values and not their numbers, so a new system finds the same classes on a path.
    fn write(&mut self, groups: &mut [(u32, i64)], words: &mut Vec<u32>) {
        let (states, hashes) = (self.meetings.table.locals.all(), &mut self.hashes);
        hashes.extend(states[hashes.len()..].iter().map(|state| FxBuildHasher.hash_one(state)));
        let text = |state: u32| (format!("{:?}", states[state as usize]), state);
        groups.sort_by(|&(a, _), &(b, _)| match hashes[a as usize].cmp(&hashes[b as usize]) {
            Ordering::Equal if a != b => text(a).cmp(&text(b)),
            order => order,
        });
        let sum = |alike: &[(u32, i64)]| [alike[0].0, alike.iter().map(|group| group.1).sum::<i64>() as u32];
        words.extend(groups.chunk_by(|a, b| a.0 == b.0).map(sum).filter(|group| group[1] > 0).flatten());
    }

    /// Appends the census after a meeting that takes two agents from the states `before` to those `after`.
    fn apply(&mut self, state: &[u32], [before, after]: [Pair; 2], words: &mut Vec<u32>) {
        let changes = before.map(|state| (state, -1)).into_iter().chain(after.map(|state| (state, 1)));
        let groups = state.as_chunks::<2>().0.iter().map(|&[state, count]| (state, count.into()));
        self.write(&mut groups.chain(changes).collect::<SmallVec<[_; 16]>>(), words);
    }

    /// Makes the start that the tape chooses.
    fn choose_start(&mut self) -> Result<(), Stop> {
        let (instance, table) = (self.instance, &self.meetings.table);
        if let n = instance.facts().n
            && n > MAX_EXPLORED
        {
            let what = format!(
                "exact analyses of a population reach n = {MAX_EXPLORED}, and n is {n}. Use `sample`."
            );
            return Err(Error::Limit(what).into());
        }
        let chooses = table.reductions.payloads == Payloads::Kept;
        let census = self
            .tape
            .run_twice(table.is_erasing(), |chooser| instance.census(&mut Start::new(chooser, chooses)));
        self.start = self.meetings.number(&census.map_err(|halt| instance.facts().stop("census", halt))?);
        let gaps = &mut self.meetings.table.gaps;
        gaps.start_roundings = gaps.start_roundings.max(Tape::roundings(&self.tape.picks).into());
        Ok(())
    }

    /// Whether no pair can change the census. Erased payloads must not decide that.
    fn is_silent(&mut self, groups: &[[u32; 2]], swaps: bool) -> Result<bool, Stop> {
        let census: Vec<_> = groups.iter().map(|&[state, count]| (state, count.into())).collect();
        let is_silent = Counts::of(&census).productive(&mut self.meetings)?.is_none();
        let (Gaps { reads, hidden_moves, .. }, states) = (self.gaps(), self.meetings.table.locals.all());
        let is_erased =
            |group: &[u32; 2]| !host::is_untouched(&states[group[0] as usize], &states[group[0] as usize]);
        if reads || (is_silent && (hidden_moves || (swaps && groups.iter().any(is_erased)))) {
            return Err(Stop::Payloads);
        }
        Ok(is_silent)
    }
}

impl<P: Population> System for PairSystem<'_, P> {
    fn start_count(&mut self) -> Result<f64, Stop> {
        self.choose_start()?;
        Ok(self.tape.picks.iter().map(|pick| f64::from(pick.fork.ways())).product())
    }

    fn next_start(&mut self, state: &mut Vec<u32>) -> Result<Option<f64>, Stop> {
        self.started = Some(self.started.is_none_or(|goes_on| goes_on && self.tape.advance()));
        if self.started == Some(false) {
            return Ok(None);
        }
        self.choose_start()?;
        let mut groups: Vec<_> = self.start.iter().map(|&(state, count)| (state, count as i64)).collect();
        state.clear();
        self.write(&mut groups, state);
        Ok(Some(self.tape.probability()))
    }

    fn entrance(&self) -> Entrance {
        Entrance { shared: self.tape.picks.clone(), ..Entrance::default() }
    }

    fn expand(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop> {
        let (instance, groups, erasing) =
            (self.instance, state.as_chunks::<2>().0, self.meetings.table.is_erasing());
        if groups.len() > MAX_STATES {
            let what = format!(
                "exact analyses of a population reach {MAX_STATES} different states at once. Use a smaller -n, or `sample`."
            );
            return Err(Error::Limit(what).into());
        }
        into.form.counts.extend(classes(state).map(|class| class.1));
        into.work += into.form.counts.len() as u64 / 4;
        let settled =
            instance.is_settled(erasing, &Census::grouped(self.meetings.table.locals.all(), groups, &[]))?;
        for (class, (pair, _)) in classes(state).enumerate().filter(|_| settled != Some(true)) {
            for index in self
                .meetings
                .meet(pair)
                .map_err(|stop| stop.blaming(class, &self.meetings.table.tape.picks))?
            {
                let Outcome { after, branch } = self.meetings.outcomes[index];
                self.apply(state, [pair, after], &mut into.words);
                into.push(Move { class: class as u32, branch, ..Move::default() });
            }
        }
        into.form.finished = settled.map_or_else(|| self.is_silent(groups, !into.ends.is_empty()), Ok)?;
        if into.form.finished {
            into.truncate(0);
        }
        let table = &mut self.meetings.table;
        let census = Census::grouped(table.locals.all(), groups, &[]);
        into.form.unmet = instance.unmet(erasing, &census, into.form.finished, &mut table.gaps.unjudged)?;
        Ok(())
    }

    fn trace(&mut self, start: &[u32], actions: &[Action], run: &mut Witness) -> Result<(), Stop> {
        let (mut members, mut state) = (Members::new(&self.start, 0), start.to_vec());
        for action in actions {
            let (class, picks) = match action {
                Action::Move(step, branch) => (step.class, &branch.picks[..]),
                Action::Idle(class) => (*class, &[][..]),
                Action::Fault(class, picks) => (*class, &picks[..]),
            };
            let (pair, mut next) = (pair_of(&state, class), Vec::new());
            let found = if let Action::Move(..) = action { self.meetings.meet(pair)? } else { 0..0 };
            let outcome = self.meetings.outcomes[found]
                .iter()
                .find(|&&outcome| self.meetings.branch(outcome).picks == picks);
            let after = outcome.map_or(pair, |outcome| outcome.after);
            members.meet(pair, after, picks, run);
            self.apply(&state, [pair, after], &mut next);
            state = next;
        }
        Ok(())
    }

    /// Either agent of the pair may be the initiator of the move, or its responder, or neither.
    fn classes_after(&mut self, [before, after]: [&[u32]; 2], step: &Move, class: u32) -> Vec<u32> {
        let (ours, meeting) = (pair_of(before, class), pair_of(before, step.class));
        let outcome = self.meetings.known(meeting).iter().find(|outcome| outcome.branch == step.branch);
        let count = |state: u32| {
            before.chunks(2).find(|group| group[0] == state).map_or(0, |group| group[1] as usize)
        };
        let roles = [None, Some(0), Some(1)]
            .into_iter()
            .flat_map(|first| [None, Some(0), Some(1)].map(|second| [first, second]));
        let class_after = |roles: [Option<usize>; 2]| {
            let fits = |agent: usize| {
                roles[agent].is_none_or(|role| meeting[role] == ours[agent] && roles[1 - agent] != Some(role))
            };
            let others = (0..2).filter(|&role| !roles.contains(&Some(role))).map(|role| meeting[role]);
            let needed = |state: u32| others.clone().chain(ours).filter(|&other| other == state).count();
            let ends = [0, 1].map(|agent| {
                roles[agent].zip(outcome).map_or(ours[agent], |(role, outcome)| outcome.after[role])
            });
            let is_possible =
                fits(0) && fits(1) && meeting.iter().all(|&state| needed(state) <= count(state));
            is_possible.then(|| classes(after).position(|class| class.0 == ends)).flatten()
        };
        roles.filter_map(class_after).map(|class| class as u32).collect()
    }

    fn branches(&self) -> &Branches {
        &self.meetings.table.branches
    }

    fn gaps(&self) -> Gaps {
        self.meetings.table.gaps
    }

    fn bytes(&self) -> usize {
        self.meetings.bytes()
    }

    fn growth(&self) -> String {
        self.meetings.growth()
    }
}
