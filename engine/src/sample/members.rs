//! Which processes are in which class, as a random run goes on.

use super::classes::Awake;
use crate::schedule::{Id, Random};
use crate::system::{Move, Renumbering};
use rand::RngExt;

const NONE: u32 = u32::MAX;

/// A class keeps its list however it is renumbered, so a move touches only those who change lists.
pub(super) struct Members {
    /// Each process's list, padded as [`Id::table`] asks, and its place there.
    list_of: Vec<u32>,
    places: Vec<u32>,
    lists: Vec<Vec<u32>>,
    /// Each list's class, and its [`Awake::bit`].
    class_of: Vec<u32>,
    bits: Vec<u32>,
    /// Each class's list.
    order: Vec<u32>,
    spare_order: Vec<u32>,
    unused: Vec<u32>,
}

impl Members {
    pub(super) fn new(n: usize) -> Self {
        let (lists, class_of, bits, order, spare_order, unused) = Default::default();
        Self {
            list_of: vec![0; n.max(u16::table(n))],
            places: vec![0; n],
            lists,
            class_of,
            bits,
            order,
            spare_order,
            unused,
        }
    }

    /// Puts each process into its class.
    pub(super) fn restart(&mut self, classes: &[u32]) {
        while let Some(list) = self.order.pop() {
            self.lists[list as usize].clear();
            self.unused.push(list);
        }
        self.order.resize(classes.iter().max().map_or(0, |&last| last as usize + 1), NONE);
        self.number_lists();
        let mut from = 0;
        for alike in classes.chunk_by(|a, b| a == b) {
            let (list, to) = (self.order[alike[0] as usize], from + alike.len());
            let members = &mut self.lists[list as usize];
            self.list_of[from..to].fill(list);
            self.places[from..to].iter_mut().zip(members.len() as u32..).for_each(|(place, at)| *place = at);
            members.extend(from as u32..to as u32);
            from = to;
        }
    }

    #[inline]
    pub(super) fn class(&self, who: usize) -> u32 {
        self.class_of[self.list_of[who] as usize]
    }

    /// A test of whether a process is in a class of `mask`.
    #[inline]
    pub(super) fn among(&self, mask: u32, table: usize) -> impl Fn(usize) -> bool {
        let (list_of, bits) = (&self.list_of[..table], &self.bits[..]);
        move |who| bits[list_of[who] as usize] & mask != 0
    }

    /// A test of whether a process is in `class`.
    #[inline]
    pub(super) fn within(&self, class: u32, table: usize) -> impl Fn(usize) -> bool {
        let (list_of, list) = (&self.list_of[..table], self.order[class as usize]);
        move |who| list_of[who] == list
    }

    #[inline]
    pub(super) fn of(&self, class: u32) -> &[u32] {
        &self.lists[self.order[class as usize] as usize]
    }

    pub(super) fn draw(&self, class: u32, random: &mut Random) -> usize {
        let members = self.of(class);
        members[if members.len() > 1 { random.random_range(0..members.len() as u32) as usize } else { 0 }]
            as usize
    }

    /// Follows a move that `who` has made.
    #[inline(always)]
    pub(super) fn apply(&mut self, who: usize, step: &Move) {
        if let Renumbering::None = step.renumbering {
            return self.shift(who, step.class, step.mover);
        }
        self.leave(who, step.class);
        self.renumber(step);
        self.join(who, self.order[step.mover as usize]);
    }

    /// The same, where no class comes or goes.
    #[inline(always)]
    pub(super) fn shift(&mut self, who: usize, class: u32, mover: u32) {
        if class != mover {
            self.leave(who, class);
            self.join(who, self.order[mover as usize]);
        }
    }

    #[inline(always)]
    fn leave(&mut self, who: usize, class: u32) {
        let (list, place) = (&mut self.lists[self.order[class as usize] as usize], self.places[who]);
        self.places[list[list.len() - 1] as usize] = place;
        list.swap_remove(place as usize);
    }

    #[inline(always)]
    fn join(&mut self, who: usize, list: u32) {
        let members = &mut self.lists[list as usize];
        (self.list_of[who], self.places[who]) = (list, members.len() as u32);
        members.push(who as u32);
    }

    fn renumber(&mut self, step: &Move) {
        if let Renumbering::Shift { removed, inserted } = step.renumbering {
            if removed != NONE {
                self.unused.push(self.order.remove(removed as usize));
            }
            if inserted != NONE {
                self.order.insert(inserted as usize, NONE);
            }
            return self.number_lists();
        }
        std::mem::swap(&mut self.order, &mut self.spare_order);
        self.order.clear();
        self.order.resize(step.classes_after as usize, NONE);
        for old in 0..self.spare_order.len() {
            let mut list = self.spare_order[old];
            if !self.lists[list as usize].is_empty() {
                // Where classes merge, the smaller joins the larger, so that wipes cost little.
                let kept = &mut self.order[step.after(old as u32) as usize];
                if *kept == NONE || self.lists[*kept as usize].len() < self.lists[list as usize].len() {
                    std::mem::swap(kept, &mut list);
                }
                let kept = *kept;
                while let Some(who) = self.lists.get_mut(list as usize).and_then(Vec::pop) {
                    self.join(who as usize, kept);
                }
            }
            self.unused.extend((list != NONE).then_some(list));
        }
        self.number_lists();
    }

    /// Gives each new class an empty list, and each list its class.
    fn number_lists(&mut self) {
        for (list, class) in self.order.iter_mut().zip(0..) {
            if *list == NONE {
                *list = self.unused.pop().unwrap_or_else(|| {
                    self.lists.push(Vec::new());
                    self.class_of.push(0);
                    self.bits.push(0);
                    self.lists.len() as u32 - 1
                });
            }
            (self.class_of[*list as usize], self.bits[*list as usize]) = (class, Awake::bit(class));
        }
    }
}
