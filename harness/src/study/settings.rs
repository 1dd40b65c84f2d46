//! What a study measures.

use crate::Limits;
use crate::analysis::sample::{self, Until};
use crate::schedule::Scheduler;

const USUAL_BOUNDS: &str = "n..4n:n";

/// What to measure, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct Study {
    /// The report's title. It may be empty.
    pub title: String,
    /// Protocols' names, or `all`. None means all those over shared memory.
    pub protocols: Vec<String>,
    /// The grid of n, such as `2..8`.
    pub n: String,
    /// The grid of b, such as `n,2n`, which only shared memory has. If it is empty, rows that need
    /// a b get `n..4n:n`.
    pub b: String,
    /// Parameters, each with its grid, such as `k=2..4`. Each applies to the protocols that have it.
    pub sets: Vec<String>,
    /// What to count. None means each protocol's usual measure.
    pub measures: Vec<String>,
    /// The schedulers. Without shared memory, `Bounded` and `RoundRobin` mean `Uniform`.
    pub schedulers: Vec<Scheduler>,
    /// When each sample is large enough.
    pub until: Until,
    /// The seed of every sample.
    pub seed: u64,
    /// The confidence level of the intervals, between 0 and 1.
    pub confidence: f64,
    /// Millions of states to examine for each worst case.
    pub effort: u64,
    /// Inequalities to test, such as `fast: worst <= 3b + 3`.
    pub claims: Vec<String>,
}

impl Default for Study {
    fn default() -> Self {
        let sample::Plan { until, seed, confidence, .. } = sample::Plan::default();
        Self {
            title: String::new(),
            protocols: Vec::new(),
            n: "2..8".into(),
            b: String::new(),
            sets: Vec::new(),
            measures: Vec::new(),
            schedulers: vec![Scheduler::Worst, Scheduler::Bounded, Scheduler::Uniform],
            until,
            seed,
            confidence,
            effort: Limits::SWEEP.work / 1_000_000,
            claims: Vec::new(),
        }
    }
}

impl Study {
    pub(super) fn bounds(&self) -> &str {
        if self.b.is_empty() { USUAL_BOUNDS } else { &self.b }
    }

    /// Whether rows that can do without a b have none.
    pub(super) fn spares_bound(&self) -> bool {
        self.b.is_empty()
            && (!self.measures.is_empty() || self.schedulers.iter().any(|scheduler| scheduler.is_optimal()))
    }

    fn stopping_rule(&self) -> (&'static str, String) {
        match self.until {
            Until::Runs(runs) => ("runs", runs.to_string()),
            Until::Precision(fraction) => ("precision", fraction.to_string()),
        }
    }

    /// The settings on which a worst case depends, as its row states them.
    pub(super) fn worst_settings(&self) -> String {
        format!("effort={}", self.effort)
    }

    /// The settings on which a sample depends, as its row states them.
    pub(super) fn sample_settings(&self) -> String {
        let (rule, amount) = self.stopping_rule();
        format!("{rule}={amount} seed={} confidence={}", self.seed, self.confidence)
    }

    /// The command that measures the study again, with no default left unsaid.
    pub(super) fn command(&self) -> String {
        let schedulers: Vec<&str> = self.schedulers.iter().map(|scheduler| scheduler.name()).collect();
        let (rule, amount) = self.stopping_rule();
        let mut words = vec![
            flag("--protocol", &self.protocols.join(",")),
            flag("-n", &self.n),
            if self.spares_bound() { String::new() } else { flag("-b", self.bounds()) },
            flag("--scheduler", &schedulers.join(",")),
            format!("--{rule} {amount} --seed {} --confidence {}", self.seed, self.confidence),
            format!("--effort {}", self.effort),
        ];
        words.retain(|word| !word.is_empty());
        words.extend(self.sets.iter().map(|set| flag("--set", set)));
        words.extend((!self.measures.is_empty()).then(|| flag("--measure", &self.measures.join(","))));
        words.extend((!self.title.is_empty()).then(|| flag("--title", &self.title)));
        words.extend(self.claims.iter().map(|claim| flag("--claim", claim)));
        format!("conclave sweep {} --out DIR", words.join(" "))
    }
}

/// A flag and its value, which a shell will take as text.
fn flag(name: &str, value: &str) -> String {
    // A value that stood apart would be taken for another flag.
    format!("{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
}

/// One word for a shell.
pub(super) fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.,:+/=".contains(c)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// The flags of `sample` that repeat a row with these `settings`.
pub(super) fn as_flags(settings: &str) -> String {
    let flags = settings.split_whitespace().filter_map(|setting| setting.split_once('='));
    flags.map(|(name, value)| flag(&quoted(&format!("--{name}")), value)).collect::<Vec<_>>().join(" ")
}
