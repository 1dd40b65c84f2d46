//! Small protocols on which a hand-written view, or a careless engine, gives a wrong answer.

use conclave::analysis::sample::{self, Plan};
use conclave::analysis::{expect, verify, worst};
use conclave::figures::Worst;
use conclave::rows::Failure;
use conclave::schedule::Scheduler;
use conclave::study::Study;
use conclave::witness::replay;
use conclave::{
    About, Catalog, Census, Error, Family, Limits, Property, Protocol, Result, Silent, Start, Step,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Place {
    Outside(u32),
    Waiting,
    Through,
}

/// A barrier that lets an arrival in only if `admits` its input, given a note in the shared memory.
#[derive(Clone, Copy)]
struct Barrier {
    n: usize,
    input: fn(usize, &mut Start) -> u32,
    admits: fn(u32, &mut Option<u32>) -> bool,
}

impl Protocol for Barrier {
    type Shared = (usize, Option<u32>);
    type Local = Place;

    fn initial(&self, who: usize, start: &mut Start) -> Place {
        Place::Outside((self.input)(who, start))
    }

    fn initial_shared(&self, _: &mut Start) -> Self::Shared {
        (0, None)
    }

    fn visit(&self, place: &mut Place, (arrived, note): &mut Self::Shared, _: &mut Step) {
        match *place {
            Place::Outside(input) if (self.admits)(input, note) => {
                (*place, *arrived) = (Place::Waiting, *arrived + 1)
            }
            Place::Waiting if *arrived == self.n => *place = Place::Through,
            _ => {}
        }
    }

    fn finished(&self, places: &Census<Place>, _: &Self::Shared) -> bool {
        places.count(&Place::Through) == self.n
    }
}

fn barrier(input: fn(usize, &mut Start) -> u32, admits: fn(u32, &mut Option<u32>) -> bool) -> Family {
    Family::new(About::new("barrier", ""), move |n| Barrier { n, input, admits })
}

/// An arrival posts its bid, but one that finds its own wipes it and stays outside.
fn posts(bid: u32, posted: &mut Option<u32>) -> bool {
    *posted = Some(bid).filter(|_| *posted != Some(bid));
    posted.is_some()
}

fn longest(family: &Family, n: usize, b: u64) -> Worst {
    let found = worst::steps(family, n, b, Limits::DEFAULT, &Silent).unwrap();
    let replayed = replay(&*family.at(n).unwrap(), &found.witness().unwrap()).unwrap();
    assert_eq!(Some(replayed.steps), found.worst.lower());
    found.worst
}

fn assert_mean(family: &Family, n: usize, truth: f64) {
    let exact = expect::steps(family, n, Scheduler::Uniform, None, &Silent).unwrap();
    assert!(
        (exact.mean - truth).abs() < 1e-9 * truth && exact.upper - exact.lower < 1e-6 * truth,
        "{exact:?}"
    );
}

#[test]
fn the_plain_barrier_is_exact_among_a_thousand() {
    let plain = barrier(|_, _| 0, |_, _| true);
    assert_eq!(longest(&plain, 1000, 1500), Worst::Exact(3002));
    assert_mean(&plain, 1000, (1..=1000).map(|k| 2000.0 / f64::from(k)).sum());
    assert_eq!(verify::verify(&plain, 1000, Limits::DEFAULT, &Silent).unwrap().holds(), Some(true));
    let sampled = sample::steps(&plain, 4, &Plan::default(), &Silent).unwrap().estimate;
    assert!((sampled.mean - 50.0 / 3.0).abs() < 1.0);
}

#[test]
fn a_rare_clash_of_bids_counts() {
    let bids = barrier(|_, start| start.choose(0..256), posts);
    assert_eq!([longest(&bids, 2, 2), longest(&bids, 2, 10)], [Worst::Exact(9), Worst::Exact(33)]);
    assert_mean(&bids, 2, 6.007_812_5);
    assert_eq!(longest(&barrier(|who, _| who as u32 % 4, posts), 5, 5), Worst::Exact(18));
}

#[test]
fn a_rare_streak_of_inputs_counts() {
    let streaks = barrier(
        |_, start| start.choose(0..2),
        |bit, streak| {
            let is_full = *streak == Some(5);
            *streak = Some(if is_full { 0 } else { bit * (streak.unwrap_or(0) + 1) });
            !is_full
        },
    );
    assert_eq!(longest(&streaks, 6, 6), Worst::Exact(21));
    assert_mean(&streaks, 7, 36.518_75);
}

/// Each process runs `visit` on its own number and a shared one, and is done at [`DONE`].
#[derive(Clone, Copy)]
struct Numbers {
    n: u32,
    visit: fn(u32, &mut u32, &mut u32),
}

const LEADER: u32 = 100;
const INSIDE: u32 = 50;
const DONE: u32 = 99;

impl Protocol for Numbers {
    type Shared = u32;
    type Local = u32;

    fn initial(&self, who: usize, _: &mut Start) -> u32 {
        if who == 0 { LEADER } else { 0 }
    }

    fn initial_shared(&self, _: &mut Start) -> u32 {
        0
    }

    fn visit(&self, local: &mut u32, shared: &mut u32, _: &mut Step) {
        if *local != DONE {
            (self.visit)(self.n, local, shared);
        }
    }

    fn finished(&self, locals: &Census<u32>, _: &u32) -> bool {
        locals.all(|&local| local == DONE)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("one-inside", |_, locals, _| locals.count(&INSIDE) <= 1)]
    }
}

fn numbers(visit: fn(u32, &mut u32, &mut u32)) -> Family {
    Family::new(About::new("numbers", ""), move |n| Numbers { n: n as u32, visit })
}

/// The faults that a replay finds in the witness of a failed analysis.
fn replayed_faults<T>(family: &Family, analysis: Result<T>) -> String {
    let Err(Error::Misbehaved { witness: Some(witness), .. }) = analysis else {
        panic!("no fault with a run")
    };
    replay(&*family.at(witness.n).unwrap(), &witness).unwrap().faults.join("; ")
}

#[test]
fn a_fault_counts_under_b_only_if_a_bounded_schedule_reaches_it() {
    let impatient = numbers(|n, local, count| match *local {
        0 => (*local, *count) = (DONE, *count + 1),
        tries if tries == LEADER + 2 * n => {}
        _ if *count == n - 1 => *local = DONE,
        _ => *local += 1,
    });
    assert_eq!(longest(&impatient, 3, 3), Worst::Exact(7));
    let roomy = worst::steps(&impatient, 3, 8, Limits::DEFAULT, &Silent);
    assert!(replayed_faults(&impatient, roomy).starts_with("deadlock"));
}

#[test]
fn every_analysis_judges_what_must_always_hold() {
    let lock = numbers(|_, local, held| match *local {
        0 | LEADER if *held == 0 => *local = 1,
        1 => (*local, *held) = (INSIDE, 1),
        INSIDE => (*local, *held) = (DONE, 0),
        _ => {}
    });
    for faults in [
        replayed_faults(&lock, worst::steps(&lock, 3, 4, Limits::DEFAULT, &Silent)),
        replayed_faults(&lock, worst::moves(&lock, 3, Limits::DEFAULT, &Silent)),
        replayed_faults(&lock, expect::steps(&lock, 3, Scheduler::Uniform, None, &Silent)),
        replayed_faults(&lock, sample::steps(&lock, 3, &Plan::default(), &Silent)),
    ] {
        assert!(faults.starts_with("`one-inside` is violated"), "{faults}");
    }
}

#[test]
fn the_witness_of_an_endless_run_shows_its_cycle() {
    let spins = numbers(|_, _, shared| *shared = (*shared + 1) % 3);
    let faults = replayed_faults(&spins, expect::steps(&spins, 2, Scheduler::Uniform, None, &Silent));
    assert!(faults.starts_with("livelock"), "{faults}");
}

#[test]
fn a_panic_spoils_only_its_own_rows() {
    let fragile = numbers(|n, local, _| {
        assert!(n != 3, "three is a crowd");
        *local = DONE;
    });
    let study = Study { n: "2..4".into(), b: "n".into(), ..Study::default() };
    let rows = study.measure(&Catalog::new().with_family(fragile), &Silent).unwrap();
    assert_eq!(rows.len(), 9);
    for row in rows {
        match &row.failure {
            Some(Failure::Misbehaved(why)) => {
                assert!(row.n == 3 && why.contains("three is a crowd") && why.contains("The run"))
            }
            failure => assert!(row.n != 3 && failure.is_none()),
        }
    }
}

#[test]
fn a_fingerprint_sees_an_edit_that_random_runs_miss() {
    let fingerprint = |admits| {
        let study =
            Study { n: "4".into(), b: "n".into(), schedulers: vec![Scheduler::Worst], ..Study::default() };
        let catalog = Catalog::new().with_family(barrier(|_, start| start.choose(0..4000), admits));
        study.measure(&catalog, &Silent).unwrap().remove(0).fingerprint
    };
    let plain = fingerprint(|_, _| true);
    assert_eq!(plain, fingerprint(|bid, _| bid < 4000));
    assert_ne!(plain, fingerprint(|bid, seen| bid != 3999 || seen.replace(0).is_some()));
}
