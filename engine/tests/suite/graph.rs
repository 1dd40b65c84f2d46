//! The reduced graph has exactly the real runs, and each of its paths is one.

use crate::naive::Naive;
use crate::random::{ALL, Drawn};
use conclave_engine::explore::{Graph, Node, Path};
use conclave_engine::reduce::{self, Needs};
use conclave_engine::system::Measure;
use conclave_engine::witness::{Shows, replay};
use conclave_engine::{Error, Family, Limits, Silent};
use conclave_model::{About, Census, Protocol, Start, Step};
use std::sync::atomic::{AtomicU64, Ordering};

const STEPS: usize = 14;
const MEASURES: [Measure; 5] =
    [Measure::Steps, Measure::Moves, Measure::Counter(0), Measure::Outcome(1), Measure::Outcome(2)];

/// The mean of `measure` over the first `steps` steps under `uniform`, on real states.
pub(crate) fn naive_mean(naive: &Naive, measure: Measure, steps: usize) -> f64 {
    let reward = |state: usize| match (measure, &naive.states[state]) {
        (Measure::Outcome(index), state) if state.finished => (!state.unmet >> index & 1) as f64,
        _ => 0.0,
    };
    let mut values: Vec<f64> = (0..naive.states.len()).map(reward).collect();
    for _ in 0..steps {
        let value = |state: usize| {
            let visits = &naive.states[state].visits;
            let cost = |way: &crate::naive::Way| match measure {
                Measure::Steps => 1.0,
                Measure::Moves => f64::from(way.target != state),
                Measure::Counter(index) => way.counts[index] as f64,
                Measure::Outcome(_) => 0.0,
            };
            let rest = visits.iter().flatten().map(|way| way.probability * (cost(way) + values[way.target]));
            reward(state) + rest.sum::<f64>() / visits.len().max(1) as f64
        };
        values = (0..naive.states.len()).map(value).collect();
    }
    naive.starts.iter().map(|&(state, chance)| chance * values[state]).sum()
}

/// The same on a graph.
fn graph_mean(graph: &Graph) -> f64 {
    let nodes = || 0..graph.node_count() as Node;
    let mut values: Vec<f64> = nodes().map(|node| graph.reward(node) as f64).collect();
    for _ in 0..STEPS {
        let value = |node: Node| {
            let (form, stay) = (
                graph.form(node),
                values[node as usize] + f64::from(graph.reductions.measure == Measure::Steps),
            );
            let gain = |(step, target): (&conclave_engine::system::Move, Node)| {
                let chance = f64::from(form.counts[step.class as usize]) / graph.n as f64
                    * graph.branch(step).probability;
                chance * (graph.cost(step) as f64 + values[target as usize] - stay)
            };
            if form.finished {
                graph.reward(node) as f64
            } else {
                stay + graph.moves(node).map(gain).sum::<f64>()
            }
        };
        values = nodes().map(value).collect();
    }
    graph.origins.iter().map(|origin| origin.weight * values[origin.node as usize]).sum()
}

#[test]
fn every_reduction_keeps_every_measure() {
    let (mut erased, mut kept, mut smaller) = (0, 0, 0);
    for seed in 0..150 {
        let (drawn, n) = (Drawn::new(seed, ALL), 2 + seed as usize % 2);
        let naive = Naive::new(&drawn, n);
        for measure in MEASURES {
            let graph = reduce::graph(&drawn.family(), n, Needs::of(measure), Limits::DEFAULT, &Silent)
                .unwrap()
                .graph;
            let (ours, truth) = (graph_mean(&graph), naive_mean(&naive, measure, STEPS));
            assert!((ours - truth).abs() < 1e-9, "{drawn:?} {measure:?}: {ours} is not {truth}");
            let is_erased = graph.reductions == Needs::of(measure).reductions;
            *if is_erased { &mut erased } else { &mut kept } += usize::from(drawn.features.payloads);
            smaller += usize::from(graph.node_count() * 4 < naive.states.len());
        }
    }
    assert!(erased > 50 && kept > 50 && smaller > 200, "{erased} {kept} {smaller}");
}

#[test]
fn paths_replay_as_real_runs() {
    let mut finished = 0;
    for seed in 0..200 {
        let drawn = Drawn::new(seed, ALL);
        let reduced =
            reduce::graph(&drawn.family(), 3, Needs::of(Measure::Moves), Limits::DEFAULT, &Silent).unwrap();
        let (graph, protocol) = (&reduced.graph, reduced.protocol.as_ref());
        let mut path = Path { origin: seed as usize % graph.origins.len(), moves: Vec::new() };
        let (mut node, mut moves) = (graph.origins[path.origin].node, 0);
        while path.moves.len() < 60 && !graph.form(node).moves.is_empty() {
            let index = (seed as usize + path.moves.len() * 7 + node as usize) % graph.form(node).moves.len();
            moves += graph.cost(&graph.form(node).moves[index]);
            path.moves.push(index);
            node = graph.target(node, index);
        }
        let witness = graph.witness(protocol, &path, None, Shows::Prefix(String::new())).unwrap();
        let replayed = replay(protocol, &witness).unwrap();
        assert_eq!((replayed.finished, replayed.moves), (graph.form(node).finished, moves), "{drawn:?}");
        finished += usize::from(replayed.finished);
    }
    assert!(finished > 50, "{finished}");
}

/// Process 0 runs `self.0` on a shared value until it says that it is done.
pub(crate) struct Solo<S>(pub(crate) fn(&mut S, &mut Step) -> bool);

impl<S: conclave_model::Data + Default> Protocol for Solo<S> {
    type Shared = (S, bool);
    type Local = bool;

    fn initial(&self, who: usize, _: &mut Start) -> bool {
        who == 0
    }

    fn initial_shared(&self, _: &mut Start) -> (S, bool) {
        Default::default()
    }

    fn visit(&self, acts: &mut bool, (value, is_done): &mut (S, bool), step: &mut Step) {
        *is_done = *acts && self.0(value, step);
    }

    fn finished(&self, _: &Census<bool>, shared: &(S, bool)) -> bool {
        shared.1
    }
}

fn solo<S: conclave_model::Data + Default>(
    visit: fn(&mut S, &mut Step) -> bool,
) -> Result<reduce::Reduced, Error> {
    let family = Family::new(About::new("solo", ""), move |_| Solo(visit));
    reduce::graph(&family, 2, Needs::of(Measure::Steps), Limits { memory: 20, ..Limits::DEFAULT }, &Silent)
}

fn complaint<S: conclave_model::Data + Default>(visit: fn(&mut S, &mut Step) -> bool) -> String {
    solo(visit).err().expect("it is refused").to_string()
}

#[test]
fn a_long_chain_is_forgotten_and_a_long_cycle_is_still_closed() {
    let chain = solo(|count: &mut u32, _| {
        *count += 1;
        *count == 1_000_000
    });
    assert_eq!(chain.unwrap().graph.node_count(), 1_000_001);
    let cycle = solo(|count: &mut u32, _| {
        *count = if *count == 100_000 { 30_000 } else { *count + 1 };
        false
    });
    let graph = cycle.unwrap().graph;
    assert!(graph.topological_order().is_none() && graph.node_count() < 120_000);
}

#[test]
fn a_panic_comes_with_the_run_that_led_to_it() {
    let visit: fn(&mut u32, &mut Step) -> bool = |count, step| {
        *count += 1;
        assert!(*count < 3 || !step.flip(0.5), "heads");
        *count == 4
    };
    let Err(Error::Misbehaved { what, witness: Some(witness) }) = solo(visit) else { panic!("no witness") };
    assert_eq!(what, "`solo` is broken at n = 2: `visit` panicked: heads.");
    let protocol = Family::new(About::new("solo", ""), move |_| Solo(visit)).at(2).unwrap();
    assert_eq!(replay(protocol.as_ref(), &witness).unwrap_err().to_string(), what);
}

#[test]
fn mistakes_are_named() {
    static CLOCK: AtomicU64 = AtomicU64::new(0);
    let reads_a_clock =
        complaint(|time: &mut u64, _| std::mem::replace(time, CLOCK.fetch_add(1, Ordering::Relaxed)) > 9);
    assert!(reads_a_clock.contains("`visit` gave two results"), "{reads_a_clock}");
    let grows = complaint(|log: &mut Vec<u8>, _| {
        log.push(7);
        false
    });
    assert!(
        grows.contains("20 MiB") && grows.contains("the shared memory keeps taking new values"),
        "{grows}"
    );
    assert!(complaint(|(), step| step.flip(1.5)).contains("probability 1.5. Use a number from 0 to 1"));
    assert!(complaint(|(), step| step.choose([true; 0])).contains("offered no option"));
    assert!(
        complaint(|(), step| std::iter::repeat_with(|| step.flip(0.5)).any(|heads| !heads))
            .contains("choices in one call")
    );
    assert!(complaint(|(), step| (step.count("writes", 1), true).1).contains("Add it to `counters`"));
}
