//! Broken protocols never hang a sample or pass unnoticed.

use super::plan;
use super::toy::Toy;
use conclave::analysis::sample::{Given, Plan};
use conclave::witness::{Replay, Shows, replay};
use conclave::{Error, Silent};

const BOUNDS: [Option<u64>; 3] = [None, Some(6), Some(1000)];

/// The message of the fault, and the replay of its witness.
fn fault(toy: Toy, n: usize, plan: &Plan) -> (String, Replay) {
    let entry = toy.entry();
    let Err(Error::Misbehaved { what, witness: Some(witness) }) = entry.sample(n, plan, &Silent) else {
        panic!("no fault was found under {plan:?}");
    };
    (what, replay(entry.family().unwrap().at(n).unwrap().as_ref(), &witness).unwrap())
}

#[test]
fn a_deadlock_is_a_fault_whatever_the_cap() {
    for (b, cap) in BOUNDS.into_iter().flat_map(|b| [(b, None), (b, Some(30))]) {
        let (what, replayed) = fault(Toy::DEADLOCK, 4, &Plan { cap, ..plan(b, 100) });
        assert!(what.contains("deadlocks") && replayed.faults[0].contains("deadlock"), "{what}");
        assert!(replayed.steps < 30, "the witness ends at the last move");
    }
}

#[test]
fn a_wrong_outcome_in_a_rare_run_is_a_fault() {
    let rarely_wrong = Toy { positions: 500, outcome: |state| state.shared != 7, ..Toy::COUPONS };
    for b in BOUNDS {
        let (what, replayed) = fault(rarely_wrong, 4, &plan(b, 10_000));
        assert!(what.contains("violates outcome") && replayed.faults[0].contains("outcome"), "{what}");
    }
}

#[test]
fn a_false_hint_is_a_fault_even_if_runs_still_finish() {
    // Everybody's second visit is a move too, which the hint denies.
    let lying = Toy {
        step: |_, visits, _, _| *visits = (*visits + 1).min(2),
        goal: |state| state.locals.iter().all(|&visits| visits > 0),
        listens: |&visits| u8::from(visits == 0),
        ..Toy::COUPONS
    };
    let deaf = Toy { listens: |_| 0, ..Toy::COUPONS };
    for (toy, n, b) in
        [(lying, 4, None), (lying, 4, Some(6)), (lying, 300, None), (lying, 300, Some(600)), (deaf, 4, None)]
    {
        let (what, replayed) = fault(toy, n, &plan(b, 1));
        assert!(what.contains("hints of `toy` are false") && replayed.moves > 0, "{what}");
    }
}

#[test]
fn a_livelock_ends_the_sample_at_the_default_cap() {
    let estimate = Toy::LIVELOCK.entry().sample(2, &plan(None, 1000), &Silent).unwrap().estimate;
    assert!(estimate.runs < 20);
    assert_eq!((estimate.capped, estimate.max), (1, 100_000_000));
}

#[test]
fn capped_runs_count_at_the_cap_and_replay() {
    for b in BOUNDS {
        let (entry, plan) = (Toy::LIVELOCK.entry(), Plan { cap: Some(77), ..plan(b, 100) });
        let sampler = entry.sampler(2, &plan, Given::default()).unwrap();
        let sample = sampler.sample(&Silent, &mut |_| Ok(())).unwrap();
        let capped = sample.estimate.capped;
        assert!((30..70).contains(&capped));
        assert_eq!(sample.lengths, [(1, 100 - capped), (77, capped)]);
        let witness = sampler.witness(sample.longest).unwrap();
        assert!(matches!(witness.shows, Shows::Prefix(_)) && witness.schedule.steps() == 77);
    }
}

#[test]
fn a_cap_changes_no_run_that_finishes_within_it() {
    for b in BOUNDS {
        let lengths = |cap| Toy::COUPONS.entry().sample(4, &Plan { cap, ..plan(b, 500) }, &Silent).unwrap();
        let longer = lengths(None).lengths.iter().filter(|run| run.0 > 5).map(|run| run.1).sum::<u64>();
        assert_eq!(lengths(Some(5)).estimate.capped, longer);
        assert_eq!(lengths(Some(5)).lengths[0], lengths(None).lengths[0]);
    }
}
