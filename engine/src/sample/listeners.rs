//! Who may move under each signal, kept up to date move by move.

/// The most signals that a protocol may have.
pub(super) const MAX_SIGNALS: usize = 8;

/// For each signal, the processes whose hint says that they may move.
pub(super) struct Listeners {
    n: usize,
    /// The signals on which each process listens.
    masks: Vec<u8>,
    counts: [u32; MAX_SIGNALS],
    /// Signal s has its listeners from index s·n on, in no order.
    members: Vec<u32>,
    /// Index s·n + p tells where in `members` process p is listed for signal s.
    places: Vec<u32>,
}

impl Listeners {
    pub(super) fn new(n: usize, signals: usize) -> Self {
        let (members, places) = (vec![0; signals * n], vec![0; signals * n]);
        Self { n, masks: vec![0; n.max(256)], counts: [0; MAX_SIGNALS], members, places }
    }

    pub(super) fn clear(&mut self) {
        self.masks[..self.n].fill(0);
        self.counts = [0; MAX_SIGNALS];
    }

    /// Each process's signals, padded to fit any byte as an index.
    #[inline]
    pub(super) fn masks(&self) -> &[u8] {
        &self.masks
    }

    /// The number of listeners, which is 0 for a signal out of range.
    #[inline]
    pub(super) fn count(&self, signal: usize) -> u32 {
        self.counts.get(signal).copied().unwrap_or(0)
    }

    /// Listener number `index`, which is below their count.
    #[inline]
    pub(super) fn member(&self, signal: usize, index: u32) -> usize {
        self.members[signal * self.n + index as usize] as usize
    }

    /// Makes `who` listen on exactly the signals in `mask`.
    #[inline(always)]
    pub(super) fn set(&mut self, who: usize, mask: u8) {
        let before = self.masks[who];
        if before == mask {
            return;
        }
        self.masks[who] = mask;
        let (mut left, mut joined) = (before & !mask, mask & !before);
        while left != 0 {
            let signal = left.trailing_zeros() as usize;
            let base = signal * self.n;
            self.counts[signal] -= 1;
            let (place, last) = (self.places[base + who], self.members[base + self.counts[signal] as usize]);
            self.members[place as usize] = last;
            self.places[base + last as usize] = place;
            left &= left - 1;
        }
        while joined != 0 {
            let signal = joined.trailing_zeros() as usize;
            let base = signal * self.n;
            let place = base + self.counts[signal] as usize;
            self.members[place] = who as u32;
            self.places[base + who] = place as u32;
            self.counts[signal] += 1;
            joined &= joined - 1;
        }
    }
}
