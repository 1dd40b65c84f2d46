//! Single elections: runs, exact means and worst cases.

use conclave::Error;
use conclave::figures::Worst;
use conclave::network::{self, Network, facts};
use conclave::protocols::messages::coin::{CoinFlips, Flipper};
use conclave::protocols::messages::commission::FirstElection;
use conclave::protocols::messages::{Link, MessageProtocol, Node, Round};
use conclave::schedule::Random;
use rand::SeedableRng;

fn assert_close(found: f64, right: f64) {
    assert!((found / right - 1.0).abs() < 1e-11, "{found} should be {right}");
}

#[test]
fn the_commission_always_takes_2n() {
    let network = network::of(FirstElection);
    for n in [2, 3, 10, 1001] {
        let expectation = network.expect(n).unwrap();
        assert_eq!((expectation.mean, expectation.sd), (2.0 * n as f64, 0.0));
        assert_eq!(network.worst(n).unwrap(), Worst::Exact(2 * n as u64));
    }
}

#[test]
fn repeated_flips_are_geometric() {
    let network = network::of(CoinFlips::Repeat);
    for n in [2, 3, 10, 60, 100, 600, 1014] {
        let (found, size, ways) = (network.expect(n).unwrap(), n as f64, 2_f64.powi(n as i32));
        assert_close(found.mean, (size - 1.0) * ways);
        assert_close(found.sd, (size - 1.0) * ways * (1.0 - size / ways).sqrt());
        assert_close(found.rounds.unwrap(), ways / size);
    }
    for n in [1015, 1030, 1100, 10_000] {
        assert!(matches!(network.expect(n), Err(Error::Limit(why)) if why.contains("too large")), "{n}");
    }
}

#[test]
fn a_knockout_takes_two_full_rounds_of_messages() {
    let network = network::of(CoinFlips::Knockout);
    for (n, rounds) in [(2, 2.0), (3, 7.0 / 3.0), (4, 8.0 / 3.0), (5, 133.0 / 45.0)] {
        assert_close(network.expect(n).unwrap().rounds.unwrap(), rounds);
    }
    assert!((network.expect(100).unwrap().rounds.unwrap() - 7.151_052).abs() < 1e-6);
    for n in [2, 5, 100, 2500] {
        assert_close(network.expect(n).unwrap().mean, (2 * n * (n - 1)) as f64);
    }
}

#[test]
fn coins_have_no_worst_case() {
    for rule in [CoinFlips::Repeat, CoinFlips::Knockout] {
        for n in [2, 7, 1500] {
            assert_eq!(network::of(rule).worst(n).unwrap(), Worst::Unbounded);
        }
    }
}

#[test]
fn the_first_round_rarely_succeeds() {
    for n in [2, 3, 10] {
        let round = facts::first_round(&CoinFlips::Repeat, n).unwrap();
        assert_eq!((round.messages, round.success), ((n * (n - 1)) as u64, n as f64 / f64::from(1 << n)));
    }
}

#[test]
fn a_hopeless_sample_is_refused_and_a_capped_run_says_so() {
    let network = network::of(CoinFlips::Repeat);
    for n in [100, 5000] {
        assert!(network.check_sample(n, 1).unwrap_err().to_string().contains("`expect`"));
    }
    network.check_sample(10, 1000).unwrap();
    let run = network.run(100, 50_000, &mut Random::seed_from_u64(1)).unwrap();
    assert!(run.capped && run.messages == 50_000);
}

/// The nodes of one rule under the rounds of another, delivered in random order.
struct Coins {
    played: CoinFlips,
    declared: Option<CoinFlips>,
}

impl MessageProtocol for Coins {
    type Node = Flipper;

    fn nodes(&self, n: usize) -> Vec<Flipper> {
        self.played.nodes(n)
    }

    fn round(&self, n: usize, active: usize) -> Option<Round> {
        self.declared?.round(n, active)
    }
}

fn assert_runs_match_expectation(network: &dyn Network, n: usize) {
    const RUNS: f64 = 10_000.0;
    let mut random = Random::seed_from_u64(n as u64);
    let runs: Vec<_> = (0..RUNS as usize).map(|_| network.run(n, u64::MAX, &mut random).unwrap()).collect();
    let mean = runs.iter().map(|run| run.messages as f64).sum::<f64>() / RUNS;
    let sd = (runs.iter().map(|run| (run.messages as f64 - mean).powi(2)).sum::<f64>() / RUNS).sqrt();
    let rounds = runs.iter().map(|run| run.rounds.unwrap() as f64).sum::<f64>() / RUNS;
    let exact = network.expect(n).unwrap();
    assert!((mean - exact.mean).abs() < 4.0 * exact.sd / RUNS.sqrt(), "{mean} against {exact:?}");
    assert!((sd / exact.sd - 1.0).abs() < 0.06, "{sd} against {exact:?}");
    assert!((rounds / exact.rounds.unwrap() - 1.0).abs() < 0.04, "{rounds} against {exact:?}");
}

#[test]
fn runs_in_either_order_match_the_exact_figures() {
    for (rule, sizes) in [(CoinFlips::Repeat, [2, 3, 6]), (CoinFlips::Knockout, [2, 5, 17])] {
        for n in sizes {
            assert_runs_match_expectation(&*network::of(rule), n);
            assert_runs_match_expectation(&*network::of(Coins { played: rule, declared: Some(rule) }), n);
        }
    }
}

#[test]
fn false_rounds_are_caught_and_none_give_no_exact_figure() {
    let liar = network::of(Coins { played: CoinFlips::Repeat, declared: Some(CoinFlips::Knockout) });
    assert!(matches!(liar.expect(50), Err(Error::Misbehaved { what, .. }) if what.contains("are false")));
    let silent = network::of(Coins { played: CoinFlips::Knockout, declared: None });
    assert!(matches!(silent.expect(5), Err(Error::Limit(_))));
    assert!(matches!(silent.worst(5), Ok(Worst::Bracket { lower: 20.., upper: None })));
}

/// Everybody greets everybody, and answers each greeting that comes from a lower number than any before.
#[derive(Clone)]
struct Greeter {
    lowest: usize,
    is_selfish: bool,
    me: usize,
}

impl Node for Greeter {
    type Message = bool;

    fn start(&mut self, link: &mut impl Link<bool>) {
        link.broadcast(true);
    }

    fn receive(&mut self, from: usize, is_greeting: bool, link: &mut impl Link<bool>) {
        if is_greeting && from < self.lowest {
            self.lowest = from;
            link.send(from, false);
        }
    }

    fn coordinator(&self) -> Option<usize> {
        Some(if self.is_selfish { self.me } else { self.lowest })
    }
}

struct Greeting {
    is_selfish: bool,
}

impl MessageProtocol for Greeting {
    type Node = Greeter;

    const ORDER_MATTERS: bool = false;

    fn nodes(&self, n: usize) -> Vec<Greeter> {
        (0..n).map(|me| Greeter { lowest: me, is_selfish: self.is_selfish, me }).collect()
    }
}

#[test]
fn a_split_and_a_false_hint_about_order_are_caught() {
    let fault = |is_selfish| network::of(Greeting { is_selfish }).worst(3).unwrap_err().to_string();
    assert!(fault(true).contains("process 1 does not take 0"));
    assert!(fault(false).contains("order does not matter"));
}
