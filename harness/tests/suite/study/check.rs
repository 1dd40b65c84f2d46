//! Verdicts, on results that format 1 stored.

use super::FORMAT_1;
use crate::common::{conclave, fails, rows};
use assert_cmd::Command;

fn check(claim: &str) -> Command {
    let mut command = conclave("check");
    command.args([FORMAT_1, "--claim", claim]);
    command
}

/// The first letter of each verdict.
fn verdicts(claim: &str, status: i32) -> String {
    rows(&mut check(claim), status).iter().map(|row| &row["verdict"].as_str().unwrap()[..1]).collect()
}

#[test]
fn each_point_holds_is_violated_or_is_open() {
    assert_eq!(verdicts("two-switch: worst >= lower_bound", 0), "hh");
    assert_eq!(verdicts("two-switch: worst <= 92", 1), "hv");
    assert_eq!(verdicts("two-switch: worst == lower", 3), "ho");
    assert_eq!(verdicts("two-switch: lower <= worst <= upper", 0), "hh");
    assert_eq!(verdicts("two-switch: cost/s > 1/(n - 3)", 3), "oh");
    assert_eq!(verdicts("coin-knockout: worst <= 10^30", 1), "vv");
}

#[test]
fn a_mean_is_its_interval() {
    assert_eq!(verdicts("coin-knockout: mean <= 2n(n-1)", 3), "oo");
    assert_eq!(verdicts("coin-knockout: mean <= n(n-1)", 1), "vv");
    assert_eq!(verdicts("coin-knockout: exact_mean == 2n(n-1)", 0), "hh");
}

#[test]
fn uniform_runs_are_not_held_against_the_worst_case() {
    assert_eq!(verdicts("two-switch: max <= worst", 0), "hh");
    assert_eq!(verdicts("two-switch, uniform: max <= worst", 1), "vv");
}

#[test]
fn the_smallest_violation_comes_with_a_command_that_shows_it() {
    let output = check("worst <= formula + 0b").assert().code(1).get_output().clone();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("two-switch at n = 3, b = 3 (worst), where 92 <= 82.5 is false"), "{said}");
    assert!(said.contains("no `b`: 2."), "{said}");
    let desk = super::Desk::new();
    desk.run(said.split("See it with: conclave").nth(1).unwrap().lines().next().unwrap(), 0);
    assert_eq!(rows(&mut desk.command("replay run.witness"), 0)[0]["steps"], 92);
}

#[test]
fn a_claim_that_tests_nothing_is_an_error() {
    fails(&mut check("coin-knockout: worst <= b"), 2, "applies to no point");
    fails(&mut check("two-swich: worst <= b"), 2, "Did you mean `two-switch`?");
    fails(&mut check("worst <= 3 * (b + 1"), 2, "  worst <= 3 * (b + 1\n               ^");
    fails(&mut conclave("check absent --claim n>1"), 2, "there is no absent");
}
