//! The `bounded` scheduler after its first b + 1 steps, when b is not roomy.
//!
//! b + 1 slots come round. Each process holds one, and is due there. At any other slot a random
//! process visits, takes that slot and frees its old one.

use super::draws::Draws;
use super::id::Id;
use std::hint::select_unpredictable;

/// With at least this many processes to a free slot, jumping from one to the next is quicker.
const SPARSE: usize = 18;

pub(super) struct Wheel<I> {
    n: usize,
    /// The visitor at each slot in the latest lap.
    lap: Vec<I>,
    /// The slot that each process holds.
    held: Vec<u32>,
    /// A bit for each free slot, kept only if they are sparse.
    free: Vec<u128>,
}

impl<I: Id> Wheel<I> {
    pub(super) fn new(n: usize, slots: usize) -> Self {
        let words = if (slots - n) * SPARSE <= n { slots.div_ceil(128) } else { 0 };
        Self { n, lap: vec![I::default(); slots], held: vec![0; I::table(n)], free: vec![0; words] }
    }

    pub(super) fn slots(&self) -> usize {
        self.lap.len()
    }

    /// Sets the wheel up from the visitors of the first lap, among whom is everybody.
    pub(super) fn restart(&mut self, first_lap: &[I]) {
        self.lap.copy_from_slice(first_lap);
        for (who, slot) in first_lap.iter().zip(0..) {
            self.held[who.index()] = slot;
        }
        if !self.free.is_empty() {
            self.free.fill(0);
            for (slot, who) in first_lap.iter().enumerate() {
                self.free[slot / 128] |= u128::from(self.held[who.index()] as usize != slot) << (slot % 128);
            }
        }
    }

    /// Fills `block`, which holds whole laps, with the next visitors.
    pub(super) fn turn(&mut self, block: &mut [I], draws: &mut Draws<I>) {
        if self.free.is_empty() { self.step(block, draws) } else { self.jump(block, draws) }
    }

    /// Draws for every slot, and keeps the draws at the free ones.
    fn step(&mut self, block: &mut [I], draws: &mut Draws<I>) {
        let (slots, draws) = (self.lap.len(), draws.take(block.len()));
        let held = &mut self.held[..I::table(self.n)];
        let mut previous = &self.lap[..];
        for (lap, draws) in block.chunks_exact_mut(slots).zip(draws.chunks_exact(slots)) {
            let mut slot = 0;
            let mut choose = |holder: I, drawn: I| {
                let due = held[holder.index()] == slot;
                // Writing to the drawn process's entry either way keeps the address from depending
                // on the load above, so the processor overlaps many steps.
                held[drawn.index()] = select_unpredictable(due, held[drawn.index()], slot);
                slot += 1;
                select_unpredictable(due, holder, drawn)
            };
            let eights = lap.as_chunks_mut::<8>().0.iter_mut().zip(previous.as_chunks::<8>().0);
            for ((visitors, holders), drawn) in eights.zip(draws.as_chunks::<8>().0) {
                (0..8).for_each(|at| visitors[at] = choose(holders[at], drawn[at]));
            }
            (slots / 8 * 8..slots).for_each(|at| lap[at] = choose(previous[at], draws[at]));
            previous = lap;
        }
        let latest = block.len() - self.lap.len();
        self.lap.copy_from_slice(&block[latest..]);
    }

    /// Touches only the free slots: the rest of a lap repeats the one before.
    fn jump(&mut self, block: &mut [I], draws: &mut Draws<I>) {
        let held = &mut self.held[..I::table(self.n)];
        for lap in block.chunks_exact_mut(self.lap.len()) {
            for word in 0..self.free.len() {
                let mut ahead = self.free[word];
                while ahead != 0 {
                    let slot = 128 * word + ahead.trailing_zeros() as usize;
                    let who = draws.take(1)[0];
                    let old = std::mem::replace(&mut held[who.index()], slot as u32) as usize;
                    self.lap[slot] = who;
                    let (rest, freed) = (ahead & (ahead - 1), 1 << (old % 128));
                    self.free[word] ^= ahead ^ rest;
                    self.free[old / 128] |= freed;
                    ahead = rest | select_unpredictable((old > slot) & (old / 128 == word), freed, 0);
                }
            }
            lap.copy_from_slice(&self.lap);
        }
    }
}
