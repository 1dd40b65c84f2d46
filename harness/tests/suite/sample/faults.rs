//! Broken protocols never hang a sample or pass unnoticed.

use super::toy::Toy;
use super::{plan, sample, sampler};
use conclave::analysis::sample::{Given, Plan, Sampler, steps};
use conclave::witness::{Replay, Shows, Witness, replay};
use conclave::{Error, Limits, Measure, Progress, Silent};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const BOUNDS: [Option<u64>; 3] = [None, Some(6), Some(1000)];

/// The message of the fault, and its witness.
fn misbehaviour(toy: Toy, n: usize, plan: &Plan) -> (String, Box<Witness>) {
    match steps(&toy.family(), n, plan, &Silent) {
        Err(Error::Misbehaved { what, witness: Some(witness) }) => (what, witness),
        other => panic!("under {plan:?}, there came {other:?}"),
    }
}

/// The same, with the witness replayed.
fn fault(toy: Toy, n: usize, plan: &Plan) -> (String, Replay) {
    let (what, witness) = misbehaviour(toy, n, plan);
    (what, replay(toy.family().at(n).unwrap().as_ref(), &witness).unwrap())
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
    let rarely_wrong = Toy { positions: 500, outcome: |_, shared, _| shared.value != 7, ..Toy::COUPONS };
    for b in BOUNDS {
        let (what, replayed) = fault(rarely_wrong, 4, &plan(b, 10_000));
        assert!(what.contains("violates `outcome`") && replayed.faults[0].contains("outcome"), "{what}");
    }
}

#[test]
fn a_property_about_payloads_is_judged_in_small_samples_and_in_a_share_of_large_ones() {
    let at_end = Toy { outcome: |_, shared, _| *shared.secret.value() != 7, ..Toy::COUPONS };
    let always = Toy { safety: |_, shared, _| shared.value == 0 || *shared.secret.value() != 7, ..Toy::BULB };
    for (toy, b) in BOUNDS.into_iter().flat_map(|b| [(at_end, b), (always, b)]) {
        let (what, replayed) = fault(toy, 4, &plan(b, 500));
        assert!(what.contains("violates") && replayed.faults.len() == 1, "{what}");
    }
    let plan = plan(None, 1);
    let sampler = sampler(&at_end.family(), 4, &plan);
    let found = (1_000_000..1_256_000).filter(|&number| sampler.run(number, &Silent).is_err()).count();
    assert!((8..35).contains(&found), "{found}, where 1 in 50 of 1,000 is fair");
}

#[test]
fn a_lock_of_two_visits_lets_two_in() {
    let lock = Toy {
        step: |local, shared, _| {
            (local.count, shared.value) = match (local.count, shared.value) {
                (0, 0) => (1, 0),
                (1, _) => (2, 1),
                (2, _) => (3, 0),
                waiting => waiting,
            }
        },
        goal: |locals, _, _| locals.all(|local| local.count == 3),
        safety: |locals, _, _| locals.count_where(|local| local.count == 2) < 2,
        ..Toy::COUPONS
    };
    for (n, b) in [(2, None), (2, Some(4)), (300, None), (300, Some(600))] {
        let (what, replayed) = fault(lock, n, &plan(b, 100));
        assert!(what.contains("violates `safety`"), "{what}");
        assert_eq!(replayed.faults, [format!("`safety` is violated at step {}", replayed.steps)]);
    }
}

#[test]
fn a_rare_panic_is_a_fault_with_its_run() {
    let toy = Toy {
        step: |local, shared, _| {
            assert!(shared.value != 7 || local.who != 1, "seven");
            local.count = 1;
        },
        positions: 200,
        ..Toy::COUPONS
    };
    for b in BOUNDS {
        let (what, witness) = misbehaviour(toy, 4, &plan(b, 10_000));
        assert!(what.contains("`visit` panicked: seven"), "{what}");
        assert_eq!((witness.start.shared[0], witness.schedule.runs().last()), (7, Some((1, 1))));
    }
}

#[test]
fn a_visit_with_two_results_is_a_fault() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let toy = Toy { step: |local, _, _| local.count = CALLS.fetch_add(1, Relaxed) % 2, ..Toy::COUPONS };
    for b in BOUNDS {
        assert!(misbehaviour(toy, 4, &plan(b, 1)).0.contains("two results"));
    }
}

#[test]
fn a_log_that_grows_for_ever_meets_a_limit() {
    let toy = Toy { step: |_, shared, _| shared.log.push(1), ..Toy::COUPONS };
    for (b, measure) in [(None, Measure::Steps), (Some(9), Measure::Steps), (None, Measure::Moves)] {
        let (plan, limits) =
            (Plan { measure, ..plan(b, 10) }, Limits { memory: 8, states: 100_000, work: 0 });
        let sampler = Sampler::new(&toy.family(), 3, &plan, Given::default(), limits).unwrap();
        let error = sampler.sample(&Silent, &mut |_| Ok(())).unwrap_err();
        assert!(
            matches!(&error, Error::Limit(what) if what.contains("the shared memory keeps growing")),
            "{error}"
        );
    }
}

#[test]
fn an_endless_run_can_be_called_off() {
    struct Impatient(AtomicU32);
    impl Progress for Impatient {
        fn proceed(&self) -> conclave::Result<()> {
            if self.0.fetch_add(1, Relaxed) < 50 { Ok(()) } else { Err(Error::Interrupted) }
        }
    }
    for b in BOUNDS {
        let plan = Plan { cap: Some(1 << 50), ..plan(b, 1000) };
        let sample = steps(&Toy::LIVELOCK.family(), 2, &plan, &Impatient(0.into()));
        assert!(matches!(sample, Err(Error::Interrupted)));
    }
}

#[test]
fn a_livelock_ends_the_sample_at_the_default_cap() {
    let estimate = sample(&Toy::LIVELOCK.family(), 2, &plan(None, 1000)).estimate;
    assert!(estimate.runs < 20);
    assert_eq!((estimate.capped, estimate.max), (1, 100_000_000));
}

#[test]
fn capped_runs_count_at_the_cap_and_replay() {
    for b in BOUNDS {
        let (family, plan) = (Toy::LIVELOCK.family(), Plan { cap: Some(77), ..plan(b, 100) });
        let sampler = sampler(&family, 2, &plan);
        let sample = sampler.sample(&Silent, &mut |_| Ok(())).unwrap();
        let capped = sample.estimate.capped;
        assert!((30..70).contains(&capped));
        assert_eq!(sample.lengths, [(1, 100 - capped), (77, capped)]);
        let witness = sampler.witness(sample.longest, &Silent).unwrap();
        assert!(matches!(witness.shows, Shows::Prefix(_)) && witness.schedule.steps() == 77);
    }
}

#[test]
fn a_cap_cuts_the_distribution_and_changes_nothing_below_it() {
    // Four coupons take 4 steps with a chance of 24 in 256, and 5 with 144 in 1,024.
    let sample = sample(&Toy::COUPONS.family(), 4, &Plan { cap: Some(5), ..plan(None, 102_400) });
    let finished = [sample.lengths[0].1, sample.lengths[1].1 - sample.estimate.capped];
    assert!(finished[0].abs_diff(9600) < 400 && finished[1].abs_diff(14_400) < 450, "{finished:?}");
}
