//! `verify` on the built-in protocols, and on broken ones.

mod mutants;

use crate::common::{conclave, fails, rows};
use conclave::analysis::verify::{Failure, Verification, verify};
use conclave::witness::{Replay, Witness, WitnessFile, replay};
use conclave::{Family, Limits, Silent};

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

/// The names of the rows for which `holds` is so.
fn named(line: &str, status: i32, holds: Option<bool>) -> String {
    let rows = rows(&mut conclave(line), status);
    let names = rows
        .iter()
        .filter(|row| row["holds"].as_bool() == holds)
        .map(|row| row["property"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_papers_protocols_pass_every_check() {
    let expected = "unanimity plurality one-ballot-each ballots-before-smoke termination almost-sure-termination \
                    uniform-termination private-memory";
    for (protocol, most) in [("two-switch", 5), ("cheat-resistant", 4), ("fast", 6)] {
        (2..=most)
            .for_each(|n| assert_eq!(named(&format!("verify {protocol} -n {n}"), 0, Some(true)), expected));
    }
}

#[test]
fn every_start_is_searched_and_private_memory_is_measured() {
    // Two normal cardinals have 6 multisets of intentions unless they are numbered, and three have 10.
    for (name, starts, bits) in
        [("two-switch", 3 * 6 * 4, 6), ("cheat-resistant", 27 * 4, 8), ("fast", 10, 1)]
    {
        let found = verified(conclave::builtin().find(name).unwrap(), 3);
        assert_eq!((found.starts, found.private_bits()), (starts, Some(bits)));
    }
}

#[test]
fn a_coin_that_may_fall_badly_for_ever_is_no_fault() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(named("verify shared-coin -n 3", 0, Some(false)), "termination");
    conclave("verify shared-coin -n 3 --witness w").current_dir(&folder).assert().success();
    fails(conclave("replay w").current_dir(&folder), 1, "livelock");
}

#[test]
fn a_hopeless_size_is_said_at_the_start_and_only_payloads_stay_undecided() {
    assert_eq!(
        named("verify two-switch -n 115", 3, None),
        "unanimity plurality ballots-before-smoke private-memory"
    );
    fails(&mut conclave("verify cheat-resistant -n 7"), 3, "823543 different inputs");
}

#[test]
fn a_small_memory_limit_changes_no_result() {
    let family = conclave::builtin().find("cheat-resistant").unwrap().clone();
    let cramped = verify(&family, 4, Limits { memory: 4, ..Limits::DEFAULT }, &Silent).unwrap();
    assert_eq!(cramped, verified(&family, 4));
}

#[test]
fn bad_usage_is_refused() {
    fails(&mut conclave("verify two-swich -n 3"), 2, "Did you mean `two-switch`?");
    fails(&mut conclave("verify fast -n 1"), 2, "-n 2 or more");
    fails(&mut conclave("verify fast -n 2 --max-states 0"), 2, "--max-states");
    fails(&mut conclave("verify fast -n 2 --witness no/such/folder/w"), 2, "cannot write");
}
