//! Values that are known from exhaustive searches or by argument.

use super::find;
use super::shapes::*;
use conclave_engine::figures::Worst::{self, Exact};
use conclave_engine::system::Measure;
use conclave_engine::{Error, Family, Limits, Progress, Result, worst};
use conclave_model::Step;
use std::sync::atomic::{AtomicU32, Ordering};

fn steps(family: &Family, n: usize, b: u64, work: u64) -> Option<Worst> {
    find(family, n, Some(b), Measure::Steps, Limits { work, ..Limits::DEFAULT })
}

fn is_within(worst: Option<Worst>, percent: u64) -> bool {
    worst
        .and_then(|worst| worst.lower().zip(worst.upper()))
        .is_some_and(|ends| 100 * ends.1 <= (100 + percent) * ends.0)
}

#[test]
fn roomy_points_need_no_search() {
    assert_eq!(steps(&barrier(), 1000, 1500, 0), Some(Exact(3002)));
    assert_eq!(steps(&light_bulb(Toggles::Nothing), 100, 200, 0), Some(Exact(69_499)));
    // The first holder enters at step b + 2 and leaves b + 1 later. Each of the others takes 2b + 1.
    assert_eq!(steps(&ticket_lock(), 100, 200, 0), Some(Exact(403 + 99 * 401)));
}

#[test]
fn the_light_bulb_is_tight_when_b_is() {
    let bulb = light_bulb(Toggles::Nothing);
    assert_eq!([6, 10].map(|n| steps(&bulb, n, n as u64, 1 << 24)), [Some(Exact(93)), Some(Exact(251))]);
    assert!(is_within(steps(&bulb, 115, 115, 1 << 20), 3));
}

#[test]
fn a_bit_that_nothing_reads_changes_no_step() {
    for toggles in [Toggles::OwnBit, Toggles::SharedBit] {
        assert_eq!(steps(&light_bulb(toggles), 6, 6, 1 << 24), Some(Exact(93)));
        let moves = find(&light_bulb(toggles), 3, None, Measure::Moves, Limits::DEFAULT);
        assert_eq!(moves, Some(Worst::Unbounded));
    }
}

#[test]
fn spin_loops_have_a_ceiling() {
    assert!(is_within(steps(&filter_lock(), 4, 8, 0), 50));
}

#[test]
fn a_fault_counts_only_if_a_bounded_schedule_reaches_it() {
    let leader = impatient_leader();
    assert_eq!([3, 6, 7].map(|b| steps(&leader, 3, b, 1 << 20)), [Some(Exact(7)), Some(Exact(13)), None]);
    assert_eq!([100, 400].map(|b| steps(&leader, 100, b, 1 << 24)), [Some(Exact(201)), None]);
}

#[test]
fn an_endless_run_is_a_fault_unless_it_needs_luck() {
    let waits_for = |visit: fn(usize, &mut bool, &mut (), &mut Step)| {
        let family = sketch(vec![()], |_| false, visit, |_, done, ()| done.all(|&done| done));
        steps(&family, 50, 60, 1 << 20)
    };
    assert_eq!(waits_for(|_, done, (), step| *done |= step.flip(0.5)), Some(Worst::Unbounded));
    assert_eq!(waits_for(|_, done, (), step| *done |= step.either([false, true])), None);
}

#[test]
fn a_search_stops_at_the_first_refusal() {
    struct Refuses(AtomicU32);
    impl Progress for Refuses {
        fn proceed(&self) -> Result<()> {
            if self.0.fetch_add(1, Ordering::Relaxed) == 100 { Err(Error::Interrupted) } else { Ok(()) }
        }
    }
    let progress = Refuses(AtomicU32::new(0));
    let found = worst::steps(&light_bulb(Toggles::Nothing), 20, 21, Limits::DEFAULT, &progress);
    assert!(matches!(found, Err(Error::Interrupted)) && progress.0.into_inner() < 110);
}
