//! The deadline ceiling: one pass that carries, for groups of processes, the latest that their first,
//! second, third … deadline can be. `docs/worst-case.md` has the proof.

use super::allowance::Allowance;
use super::player::Span;
use super::segment::{Entry, NEVER, Segment};
use crate::explore::{Node, PAGE};
use crate::limits::Spent;
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;

/// Bounds on the deadlines of a group's members, latest first. No two are equal, as no two deadlines are.
#[derive(Clone, Default, PartialEq)]
struct Profile(SmallVec<[Span; 1]>);

impl Profile {
    /// Adds `count` members who are all due by `last`, and sooner than those so far.
    #[inline]
    fn push(&mut self, last: u64, count: u64) {
        match self.0.last_mut() {
            Some(above) if last + 1 >= above.first => {
                *above = Span { first: above.first.max(count + 1) - count, count: above.count + count }
            }
            _ if count > 0 => self.0.push(Span { first: last.max(count) + 1 - count, count }),
            _ => {}
        }
    }

    /// The profile of the members of `pieces`, each a latest deadline and a count.
    #[inline]
    fn of(pieces: &mut [(u64, u64)]) -> Self {
        let mut profile = Self::default();
        // From the top down, each bound is the lower of its own and the one above less a step.
        pieces.sort_unstable_by(|a, b| b.cmp(a));
        pieces.iter().for_each(|&(last, count)| profile.push(last, count));
        profile
    }

    #[inline]
    fn pieces(&self) -> impl Iterator<Item = (u64, u64)> {
        self.0.iter().map(|span| (span.first + span.count - 1, span.count))
    }

    /// Raises each bound to that of the same rank in `other`.
    #[inline]
    fn raise(&mut self, other: Self) {
        if self.0.is_empty() {
            return *self = other;
        }
        let (mut joined, mut theirs) = (Self::default(), other.pieces());
        let mut their = (0, 0);
        for (mut last, mut count) in self.pieces() {
            while count > 0 {
                their = if their.1 == 0 { theirs.next().expect("as many members") } else { their };
                let both = count.min(their.1);
                joined.push(last.max(their.0), both);
                (last, count, their) = (last - both, count - both, (their.0 - both, their.1 - both));
            }
        }
        *self = joined;
    }
}

/// How much is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    /// Each class is a group, and all its members may come at the last moment of every wait.
    Classes,
    /// Classes that move equally soon are one group, and few members can come twice in one wait.
    Ranks,
}

/// The earliest and the latest step at which a component is entered, and its groups' profiles then.
#[derive(Clone)]
struct Reach {
    earliest: u64,
    latest: u64,
    profiles: SmallVec<[Profile; 4]>,
}

impl Reach {
    /// The same a page further on, if that takes `steps` at most.
    fn shifted(mut self, steps: u64) -> Self {
        self.profiles.iter_mut().flat_map(|profile| &mut profile.0).for_each(|span| span.first += steps);
        Self { earliest: self.earliest + PAGE as u64, latest: self.latest + steps, ..self }
    }
}

/// What the pass found.
pub(super) struct Ceiling {
    /// No b-bounded run through the segment is longer.
    pub(super) steps: u64,
    /// The exits that it could not rule out, in order.
    pub(super) exits: Vec<Node>,
}

struct Pass<'a> {
    segment: &'a Segment,
    grain: Grain,
    /// b + 1, and how many of those steps are not needed for everybody to come once.
    lap: u64,
    spare: u64,
    reached: BTreeMap<Node, Reach>,
    /// The group, the latest deadline and the number of some processes after a move.
    pieces: Vec<(u32, (u64, u64))>,
}

/// The ceiling of a segment with no fair spin. It tells `see` the latest step at which each node is left.
pub(super) fn deadline_ceiling(
    segment: &Segment,
    (n, b): (usize, u64),
    grain: Grain,
    allowance: &mut Allowance,
    mut see: impl FnMut(Node, u64),
) -> Result<Ceiling, Spent> {
    let (lap, spare) = (b + 1, if grain == Grain::Ranks { b + 1 - n as u64 } else { n as u64 });
    let mut pass = Pass { segment, grain, lap, spare, reached: BTreeMap::new(), pieces: Vec::new() };
    match &segment.entry {
        Entry::Origins(origins) => {
            for &(_, node) in origins {
                let counts = segment.form(node).counts.iter().zip(0..);
                pass.open(node, counts.map(|(&count, class)| (class, (lap, count.into()))));
            }
        }
        &Entry::Cut { mover, others } => {
            pass.open(0, [(others, (b, n as u64 - 1)), (mover, (lap, 1))].into_iter());
        }
    }
    let mut ceiling = Ceiling { steps: 0, exits: Vec::new() };
    let mut last_page: Option<(Node, Reach)> = None;
    while let Some((first, reach)) = pass.reached.pop_first() {
        if first >= segment.exit() {
            ceiling.steps = ceiling.steps.max(reach.latest);
            ceiling.exits.push(first);
            continue;
        }
        if segment.repeats(first)
            && pass.reached.is_empty()
            && let Some((node, before)) = last_page.replace((first, reach.clone()))
            && let Some(steps) =
                reach.latest.checked_sub(before.latest).filter(|_| node + PAGE as Node == first)
            && before.shifted(steps).profiles == reach.profiles
        {
            pass.reached.insert(first + PAGE as Node, reach.shifted(steps));
            continue;
        }
        let (nodes, spans) = (segment.component(first), reach.profiles.iter().map(|one| one.0.len()).sum());
        let held = || pass.reached.len() * (256 + 24 * (spans + reach.profiles.len()));
        allowance.spend((1 + usize::max(spans, 1) / 8) as u64 * nodes.len() as u64, held)?;
        let moment = pass.latest_move(first, &reach);
        for node in nodes.filter(|_| reach.earliest < moment) {
            see(node, moment);
            pass.leave(node, &reach, moment);
        }
    }
    Ok(ceiling)
}

impl Pass<'_> {
    /// The group of `class` at `node`. Those who cannot move again need none.
    #[inline]
    fn group(&self, node: Node, class: u32) -> Option<u32> {
        match (self.segment.spins.at(node), self.segment.turns(node)[class as usize]) {
            (Some(spin), _) => Some(spin.orbits_at(node)[class as usize]),
            (None, NEVER) => None,
            (None, turn) => Some(if self.grain == Grain::Ranks { turn.into() } else { class }),
        }
    }

    fn open(&mut self, node: Node, classes: impl Iterator<Item = (u32, (u64, u64))>) {
        self.pieces = classes.filter_map(|(class, piece)| Some((self.group(node, class)?, piece))).collect();
        self.enter(node, 0, 0);
    }

    /// Joins `pieces` to what is known of the component of `node`.
    fn enter(&mut self, node: Node, earliest: u64, latest: u64) {
        let first = if node < self.segment.exit() { self.segment.component(node).start } else { node };
        let reach = self.reached.entry(first).or_insert(Reach { earliest, latest, profiles: smallvec![] });
        (reach.earliest, reach.latest) = (reach.earliest.min(earliest), reach.latest.max(latest));
        self.pieces.sort_unstable_by(|a, b| b.cmp(a));
        for pieces in self.pieces.chunk_by(|a, b| a.0 == b.0) {
            let (group, mut profile) = (pieces[0].0 as usize, Profile::default());
            pieces.iter().for_each(|&(_, (last, count))| profile.push(last, count));
            if reach.profiles.len() <= group {
                reach.profiles.resize(group + 1, Profile::default());
            }
            reach.profiles[group].raise(profile);
        }
    }

    /// If k processes who must leave are all due by step D, one of them comes by D − k + 1.
    fn latest_move(&self, node: Node, reach: &Reach) -> u64 {
        let classes = self.segment.form(node).classes();
        let leaving = classes.clone().filter(|&class| self.segment.must_leave(node, class));
        let mut groups: SmallVec<[u32; 4]> = leaving.filter_map(|class| self.group(node, class)).collect();
        let nobody_stays = groups.len() == classes.len();
        groups.sort_unstable();
        groups.dedup();
        let mut pieces: SmallVec<[_; 8]> =
            groups.iter().flat_map(|&group| reach.profiles[group as usize].pieces()).collect();
        let due = Profile::of(&mut pieces).0.last().expect("no spin is fair").first;
        if nobody_stays { due.min(reach.latest + 1) } else { due }
    }

    /// Follows every move by which `node` leaves its component, at `moment` or before.
    fn leave(&mut self, node: Node, reach: &Reach, moment: u64) {
        let (segment, form, end) = (self.segment, self.segment.form(node), self.segment.component(node).end);
        let mut flows = SmallVec::<[(u32, u32, bool, u64); 8]>::new();
        for (step, target) in segment.moves(node).filter(|&(_, target)| target >= end) {
            self.pieces.clear();
            if target < segment.exit() {
                flows.clear();
                flows.extend(form.bystanders(step).filter_map(|(before, after)| {
                    let count = form.counts[before as usize] - u32::from(before == step.class);
                    let groups = (self.group(node, before)?, self.group(target, after)?);
                    Some((groups.0, groups.1, segment.must_leave(node, before), count.into()))
                }));
                flows.sort_unstable();
                for flow in flows.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
                    let ((from, to, waits, _), count) = (flow[0], flow.iter().map(|flow| flow.3).sum());
                    self.carry(&reach.profiles[from as usize], to, count, (!waits).then_some(moment));
                }
                self.pieces.extend(self.group(target, step.mover).map(|to| (to, (moment + self.lap, 1))));
            }
            self.enter(target, reach.earliest + 1, moment);
        }
    }

    /// Adds the latest `count` members of `profile` to group `to`. They were free to come before `moment`, if given.
    #[inline]
    fn carry(&mut self, profile: &Profile, to: u32, mut count: u64, moment: Option<u64>) {
        // Those who came twice may have come last of all, and the others came by their deadlines.
        let (delay, mut cap) = moment.map_or((0, u64::MAX), |moment| (self.lap, moment - 1 + self.lap));
        let twice = moment.map(|_| (cap - delay, self.spare));
        for (last, members) in twice.into_iter().chain(profile.pieces()) {
            let (last, members) = ((last + delay).min(cap), members.min(count));
            if members == 0 {
                break;
            }
            self.pieces.push((to, (last, members)));
            (cap, count) = (last.saturating_sub(members), count - members);
        }
    }
}
