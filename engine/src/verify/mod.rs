//! Exhaustive checks of a protocol: over every start and every fair schedule.
//!
//! [`verify`] checks the properties, termination and every hint. [`check_view`] checks only what an
//! analysis must know before it trusts a view. Neither uses a hint to shorten its own search.

mod cycles;
mod intern;
mod judge;
mod model;
mod plan;
mod search;
mod survey;
mod view;

pub(crate) use judge::spell;
pub use model::Verified;
pub use plan::Limits;

use crate::witness::Witness;
use crate::{Error, Progress, Result, Silent, Sizes, View};
use judge::Judge;
use plan::Plan;
use survey::{Scope, Survey};

/// The name of the check that every fair run ends.
pub const TERMINATION: &str = "termination";
/// The name of the check that `Visit::Idle` and `Visit::Moved` are truthful.
pub const VISITS: &str = "visits";
/// The name of the check of `private_bits`.
pub const PRIVATE_MEMORY: &str = "private-memory";

/// How a check failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// What went wrong.
    pub what: String,
    /// A shortest run that shows it, if one run can.
    pub witness: Option<Witness>,
    /// The number of vectors of intentions on which a property or termination fails. It is 0 if
    /// runs forget their intentions, since the vectors are then searched as one.
    pub vector_count: u64,
    /// Those vectors, up to the first 100,000.
    pub vectors: Vec<Vec<u32>>,
}

impl Failure {
    fn new(what: String, witness: Option<Witness>) -> Self {
        Self { what, witness, vector_count: 0, vectors: Vec::new() }
    }
}

/// What the search says of one check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds in every run.
    Holds,
    /// It fails.
    Fails(Box<Failure>),
    /// It held in the states searched, but a limit was reached.
    Undecided,
}

/// One property or hint, and its verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    /// A property's name, [`TERMINATION`], or the name of a hint: [`VISITS`], `view`,
    /// `representatives`, `signals` or [`PRIVATE_MEMORY`].
    pub name: &'static str,
    /// What the search says.
    pub verdict: Verdict,
}

impl Check {
    /// Whether it holds, if that was decided.
    pub fn holds(&self) -> Option<bool> {
        (self.verdict != Verdict::Undecided).then_some(self.verdict == Verdict::Holds)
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
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verification {
    /// The protocol's properties in its own order, then termination, then each hint that it gives.
    pub checks: Vec<Check>,
    /// The number of starts: every vector of intentions with every position of the switches.
    pub starts: u64,
    /// The number of states searched.
    pub states: u64,
    /// For each process, the most private states that it reaches with one intention while the run
    /// lasts. `None` if a limit was reached.
    pub private_states: Option<Vec<u64>>,
    /// If a limit was reached, how far the search got and what to do.
    pub stopped: Option<String>,
}

impl Verification {
    /// Whether every check holds. `None` if none failed but a limit was reached.
    pub fn holds(&self) -> Option<bool> {
        let failed = self.checks.iter().any(|check| check.failure().is_some());
        (failed || self.checks.iter().all(|check| check.holds().is_some())).then_some(!failed)
    }

    /// The check of this name.
    pub fn check(&self, name: &str) -> Option<&Check> {
        self.checks.iter().find(|check| check.name == name)
    }

    /// The measured private memory of the hungriest process: ⌈log₂⌉ of its private states.
    pub fn private_bits(&self) -> Option<u64> {
        self.private_states.as_ref()?.iter().copied().max().map(bits_for)
    }
}

/// The bits that tell this many states apart.
pub(super) fn bits_for(states: u64) -> u64 {
    conclave_protocols::bits::width(states as usize).into()
}

/// Checks `family` among `n` processes, on all threads.
///
/// A failed check and a search that stopped at a limit are results. [`Error::Limit`] means that
/// the starts alone are too many, so that nothing was searched.
pub fn verify(
    family: &dyn Sizes<dyn Verified>,
    n: usize,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<Verification> {
    let protocol = family.member(n)?;
    let plan = Plan::new(family.name(), &*protocol, n, limits, progress)?;
    let survey = Survey::run(&plan, Scope::All)?;
    let judge = Judge { plan: &plan, survey: &survey };
    let complete = survey.cut.is_none();
    let private_states = complete.then(|| plan.model.private_states(n)).flatten();
    let check = |name, failure: Option<Failure>, decided: bool| {
        let otherwise = if decided { Verdict::Holds } else { Verdict::Undecided };
        Check { name, verdict: failure.map_or(otherwise, |failure| Verdict::Fails(Box::new(failure))) }
    };

    let properties = plan.declared.properties.iter().enumerate();
    let mut checks: Vec<_> =
        properties.map(|(index, name)| check(*name, judge.property(index), complete)).collect();
    checks.push(check(TERMINATION, judge.termination(), complete));
    checks.push(check(VISITS, judge.visits(), complete));
    checks.extend(view_failures(&judge).into_iter().map(|(name, failure)| check(name, failure, complete)));
    let false_signal = judge.signals();
    if plan.declared.signals != 1 || false_signal.is_some() {
        checks.push(check("signals", false_signal, complete));
    }
    if let Some(declared) = protocol.declared_private_bits() {
        let excess = private_states.as_ref().and_then(|states| excess_memory(states, declared));
        checks.push(check(PRIVATE_MEMORY, excess, private_states.is_some()));
    }
    let overflow = "the private states were too many to count. Use a smaller -n or raise --max-memory.";
    let stopped = judge.stop().or_else(|| private_states.is_none().then(|| overflow.into()));
    let starts = plan.groups * plan.group_size;
    Ok(Verification { checks, starts, states: survey.states, private_states, stopped })
}

/// Checks only the view and the representatives, exhaustively.
///
/// `Ok(false)` means that there are more than `max_states` starts or states, and that nothing wrong
/// was seen. A false hint is an [`Error::Misbehaved`].
pub fn check_view(name: &'static str, protocol: &dyn Verified, n: usize, max_states: u64) -> Result<bool> {
    let plan = match Plan::new(name, protocol, n, Limits { max_states, ..Limits::DEFAULT }, &Silent) {
        Err(Error::Limit(_)) => return Ok(false),
        plan => plan?,
    };
    if plan.declared.view == View::None {
        return Ok(true);
    }
    let survey = Survey::run(&plan, Scope::View)?;
    for (hint, failure) in view_failures(&Judge { plan: &plan, survey: &survey }) {
        if let Some(Failure { what, witness, .. }) = failure {
            let run = witness.as_ref().map_or(String::new(), |witness| format!(" See {}.", spell(witness)));
            let what = format!("`{name}` fails the check of its {hint} at n = {n}: {what}.{run}");
            return Err(Error::Misbehaved { what, witness: witness.map(Box::new) });
        }
    }
    Ok(survey.cut.is_none())
}

/// The view and the representatives, where the protocol has them, each with its failure if any.
fn view_failures(judge: &Judge) -> Vec<(&'static str, Option<Failure>)> {
    if judge.plan.declared.view == View::None {
        return Vec::new();
    }
    let weighted = judge.plan.model.weighted_starts();
    let representatives = weighted.map(|starts| ("representatives", judge.representatives(&starts)));
    [("view", judge.view())].into_iter().chain(representatives).collect()
}

fn excess_memory(private_states: &[u64], declared: u64) -> Option<Failure> {
    let (who, &states) = private_states.iter().enumerate().rev().max_by_key(|&(_, states)| states)?;
    let bits = bits_for(states);
    let what = format!(
        "process {who} reaches {states} private states, which need {bits} bits, not the {declared} declared"
    );
    (bits > declared).then(|| Failure::new(what, None))
}
