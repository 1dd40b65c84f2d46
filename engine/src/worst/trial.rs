//! b-bounded runs of the real protocol, with no graph. They keep a weak adversary from understating
//! the lower end, they check the upper end, and they are all that there is when the graph does not fit.

use super::Finding;
use crate::figures::Worst;
use crate::schedule::{Random, Visitors};
use crate::system::{Facts, Instance, Measure};
use crate::witness::{Schedule, Shows, Witness};
use crate::{Error, Progress, Result};
use conclave_model::host::Fork;
use rand::{RngExt, SeedableRng};

const RANDOM_RUNS: u64 = 3;
/// The most work in one run: when it only checks an exact value, when it may raise a bracket's lower
/// end, and when it is the only source of one. A visit costs one, and a move more at large n.
const CHECK: u64 = 1 << 13;
const RAISE: u64 = 1 << 22;
const ALONE: u64 = 20_000_000;

#[derive(Clone, Copy)]
pub(super) struct Trials<'a> {
    pub(super) protocol: &'a dyn Instance,
    pub(super) b: u64,
    pub(super) measure: Measure,
    pub(super) progress: &'a dyn Progress,
}

impl Trials<'_> {
    /// Raises the lower end of `finding` to what a few random runs reach.
    pub(super) fn check(&self, finding: Finding) -> Result<Finding> {
        let most = if finding.worst.is_exact() { CHECK } else { RAISE };
        let is_beyond = |lower| self.measure == Measure::Steps && lower > most;
        if finding.worst.lower().is_none_or(is_beyond) {
            return Ok(finding);
        }
        (0..RANDOM_RUNS).try_fold(finding, |finding, seed| {
            let (mut random, n) = (Random::seed_from_u64(!seed), self.protocol.facts().n);
            let mut visitors = Visitors::<u32>::new(n, Some(self.b));
            visitors.restart(&mut random);
            let run = self.run(None, seed, std::iter::repeat_with(|| (visitors.next(), 1)), most)?;
            self.raise(finding, run)
        })
    }

    /// A bracket whose lower end comes from real runs alone. One of them follows `model` as far as it can.
    pub(super) fn alone(&self, model: Option<&Witness>, upper: Option<u64>) -> Result<Finding> {
        let n = self.protocol.facts().n;
        // Everybody comes in turn, and process 0 takes all the spare steps of each lap.
        let lap = (0..n).map(|who| (who, if who == 0 { self.b + 2 - n as u64 } else { 1 }));
        let (score, witness) = self.run(None, 0, lap.cycle(), ALONE)?;
        let first = witness.clone();
        let nothing = Finding::new(Worst::Bracket { lower: 0, upper }, move || Ok(first.clone()));
        let mut finding = self.raise(nothing, (score, witness))?;
        if let Some(model) = model {
            let rest = in_turn(&model.schedule, n).into_iter().map(|who| (who, 1)).cycle();
            finding =
                self.raise(finding, self.run(Some(model), 0, model.schedule.runs().chain(rest), ALONE)?)?;
        }
        Ok(finding)
    }

    fn raise(&self, finding: Finding, (score, witness): (u64, Witness)) -> Result<Finding> {
        let (facts, upper) = (self.protocol.facts(), finding.worst.upper());
        if let Some(upper) = upper.filter(|&upper| score > upper) {
            let what = format!(
                "a real run counts {score} {}, but its graph allows at most {upper}. Let a visit use nothing but \
                 its arguments, and let equal states act alike",
                facts.unit(self.measure)
            );
            return Err(facts.fault(&what, Some(witness)));
        }
        if finding.worst.lower() > Some(score) || finding.worst.is_exact() {
            return Ok(finding);
        }
        Ok(Finding {
            limit: finding.limit,
            ..Finding::new(Worst::between(score, upper), move || Ok(witness.clone()))
        })
    }

    /// Runs `visitors` for at most `most` work, with the start and the coins of `model`, or else random ones.
    fn run(
        &self,
        model: Option<&Witness>,
        seed: u64,
        mut visitors: impl Iterator<Item = (usize, u64)>,
        most: u64,
    ) -> Result<(u64, Witness)> {
        let (facts, mut random) = (self.protocol.facts(), Random::seed_from_u64(seed));
        let (mut machine, start) = match model {
            Some(model) => {
                (self.protocol.machine_at(&model.start)?.map_err(Error::Usage)?, model.start.clone())
            }
            None => self.protocol.random_machine(&mut random)?,
        };
        let mut run = Witness { b: Some(self.b), ..facts.witness(start, Shows::Run) };
        let mut coins = model.map_or(&[][..], |model| &model.coins).iter().peekable();
        let (mut who, mut times, mut work, mut moves, mut idle, mut visits) = (0, 0, 0, 0, 0_u64, 0_u64);
        let mut unmet = u64::MAX;
        loop {
            if idle == 0 {
                let finished = machine.finished()?;
                let now = machine.unmet(finished)?;
                if let Some(name) = facts.violated(now).next() {
                    return Err(violation(facts, name, finished, run));
                } else if finished {
                    unmet = now;
                    break;
                }
            } else if idle >= 4 * facts.n as u64 && idle.is_power_of_two() && machine.mover()?.is_none() {
                let what = format!("it deadlocks after {} steps", run.schedule.steps());
                return Err(facts.fault(&what, Some(Witness { shows: Shows::Deadlock, ..run })));
            }
            if work >= most {
                run.shows = Shows::Prefix("the run was stopped here, unfinished".into());
                break;
            } else if visits.is_multiple_of(1 << 12) {
                self.progress.proceed()?;
            }
            if times == 0 {
                (who, times) = visitors.next().expect("schedules go on for ever");
            }
            let (step, fallen) = (run.schedule.steps() + 1, run.coins.len());
            while coins.next_if(|coin| coin.0 < step).is_some() {}
            let acted = machine.act(who, &mut |fork| {
                let way = match (coins.next_if(|coin| coin.0 == step), fork) {
                    (Some(coin), _) => coin.1 % fork.ways(),
                    (None, Fork::Flip(heads)) => random.random_bool(heads).into(),
                    (None, _) => random.random_range(0..fork.ways()),
                };
                run.coins.push((step, way));
                way
            });
            if let Err(Error::Misbehaved { what, .. }) = acted {
                run.schedule.push(who, 1);
                let shows = Shows::Prefix("the protocol fails here".into());
                return Err(Error::Misbehaved { what, witness: Some(Box::new(Witness { shows, ..run })) });
            }
            let (moved, flips) = (acted.map(|()| machine.changed())?, run.coins.len() - fallen);
            // The same visit to the same state has the same outcome, so one that changes nothing stands for all.
            let taken = if moved || flips > 0 || !facts.counters.is_empty() { 1 } else { times };
            run.schedule.push(who, taken);
            (times, moves, visits) = (times - taken, moves + u64::from(moved), visits + 1);
            idle = if moved { 0 } else { idle + 1 };
            work += 1 + 16 * flips as u64 + if moved { facts.n as u64 / 16 } else { 0 };
        }
        let score = match self.measure {
            Measure::Steps => run.schedule.steps(),
            Measure::Moves => moves,
            Measure::Counter(index) => machine.counts()[index],
            Measure::Outcome(index) => !unmet >> index & 1,
        };
        Ok((score, run))
    }
}

/// The error for a `run` at whose end the property `name` does not hold.
pub(super) fn violation(facts: &Facts, name: &str, finished: bool, run: Witness) -> Error {
    let (what, shows) = match finished {
        true => (format!("a run ends without {name}"), Shows::Run),
        false => (
            format!("`{name}` does not hold after {} steps", run.schedule.steps()),
            Shows::Prefix(format!("`{name}` does not hold")),
        ),
    };
    facts.fault(&what, Some(Witness { shows, ..run }))
}

/// The processes, least recently seen first. Taking turns in this order continues a b-bounded `schedule`.
pub(super) fn in_turn(schedule: &Schedule, n: usize) -> Vec<usize> {
    let (mut seen, mut order) = (vec![0_u64; n], Vec::from_iter(0..n));
    schedule.runs().zip(1..).for_each(|((who, _), time)| seen[who] = time);
    order.sort_by_key(|&who| seen[who]);
    order
}
