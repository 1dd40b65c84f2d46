//! Exact means against rational arithmetic on real states.

use crate::naive::Naive;
use crate::random::{ALL, Drawn, Features, hash};
use crate::rational::{Decisions, exact};
use conclave_engine::expect::{Policy, Question, Solution, mean, steps};
use conclave_engine::schedule::{Random, Scheduler, Scheduler::*};
use conclave_engine::system::{End, Measure};
use conclave_engine::witness::{Shows, replay};
use conclave_engine::{Error, Family, Limits, Result, Silent};
use conclave_model::{About, Census, Property, Protocol, Start, Step};
use rand::SeedableRng;
use std::collections::BTreeMap;

const SCHEDULERS: [(Scheduler, Option<u64>); 7] = [
    (Uniform, None),
    (Bounded, Some(3)),
    (RoundRobin, None),
    (Adversary, None),
    (Ally, None),
    (Adversary, Some(3)),
    (Ally, Some(3)),
];

/// Processes that push a token between rooms. Any room may lead to any, mostly for nothing.
#[derive(Clone, Copy)]
struct Maze(u64);

const ROOMS: u64 = 6;

impl Protocol for Maze {
    type Shared = u64;
    type Local = bool;

    fn initial(&self, who: usize, _: &mut Start) -> bool {
        who == 0
    }

    fn initial_shared(&self, start: &mut Start) -> u64 {
        start.choose([0, 1])
    }

    fn visit(&self, leads: &mut bool, room: &mut u64, step: &mut Step) {
        let seen = hash((self.0, *leads, *room));
        let luck = (0..2).fold(seen, |luck, _| {
            let way = match luck % 7 {
                0 => step.flip(0.125).into(),
                1 => step.choose(0..3),
                2 => step.either(0..2),
                _ => 0,
            };
            hash((luck, way))
        });
        step.count("cost", u64::from(luck.is_multiple_of(2 + self.0 % 7)) * 2);
        if !seen.is_multiple_of(11) {
            *room = hash(luck) % (ROOMS + 2);
        }
    }

    fn finished(&self, _: &Census<bool>, room: &u64) -> bool {
        *room >= ROOMS
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::outcome("left", |_, _, &room| room == ROOMS)]
    }

    fn counters(&self) -> &'static [&'static str] {
        &["cost"]
    }
}

fn solve(family: &Family, n: usize, question: Question) -> Result<Solution> {
    mean(family, n, question, Limits::DEFAULT, &Silent)
}

fn play(policy: &Policy, random: &mut Random) -> u64 {
    policy.play(random, u64::MAX, &|_| Ok(())).unwrap().1
}

/// Checks the answer and its witness, and says what kind of answer it is.
fn compare(family: &Family, naive: &Naive, n: usize, question: Question, seed: u64) -> &'static str {
    let (case, protocol) = (format!("seed {seed}, n = {n}, {question:?}"), family.at(n).unwrap());
    let decisions = Decisions::new(naive, n, question);
    let violates = |&state: &usize| protocol.facts().violated(naive.states[state].unmet).next().is_some();
    let is_random = !matches!(question.scheduler, Adversary | Ally);
    let is_broken = decisions.states.iter().any(violates) || (is_random && decisions.may_hang());
    let solution = match solve(family, n, question) {
        Err(Error::Misbehaved { witness: Some(witness), .. }) if is_broken => {
            let shown = replay(protocol.as_ref(), &witness).unwrap_or_else(|error| panic!("{case}: {error}"));
            assert!(!shown.faults.is_empty() && witness.b == question.b, "{case}: {witness:?}");
            return witness.shows.name();
        }
        Err(Error::Limit(_)) if question.scheduler == RoundRobin => return "refused",
        other => other.unwrap_or_else(|error| panic!("{case}: {error}")),
    };
    assert!(!is_broken, "{case}");
    let (witness, truth) = (solution.witness().unwrap(), decisions.mean());
    let shown = replay(protocol.as_ref(), &witness).unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(solution.expectation.is_some(), truth.is_some(), "{case}");
    let (Some(found), Some(truth)) = (solution.expectation, truth) else {
        assert!(matches!(witness.shows, Shows::Cycle { .. }), "{case}: {witness:?}");
        return "unbounded";
    };
    assert!(exact(found.lower) <= truth && truth <= exact(found.upper), "{case}: {found:?}, not {truth}");
    assert!(found.upper - found.lower <= 1e-9 * found.mean, "{case}: {found:?}");
    let score = match question.measure {
        Measure::Steps => shown.steps,
        Measure::Moves => shown.moves,
        measure => shown
            .counts
            .iter()
            .find(|count| count.0 == protocol.facts().unit(measure))
            .map_or(0, |count| count.1),
    };
    assert_eq!(play(solution.policy().unwrap(), &mut Random::seed_from_u64(0)), score, "{case}");
    match (shown.finished, found.mean > 0.0) {
        (true, true) => "positive",
        (true, false) => "zero",
        (false, _) => "endless and finite",
    }
}

/// Compares each protocol under every scheduler, for one measure each, and counts the kinds of answer.
fn survey<P: Protocol + Copy>(seeds: u64, n: usize, draw: impl Fn(u64) -> P) -> BTreeMap<&'static str, u32> {
    let mut kinds = BTreeMap::new();
    for seed in 0..seeds {
        let protocol = draw(seed);
        let (family, naive) =
            (Family::new(About::new("drawn", ""), move |_| protocol), Naive::new(&protocol, n));
        let measures: Vec<_> = family.at(n).unwrap().facts().measures().map(|measure| measure.1).collect();
        for (scheduler, b) in SCHEDULERS {
            let measure = measures[hash((seed, scheduler, b)) as usize % measures.len()];
            if naive.states.len() <= if b.is_some() { 30 } else { 120 } {
                *kinds
                    .entry(compare(&family, &naive, n, Question { scheduler, b, measure }, seed))
                    .or_default() += 1;
            }
        }
    }
    kinds
}

fn assert_met(kinds: &BTreeMap<&str, u32>, wanted: &[&str]) {
    assert!(wanted.iter().all(|kind| kinds.get(kind) >= Some(&3)), "{kinds:?}");
}

#[test]
fn means_bracket_the_rational_ones_among_end_components_and_free_cycles() {
    let kinds = survey(100, 2, Maze);
    assert_met(&kinds, &["positive", "zero", "endless and finite", "unbounded", "livelock", "deadlock"]);
}

#[test]
fn means_bracket_the_rational_ones_on_drawn_protocols() {
    assert_met(
        &survey(150, 2, |seed| Drawn::new(seed, ALL)),
        &["positive", "unbounded", "prefix", "deadlock"],
    );
    let small = Features { payloads: false, inputs: false, ..ALL };
    assert_met(&survey(30, 3, |seed| Drawn::new(seed, small)), &["positive"]);
}

#[test]
fn runs_under_a_policy_have_its_mean_and_deviation() {
    const RUNS: usize = 10_000;
    let (mut random, mut checked) = (Random::seed_from_u64(1), 0);
    for (seed, (scheduler, b)) in (0..70).zip(SCHEDULERS.into_iter().cycle()) {
        let family = Family::new(About::new("maze", ""), move |_| Maze(seed));
        let measure = [Measure::Steps, Measure::Counter(0), Measure::Outcome(0)][seed as usize % 3];
        let Ok(solution) = solve(&family, 3, Question { scheduler, b, measure }) else { continue };
        let (Some(found), Some(policy)) = (solution.expectation, solution.policy()) else { continue };
        // Some mazes take too long for a quick test.
        if policy.play(&mut random, 100, &|_| Ok(())).unwrap().0 == End::Capped {
            continue;
        }
        let scores: Vec<f64> = (0..RUNS).map(|_| play(policy, &mut random) as f64).collect();
        let mean = scores.iter().sum::<f64>() / RUNS as f64;
        let sd = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / RUNS as f64).sqrt();
        assert!(
            (mean - found.mean).abs() <= 4.5 * sd / (RUNS as f64).sqrt() + 1e-3,
            "seed {seed}: {mean}, {found:?}"
        );
        assert!(
            found.sd.is_none_or(|exact| (exact - sd).abs() <= 0.1 * exact),
            "seed {seed}: {sd}, {found:?}"
        );
        checked += 1;
    }
    assert!(checked > 30, "{checked}");
}

/// A walk that falls back to the middle on every tail, so that it takes 2^height steps to reach an end
/// (Haddad and Monmege). Iteration seems to have settled long before it has.
#[derive(Clone, Copy)]
struct Cliff(i32);

impl Protocol for Cliff {
    type Shared = i32;
    type Local = ();

    fn initial(&self, _: usize, _: &mut Start) {}

    fn initial_shared(&self, _: &mut Start) -> i32 {
        0
    }

    fn visit(&self, (): &mut (), place: &mut i32, step: &mut Step) {
        *place = match *place {
            0 => [-1, 1][usize::from(step.flip(0.75))],
            _ => (*place + place.signum()) * i32::from(step.flip(0.5)),
        };
    }

    fn finished(&self, _: &Census<()>, place: &i32) -> bool {
        place.abs() == self.0
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::outcome("right", |_, _, &place| place > 0)]
    }
}

#[test]
fn rare_exits_lose_no_digits() {
    for (height, scheduler) in [(20, Uniform), (200, Uniform), (200, Adversary), (150, Ally)] {
        let family = Family::new(About::new("cliff", ""), move |_| Cliff(height));
        let wait = 3.0 * 2_f64.powi(height - 1) - 2.0;
        for (measure, truth) in [(Measure::Steps, wait), (Measure::Outcome(0), 0.75)] {
            let found =
                solve(&family, 2, Question { scheduler, b: None, measure }).unwrap().expectation.unwrap();
            assert!(found.lower <= truth && truth <= found.upper, "{found:?} at {height}");
            assert!(found.upper - found.lower < 1e-9 * truth, "{found:?} at {height}");
            // So long a wait is all but exponential.
            let sd = if measure == Measure::Steps { wait } else { 0.1875_f64.sqrt() };
            assert!(found.sd.is_none_or(|found| (found / sd - 1.0).abs() < 1e-4), "{found:?} at {height}");
        }
    }
}

#[test]
fn a_mean_too_large_to_hold_is_refused() {
    let family = Family::new(About::new("cliff", ""), |_| Cliff(1100));
    let question = Question { scheduler: Uniform, b: None, measure: Measure::Steps };
    assert!(matches!(solve(&family, 2, question), Err(Error::Limit(why)) if why.contains("64-bit")));
}

/// A protocol whose memories are numbers that begin at 0, given by its visit and its goal.
struct Toy(fn(&mut i32, &mut i32, &mut Step), fn(&Census<i32>, i32) -> bool);

impl Protocol for Toy {
    type Shared = i32;
    type Local = i32;

    fn initial(&self, _: usize, _: &mut Start) -> i32 {
        0
    }

    fn initial_shared(&self, _: &mut Start) -> i32 {
        0
    }

    fn visit(&self, local: &mut i32, shared: &mut i32, step: &mut Step) {
        self.0(local, shared, step);
    }

    fn finished(&self, locals: &Census<i32>, shared: &i32) -> bool {
        self.1(locals, *shared)
    }
}

#[track_caller]
fn assert_moments(toy: fn() -> Toy, n: usize, mean: f64, variance: Option<f64>) {
    let family = Family::new(About::new("toy", ""), move |_| toy());
    let found = steps(&family, n, Uniform, None, &Silent).unwrap();
    assert!(found.lower <= mean && mean <= found.upper, "{found:?} is not {mean}");
    assert!(
        variance.is_none_or(|variance| (found.sd.unwrap().powi(2) - variance).abs() <= 1e-9 * variance),
        "{found:?}"
    );
}

#[test]
fn textbook_chains_have_their_means_and_variances() {
    let waits = (1..=9).map(|left| 9.0 / f64::from(left));
    let coupons = || Toy(|seen, _, _| *seen = 1, |seen, _| !seen.contains(&0));
    assert_moments(coupons, 9, waits.clone().sum(), Some(waits.map(|wait| wait * (wait - 1.0)).sum()));

    // One long cycle, which mixes slowly.
    let walk = || Toy(|_, place, step| *place += step.choose([-1, 1]), |_, place| place.abs() == 20_000);
    assert_moments(walk, 2, 4e8, Some(2.0 * 4e8 * (4e8 - 1.0) / 3.0));

    // Ehrenfest's urn, until all balls are on one side.
    let rise = |below: &mut f64, set: u32| {
        *below = (40.0 + f64::from(set) * *below) / f64::from(40 - set);
        Some(*below)
    };
    assert_moments(
        || Toy(|bit, _, _| *bit ^= 1, |bits, _| !bits.contains(&0)),
        40,
        (0..40).scan(0.0, rise).sum(),
        None,
    );

    assert_moments(|| Toy(|_, _, _| {}, |_, _| true), 3, 0.0, Some(0.0));
}

#[test]
fn a_scheduler_sees_the_coins_before_its_choice_and_none_after() {
    let vetoing = || {
        Toy(|_, done, step| *done = (step.flip(0.5) & step.either([false, true])).into(), |_, done| done == 1)
    };
    let guessing = || {
        Toy(
            |_, done, step| *done = (step.either([false, true]) == step.flip(0.5)).into(),
            |_, done| done == 1,
        )
    };
    let seeing = || {
        Toy(
            |_, done, step| *done = (step.flip(0.5) == step.either([false, true])).into(),
            |_, done| done == 1,
        )
    };
    let toys: [fn() -> Toy; 3] = [vetoing, guessing, seeing];
    let means = toys.map(|toy| {
        let family = Family::new(About::new("toy", ""), move |_| toy());
        [Ally, Uniform, Adversary].map(|scheduler| {
            let solution =
                solve(&family, 2, Question { scheduler, b: None, measure: Measure::Steps }).unwrap();
            solution.expectation.map_or(f64::INFINITY, |found| found.mean)
        })
    });
    assert_eq!(means, [[2.0, 4.0, f64::INFINITY], [2.0, 2.0, 2.0], [1.0, 2.0, f64::INFINITY]]);
}
