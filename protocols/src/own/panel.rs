//! A row of switches that holds binary numbers and, at its end, counts in unary.
//!
//! It keeps nothing but the switches, so a protocol on a panel cannot use more than it declares.

use std::iter;

/// A fixed number of switches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Panel {
    words: Box<[u64]>,
    len: u32,
}

impl Panel {
    /// A panel of `len` switches, all off.
    pub(super) fn off(len: u32) -> Self {
        Self { words: vec![0; len.div_ceil(64) as usize].into(), len }
    }

    /// The number on the `width` switches from `at` on.
    #[inline]
    pub(super) fn get(&self, at: u32, width: u32) -> u32 {
        (self.from(at) & ((1 << width) - 1)) as u32
    }

    /// Writes the low `width` bits of `value` on the switches from `at` on.
    pub(super) fn set(&mut self, at: u32, width: u32, value: u32) {
        assert!(at + width <= self.len, "the protocol keeps to its switches");
        let flips = u128::from((self.get(at, width) ^ value) & ((1 << width) - 1)) << (at % 64);
        for (word, flips) in self.words[at as usize / 64..].iter_mut().zip([flips, flips >> 64]) {
            *word ^= flips as u64;
        }
    }

    /// The number of switches in a row that are on, from `at` on.
    #[inline]
    fn run(&self, at: u32) -> u32 {
        let mut end = at;
        loop {
            let ones = self.from(end).trailing_ones();
            end += ones;
            if ones < 64 {
                return end - at;
            }
        }
    }

    /// The counts from `at` to the end of the panel: each is a run of ones, closed by a zero. The
    /// last has no zero, so it may have been cut short.
    pub(super) fn counts(&self, at: u32) -> impl Iterator<Item = u32> {
        let mut next = at;
        iter::from_fn(move || {
            let count = (next <= self.len).then(|| self.run(next))?;
            next += count + 1;
            Some(count)
        })
    }

    /// Adds one to count number `index` from `at`. Later switches shift up, and the last falls off.
    pub(super) fn add(&mut self, at: u32, index: u32) {
        let Some(place) = self.after_zeros(at, index) else { return };
        let (first, below) = (place as usize / 64, (1 << (place % 64)) - 1);
        for word in (first + 1..self.words.len()).rev() {
            self.words[word] = self.words[word] << 1 | self.words[word - 1] >> 63;
        }
        self.words[first] = self.words[first] & below | (self.words[first] & !below) << 1 | (below + 1);
        let spare = self.words.len() as u32 * 64 - self.len;
        self.words[self.words.len() - 1] &= u64::MAX >> spare;
    }

    /// The switch that follows the first `zeros` zeros from `at` on.
    fn after_zeros(&self, mut at: u32, mut zeros: u32) -> Option<u32> {
        while zeros > 0 && at < self.len {
            let off = !self.from(at);
            if off.count_ones() < zeros {
                (at, zeros) = (at + 64, zeros - off.count_ones());
            } else {
                let rest = (1..zeros).fold(off, |rest, _| rest & (rest - 1));
                (at, zeros) = (at + rest.trailing_zeros() + 1, 0);
            }
        }
        (at < self.len).then_some(at)
    }

    /// The 64 switches from `at` on. Those past the end read as off.
    #[inline]
    fn from(&self, at: u32) -> u64 {
        let word = |index: u32| u128::from(self.words.get(index as usize).copied().unwrap_or(0));
        ((word(at / 64) | word(at / 64 + 1) << 64) >> (at % 64)) as u64
    }
}

/// The number on switches in these positions.
pub(super) fn number(positions: &[u32]) -> u32 {
    positions.iter().rev().fold(0, |number, bit| number << 1 | bit)
}

#[cfg(test)]
mod tests {
    use super::Panel;

    fn panel_of(positions: &[u32]) -> Panel {
        let mut panel = Panel::off(positions.len() as u32);
        (0..).zip(positions).for_each(|(switch, &position)| panel.set(switch, 1, position));
        panel
    }

    #[test]
    fn the_counts_are_the_start_of_the_whole_unary_row() {
        for (len, at, candidates) in
            [(1, 1, 2), (9, 2, 4), (64, 0, 40), (65, 63, 3), (128, 7, 1), (300, 70, 150)]
        {
            let (mut panel, mut counts) = (Panel::off(len as u32), vec![0; candidates]);
            for turn in 0..160 {
                let index = turn * turn % 157 % candidates;
                panel.add(at as u32, index as u32);
                counts[index] += 1;
                let unary = counts.iter().flat_map(|&count| [vec![1; count], vec![0]].concat());
                let mut row = [vec![0; at], unary.collect()].concat();
                row.resize(len, 0);
                assert_eq!(panel, panel_of(&row));
                let runs = row[at..].split(|&bit| bit == 0).map(|run| run.len() as u32);
                assert!(panel.counts(at as u32).eq(runs));
            }
        }
    }

    #[test]
    fn a_number_across_two_words_leaves_its_neighbours_alone() {
        let mut panel = panel_of(&[1; 70]);
        panel.set(61, 6, 64 + 0b010_110);
        assert_eq!((panel.get(61, 6), panel.run(0), panel.run(67)), (0b010_110, 61, 3));
    }
}
