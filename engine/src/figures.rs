//! The kinds of number that analyses give. Each is its own type, so that none passes for another.

/// The most steps, moves or messages that any run takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Worst {
    /// Proved: some run takes this many, and none takes more.
    Exact(u64),
    /// Some run takes `lower`, and none takes more than `upper`, if that is known.
    Bracket {
        /// The length of a real run.
        lower: u64,
        /// A proved ceiling.
        upper: Option<u64>,
    },
    /// Proved: there are runs of any length.
    Unbounded,
}

impl Worst {
    /// Exact if the ends meet, and otherwise a bracket.
    pub fn between(lower: u64, upper: Option<u64>) -> Self {
        if upper == Some(lower) { Self::Exact(lower) } else { Self::Bracket { lower, upper } }
    }

    /// The length of the longest run found.
    pub fn lower(self) -> Option<u64> {
        match self {
            Self::Exact(lower) | Self::Bracket { lower, .. } => Some(lower),
            Self::Unbounded => None,
        }
    }

    /// The proved ceiling.
    pub fn upper(self) -> Option<u64> {
        match self {
            Self::Exact(upper) => Some(upper),
            Self::Bracket { upper, .. } => upper,
            Self::Unbounded => None,
        }
    }

    /// Whether the value is known exactly. An unbounded worst case has no value.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact(_))
    }
}

/// What a sample of runs shows: an estimate, never a proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The number of runs.
    pub runs: u64,
    /// The seed from which they all follow.
    pub seed: u64,
    /// The runs that hit the cap. They count as far as they came, so the figures are then too low.
    pub capped: u64,
    /// The mean length.
    pub mean: f64,
    /// The sample standard deviation. One run has none.
    pub sd: Option<f64>,
    /// The confidence level of `interval`, between 0 and 1.
    pub confidence: f64,
    /// The confidence interval of the mean. One run has none, and nor have runs that are nearly all
    /// alike if nothing bounds the rare others.
    pub interval: Option<(f64, f64)>,
    /// The shortest run.
    pub min: u64,
    /// The median.
    pub median: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The longest run.
    pub max: u64,
}

impl Estimate {
    /// How far the interval reaches from the mean, on its longer side.
    pub fn margin(&self) -> Option<f64> {
        self.interval.map(|(low, high)| (self.mean - low).max(high - self.mean))
    }
}

/// An exact mean. The true value is proved to lie from `lower` to `upper`, at most a millionth apart.
/// Only where a large network's rarest rounds were not followed is `upper` infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Expectation {
    /// The mean, to 14 digits.
    pub mean: f64,
    /// The standard deviation. `adversary` and `ally` have none, since schedulers that tie may differ in it.
    pub sd: Option<f64>,
    /// A proved floor.
    pub lower: f64,
    /// A proved ceiling.
    pub upper: f64,
}

/// Whether a claim is true of a figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// It is true of every value that the figure allows.
    Holds,
    /// It lies inside a bracket or an interval.
    Open,
    /// It is false of every value that the figure allows.
    Violated,
}

impl Verdict {
    /// The word in rows.
    pub fn name(self) -> &'static str {
        ["holds", "open", "violated"][self as usize]
    }

    /// The verdict on a claim that may be surely true, surely false or neither.
    pub fn of(surely_true: bool, surely_false: bool) -> Self {
        match (surely_true, surely_false) {
            (true, _) => Self::Holds,
            (_, true) => Self::Violated,
            _ => Self::Open,
        }
    }
}

impl Worst {
    /// The verdict on "the worst case is at most `bound`".
    pub fn at_most(self, bound: f64) -> Verdict {
        let upper = self.upper().map_or(f64::INFINITY, |upper| upper as f64);
        Verdict::of(upper <= bound, self.lower().is_none_or(|lower| lower as f64 > bound))
    }

    /// The verdict on "the worst case is at least `bound`".
    pub fn at_least(self, bound: f64) -> Verdict {
        let lower = self.lower().map_or(f64::INFINITY, |lower| lower as f64);
        Verdict::of(lower >= bound, self.upper().is_some_and(|upper| (upper as f64) < bound))
    }
}
