//! The two examples against their published numbers, and Conclave's own protocols.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/light_bulb.rs"]
pub(crate) mod light_bulb;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/token_ring.rs"]
mod token_ring;

use conclave::analysis::{expect, verify, worst};
use conclave::figures::Worst;
use conclave::protocols::election::{Election, Rules, tally as count, votes, winner};
use conclave::protocols::own::{serial, tally, window};
use conclave::schedule::{Random, Scheduler};
use conclave::{Catalog, Family, Protocol, Silent, builtin, witness};
use rand::{RngExt, SeedableRng};

const EFFORT: worst::Effort = worst::Effort { work: 1, ..worst::Effort::DEFAULT };

fn family(catalog: &Catalog, name: &str) -> Family {
    catalog.find(name).unwrap().family().unwrap().clone()
}

fn assert_verified(family: &Family, n: usize) {
    let found = verify::verify(family, n, verify::Limits::DEFAULT, &Silent).unwrap();
    assert_eq!(found.holds(), Some(true), "{} at n = {n}: {found:?}", family.about.name);
}

/// The switches and the worst case, whose lower end is replayed.
fn measured(name: &str, n: usize, b: u64) -> (u64, Worst) {
    let family = family(&builtin(), name);
    let (found, protocol) = (worst::steps(&family, n, b, &EFFORT, &Silent).unwrap(), family.at(n).unwrap());
    let replayed = witness::replay(&*protocol, &found.witness().unwrap()).unwrap();
    assert_eq!((Some(replayed.steps), replayed.faults), (found.worst.lower(), Vec::new()));
    (protocol.shared_bits().unwrap(), found.worst)
}

#[test]
fn the_light_bulb_takes_its_published_mean() {
    let bulb = family(&light_bulb::catalog(), "light-bulb");
    for (n, published) in [(2, 4.0), (3, 10.5), (4, 58.0 / 3.0), (100, 10_417.737_75)] {
        let mean = expect::steps(&bulb, n, Scheduler::Uniform, None, &Silent).unwrap().mean;
        assert!((mean - published).abs() < 1e-5, "n = {n}: {mean}");
    }
    assert_verified(&bulb, 5);
}

#[test]
fn the_token_ring_takes_its_published_moves() {
    let ring = family(&token_ring::catalog(), "token-ring");
    for (n, published) in [(4, 13), (5, 24), (6, 38)] {
        assert_eq!(
            worst::moves(&ring, n, &worst::Effort::DEFAULT, &Silent).unwrap().worst,
            Worst::Exact(published)
        );
    }
    assert_verified(&ring, 4);
}

#[test]
fn our_protocols_are_correct_and_marked_as_ours() {
    for name in ["tally", "window", "serial"] {
        let family = family(&builtin(), name);
        assert!(family.about.source.contains("not the paper's"));
        (2..=4).for_each(|n| assert_verified(&family, n));
    }
}

/// At these sizes a single pass costs least, so `verify window` never sees a second.
#[test]
fn window_is_correct_in_several_passes() {
    for (n, passes) in [(2, 2), (2, 3), (3, 2), (3, 3), (3, 4), (4, 2), (4, 3)] {
        assert_verified(&Family::new(window::ABOUT, move |n| window::with_passes(n, passes)), n);
    }
}

/// Runs `election` at random, on intentions that are spread, bunched or tied, and checks every ballot.
fn assert_elects_the_winner<R: Rules>(election: &Election<R>, random: &mut Random) {
    let n = election.0.cardinals();
    let mut start = election.unknowns().draw(n, |limit| random.random_range(0..limit));
    let (favourites, offset) = (random.random_range(1..=n as u32), random.random_range(0..n as u32));
    match random.random_range(0..3) {
        0 => start.intentions.iter_mut().for_each(|wish| *wish = (*wish % favourites + offset) % n as u32),
        // One candidate has two, and any miscount would lose him.
        1 => {
            start.intentions =
                (0..n as u32).map(|who| if who + 1 == favourites { offset } else { who }).collect()
        }
        _ => {}
    }
    let mut state = election.initial(&start);
    while !election.finished(&state) {
        let who = random.random_range(0..n);
        election.visit(who, &mut state.locals[who], &mut state.shared);
    }
    let pope = winner(&count(n, start.intentions.iter().copied()));
    assert_eq!(votes(&state.locals).collect::<Vec<_>>(), vec![pope; n], "{start:?}");
}

#[test]
fn our_protocols_elect_the_winner_beyond_the_reach_of_verify() {
    let mut random = Random::seed_from_u64(8);
    for n in (2..=70).chain([115, 128, 129, 300]) {
        assert_elects_the_winner(&serial::new(n), &mut random);
        for passes in [1, 2, 3, 4, 5, 9].repeat(4) {
            assert_elects_the_winner(&tally::new(n), &mut random);
            assert_elects_the_winner(&window::with_passes(n, passes), &mut random);
        }
    }
    (0..1000).for_each(|_| assert_elects_the_winner(&window::new(115), &mut random));
}

#[test]
fn our_protocols_cost_this_at_the_papers_point() {
    assert_eq!(measured("tally", 115, 115), (351, Worst::Exact(346)));
    assert_eq!(measured("window", 115, 115), (69, Worst::Exact(806)));
    let (switches, steps) = measured("serial", 115, 115);
    assert!(switches == 3 && steps.upper().unwrap() <= 433_000, "{steps:?}");
}
