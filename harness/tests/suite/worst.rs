//! `worst`, through the library and the command line.

use crate::common::{conclave, fails, rows};
use conclave::analysis::worst::{self, Effort, Finding};
use conclave::figures::Worst;
use conclave::witness::replay;
use conclave::{About, Error, Family, Property, Protocol, Silent, Start, State, View, Visit, builtin};
use serde_json::json;

fn find(protocol: &str, n: usize, b: u64, effort: Effort) -> Finding {
    let catalog = builtin();
    let family = catalog.find(protocol).unwrap().family().unwrap();
    let finding = worst::steps(family, n, b, &effort, &Silent).unwrap();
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
        assert_eq!(find(fields[0], n as usize, b, Effort::DEFAULT).worst, Worst::Exact(steps), "{line}");
    }
}

#[test]
fn roomy_points_are_exact_without_any_search() {
    let none = Effort { work: 0, ..Effort::DEFAULT };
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
        assert!(find("two-switch", n, n as u64, Effort::DEFAULT).worst.is_exact(), "{n}");
    }
    assert!(find("cheat-resistant", 20, 20, Effort::DEFAULT).worst.is_exact());
}

#[test]
fn a_limit_gives_a_bracket_around_the_true_value() {
    let truth = find("two-switch", 45, 45, Effort::DEFAULT).worst.upper();
    for effort in
        [Effort { work: 0, memory: 900 }, Effort { work: 1, memory: 900 }, Effort { work: 100, memory: 1 }]
    {
        let worst = find("two-switch", 45, 45, effort).worst;
        assert!(
            !worst.is_exact() && worst.lower() <= truth && truth <= worst.upper(),
            "{effort:?}: {worst:?}"
        );
    }
}

#[test]
fn a_graph_that_does_not_fit_still_gives_a_real_run() {
    let finding = find("fast", 300, 400, Effort { work: 1, memory: 1 });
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
    let expected = json!({"protocol": "two-switch", "n": 6, "b": 7, "switches": 2, "lower": 734, "upper": 734, "exact": true, "unit": "steps"});
    assert_eq!(printed, [expected]);
    assert_eq!(rows(conclave("replay").arg(&file), 0)[0]["steps"], 734);
    // Each of the 3 first visits may wipe the flags before it: 3 + (1 + 2) + 3 flags + 2 later votes.
    assert_eq!(rows(&mut conclave("worst fast -n 3 --moves"), 0)[0]["upper"], 11);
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
        ("worst commission -n 6 --moves", "passes messages"),
    ] {
        fails(&mut conclave(line), 2, words);
    }
}

/// Each process adds 1 to a shared count, once, unless it has one of these flaws.
#[derive(Clone, Copy, PartialEq)]
enum Flaw {
    Deadlock,
    Livelock,
    WrongOutcome,
    /// From n = 5 on, the last process needs two moves, which its class hides.
    HiddenDelay,
    Unbounded,
}

struct Count(usize, Flaw);

impl Protocol for Count {
    type Shared = u64;
    type Local = u8;

    fn initial(&self, _: &Start) -> State<u64, u8> {
        State { shared: 0, locals: vec![0; self.0] }
    }

    fn visit(&self, who: usize, local: &mut u8, count: &mut u64) -> Visit {
        match (self.1, *local) {
            (Flaw::Unbounded, _) => *count += 2 * self.0 as u64,
            (Flaw::HiddenDelay, 0) if who == 4 => *local = 2,
            (Flaw::Deadlock, 0) if *count == 2 => return Visit::Idle,
            (Flaw::Livelock, 1) => (*local, *count) = (0, *count - 1),
            (_, 0 | 2) => (*local, *count) = (1, *count + 1),
            _ => return Visit::Idle,
        }
        Visit::Moved
    }

    fn finished(&self, state: &State<u64, u8>) -> bool {
        state.shared == self.0 as u64 - u64::from(self.1 == Flaw::WrongOutcome)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::at_end("everybody-counted", |_, state| !state.locals.contains(&0))]
    }

    const VIEW: View = View::Local;

    fn class(&self, _: usize, local: &u8, _: &u64) -> u64 {
        u64::from(*local == 1)
    }

    fn scene(&self, state: &State<u64, u8>) -> u64 {
        state.shared
    }
}

fn flawed(flaw: Flaw) -> Family {
    Family::new(About::new("count", ""), move |n| Count(n, flaw))
}

#[test]
fn a_broken_protocol_gives_a_witness_that_shows_its_fault() {
    for (flaw, words) in [
        (Flaw::Deadlock, "deadlock"),
        (Flaw::Livelock, "livelock"),
        (Flaw::WrongOutcome, "everybody-counted"),
    ] {
        for n in [3, 5, 115] {
            let family = flawed(flaw);
            let steps = worst::steps(&family, n, n as u64 + 2, &Effort::DEFAULT, &Silent);
            for found in [steps, worst::moves(&family, n, &Effort::DEFAULT, &Silent)] {
                let Err(Error::Misbehaved { what, witness: Some(witness) }) = found else {
                    panic!("missed a {words} at {n}")
                };
                let faults = replay(family.at(n).unwrap().as_ref(), &witness).unwrap().faults;
                assert!(what.contains(words) && faults.concat().contains(words), "{what}: {faults:?}");
            }
        }
    }
}

#[test]
fn a_view_that_is_wrong_only_at_larger_sizes_is_caught() {
    assert!(worst::steps(&flawed(Flaw::HiddenDelay), 4, 8, &Effort::DEFAULT, &Silent).is_ok());
    let error = worst::steps(&flawed(Flaw::HiddenDelay), 9, 18, &Effort::DEFAULT, &Silent).err().unwrap();
    assert!(error.to_string().contains("view of `count` is wrong at n = 9"), "{error}");
}

#[test]
fn unbounded_states_end_in_a_limit() {
    let error =
        worst::moves(&flawed(Flaw::Unbounded), 3, &Effort { work: 1, memory: 2 }, &Silent).err().unwrap();
    assert!(matches!(&error, Error::Limit(text) if text.contains("2 MiB")), "{error}");
}

#[test]
fn a_comparison_gives_what_each_protocol_gives_alone() {
    let (catalog, mut comparison) = (builtin(), worst::Comparison::new(14, 14, Effort::DEFAULT));
    for protocol in ["two-switch", "cheat-resistant", "serial", "fast"] {
        let family = catalog.find(protocol).unwrap().family().unwrap();
        let shared = comparison.steps(family, &Silent).unwrap();
        assert_eq!(shared.worst, find(protocol, 14, 14, Effort::DEFAULT).worst, "{protocol}");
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

/// The processes take turns until this many have been taken. With `SPLITS`, the classes of the
/// processes from 3 on drift apart for no reason.
struct Turns<const SPLITS: bool>(usize, u32);

impl<const SPLITS: bool> Protocol for Turns<SPLITS> {
    type Shared = u32;
    type Local = ();

    fn initial(&self, _: &Start) -> State<u32, ()> {
        State { shared: 0, locals: vec![(); self.0] }
    }

    fn visit(&self, who: usize, (): &mut (), turns: &mut u32) -> Visit {
        if who != *turns as usize % 2 {
            return Visit::Idle;
        }
        *turns += 1;
        Visit::Moved
    }

    fn finished(&self, state: &State<u32, ()>) -> bool {
        state.shared == self.1
    }

    const VIEW: View = View::Shared;

    fn class(&self, who: usize, (): &(), turns: &u32) -> u64 {
        who.min(if SPLITS && *turns > 0 { usize::MAX } else { 2 }) as u64
    }

    fn scene(&self, state: &State<u32, ()>) -> u64 {
        state.shared.into()
    }
}

#[test]
fn a_class_that_splits_is_reported() {
    let family = Family::new(About::new("turns", ""), |n| Turns::<true>(n, 5));
    let error = worst::steps(&family, 5, 9, &Effort::DEFAULT, &Silent).err().unwrap();
    assert!(error.to_string().contains("splits a class"), "{error}");
}

/// The first turn can wait b + 1 steps, and each later one b.
#[test]
fn a_graph_with_a_cut_at_every_node_is_exact() {
    let family = Family::new(About::new("turns", ""), |n| Turns::<false>(n, 40_000));
    let found = worst::steps(&family, 2, 5, &Effort::DEFAULT, &Silent).unwrap();
    assert_eq!(found.worst, Worst::Exact(40_000 * 5 + 1));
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
