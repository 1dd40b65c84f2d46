//! Each fast path against a plain loop that takes every step.

use super::{builtin, plan, sample, sampler};
use conclave::Silent;
use conclave::analysis::sample::Plan;
use conclave::schedule::{Random, Scheduler};
use conclave::system::{Instance, draw};
use conclave::witness::replay;
use rand::{RngExt, SeedableRng};

/// A protocol, n, b and a number of runs. Between them they reach every way to make a run.
const POINTS: [(&str, usize, Option<u64>, u64); 21] = [
    ("two-switch", 2, None, 20_000),
    ("two-switch", 7, None, 8000),
    ("cheat-resistant", 4, None, 8000),
    ("fast", 6, None, 20_000),
    ("two-switch", 2, Some(2), 20_000),
    ("two-switch", 5, Some(5), 10_000),
    ("two-switch", 6, Some(17), 8000),
    ("cheat-resistant", 4, Some(8), 8000),
    ("two-switch", 20, Some(20), 600),
    ("two-switch", 37, Some(38), 100),
    ("two-switch", 4, Some(1_000_000_000), 10_000),
    ("shared-coin", 3, None, 8000),
    ("shared-coin", 9, Some(12), 1500),
    ("window", 40, None, 4000),
    ("tally", 2049, Some(4000), 30),
    ("fast", 11, Some(66), 20_000),
    ("fast", 40, Some(41), 10_000),
    ("fast", 256, Some(300), 1000),
    ("fast", 257, Some(268), 1000),
    ("fast", 257, Some(600), 1000),
    ("fast", 257, Some(2900), 500),
];

/// One run, with the scheduler written as its definition reads.
fn plain_run(protocol: &dyn Instance, n: usize, b: Option<u64>, random: &mut Random) -> u64 {
    let mut machine = protocol.random_machine(random).unwrap().0;
    let (mut visitors, mut last, mut unseen) = (Vec::new(), vec![0; n], (0..n).collect::<Vec<_>>());
    while !machine.finished().unwrap() {
        let step = visitors.len() + 1;
        let who = match b.map(|b| b as usize + 1) {
            Some(gap) if step > gap && last[visitors[step - gap - 1]] == step - gap => {
                visitors[step - gap - 1]
            }
            Some(gap) if step <= gap && unseen.len() == gap + 1 - step => {
                unseen[random.random_range(0..unseen.len())]
            }
            _ => random.random_range(0..n),
        };
        if std::mem::replace(&mut last[who], step) == 0 {
            unseen.retain(|&other| other != who);
        }
        visitors.push(who);
        machine.act(who, &mut |fork| draw(fork, random)).unwrap();
    }
    visitors.len() as u64
}

#[test]
fn whole_distributions_match_the_plain_loop() {
    let mut random = Random::seed_from_u64(5);
    for (name, n, b, runs) in POINTS {
        let family = builtin(name);
        let protocol = family.at(n).unwrap();
        let mut plain: Vec<u64> =
            (0..runs).map(|_| plain_run(protocol.as_ref(), n, b, &mut random)).collect();
        plain.sort_unstable();
        let (mut so_far, mut distance) = (0, 0);
        for (length, count) in sample(&family, n, &plan(b, runs)).lengths {
            let before = plain.partition_point(|&other| other < length).abs_diff(so_far);
            so_far += count as usize;
            distance =
                distance.max(before).max(plain.partition_point(|&other| other <= length).abs_diff(so_far));
        }
        // Kolmogorov and Smirnov's test at the level 0.001.
        let limit = 1.95 * (2.0 * runs as f64).sqrt();
        assert!((distance as f64) < limit, "{name} at {n}, {b:?}: {distance} is over {limit}");
    }
}

#[test]
fn every_run_replays_step_by_step_to_its_length() {
    let round_robin = |name, n| (name, n, Plan { scheduler: Scheduler::RoundRobin, ..plan(None, 3) });
    // The last two last several stages, and have numbers above a byte.
    let points = POINTS.map(|(name, n, b, _)| (name, n, plan(b, 5))).into_iter().chain([
        round_robin("two-switch", 9),
        round_robin("fast", 300),
        ("cheat-resistant", 56, plan(None, 1)),
        ("tally", 260, plan(Some(300), 1)),
    ]);
    for (name, n, plan) in points {
        let family = builtin(name);
        let (sampler, mut runs) = (sampler(&family, n, &plan), Vec::new());
        let mut keep = |run| {
            runs.push(run);
            Ok(())
        };
        sampler.sample(&Silent, &mut keep).unwrap();
        for run in runs {
            assert_eq!(sampler.run(run.number, &Silent).unwrap(), run);
            let witness = sampler.witness(run, &Silent).unwrap();
            let replayed = replay(family.at(n).unwrap().as_ref(), &witness).unwrap();
            assert_eq!(
                (witness.b, replayed.steps, replayed.faults),
                (plan.b, run.length, vec![]),
                "{name} at {n}"
            );
        }
    }
}

#[test]
fn restored_idle_visits_are_those_of_a_uniform_schedule() {
    let (family, plan) = (builtin("two-switch"), plan(None, 1));
    let sampler = sampler(&family, 4, &plan);
    // No run is shorter than 40 steps, so those are independent and uniform.
    let mut pairs = [0.0_f64; 16];
    for number in 10_001..=12_000 {
        let schedule = sampler.witness(sampler.run(number, &Silent).unwrap(), &Silent).unwrap().schedule;
        let steps = schedule.runs().flat_map(|(who, times)| std::iter::repeat_n(who, times as usize));
        steps.take(40).collect::<Vec<_>>().chunks(2).for_each(|pair| pairs[4 * pair[0] + pair[1]] += 1.0);
    }
    let chi_squared: f64 = pairs.iter().map(|count| (count - 2500.0).powi(2) / 2500.0).sum();
    assert!(chi_squared < 37.7, "{pairs:?}");
}

#[test]
fn bounded_means_agree_with_an_independent_simulator() {
    for (n, b, runs, mean, sd, their_runs) in [
        (16, 32, 5000, 6811.1, 199.2, 200_000.0),
        (115, 115, 100, 1_635_151.0, 801.0, 1000.0),
        (115, 230, 60, 1_747_436.0, 9674.0, 1000.0),
        (115, 1150, 60, 1_799_975.0, 14_705.0, 1000.0),
    ] {
        let ours = sample(&builtin("two-switch"), n, &plan(Some(b), runs)).estimate;
        let error = sd * (1.0 / runs as f64 + 1.0 / their_runs).sqrt();
        assert!((ours.mean - mean).abs() < 3.5 * error, "{} at {n}, {b}", ours.mean);
    }
}
