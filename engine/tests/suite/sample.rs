//! Every way to make a run, against the loop that takes each step.

use crate::random::{ALL, Drawn, Features};
use conclave_engine::sample::{Given, Plain, Plan, Run, Sample, Sampler, Until};
use conclave_engine::schedule::Scheduler;
use conclave_engine::system::Measure;
use conclave_engine::witness::{Shows, replay};
use conclave_engine::{Error, Family, Limits, Result, Silent};

const SOUND: Features = Features { faults: false, ..ALL };
/// With no graph, and then also with tables that are forgotten at every turn.
const LIMITS: [Limits; 3] = [
    Limits::DEFAULT,
    Limits { states: 0, ..Limits::DEFAULT },
    Limits { states: 0, memory: 0, ..Limits::DEFAULT },
];

/// A drawn protocol, its n and a plan. The seeds go through all schedulers and measures, and some caps.
fn point(seed: u64, allowed: Features, runs: u64) -> (Family, usize, Plan) {
    let n = [2, 3, 4, 17][(seed / 15 % 4) as usize];
    let scheduler = [Scheduler::Uniform, Scheduler::Bounded, Scheduler::RoundRobin][(seed % 3) as usize];
    let measures =
        [Measure::Steps, Measure::Moves, Measure::Counter(0), Measure::Outcome(1), Measure::Outcome(2)];
    let (b, cap) = (Some(n as u64 + seed % 7), Some(n as u64 * if seed % 7 < 3 { 4 } else { 30 }));
    let plan = Plan {
        scheduler,
        b,
        measure: measures[(seed % 5) as usize],
        until: Until::Runs(runs),
        cap,
        seed,
        ..Plan::default()
    };
    (Drawn::new(seed, allowed).family(), n, plan)
}

fn runs_of(sampler: &Sampler) -> Result<(Sample, Vec<Run>)> {
    let mut runs = Vec::new();
    let sample = sampler.sample(&Silent, &mut |run| {
        runs.push(run);
        Ok(())
    })?;
    Ok((sample, runs))
}

/// The greatest difference between the distribution functions of two samples of one size, in runs.
fn distance(ours: &[Run], theirs: &[Run]) -> u64 {
    let signed =
        |runs: &[Run], sign: i64| runs.iter().map(|run| ((run.capped, run.length), sign)).collect::<Vec<_>>();
    let (mut all, mut sum) = ([signed(ours, 1), signed(theirs, -1)].concat(), 0);
    all.sort_unstable();
    let sums = all.chunk_by(|a, b| a.0 == b.0).map(|alike| {
        sum += alike.iter().map(|run| run.1).sum::<i64>();
        sum.unsigned_abs()
    });
    sums.max().unwrap_or(0)
}

#[test]
fn distributions_are_those_of_the_plain_loop() {
    const RUNS: u64 = 3000;
    let (mut scores, mut capped) = (Vec::new(), 0);
    for seed in 0..120 {
        let (family, n, plan) = point(seed, SOUND, if seed % 60 < 45 { RUNS } else { RUNS / 6 });
        let sampler = |limits| Sampler::new(&family, n, &plan, Given::default(), limits).unwrap();
        let Ok((plain, theirs)) = runs_of(&sampler(Limits::DEFAULT).using(Plain)) else { continue };
        for limits in &LIMITS[..2] {
            let (ours, runs) = runs_of(&sampler(*limits)).unwrap();
            // Kolmogorov and Smirnov's test, at a level of 1 in 100,000 for each.
            let limit = 2.47 * (2.0 * runs.len() as f64).sqrt();
            assert!(
                (distance(&runs, &theirs) as f64) < limit,
                "seed {seed}, {limits:?}: {ours:?} and {plain:?}"
            );
            let (ours, plain) = (ours.estimate, plain.estimate);
            let error = ours.sd.unwrap().hypot(plain.sd.unwrap()) / (runs.len() as f64).sqrt();
            scores.extend((error > 0.0).then(|| (ours.mean - plain.mean) / error));
            capped += ours.capped;
        }
    }
    // Together, the means would show a bias far smaller than any one could.
    let (count, bias) = (scores.len() as f64, scores.iter().sum::<f64>());
    let spread = scores.iter().map(|score| score * score).sum::<f64>() / count;
    assert!(count > 120.0 && capped > 10_000, "{count} means, {capped} capped runs");
    assert!(bias.abs() < 4.5 * count.sqrt() && spread < 1.5, "{bias} over {count}, with spread {spread}");
}

#[test]
fn a_run_is_the_same_alone_on_any_threads_and_with_any_tables() {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (one, three) = (pool(1), pool(3));
    for seed in 0..120 {
        let (family, n, plan) = point(seed, SOUND, 400);
        let sampler = |limits| Sampler::new(&family, n, &plan, Given::default(), limits).unwrap();
        let all =
            LIMITS.map(|limits| one.install(|| runs_of(&sampler(limits)).map_err(|error| error.to_string())));
        assert_eq!(all[1], all[2], "seed {seed}");
        for (limits, runs) in LIMITS.into_iter().zip(all).take(2) {
            assert_eq!(three.install(|| runs_of(&sampler(limits)).map_err(|error| error.to_string())), runs);
            for &run in runs.iter().flat_map(|runs| &runs.1).step_by(133) {
                assert_eq!(sampler(limits).run(run.number, &Silent).unwrap(), run, "seed {seed}");
            }
        }
    }
}

#[test]
fn witnesses_replay_to_what_was_counted_from_what_was_given() {
    for (seed, limits) in (0..180).flat_map(|seed| [(seed, LIMITS[0]), (seed, LIMITS[1])]) {
        let (family, n, plan) = point(seed, SOUND, 1);
        let protocol = family.at(n).unwrap();
        let (facts, ones) = (protocol.facts(), protocol.recorded_machine(&mut |_, _| 1).unwrap().1);
        let given = Given {
            intentions: (seed % 4 == 1).then(|| ones.processes.clone()),
            switches: (seed % 8 >= 5).then(|| ones.shared.clone()),
        };
        let sampler = Sampler::new(&family, n, &plan, given.clone(), limits).unwrap();
        for number in [1, 2, 3, 257, 100_000, 100_001, 100_002] {
            let Ok(run) = sampler.run(number, &Silent) else { continue };
            let witness = sampler.witness(run, &Silent).unwrap();
            let replayed = replay(protocol.as_ref(), &witness).unwrap();
            let counted = match plan.measure {
                Measure::Steps => replayed.steps,
                Measure::Moves => replayed.moves,
                own => {
                    replayed.counts.iter().find(|count| count.0 == facts.unit(own)).map_or(0, |count| count.1)
                }
            };
            assert_eq!((counted, replayed.finished), (run.length, !run.capped), "seed {seed}, run {number}");
            assert!(!run.capped || Some(replayed.steps) == plan.cap);
            assert!(given.intentions.is_none() || witness.start.processes == ones.processes);
            assert!(given.switches.is_none() || witness.start.shared == ones.shared);
        }
    }
}

#[test]
fn faults_come_as_often_as_in_the_plain_loop_and_with_their_runs() {
    const RUNS: u64 = 300;
    let (mut violations, mut deadlocks) = (0, 0);
    for seed in (0..120).filter(|seed| seed % 60 < 45 && ALL.some(*seed).faults) {
        let (family, n, plan) = point(seed, ALL, 1);
        let (protocol, plan) = (family.at(n).unwrap(), Plan { cap: Some(200), ..plan });
        let sampler = |limits| Sampler::new(&family, n, &plan, Given::default(), limits).unwrap();
        let mut count = |sampler: Sampler| {
            let errors = (100_000..100_000 + RUNS).filter_map(|number| sampler.run(number, &Silent).err());
            let is_violation = |error: &Error| {
                let Error::Misbehaved { witness: Some(witness), .. } = error else { panic!("{error}") };
                let faults = replay(protocol.as_ref(), witness).unwrap().faults;
                let is_deadlock = witness.shows == Shows::Deadlock;
                let wanted =
                    format!("{} step {}", if is_deadlock { "after" } else { "at" }, witness.schedule.steps());
                assert!(faults.len() == 1 && faults[0].ends_with(&wanted), "seed {seed}: {faults:?}");
                *(if is_deadlock { &mut deadlocks } else { &mut violations }) += 1;
                !is_deadlock
            };
            errors.filter(is_violation).count() as u64
        };
        let plain = count(sampler(Limits::DEFAULT).using(Plain));
        for limits in &LIMITS[..2] {
            let ours = count(sampler(*limits));
            assert!(ours.abs_diff(plain).pow(2) <= 16 * (ours + plain), "seed {seed}: {ours} and {plain}");
        }
    }
    assert!(violations > 1000 && deadlocks > 1000, "{violations}, {deadlocks}");
}
