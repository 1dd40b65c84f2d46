//! What a folder keeps, whatever is done to it.

use super::Desk;
use crate::common::{fails, rows};
use conclave::schedule::Random;
use rand::{RngExt, SeedableRng};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const SMALL: &str = "sweep --protocol commission --runs 5";
const TIGHT: &str = "sweep --protocol two-switch -n 8 -b 9 --scheduler worst";

#[test]
fn edited_files_are_kept_aside() {
    let desk = Desk::new();
    desk.run(&format!("{SMALL} -n 2 --claim n>1 --out s"), 0);
    desk.write("s/index.html", "my page");
    desk.write("s/checks.md", "my table");
    desk.run(&format!("{SMALL} -n 2..3 --out s"), 0);
    assert_eq!(
        [desk.read("s/index.edited-1.html"), desk.read("s/checks.edited-1.md")],
        ["my page", "my table"]
    );
    assert!(!desk.run(&format!("{SMALL} -n 2..4 --out s"), 0).contains("edited"));

    fs::remove_file(desk.path("s/.checksums")).unwrap();
    desk.write("s/index.html", "my old page");
    desk.run("report s --out s", 0);
    assert_eq!(desk.read("s/earlier-report-1/index.html"), "my old page");
}

#[test]
fn claims_stay_until_they_are_replaced() {
    let desk = Desk::new();
    let claims = |line: &str| {
        desk.run(&format!("{line} --out s"), 0);
        desk.read("s/checks.csv").lines().skip(1).map(|row| row[..3].to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(claims(&format!("{SMALL} -n 2 --claim n>1")), ["n>1"]);
    assert_eq!(claims(&format!("{SMALL} -n 2..3")), ["n>1"]);
    assert_eq!(claims(&format!("{SMALL} -n 2..3 --claim n>0")), ["n>1", "n>0"]);
    assert_eq!(claims(&format!("{SMALL} -n 2..3 --claim n<9 --replace")), ["n<9"]);
    desk.run(&format!("{SMALL} -n 4 --out other"), 0);
    assert_eq!(claims("report other"), ["n<9"]);
}

#[test]
fn bounds_only_tighten() {
    let desk = Desk::new();
    let kind = |line: &str, out: &str| {
        desk.run(&format!("{line} --out {out}"), 0);
        desk.results(out)[0]["kind"].clone()
    };
    for folder in ["s", "loose"] {
        assert_eq!(kind(&format!("{TIGHT} --effort 0"), folder), "bracket");
    }
    assert_eq!(kind(TIGHT, "s"), "exact");
    for flags in ["--effort 0", "--effort 0 --replace", "--effort 99"] {
        assert!(desk.run(&format!("{TIGHT} {flags} --out s"), 0).contains("Rows to measure: 0."));
    }
    assert_eq!(kind("report loose s", "merged"), "exact");
    assert_eq!(kind("report loose", "s"), "exact");
}

#[test]
fn a_replacing_sweep_that_is_killed_leaves_every_point_a_row() {
    let desk = Desk::new();
    let sweep = "sweep --protocol coin-knockout -n 2..41 --scheduler uniform --runs 100";
    desk.run(&format!("{sweep} --out s"), 0);
    let log = desk.path("s/points.log");
    let (mut random, mut was_mixed) = (Random::seed_from_u64(5), false);
    for seed in 2..8 {
        let (setting, wanted) = (format!("seed={seed} "), random.random_range(0..=40));
        let mut command = Command::new(env!("CARGO_BIN_EXE_conclave"));
        command.args(format!("{sweep} --replace --seed {seed} --out").split(' ')).arg(desk.path("s"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let replaced = || String::from_utf8_lossy(&fs::read(&log).unwrap()).matches(&setting).count();
        while replaced() < wanted && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        was_mixed |= (1..40).contains(&replaced());
        assert_eq!(desk.results("s").len(), 40);
        assert_eq!(rows(&mut desk.command("check s --claim runs==100"), 0).len(), 40);
    }
    assert!(was_mixed);
    for out in ["s", "whole"] {
        desk.run(&format!("{sweep} --replace --seed 9 --out {out}"), 0);
    }
    desk.assert_same("s", "whole");
}

#[test]
fn the_log_decides_and_a_lone_file_is_the_users() {
    let desk = Desk::new();
    desk.run(&format!("{SMALL} -n 2 --out s"), 0);
    desk.write("s/results.csv", &desk.read("s/results.csv").replace(",4,4,true", ",99,99,true"));
    fails(&mut desk.command("check s --claim worst==4"), 0, "`lower` is `99`, but `4` was measured");
    fails(&mut desk.command("check s/results.csv --claim worst==4"), 1, "the user's figures");
    assert_eq!(rows(&mut desk.command("check s/results.csv --claim worst==4"), 1)[0]["basis"], "user");
    desk.run("report s --out s", 0);
    assert!(desk.results("s")[0]["lower"] == "4" && desk.read("s/results.edited-1.csv").contains(",99,"));
}

#[test]
fn a_shard_that_never_began_is_only_missing() {
    let desk = Desk::new();
    desk.run(&format!("{SMALL} -n 2..5 --shard 1/2 --out 1"), 0);
    fs::create_dir(desk.path("2")).unwrap();
    desk.write("2/.lock", "");
    fails(&mut desk.command("report 1 2 --out merged"), 3, "missing shards: 2/2.");
}

#[test]
fn a_point_that_runs_out_of_time_is_tried_again() {
    let desk = Desk::new();
    let sweep = "sweep --protocol fast -n 5 -b 5 --scheduler uniform --runs";
    fails(
        &mut desk.command(&format!("{sweep} 10000000000 --time-limit 0.2s --out s")),
        3,
        "--time-limit: 1.",
    );
    desk.run(&format!("{sweep} 10 --time-limit 1h --out s"), 0);
}

#[test]
fn the_printed_command_runs_and_text_stays_text() {
    let desk = Desk::new();
    desk.run("sweep --protocol fast -n 2 -b=-n+10 --scheduler worst --out s", 0);
    let manifest: serde_json::Value = serde_json::from_str(&desk.read("s/study.json")).unwrap();
    desk.run(manifest["command"].as_str().unwrap().strip_prefix("conclave").unwrap(), 0);
    desk.assert_same("s", "DIR");
    let seed =
        |seed: u64| rows(&mut desk.command(&format!("sample fast -n 2 --seed {seed}")), 0)[0]["seed"].clone();
    assert!(seed(1 << 53) == 1_u64 << 53 && seed((1 << 53) + 1) == "9007199254740993");
    let (table, mut text) = (conclave::rows::Table::of([conclave::row!["a" => "~~b~~"]]), Vec::new());
    conclave::report::table::write(&table, conclave::report::table::Format::Markdown, &mut text).unwrap();
    assert!(text.ends_with(b"| \\~\\~b\\~\\~ |\n"));
}
