//! Values that are known from exhaustive searches or by argument.

use super::find;
use super::shapes::*;
use conclave_engine::figures::Worst::{self, Exact};
use conclave_engine::system::Measure;
use conclave_engine::{Error, Family, Limits, Progress, Result, Silent, worst};
use conclave_model::{Payload, Step};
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
        assert_eq!(steps(&light_bulb(toggles), 100, 200, 0), Some(Exact(69_499)));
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

/// Two processes take turns, and the others have nothing to do.
fn turns(count: u64) -> Family {
    let visit = move |_, who: &mut u64, (turns, is_over): &mut (u64, bool), _: &mut Step| {
        *turns += u64::from(*who == *turns % 2);
        *is_over = *turns == count;
    };
    sketch(vec![(0, false)], |who| who.min(2) as u64, visit, |_, _, shared| shared.1)
}

/// The first turn can wait b + 1 steps, and each later one b. With two processes there is a cut at every node.
#[test]
fn long_chains_are_exact() {
    for n in [2, 4] {
        assert_eq!(steps(&turns(200_000), n, 9, 0), Some(Exact(200_000 * 9 + 1)));
    }
}

#[test]
fn states_that_grow_for_ever_end_in_a_limit() {
    let limits = Limits { memory: 2, ..Limits::DEFAULT };
    let found = worst::steps(&turns(u64::MAX), 3, 3, limits, &Silent).unwrap();
    assert!(found.limit.is_some_and(|why| why.contains("2 MiB") && why.contains("the shared memory keeps")));
    assert!(matches!(worst::moves(&turns(u64::MAX), 3, limits, &Silent), Err(Error::Limit(_))));
}

#[test]
fn a_cycle_at_the_end_of_a_long_chain_is_a_livelock() {
    let visit = |_, who: &mut u32, turns: &mut u32, _: &mut Step| {
        if *who == *turns % 2 {
            *turns = if *turns == 5005 { 5000 } else { *turns + 1 };
        }
    };
    assert_eq!(steps(&sketch(vec![0], |who| who as u32, visit, |_, _, _| false), 3, 4, 1 << 20), None);
}

#[test]
fn faults_are_found_far_beyond_exhaustive_search() {
    let count = |visit: fn(usize, &mut bool, &mut usize, &mut Step)| {
        sketch(vec![0], |_| false, visit, |n, _, &count| count == n)
    };
    let deadlock =
        count(|_, done, count, _| *count += usize::from(*count < 2 && !std::mem::replace(done, true)));
    let livelock =
        count(|_, done, count, _| (*done, *count) = (!*done, if *done { *count - 1 } else { *count + 1 }));
    for (family, word) in [(deadlock, "deadlock"), (livelock, "livelock")] {
        for (n, b, measure) in
            [(3, Some(5), Measure::Steps), (115, Some(117), Measure::Steps), (115, None, Measure::Moves)]
        {
            assert_eq!(find(&family, n, b, measure, Limits::DEFAULT), None);
            let error = worst::most(&family, n, b, measure, Limits::DEFAULT, &Silent).err().unwrap();
            assert!(error.to_string().contains(word), "{error}");
        }
    }
}

/// Each posts a bid in a payload, and comes again if he finds his own there. Only the erased graph fits.
#[test]
fn forks_that_are_not_real_raise_only_the_upper_end() {
    let visit = |_, (stage, bid): &mut (u8, Payload<usize>), posted: &mut Payload<usize>, step: &mut Step| {
        if *stage < 2 {
            let is_own = step.read(&posted.and(bid).map(|both| both.0 == both.1), [false, true]);
            (*stage, *posted) = (if is_own { *stage + 1 } else { 2 }, bid.clone());
        }
    };
    let initial = |who| (0, Payload::new(who));
    let family =
        sketch(vec![Payload::new(usize::MAX)], initial, visit, |_, all, _| all.all(|one| one.0 == 2));
    let limits = Limits { states: 1 << 20, ..Limits::DEFAULT };
    // No bid is ever found twice, so each comes once. The graph lets all come twice.
    let Some(Worst::Bracket { lower, upper }) = find(&family, 30, Some(60), Measure::Steps, limits) else {
        panic!()
    };
    assert!((30..=61).contains(&lower) && upper > Some(61), "{lower} {upper:?}");
}
