//! How many processes are in each local state.

use crate::host::{Halt, Sight, seeing};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// The local states of all processes, with no word of who has which.
///
/// Conditions see no more than this, so equal processes can be counted and need not be told apart.
/// Counting is far cheaper than [`iter`](Self::iter), which goes through every process.
pub struct Census<'a, L> {
    states: &'a [L],
    /// With none, each of `states` is one process's.
    groups: Option<&'a [[u32; 2]]>,
    sets: &'a [Vec<u32>],
    has_positions: bool,
}

impl<'a, L> Census<'a, L> {
    /// For a host: marks the number of a set of states, where that of one state might stand.
    pub const SET: u32 = 1 << 31;

    /// The census of processes in these states.
    #[inline]
    pub fn of(states: &'a [L]) -> Self {
        Self { states, groups: None, sets: &[], has_positions: false }
    }

    /// For a host: each of the `groups` is an index into `states`, and a count. With [`SET`](Self::SET)
    /// the index is into `sets`, and each of those processes is in any state of that set.
    #[inline]
    pub fn grouped(states: &'a [L], groups: &'a [[u32; 2]], sets: &'a [Vec<u32>]) -> Self {
        Self { states, groups: Some(groups), sets, has_positions: false }
    }

    /// For a host: the nodes of a network with ports, by position.
    #[inline]
    pub fn positioned(states: &'a [L]) -> Self {
        Self { has_positions: true, ..Self::of(states) }
    }

    /// Every node's state, by position. Only a [`Network`](crate::Network) with ports has positions.
    #[inline]
    pub fn by_position(&self) -> &'a [L] {
        if !self.has_positions {
            let what = "asked for positions, which only a network with ports has. Count the states instead";
            Halt::Fault(what.into()).raise();
        }
        self.states
    }

    /// The number of processes in this state.
    #[inline]
    pub fn count(&self, state: &L) -> usize
    where
        L: PartialEq,
    {
        self.count_where(|other| other == state)
    }

    /// Whether some process is in this state.
    #[inline]
    pub fn contains(&self, state: &L) -> bool
    where
        L: PartialEq,
    {
        self.any(|other| other == state)
    }

    /// The number of processes whose state passes `test`.
    #[inline]
    pub fn count_where(&self, test: impl Fn(&L) -> bool) -> usize {
        let Some(groups) = self.groups else { return self.states.iter().filter(|state| test(state)).count() };
        let passes =
            |group: &&[u32; 2]| self.verdict(group[0], &test).unwrap_or_else(|| Halt::Unchosen.raise());
        groups.iter().filter(passes).map(|group| group[1] as usize).sum()
    }

    /// Whether some process's state passes `test`.
    #[inline]
    pub fn any(&self, test: impl Fn(&L) -> bool) -> bool {
        let Some(groups) = self.groups else { return self.states.iter().any(test) };
        let mut is_open = false;
        let found = groups.iter().any(|group| {
            let verdict = self.verdict(group[0], &test);
            is_open |= verdict.is_none();
            verdict == Some(true)
        });
        if !found && is_open {
            Halt::Unchosen.raise();
        }
        found
    }

    /// Whether every process's state passes `test`.
    #[inline]
    pub fn all(&self, test: impl Fn(&L) -> bool) -> bool {
        !self.any(|state| !test(state))
    }

    /// Every process's state, in an order that tells nothing of who has it.
    pub fn iter(&self) -> impl Iterator<Item = &'a L> + Clone + use<'a, L>
    where
        L: Hash,
    {
        let only = |(states, count): (Vec<&'a L>, usize)| match states[..] {
            [state] => (state, count),
            _ => Halt::Unchosen.raise(),
        };
        let mut groups: Vec<_> = match self.groups {
            Some(_) => self.groups().map(only).collect(),
            None => self.states.iter().map(|state| (state, 1)).collect(),
        };
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        seeing(Sight::Ordering, || groups.sort_by_cached_key(|group| hasher.hash_one(group.0)));
        groups.into_iter().flat_map(|(state, count)| std::iter::repeat_n(state, count))
    }

    /// For a host: groups of processes, each with the states that its members may be in. A state
    /// may come up in several groups.
    #[doc(hidden)]
    pub fn groups(&self) -> impl Iterator<Item = (Vec<&'a L>, usize)> {
        let states = self.states;
        let single = states.iter().take(if self.groups.is_some() { 0 } else { usize::MAX });
        let grouped = self.groups.into_iter().flatten().map(move |[id, count]| {
            (self.members(id).iter().map(|&id| &states[id as usize]).collect(), *count as usize)
        });
        single.map(|state| (vec![state], 1)).chain(grouped)
    }

    #[inline]
    fn members<'b>(&'b self, id: &'b u32) -> &'b [u32] {
        if id & Self::SET == 0 { std::slice::from_ref(id) } else { &self.sets[(id - Self::SET) as usize] }
    }

    /// What `test` says of a group, if it says the same of every state that the group may be in.
    #[inline]
    fn verdict(&self, id: u32, test: &impl Fn(&L) -> bool) -> Option<bool> {
        let mut verdicts = self.members(&id).iter().map(|&id| test(&self.states[id as usize]));
        verdicts.next().filter(|&first| verdicts.all(|verdict| verdict == first))
    }
}
