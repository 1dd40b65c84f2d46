//! Files as people type and save them.

use super::{Desk, FORMAT_1};
use crate::common::fails;
use conclave::rows::read_records;
use proptest::prelude::*;
use std::fs;

const RESULTS: &str = include_str!("../format-1/messages/results.csv");

/// `RESULTS`, with each row's cells changed and joined anew.
fn saved(delimiter: &str, change: impl Fn(Vec<String>) -> Vec<String>) -> String {
    RESULTS
        .lines()
        .map(|line| change(line.split(',').map(Into::into).collect()).join(delimiter) + "\n")
        .collect()
}

fn with_commas(cells: Vec<String>) -> Vec<String> {
    cells.into_iter().map(|cell| if cell.contains('=') { cell } else { cell.replace('.', ",") }).collect()
}

#[test]
fn results_survive_a_spreadsheet() {
    let clean = read_records(RESULTS).unwrap();
    assert_eq!(clean.len(), 10);
    let quoted = |cells| with_commas(cells).iter().map(|cell| format!("\"{cell}\"")).collect();
    for text in [
        saved(";", with_commas),
        saved(",", quoted),
        saved("\t", |cells| cells.into_iter().rev().collect()),
        saved(", ", |cells| [vec!["".into()], cells, vec!["mine".into()]].concat()),
        format!("My results\n\n{}", RESULTS.replace('\n', "\r\n,,,\r\n\r\n")),
        RESULTS.replacen("protocol,n,b", "Protocol,N,B", 1).replace("true", "WAHR"),
        RESULTS.replace(",92,92,", ",92.0,9.2E+1,"),
    ] {
        assert_eq!(read_records(&text).as_ref(), Ok(&clean), "{text}");
    }
    let desk = Desk::new();
    desk.write("saved.csv", &format!("\u{feff}{}", saved(";", with_commas)));
    desk.run("check saved.csv --claim worst>=lower_bound", 0);
}

#[test]
fn results_that_cannot_be_trusted_name_the_cause() {
    for (text, words) in [
        (RESULTS.replace(",92,92,", ",92,1.2E+15,"), "line 6: `upper` is `1.2E+15`, which has lost digits"),
        (RESULTS.replace(",92,92,", ",93,92,"), "above `upper`"),
        (RESULTS.replace(",92,92,", ",9.5,92,"), "not a count"),
        (RESULTS.replace(",82.5,", ",\"82,5\","), "another decimal mark"),
        (RESULTS.replace(",82.5,", ",82,5,"), "unquoted decimal comma"),
        (RESULTS.replace(",upper,", ",top,"), "column `upper` is missing"),
        (RESULTS[..RESULTS.len() - 70].into(), "line 11"),
        (String::new(), "no line names the columns"),
    ] {
        let said = read_records(&text).unwrap_err();
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn impossible_rows_are_refused_by_their_line() {
    let desk = Desk::new();
    for (real, impossible, words) in [
        ("knockout,3,,worst", "knockout,1,,worst", "line 2: `n` is 1"),
        (",3,3,worst", ",3,2,worst", "line 6: `n` is 3, and cannot be above `b`, 2"),
        (",200,1,11.61", ",0,1,11.61", "line 3: `runs` is 0"),
        (",11.61,", ",-11.61,", "line 3: `mean` is -11.61"),
        (",6.1134", ",-6.1134", "line 3: `sd` is -6.1"),
        (",12,6.928", ",-12,6.928", "line 3: `exact_mean` is -12"),
        (",92,92,", ",93,92,", "line 6: `lower` is 93"),
        ("estimate,2,,,", "estimate,2,9,8,", "line 7: `lower` is 9"),
        (",6,10,30.02", ",60,10,30.02", "line 3: `min` is 60"),
        (",32,0.95,0,", ",32,0.95,201,", "line 3: `capped` is 201"),
        (",32,0.95,", ",32,95,", "line 3: `confidence` is 95"),
    ] {
        desk.write("f.csv", &RESULTS.replace(real, impossible));
        fails(&mut desk.command("report f.csv --out x"), 2, words);
        fails(&mut desk.command("check f.csv --claim n>0"), 2, words);
    }
    assert!(!desk.path("x").exists());
}

proptest! {
    #![proptest_config(crate::common::seeded(500))]

    #[test]
    fn damaged_results_are_read_or_refused(at in 0..RESULTS.len(), cut in 0..5_usize, with in "[-,;\"\r\n.e09é]{0,3}") {
        let text = format!("{}{with}{}", &RESULTS[..at], RESULTS.get(at + cut..).unwrap_or(""));
        match read_records(&text) {
            Ok(records) => prop_assert!(records.len() <= 10),
            Err(said) => prop_assert!(said.contains("line")),
        }
    }
}

#[test]
fn a_store_of_format_1_opens_and_a_later_one_is_refused() {
    let desk = Desk::new();
    let stored = |name: &str| fs::read_to_string(format!("{FORMAT_1}/{name}")).unwrap();
    fs::create_dir(desk.path("s")).unwrap();
    desk.write("s/points.log", &stored("points.log"));
    desk.write("s/study.json", &stored("study.json").replace("\"finished\": true", "\"finished\": false"));
    desk.run("report s --out s", 0);
    assert_eq!(read_records(&desk.read("s/results.csv")), read_records(RESULTS));
    desk.write("s/points.log", &stored("points.log").replace("format 1", "format 3"));
    fails(&mut desk.command("sweep --out s"), 2, "later release");
}

#[test]
fn flags_override_a_study_file_and_its_text_stays_text() {
    let desk = Desk::new();
    let lines = [
        "\u{feff}Title = \"=1+1 <script>'\"",
        "protocol = 'Commission'",
        "N = [2, '3..4']",
        "schedulers = 'worst, uniform'",
        "precision = '1%'",
        "seed = '7'",
        "claim = '-worst == -2n'",
    ];
    desk.write("study.toml", &lines.join("\r\n"));
    desk.run("sweep study.toml --runs 5 --out s", 0);
    assert_eq!(desk.results("s")[5]["settings"], "runs=5 seed=7 confidence=0.95");
    assert!(!desk.read("s/index.html").contains("<script>'"));
    assert!(desk.read("s/checks.csv").contains("\n'-worst == -2n,commission,holds,3,0,0"));
    assert!(desk.read("s/study.json").contains(r"--title '=1+1 <script>'\\'''"));
    desk.run("check s", 0);
}

#[test]
fn mistakes_in_a_study_file_name_their_line() {
    let desk = Desk::new();
    for (text, words) in [
        ("n = 3\nrunz = 5", "line 2: there is no setting `runz`. Did you mean `runs`?"),
        ("n = 2..8", "straight quotes"),
        ("n = 3\nN = 4", "line 2: `n` is given twice"),
        ("runs = 5\nprecision = '1%'", "Keep one"),
        ("runs = -5", "`runs`: `-5`"),
        ("protocols = []", "the list is empty"),
        ("\nprotocols = ['fsat']", "line 2: `protocols`: there is no protocol"),
        ("claims = ['worst <']", "`claims`: column 8"),
        ("[study]\nn = 3", "Remove `[study]`"),
        ("format = 2", "later release"),
        ("", "no settings"),
    ] {
        desk.write("study.toml", text);
        fails(&mut desk.command("sweep study.toml --out s"), 2, words);
    }
}
