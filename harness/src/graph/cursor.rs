//! A real state, with its processes sorted into classes.

use super::{Form, Move};
use crate::{Protocol, State, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::hash::Hash;

/// Names classes and scenes: by the protocol's view or, with none, by numbering the real values.
pub(super) struct Lens<'a, P: Protocol> {
    pub(super) protocol: &'a P,
    locals: FxHashMap<P::Local, u32>,
    shareds: FxHashMap<P::Shared, u32>,
}

impl<'a, P: Protocol> Lens<'a, P> {
    pub(super) fn new(protocol: &'a P) -> Self {
        Self { protocol, locals: FxHashMap::default(), shareds: FxHashMap::default() }
    }

    /// Roughly the memory held, allowing for values that own a little more.
    pub(super) fn bytes(&self) -> usize {
        self.locals.capacity() * (size_of::<P::Local>() + 64)
            + self.shareds.capacity() * (size_of::<P::Shared>() + 64)
    }

    #[inline]
    fn class(&mut self, who: usize, state: &State<P::Shared, P::Local>) -> u64 {
        match P::VIEW {
            View::None => (who as u64) << 32 | u64::from(number(&mut self.locals, &state.locals[who])),
            _ => self.protocol.class(who, &state.locals[who], &state.shared),
        }
    }
}

fn number<T: Clone + Eq + Hash>(numbers: &mut FxHashMap<T, u32>, value: &T) -> u32 {
    numbers.get(value).copied().unwrap_or_else(|| {
        numbers.insert(value.clone(), numbers.len() as u32);
        numbers.len() as u32 - 1
    })
}

#[derive(Clone, Copy)]
struct Group {
    name: u64,
    count: u32,
    first: u32,
}

pub(super) struct Cursor<P: Protocol> {
    pub(super) state: State<P::Shared, P::Local>,
    /// The classes, in the order of their names.
    groups: SmallVec<[Group; 6]>,
    /// For each process, the next member of its class.
    next: Vec<u32>,
}

/// A visit that changes something, not yet applied.
pub(super) struct Trial<P: Protocol> {
    class: usize,
    local: P::Local,
    shared: P::Shared,
}

impl<P: Protocol> Clone for Cursor<P> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), groups: self.groups.clone(), next: self.next.clone() }
    }
}

impl<P: Protocol> Cursor<P> {
    pub(super) fn new(lens: &mut Lens<P>, state: State<P::Shared, P::Local>) -> Self {
        let mut cursor = Self { next: vec![0; state.locals.len()], state, groups: SmallVec::new() };
        cursor.regroup(lens);
        cursor
    }

    pub(super) fn counts(&self) -> impl Iterator<Item = u32> {
        self.groups.iter().map(|group| group.count)
    }

    /// Each process's class.
    pub(super) fn classes(&self, lens: &mut Lens<P>) -> Vec<u32> {
        (0..self.next.len()).map(|who| self.place(lens.class(who, &self.state))).collect()
    }

    /// Writes what the lens sees: equal keys mean equal timing.
    pub(super) fn key(&self, lens: &mut Lens<P>, key: &mut Vec<u32>) {
        key.clear();
        if P::VIEW == View::None {
            key.push(number(&mut lens.shareds, &self.state.shared));
            return key.extend(self.groups.iter().map(|group| group.name as u32));
        }
        let scene = lens.protocol.scene(&self.state);
        key.extend([scene as u32, (scene >> 32) as u32]);
        for group in &self.groups {
            key.extend([group.name as u32, (group.name >> 32) as u32, group.count]);
        }
    }

    /// Tries a member of each class. What counts is what changed, whatever `visit` returns.
    pub(super) fn trials(&self, protocol: &P, trials: &mut Vec<Trial<P>>) {
        let mut shared = self.state.shared.clone();
        for (class, group) in self.groups.iter().enumerate() {
            let before = &self.state.locals[group.first as usize];
            let mut local = before.clone();
            protocol.visit(group.first as usize, &mut local, &mut shared);
            if local != *before || shared != self.state.shared {
                trials.push(Trial { class, local, shared });
                shared = self.state.shared.clone();
            }
        }
    }

    pub(super) fn apply(&mut self, lens: &mut Lens<P>, trial: Trial<P>) -> Move {
        let who = self.groups[trial.class].first as usize;
        (self.state.locals[who], self.state.shared) = (trial.local, trial.shared);
        let name = lens.class(who, &self.state);
        let class = trial.class as u32;
        if P::VIEW == View::None {
            self.groups[who].name = name;
            return Move {
                class,
                mover: class,
                classes_after: self.groups.len() as u32,
                renumbering: SmallVec::new(),
            };
        }
        let group = &mut self.groups[trial.class];
        group.count -= 1;
        if group.count > 0 {
            group.first = self.next[who];
        }
        let before = self.groups.clone();
        if P::VIEW == View::Shared {
            self.regroup(lens);
        } else {
            self.groups.retain(|group| group.count > 0);
            self.join(who, name);
        }
        let after = |group: &Group| match P::VIEW {
            View::Shared => self.place(lens.class(group.first as usize, &self.state)),
            _ => self.place(group.name),
        };
        let mut renumbering: SmallVec<[u32; 4]> = before.iter().map(after).collect();
        let stays = |(old, group): (usize, &Group)| group.count == 0 || renumbering[old] == old as u32;
        if before.len() == self.groups.len() && before.iter().enumerate().all(stays) {
            renumbering.clear();
        }
        Move { class, mover: self.place(name), classes_after: self.groups.len() as u32, renumbering }
    }

    /// Whether the classes are now what `step` makes of `form`'s. A class that splits is not.
    pub(super) fn follows(&self, form: &Form, step: &Move) -> bool {
        let mut counts: SmallVec<[u32; 8]> = self.counts().collect();
        counts[step.mover as usize] -= 1;
        for (before, after) in form.bystanders(step) {
            let moved = form.counts[before as usize] - u32::from(before == step.class);
            counts[after as usize] = counts[after as usize].wrapping_sub(moved);
        }
        counts.iter().all(|&count| count == 0)
    }

    fn regroup(&mut self, lens: &mut Lens<P>) {
        self.groups.clear();
        let mut who = 0;
        while who < self.next.len() {
            // Neighbours are mostly alike, and join their class together.
            let name = lens.class(who, &self.state);
            let alike = (who + 1..self.next.len())
                .take_while(|&other| lens.class(other, &self.state) == name)
                .count();
            let place = self.join(who, name);
            self.next[who + 1..][..alike]
                .iter_mut()
                .zip(who as u32..)
                .for_each(|(next, before)| *next = before);
            self.groups[place].first += alike as u32;
            self.groups[place].count += alike as u32;
            who += 1 + alike;
        }
    }

    #[inline]
    fn place(&self, name: u64) -> u32 {
        self.groups.partition_point(|group| group.name < name) as u32
    }

    fn join(&mut self, who: usize, name: u64) -> usize {
        let place = self.place(name) as usize;
        match self.groups.get_mut(place) {
            Some(group) if group.name == name => {
                (self.next[who], group.first) = (group.first, who as u32);
                group.count += 1;
            }
            _ => self.groups.insert(place, Group { name, count: 1, first: who as u32 }),
        }
        place
    }
}
