//! Exhaustive checks of a protocol: over every start, every fair schedule and every fall of the coins.
//!
//! Payloads are first erased, and are kept only for the checks that this leaves undecided.

mod lasso;
mod private;
mod survey;
mod traps;

use crate::system::{Gaps, Instance, Kind, Measure, Payloads, Reductions};
use crate::witness::{Shows, Witness};
use crate::{Error, Family, Limits, Progress, Result};
use survey::{Search, Survey};

/// The name of the check that every fair run ends, however the coins fall.
pub const TERMINATION: &str = "termination";
/// The name of the check that a run ends with probability 1 under every fair scheduler.
pub const ALMOST_SURE_TERMINATION: &str = "almost-sure-termination";
/// The name of the check that a run ends with probability 1 under `uniform`.
pub const UNIFORM_TERMINATION: &str = "uniform-termination";
/// The name of the check of `private_bits`.
pub const PRIVATE_MEMORY: &str = "private-memory";

/// Each of these implies the next.
const ENDINGS: [&str; 3] = [TERMINATION, ALMOST_SURE_TERMINATION, UNIFORM_TERMINATION];
/// The most work in a search that can only improve a witness.
const LOOP_WORK: u64 = 1 << 20;
/// The most steps of a schedule that are spelled out.
const SPELLED_STEPS: usize = 200;

/// How a check failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// What went wrong.
    pub what: String,
    /// A shortest run that shows it, if one run can.
    pub witness: Option<Witness>,
    /// From [`verify_each_input`]: the probability of the inputs on which it fails.
    pub share: f64,
    /// From [`verify_each_input`]: the first 100,000 of those inputs. One stands for all that differ
    /// only in which of several equal processes has which.
    pub vectors: Vec<Vec<u32>>,
}

impl Failure {
    fn new(what: String, witness: Option<Witness>) -> Self {
        Self { what, witness, share: 0.0, vectors: Vec::new() }
    }
}

/// What the search says of one check.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It holds in every run.
    Holds,
    /// It fails.
    Fails(Box<Failure>),
    /// It held in the states searched, but a limit was reached.
    Undecided,
}

/// One property, and its verdict.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    /// A property's name, or one of this module's.
    pub name: &'static str,
    /// What the search says.
    pub verdict: Verdict,
    /// Whether a correct protocol must pass it. One with coins need end only with probability 1, and
    /// a population only when its pairs are drawn at random.
    pub is_required: bool,
}

impl Check {
    /// Whether it holds, if that was decided.
    pub fn holds(&self) -> Option<bool> {
        (self.verdict != Verdict::Undecided).then_some(self.verdict == Verdict::Holds)
    }

    /// Whether more payloads may decide it, or close a loop in which they did not come back.
    fn is_open(&self) -> bool {
        let is_prefix =
            |failure: &Failure| failure.witness.iter().any(|run| matches!(run.shows, Shows::Prefix(_)));
        self.holds().is_none() || (ENDINGS.contains(&self.name) && self.failure().is_some_and(is_prefix))
    }

    /// How it failed, if it did.
    pub fn failure(&self) -> Option<&Failure> {
        match &self.verdict {
            Verdict::Fails(failure) => Some(failure),
            _ => None,
        }
    }
}

/// All that [`verify`] found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verification {
    /// The protocol's properties in its own order, the three kinds of termination, and the private
    /// memory if it declares any.
    pub checks: Vec<Check>,
    /// The number of starts in the last search, after its reductions.
    pub starts: u64,
    /// The number of states in it.
    pub states: u64,
    /// For each process, the most private states that it reaches with one input while the run lasts.
    /// `None` if a limit was reached, or if [`verify`] had no declaration to check.
    pub private_states: Option<Vec<u64>>,
    /// If a limit was reached, how far the search got and what to do.
    pub stopped: Option<String>,
}

impl Verification {
    /// Whether every required check holds. `None` if none of them failed but a limit was reached.
    pub fn holds(&self) -> Option<bool> {
        let any = |holds| self.checks.iter().any(|check| check.is_required && check.holds() == holds);
        if any(Some(false)) { Some(false) } else { (!any(None)).then_some(true) }
    }

    /// The check of this name.
    pub fn check(&self, name: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.name == name)
    }

    /// The measured private memory of the hungriest process: ⌈log₂⌉ of its private states.
    pub fn private_bits(&self) -> Option<u64> {
        self.private_states.as_ref()?.iter().copied().max().map(bits_for)
    }

    /// The counterexample of the first failed check, with the required ones first.
    pub fn witness(&self) -> Option<&Witness> {
        let runs = self.checks.iter().filter_map(|check| Some((check, check.failure()?.witness.as_ref()?)));
        runs.min_by_key(|(check, _)| !check.is_required).map(|(_, witness)| witness)
    }
}

/// The bits that tell this many states apart.
pub fn bits_for(states: u64) -> u64 {
    states.next_power_of_two().ilog2().into()
}

/// Checks `family` among `n` processes, on all threads.
///
/// A failed check and a search that stopped at a limit are results. [`Error::Limit`] means that
/// nothing could be searched.
pub fn verify(family: &Family, n: usize, limits: Limits, progress: &dyn Progress) -> Result<Verification> {
    run(family.at(n)?.as_ref(), false, limits, progress)
}

/// [`verify`], which also finds every input on which a check fails, and counts the private states.
pub fn verify_each_input(
    family: &Family,
    n: usize,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Verification> {
    run(family.at(n)?.as_ref(), true, limits, progress)
}

fn run(
    protocol: &dyn Instance,
    each_input: bool,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Verification> {
    let facts = protocol.facts();
    let undecided = |name| Check { name, verdict: Verdict::Undecided, is_required: true };
    let checks = facts.violated(u64::MAX).chain(ENDINGS).map(undecided).collect();
    let mut found = Verification { checks, ..Verification::default() };
    let (measures_memory, mut has_coins) = (each_input || facts.private_bits.is_some(), false);
    let stages = [Payloads::Erased, Payloads::Unchosen, Payloads::Kept];
    for payloads in stages.into_iter().skip(each_input.into()) {
        let open: Vec<_> =
            found.checks.iter().filter(|check| check.is_open()).map(|check| check.name).collect();
        let counts_memory = measures_memory && found.private_states.is_none();
        let must_decide = counts_memory || found.checks.iter().any(|check| check.holds().is_none());
        if open.is_empty() && !counts_memory {
            break;
        }
        let limits =
            Limits { states: limits.states.min(if must_decide { u64::MAX } else { LOOP_WORK }), ..limits };
        let (one_order, measure) = (!facts.has_invariants(), Measure::Steps);
        let reductions = Reductions {
            payloads,
            lazy_inputs: false,
            one_order,
            rotation: true,
            drops_rare: false,
            timing_only: false,
            measure,
        };
        let survey =
            Search { protocol, reductions, open: &open, each_input, counts_memory, limits, progress }
                .run()?;
        has_coins |= survey.has_coins;
        if each_input && survey.needs_payloads && payloads != Payloads::Kept {
            continue;
        }
        for check in found.checks.iter_mut().filter(|check| open.contains(&check.name)) {
            match survey.verdict(facts, check.name) {
                Verdict::Undecided => {}
                verdict => check.verdict = verdict,
            }
        }
        if counts_memory && survey.is_complete() && !survey.gaps.reads {
            found.private_states = survey.private.as_ref().map(private::Pool::counts);
        }
        let Survey { starts, states, stopped, gaps: Gaps { reads, unjudged, .. }, .. } = survey;
        if must_decide {
            (found.starts, found.states) =
                if states > 0 { (starts, states) } else { (found.starts, found.states) };
            found.stopped.clone_from(&stopped);
        }
        // More payloads only make more states, unless those searched were not all real or not judged.
        if stopped.is_some() && !reads && unjudged == 0 {
            break;
        }
    }
    if found.states == 0 {
        return Err(Error::Limit(found.stopped.unwrap_or_default()));
    }
    let optional = if facts.kind == Kind::Population { 2 } else { has_coins.into() };
    found.checks.iter_mut().for_each(|check| check.is_required = !ENDINGS[..optional].contains(&check.name));
    if let Some(declared) = facts.private_bits {
        let verdict = found.private_states.as_ref().map(|states| private::verdict(states, declared));
        found
            .checks
            .push(Check { verdict: verdict.unwrap_or(Verdict::Undecided), ..undecided(PRIVATE_MEMORY) });
    }
    Ok(found)
}

/// A witness's start and schedule on one line, such as `intentions 011, switches 00, schedule 0101`.
pub fn spell(witness: &Witness) -> String {
    let digits = |values: &[u32]| {
        let separator = if witness.n > 10 || values.iter().any(|&value| value > 9) { " " } else { "" };
        let shown: Vec<_> = values.iter().take(SPELLED_STEPS).map(u32::to_string).collect();
        shown.join(separator) + if values.len() > SPELLED_STEPS { "…" } else { "" }
    };
    let visitors = witness.schedule.runs().flat_map(|(who, times)| (0..times).map(move |_| who as u32));
    let visitors: Vec<_> = visitors.take(SPELLED_STEPS + 1).collect();
    let coins: Vec<_> = witness.coins.iter().map(|coin| coin.1).collect();
    let lists = [
        ("intentions", &witness.start.processes),
        ("switches", &witness.start.shared),
        ("schedule", &visitors),
        ("coins", &coins),
    ];
    let parts = lists.iter().filter(|(_, list)| !list.is_empty());
    let mut parts: Vec<_> = parts.map(|(name, list)| format!("{name} {}", digits(list))).collect();
    match witness.schedule.steps() {
        0 => parts.push("at step 0".into()),
        steps if steps > SPELLED_STEPS as u64 => parts.push(format!("{steps} steps")),
        _ => {}
    }
    parts.join(", ")
}
