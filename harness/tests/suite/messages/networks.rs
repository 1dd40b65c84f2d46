//! The second paper's elections: exact means, worst cases and runs.

use super::{expectation, family, most};
use conclave::analysis::sample::{self, Plan, Until};
use conclave::analysis::verify::verify;
use conclave::figures::Worst;
use conclave::network::facts;
use conclave::protocols::messages::commission::{self, FirstElection};
use conclave::{Delivery, Error, Family, Limits, Silent};

fn mean(name: &str, n: usize, unit: &str) -> f64 {
    expectation(&family(name), n, unit).unwrap().mean
}

fn assert_close(found: f64, right: f64) {
    assert!((found / right - 1.0).abs() < 1e-11, "{found} should be {right}");
}

#[test]
fn the_commission_always_takes_2n() {
    for n in [2, 3, 10, 20_000] {
        let found = expectation(&family("commission"), n, "messages").unwrap();
        assert_eq!((found.mean, found.sd), (2.0 * n as f64, Some(0.0)));
        assert_eq!(most(&family("commission"), n).unwrap(), Worst::Exact(2 * n as u64));
    }
}

#[test]
fn the_commission_needs_no_rounds() {
    let unordered = Family::network(commission::ABOUT, |n, setting| {
        let mut election: FirstElection = commission::new(n, setting);
        election.delivery = Delivery::Unordered;
        election
    });
    for n in 2..=7 {
        assert_eq!(most(&unordered, n).unwrap(), Worst::Exact(2 * n as u64));
        assert_eq!(verify(&unordered, n, Limits::DEFAULT, &Silent).unwrap().holds(), Some(true));
    }
}

#[test]
fn repeated_flips_are_geometric() {
    for n in [2, 3, 10, 60, 100, 600, 1014] {
        let (size, ways) = (n as f64, 2_f64.powi(n as i32));
        let found = expectation(&family("coin-repeat"), n, "messages").unwrap();
        assert_close(found.mean, (size - 1.0) * ways);
        // Beyond this n, the variance is too large to hold.
        if n <= 500 {
            assert_close(found.sd.unwrap(), (size - 1.0) * ways * (1.0 - size / ways).sqrt());
        }
        assert_close(mean("coin-repeat", n, "rounds"), ways / size);
    }
    for n in [1015, 1030, 1100, 10_000] {
        let found = expectation(&family("coin-repeat"), n, "messages");
        assert!(
            matches!(&found, Err(Error::Limit(why)) if why.contains("beyond the range")),
            "{n}: {found:?}"
        );
    }
}

#[test]
fn a_knockout_takes_two_full_rounds_of_messages() {
    for (n, rounds) in [(2, 2.0), (3, 7.0 / 3.0), (4, 8.0 / 3.0), (5, 133.0 / 45.0)] {
        assert_close(mean("coin-knockout", n, "rounds"), rounds);
    }
    assert!((mean("coin-knockout", 100, "rounds") - 7.151_052).abs() < 1e-6);
    for n in [2, 5, 100, 400] {
        assert_close(mean("coin-knockout", n, "messages"), (2 * n * (n - 1)) as f64);
    }
}

#[test]
fn coins_have_no_worst_case() {
    for name in ["coin-repeat", "coin-knockout"] {
        for n in [2, 7, 10_000] {
            assert_eq!(most(&family(name), n).unwrap(), Worst::Unbounded);
        }
    }
}

#[test]
fn the_first_round_rarely_succeeds() {
    for n in [2, 3, 10] {
        let round = facts::first_round(&family("coin-repeat"), n).unwrap();
        assert_eq!((round.messages, round.success), ((n * (n - 1)) as u64, n as f64 / f64::from(1 << n)));
    }
}

#[test]
fn a_hopeless_run_is_capped_and_says_so() {
    let plan = Plan { until: Until::Runs(1), cap: Some(50_000), ..Plan::default() };
    let longest = sample::steps(&family("coin-repeat"), 100, &plan, &Silent).unwrap().longest;
    assert!(longest.capped && longest.length >= 50_000);
}
