//! What one cheating cardinal can achieve, over every start and every fair schedule.
//!
//! [`against`] lists the built-in cheaters of a protocol, [`Cheater::new`] makes your own, and
//! [`explore`] runs them through the search of [`verify`](super::verify).

mod cheater;

pub use cheater::{Cheater, against, builtin, family, find};

use super::verify::{Failure, TERMINATION, Verification, bits_for, verify_each_input};
use crate::witness::Witness;
use crate::{Error, Family, Limits, Progress, Result};
use conclave_protocols::cheaters::{NO_ALARM, NO_GAIN, NO_SPLIT, NO_THIRD_WINNER};

/// Something that a cheater may bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Outcome {
    /// His favourite is elected without a plurality.
    Gain,
    /// Somebody raises an alarm.
    Alarm,
    /// The ballots differ.
    Split,
    /// A fair run never ends.
    Hang,
    /// Somebody else is elected without a plurality.
    ThirdWinner,
}

impl Outcome {
    /// Those that give a cheater away.
    pub const EXPOSING: [Self; 4] = [Self::Alarm, Self::Split, Self::Hang, Self::ThirdWinner];

    /// Its word in rows and on the command line.
    pub fn name(self) -> &'static str {
        ["gain", "alarm", "split", "hang", "third-winner"][self as usize]
    }

    /// The check that it fails.
    fn check(self) -> &'static str {
        [NO_GAIN, NO_ALARM, NO_SPLIT, TERMINATION, NO_THIRD_WINNER][self as usize]
    }
}

/// What one strategy achieves at one size. Every figure is exact.
#[derive(Clone, Debug, PartialEq)]
pub struct Cheating {
    /// The strategy's name.
    pub strategy: &'static str,
    /// The cardinal who cheats.
    pub seat: usize,
    /// The number of vectors of intentions.
    pub vectors: u64,
    /// ⌈log₂⌉ of the most private states that the cheater reaches with one intention.
    pub private_bits: u64,
    /// The same for an honest cardinal in his seat.
    pub honest_bits: u64,
    found: Verification,
}

impl Cheating {
    /// The number of vectors of intentions on which some start and fair schedule lead to `outcome`.
    pub fn count(&self, outcome: Outcome) -> u64 {
        self.failure(outcome).map_or(0, |failure| (failure.share * self.vectors as f64).round() as u64)
    }

    /// Those vectors, up to the first 100,000. One stands for all that differ only among equal cardinals.
    pub fn vectors_with(&self, outcome: Outcome) -> &[Vec<u32>] {
        self.failure(outcome).map_or(&[], |failure| &failure.vectors)
    }

    /// Whether he gains on some vector, and nothing ever gives him away. Memory is not considered.
    pub fn invisible(&self) -> bool {
        self.telling_outcome() == Some(Outcome::Gain)
    }

    /// The outcome that settles [`invisible`](Self::invisible): the first that gives him away, or else his gain.
    pub(crate) fn telling_outcome(&self) -> Option<Outcome> {
        Outcome::EXPOSING.into_iter().chain([Outcome::Gain]).find(|&outcome| self.failure(outcome).is_some())
    }

    /// A shortest run with this outcome, if there is one.
    pub fn witness(&self, outcome: Outcome) -> Option<Witness> {
        self.failure(outcome)?.witness.as_ref().map(|witness| signed(witness, self.strategy))
    }

    fn failure(&self, outcome: Outcome) -> Option<&Failure> {
        self.found.check(outcome.check())?.failure()
    }
}

/// Searches the election among `n` cardinals with each of the `cheaters` in turn, and without him.
///
/// The counts mean nothing unless a search is complete, so one that stops early is an [`Error::Limit`].
pub fn explore(
    cheaters: &[Cheater],
    n: usize,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Vec<Cheating>> {
    let search = |family: &Family, label: &str| {
        let found = verify_each_input(family, n, limits, progress)?;
        match found.private_states.clone() {
            Some(private_states) => Ok((found, private_states)),
            None => Err(Error::Limit(format!("{label}, {}", found.stopped.unwrap_or_default()))),
        }
    };
    let (mut results, mut honest) = (Vec::new(), ("", Vec::new()));
    for cheater in cheaters {
        let (strategy, seat) = (cheater.about.name, cheater.seat(n)?);
        if honest.0 != cheater.target() {
            honest = (cheater.target(), search(&cheater.honest, "with no cheater")?.1);
        }
        let (found, private_states) = search(&cheater.rigged, &format!("with `{strategy}`"))?;
        let (private_bits, honest_bits) = (bits_for(private_states[seat]), bits_for(honest.1[seat]));
        results.push(Cheating {
            strategy,
            seat,
            vectors: (n as u64).pow(n as u32),
            private_bits,
            honest_bits,
            found,
        });
    }
    Ok(results)
}

fn signed(witness: &Witness, strategy: &str) -> Witness {
    Witness { cheater: Some(strategy.into()), ..witness.clone() }
}
