//! `sample`: its fast paths, its statistics, its faults and its command line.

mod command;
mod faults;
mod intervals;
mod paths;
mod statistics;
pub(crate) mod toy;

use conclave::analysis::sample::{Given, Known, Plan, Sample, Sampler, Until, steps};
use conclave::schedule::Scheduler;
use conclave::{Family, Limits, Silent};

pub(crate) fn builtin(name: &str) -> Family {
    conclave::builtin().find(name).unwrap().clone()
}

/// `bounded` if there is a bound, and otherwise `uniform`.
pub(crate) fn plan(b: Option<u64>, runs: u64) -> Plan {
    let scheduler = if b.is_some() { Scheduler::Bounded } else { Scheduler::Uniform };
    Plan { scheduler, b, until: Until::Runs(runs), ..Plan::default() }
}

fn sampler<'a>(family: &Family, n: usize, plan: &'a Plan) -> Sampler<'a> {
    Sampler::new(family, n, plan, Given::default(), Limits::DEFAULT).unwrap()
}

fn sample(family: &Family, n: usize, plan: &Plan) -> Sample {
    steps(family, n, plan, &Silent).unwrap()
}

/// The same, where no run is known to count more than `most`.
fn sample_below(most: Option<u64>, family: &Family, n: usize, plan: &Plan) -> Sample {
    let sampler = sampler(family, n, plan).knowing(move || Known { least: None, most });
    sampler.sample(&Silent, &mut |_| Ok(())).unwrap()
}
