//! `expect` and `graph`, against values found independently.

use crate::common::{conclave, fails, rows};
use conclave::analysis::expect::{self, Question};
use conclave::analysis::sample::{self, Plan, Until};
use conclave::figures::Expectation;
use conclave::schedule::Scheduler::{self, *};
use conclave::{Family, Limits, Silent, builtin};
use serde_json::Value;

fn family(name: &str) -> Family {
    builtin().find(name).cloned().unwrap()
}

fn question(family: &Family, n: usize, scheduler: Scheduler, b: Option<u64>, measure: &str) -> Question {
    Question { scheduler, b, measure: family.at(n).unwrap().facts().measure(Some(measure)).unwrap() }
}

fn mean(family: &Family, n: usize, scheduler: Scheduler, b: Option<u64>, measure: &str) -> Expectation {
    let question = question(family, n, scheduler, b, measure);
    expect::mean(family, n, question, Limits::DEFAULT, &Silent).unwrap().expectation.unwrap()
}

/// `known` is given to within `rounding`.
#[track_caller]
fn assert_brackets(found: Expectation, known: f64, rounding: f64) {
    assert!(found.lower - rounding <= known && known <= found.upper + rounding, "{found:?} is not {known}");
    assert!(found.lower <= found.mean && found.mean <= found.upper, "{found:?}");
    assert!(found.upper - found.lower < 1e-8 * known, "{found:?}");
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
        for (n, known) in [2, 3, 4, 6, 8, 16, 115].into_iter().zip(means) {
            assert_brackets(mean(&family(name), n, Uniform, None, "steps"), known, 5e-7);
        }
    }
    assert_brackets(mean(&family("window"), 115, Uniform, None, "steps"), 4_281.824, 5e-4);
}

#[test]
fn bounded_means_equal_the_reference() {
    for (n, b, known) in
        [(3, 3, 61.4938), (4, 4, 125.6453), (4, 8, 163.2368), (5, 10, 321.6255), (8, 8, 816.711)]
    {
        assert_brackets(mean(&family("two-switch"), n, Bounded, Some(b), "steps"), known, 5e-5);
    }
}

#[test]
fn the_shared_coin_has_the_reference_means() {
    let coin = family("shared-coin");
    for (scheduler, measure, means) in [
        (Adversary, "moves", [75.0, 192.0, 363.0]),
        (Ally, "moves", [48.0, 108.0, 192.0]),
        (Uniform, "moves", [58.377_459_5, 132.441_396_6, 234.801_686_8]),
        (Uniform, "steps", [65.094_670_99, 151.935_002_2, 273.295_690_3]),
        (Adversary, "split", [0.108_333_333_3, 0.229_092_068_1, 0.294_431_854_3]),
        (Uniform, "split", [0.030_027_371_24, 0.032_957_541_8, 0.034_517_712_7]),
    ] {
        for (n, known) in (2..).zip(means) {
            assert_brackets(mean(&coin, n, scheduler, None, measure), known, 5e-10 * known);
        }
    }
    for (n, b, steps, split) in [
        (2, 2, 86.5, 0.0625),
        (2, 5, 137.666_666_7, 0.083_333_333_33),
        (3, 3, 209.666_666_7, 0.106_837_606_8),
        (3, 5, 296.107_142_9, 0.153_508_771_9),
    ] {
        assert_brackets(mean(&coin, n, Adversary, Some(b), "steps"), steps, 5e-8);
        assert_brackets(mean(&coin, n, Adversary, Some(b), "split"), split, 5e-11);
    }
}

#[test]
fn with_no_coins_the_adversary_takes_the_longest_run() {
    for (name, n, b) in [("two-switch", 3, 4), ("fast", 4, 9), ("cheat-resistant", 3, 3)] {
        let longest = rows(&mut conclave(&format!("worst {name} -n {n} -b {b}")), 0)[0]["upper"].as_f64();
        assert_eq!(Some(mean(&family(name), n, Adversary, Some(b), "steps").mean), longest);
    }
}

#[test]
fn means_and_deviations_agree_with_samples() {
    const RUNS: u64 = 20_000;
    for (name, scheduler, b, measure) in [
        ("shared-coin", Uniform, None, "steps"),
        ("shared-coin", Uniform, None, "split"),
        ("shared-coin", RoundRobin, None, "moves"),
        ("shared-coin", Adversary, None, "moves"),
        ("shared-coin", Adversary, Some(3), "split"),
        ("shared-coin", Ally, Some(4), "steps"),
        ("herman", Adversary, None, "rounds"),
        ("itai-rodeh", Ally, None, "messages"),
        ("fast", Bounded, Some(7), "steps"),
        ("two-switch", Bounded, Some(4), "steps"),
        ("two-switch", RoundRobin, None, "steps"),
    ] {
        let family = family(name);
        let (exact, measure) =
            (mean(&family, 3, scheduler, b, measure), question(&family, 3, scheduler, b, measure).measure);
        let plan = Plan { scheduler, b, measure, until: Until::Runs(RUNS), ..Plan::default() };
        let sampled = sample::steps(&family, 3, &plan, &Silent).unwrap().estimate;
        let (sd, case) = (sampled.sd.unwrap(), format!("{name} under {scheduler:?}: {exact:?} {sampled:?}"));
        assert!((sampled.mean - exact.mean).abs() <= 4.0 * sd / (RUNS as f64).sqrt(), "{case}");
        assert!(exact.sd.is_none_or(|exact| (sd - exact).abs() <= 0.08 * exact), "{case}");
    }
}

#[test]
fn runs_under_the_best_scheduler_replay() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| rows(conclave(line).current_dir(&folder), 0).remove(0);
    let sampled = run("sample shared-coin -n 3 -b 4 --scheduler adversary --runs 50 --witness longest");
    assert_eq!(run("replay longest")["steps"], sampled["max"]);
    run("expect herman -n 5 --scheduler adversary --witness ring");
    assert!(run("replay ring")["steps"].as_u64() > Some(0));
    fails(&mut conclave("sample fast -n 2 --scheduler ally --intentions 0,1"), 2, "chooses the start itself");
}

#[test]
fn the_command_serves_every_kind_and_knows_its_limits() {
    let row = &rows(&mut conclave("expect fast -n 3"), 0)[0];
    assert!(row["unit"] == "steps" && row["mean"] == 15.5 && row["sd"] == 4.5);
    let row = &rows(&mut conclave("expect coin-repeat -n 4"), 0)[0];
    assert!(row["unit"] == "messages" && row["mean"] == 48.0 && row["rounds"] == 4.0);
    let row = &rows(&mut conclave("expect shared-coin -n 2 --scheduler adversary"), 0)[0];
    assert!(row["unit"] == "moves" && row["mean"] == 75.0 && row["sd"].is_null());
    assert_brackets(
        mean(&family("coin-repeat"), 100, Uniform, None, "messages"),
        99.0 * 2_f64.powi(100),
        0.0,
    );
    fails(&mut conclave("expect two-switch -n 115 -b 115"), 3, "Use `sample`");
    fails(&mut conclave("expect two-switch -n 2 -b 1000000000"), 3, "Use `sample`");
    fails(&mut conclave("expect fast -n 3 --scheduler bounded"), 2, "Add -b 3");
    fails(&mut conclave("expect shared-coin -n 2 --measure spilt"), 2, "steps, moves, split");
}

/// The largest mean of an exported graph, by value iteration.
fn iterate(graph: &Value) -> f64 {
    let list = |value: &Value| value.as_array().unwrap().clone();
    let edge = |edge: &Value| ["to", "probability", "cost"].map(|field| edge[field].as_f64().unwrap());
    let read =
        |choices: &Value| list(choices).iter().map(|one| list(one).iter().map(edge).collect()).collect();
    let states = list(&graph["states"]);
    let all: Vec<Vec<Vec<_>>> =
        states.iter().map(|state| &state["choices"]).chain([&graph["starts"]]).map(read).collect();
    let mut values = vec![0.0; all.len()];
    for (state, choices) in all.iter().enumerate().rev().cycle().take(3000 * all.len()) {
        let worth =
            |edges: &Vec<[f64; 3]>| edges.iter().map(|[to, p, cost]| p * (cost + values[*to as usize])).sum();
        values[state] = choices.iter().map(worth).fold(0.0, f64::max);
    }
    values[states.len()]
}

#[test]
fn an_exported_graph_has_the_same_mean() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| rows(conclave(line).current_dir(&folder), 0).remove(0);
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    for point in
        ["shared-coin -n 2 --scheduler adversary --measure split", "two-switch -n 3 -b 4", "herman -n 5"]
    {
        let (exact, size) =
            (run(&format!("expect {point}")), run(&format!("graph {point} --out graph.json")));
        let found = iterate(&serde_json::from_str(&read("graph.json")).unwrap());
        assert!((found / exact["mean"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{point}: {found}");

        run(&format!("graph {point} --out graph.drn"));
        let (drn, states) = (read("graph.drn"), size["states"].as_u64().unwrap() as usize);
        let (listed, actions) = (drn.matches("\nstate ").count(), drn.matches("\taction ").count());
        assert!(
            listed == states + 1 && drn.contains(&format!("@nr_states\n{listed}\n@nr_choices\n{actions}\n"))
        );
    }
    run("graph shared-coin -n 2 --out graph.dot");
    assert!(read("graph.dot").contains(r#"s0 [label="0\l6\l2 × Flip\l"];"#), "{}", read("graph.dot"));
    std::fs::write(folder.path().join("mine.dot"), "digraph {}").unwrap();
    fails(conclave("graph fast -n 2 --out mine.dot").current_dir(&folder), 2, "--force");
    fails(conclave("graph fast -n 2 --out graph.txt").current_dir(&folder), 2, ".dot, .json or .drn");
}
