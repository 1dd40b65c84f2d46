//! Every real state of a protocol, with each process in its place and no reduction.

use conclave_model::host::{Chooser, Fork};
use conclave_model::{Census, Protocol, Start, Step, When};
use std::collections::HashMap;

/// One way that a visit can go.
#[derive(Clone, Debug)]
pub(crate) struct Way {
    /// Each fork met, and how it went.
    pub(crate) picks: Vec<(Fork, u32)>,
    pub(crate) probability: f64,
    /// What it adds to each counter.
    pub(crate) counts: Vec<u64>,
    pub(crate) target: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) finished: bool,
    /// A bit for each condition that is judged here, and does not hold.
    pub(crate) unmet: u64,
    /// The ways of each process's visit. Empty if the run is over.
    pub(crate) visits: Vec<Vec<Way>>,
}

pub(crate) struct Naive {
    /// Each start's state and probability.
    pub(crate) starts: Vec<(usize, f64)>,
    pub(crate) states: Vec<State>,
}

/// Each fork met, and how it went.
type Picks = Vec<(Fork, u32)>;

/// Every result of `function`, with its picks and its probability.
pub(crate) fn ways<T>(function: impl Fn(&mut Chooser) -> T) -> Vec<(T, Picks, f64)> {
    let (mut found, mut waiting) = (Vec::new(), vec![Vec::new()]);
    while let Some(given) = waiting.pop() {
        let mut picks: Vec<(Fork, u32)> = Vec::new();
        let result = function(&mut |fork| {
            let way = given.get(picks.len()).copied().unwrap_or_else(|| {
                let so_far = || picks.iter().map(|pick| pick.1);
                waiting.extend((1..fork.ways()).map(|way| so_far().chain([way]).collect()));
                0
            });
            picks.push((fork, way));
            way
        });
        let probability = picks.iter().map(|&(fork, way)| fork.probability(way)).product();
        found.push((result, picks, probability));
    }
    found
}

impl Naive {
    pub(crate) fn new<P: Protocol>(protocol: &P, n: usize) -> Self {
        let (mut numbers, mut met) = (HashMap::new(), Vec::new());
        let mut number = |state: (Vec<P::Local>, P::Shared), met: &mut Vec<_>| {
            *numbers.entry(state.clone()).or_insert_with(|| {
                met.push(state);
                met.len() - 1
            })
        };
        let starts = ways(|chooser| {
            let start = &mut Start::new(chooser, true);
            ((0..n).map(|who| protocol.initial(who, start)).collect(), protocol.initial_shared(start))
        });
        let starts = starts.into_iter().map(|(state, _, chance)| (number(state, &mut met), chance)).collect();
        let (mut states, properties) = (Vec::new(), protocol.properties());
        while let Some((locals, shared)) = met.get(states.len()).cloned() {
            let finished = protocol.finished(&Census::of(&locals), &shared);
            let unmet = properties.iter().rev().fold(0, |unmet, property| {
                let is_judged = finished || property.when == When::Always;
                unmet << 1
                    | u64::from(is_judged && !(property.holds)(protocol, &Census::of(&locals), &shared))
            });
            let visit = |who: usize, chooser: &mut Chooser| {
                let (mut locals, mut shared) = (locals.clone(), shared.clone());
                let mut counts = vec![0; protocol.counters().len()];
                let mut step = Step::new(chooser, protocol.counters(), &mut counts);
                protocol.visit(&mut locals[who], &mut shared, &mut step);
                (0..n)
                    .filter(|&other| step.wipes && other != who)
                    .for_each(|other| protocol.wipe(&mut locals[other]));
                ((locals, shared), counts)
            };
            let mut way = |((state, counts), picks, probability)| Way {
                picks,
                probability,
                counts,
                target: number(state, &mut met),
            };
            let visitors = 0..if finished { 0 } else { n };
            let visits =
                visitors.map(|who| ways(|chooser| visit(who, chooser)).into_iter().map(&mut way).collect());
            states.push(State { finished, unmet, visits: visits.collect() });
        }
        Self { starts, states }
    }
}
