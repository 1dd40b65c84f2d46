//! Files that release 0.1.0 wrote. They must open whole, and are never made again.

use crate::common::{conclave, rows};
use conclave::rows::{Record, read_records};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/format-1").join(name)
}

fn copy_of_sweep() -> TempDir {
    let copy = TempDir::new().unwrap();
    for file in fs::read_dir(fixture("sweep")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

fn records(folder: &Path) -> Vec<Record> {
    read_records(&fs::read_to_string(folder.join("results.csv")).unwrap()).unwrap()
}

#[test]
fn witnesses_replay_to_their_lengths() {
    for (name, steps, moves, status) in [
        ("two-switch", 124, 32, 0),
        ("cheat-resistant", 203, 52, 0),
        ("fast", 14, 9, 0),
        ("tally", 13, 7, 0),
        ("window", 13, 7, 0),
        ("serial", 110, 28, 0),
        ("moves", 33, 33, 0),
        ("sampled", 3482, 409, 0),
        ("cheater", 52, 52, 1),
    ] {
        let row = &rows(conclave("replay").arg(fixture(&format!("witnesses/{name}.witness"))), status)[0];
        assert!(row["steps"] == steps && row["moves"] == moves && row["finished"] == true, "{name}: {row}");
        assert_eq!(row["faults"].as_str().is_some_and(|faults| faults.contains("no-gain")), status == 1);
    }
}

#[test]
fn a_sweep_folder_is_checked_and_reported_whole() {
    let verdicts = rows(conclave("check").arg(fixture("sweep")), 0);
    assert_eq!(verdicts.len(), 14);
    let out = TempDir::new().unwrap();
    conclave("report").arg(fixture("sweep")).arg("--out").arg(out.path()).assert().success();
    assert_eq!(records(out.path()).len(), 44);
    assert_eq!(records(out.path()), records(&fixture("sweep")));
}

#[test]
fn its_study_file_sweeps_into_it_with_no_flag_and_loses_no_row() {
    let folder = copy_of_sweep();
    let mut sweep = conclave("sweep -n 2..4");
    sweep.arg(fixture("study.toml")).arg("--out").arg(folder.path()).assert().success();
    let after = records(folder.path());
    assert_eq!(after.len(), 66);
    conclave("check").arg(folder.path()).assert().success();
    for old in records(&fixture("sweep")) {
        let new = after.iter().find(|new| new.point() == old.point()).expect("the point has a row");
        let runs = |row: &Record| row.estimate.map(|estimate| estimate.runs);
        assert_eq!((new.worst, runs(new)), (old.worst, runs(&old)), "{}", old.point());
    }
}

#[test]
fn a_scenario_plays_as_it_did() {
    let played = conclave("elect --format csv").arg(fixture("scenario.toml")).assert().success();
    assert_eq!(played.get_output().stdout, fs::read(fixture("scenario.csv")).unwrap());
}
