//! Numbers for forms, which keep each distinct list of moves once.

use crate::interner::{Interner, table_bytes};
use crate::system::{Draft, Form, Move, Renumbering};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct Forms {
    all: Vec<Form>,
    /// Each form as words, with a number in place of its moves.
    keys: Interner<u32>,
    key: Vec<u32>,
    lists: FxHashMap<Arc<[Move]>, u32>,
    /// For each form, the one that came after it last. In repeated rounds that guess is right.
    followers: Vec<u32>,
    last: usize,
    /// The memory that the forms take.
    held: usize,
}

impl Forms {
    #[inline]
    pub(crate) fn number(&mut self, draft: &Draft) -> u32 {
        let guess = self.followers.get(self.last).copied().unwrap_or(u32::MAX);
        let is_draft = |form: &Form| {
            (form.finished, form.unmet, form.unexplored) == (draft.finished, draft.unmet, draft.unexplored)
                && form.counts.iter().eq(&draft.counts)
                && *form.moves == *draft.moves
        };
        let number =
            if self.all.get(guess as usize).is_some_and(is_draft) { guess } else { self.find(draft) };
        self.followers[std::mem::replace(&mut self.last, number as usize)] = number;
        number
    }

    fn find(&mut self, draft: &Draft) -> u32 {
        let (moves, list) = match self.lists.get_key_value(&draft.moves[..]) {
            Some((moves, &list)) => (moves, list),
            None => {
                let table = |step: &Move| match &step.renumbering {
                    Renumbering::Table(table) if table.spilled() => 16 + 4 * table.len(),
                    _ => 0,
                };
                self.held +=
                    32 + size_of_val(&draft.moves[..]) + draft.moves.iter().map(table).sum::<usize>();
                self.lists.insert(draft.moves[..].into(), self.lists.len() as u32);
                return self.find(draft);
            }
        };
        let flags = u32::from(draft.finished) + 2 * u32::from(draft.unexplored);
        self.key.clear();
        self.key.extend([list, flags, draft.unmet as u32, (draft.unmet >> 32) as u32]);
        self.key.extend_from_slice(&draft.counts);
        let (number, is_new) = self.keys.insert(&self.key);
        if is_new {
            let form = draft.with(moves.clone());
            self.held +=
                size_of::<Form>() + if form.counts.spilled() { 16 + 4 * form.counts.len() } else { 0 };
            self.all.push(form);
            self.followers.push(u32::MAX);
        }
        number
    }

    pub(crate) fn bytes(&self) -> usize {
        self.held
            + self.keys.bytes()
            + 4 * self.all.len()
            + table_bytes(self.lists.len(), self.lists.capacity(), 24)
    }

    /// The forms by number, and the memory that they take.
    pub(crate) fn finish(self) -> (Arc<Vec<Form>>, usize) {
        (Arc::new(self.all), self.held)
    }
}
