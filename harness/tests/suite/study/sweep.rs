//! What a sweep measures and refuses.

use super::{Desk, checksums};
use crate::common::{fails, rows};
use conclave::study::Study;
use conclave::{Catalog, Silent, protocols::fast};
use std::fs;

#[test]
fn rows_are_those_of_worst_and_sample() {
    let desk = Desk::new();
    let said =
        desk.run("sweep --protocol two-switch,commission -n 3,4 -b 3,2n --runs 40 --seed 9 --out s", 0);
    assert!(said.contains("left out because b < n: 1."), "{said}");
    let results = desk.results("s");
    let points: Vec<String> =
        results.iter().map(|row| format!("{} {} {}", row["n"], row["b"], &row["scheduler"][..1])).collect();
    let wanted = "3  w,3  u,4  w,4  u,3 3 w,3 3 b,3 3 u,3 6 w,3 6 b,3 6 u,4 8 w,4 8 b,4 8 u";
    assert_eq!(points.join(","), wanted);
    let fields =
        ["lower", "upper", "exact", "cost_upper", "formula", "formula_verdict", "lower_bound_verdict"];
    assert_eq!(
        fields.map(|field| &results[4][field]),
        ["92", "92", "true", "184", "82.5", "violated", "holds"]
    );
    assert_eq!([&results[1]["unit"], &results[1]["exact_mean"]], ["messages", "6"]);
    let alone =
        rows(&mut desk.command("sample two-switch -n 3 -b 6 --scheduler bounded --runs 40 --seed 9"), 0);
    assert_eq!(results[8]["mean"].parse().ok(), alone[0]["mean"].as_f64());
    assert_eq!(results[6]["mean"], results[9]["mean"]);
}

#[test]
fn a_point_beyond_a_limit_keeps_its_row_and_the_others() {
    let desk = Desk::new();
    let said = desk.run("sweep --protocol coin-repeat -n 3,2000 --scheduler uniform --out s", 3);
    assert!(said.contains("beyond a limit: 1. The first is coin-repeat at n = 2000"), "{said}");
    let results = desk.results("s");
    assert_eq!([&results[0]["kind"], &results[1]["kind"]], ["estimate", "limit"]);
}

#[test]
fn an_exact_mean_is_a_result_where_no_sample_could_finish() {
    let desk = Desk::new();
    let said = desk.run("sweep --protocol coin-repeat -n 3,100 --scheduler uniform --out s", 0);
    assert!(said.contains("no sample: 1. The first is coin-repeat at n = 100"), "{said}");
    assert!(!said.contains("rough guess") && !desk.path("s/failures.csv").exists(), "{said}");
    assert_eq!(desk.results("s")[1]["kind"], "expected");
    desk.run("report s --out again", 0);
    desk.assert_same("s", "again");
    desk.run("check s --claim exact_mean==(n-1)2^n", 0);
    desk.run("check s --claim max>=1", 3);
}

#[test]
fn an_unbounded_worst_case_is_not_exact() {
    let desk = Desk::new();
    let sweep = "sweep --protocol coin-knockout,commission -n 3,4 --scheduler worst --out s";
    let summary = &rows(&mut desk.command(sweep), 0)[0];
    assert_eq!([&summary["exact"], &summary["brackets"], &summary["unbounded"]], [0, 0, 2]);
    let first = &desk.results("s")[0];
    assert_eq!([&first["kind"], &first["exact"]], ["unbounded", "false"]);
    assert!(desk.read("s/index.html").contains("exact 2, unbounded 2."));
    assert_eq!(rows(&mut desk.command("worst coin-knockout -n 3"), 0)[0]["exact"], false);
}

#[test]
fn the_default_suits_a_catalog_of_one_protocol() {
    let records = Study::default().measure(&Catalog::new().with(fast::ABOUT, fast::new), &Silent).unwrap();
    assert_eq!(records.len(), 7 * 4 * 3);
    assert!(records.iter().all(|record| record.failure.is_none()));
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let desk = Desk::new();
    for (flags, words) in [
        ("-n 1..4", "needs two processes"),
        ("-n 6 -b 4", "needs b ≥ n"),
        ("-n 2..x", "column 4"),
        ("-n=", "empty"),
        ("-n 2..1000000000", "more than 500000"),
        ("-n 2..30000 -b n..40000", "more than 500000"),
        ("-n 200000", "limit"),
        ("--protocol fsat", "Did you mean `fast`?"),
        ("--scheduler wurst", "Did you mean `worst`?"),
        ("--runs 0", "--runs"),
        ("--precision 0%", "--precision"),
        ("--shard 0/3", "from 1 to N"),
        ("--shard 4/3", "from 1 to N"),
        ("--claim worst<", "column 7"),
        ("absent.toml", "cannot read absent.toml"),
    ] {
        fails(&mut desk.command(&format!("sweep {flags} --out s")), 2, words);
        assert!(!desk.path("s").exists(), "{flags}");
    }
    desk.write("file", "");
    fails(&mut desk.command("sweep --out file/s"), 2, "cannot write to file/s");
}

#[test]
fn a_folder_that_is_no_studys_loses_no_file() {
    let desk = Desk::new();
    let sweep = "sweep --protocol fast,commission -n 2..5 -b n --runs 2 --claim n>1";
    desk.run(&format!("{sweep} --out s"), 0);
    let written = checksums(&desk.path("s")).into_keys().map(|name| name.display().to_string());
    for name in written.filter(|name| name != ".lock").chain(["missing.csv".into(), "failures.md".into()]) {
        let (folder, file) = (format!("has-{name}"), format!("has-{name}/{name}"));
        fs::create_dir(desk.path(&folder)).unwrap();
        desk.write(&file, "mine");
        for command in [sweep, "report s"] {
            fails(&mut desk.command(&format!("{command} --out {folder}")), 2, &file);
            assert_eq!(desk.read(&file), "mine");
        }
    }
    fs::create_dir(desk.path("copy")).unwrap();
    desk.write("copy/results.csv", &desk.read("s/results.csv"));
    desk.write("copy/notes.md", "mine");
    desk.run("report copy --out copy", 0);
    assert_eq!(
        [desk.read("copy/results.csv"), desk.read("copy/notes.md")],
        [desk.read("s/results.csv"), "mine".into()]
    );
}

#[test]
fn shards_merge_into_the_bytes_of_one_sweep() {
    let desk = Desk::new();
    let sweep = "sweep --protocol coin-knockout,commission -n 2..6 --runs 30 --claim mean>n";
    desk.run(&format!("{sweep} --threads 1 --out whole"), 0);
    for shard in 1..=3 {
        desk.run(&format!("{sweep} --threads 7 --shard {shard}/3 --out {shard}"), 0);
    }
    assert_eq!(["1", "2", "3"].map(|shard| desk.results(shard).len()).iter().sum::<usize>(), 20);

    let said = desk.run("report 3 1 --out merged", 3);
    let lost = &desk.results("2")[0];
    assert!(said.contains(&format!("{} at n = {}", lost["protocol"], lost["n"])), "{said}");
    assert!(said.contains("missing shards: 2/3."), "{said}");
    desk.run("check merged --claim n>1 --claim worst>1", 3);
    desk.run("report 2 merged 1 --out merged", 0);
    desk.assert_same("whole", "merged");

    desk.run(&format!("{sweep} --seed 2 --shard 2/3 --out other"), 0);
    fails(&mut desk.command("report 1 other 3 --out mixed"), 2, "seed=2");
    desk.write("edited.csv", &desk.read("whole/results.csv").replace(",4,4,true", ",5,5,true"));
    fails(&mut desk.command("report whole edited.csv --out mixed"), 2, "`lower` is `4` in whole and `5`");
    assert!(!desk.path("mixed").exists());
}
