//! The command line.

use crate::common::{conclave, fails, rows};
use conclave::witness::WitnessFile;
use std::fs;

#[test]
fn one_seed_gives_the_same_bytes_on_any_threads() {
    for point in ["two-switch -n 9 --runs 3000", "fast -n 9 -b 12 --precision 0.2%", "coin-knockout -n 5"] {
        let bytes = |more: &str| conclave(&format!("sample {point} --format csv {more}")).unwrap().stdout;
        let one = bytes("--threads 1");
        assert!(one == bytes("--threads 2") && one == bytes("--threads 7") && one != bytes("--seed 2"));
    }
}

#[test]
fn runs_are_the_same_on_every_machine() {
    for (point, mean) in
        [("-n 9", 1720.9), ("-n 20 -b 20", 10_667.8), ("-n 9 -b 18", 1549.6), ("-n 9 -b 90", 1717.7)]
    {
        let row = &rows(&mut conclave(&format!("sample two-switch {point} --runs 100")), 0)[0];
        assert!((row["mean"].as_f64().unwrap() - mean).abs() < 0.051, "{point}: {row}");
    }
}

#[test]
fn rows_name_the_scheduler_and_the_unit() {
    let row = &rows(&mut conclave("sample fast -n 3 -b 4 --runs 1"), 0)[0];
    assert!(row["scheduler"] == "bounded" && row["b"] == 4 && row["unit"] == "steps" && row["sd"].is_null());
    let row = &rows(&mut conclave("sample commission -n 6"), 0)[0];
    assert!(row["unit"] == "messages" && row["b"].is_null() && row["max"] == 12 && row["rounds"].is_null());
}

#[test]
fn a_raw_run_replays_from_its_number() {
    let folder = tempfile::tempdir().unwrap();
    let here = |line: &str| rows(conclave(line).current_dir(&folder), 0).remove(0);
    let point = "sample two-switch -n 4 --seed 9 --intentions 3,1,1,0 --switches 1,0";
    here(&format!("{point} --runs 20 --raw runs.csv"));
    let alone = here(&format!("{point} --run 17 --witness run.witness"));
    let raw = fs::read_to_string(folder.path().join("runs.csv")).unwrap();
    assert_eq!(raw.lines().count(), 21);
    assert_eq!(raw.lines().nth(17).unwrap(), format!("17,{},false", alone["length"]));
    assert_eq!(here("replay run.witness")["steps"], alone["length"]);
    let start = conclave::witness::Witness::load(&folder.path().join("run.witness")).unwrap().start;
    assert_eq!((start.processes, start.shared), (vec![3, 1, 1, 0], vec![1, 0]));
}

#[test]
fn the_cap_is_reported_with_status_3() {
    let row = &rows(&mut conclave("sample two-switch -n 4 --cap 180 --runs 100"), 3)[0];
    assert!(row["runs"] == 100 && row["max"] == 180 && row["capped"].as_u64() > Some(30));
    fails(&mut conclave("sample coin-repeat -n 8 --cap 100"), 3, "reached the cap of 100 messages");
}

#[test]
fn histograms_mark_the_exact_mean_and_the_worst_case() {
    let folder = tempfile::tempdir().unwrap();
    for (point, words) in [
        ("two-switch -n 3 -b 3", "worst case 92 (exact)"),
        ("two-switch -n 4 -b 8", "exact mean 163.24"),
        ("fast -n 4 --runs 1", "exact mean 24"),
        ("commission -n 4", "messages in a run"),
    ] {
        conclave(&format!("sample {point} --histogram h.svg")).current_dir(&folder).assert().success();
        assert!(fs::read_to_string(folder.path().join("h.svg")).unwrap().contains(words), "{point}");
    }
}

#[test]
fn bad_input_is_refused_with_its_cure() {
    for (arguments, words) in [
        ("fast -n 1", "-n 2 or more"),
        ("fast -n 6 -b 4", "-b 6 or more"),
        ("fast -n 6 --scheduler bounded", "Add -b 6"),
        ("fast -n 6 --scheduler worst", "its own command"),
        ("fast -n 6 --runs 0", "--runs 0"),
        ("fast -n 6 --runs 5 --precision 1%", "cannot be used with"),
        ("fast -n 6 --precision 1", "such as 1%"),
        ("fast -n 6 --confidence 100%", "such as 95%"),
        ("fast -n 6 --cap 0", "--cap 0"),
        ("fast -n 3 --intentions 0,1", "3 are needed"),
        ("fast -n 3 --intentions 0,1,3", "go from 0 to 2"),
        ("two-switch -n 3 --switches 0,x", "whole numbers"),
        ("fast -n 3 --histogram h.gif", ".svg, .png or .pdf"),
        ("fast -n 3 --raw no/such/folder.csv", "cannot write"),
        ("fast -n 3 --raw same --witness same", "named twice"),
        ("coin-repeat -n 3 --intentions 0,1,0", "0 are needed"),
    ] {
        fails(&mut conclave(&format!("sample {arguments}")), 2, words);
    }
}

#[test]
fn a_graph_whose_chains_are_packed_is_walked() {
    let figure = |line: &str| rows(&mut conclave(line), 0)[0]["mean"].as_f64().unwrap();
    let (sampled, exact) =
        (figure("sample two-switch -n 300 --runs 200"), figure("expect two-switch -n 300"));
    assert!((sampled / exact - 1.0).abs() < 0.002, "{sampled} against {exact}");
}
