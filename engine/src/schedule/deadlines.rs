//! The `bounded` scheduler in O(n) memory: its first b + 1 steps, and all steps when b is roomy.

use super::Random;
use super::draws::Draws;
use super::id::Id;
use rand::seq::SliceRandom;

/// Who is due when, kept as each process's latest visit.
pub(super) struct Deadlines {
    n: usize,
    /// The most steps from one visit to the same process's next: b + 1.
    gap: u64,
    /// The step of each process's latest visit, or 0. Steps wrap, as none is 2³¹ steps old.
    last: Vec<u32>,
    unseen: usize,
    now: u64,
}

impl Deadlines {
    pub(super) fn new<I: Id>(n: usize, gap: u64) -> Self {
        Self { n, gap, last: vec![0; I::table(n)], unseen: n, now: 0 }
    }

    pub(super) fn restart(&mut self) {
        self.last[..self.n].fill(0);
        (self.unseen, self.now) = (self.n, 0);
    }

    /// Appends the next visitors to `block`, until it has `size` or more.
    pub(super) fn extend<I: Id>(
        &mut self,
        block: &mut Vec<I>,
        size: usize,
        draws: &mut Draws<I>,
        random: &mut Random,
    ) {
        while block.len() < size {
            let from = block.len();
            let (free, oldest) = self.free_steps();
            if free > 0 {
                block.extend_from_slice(draws.take(free.min((size - from) as u64) as usize));
            } else if let Some(oldest) = oldest {
                block.push(I::new(oldest));
            } else {
                // Once the unseen exactly fill the steps left, they do so to the end.
                block.extend((0..self.n).filter(|&who| self.last[who] == 0).map(I::new));
                block[from..].shuffle(random);
            }
            self.record(&block[from..]);
        }
    }

    /// How many steps are sure to be free, and who is due after them if everybody has come once.
    fn free_steps(&self) -> (u64, Option<usize>) {
        if self.unseen > 0 {
            return (self.gap - self.now - self.unseen as u64, None);
        }
        let away = self.last[..self.n].iter().map(|&last| (self.now as u32).wrapping_sub(last).cast_signed());
        let longest = away.clone().max().unwrap_or(0);
        let free = self.gap - 1 - longest as u64;
        (free, (free == 0).then(|| away.take_while(|&steps| steps < longest).count()))
    }

    fn record<I: Id>(&mut self, visitors: &[I]) {
        let last = &mut self.last[..I::table(self.n)];
        let steps = visitors.iter().zip((self.now + 1..).map(|step| step as u32));
        if self.unseen > 0 {
            let first =
                |(who, step): (&I, u32)| usize::from(std::mem::replace(&mut last[who.index()], step) == 0);
            self.unseen -= steps.map(first).sum::<usize>();
        } else {
            steps.for_each(|(who, step)| last[who.index()] = step);
        }
        self.now += visitors.len() as u64;
    }
}
