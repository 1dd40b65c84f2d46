//! Every ceiling, adversary and search against a naive search, on ours and on random protocols.

mod naive;
mod random_protocol;

use super::budget::Budget;
use super::exhaustive::{self, Ending};
use super::joint_ceiling::joint_ceiling;
use super::order_ceiling::{Grain, OrderCeiling};
use super::plain_ceiling::plain_ceiling;
use super::segment::{Cuts, Segment};
use super::wheel::Opening;
use super::{Effort, moves, steps};
use crate::figures::Worst;
use crate::graph::{EventGraph, Room};
use crate::witness::replay;
use crate::{About, Error, Family, Protocol, Silent};
use conclave_protocols::{cheat_resistant, fast, two_switch};
use random_protocol::{Automata, Tables};

const ABOUT: About = About::new("trial", "");

/// More cases on request: `CONCLAVE_CASES=20000 cargo test --lib worst`.
fn cases() -> u64 {
    std::env::var("CONCLAVE_CASES").map_or(160, |cases| cases.parse().expect("a number"))
}

/// The sum of each kind of ceiling over the segments, if the graph has no cycle.
fn ceilings(family: &Family, n: usize, b: u64) -> Option<[u64; 3]> {
    let graph = EventGraph::build(family, n, Room::DEFAULT, &Silent).unwrap();
    let cuts = Cuts::new(&graph, graph.topological_order()?);
    let of_segments = cuts.sequence.iter().map(|&index| {
        let segment = &cuts.segments[index];
        let openings: Vec<_> = Opening::all(segment, n, b).collect();
        let [fine, coarse] = [Grain::Fine, Grain::Coarse].map(|grain| {
            let mut order = OrderCeiling::new(segment, grain).unwrap();
            joint_ceiling(segment, b, &openings, 0, &mut order, &mut Budget::new(u64::MAX / 2, u64::MAX))
                .unwrap()
        });
        [plain_ceiling(segment, b), fine, coarse]
    });
    Some(of_segments.fold([0; 3], |sums, more| std::array::from_fn(|kind| sums[kind] + more[kind])))
}

/// The plain search over wheels of classes. It stands in for the naive one where that is too slow.
fn unpruned(family: &Family, n: usize, b: u64) -> Option<u64> {
    let segment = Segment::whole(&EventGraph::build(family, n, Room::DEFAULT, &Silent).unwrap());
    match exhaustive::longest(&segment, n, b, &mut Effort::DEFAULT.budget()) {
        Ending::Run(script) => Some(script.play(&segment).steps),
        Ending::Livelock { .. } => None,
        Ending::Spent => (segment.exit() == 0).then_some(0).or_else(|| panic!("the case is too large")),
    }
}

/// What a comparison exercised.
#[derive(Default)]
struct Seen {
    livelocks: u64,
    cycles: u64,
    order_beat_plain: u64,
    search_beat_greedy: u64,
}

fn compare<P: Protocol>(
    build: impl Fn(usize) -> P + Send + Sync + 'static,
    n: usize,
    b: u64,
    truth: Option<u64>,
    seen: &mut Seen,
) {
    let family = Family::new(ABOUT, build);
    let protocol = family.at(n).unwrap();
    let found = steps(&family, n, b, &Effort::DEFAULT, &Silent);
    let Some(truth) = truth else {
        let Err(Error::Misbehaved { witness: Some(witness), .. }) = found else {
            panic!("a livelock was missed")
        };
        assert!(replay(protocol.as_ref(), &witness).unwrap().faults[0].contains("livelock"));
        return seen.livelocks += 1;
    };
    let found = found.unwrap();
    assert_eq!(found.worst, Worst::Exact(truth));
    assert_eq!(replay(protocol.as_ref(), &found.witness().unwrap()).unwrap().steps, truth);
    if truth == 0 {
        return;
    }
    let Some(ceilings) = ceilings(&family, n, b) else { return seen.cycles += 1 };
    assert!(ceilings.iter().all(|&ceiling| ceiling >= truth), "{ceilings:?} against {truth}");
    let quick = steps(&family, n, b, &Effort { work: 0, memory: 100 }, &Silent).unwrap();
    let lower = quick.worst.lower().unwrap();
    assert!(lower <= truth && quick.worst.upper() >= Some(truth));
    assert_eq!(replay(protocol.as_ref(), &quick.witness().unwrap()).unwrap().steps, lower);
    seen.order_beat_plain += u64::from(ceilings[1] < ceilings[0]);
    seen.search_beat_greedy += u64::from(lower < truth);
}

#[test]
fn the_papers_protocols_agree_with_a_naive_search() {
    let seen = &mut Seen::default();
    for (n, b) in [(2, 2), (2, 5), (3, 3), (3, 4), (3, 6)] {
        compare(two_switch::new, n, b, naive::most_steps(&two_switch::new(n), n, b, 1), seen);
        compare(cheat_resistant::new, n, b, naive::most_steps(&cheat_resistant::new(n), n, b, 1), seen);
        compare(fast::new, n, b, naive::most_steps(&fast::new(n), n, b, 37), seen);
    }
    for (n, b) in [(4, 4), (4, 5)] {
        compare(two_switch::new, n, b, naive::most_steps(&two_switch::new(n), n, b, 2501), seen);
    }
}

#[test]
fn random_protocols_agree_with_a_naive_search() {
    let mut seen = Seen::default();
    for seed in 0..cases() {
        let tables = Tables::random(seed);
        let (n, b) = tables.size;
        println!("seed {seed}");
        let viewed = tables.clone();
        let truth = unpruned(&Family::new(ABOUT, move |n| Automata::<true>(viewed.clone(), n)), n, b);
        let viewed = tables.clone();
        compare(move |n| Automata::<true>(viewed.clone(), n), n, b, truth, &mut seen);
        if n <= 4 {
            assert_eq!(truth, naive::most_steps(&Automata::<false>(tables.clone(), n), n, b, 1));
            compare(move |n| Automata::<false>(tables.clone(), n), n, b, truth, &mut seen);
        }
    }
    let counts = [seen.livelocks, seen.cycles, seen.order_beat_plain, seen.search_beat_greedy];
    println!("{counts:?}");
    assert!(counts.iter().all(|&count| count > 0), "the cases are too tame: {counts:?}");
}

#[test]
fn most_moves_agree_with_a_naive_search() {
    for seed in 0..cases() {
        let tables = Tables::random(seed);
        let n = tables.size.0.min(4);
        let truth = naive::most_moves(&Automata::<false>(tables.clone(), n), n);
        let family = Family::new(ABOUT, move |n| Automata::<true>(tables.clone(), n));
        match (moves(&family, n, &Effort::DEFAULT, &Silent), truth) {
            (Ok(found), Some(truth)) => {
                assert_eq!(found.worst, Worst::Exact(truth), "seed {seed}");
                assert_eq!(
                    replay(family.at(n).unwrap().as_ref(), &found.witness().unwrap()).unwrap().moves,
                    truth
                );
            }
            (Ok(found), None) => assert_eq!(found.worst, Worst::Unbounded, "seed {seed}"),
            (Err(error), truth) => {
                assert!(truth.is_none() && error.to_string().contains("livelock"), "seed {seed}")
            }
        }
    }
}
