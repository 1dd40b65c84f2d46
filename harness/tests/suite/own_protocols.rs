//! The two examples against their published numbers, and Conclave's own protocols.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/light_bulb.rs"]
pub(crate) mod light_bulb;
#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/token_ring.rs"]
mod token_ring;

use conclave::analysis::{expect, verify, worst};
use conclave::figures::Worst;
use conclave::protocols::own::window;
use conclave::schedule::Scheduler;
use conclave::{Catalog, Family, Limits, Silent, builtin, witness};

const EFFORT: Limits = Limits { work: 1_000_000, ..Limits::DEFAULT };

fn family(catalog: &Catalog, name: &str) -> Family {
    catalog.find(name).unwrap().clone()
}

fn assert_verified(family: &Family, n: usize) {
    let found = verify::verify(family, n, Limits::DEFAULT, &Silent).unwrap();
    assert_eq!(found.holds(), Some(true), "{} at n = {n}: {found:?}", family.about.name);
}

/// The switches and the worst case, whose lower end is replayed.
fn measured(name: &str, n: usize, b: u64) -> (u64, Worst) {
    let family = family(&builtin(), name);
    let (found, protocol) = (worst::steps(&family, n, b, EFFORT, &Silent).unwrap(), family.at(n).unwrap());
    let replayed = witness::replay(&*protocol, &found.witness().unwrap()).unwrap();
    assert_eq!((Some(replayed.steps), replayed.faults), (found.worst.lower(), Vec::new()));
    (protocol.facts().switches.unwrap(), found.worst)
}

#[test]
fn the_light_bulb_takes_its_published_mean() {
    let bulb = family(&light_bulb::catalog(), "light-bulb");
    for (n, published) in [(2, 4.0), (3, 10.5), (4, 58.0 / 3.0), (100, 10_417.737_75)] {
        let mean = expect::steps(&bulb, n, Scheduler::Uniform, None, &Silent).unwrap().mean;
        assert!((mean - published).abs() < 1e-5, "n = {n}: {mean}");
    }
    assert_verified(&bulb, 5);
    let longest = worst::steps(&bulb, 500, 1000, EFFORT, &Silent).unwrap().worst;
    assert_eq!(longest, Worst::Exact(2 * 1000 * 499 - (500 * 500 - 3 * 500) / 2));
}

#[test]
fn the_token_ring_takes_its_published_moves() {
    let ring = family(&token_ring::catalog(), "token-ring");
    for (n, published) in [(4, 13), (5, 24), (6, 38)] {
        assert_eq!(worst::moves(&ring, n, Limits::DEFAULT, &Silent).unwrap().worst, Worst::Exact(published));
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

#[test]
fn our_protocols_cost_this_at_the_papers_point() {
    assert_eq!(measured("tally", 115, 115), (351, Worst::Exact(346)));
    assert_eq!(measured("window", 115, 115), (69, Worst::Exact(806)));
    let (switches, steps) = measured("serial", 115, 115);
    assert!(switches == 3 && steps.upper().unwrap() <= 433_000, "{steps:?}");
}
