//! `verify`: the built-in protocols, broken ones, and a plain checker to compare with.

mod limits;
mod mutants;
mod plain;
mod toy;

use crate::common::{conclave, fails, rows};
use conclave::analysis::verify::{self, Failure, Limits, Verification, verify};
use conclave::witness::{Replay, Witness, replay};
use conclave::{Family, Silent};

fn verified(family: &Family, n: usize) -> Verification {
    verify(family, n, Limits::DEFAULT, &Silent).unwrap()
}

fn failed(found: &Verification) -> Vec<&'static str> {
    found.checks.iter().filter(|check| check.holds() == Some(false)).map(|check| check.name).collect()
}

/// The failure of `check`, and the replay of its counterexample after a trip through a file.
fn caught(family: &Family, n: usize, check: &str) -> (Failure, Replay) {
    let found = verified(family, n);
    assert_eq!(found.holds(), Some(false));
    let failure = found.check(check).unwrap().failure().expect("the check fails").clone();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("fault.witness");
    failure.witness.as_ref().unwrap().save(&path).unwrap();
    (failure, replay(&*family.at(n).unwrap(), &Witness::load(&path).unwrap()).unwrap())
}

fn check_view(family: &Family, n: usize, max_states: u64) -> conclave::Result<bool> {
    verify::check_view(family.about.name, family.at(n)?.as_ref(), n, max_states)
}

#[test]
fn the_papers_protocols_pass_every_check() {
    for protocol in ["two-switch", "cheat-resistant", "fast"] {
        for n in 2..=4 {
            let rows = rows(&mut conclave(&format!("verify {protocol} -n {n}")), 0);
            assert!(rows.iter().all(|row| row["holds"] == true), "{protocol} at {n}: {rows:?}");
            let names: Vec<_> = rows.iter().map(|row| row["property"].as_str().unwrap()).collect();
            let expected = "unanimity plurality one-ballot-each ballots-before-smoke termination visits view \
                            representatives signals private-memory";
            let given = |name: &&str| protocol != "fast" || *name != "signals";
            assert_eq!(names, expected.split(' ').filter(given).collect::<Vec<_>>());
        }
    }
}

#[test]
fn every_start_is_searched_and_private_memory_is_measured() {
    let catalog = conclave::builtin();
    for (name, starts, states, bits) in [
        ("two-switch", 27 * 4, 1791, 6),
        ("cheat-resistant", 27 * 4, 2817, 8),
        ("fast", 27 * 4096, 111_456, 1),
    ] {
        let family = catalog.find(name).unwrap().family().unwrap();
        let found = verified(family, 3);
        assert_eq!((found.starts, found.states, found.private_bits()), (starts, states, Some(bits)));
        assert!(check_view(family, 3, states).unwrap());
        assert!(!check_view(family, 3, states - 1).unwrap());
        assert!(!check_view(family, 3, starts - 1).unwrap());
    }
}

#[test]
fn bad_usage_is_refused() {
    fails(&mut conclave("verify two-swich -n 3"), 2, "Did you mean `two-switch`?");
    fails(&mut conclave("verify commission -n 3"), 2, "passes messages");
    fails(&mut conclave("verify fast -n 1"), 2, "-n 2 or more");
    fails(&mut conclave("verify fast -n 2 --max-states 0"), 2, "--max-states");
    fails(&mut conclave("verify fast -n 2 --witness no/such/folder/w"), 2, "cannot write");
}
