//! The order ceiling's values: a place on the wheel by which a segment has ended.

const EARLY_BITS: u32 = 7;
const INDEX_BITS: u32 = 11;
const MOST_EARLY: u32 = (1 << EARLY_BITS) - 1;

/// The segment ends `early` steps or more before kept process number `index` is due, `laps` laps on.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    pub(super) laps: u32,
    pub(super) index: u32,
    pub(super) early: u32,
}

impl Mark {
    /// A move takes at most a lap, so marks can span a segment of this many nodes.
    pub(super) const MOST_NODES: u32 = (1 << (32 - EARLY_BITS - INDEX_BITS)) - 4;

    /// Understating `early` only loosens the ceiling.
    #[inline]
    pub(super) fn pack(self) -> u32 {
        (self.laps << INDEX_BITS | self.index) << EARLY_BITS | self.early.min(MOST_EARLY)
    }

    #[inline]
    pub(super) fn unpack(value: u32) -> Self {
        let place = value >> EARLY_BITS;
        Self { laps: place >> INDEX_BITS, index: place & ((1 << INDEX_BITS) - 1), early: value & MOST_EARLY }
    }

    /// The same mark, before the first `came` of `kept` processes went to the back.
    #[inline]
    pub(super) fn before(self, came: u32, kept: u32) -> Self {
        let lap = u32::from(self.index + came >= kept);
        Self { laps: self.laps + lap, index: self.index + came - lap * kept, ..self }
    }

    /// A mark no earlier than either. Each of the `kept` processes between the two takes a step.
    #[inline]
    pub(super) fn join(self, other: Self, kept: u32) -> Self {
        let place = |mark: Self| mark.laps * kept + mark.index;
        let (earlier, later) = if place(self) <= place(other) { (self, other) } else { (other, self) };
        Self { early: later.early.min(earlier.early + place(later) - place(earlier)), ..later }
    }
}
