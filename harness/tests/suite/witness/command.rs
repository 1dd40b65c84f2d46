//! The `replay` command.

use super::READABLE;
use crate::common::{conclave, fails, rows};
use assert_cmd::Command;
use serde_json::json;
use tempfile::TempDir;

/// A folder with one witness in it.
struct Saved(TempDir);

impl Saved {
    fn new(text: &str) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::write(folder.path().join("run"), text).unwrap();
        Self(folder)
    }

    fn replay(&self, flags: &str) -> Command {
        let mut command = conclave(&format!("replay run {flags}"));
        command.current_dir(self.0.path());
        command
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }
}

fn unsealed() -> String {
    READABLE.replace("steps: 27\nchecksum: f7be598b\n", "")
}

#[test]
fn a_worst_case_replays_to_its_length_and_splits_into_the_papers_phases() {
    let saved = Saved::new("");
    let found = rows(conclave("worst two-switch -n 3 -b 3 --witness run").current_dir(saved.0.path()), 0);
    assert_eq!((&found[0]["lower"], &rows(&mut saved.replay(""), 0)[0]["steps"]), (&json!(92), &json!(92)));
    let phases = rows(&mut saved.replay("--phases"), 0);
    let total = |field| phases.iter().map(|phase| phase[field].as_f64().unwrap()).sum::<f64>();
    assert_eq!((phases.len(), total("steps"), total("paper_formula")), (3, 92.0, 82.5));
}

#[test]
fn a_typed_cheat_shows_its_fault() {
    let saved = Saved::new(
        "version: 1\nprotocol: cheat-resistant\ncheater: fast-track\nn: 3\nintentions: 0 1 1\n\
         schedule: 0101202010201020202020202020202020101010101010101010",
    );
    assert_eq!(rows(&mut saved.replay(""), 1)[0]["faults"], "`no-gain` is violated at step 52");
}

#[test]
fn the_listing_says_what_changed() {
    let saved = Saved::new(READABLE);
    let listed = rows(&mut saved.replay("--steps --range 4..5"), 0);
    let change = "switches 0 → 1; phase Fresh → Asked";
    assert_eq!(
        listed,
        [
            json!({"step": 4, "cardinal": 0, "phase": "initialization", "moved": false, "switches": "0", "change": null, "coins": null}),
            json!({"step": 5, "cardinal": 1, "phase": "initialization", "moved": true, "switches": "1", "change": change, "coins": null}),
        ]
    );
    assert_eq!(rows(&mut saved.replay("--moves"), 0).len(), 13);
}

#[test]
fn pages_of_a_long_listing_join_into_one_document() {
    let saved = Saved::new("version: 1\nprotocol: fast\nn: 2\nshows: prefix\nschedule: 0*20000 1");
    for (flags, steps) in [("--steps", 20_001), ("--steps --range ..20000", 20_000)] {
        let listed = rows(&mut saved.replay(flags), 0);
        assert!(listed.iter().map(|row| row["step"].as_u64().unwrap()).eq(1..=steps));
        let csv = saved.replay(flags).args(["--format", "csv"]).output().unwrap().stdout;
        assert_eq!(String::from_utf8(csv).unwrap().lines().count() as u64, 1 + steps);
    }
}

#[test]
fn bad_schedules_are_violations_and_bad_files_are_bad_input() {
    for (old, new, status, words) in [
        ("schedule: 1*2", "schedule: 1*3", 1, "unfair at step 3: process 0 has not come yet"),
        (
            "schedule: 1*2 0*2",
            "schedule: 1*2 0*3",
            1,
            "unfair at step 5: process 1 has not come since step 2",
        ),
        ("1*2 0\n", "", 1, "ends at step 24"),
        ("1*2 0\n", "1*2 0 1", 1, "over at step 27"),
        ("two-switch", "two-swich", 2, "Did you mean `two-switch`?"),
        ("n: 2\n", "n: 2\ncheater: nobody\n", 2, "nobody"),
        ("intentions: 0 0", "intentions: 0 2", 2, "intentions go from 0 to 1"),
        ("switches: 1 0", "switches: 1", 2, "2 are needed"),
        ("version: 1", "", 2, "cannot read run"),
    ] {
        fails(&mut Saved::new(&unsealed().replace(old, new)).replay(""), status, words);
    }
}

#[test]
fn bad_flags_name_their_cure() {
    let saved = Saved::new(READABLE);
    for (flags, words) in [
        ("--steps --range 0..5", "count from 1"),
        ("--steps --range 9..5", "comes after"),
        ("--steps --range 28..", "has 27 steps"),
        ("--steps --range x", "500..900"),
        ("--range 1..5", "--diagram"),
        ("--diagram run.gif", ".svg, .png or .pdf"),
    ] {
        fails(&mut saved.replay(flags), 2, words);
    }
}

#[test]
fn diagrams_of_any_length_are_drawn() {
    let saved = Saved::new(READABLE);
    saved.replay("--diagram run.png").assert().success();
    assert!(saved.read("run.png").starts_with(b"\x89PNG"));
    saved.replay("--diagram run.svg --range 3..12").assert().success();
    let svg = String::from_utf8(saved.read("run.svg")).unwrap();
    assert!(svg.contains("steps 3 to 12 of 27") && svg.contains("initialization"));
    assert_eq!(svg.matches("<circle").count(), 10);

    for (n, schedule, steps) in
        [(2, "", 0), (2, "0*18446744073709551615", u64::MAX), (9000, "8999*5000 7", 5001)]
    {
        let saved =
            Saved::new(&format!("version: 1\nprotocol: fast\nn: {n}\nshows: prefix\nschedule: {schedule}"));
        assert_eq!(
            rows(&mut saved.replay("--diagram run.svg"), 0)[0]["steps"].to_string().trim_matches('"'),
            steps.to_string()
        );
        assert!(saved.read("run.svg").len() < 100_000);
    }
}
