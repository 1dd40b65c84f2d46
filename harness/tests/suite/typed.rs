//! Numbers and names, as people type them.

use crate::common::{conclave, fails, rows};
use conclave::protocols::{fast, two_switch};
use conclave::{About, Catalog};
use std::fs;
use tempfile::TempDir;

const COMMA: &str = "this comma may part thousands";

#[test]
fn a_comma_that_may_part_thousands_is_named() {
    let folder = TempDir::new().unwrap();
    let sweep = |flags: &str| {
        let mut sweep = conclave(&format!("sweep --protocol fast --scheduler worst --out s {flags}"));
        sweep.current_dir(&folder);
        sweep
    };
    for flags in [
        "-n 2 -b 1,500",
        "-n 2 -b n..1,500",
        "-n 2 -b 100..2,500:100",
        "-n 2 -b 5,000..5,002",
        "-n 1,500",
        "--claim worst<min(1,000*n,3b+3)",
        "--claim worst<min(1,500*n,3b+3)",
        "--claim worst<log(2,500)",
    ] {
        fails(&mut sweep(flags), 2, COMMA);
    }
    sweep("-n 2,3 -b 2,100,200 --claim worst<max(100,900)").assert().success();
    fails(&mut conclave("sample fast -n 2 --intentions 1,000"), 2, COMMA);
    for lines in ["n: 2\nschedule: 0*1,000 1", "n: 8\nschedule: 0*1,500", "n: 1,500\nschedule: 0"] {
        let path = folder.path().join("typed");
        fs::write(&path, format!("version: 1\nprotocol: fast\n{lines}\n")).unwrap();
        fails(conclave("replay").arg(path), 2, COMMA);
    }
}

#[test]
fn b_may_be_a_formula_in_n() {
    for command in ["worst fast", "sample fast", "expect fast", "table1"] {
        assert_eq!(rows(&mut conclave(&format!("{command} -n 3 -b 2n+1")), 0)[0]["b"], 7, "{command}");
    }
    fails(&mut conclave("worst fast -n 3 -b 1.5n"), 2, "not a whole number");
    fails(&mut conclave("worst fast -n 3 -b 1,500"), 2, "comma");
}

#[test]
fn names_that_differ_only_in_case_are_refused() {
    let catalog =
        Catalog::new().with(About::new("Twin", ""), two_switch::new).with(About::new("twin", ""), fast::new);
    assert!(catalog.check().is_err_and(|error| error.to_string().contains("differ only in case")));
    assert!(catalog.find("twin").is_err());
}

#[test]
fn a_protocol_with_no_rounds_shows_none() {
    for command in ["sample", "expect"] {
        let rounds =
            |name| rows(&mut conclave(&format!("{command} {name} -n 3")), 0)[0].get("rounds").cloned();
        assert!(rounds("commission").unwrap().is_null() && rounds("coin-knockout").unwrap().is_number());
    }
}
