//! `expect`, against values found independently and against closed forms.

use crate::common::{conclave, fails, rows};
use crate::sample::toy::Toy;
use crate::sample::{builtin, plan};
use conclave::figures::Expectation;
use conclave::witness::replay;
use conclave::{Entry, Error, Result, Silent};

fn expect(entry: &Entry, n: usize, b: Option<u64>) -> Result<Expectation> {
    entry.expect(n, plan(b, 1).scheduler, b, &Silent)
}

#[track_caller]
fn assert_close(ours: f64, known: f64) {
    assert!((ours - known).abs() <= 1e-10 * known, "{ours} is not {known}");
}

#[test]
fn uniform_means_equal_the_reference() {
    for (name, means) in [
        ("two-switch", [26.0, 88.25, 183.25, 569.1, 1_170.178_571, 7_441.399_95, 1_800_690.663_776]),
        (
            "cheat-resistant",
            [26.0, 146.75, 365.916_667, 1862.4, 4_519.835_714, 49_137.433_161, 32_096_066.767_275],
        ),
        ("fast", [8.0, 15.5, 24.0, 43.1, 64.228_571, 161.274_992, 1_836.638_815]),
    ] {
        for (n, mean) in [2, 3, 4, 6, 8, 16, 115].into_iter().zip(means) {
            let ours = expect(&builtin(name), n, None).unwrap().mean;
            assert!((ours - mean).abs() < 5e-7 + 1e-12 * mean, "{name} at {n}: {ours}");
        }
    }
}

#[test]
fn bounded_means_equal_the_reference() {
    for (n, b, mean) in
        [(3, 3, 61.4938), (4, 4, 125.6453), (4, 8, 163.2368), (5, 10, 321.6255), (8, 8, 816.711)]
    {
        let ours = expect(&builtin("two-switch"), n, Some(b)).unwrap().mean;
        assert!((ours - mean).abs() < 5e-5, "at {n}, {b}: {ours}");
    }
}

#[test]
fn the_coupon_collector_has_its_textbook_variance() {
    let ours = expect(&Toy::COUPONS.entry(), 9, None).unwrap();
    let waits = (1..=9).map(|left| 9.0 / f64::from(left));
    assert_close(ours.mean, waits.clone().sum());
    assert_close(ours.sd * ours.sd, waits.map(|wait| wait * (wait - 1.0)).sum());
}

/// A fair walk from the middle of 0..=2k to either end: one long cycle, which mixes slowly.
#[test]
fn a_long_random_walk_is_solved_exactly() {
    const K: u32 = 20_000;
    let walk = Toy {
        step: |who, _, place, _| *place = place.wrapping_add_signed(if who == 0 { 1 } else { -1 }),
        goal: |state| state.shared.cast_signed().unsigned_abs() == K,
        ..Toy::COUPONS
    };
    let (ours, square) = (expect(&walk.entry(), 2, None).unwrap(), f64::from(K * K));
    assert_close(ours.mean, square);
    assert_close(ours.sd * ours.sd, 2.0 * square * (square - 1.0) / 3.0);
}

/// Everybody toggles a bit until all are set: a cube, whose states are all close together.
#[test]
fn a_large_tangle_of_cycles_is_solved_exactly() {
    let cube = Toy { step: |_, bit, _, _| *bit ^= 1, ..Toy::COUPONS };
    for n in [2, 5, 14] {
        let rise = |below: &mut f64, set: usize| {
            *below = (n as f64 + set as f64 * *below) / (n - set) as f64;
            Some(*below)
        };
        assert_close(expect(&cube.entry(), n, None).unwrap().mean, (0..n).scan(0.0, rise).sum());
    }
}

#[test]
fn means_and_deviations_agree_with_samples() {
    // Dijkstra's token ring, with each counter in two bits of the shared memory, until one token is left.
    fn holds_token(who: usize, ring: u32) -> bool {
        (ring >> (2 * who) & 3 == ring >> (2 * ((who + 3) % 4)) & 3) == (who == 0)
    }
    let ring = Toy {
        step: |who, _, ring, _| {
            let next = ((*ring >> (2 * ((who + 3) % 4))) + u32::from(who == 0)) & 3;
            *ring =
                if holds_token(who, *ring) { *ring & !(3 << (2 * who)) | next << (2 * who) } else { *ring };
        },
        goal: |state| (0..4).filter(|&who| holds_token(who, state.shared)).count() == 1,
        positions: 256,
        ..Toy::COUPONS
    };
    let cube = Toy { step: |_, bit, _, _| *bit ^= 1, ..Toy::COUPONS };
    for entry in [ring.entry(), cube.entry(), builtin("fast"), builtin("two-switch")] {
        for b in [None, Some(4), Some(7)] {
            let exact = expect(&entry, 4, b).unwrap();
            let sampled = entry.sample(4, &plan(b, 40_000), &Silent).unwrap().estimate;
            assert!((sampled.mean - exact.mean).abs() < 3.5 * exact.sd / 200.0, "{exact:?} {sampled:?}");
            assert!((sampled.sd.unwrap() / exact.sd - 1.0).abs() < 0.03, "{exact:?} {sampled:?}");
        }
    }
}

#[test]
fn a_goal_that_holds_at_the_start_takes_no_steps() {
    for b in [None, Some(3)] {
        let ours = expect(&Toy { goal: |_| true, ..Toy::COUPONS }.entry(), 3, b).unwrap();
        assert_eq!((ours.mean, ours.sd), (0.0, 0.0));
    }
}

#[test]
fn a_protocol_that_may_never_finish_is_reported() {
    for (toy, fate) in [(Toy::DEADLOCK, "a deadlock"), (Toy::LIVELOCK, "no way out")] {
        for b in [None, Some(4)] {
            let Err(Error::Misbehaved { what, witness: Some(witness) }) = expect(&toy.entry(), 3, b) else {
                panic!("{fate} went unnoticed");
            };
            assert!(what.contains("may never finish") && what.contains(fate), "{what}");
            let protocol = toy.entry().family().unwrap().at(3).unwrap();
            assert!(replay(protocol.as_ref(), &witness).unwrap().moves > 0);
        }
    }
}

#[test]
fn the_command_serves_both_kinds_and_knows_its_limits() {
    let row = &rows(&mut conclave("expect fast -n 3"), 0)[0];
    assert!(row["unit"] == "steps" && row["mean"] == 15.5 && row["sd"] == 4.5);
    let row = &rows(&mut conclave("expect coin-repeat -n 4"), 0)[0];
    assert!(row["unit"] == "messages" && row["mean"] == 48.0 && row["rounds"] == 4.0);
    fails(&mut conclave("expect two-switch -n 115 -b 115"), 3, "Use `sample`");
    fails(&mut conclave("expect two-switch -n 2 -b 1000000000"), 3, "Use `sample`");
    fails(&mut conclave("expect fast -n 3 --scheduler round-robin"), 2, "a random scheduler");
    fails(&mut conclave("expect fast -n 3 --scheduler bounded"), 2, "Add -b 3");
}
