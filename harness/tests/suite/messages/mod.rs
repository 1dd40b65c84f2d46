//! Networks: the second paper's elections and scenarios, and the rings.

mod banker;
mod elect;
mod mutants;
mod networks;
mod rings;
mod scenarios;

use conclave::analysis::expect::{self, Question};
use conclave::analysis::worst;
use conclave::figures::{Expectation, Worst};
use conclave::schedule::Scheduler;
use conclave::{Family, Limits, Result, Silent};

fn family(name: &str) -> Family {
    conclave::builtin().find(name).unwrap().clone()
}

fn expectation(family: &Family, n: usize, unit: &str) -> Result<Expectation> {
    let measure = family.at(n)?.facts().measure(Some(unit))?;
    let question = Question { scheduler: Scheduler::Uniform, b: None, measure };
    Ok(expect::mean(family, n, question, Limits::DEFAULT, &Silent)?.expectation.unwrap())
}

fn most(family: &Family, n: usize) -> Result<Worst> {
    let measure = family.at(n)?.facts().measure(None)?;
    Ok(worst::most(family, n, None, measure, Limits::SWEEP, &Silent)?.worst)
}
