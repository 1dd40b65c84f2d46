//! Random runs and their statistics.
#![allow(unused, missing_docs)]

mod tally;

use crate::figures::Estimate;
use crate::network::Network;
use crate::schedule::{Random, Scheduler};
use crate::{Family, Progress, Protocol, Result};
use rand::{RngExt, SeedableRng};
use tally::Tally;

/// When to stop sampling.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Until {
    /// After this many runs.
    Runs(u64),
    /// Once the interval's half-width is at most this fraction of the mean.
    Precision(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub scheduler: Scheduler,
    pub b: Option<u64>,
    pub until: Until,
    pub seed: u64,
    pub confidence: f64,
    /// The most steps or messages in one run. `None` takes the default.
    pub cap: Option<u64>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            scheduler: Scheduler::Uniform,
            b: None,
            until: Until::Runs(1000),
            seed: 1,
            confidence: 0.95,
            cap: None,
        }
    }
}

pub struct Sample {
    pub estimate: Estimate,
}

pub trait Sampled {}
impl<P: Protocol> Sampled for P {}

fn runs(plan: &Plan) -> u64 {
    match plan.until {
        Until::Runs(runs) => runs,
        Until::Precision(_) => 1000,
    }
}

pub fn steps(family: &Family, n: usize, plan: &Plan, progress: &dyn Progress) -> Result<Sample> {
    let protocol = family.at(n)?;
    let mut random = Random::seed_from_u64(plan.seed);
    let mut tally = Tally::default();
    let cap = plan.cap.unwrap_or(100_000_000);
    for _ in 0..runs(plan) {
        let start = protocol.start_values().draw(n, |limit| random.random_range(0..limit));
        let mut machine = protocol.machine(&start);
        let gap = plan.b.unwrap_or(0) + 1;
        let (mut step, mut last) = (0, vec![0; n]);
        while step < cap && !machine.finished() {
            step += 1;
            let mut who = random.random_range(0..n);
            if plan.scheduler == Scheduler::RoundRobin {
                who = (step - 1) as usize % n;
            } else if plan.scheduler == Scheduler::Bounded && step > gap {
                who = last.iter().position(|&last| last + gap == step).unwrap_or(who);
            } else if plan.scheduler == Scheduler::Bounded {
                let unseen: Vec<usize> = (0..n).filter(|&who| last[who] == 0).collect();
                if unseen.len() as u64 == gap + 1 - step {
                    who = unseen[random.random_range(0..unseen.len())];
                }
            }
            last[who] = step;
            machine.visit(who);
        }
        tally.add(step, !machine.finished(), None);
    }
    Ok(Sample { estimate: tally.estimate(plan.seed, plan.confidence) })
}

pub fn messages(
    name: &str,
    network: &dyn Network,
    n: usize,
    plan: &Plan,
    progress: &dyn Progress,
) -> Result<Sample> {
    network.check_sample(n, runs(plan))?;
    let mut random = Random::seed_from_u64(plan.seed);
    let mut tally = Tally::default();
    for _ in 0..runs(plan) {
        let traffic = network.run(n, plan.cap.unwrap_or(u64::MAX), &mut random)?;
        tally.add(traffic.messages, traffic.capped, Some(traffic.rounds));
    }
    Ok(Sample { estimate: tally.estimate(plan.seed, plan.confidence) })
}
