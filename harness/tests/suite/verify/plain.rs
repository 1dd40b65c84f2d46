//! Random protocols, judged by `verify` and by a checker too plain to be wrong in the same way.

use super::toy::{Toy, ToyState};
use super::verified;
use conclave::witness::{Shows, replay};
use conclave::{State, Unknowns};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

const LOCALS: u32 = 3;
const CELLS: u32 = 3;

fn random_toy(n: usize, random: &mut Xoshiro256PlusPlus) -> Toy {
    let (idle, forward, symmetric) =
        (random.random_range(0.0..0.6), random.random_bool(0.5), random.random_bool(0.6));
    let mut outcome = |index: u32| match (index / CELLS % LOCALS, index % CELLS) {
        before if random.random_bool(idle) => before,
        (local, _) => {
            (random.random_range(if forward { local } else { 0 }..LOCALS), random.random_range(0..CELLS))
        }
    };
    let table: Vec<(u32, u32)> = (0..n as u32 * LOCALS * CELLS).map(&mut outcome).collect();
    let step = move |who, local: &mut u32, cell: &mut Vec<u32>| {
        let who = if symmetric { 0 } else { who as u32 };
        (*local, cell[0]) = table[((who * LOCALS + *local) * CELLS + cell[0]) as usize];
    };
    let unknowns = Unknowns {
        intentions: random.random_range(1..=LOCALS),
        switches: 1,
        positions: random.random_range(1..=CELLS),
    };
    let (goal, bad) = (random.random_range(1..=2 * n as u32), random.random_range(0..=2 * n as u32));
    type Class = fn(usize, u32, &[u32]) -> u64;
    let classes: [Class; 3] = [
        |_, local, _| local.into(),
        |_, local, _| local.min(1).into(),
        |who, local, _| who as u64 * 3 + u64::from(local),
    ];
    Toy {
        safe: Arc::new(move |state| state.locals.iter().sum::<u32>() != bad || state.shared[0] != 1),
        class: classes[random.random_range(0..3)],
        scene: |state| state.shared[0].into(),
        ..Toy::new(unknowns, step, move |state| state.locals.iter().sum::<u32>() >= goal)
    }
}

fn after(toy: &Toy, state: &ToyState, who: usize) -> ToyState {
    let mut next = state.clone();
    (toy.step)(who, &mut next.locals[who], &mut next.shared);
    next
}

/// Each state that can be reached from `starts`, with its distance.
fn reachable(toy: &Toy, starts: impl IntoIterator<Item = ToyState>) -> HashMap<ToyState, u64> {
    let (mut depths, mut queue) =
        (HashMap::new(), starts.into_iter().map(|start| (start, 0)).collect::<VecDeque<_>>());
    while let Some((state, depth)) = queue.pop_front() {
        if let Entry::Vacant(new) = depths.entry(state) {
            let state = new.key();
            if !(toy.finished)(state) {
                queue.extend((0..state.locals.len()).map(|who| (after(toy, state, who), depth + 1)));
            }
            new.insert(depth);
        }
    }
    depths
}

/// The least distance to a state on a cycle that includes every process.
fn nearest_trap(toy: &Toy, n: usize, depths: &HashMap<ToyState, u64>) -> Option<u64> {
    let futures: HashMap<_, _> =
        depths.keys().map(|state| (state, reachable(toy, [state.clone()]))).collect();
    let returns_through = |home: &ToyState, who| {
        let leads_home =
            |state| !(toy.finished)(state) && futures[&after(toy, state, who)].contains_key(home);
        futures[home].keys().any(leads_home)
    };
    depths
        .iter()
        .filter(|(home, _)| (0..n).all(|who| returns_through(home, who)))
        .map(|(_, &depth)| depth)
        .min()
}

fn view_is_true(toy: &Toy, n: usize, depths: &HashMap<ToyState, u64>) -> bool {
    let class = |state: &ToyState, who: usize| (toy.class)(who, state.locals[who], &state.shared);
    let view = |state: &ToyState| {
        let mut classes: Vec<u64> = (0..n).map(|who| class(state, who)).collect();
        classes.sort_unstable();
        ((toy.scene)(state), classes)
    };
    let mut facts = HashSet::new();
    for state in depths.keys() {
        facts.insert(((view(state), None), ((toy.finished)(state), None)));
        for who in (0..n).filter(|_| !(toy.finished)(state)) {
            let next = after(toy, state, who);
            facts.insert(((view(state), Some(class(state, who))), (next != *state, Some(view(&next)))));
        }
    }
    facts.iter().map(|(question, _)| question).collect::<HashSet<_>>().len() == facts.len()
}

#[test]
fn verdicts_and_shortest_lengths_agree_with_a_plain_checker() {
    let (mut random, mut kinds) = (Xoshiro256PlusPlus::seed_from_u64(5), HashSet::new());
    for case in 0..600 {
        let n = 2 + case % 2;
        let toy = random_toy(n, &mut random);
        let starts = (0..toy.unknowns.count(n).unwrap()).map(|index| toy.unknowns.nth(n, index));
        let depths =
            reachable(&toy, starts.map(|start| State { shared: start.switches, locals: start.intentions }));
        let family = toy.with_local_view();
        let found = verified(&family, n);
        let witness =
            |name| found.check(name).unwrap().failure().map(|failure| failure.witness.clone().unwrap());

        let unsafe_at = depths.iter().filter(|(state, _)| !(toy.safe)(state)).map(|(_, &depth)| depth).min();
        assert_eq!(witness("safe").map(|run| run.schedule.steps()), unsafe_at, "case {case}");
        let stem = witness("termination").map(|run| match run.shows {
            Shows::Livelock { stem } => stem,
            _ => run.schedule.steps(),
        });
        assert_eq!(stem, nearest_trap(&toy, n, &depths), "case {case}");
        assert_eq!(witness("view").is_none(), view_is_true(&toy, n, &depths), "case {case}");
        for name in ["safe", "termination", "view"] {
            kinds.insert((name, witness(name).map(|run| run.shows.name())));
            if let Some(run) = witness(name) {
                let replayed = replay(&*family.at(n).unwrap(), &run).unwrap();
                assert!(name == "view" || !replayed.faults.is_empty(), "case {case}");
            }
        }
    }
    // Each check both held and failed, and termination failed in both ways.
    assert_eq!(kinds.len(), 7, "{kinds:?}");
}
