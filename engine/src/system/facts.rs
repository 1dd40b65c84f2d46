//! What a protocol at one size says of itself, and what can be counted in its runs.

use super::Stop;
use crate::run::{Inputs, Schedule, Shows, Witness};
use crate::{Error, Result, usage};
use conclave_model::host::{self, Halt};
use conclave_model::{Setting, When};

/// How processes communicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// They visit a shared memory, one at a time.
    SharedMemory,
    /// They send messages.
    Network,
    /// They meet in pairs.
    Population,
}

impl Kind {
    /// The largest n.
    pub fn max_processes(self) -> u64 {
        [100_000, 1_000_000, 1_000_000_000_000][self as usize]
    }

    /// The name of its step function.
    pub(crate) fn action(self) -> &'static str {
        ["visit", "receive", "meet"][self as usize]
    }

    /// What its runs are counted in by default.
    pub fn unit(self) -> &'static str {
        ["steps", "messages", "interactions"][self as usize]
    }
}

/// What is counted in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// Every action, idle or not.
    Steps,
    /// The actions that change something.
    Moves,
    /// The counter with this index.
    Counter(usize),
    /// 1 if the condition with this index holds at the end.
    Outcome(usize),
}

/// What a protocol at one size says of itself.
#[derive(Clone, Debug)]
pub struct Facts {
    /// Its name.
    pub name: &'static str,
    /// Its kind.
    pub kind: Kind,
    /// The number of processes.
    pub n: usize,
    /// The values of its parameters.
    pub setting: Setting,
    /// The name of the measure that is counted by default.
    pub default_measure: &'static str,
    /// Every actor in a schedule is below this.
    pub actors: usize,
    /// Its properties and outcomes. Bit i of a mask stands for number i.
    pub conditions: Vec<(&'static str, When)>,
    /// Its counters.
    pub counters: Vec<&'static str>,
    /// The parts of its runs.
    pub phases: &'static [&'static str],
    /// The bits that its processes share.
    pub switches: Option<u64>,
    /// The private bits that it declares.
    pub private_bits: Option<u64>,
}

impl Facts {
    pub(crate) fn new(name: &'static str, kind: Kind, n: usize, setting: Setting) -> Self {
        let (conditions, counters, phases) = (Vec::new(), Vec::new(), &["run"]);
        Self {
            name,
            kind,
            n,
            setting,
            default_measure: kind.unit(),
            actors: n,
            conditions,
            counters,
            phases,
            switches: None,
            private_bits: None,
        }
    }

    /// Refuses too many conditions, or one name for two things.
    pub(crate) fn checked(self) -> Result<Self> {
        if self.conditions.len() > 64 {
            return Err(usage!("`{}` has more than the limit of 64 properties and outcomes.", self.name));
        }
        let mut names: Vec<_> =
            self.measures().map(|measure| measure.0).chain(self.violated(u64::MAX)).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(usage!("`{}` has two measures or properties named `{}`.", self.name, pair[0])),
            None => Ok(self),
        }
    }

    /// Everything that can be counted, by name.
    pub fn measures(&self) -> impl Iterator<Item = (&'static str, Measure)> {
        let actions = [(self.kind.unit(), Measure::Steps), ("moves", Measure::Moves)];
        let counters = self.counters.iter().enumerate().map(|(index, &name)| (name, Measure::Counter(index)));
        let outcomes = self.conditions.iter().enumerate().filter(|(_, (_, when))| *when == When::Outcome);
        let outcomes = outcomes.map(|(index, &(name, _))| (name, Measure::Outcome(index)));
        actions.into_iter().filter(|_| self.kind != Kind::Network).chain(counters).chain(outcomes)
    }

    /// The measure of this name, in any letter case, or else the default one.
    pub fn measure(&self, name: Option<&str>) -> Result<Measure> {
        let wanted = name.unwrap_or(self.default_measure).trim();
        let found = self.measures().find(|(known, _)| known.eq_ignore_ascii_case(wanted));
        found.map(|(_, measure)| measure).ok_or_else(|| {
            let known: Vec<_> = self.measures().map(|(known, _)| known).collect();
            usage!("`{}` has no measure `{wanted}`. Choose from: {}.", self.name, known.join(", "))
        })
    }

    /// The name of one of its measures.
    pub fn unit(&self, measure: Measure) -> &'static str {
        self.measures().find(|&(_, known)| known == measure).map_or("steps", |(name, _)| name)
    }

    /// Whether some property must hold in every state.
    pub fn has_invariants(&self) -> bool {
        self.conditions.iter().any(|&(_, when)| when == When::Always)
    }

    /// The properties among the conditions in `unmet`.
    pub fn violated(&self, unmet: u64) -> impl Iterator<Item = &'static str> {
        let unmet = self.conditions.iter().enumerate().filter(move |(index, _)| unmet >> index & 1 == 1);
        unmet.filter(|(_, (_, when))| *when != When::Outcome).map(|(_, &(name, _))| name)
    }

    /// Each outcome, as 1 or 0, in a finished state that leaves `unmet`.
    pub fn outcomes(&self, unmet: u64) -> impl Iterator<Item = (&'static str, u64)> {
        self.measures().filter_map(move |(name, measure)| match measure {
            Measure::Outcome(index) => Some((name, !unmet >> index & 1)),
            _ => None,
        })
    }

    /// A witness from `start` that has no steps yet, and claims no fairness bound.
    pub fn witness(&self, start: Inputs, shows: Shows) -> Witness {
        let (protocol, setting, schedule) = (self.name.into(), self.setting.to_string(), Schedule::default());
        Witness {
            protocol,
            setting,
            cheater: None,
            n: self.n,
            b: None,
            start,
            schedule,
            coins: Vec::new(),
            shows,
        }
    }

    /// The error for a fault of the protocol, which `witness` shows.
    pub fn fault(&self, what: &str, witness: Option<Witness>) -> Error {
        let what = format!("`{}` is broken at n = {}: {what}.", self.name, self.n);
        Error::Misbehaved { what, witness: witness.map(Box::new) }
    }

    /// Calls the protocol's `method` on real values.
    #[inline]
    pub fn call<T>(&self, method: &str, function: impl FnOnce() -> T) -> Result<T> {
        host::call(false, function).map_err(|halt| self.error(method, halt))
    }

    /// What a system makes of a `halt` in `method`.
    #[cold]
    pub(crate) fn stop(&self, method: &str, halt: Halt) -> Stop {
        match halt {
            Halt::Erased => Stop::Payloads,
            Halt::Unchosen => Stop::Inputs,
            halt => self.error(method, halt).into(),
        }
    }

    #[cold]
    pub(crate) fn error(&self, method: &str, halt: Halt) -> Error {
        match halt {
            Halt::Limit(what) => {
                Error::Limit(format!("in `{}` at n = {}, `{method}` {what}.", self.name, self.n))
            }
            Halt::Fault(what) => self.fault(&format!("`{method}` {what}"), None),
            Halt::Erased | Halt::Unchosen => self.fault(
                &format!("`{method}` kept a payload from another call. Keep nothing between calls"),
                None,
            ),
        }
    }
}
