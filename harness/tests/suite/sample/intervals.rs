//! Intervals when nearly all runs are alike.

use super::toy::Toy;
use super::{builtin, plan};
use conclave::analysis::sample::{Known, Plan, Until, critical_value, interval};
use conclave::figures::{Expectation, Worst};
use conclave::network::{Network, Traffic};
use conclave::schedule::Random;
use conclave::{About, Entry, Error, Kind, Result, Silent};
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;
use std::sync::Arc;

/// Runs of length 1000, but for some that are longer by so much, with such a chance.
fn draw(runs: u64, rare: &[(u64, f64)], random: &mut Random) -> Vec<(u64, u64)> {
    let mut counts = vec![(1000, runs)];
    for &(extra, chance) in rare {
        let count =
            random.sample(Binomial::new(counts[0].1, chance * runs as f64 / counts[0].1 as f64).unwrap());
        counts[0].1 -= count;
        counts.push((1000 + extra, count));
    }
    counts.retain(|&(_, count)| count > 0);
    counts
}

#[test]
fn rare_runs_are_allowed_for_or_there_is_no_interval() {
    let mut random = Random::seed_from_u64(1);
    for rare in [
        &[(1, 0.0005)][..],
        &[(1, 0.004)],
        &[(1, 0.06)],
        &[(1, 0.2)],
        &[(100_000, 0.001)],
        &[(100_000, 0.03)],
        &[(1, 0.01), (5000, 0.001)],
    ] {
        let mean = 1000.0 + rare.iter().map(|&(extra, chance)| extra as f64 * chance).sum::<f64>();
        for (runs, most) in [30, 1000, 5000].into_iter().flat_map(|runs| [(runs, None), (runs, Some(1))]) {
            let known = Known { least: None, most: most.map(|_| 1000 + rare[rare.len() - 1].0) };
            let intervals: Vec<_> =
                (0..2000).map(|_| interval(&draw(runs, rare, &mut random), 0.95, &|| known)).collect();
            let misses = intervals.iter().flatten().filter(|&&(low, high)| mean < low || high < mean).count();
            println!("{rare:?}, {runs} runs, {known:?}: {misses} of 2000 miss");
            assert!(misses <= 140);
            assert!(most.is_none() || intervals.iter().all(Option::is_some));
        }
    }
}

/// Runs of length 1000, but for some that are longer by `extra`.
struct Rare {
    extra: u64,
    chance: f64,
    is_bounded: bool,
}

impl Network for Rare {
    fn max_processes(&self) -> usize {
        2
    }

    fn run(&self, _: usize, _: u64, random: &mut Random) -> Result<Traffic> {
        let messages = 1000 + self.extra * u64::from(random.random_bool(self.chance));
        Ok(Traffic { messages, rounds: None, capped: false })
    }

    fn check_sample(&self, _: usize, _: u64) -> Result<()> {
        Ok(())
    }

    fn expect(&self, _: usize) -> Result<Expectation> {
        Err(Error::Limit("it is only sampled".into()))
    }

    fn worst(&self, _: usize) -> Result<Worst> {
        Ok(Worst::between(1000, self.is_bounded.then_some(1000 + self.extra)))
    }
}

#[test]
fn precision_does_not_stop_before_the_rare_runs_are_allowed_for() {
    for (extra, chance) in [(1, 0.002), (1, 0.03), (500, 0.02), (10_000, 0.002)] {
        for is_bounded in [false, true] {
            let kind = Kind::Messages(Arc::new(Rare { extra, chance, is_bounded }));
            let (entry, mean) =
                (Entry { about: About::new("rare", ""), kind }, 1000.0 + extra as f64 * chance);
            let covers = |&seed: &u64| {
                let plan = Plan { until: Until::Precision(0.01), seed, ..Plan::default() };
                let interval = entry.sample(2, &plan, &Silent).unwrap().estimate.interval;
                interval.is_some_and(|(low, high)| low <= mean && mean <= high)
            };
            let count = (0..400).filter(covers).count();
            println!("{extra} longer, with chance {chance}, bounded {is_bounded}: {count} of 400");
            assert!(count >= 372);
        }
    }
}

#[test]
fn intervals_of_a_protocol_with_little_spread_hold_their_level() {
    let (entry, n) = (builtin("fast"), 60);
    let bounded = plan(Some(n as u64), 200_000);
    let mean = entry.sample(n, &Plan { seed: 0, ..bounded }, &Silent).unwrap().estimate.mean;
    for until in [Until::Runs(20), Until::Runs(200), Until::Precision(0.01)] {
        let covers = |&seed: &u64| {
            let sample = entry.sample(n, &Plan { until, seed, ..bounded }, &Silent).unwrap();
            sample.estimate.interval.is_some_and(|(low, high)| low <= mean && mean <= high)
        };
        assert!((1..=100).filter(covers).count() >= 93, "{until:?}");
    }
}

#[test]
fn precision_gives_up_where_nothing_bounds_the_runs() {
    let plan = Plan { until: Until::Precision(0.01), ..Plan::default() };
    let alike = Toy { goal: |_| true, ..Toy::COUPONS }.entry().sample(3, &plan, &Silent).unwrap().estimate;
    assert_eq!((alike.runs, alike.interval), (10_000, None));
}

#[test]
fn outcomes_get_clopper_and_pearsons_interval() {
    let known = || Known { least: Some(0), most: Some(1) };
    for (counts, (low, high)) in [
        (&[(0, 100)][..], (0.0, 0.036_217)),
        (&[(0, 95), (1, 5)], (0.016_432, 0.112_835)),
        (&[(0, 30), (1, 70)], (0.600_185, 0.787_594)),
    ] {
        let ours = interval(counts, 0.95, &known).unwrap();
        assert!((ours.0 - low).abs() < 3e-4 && (ours.1 - high).abs() < 3e-4, "{counts:?}: {ours:?}");
    }
}

#[test]
fn ordinary_samples_keep_students_interval() {
    for (name, n) in [("two-switch", 8), ("fast", 8), ("coin-knockout", 8)] {
        let sample = builtin(name).sample(n, &plan(None, 1000), &Silent).unwrap().estimate;
        let student = critical_value(0.95, 999) * sample.sd.unwrap() / 1000_f64.sqrt();
        assert!((sample.margin().unwrap() / student - 1.0).abs() < 1e-9, "{name}");
    }
}
