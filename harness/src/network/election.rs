//! Single elections of any protocol, and the exact figures that its hints allow.

use super::chance::{Chance, every_way};
use super::simulator::{Order, Simulator};
use super::{Network, Traffic, misbehaved, rounds};
use crate::figures::{Expectation, Worst};
use crate::schedule::Random;
use crate::usage;
use crate::{Error, Result};
use conclave_protocols::messages::{MessageProtocol, Node};
use rand::SeedableRng;

/// The most messages that one sample may be expected to deliver: minutes of one core, for coin flips.
pub(crate) const SAMPLE_BUDGET: f64 = 1e11;

/// Where a single run that stands for all is given up.
const PROBE_CAP: u64 = 1_000_000_000;

/// The sizes at which hints are held against every run of the real nodes.
const CHECKED_SIZES: [usize; 3] = [2, 3, 4];

/// A size with more runs than this goes unchecked.
const CHECKED_RUNS: usize = 20_000;

pub(super) struct Elections<P>(pub(super) P);

/// One election, and whether anybody flipped a coin in it.
pub(super) fn hold<P: MessageProtocol>(
    protocol: &P,
    n: usize,
    order: Order,
    cap: u64,
    chance: &mut dyn Chance,
) -> Result<(Traffic, bool)> {
    let mut simulator = Simulator::start(protocol.nodes(n), order, chance)?;
    simulator.deliver(|sent| sent > cap, |_| {})?;
    let capped = simulator.sent() > cap;
    if !capped {
        let winner = simulator.nodes.first().and_then(Node::coordinator).filter(|&winner| winner < n);
        let nobody = || misbehaved(format!("the messages have settled at n = {n} with no process elected"));
        simulator.check_agreement(0..n, winner.ok_or_else(nobody)?)?;
    }
    let rounds = simulator.nodes.iter().map(Node::rounds).max().filter(|&rounds| rounds > 0);
    Ok((Traffic { messages: simulator.sent().min(cap), rounds, capped }, simulator.flipped()))
}

impl<P: MessageProtocol> Elections<P> {
    /// The solved chain, if the protocol declares its rounds.
    fn chain(&self, n: usize) -> Result<Option<rounds::Remaining>> {
        if self.0.round(n, n).is_none() {
            return Ok(None);
        }
        CHECKED_SIZES.into_iter().try_for_each(|small| self.check_rounds(small))?;
        rounds::solve(n, &|active| self.0.round(n, active)).map(Some)
    }

    /// Compares the declared rounds with every run that costs no more than three first rounds.
    fn check_rounds(&self, n: usize) -> Result<()> {
        let cap = self.0.round(n, n).map_or(0, |first| first.messages.saturating_mul(3));
        let mut unexplained = rounds::short_elections(n, cap, &|active| self.0.round(n, active))?;
        let Some(runs) = every_way(CHECKED_RUNS, |chance| hold(&self.0, n, Order::Fifo, cap, chance))? else {
            return Ok(());
        };
        for ((traffic, _), chance) in runs.into_iter().filter(|((traffic, _), _)| !traffic.capped) {
            *unexplained.entry((traffic.messages, traffic.rounds.unwrap_or(1))).or_default() -= chance;
        }
        match unexplained.into_iter().find(|(_, chance)| chance.abs() > 1e-9) {
            None => Ok(()),
            Some(((messages, rounds), _)) => Err(misbehaved(format!(
                "the protocol's declared rounds are false: at n = {n} they and its nodes disagree on the \
                 chance of ending after round {rounds} with {messages} messages"
            ))),
        }
    }

    /// The longest of one election in each order, and whether every other election costs the same.
    fn longest_run(&self, n: usize) -> Result<(Traffic, bool)> {
        let mut random = Random::seed_from_u64(0);
        let mut run = |order| hold(&self.0, n, order, PROBE_CAP, &mut random);
        let runs = [run(Order::Fifo)?, run(Order::Random)?, run(Order::Adversarial)?];
        let is_fixed = !P::ORDER_MATTERS && runs.iter().all(|(traffic, flipped)| !traffic.capped && !flipped);
        let mut runs = runs.map(|(traffic, _)| traffic);
        runs.sort_by_key(|traffic| traffic.messages);
        if is_fixed {
            check_alike(n, runs.iter())?;
            for small in CHECKED_SIZES {
                let run = |chance: &mut dyn Chance| hold(&self.0, small, Order::Random, PROBE_CAP, chance);
                let runs = every_way(CHECKED_RUNS, run)?.unwrap_or_default();
                check_alike(small, runs.iter().map(|((traffic, _), _)| traffic))?;
            }
        }
        Ok((runs[2], is_fixed))
    }
}

fn check_alike<'a>(n: usize, runs: impl Iterator<Item = &'a Traffic>) -> Result<()> {
    let mut counts = runs.map(|traffic| traffic.messages);
    match counts.next().and_then(|first| Some((first, counts.find(|&other| other != first)?))) {
        None => Ok(()),
        Some((first, other)) => Err(misbehaved(format!(
            "the protocol says that order does not matter, but at n = {n} one order takes {first} messages \
             and another {other}"
        ))),
    }
}

impl<P: MessageProtocol> Network for Elections<P> {
    fn max_processes(&self) -> usize {
        P::MAX_PROCESSES
    }

    fn run(&self, n: usize, cap: u64, random: &mut Random) -> Result<Traffic> {
        let order = if P::ORDER_MATTERS { Order::Random } else { Order::Fifo };
        Ok(hold(&self.0, n, order, cap, random)?.0)
    }

    fn check_sample(&self, n: usize, runs: u64) -> Result<()> {
        let (mean, exact) = match self.chain(n)? {
            Some(chain) => (chain.mean, "`expect` for the exact mean"),
            None => (self.run(n, PROBE_CAP, &mut Random::seed_from_u64(0))?.messages as f64, "a smaller -n"),
        };
        if mean * runs as f64 <= SAMPLE_BUDGET {
            return Ok(());
        }
        let length = if mean.is_finite() { format!("about {mean:.1e}") } else { "over 1e308".into() };
        let cure = match (SAMPLE_BUDGET / mean) as u64 {
            _ if !mean.is_finite() => "a smaller -n, with `expect` for the exact mean".into(),
            0 => exact.into(),
            affordable => format!("--runs {affordable} or less, or {exact}"),
        };
        Err(usage!(
            "the sample would not finish: an election at n = {n} takes {length} messages, and a sample \
             may deliver {SAMPLE_BUDGET:e} in all. Use {cure}."
        ))
    }

    fn expect(&self, n: usize) -> Result<Expectation> {
        match self.chain(n)? {
            Some(chain) if chain.mean.is_finite() && chain.sd.is_finite() => {
                Ok(Expectation { mean: chain.mean, sd: chain.sd, rounds: Some(chain.rounds) })
            }
            Some(_) => Err(Error::Limit(format!(
                "the mean at n = {n} is above {:.1e} messages, which is too large to hold. Use a smaller -n.",
                f64::MAX
            ))),
            None => match self.longest_run(n)? {
                (run, true) => Ok(Expectation {
                    mean: run.messages as f64,
                    sd: 0.0,
                    rounds: run.rounds.map(|rounds| rounds as f64),
                }),
                (_, false) => Err(Error::Limit(
                    "this protocol's runs may differ and it declares no rounds, so its mean cannot be \
                     computed. Use `sample`."
                        .into(),
                )),
            },
        }
    }

    fn worst(&self, n: usize) -> Result<Worst> {
        match self.chain(n)?.map(|chain| chain.most) {
            Some(None) => Ok(Worst::Unbounded),
            Some(Some(most)) => most
                .try_into()
                .map(Worst::Exact)
                .map_err(|_| Error::Limit(format!("the worst case at n = {n} is too large to hold."))),
            None => {
                let (longest, is_fixed) = self.longest_run(n)?;
                Ok(Worst::between(longest.messages, is_fixed.then_some(longest.messages)))
            }
        }
    }
}
