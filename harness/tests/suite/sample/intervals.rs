//! Intervals when nearly all runs are alike.

use super::toy::Toy;
use super::{builtin, plan, sample, sample_below, sampler};
use conclave::analysis::sample::{Known, Plan, Until, critical_value, interval};
use conclave::schedule::Random;
use conclave::system::{End, Instance, Simulator, Source, Terms, Trial};
use conclave::{Result, Silent};
use rand::{RngExt, SeedableRng};
use rand_distr::Binomial;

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
#[derive(Clone, Copy)]
struct Rare {
    extra: u64,
    chance: f64,
}

impl Source for Rare {
    fn simulator<'a>(&'a self, _: &'a dyn Instance, _: &'a Terms) -> Box<dyn Simulator + 'a> {
        Box::new(*self)
    }
}

impl Simulator for Rare {
    fn run(&mut self, trial: &mut Trial) -> Result<(End, u64)> {
        Ok((End::Finished, 1000 + self.extra * u64::from(trial.random.random_bool(self.chance))))
    }
}

#[test]
fn precision_does_not_stop_before_the_rare_runs_are_allowed_for() {
    for (extra, chance) in [(1, 0.002), (1, 0.03), (500, 0.02), (10_000, 0.002)] {
        for is_bounded in [false, true] {
            let known = Known { least: None, most: is_bounded.then_some(1000 + extra) };
            let (family, mean) = (Toy::COUPONS.family(), 1000.0 + extra as f64 * chance);
            let covers = |&seed: &u64| {
                let plan = Plan { until: Until::Precision(0.01), seed, ..Plan::default() };
                let sampler = sampler(&family, 2, &plan).using(Rare { extra, chance }).knowing(move || known);
                let interval = sampler.sample(&Silent, &mut |_| Ok(())).unwrap().estimate.interval;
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
    let (family, n) = (builtin("fast"), 60);
    let bounded = plan(Some(n as u64), 200_000);
    let mean = sample(&family, n, &Plan { seed: 0, ..bounded }).estimate.mean;
    for until in [Until::Runs(20), Until::Runs(200), Until::Precision(0.01)] {
        let covers = |&seed: &u64| {
            let sample = sample_below(Some(3 * n as u64 + 3), &family, n, &Plan { until, seed, ..bounded });
            sample.estimate.interval.is_some_and(|(low, high)| low <= mean && mean <= high)
        };
        assert!((1..=100).filter(covers).count() >= 93, "{until:?}");
    }
}

#[test]
fn precision_gives_up_where_nothing_bounds_the_runs() {
    let plan = Plan { until: Until::Precision(0.01), ..Plan::default() };
    let alike = sample(&Toy { goal: |_, _, _| true, ..Toy::COUPONS }.family(), 3, &plan).estimate;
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
        let sample = sample(&builtin(name), n, &plan(None, 1000)).estimate;
        let student = critical_value(0.95, 999) * sample.sd.unwrap() / 1000_f64.sqrt();
        assert!((sample.margin().unwrap() / student - 1.0).abs() < 1e-9, "{name}");
    }
}
