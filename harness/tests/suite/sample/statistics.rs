//! Means, intervals, quantiles and when to stop.

use super::toy::Toy;
use super::{builtin, plan, sample, sample_below};
use conclave::analysis::sample::{Plan, Until, critical_value, steps};
use conclave::schedule::Scheduler;
use conclave::{Error, Silent};

#[test]
fn intervals_cover_the_exact_mean_as_often_as_they_say() {
    for (name, n, b, exact, until, confidence, covered) in [
        ("two-switch", 4, None, 183.25, Until::Runs(40), 0.95, 925..=972),
        ("two-switch", 4, Some(8), 163.24, Until::Runs(5), 0.95, 925..=972),
        ("fast", 4, None, 24.0, Until::Precision(0.03), 0.95, 925..=972),
        ("coin-knockout", 3, None, 12.0, Until::Runs(200), 0.8, 758..=840),
    ] {
        let (family, plan) = (builtin(name), Plan { until, confidence, ..plan(b, 1) });
        let covers = |&seed: &u64| {
            let sample = sample(&family, n, &Plan { seed, ..plan.clone() });
            sample.estimate.interval.is_some_and(|(low, high)| low <= exact && exact <= high)
        };
        let count = (0..1000).filter(covers).count();
        assert!(covered.contains(&count), "{name}: {count} of 1000");
    }
}

#[test]
fn figures_are_those_of_the_raw_lengths() {
    let sample = sample(&builtin("two-switch"), 9, &plan(None, 52));
    let each = |&(length, count): &(u64, u64)| std::iter::repeat_n(length as f64, count as usize);
    let (sorted, ours): (Vec<f64>, _) = (sample.lengths.iter().flat_map(each).collect(), sample.estimate);
    let mean = sorted.iter().sum::<f64>() / 52.0;
    let sd = (sorted.iter().map(|length| (length - mean).powi(2)).sum::<f64>() / 51.0).sqrt();
    for (ours, plain) in [
        (ours.mean, mean),
        (ours.sd.unwrap(), sd),
        (
            (mean - ours.interval.unwrap().0).min(ours.interval.unwrap().1 - mean),
            2.007_583_8 * sd / 52_f64.sqrt(),
        ),
        (ours.min as f64, sorted[0]),
        (ours.median, (sorted[25] + sorted[26]) / 2.0),
        (ours.p99, 0.51 * sorted[50] + 0.49 * sorted[51]),
        (ours.max as f64, sorted[51]),
    ] {
        assert!((ours - plain).abs() < 1e-9, "{ours} and {plain}");
    }
}

#[test]
fn critical_values_are_right_at_any_degrees_of_freedom() {
    for (confidence, freedom, value) in [
        (0.95, 1, 12.706_205),
        (0.99, 9, 3.249_836),
        (0.95, 10_000, 1.960_201),
        (0.95, 10_001, 1.960_201),
        (0.95, 30_000_000, 1.959_964),
        (0.999_999, 10_000_000_000, 4.891_638),
    ] {
        assert!((critical_value(confidence, freedom) - value).abs() < 1e-6, "{confidence}, {freedom}");
    }
}

#[test]
fn one_run_has_no_spread_and_constant_runs_lean_on_the_worst_case() {
    let one = sample(&builtin("fast"), 4, &plan(None, 1)).estimate;
    assert_eq!(
        (one.sd, one.interval, one.median, one.p99, one.max),
        (None, None, one.mean, one.mean, one.min)
    );
    let constant = Plan { scheduler: Scheduler::RoundRobin, until: Until::Precision(0.1), ..Plan::default() };
    let same = sample_below(Some(14), &builtin("fast"), 4, &constant).estimate;
    assert_eq!((same.runs, same.mean, same.sd), (100, 11.0, Some(0.0)));
    assert!(same.interval.is_some_and(|(low, high)| low < 11.0 && high > 11.0 && high < 11.3), "{same:?}");
}

#[test]
fn a_goal_that_holds_at_the_start_takes_no_steps() {
    for b in [None, Some(4)] {
        let plan = Plan { until: Until::Precision(0.01), ..plan(b, 1) };
        let done =
            sample_below(b.map(|_| 0), &Toy { goal: |_, _, _| true, ..Toy::COUPONS }.family(), 3, &plan)
                .estimate;
        assert_eq!((done.max, done.interval), (0, b.map(|_| (0.0, 0.0))));
    }
}

#[test]
fn the_light_bulb_takes_its_known_time() {
    let exact = 100.0 * (99.0 + (1..100).map(|k| 1.0 / f64::from(k)).sum::<f64>());
    let estimate = sample(&Toy::BULB.family(), 100, &plan(None, 1000)).estimate;
    assert!(estimate.interval.is_some_and(|(low, high)| (estimate.mean - exact).abs() < high - low));
}

#[test]
fn precision_is_reached_by_the_same_runs_as_a_count_gives() {
    let family = builtin("fast");
    let until = |until| steps(&family, 8, &Plan { until, ..Plan::default() }, &Silent);
    let reached = until(Until::Precision(0.005)).unwrap().estimate;
    let width = (reached.interval.unwrap().1 - reached.mean) / reached.mean;
    assert!((0.0045..=0.005).contains(&width), "{width}");
    assert_eq!(until(Until::Runs(reached.runs)).unwrap().estimate, reached);
    assert!(matches!(until(Until::Precision(1e-9)), Err(Error::Limit(_))));
}
