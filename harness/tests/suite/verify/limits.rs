//! Protocols that are not elections, and searches that cannot finish.

use super::toy::{Toy, cells, ring};
use super::{caught, failed, verified};
use crate::common::{conclave, fails, rows};
use conclave::analysis::verify::{Limits, verify};
use conclave::{Error, Silent, Unknowns};
use std::sync::Arc;

#[test]
fn a_token_ring_stabilizes_only_with_enough_values() {
    let found = verified(&ring(5, 5).family(), 5);
    assert_eq!((found.holds(), found.starts, found.states), (Some(true), 3125, 3125));
    let (_, replayed) = caught(&ring(5, 3).family(), 5, "termination");
    assert!(replayed.faults[0].starts_with("livelock"));
}

#[test]
fn a_goal_may_hold_at_step_0() {
    let mut toy = Toy::new(cells(1, 3), |_, _, _| panic!("the run is over"), |_| true);
    assert_eq!(verified(&toy.family(), 2).holds(), Some(true));
    toy.safe = Arc::new(|state| state.shared != [2]);
    assert_eq!(caught(&toy.family(), 2, "safe").1.faults, ["`safe` is violated at step 0"]);
}

#[test]
fn a_cycle_that_starves_somebody_is_no_livelock() {
    let step = |who, local: &mut u32, _: &mut Vec<u32>| *local = if who == 0 { 1 - *local } else { 1 };
    let toy = Toy::new(Unknowns::NONE, step, |state| state.locals[1] == 1);
    assert_eq!(verified(&toy.family(), 2).holds(), Some(true));
}

#[test]
fn runs_that_forget_their_inputs_are_searched_as_one() {
    let inputs = Unknowns { intentions: 4, ..Unknowns::NONE };
    let toy = Toy::new(inputs, |_, local, _| *local = 0, |state| state.locals == [0; 4]);
    assert_eq!(verified(&toy.family(), 4).states, 256);
}

#[test]
fn an_endless_search_is_undecided_but_keeps_what_it_found() {
    let mut toy = Toy::new(cells(1, 1), |_, _, count| count[0] += 1, |_| false);
    let limits = Limits { max_states: 1000, ..Limits::DEFAULT };
    let found = verify(&toy.family(), 2, limits, &Silent).unwrap();
    assert!(found.holds().is_none() && found.checks.iter().all(|check| check.holds().is_none()));
    assert!(found.stopped.unwrap().contains("after 1000 states"));

    toy.safe = Arc::new(|state| state.shared[0] != 999);
    let found = verify(&toy.family(), 2, limits, &Silent).unwrap();
    assert_eq!((found.holds(), failed(&found)), (Some(false), vec!["safe"]));
    assert_eq!(found.checks[0].failure().unwrap().witness.as_ref().unwrap().schedule.steps(), 999);
}

#[test]
fn states_that_grow_stop_at_the_memory_limit() {
    let append = Toy::new(cells(1, 1), |_, _, log| log.push(0), |_| false);
    let double = Toy::new(cells(1, 1), |_, _, log| log.extend_from_within(..), |_| false);
    for (toy, most) in [(append, 1000), (double, 20)] {
        let found = verify(&toy.family(), 2, Limits { max_memory: 1, ..Limits::DEFAULT }, &Silent).unwrap();
        assert!(found.states < most && found.stopped.unwrap().contains("--max-memory"));
    }
}

#[test]
fn a_small_memory_limit_changes_no_result() {
    let family = conclave::builtin().find("cheat-resistant").unwrap().family().unwrap().clone();
    let cramped = verify(&family, 4, Limits { max_memory: 2, ..Limits::DEFAULT }, &Silent).unwrap();
    assert_eq!(cramped, verified(&family, 4));
}

#[test]
fn a_protocol_with_no_start_is_at_fault() {
    let toy = Toy::new(cells(1, 0), |_, _, _| {}, |_| true);
    assert!(matches!(verify(&toy.family(), 2, Limits::DEFAULT, &Silent), Err(Error::Misbehaved { .. })));
}

#[test]
fn a_hopeless_size_is_said_at_the_start() {
    fails(&mut conclave("verify fast -n 5"), 3, "104857600000 starts");
    fails(&mut conclave("verify fast -n 115"), 3, "nothing was searched");
    fails(&mut conclave("verify cheat-resistant -n 7"), 3, "with 1 of 823543 vectors");
}

#[test]
fn a_limit_is_met_at_the_same_state_on_any_number_of_threads() {
    let line = "verify two-switch -n 4 --max-states 40000";
    assert!(rows(&mut conclave(line), 3).iter().all(|row| row["holds"].is_null()));
    let [one, many] =
        [1, 7].map(|threads| conclave(&format!("{line} --threads {threads}")).output().unwrap());
    let last_line = |text: &[u8]| String::from_utf8_lossy(text).lines().last().unwrap().to_owned();
    assert_eq!((&one.stdout, last_line(&one.stderr)), (&many.stdout, last_line(&many.stderr)));
    assert!(last_line(&one.stderr).contains("after 40000 states"));
}
