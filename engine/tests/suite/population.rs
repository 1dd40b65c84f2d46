//! Populations against a list of real agents, and batched runs against the plain loop.

use crate::naive::{Naive, State, Way, ways};
use crate::verify::{ENDINGS, doomed};
use conclave_engine::expect::{self, Question};
use conclave_engine::sample::{Given, Plain, Plan, Sampler, Until};
use conclave_engine::schedule::Scheduler;
use conclave_engine::system::Measure;
use conclave_engine::verify::verify;
use conclave_engine::witness::{Shows, replay};
use conclave_engine::{Error, Family, Limits, Silent};
use conclave_model::{About, Census, Population, PopulationProperty, Settled, Start, Step};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Agents that hold a number. Its counter is `cost`, its outcome `zero`, and any invariant `safe`.
#[derive(Clone, Copy)]
struct Toy {
    n: u64,
    seed: u64,
    census: fn(u64, &mut Start) -> Vec<(u32, u64)>,
    meet: fn(u64, [u32; 2], &mut Step) -> [u32; 2],
    finished: Option<fn(&Self, &Census<u32>) -> bool>,
    safe: Option<fn(&Census<u32>) -> bool>,
}

impl Population for Toy {
    type Local = u32;

    fn census(&self, start: &mut Start) -> Vec<(u32, u64)> {
        (self.census)(self.n, start)
    }

    fn meet(&self, initiator: &mut u32, responder: &mut u32, step: &mut Step) {
        [*initiator, *responder] = (self.meet)(self.seed, [*initiator, *responder], step);
    }

    fn finished(&self) -> Option<Settled<Self>> {
        self.finished
    }

    fn properties(&self) -> Vec<PopulationProperty<Self>> {
        let zero = PopulationProperty::<Self>::outcome("zero", |_, agents, ()| agents.contains(&0));
        let safe = self
            .safe
            .map(|safe| PopulationProperty::<Self>::always("safe", move |_, agents, ()| safe(agents)));
        [zero].into_iter().chain(safe).collect()
    }

    fn counters(&self) -> &'static [&'static str] {
        &["cost"]
    }
}

impl Toy {
    fn family(self) -> Family {
        Family::population(About::new("toy", ""), move |n, _| Self { n: n as u64, ..self })
    }
}

/// Whoever holds 1 passes it on.
const EPIDEMIC: Toy = Toy {
    n: 0,
    seed: 0,
    census: |n, _| vec![(1, 1), (0, n - 1)],
    meet: |_, [a, b], _| [a, a.max(b)],
    finished: None,
    safe: None,
};

/// Each of its rules is a hash of the seed and the pair.
fn drawn(seed: u64) -> Toy {
    let meet = |seed, [a, b]: [u32; 2], step: &mut Step| {
        let below = |limit, salt| {
            (BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, a, b, salt)) % limit) as u32
        };
        let luck = match below(12, 9) {
            0 => step.flip(0.25).into(),
            1 => step.either(0..2),
            _ => 0,
        };
        step.count("cost", u64::from(below(4, 8) == 0));
        [[a, b], [a, b], [b, a], [a, below(3, luck + 2)], [below(3, luck + 4), below(3, luck + 6)]]
            [below(5, luck) as usize]
    };
    let census = |n: u64, start: &mut Start| vec![(0, n - 2), (1, 1), (start.choose(0..3), 1)];
    let finished: Settled<Toy> = |toy, agents| agents.count(&2) as u64 + 1 >= toy.n;
    Toy { seed, census, meet, finished: seed.is_multiple_of(3).then_some(finished), ..EPIDEMIC }
}

/// Every list of agents, with each ordered pair of them as an actor.
fn naive(toy: Toy) -> Naive {
    let (n, mut met) = (toy.n as usize, Vec::<Vec<u32>>::new());
    let number = |agents: Vec<u32>, met: &mut Vec<_>| {
        met.iter().position(|known| *known == agents).unwrap_or_else(|| (met.len(), met.push(agents)).0)
    };
    let spread = |census: Vec<(u32, u64)>| {
        census.into_iter().flat_map(|(state, count)| vec![state; count as usize]).collect()
    };
    let starts = ways(|chooser| spread(toy.census(&mut Start::new(chooser, true))));
    let starts = starts.into_iter().map(|(agents, _, chance)| (number(agents, &mut met), chance)).collect();
    let (mut states, sum) =
        (Vec::new(), |agents: &[u32]| agents.iter().map(|state| 16_u32.pow(*state)).sum::<u32>());
    while let Some(agents) = met.get(states.len()).cloned() {
        let meet = |[i, j]: [usize; 2]| {
            ways(|chooser| {
                let (mut after, mut counts) = (agents.clone(), vec![0]);
                [after[i], after[j]] = (toy.meet)(
                    toy.seed,
                    [agents[i], agents[j]],
                    &mut Step::new(chooser, &["cost"], &mut counts),
                );
                (after, counts)
            })
        };
        let mut meetings: Vec<_> =
            (0..n * n).map(|pair| [pair / n, pair % n]).filter(|[i, j]| i != j).map(meet).collect();
        let is_silent = meetings.iter().flatten().all(|way| sum(&way.0.0) == sum(&agents));
        let finished = toy.finished.map_or(is_silent, |finished| finished(&toy, &Census::of(&agents)));
        meetings.retain(|_| !finished);
        let mut way = |((after, counts), picks, probability)| Way {
            picks,
            probability,
            counts,
            target: number(after, &mut met),
        };
        let visits = meetings.into_iter().map(|ways| ways.into_iter().map(&mut way).collect()).collect();
        states.push(State { finished, unmet: u64::from(finished && !agents.contains(&0)), visits });
    }
    Naive { starts, states }
}

fn mean(family: &Family, n: usize, measure: Measure) -> conclave_engine::Result<f64> {
    let question = Question { scheduler: Scheduler::Uniform, b: None, measure };
    Ok(expect::mean(family, n, question, Limits::DEFAULT, &Silent)?.expectation.unwrap().mean)
}

fn plan(measure: Measure, runs: u64) -> Plan {
    Plan { measure, until: Until::Runs(runs), ..Plan::default() }
}

fn sampler<'a>(toy: Toy, n: usize, plan: &'a Plan) -> Sampler<'a> {
    Sampler::new(&toy.family(), n, plan, Given::default(), Limits::DEFAULT).unwrap()
}

#[test]
fn verdicts_and_means_are_those_of_real_agents() {
    let mut kinds = [0; 4];
    for seed in 0..300 {
        let (n, family) = (3 + seed as usize % 2, drawn(seed).family());
        let (naive, found) = (
            naive(Toy { n: n as u64, ..drawn(seed) }),
            verify(&family, n, Limits::DEFAULT, &Silent).unwrap(),
        );
        let holds = doomed(&naive).map(|states| !states.contains(&true));
        assert_eq!(ENDINGS.map(|name| found.check(name).unwrap().holds()), holds.map(Some), "seed {seed}");
        assert_eq!(found.holds(), Some(holds[2]));
        kinds[holds.iter().filter(|&&holds| holds).count()] += 1;
        for failure in found.checks.iter().filter_map(|check| check.failure()) {
            let witness = failure.witness.as_ref().unwrap();
            assert!(
                replay(family.at(n).unwrap().as_ref(), witness).is_ok() && witness.shows.name() != "prefix",
                "seed {seed}"
            );
        }
        for measure in [Measure::Steps, Measure::Moves, Measure::Counter(0), Measure::Outcome(0)]
            .into_iter()
            .filter(|_| holds[2] && seed < 100)
        {
            let (truth, exact) =
                (crate::graph::naive_mean(&naive, measure, 3000), mean(&family, n, measure).unwrap());
            assert!(
                (exact - truth).abs() <= 1e-5 * truth,
                "seed {seed}, {measure:?}: {exact} is not {truth}"
            );
            let sampled = sampler(drawn(seed), n, &plan(measure, 1000))
                .sample(&Silent, &mut |_| Ok(()))
                .unwrap()
                .estimate;
            assert!(
                (sampled.mean - truth).abs() <= 0.01 + 0.15 * sampled.sd.unwrap(),
                "seed {seed}, {measure:?}"
            );
        }
    }
    assert!(kinds.iter().all(|&count| count > 2), "{kinds:?}");
}

/// Kolmogorov and Smirnov's statistic, which exceeds 1.95 once in a thousand times if both are alike.
fn distance<'a>(ours: &Sampler<'a>, theirs: &Sampler<'a>) -> f64 {
    let [ours, theirs] = [ours, theirs].map(|sampler| sampler.sample(&Silent, &mut |_| Ok(())).unwrap());
    let signed = |lengths: Vec<(u64, u64)>, sign| {
        lengths.into_iter().map(move |(length, runs)| (length, sign * runs as i64))
    };
    let mut all: Vec<_> = signed(ours.lengths, 1).chain(signed(theirs.lengths, -1)).collect();
    all.sort_unstable();
    let gaps = all.chunk_by(|a, b| a.0 == b.0).scan(0, |gap, alike| {
        *gap += alike.iter().map(|runs| runs.1).sum::<i64>();
        Some(gap.abs())
    });
    gaps.max().unwrap() as f64 / (2.0 * ours.estimate.runs as f64).sqrt()
}

/// Numbers fall to 0, by a rule in which both agents change and a coin matters. `cost` counts the
/// meetings of two agents that have both met before, which is what a batch could get wrong.
const DECAY: Toy = Toy {
    census: |n, _| vec![(2, n)],
    meet: |_, pair, step| match pair {
        [2, 2] => [1, step.flip(0.75).into()],
        [2, other] => [0, other],
        [1, other @ ..2] => (step.count("cost", 1), [0, other]).1,
        pair => pair,
    },
    ..EPIDEMIC
};

#[test]
fn batched_runs_match_the_plain_loop_in_distribution() {
    for (measure, cap, runs) in [
        (Measure::Counter(0), Some(150), 20_000),
        (Measure::Counter(0), Some(900), 3000),
        (Measure::Steps, None, 500),
    ] {
        let plan = Plan { cap, ..plan(measure, runs) };
        let plain = Plan { seed: 2, ..plan.clone() };
        let distance = distance(&sampler(DECAY, 1000, &plan), &sampler(DECAY, 1000, &plain).using(Plain));
        assert!(distance < 1.95, "{measure:?} within {cap:?}: {distance}");
    }
    // The test can tell a run from one that is 4% longer.
    let [short, long] = [150, 156].map(|cap| Plan { cap: Some(cap), ..plan(Measure::Counter(0), 20_000) });
    assert!(distance(&sampler(DECAY, 1000, &short), &sampler(DECAY, 1000, &long)) > 5.0);
}

#[test]
fn an_epidemic_has_its_known_mean_at_any_size() {
    let known = |n: f64| 2.0 * (n - 1.0) * ((n - 1.0).ln() + 0.577_215_664_9 + 0.5 / (n - 1.0));
    assert!((mean(&EPIDEMIC.family(), 65_535, Measure::Steps).unwrap() / known(65_535.0) - 1.0).abs() < 1e-8);
    assert!(
        matches!(mean(&EPIDEMIC.family(), 65_536, Measure::Steps), Err(Error::Limit(why)) if why.contains("`sample`"))
    );
    let sampled = sampler(EPIDEMIC, 100_000, &plan(Measure::Steps, 400))
        .sample(&Silent, &mut |_| Ok(()))
        .unwrap()
        .estimate;
    assert!((sampled.mean - known(1e5)).abs() < 0.17 * sampled.sd.unwrap(), "{sampled:?}");
    let moves = sampler(EPIDEMIC, 5_000_000_000, &plan(Measure::Moves, 1)).run(1, &Silent).unwrap();
    assert_eq!(moves.length, 4_999_999_999);
}

#[test]
fn a_sampled_run_replays_agent_by_agent_and_has_a_course() {
    let many = Toy { census: |n, _| (0..n).map(|state| (state as u32, 1)).collect(), ..EPIDEMIC };
    for (toy, n) in [(DECAY, 5), (DECAY, 3000), (many, 40)] {
        let plan = plan(Measure::Moves, 1);
        let sampler = sampler(toy, n, &plan);
        let run = sampler.run(1, &Silent).unwrap();
        let replayed =
            replay(toy.family().at(n).unwrap().as_ref(), &sampler.witness(run, &Silent).unwrap()).unwrap();
        assert_eq!((replayed.moves, replayed.finished), (run.length, true));
        let moments = sampler.course(run, &Silent).unwrap().moments;
        assert!(moments.len() <= 1024 && moments[0].0 == 0 && moments.last().unwrap().0 == replayed.steps);
        assert!(
            moments.iter().all(|(_, census)| census.iter().map(|group| group.1).sum::<u64>() == n as u64)
        );
    }
}

#[test]
fn a_condition_that_holds_only_for_a_moment_is_seen() {
    let plan = plan(Measure::Moves, 1);
    let half = Toy { finished: Some(|_, agents| agents.count(&1) == 50_001), ..EPIDEMIC };
    assert_eq!(sampler(half, 100_000, &plan).run(1, &Silent).unwrap().length, 50_000);
    let never_half = Toy { safe: Some(|agents| agents.count(&1) != 5001), ..EPIDEMIC };
    let Err(Error::Misbehaved { witness, .. }) = sampler(never_half, 10_000, &plan).run(1, &Silent) else {
        panic!()
    };
    assert_eq!(
        replay(never_half.family().at(10_000).unwrap().as_ref(), &witness.unwrap()).unwrap().moves,
        5000
    );
}

#[test]
fn faults_are_named_by_every_analysis() {
    let short = Toy { census: |n, _| vec![(0, n - 2), (1, 1)], ..EPIDEMIC };
    let overflowing = Toy { census: |n, _| vec![(0, u64::MAX), (1, n + 1)], ..EPIDEMIC };
    let panics = Toy { meet: |_, [a, b], _| [a, [1, 2][(a + b) as usize]], ..EPIDEMIC };
    let stuck = Toy { finished: Some(|_, _| false), ..EPIDEMIC };
    for (toy, words) in [
        (short, "`census` gave counts that sum to 4. They must sum to n, which is 5"),
        (overflowing, "must sum to n"),
        (panics, "`meet` panicked"),
        (stuck, "deadlock"),
    ] {
        let errors = [
            mean(&toy.family(), 5, Measure::Steps).unwrap_err(),
            sampler(toy, 5, &Plan::default()).run(1, &Silent).unwrap_err(),
        ];
        for error in errors {
            let Error::Misbehaved { what, witness } = error else { panic!("{error}") };
            assert!(what.contains(words), "{what}");
            let protocol = toy.family().at(5).unwrap();
            let blank = || protocol.facts().witness(Default::default(), Shows::Run);
            let said = match replay(protocol.as_ref(), &witness.map_or_else(blank, |witness| *witness)) {
                Ok(replayed) => replayed.faults.concat(),
                Err(error) => error.to_string(),
            };
            assert!(said.contains(words), "{said}");
        }
    }
    let (growing, plan) =
        (Toy { meet: |_, [a, b], _| [a.max(b) + 1, b], ..EPIDEMIC }.family(), Plan::default());
    let cramped =
        Sampler::new(&growing, 5, &plan, Given::default(), Limits { memory: 8, ..Limits::DEFAULT }).unwrap();
    assert!(
        matches!(cramped.run(1, &Silent), Err(Error::Limit(why)) if why.contains("an agent's memory keeps taking new values"))
    );
}
