//! The `bounded` scheduler after its first b + 1 steps, when b is not roomy.
//!
//! b + 1 slots come round. Each process holds one, and is due there. At any other slot a random
//! process visits, takes that slot and frees its old one.

use super::Random;
use super::draws::{self, Id};
use rand::RngExt;
use std::hint::select_unpredictable;

/// With at least this many processes to a free slot, jumping from one to the next is quicker.
const SPARSE: usize = 10;

pub(super) struct Wheel<I> {
    n: usize,
    /// The visitor at each slot in the latest lap.
    lap: Vec<I>,
    /// The slot that each process holds.
    held: Vec<u32>,
    /// A bit for each free slot, kept only if they are sparse.
    free: Vec<u64>,
}

impl<I: Id> Wheel<I> {
    pub(super) fn new(n: usize, slots: usize) -> Self {
        let words = if (slots - n) * SPARSE <= n { slots.div_ceil(64) } else { 0 };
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
                self.free[slot / 64] |= u64::from(self.held[who.index()] as usize != slot) << (slot % 64);
            }
        }
    }

    /// Fills `block`, which holds whole laps, with the next visitors.
    pub(super) fn turn(&mut self, block: &mut [I], random: &mut Random) {
        if self.free.is_empty() { self.step(block, random) } else { self.jump(block, random) }
    }

    /// Draws for every slot, and keeps the draws at the free ones.
    fn step(&mut self, block: &mut [I], random: &mut Random) {
        draws::fill(block, self.n, random);
        let held = &mut self.held[..I::table(self.n)];
        let mut previous = &self.lap[..];
        for lap in block.chunks_exact_mut(self.lap.len()) {
            for (slot, (visitor, &holder)) in lap.iter_mut().zip(previous).enumerate() {
                let (drawn, slot) = (*visitor, slot as u32);
                let due = held[holder.index()] == slot;
                // Writing to the drawn process's entry either way keeps the address from depending
                // on the load above, so the processor overlaps many steps.
                held[drawn.index()] = select_unpredictable(due, held[drawn.index()], slot);
                *visitor = select_unpredictable(due, holder, drawn);
            }
            previous = lap;
        }
        let latest = block.len() - self.lap.len();
        self.lap.copy_from_slice(&block[latest..]);
    }

    /// Touches only the free slots: the rest of a lap repeats the one before.
    fn jump(&mut self, block: &mut [I], random: &mut Random) {
        let held = &mut self.held[..I::table(self.n)];
        for lap in block.chunks_exact_mut(self.lap.len()) {
            for word in 0..self.free.len() {
                let mut ahead = u64::MAX;
                while self.free[word] & ahead != 0 {
                    let bit = (self.free[word] & ahead).trailing_zeros();
                    let slot = 64 * word + bit as usize;
                    let who = I::new(random.random_range(0..self.n as u32) as usize);
                    let old = std::mem::replace(&mut held[who.index()], slot as u32) as usize;
                    self.lap[slot] = who;
                    self.free[word] ^= 1 << bit;
                    self.free[old / 64] |= 1 << (old % 64);
                    ahead = !1 << bit;
                }
            }
            lap.copy_from_slice(&self.lap);
        }
    }
}
