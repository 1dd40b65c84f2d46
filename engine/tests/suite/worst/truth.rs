//! Worst cases straight from the definitions: real states, real deadlines and no symmetry.

use crate::naive::Naive;
use conclave_engine::system::{Facts, Measure};
use conclave_model::host::Fork;
use std::collections::HashMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Truth {
    /// A violated property, a state from which no run ends, or a b-bounded cycle that needs no coin.
    Fault,
    Unbounded,
    Most(u64),
}

/// A target, a cost, and whether it takes no coin.
type Edge = (usize, u64, bool);

/// The value of each state once `improve` changes none, or `None` if values grow for ever.
fn settle(
    mut values: Vec<u64>,
    edges: &[Vec<Edge>],
    cost: impl Fn(&Edge) -> Option<u64>,
) -> Option<Vec<u64>> {
    // Edges that set a value and form a cycle have a positive cost.
    let mut via = vec![usize::MAX; values.len()];
    loop {
        let mut raised = None;
        for (state, edge) in
            edges.iter().enumerate().rev().flat_map(|(at, all)| all.iter().map(move |edge| (at, edge)))
        {
            if let Some(value) =
                cost(edge).map(|cost| cost + values[edge.0]).filter(|&value| value > values[state])
            {
                (values[state], via[state], raised) = (value, edge.0, Some(state));
            }
        }
        let Some(state) = raised else { return Some(values) };
        if std::iter::successors(Some(state), |&at| via.get(at).copied()).nth(values.len() + 1).is_some() {
            return None;
        }
    }
}

pub(crate) fn most(naive: &Naive, facts: &Facts, b: Option<u64>, measure: Measure) -> Truth {
    // Each process's deadline, in steps from now.
    let first = b.map_or(Vec::new(), |b| vec![b + 1; facts.n]);
    let mut met: Vec<_> = naive.starts.iter().map(|start| (start.0, first.clone())).collect();
    met.sort();
    met.dedup();
    let (starts, mut edges) = (met.len(), Vec::<Vec<Edge>>::new());
    let mut numbers: HashMap<_, _> = met.iter().cloned().zip(0..).collect();
    while let Some((state, deadlines)) = met.get(edges.len()).cloned() {
        let mut found = Vec::new();
        for (who, ways) in naive.states[state].visits.iter().enumerate() {
            let renew = |(other, due): (usize, &u64)| if other == who { first[0] } else { due - 1 };
            let after: Vec<u64> = deadlines.iter().enumerate().map(renew).collect();
            if after.iter().any(|&due| after.iter().filter(|&&other| other <= due).count() as u64 > due) {
                continue;
            }
            for way in ways {
                let target = *numbers.entry((way.target, after.clone())).or_insert_with(|| {
                    met.push((way.target, after.clone()));
                    met.len() - 1
                });
                let cost = match measure {
                    Measure::Steps => 1,
                    Measure::Moves => u64::from(way.target != state),
                    Measure::Counter(index) => way.counts[index],
                    Measure::Outcome(_) => 0,
                };
                let flips = way.picks.iter().any(|pick| matches!(pick.0, Fork::Flip(_) | Fork::Draw(_)));
                found.push((target, cost, !flips || ways.iter().all(|other| other.target == way.target)));
            }
        }
        edges.push(found);
    }
    let each = |value: &dyn Fn(bool, u64) -> u64| {
        met.iter().map(|at| value(naive.states[at.0].finished, naive.states[at.0].unmet)).collect::<Vec<_>>()
    };
    let violates = each(&|_, unmet| facts.violated(unmet).count() as u64).iter().any(|&count| count > 0);
    let may_end = settle(each(&|finished, _| finished.into()), &edges, |_| Some(0)).unwrap();
    let livelocks = b.is_some() && settle(each(&|_, _| 0), &edges, |edge| edge.2.then_some(1)).is_none();
    if violates || may_end.contains(&0) || livelocks {
        return Truth::Fault;
    }
    let reward = |finished, unmet: u64| match measure {
        Measure::Outcome(index) if finished => !unmet >> index & 1,
        _ => 0,
    };
    let values = settle(each(&reward), &edges, |edge| Some(edge.1));
    values.map_or(Truth::Unbounded, |values| Truth::Most(values[..starts].iter().copied().max().unwrap()))
}
