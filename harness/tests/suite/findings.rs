//! Table 1, the papers' claims and `reproduce`.

use crate::common::{conclave, fails, rows};
use conclave::Silent;
use conclave::findings::{Extent, reproduce};
use conclave::rows::{Table, Value};
use serde_json::json;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

const SMALL: Extent = Extent { n: "2,3,8,32", b: "n,2n", effort: 1, table_effort: 1, verified: 3, runs: 2 };

/// Words of each claim, its verdict from an independent check, and words of its evidence.
const VERDICTS: [(&str, &str, &str); 26] = [
    ("two-switch costs 4,591,016", "violated", "4,995,485"),
    ("cheat-resistant costs 31,766,788", "violated", "73,704,995"),
    ("fast costs 357,075", "violated", "exactly 359,145"),
    ("3b − n + 3", "holds", "tally"),
    ("bounds the steps of two-switch", "violated", "exactly 27 steps against 23"),
    ("bounds the steps of cheat-resistant", "violated", "It holds in Table 1"),
    ("2b + 2", "holds", "It is tight"),
    ("3b + 3", "holds", "always 1 less"),
    ("O(bn²)", "consistent", "from 8 to 32 and"),
    ("O(bn² log n)", "consistent", "not proof"),
    ("O(bn log n)", "consistent", "not proof"),
    ("5L + 2 bits", "partly", "n = 2, 4, 8, 16, 32, 64 and 128"),
    ("O(log n) bits", "violated", "need 4 and 8 bits"),
    ("1 bit", "holds", "need 1 and 1 bits"),
    ("two-switch is unanimous", "holds", "n = 2 and 3"),
    ("cheat-resistant is unanimous", "holds", "n = 2 and 3"),
    ("fast is unanimous", "holds", "n = 2 and 3"),
    ("two-switch can be cheated", "holds", "dictator, cardinal 0 gains on 6 of 27"),
    ("cheat-resistant cannot be cheated", "violated", "fast-track, cardinal 0 gains on 2 of 27"),
    ("One switch", "not checked", "informally"),
    ("knows the schedule", "not checked", "informally"),
    ("2n messages", "holds", "sends 200"),
    ("for two iterations", "violated", "exactly 1 round. At n = 100 they are 9,900"),
    ("at least two iterations", "partly", "0.5 at n = 2"),
    ("fewer messages", "partly", "n(n − 1) from n = 4, below the exact mean of coin-repeat from n = 3"),
    ("symmetry", "violated", "every order is safe"),
];

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let file = |file: fs::DirEntry| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap());
    fs::read_dir(folder).unwrap().map(Result::unwrap).map(file).collect()
}

fn assert_verdicts(claims: &Table) {
    assert_eq!(claims.rows.len(), VERDICTS.len());
    assert!(format!("{:?}", claims.rows).contains("19,800 for coin-knockout"));
    for (row, (claim, verdict, evidence)) in claims.rows.iter().zip(VERDICTS) {
        let [_, Value::Text(text), Value::Text(found), Value::Text(why)] = &row[..] else {
            panic!("{row:?}")
        };
        assert!(text.contains(claim) && found == verdict && why.contains(evidence), "{row:?}");
    }
}

#[test]
fn table1_sets_the_printed_costs_beside_the_true_ones() {
    let found = rows(&mut conclave("table1 --effort 1"), 0);
    let expected = [
        ("two-switch", 2, 4_591_016, 4_995_485, 3_671_868..=3_701_158, 37),
        ("cheat-resistant", 2, 31_766_788, 73_704_995, 64_655_282..=64_721_454, 824),
        ("fast", 1035, 357_075, 360_180, 359_145..=359_145, 1),
    ];
    assert_eq!(found.len(), expected.len());
    for (row, (protocol, switches, printed, formula, truth, bits)) in found.iter().zip(expected) {
        let fields = ["protocol", "n", "b", "switches", "printed_cost", "formula_cost", "memory_bits"];
        assert_eq!(
            json!(fields.map(|field| &row[field])),
            json!([protocol, 115, 115, switches, printed, formula, bits])
        );
        assert!(["cost_lower", "cost_upper"].iter().all(|end| truth.contains(&row[end].as_u64().unwrap())));
        assert!(row["note"].as_str().unwrap().contains("A reconstruction"), "{row}");
    }
}

#[test]
fn table1_elsewhere_has_no_printed_cost() {
    let row = &rows(&mut conclave("table1 -n 3"), 0)[0];
    let fields =
        ["b", "printed_cost", "formula", "formula_cost", "cost_lower", "cost_upper", "formula_verdict"];
    assert_eq!(json!(fields.map(|field| &row[field])), json!([3, null, 82.5, 165, 184, 184, "violated"]));
    assert!(!row["note"].as_str().unwrap().contains("printed"));
    for (format, words) in [("markdown", "| two-switch | 4 | 8 | 2 |"), ("latex", "two-switch & 4 & 8 & 2 &")]
    {
        let output = conclave("table1 -n 4 -b 8 --format").arg(format).output().unwrap();
        assert!(String::from_utf8(output.stdout).unwrap().contains(words), "{format}");
    }
}

#[test]
fn table1_refuses_impossible_sizes() {
    fails(&mut conclave("table1 -n 1"), 2, "-n 2 or more");
    fails(&mut conclave("table1 -b 114"), 2, "-b 115 or more");
    fails(&mut conclave("table1 -n 99999999999"), 2, "limit");
}

#[test]
fn reproduce_decides_every_claim_and_replaces_only_its_own_output() {
    let folder = TempDir::new().unwrap();
    let path = folder.path();
    fs::write(path.join("notes.txt"), "mine").unwrap();
    assert_verdicts(&reproduce(path, &SMALL, &Silent).unwrap());
    let first = files(path);
    assert_eq!(first["notes.txt"], b"mine");
    let readme = String::from_utf8(first["README.md"].clone()).unwrap();
    let links: Vec<&str> = readme.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()).collect();
    assert!(links.len() > 20 && links.iter().all(|link| first.contains_key(*link)), "{links:?}");
    assert!(String::from_utf8_lossy(&first["results.csv"]).contains("\nserial,115,115,worst,"));
    assert!(
        readme.contains("by Bhute, counts messages. Of its 5 claims, 1 holds, 2 fail and 2 hold in part.")
    );
    assert!(readme.contains("The printed cost is 8.1% below"), "8.096% is rounded");
    assert!(!readme.contains(path.to_str().unwrap()));

    fs::write(path.join("claims.csv"), "stale").unwrap();
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    one_thread.install(|| reproduce(path, &SMALL, &Silent)).unwrap();
    assert_eq!(fs::read(path.join("claims.edited-1.csv")).unwrap(), b"stale");
    fs::remove_file(path.join("claims.edited-1.csv")).unwrap();
    assert!(files(path) == first);

    conclave("sweep --protocol fast -n 9 -b 11 --scheduler worst --out").arg(path).assert().success();
    let swept = files(path);
    assert!(first.keys().all(|name| swept.contains_key(name)) && swept["table1.csv"] == first["table1.csv"]);
    let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
    assert_eq!(lines(&swept["results.csv"]), lines(&first["results.csv"]) + 1);

    // Whatever it writes, it would not write over in a folder that is not its own.
    for name in first.keys().filter(|name| !["notes.txt", ".lock"].contains(&name.as_str())) {
        let other = TempDir::new().unwrap();
        fs::write(other.path().join(name), "mine").unwrap();
        assert!(reproduce(other.path(), &SMALL, &Silent).unwrap_err().to_string().contains(name));
        assert_eq!(files(other.path()), [(name.clone(), b"mine".into())].into());
    }
}

#[test]
fn reproduce_refuses_a_sweeps_folder_and_an_unwritable_one() {
    let folder = TempDir::new().unwrap();
    conclave("sweep --protocol fast -n 2 -b 2 --runs 2 --out").arg(folder.path()).assert().success();
    let before = files(folder.path());
    fails(conclave("reproduce --out").arg(folder.path()), 2, "Choose another --out");
    assert!(files(folder.path()) == before);
    fails(
        conclave("reproduce --out").arg(folder.path().join("results.csv/below")),
        2,
        "Choose another --out",
    );
}
