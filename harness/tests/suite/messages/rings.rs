//! The built-in rings, through every command.

use super::{expectation, family, most};
use crate::common::{conclave, fails, rows};
use conclave::figures::Worst;
use std::fs;

#[test]
fn figures_match_an_independent_computation() {
    for line in include_str!("rings.csv").lines().skip(1) {
        let [name, n, _, set, measure, scheduler, value] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let set = if set.is_empty() { String::new() } else { format!("--set {set}") };
        let (point, value) = (format!("{name} -n {n} {set}"), value.parse::<f64>().unwrap());
        let command =
            if scheduler == "worst" { "worst".into() } else { format!("expect --scheduler {scheduler}") };
        let row = &rows(&mut conclave(&format!("{command} {point}")), 0)[0];
        assert_eq!(row["unit"], measure);
        for end in ["lower", "upper"] {
            assert!((row[end].as_f64().unwrap() / value - 1.0).abs() < 1e-8, "{line}: {row}");
        }
        if scheduler == "uniform" {
            let row = &rows(&mut conclave(&format!("sample {point} --runs 20000 --confidence 99.9%")), 0)[0];
            let margin = 4.0 * row["sd"].as_f64().unwrap() / 20_000_f64.sqrt();
            assert!((row["mean"].as_f64().unwrap() - value).abs() <= margin + 1e-8, "{line}: {row}");
        }
    }
}

#[test]
fn the_published_formulas_hold() {
    for n in 2..=8 {
        let formula = |name| family(name).about.claims.formula.unwrap()(n as f64, 0.0);
        assert_eq!(most(&family("chang-roberts"), n).unwrap(), Worst::Exact(formula("chang-roberts") as u64));
        assert!(
            most(&family("peterson-ring"), n).unwrap().upper().unwrap() as f64 <= formula("peterson-ring")
        );
        let harmonic: f64 = (1..=n).map(|k| 1.0 / k as f64).sum();
        let mean = expectation(&family("chang-roberts"), n, "messages").unwrap().mean;
        assert!((mean - n as f64 * (harmonic + 1.0)).abs() < 1e-9);
    }
}

#[test]
fn the_search_finds_the_worst_case_far_beyond_the_graph() {
    for (name, n, lower) in
        [("chang-roberts", 1000, 501_500), ("peterson-ring", 128, 2048), ("chang-roberts", 13, 104)]
    {
        assert_eq!(most(&family(name), n).unwrap(), Worst::Bracket { lower, upper: None });
    }
    for (name, n) in
        [("itai-rodeh", 3), ("itai-rodeh", 40), ("itai-rodeh", 500), ("herman", 5), ("herman", 101)]
    {
        assert_eq!(most(&family(name), n).unwrap(), Worst::Unbounded, "{name} at n = {n}");
    }
}

#[test]
fn the_rings_are_correct() {
    for name in ["chang-roberts", "peterson-ring", "itai-rodeh", "flood-max", "herman", "coin-knockout"] {
        let checks = rows(&mut conclave(&format!("verify {name} -n 3")), 0);
        assert!(checks.iter().all(|check| check["holds"] == true || check["property"] == "termination"));
    }
}

#[test]
fn witnesses_replay_and_draw() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| rows(conclave(line).current_dir(&folder), 0);
    for (command, field, words) in [
        ("worst chang-roberts -n 6", "lower", "Elected(5)"),
        ("worst chang-roberts -n 40", "lower", "others"),
        ("worst flood-max -n 4", "lower", "all wake"),
        ("worst commission -n 20", "lower", "Announce"),
        ("sample flood-max -n 8", "max", "all wake"),
        ("sample itai-rodeh -n 4 --set k=3", "max", "drawn 2 of 0..2"),
        ("sample coin-knockout -n 5", "max", "tails"),
        ("sample herman -n 7", "max", "round 2"),
    ] {
        let found = &run(&format!("{command} --witness run.witness"))[0];
        let replayed = &run("replay run.witness --diagram run.svg")[0];
        assert_eq!(replayed[found["unit"].as_str().unwrap()], found[field], "{command}");
        assert!(fs::read_to_string(folder.path().join("run.svg")).unwrap().contains(words), "{command}");
        assert_eq!(run("replay run.witness --steps").len() as u64, replayed["steps"].as_u64().unwrap());
    }
    run("worst chang-roberts -n 3 --witness run.witness");
    let last = run("replay run.witness --steps").pop().unwrap();
    assert!(last["change"].as_str().unwrap().contains("leader None → Some(2)"), "{last}");
}

#[test]
fn an_even_ring_is_refused() {
    for command in ["expect", "worst", "sample", "verify"] {
        fails(&mut conclave(&format!("{command} herman -n 6")), 2, "Use an odd -n, such as 7.");
    }
}

#[test]
fn the_study_of_elections_bears_out_its_claims() {
    let (folder, study) =
        (tempfile::tempdir().unwrap(), concat!(env!("CARGO_MANIFEST_DIR"), "/../studies/elections.toml"));
    conclave("sweep -n 2..4 --runs 100 --out").arg(folder.path()).arg(study).assert().success();
    let verdicts = rows(conclave("check").arg(folder.path()), 0);
    assert!(verdicts.len() > 12 && verdicts.iter().all(|row| row["verdict"] == "holds"));
}
