//! `compare`.

use super::Desk;
use crate::common::{fails, rows};
use conclave::figures::Worst;
use conclave::report::table::{self, Format};
use conclave::rows::{Record, Table};
use conclave::schedule::Scheduler;

/// Saves these worst cases, at n = 2, 3, …, as a file like `results.csv`.
fn save(desk: &Desk, name: &str, protocol: &str, cases: impl IntoIterator<Item = Worst>) {
    let record = |(n, worst)| Record {
        worst: Some(worst),
        settings: "effort=1".into(),
        ..Record::new(protocol, n, Some(100), Scheduler::Worst)
    };
    let mut bytes = Vec::new();
    table::write(&Table::of((2..).zip(cases).map(|case| record(case).fields())), Format::Csv, &mut bytes)
        .unwrap();
    std::fs::write(desk.path(name), bytes).unwrap();
}

fn verdicts(desk: &Desk, line: &str, status: i32) -> Vec<String> {
    rows(&mut desk.command(line), status).iter().map(|row| row["verdict"].as_str().unwrap().into()).collect()
}

#[test]
fn a_verdict_needs_brackets_that_are_apart() {
    let (exact, bracket) = (Worst::Exact, Worst::between);
    let cases = [
        (exact(5), exact(5), "same"),
        (exact(5), exact(4), "better"),
        (Worst::Unbounded, exact(9), "better"),
        (bracket(6, None), bracket(1, Some(5)), "better"),
        (Worst::Unbounded, Worst::Unbounded, "same"),
        (bracket(5, Some(9)), bracket(5, Some(9)), "open"),
        (bracket(5, Some(9)), exact(5), "open"),
        (bracket(5, None), Worst::Unbounded, "open"),
        (exact(5), bracket(6, None), "worse"),
        (exact(1 << 60), exact((1 << 60) + 1), "worse"),
    ];
    let desk = Desk::new();
    save(&desk, "old.csv", "mine", cases.map(|case| case.0));
    save(&desk, "new.csv", "renamed", cases.map(|case| case.1));
    assert_eq!(verdicts(&desk, "compare old.csv new.csv", 1), cases.map(|case| case.2));
    assert_eq!(verdicts(&desk, "compare old.csv new.csv --where n<=9", 3).len(), 8);
    assert_eq!(verdicts(&desk, "compare old.csv new.csv --where n<=6", 0).len(), 5);
    save(&desk, "short.csv", "mine", [exact(5)]);
    fails(&mut desk.command("compare old.csv short.csv"), 0, "only old.csv has them: 9");
}

#[test]
fn chance_makes_no_sample_worse_and_a_real_change_does() {
    let desk = Desk::new();
    let sweep =
        |flags: &str| desk.run(&format!("sweep -n 30 -b 60..259 --scheduler bounded --runs 40 {flags}"), 0);
    sweep("--protocol fast --seed 1 --out one");
    sweep("--protocol fast --seed 2 --out two");
    assert_eq!(verdicts(&desk, "compare one one", 0), ["same"; 200]);
    assert_eq!(verdicts(&desk, "compare one two", 3), ["open"; 200]);
    desk.run("sweep --protocol serial -n 30 -b 60 --scheduler bounded --runs 40 --out slow", 0);
    assert_eq!(verdicts(&desk, "compare one slow", 1), ["worse"]);
    desk.run("sweep --protocol fast -n 2 --scheduler worst --out apart", 0);
    fails(&mut desk.command("compare one apart"), 2, "no point in common");
}
