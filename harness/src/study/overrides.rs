//! The settings that flags and study files give, and which of them counts.

use super::{Study, plan};
use crate::analysis::sample::Until;
use crate::reduce::{self, Needs};
use crate::schedule::Scheduler;
use crate::{Catalog, Error, Family, Kind, Limits, Measure, Result, Silent};

/// The largest n in the default grid of a protocol whose states multiply fast.
const SMALL: usize = 4;

/// The settings that a file or a command line gives.
#[derive(clap::Args, Default)]
pub(crate) struct Overrides {
    /// The protocols, or `all` [default: those over shared memory]
    #[arg(long, alias = "protocols", value_name = "A,B", value_delimiter = ',')]
    pub(super) protocol: Option<Vec<String>>,
    /// The numbers of processes, such as 8, 2,4,8, 2..8, 10..100:10 or 2..128:x2 [default: 2..8, or 2..4 for a protocol whose states multiply fast]
    #[arg(short, value_name = "GRID")]
    pub(super) n: Option<String>,
    /// The fairness bounds. Each may be a formula in n, as in n,n+1,2n or n..3n [default: n..4n:n]
    #[arg(short, value_name = "GRID")]
    pub(super) b: Option<String>,
    /// A parameter and its grid, such as k=2..4. Give the flag again for more
    #[arg(long, value_name = "NAME=GRID")]
    pub(super) set: Option<Vec<String>>,
    /// What to count [default: each protocol's usual measure]
    #[arg(long, alias = "measures", value_name = "A,B", value_delimiter = ',')]
    pub(super) measure: Option<Vec<String>>,
    /// Short for --measure moves
    #[arg(long, conflicts_with = "measure")]
    moves: bool,
    /// Any of worst, bounded, uniform, round-robin, adversary and ally [default: worst,bounded,uniform]
    #[arg(long, alias = "schedulers", value_name = "A,B", value_delimiter = ',', value_parser = crate::input::scheduler)]
    pub(super) scheduler: Option<Vec<Scheduler>>,
    /// Runs in each sample [default: 1000]
    #[arg(long, value_name = "R", value_parser = positive, conflicts_with = "precision")]
    pub(super) runs: Option<u64>,
    /// Sample until each interval is within this share of its mean, such as 1%
    #[arg(long, value_name = "P", value_parser = crate::input::precision)]
    pub(super) precision: Option<f64>,
    /// The seed of every sample [default: 1]
    #[arg(long, value_name = "K", value_parser = count)]
    pub(super) seed: Option<u64>,
    /// The confidence level of the intervals [default: 95%]
    #[arg(long, value_name = "C", value_parser = crate::input::confidence)]
    pub(super) confidence: Option<f64>,
    #[arg(long, value_name = "M", value_parser = count, help = effort_help())]
    pub(super) effort: Option<u64>,
    /// An inequality for the report to test, as `check` takes it. Give the flag again for more
    #[arg(long, allow_hyphen_values = true)]
    pub(super) claim: Option<Vec<String>>,
    /// The report's title
    #[arg(long, allow_hyphen_values = true)]
    pub(super) title: Option<String>,
}

impl Overrides {
    /// The study that these flags ask for, with `file` and then the defaults for whatever they leave out.
    pub(crate) fn study(self, file: Self, catalog: &Catalog) -> Result<Study> {
        let gives_n = self.n.is_some() || file.n.is_some();
        let mut study = self.over(file.over(Study::default()));
        if !gives_n && plan::families(&study.protocols, catalog)?.into_values().any(multiplies_fast) {
            study.n = format!("2..{SMALL}");
        }
        Ok(study)
    }

    /// `study`, with these settings in place of its own.
    fn over(self, study: Study) -> Study {
        Study {
            title: self.title.unwrap_or(study.title),
            protocols: self.protocol.unwrap_or(study.protocols),
            n: self.n.unwrap_or(study.n),
            b: self.b.unwrap_or(study.b),
            sets: self.set.unwrap_or(study.sets),
            measures: self.moves.then(|| vec!["moves".into()]).or(self.measure).unwrap_or(study.measures),
            schedulers: self.scheduler.unwrap_or(study.schedulers),
            until: self.runs.map(Until::Runs).or(self.precision.map(Until::Precision)).unwrap_or(study.until),
            seed: self.seed.unwrap_or(study.seed),
            confidence: self.confidence.unwrap_or(study.confidence),
            effort: self.effort.unwrap_or(study.effort),
            claims: self.claim.unwrap_or(study.claims),
        }
    }
}

fn multiplies_fast(family: &Family) -> bool {
    let (needs, limits) = (Needs::of(Measure::Steps), Limits { states: 20_000, ..Limits::SWEEP });
    family.kind == Kind::SharedMemory
        && matches!(reduce::graph(family, SMALL + 1, needs, limits, &Silent), Err(Error::Limit(_)))
}

fn effort_help() -> String {
    format!("Millions of states to examine for each worst case [default: {}]", Study::default().effort)
}

pub(super) fn count(text: &str) -> Result<u64, String> {
    text.trim().parse().map_err(|_| format!("`{text}` is not a whole number from 0 to {}.", u64::MAX))
}

pub(super) fn positive(text: &str) -> Result<u64, String> {
    count(text)
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| format!("`{text}` is not a whole number above 0."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{About, Census, Start, Step};

    #[test]
    fn the_default_grid_is_small_for_a_protocol_with_many_states() {
        struct Log;
        impl crate::Protocol for Log {
            type Shared = Vec<usize>;
            type Local = usize;
            fn initial(&self, who: usize, _: &mut Start) -> usize {
                who
            }
            fn initial_shared(&self, _: &mut Start) -> Vec<usize> {
                Vec::new()
            }
            fn visit(&self, who: &mut usize, log: &mut Vec<usize>, _: &mut Step) {
                log.push(*who);
            }
            fn finished(&self, _: &Census<usize>, log: &Vec<usize>) -> bool {
                log.len() == 7
            }
        }
        let n = |catalog| Overrides::default().study(Overrides::default(), &catalog).expect("it is sound").n;
        assert_eq!(n(crate::builtin()), "2..8");
        assert_eq!(n(Catalog::new().with(About::new("log", ""), |_| Log)), "2..4");
    }
}
