//! `worst`, through the library and the command line.

use crate::common::{conclave, fails, rows};
use conclave::analysis::worst::{self, Finding};
use conclave::figures::Worst;
use conclave::witness::replay;
use conclave::{Limits, Silent, builtin};
use serde_json::json;

fn find(protocol: &str, n: usize, b: u64, limits: Limits) -> Finding {
    let catalog = builtin();
    let family = catalog.find(protocol).unwrap();
    let finding = worst::steps(family, n, b, limits, &Silent).unwrap();
    let replayed = replay(family.at(n).unwrap().as_ref(), &finding.witness().unwrap()).unwrap();
    assert_eq!(
        (Some(replayed.steps), replayed.faults),
        (finding.worst.lower(), vec![]),
        "{protocol} {n} {b}"
    );
    finding
}

/// The values come from SPIN, Stateright and Storm, and from an independent exhaustive search.
#[test]
fn every_reference_row_is_exact_and_has_a_witness() {
    for line in include_str!("worst-case.csv").lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        let [n, b, steps] = [1, 2, 3].map(|field| fields[field].parse::<u64>().unwrap());
        assert_eq!(find(fields[0], n as usize, b, Limits::DEFAULT).worst, Worst::Exact(steps), "{line}");
    }
}

#[test]
fn roomy_points_are_exact_without_any_search() {
    let none = Limits { work: 0, ..Limits::DEFAULT };
    assert_eq!(find("two-switch", 115, 230, none).worst, Worst::Exact(5_775_644));
    assert_eq!(find("fast", 115, 115, none).worst, Worst::Exact(347));
    for protocol in ["two-switch", "cheat-resistant", "fast"] {
        for (n, b) in [(2, 4), (3, 7), (4, 1_000_000), (9, 18), (17, 35), (23, 1_000_000_000)] {
            assert!(find(protocol, n, b, none).worst.is_exact(), "{protocol} {n} {b}");
        }
    }
}

#[test]
fn tight_points_are_exact_far_beyond_exhaustive_search() {
    for n in [13, 17, 20, 33] {
        assert!(find("two-switch", n, n as u64, Limits::DEFAULT).worst.is_exact(), "{n}");
    }
    assert!(find("cheat-resistant", 20, 20, Limits::DEFAULT).worst.is_exact());
}

#[test]
fn a_limit_gives_a_bracket_around_the_true_value() {
    let truth = find("two-switch", 45, 45, Limits::DEFAULT).worst.upper();
    for (work, memory) in [(0, 900), (100_000, 900), (100_000_000, 1)] {
        let limits = Limits { work, memory, ..Limits::DEFAULT };
        let worst = find("two-switch", 45, 45, limits).worst;
        assert!(
            !worst.is_exact() && worst.lower() <= truth && truth <= worst.upper(),
            "{limits:?}: {worst:?}"
        );
    }
}

#[test]
fn a_graph_that_does_not_fit_still_gives_a_real_run() {
    let finding = find("fast", 300, 400, Limits { memory: 1, ..Limits::DEFAULT });
    assert!(finding.limit.is_some_and(|limit| limit.contains("1 MiB")));
    assert!(matches!(finding.worst, Worst::Bracket { lower: 401..=1202, upper: None }));
}

#[test]
fn threads_change_no_byte() {
    let output = |threads| {
        conclave(&format!("worst two-switch -n 13 -b 16 --effort 2 --threads {threads}")).unwrap().stdout
    };
    assert!(output(1) == output(2) && output(1) == output(7));
}

#[test]
fn the_command_prints_its_fields_and_saves_a_witness() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("run.witness");
    let printed = rows(conclave("worst Two-Switch -n 6 -b 7 --witness").arg(&file), 0);
    let expected = json!({"protocol": "two-switch", "n": 6, "b": 7, "switches": 2, "lower": 734, "upper": 734, "exact": true, "unit": "steps", "set": null});
    assert_eq!(printed, [expected]);
    assert_eq!(rows(conclave("replay").arg(&file), 0)[0]["steps"], 734);
    // Each of the 3 first visits may wipe the flags before it: 3 + (1 + 2) + 3 flags + 2 later votes.
    assert_eq!(rows(&mut conclave("worst fast -n 3 --moves"), 0)[0]["upper"], 11);
}

#[test]
fn phases_share_out_the_steps_and_the_gap() {
    let printed = rows(&mut conclave("worst two-switch -n 20 -b 21 --effort 1 --phases"), 0);
    let column = |field: &str| printed.iter().map(|row| row[field].as_u64()).collect::<Vec<_>>();
    let (lower, upper) = (column("lower")[0].unwrap(), column("upper")[0].unwrap());
    assert_eq!(column("steps").into_iter().sum::<Option<u64>>(), Some(lower));
    assert_eq!(printed[0]["phase"], "initialization");
    assert_eq!(column("gap"), [upper - lower, 0, 0].map(Some));
    assert_eq!((column("gap_from"), column("gap_to")[0]), (vec![Some(1), None, None], column("steps")[0]));
}

#[test]
fn tight_brackets_are_narrow() {
    for b in [115, 116, 130, 150] {
        let worst = find("two-switch", 115, b, Limits { work: 100_000, ..Limits::DEFAULT }).worst;
        assert!(1000 * worst.upper().unwrap() < 1005 * worst.lower().unwrap(), "{b}: {worst:?}");
    }
}

/// Its voting is one chain, long enough for pages of it to be skipped. The value is that of version 0.1.0, which skipped none.
#[test]
fn a_long_chain_is_exact() {
    assert_eq!(find("cheat-resistant", 115, 230, Limits::DEFAULT).worst, Worst::Exact(79_040_081));
}

#[test]
fn bad_usage_names_the_cause() {
    for (line, words) in [
        ("worst fast -n 1 -b 4", "-n 2 or more"),
        ("worst fast -n 6 -b 4", "-b 6 or more"),
        ("worst fast -n 6", "Add -b 6"),
        ("worst fast -n -6 -b 8", "not negative"),
        ("worst fast -n 6 -b 1,000", "this comma may"),
        ("worst fast -n 6 -b 99999999999", "above the limit"),
        ("worst fast -n 999999999 -b 999999999", "above this protocol's limit"),
        ("worst two-swich -n 6 -b 6", "Did you mean `two-switch`?"),
        ("worst fast -n 6 -b 6 --witness no/such/folder/file", "cannot write"),
        ("worst commission -n 6 --moves", "Choose from: messages"),
        ("worst fast -n 6 --moves --phases", "Give -b"),
    ] {
        fails(&mut conclave(line), 2, words);
    }
}

#[test]
fn a_comparison_gives_what_each_protocol_gives_alone() {
    let (catalog, mut comparison) = (builtin(), worst::Comparison::new(14, 14, Limits::DEFAULT));
    for protocol in ["two-switch", "cheat-resistant", "serial", "fast"] {
        let family = catalog.find(protocol).unwrap();
        let shared = comparison.steps(family, &Silent).unwrap();
        assert_eq!(shared.worst, find(protocol, 14, 14, Limits::DEFAULT).worst, "{protocol}");
        let replayed = replay(family.at(14).unwrap().as_ref(), &shared.witness().unwrap()).unwrap();
        assert_eq!(Some(replayed.steps), shared.worst.upper(), "{protocol}");
    }
}

#[cfg(unix)]
#[test]
fn output_goes_through_a_link_and_never_over_its_own_input() {
    let folder = tempfile::tempdir().unwrap();
    let [real, link] = ["real.svg", "link"].map(|name| folder.path().join(name));
    std::os::unix::fs::symlink(&real, &link).unwrap();
    fails(conclave("worst fast -n 2 -b 2 --witness").arg(&link), 2, "leads nowhere");
    std::fs::write(&real, "").unwrap();
    rows(conclave("worst fast -n 2 -b 2 --witness").arg(&link), 0);
    assert!(link.is_symlink());
    fails(conclave("replay").arg(&link).arg("--diagram").arg(&real), 2, "the witness itself");
    assert_eq!(rows(conclave("replay").arg(&real), 0)[0]["steps"], 8);
}

#[test]
fn a_sweep_that_reuses_graphs_gives_the_reference_values() {
    let folder = tempfile::tempdir().unwrap();
    let sweep = "sweep --protocol two-switch,fast -n 2..6 -b n..12 --scheduler worst --threads 1 --out";
    conclave(sweep).arg(folder.path()).assert().success();
    let results = std::fs::read_to_string(folder.path().join("results.csv")).unwrap();
    let reference = include_str!("worst-case.csv").lines().map(|line| line.rsplit_once(',').unwrap());
    let compared = reference.filter_map(|(point, steps)| {
        let row = results.lines().find(|row| row.starts_with(&format!("{point},worst,")))?;
        assert!(row.contains(&format!(",{steps},{steps},true,")), "{row}");
        Some(())
    });
    assert_eq!(compared.count(), 30);
}
