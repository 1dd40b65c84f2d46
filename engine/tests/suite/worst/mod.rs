//! `worst` against a naive search, and on protocols of other shapes than the built-in ones.

mod automata;
mod examples;
mod shapes;
mod truth;

use crate::naive::Naive;
use crate::random::{ALL, Drawn};
use automata::Automata;
use conclave_engine::figures::Worst;
use conclave_engine::system::Measure;
use conclave_engine::witness::{Shows, replay};
use conclave_engine::{Error, Family, Limits, Silent, worst};
use conclave_model::About;
use std::collections::BTreeMap;
use truth::Truth;

/// More cases on request: `CONCLAVE_CASES=5000 cargo test -p conclave-engine worst`.
fn cases() -> u64 {
    std::env::var("CONCLAVE_CASES").map_or(150, |cases| cases.parse().expect("a number"))
}

/// The worst case, or `None` for a fault, once its witness has shown the same on the real protocol.
fn find(family: &Family, n: usize, b: Option<u64>, measure: Measure, limits: Limits) -> Option<Worst> {
    let protocol = family.at(n).unwrap();
    let (worst, witness) = match worst::most(family, n, b, measure, limits, &Silent) {
        Ok(found) => (Some(found.worst), found.witness().unwrap()),
        Err(Error::Misbehaved { witness: Some(witness), what }) if !what.contains("its graph allows") => {
            (None, *witness)
        }
        Err(error) => panic!("{error}"),
    };
    let replayed = replay(protocol.as_ref(), &witness).unwrap();
    assert!(b.is_none() || witness.b == b);
    let repeats = matches!(&witness.shows, Shows::Prefix(what) if what.contains("can repeat"));
    let repeats = repeats || matches!(witness.shows, Shows::Cycle { .. });
    match worst {
        None => assert!(!replayed.faults.is_empty() || repeats),
        Some(Worst::Unbounded) => assert!(repeats),
        Some(worst) => {
            let counts =
                [vec![("steps", replayed.steps), ("moves", replayed.moves)], replayed.counts].concat();
            let count = counts.iter().find(|count| count.0 == protocol.facts().unit(measure));
            assert_eq!((Some(count.map_or(0, |count| count.1)), replayed.faults), (worst.lower(), vec![]));
        }
    }
    worst
}

/// Compares at every level of effort, so that each ceiling is once the last. Counts what it saw.
fn compare(
    family: &Family,
    naive: &Naive,
    point: (usize, Option<u64>, Measure),
    seen: &mut BTreeMap<&str, u32>,
) {
    let (n, b, measure) = point;
    let truth = truth::most(naive, family.at(n).unwrap().facts(), b, measure);
    let mut last = None;
    for work in [0, 100, 1000, Limits::DEFAULT.work] {
        let found = find(family, n, b, measure, Limits { work, ..Limits::DEFAULT });
        let is_final = work == Limits::DEFAULT.work;
        let (agrees, what) = match (truth, found) {
            (Truth::Fault, None) => (true, "fault"),
            (Truth::Unbounded, Some(Worst::Unbounded)) => (true, "unbounded"),
            (Truth::Most(most), Some(Worst::Exact(found))) => (most == found, "exact"),
            (Truth::Most(most), Some(Worst::Bracket { lower, upper })) => {
                (!is_final && lower <= most && upper.is_none_or(|upper| most <= upper), "bracket")
            }
            (_, Some(Worst::Bracket { upper: None, .. })) | (Truth::Fault, Some(Worst::Unbounded)) => {
                (!is_final, "open")
            }
            // Without b, a livelock shows as a cycle, and is a fault if the search at b = 2n finds it.
            (_, None) if b.is_none() => {
                let facts = family.at(n).unwrap();
                (truth::most(naive, facts.facts(), Some(2 * n as u64), measure) == Truth::Fault, "livelock")
            }
            _ => (false, ""),
        };
        assert!(agrees, "{point:?} with work {work}: {found:?} against {truth:?}");
        *seen.entry(what).or_default() += 1;
        let now = found.and_then(|found| found.lower().zip(found.upper()));
        if let Some((before, now)) = std::mem::replace(&mut last, now).zip(now) {
            *seen.entry("raised").or_default() += u32::from(now.0 > before.0);
            *seen.entry("lowered").or_default() += u32::from(now.1 < before.1);
        }
    }
}

fn assert_seen(seen: &BTreeMap<&str, u32>, kinds: &[&str]) {
    println!("{seen:?}");
    assert!(kinds.iter().all(|kind| seen.get(kind) > Some(&0)), "the cases are too tame: {seen:?}");
}

#[test]
fn long_runs_agree_with_a_naive_search() {
    let seen = &mut BTreeMap::new();
    for seed in 0..cases() {
        println!("seed {seed}");
        let automata = Automata::new(seed);
        let ((n, b), naive) = (automata.size, Naive::new(&automata, automata.size.0));
        let family = Family::new(About::new("automata", ""), move |_| automata.clone());
        compare(&family, &naive, (n, Some(b), Measure::Steps), seen);
        if n < 4 {
            compare(&family, &naive, (n, seed.is_multiple_of(2).then_some(b), Measure::Moves), seen);
        }
    }
    assert_seen(seen, &["fault", "unbounded", "bracket", "raised", "lowered"]);
}

#[test]
fn coins_inputs_payloads_and_faults_agree_with_a_naive_search() {
    let seen = &mut BTreeMap::new();
    for seed in 0..cases() {
        println!("seed {seed}");
        let (drawn, n) = (Drawn::new(seed, ALL), 2 + usize::from(seed.is_multiple_of(3)));
        let (naive, b) = (Naive::new(&drawn, n), n as u64 + seed / 3 % 3);
        compare(&drawn.family(), &naive, (n, Some(b), Measure::Steps), seen);
        let measure = [Measure::Moves, Measure::Counter(0), Measure::Outcome(1), Measure::Outcome(2)]
            [seed as usize % 4];
        for b in [Some(b), None] {
            compare(&drawn.family(), &naive, (n, b, measure), seen);
        }
    }
    assert_seen(seen, &["fault", "unbounded", "bracket", "raised", "lowered"]);
}
