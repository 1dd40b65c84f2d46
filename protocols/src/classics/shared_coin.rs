//! `shared-coin`: all processes push one counter on a random walk, until it is far from where it began.

use conclave_model::{About, Census, Parameter, Property, Protocol, Setting, Start, Step};

/// Its name and parameter.
pub const ABOUT: About = About {
    source: "Aspnes and Herlihy",
    parameters: &[Parameter::whole("k", 2, 1, 1_000_000)],
    ..About::new(
        "shared-coin",
        "Everybody adds coin flips to a counter, and decides once it has drifted by kn.",
    )
};

/// The protocol among `n` processes.
pub fn new(n: usize, setting: &Setting) -> SharedCoin {
    SharedCoin { n: n as i64, k: setting.get("k") as i64 }
}

/// The weak shared coin.
#[derive(Clone, Debug)]
pub struct SharedCoin {
    n: i64,
    k: i64,
}

/// What a process does on its next visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each variant's line explains its field")]
pub enum Stage {
    /// It flips a fair coin.
    Flip,
    /// It adds 1 to the counter for heads, or takes 1 for tails.
    Write { heads: bool },
    /// It reads the counter.
    Read,
    /// Nothing: it has decided heads or tails.
    Decided { heads: bool },
}

impl Protocol for SharedCoin {
    /// The counter.
    type Shared = i64;
    type Local = Stage;

    fn initial(&self, _: usize, _: &mut Start) -> Stage {
        Stage::Flip
    }

    fn initial_shared(&self, _: &mut Start) -> i64 {
        (self.k + 1) * self.n
    }

    #[inline]
    fn visit(&self, stage: &mut Stage, counter: &mut i64, step: &mut Step) {
        *stage = match *stage {
            Stage::Flip => Stage::Write { heads: step.flip(0.5) },
            Stage::Write { heads } => {
                *counter += if heads { 1 } else { -1 };
                Stage::Read
            }
            Stage::Read if *counter <= self.n => Stage::Decided { heads: false },
            Stage::Read if *counter >= 2 * (self.k + 1) * self.n - self.n => Stage::Decided { heads: true },
            Stage::Read => Stage::Flip,
            Stage::Decided { .. } => return,
        };
    }

    #[inline]
    fn finished(&self, stages: &Census<Stage>, _: &i64) -> bool {
        stages.all(|stage| matches!(stage, Stage::Decided { .. }))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::outcome("split", |_, stages, _| {
            [false, true].into_iter().all(|heads| stages.contains(&Stage::Decided { heads }))
        })]
    }
}
