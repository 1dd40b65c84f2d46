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

#[test]
fn a_condition_picks_the_points() {
    assert_eq!(verdicts("two-switch: worst == 92 if n < 4", 0), "h");
    assert_eq!(verdicts("worst == 92, if b >= n and L == 2 or b > 1000", 0), "h");
    fails(&mut check("worst > 0 if mean > 3"), 2, "cannot use `mean`");
    fails(&mut check("worst > 0 if"), 2, "missing here");
}

#[test]
fn harmonic_numbers_are_exact_or_right_to_rounding() {
    verdicts("two-switch: nH(n) == 11/2 if n == 3", 0);
    verdicts("two-switch: H(2n) - H(n + 24) == 1/65 + 1/66 + 1/67 + H(80) - H(67) if n == 40", 0);
}

#[test]
fn a_name_before_a_bracket_is_no_product_unless_it_is_a_size() {
    for claim in ["worst <= formula(n)", "worst(n, b) <= 9", "t_b (2n) > 1", "s(n+1) > 1", "worst > L(n)"] {
        fails(&mut check(claim), 2, "is not a function");
    }
    verdicts("two-switch: 2n(n-1) == 2*n*(n-1) < formula*(n)", 0);
}

#[test]
fn the_confidence_holds_for_all_points_together() {
    let desk = super::Desk::new();
    desk.run("sweep --protocol fast -n 5 -b 1000..1199 --scheduler bounded --out s", 0);
    assert!(desk.results("s").iter().any(|row| row["ci_low"].parse::<f64>().unwrap() > 33.26));
    desk.run("check s --claim mean<=33.26", 3);
    desk.run("check s --claim mean<=36", 0);
    desk.run("check s --claim mean<=31", 1);
}
