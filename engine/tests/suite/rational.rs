//! Exact means of a [`Naive`] protocol, in rational numbers.
//!
//! It knows nothing of end components. Policy iteration with a discount very near 1 finds a best
//! scheduler, whose mean is then worked out with no discount.

use crate::naive::{Naive, Way};
use conclave_engine::expect::Question;
use conclave_engine::schedule::Scheduler;
use conclave_engine::system::Measure;
use conclave_model::host::Fork;
use num_rational::BigRational;
use num_traits::{One, Zero};
use std::collections::{BTreeMap, HashMap};

pub(crate) type Exact = BigRational;
/// The chance, the cost and the target of each thing that may happen.
type Choice = Vec<(Exact, u64, usize)>;

pub(crate) fn exact(value: f64) -> Exact {
    Exact::from_float(value).unwrap()
}

/// The real states, each with how long every process has been away if the scheduler cares.
pub(crate) struct Decisions {
    /// The state of the [`Naive`] at each.
    pub(crate) states: Vec<usize>,
    choices: Vec<Vec<Choice>>,
    starts: Vec<(usize, Exact)>,
    scheduler: Scheduler,
}

/// Every way to decide the `either`s below `depth`, as the chances of `ways`.
fn strategies<'a>(ways: &[&'a Way], depth: usize, is_random: bool) -> Vec<Vec<(Exact, &'a Way)>> {
    let Some(&(fork, _)) = ways[0].picks.get(depth) else { return vec![vec![(Exact::one(), ways[0])]] };
    let below = |way| {
        let ways: Vec<_> = ways.iter().copied().filter(|one| one.picks[depth].1 == way).collect();
        strategies(&ways, depth + 1, is_random)
    };
    if matches!(fork, Fork::Either(_)) && !is_random {
        return (0..fork.ways()).flat_map(below).collect();
    }
    (0..fork.ways()).fold(vec![Vec::new()], |so_far, way| {
        let chance = match fork {
            Fork::Flip(heads) if fork.probability(way) == heads => exact(heads),
            Fork::Flip(heads) => Exact::one() - exact(heads),
            _ => exact(fork.ways().into()).recip(),
        };
        let scaled =
            |rest: &[(Exact, &'a Way)]| rest.iter().map(|(p, way)| (p * &chance, *way)).collect::<Vec<_>>();
        below(way)
            .iter()
            .flat_map(|rest| so_far.iter().map(|first| [first.clone(), scaled(rest)].concat()))
            .collect()
    })
}

impl Decisions {
    pub(crate) fn new(naive: &Naive, n: usize, Question { scheduler, b, measure }: Question) -> Self {
        let is_random = !matches!(scheduler, Scheduler::Adversary | Scheduler::Ally);
        let in_turn = scheduler == Scheduler::RoundRobin;
        let (mut numbers, mut met) = (HashMap::new(), Vec::new());
        let mut number = |state: (usize, Vec<u64>), met: &mut Vec<_>| {
            *numbers.entry(state.clone()).or_insert_with(|| (met.push(state), met.len() - 1).1)
        };
        let first: Vec<u64> = (0..n as u64).rev().map(|turn| turn * u64::from(in_turn)).collect();
        let start =
            |&(state, chance): &(usize, f64)| (number((state, first.clone()), &mut met), exact(chance));
        let (starts, mut choices) = (naive.starts.iter().map(start).collect(), Vec::new());
        while let Some((at, away)) = met.get(choices.len()).cloned() {
            let visits = &naive.states[at].visits;
            let after = |who: usize| -> Vec<u64> {
                (0..n)
                    .map(|other| if other != who && (b.is_some() || in_turn) { away[other] + 1 } else { 0 })
                    .collect()
            };
            let changes = |who: usize| visits[who].iter().any(|way| way.target != at);
            let may_come = |&who: &usize| match b {
                // The process with the kth longest absence must be able to wait k − 1 more steps.
                Some(b) => after(who)
                    .iter()
                    .all(|own| own + after(who).iter().filter(|a| *a >= own).count() as u64 <= b + 1),
                None if in_turn => away[who] == n as u64 - 1,
                None => is_random || changes(who) || !(0..n).any(changes),
            };
            let mut all: Vec<Choice> = Vec::new();
            for who in (0..visits.len()).filter(may_come) {
                let mut edge = |(chance, way): (Exact, &Way)| {
                    let end = &naive.states[way.target];
                    let cost = match measure {
                        Measure::Steps => 1,
                        Measure::Moves => (way.target != at).into(),
                        Measure::Counter(index) => way.counts[index],
                        Measure::Outcome(index) => u64::from(end.finished) & !end.unmet >> index,
                    };
                    (chance, cost, number((way.target, after(who)), &mut met))
                };
                let found = strategies(&visits[who].iter().collect::<Vec<_>>(), 0, is_random);
                all.extend(found.into_iter().map(|ways| ways.into_iter().map(&mut edge).collect()));
            }
            if is_random && !all.is_empty() {
                let count = exact(all.len() as f64);
                all = vec![
                    all.concat().into_iter().map(|(chance, cost, to)| (chance / &count, cost, to)).collect(),
                ];
            }
            choices.push(if all.is_empty() { vec![Vec::new()] } else { all });
        }
        Self { states: met.into_iter().map(|state| state.0).collect(), choices, starts, scheduler }
    }

    /// Whether a run can reach a state from which it cannot end.
    pub(crate) fn may_hang(&self) -> bool {
        let mut ends: Vec<bool> = self.choices.iter().map(|choices| choices[0].is_empty()).collect();
        let leads =
            |state: usize, ends: &[bool]| self.choices[state].iter().flatten().any(|edge| ends[edge.2]);
        while let Some(state) = (0..ends.len()).rfind(|&state| !ends[state] && leads(state, &ends)) {
            ends[state] = true;
        }
        ends.contains(&false)
    }

    /// The mean, unless it is unbounded.
    pub(crate) fn mean(&self) -> Option<Exact> {
        let sign = exact(if self.scheduler == Scheduler::Ally { -1.0 } else { 1.0 });
        let (discount, mut policy) = (Exact::one() - exact(0.5).pow(80), vec![0; self.states.len()]);
        if !matches!(self.scheduler, Scheduler::Adversary | Scheduler::Ally) {
            let values = self.values(&policy, &Exact::one());
            let total: Exact = self.starts.iter().map(|start| &start.1).sum();
            return Some(
                self.starts.iter().map(|(state, chance)| chance * &values[*state]).sum::<Exact>() / total,
            );
        }
        loop {
            let (values, before) = (self.values(&policy, &discount), policy.clone());
            for (state, best) in policy.iter_mut().enumerate() {
                let worth = |index: &usize| {
                    let (row, constant) = self.row(state, *index, &discount);
                    (
                        &sign * row.iter().fold(constant, |sum, (&to, chance)| sum + chance * &values[to]),
                        *index == *best,
                    )
                };
                *best = (0..self.choices[state].len()).max_by_key(worth).unwrap();
            }
            if policy == before {
                let start =
                    self.starts.iter().map(|start| start.0).max_by_key(|&state| &sign * &values[state])?;
                return (values[start] < exact(1e15))
                    .then(|| self.values(&policy, &Exact::one())[start].clone());
            }
        }
    }

    /// Only edges that lead back are discounted. Every cycle has one, and the numbers stay short.
    fn row(&self, state: usize, index: usize, discount: &Exact) -> (BTreeMap<usize, Exact>, Exact) {
        let (mut row, mut constant) = (BTreeMap::new(), Exact::zero());
        for (chance, cost, target) in &self.choices[state][index] {
            constant += chance * exact(*cost as f64);
            *row.entry(*target).or_default() +=
                if *target <= state { chance * discount } else { chance.clone() };
        }
        (row, constant)
    }

    /// Gaussian elimination from the last state to the first. States that are never left are worth 0.
    fn values(&self, policy: &[usize], discount: &Exact) -> Vec<Exact> {
        let mut rows: Vec<_> =
            policy.iter().enumerate().map(|(state, &index)| self.row(state, index, discount)).collect();
        for pivot in (0..rows.len()).rev() {
            let (earlier, [(row, constant), ..]) = rows.split_at_mut(pivot) else { unreachable!() };
            let away = Exact::one() - row.remove(&pivot).unwrap_or_default();
            let scale = if away.is_zero() { away } else { away.recip() };
            row.values_mut().chain([&mut *constant]).for_each(|entry| *entry *= &scale);
            for (other, sum) in earlier {
                if let Some(chance) = other.remove(&pivot) {
                    *sum += &chance * &*constant;
                    row.iter().for_each(|(&to, entry)| *other.entry(to).or_default() += &chance * entry);
                }
            }
        }
        rows.into_iter().fold(Vec::new(), |mut values: Vec<Exact>, (row, constant)| {
            values.push(row.iter().fold(constant, |sum, (&to, chance)| sum + chance * &values[to]));
            values
        })
    }
}
