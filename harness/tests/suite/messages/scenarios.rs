//! Scenarios in the library: counts, agreement and the file format.

use conclave::Silent;
use conclave::network::Order;
use conclave::network::scenario::{Action, Moment, Outcome, Playback, Scenario, Shape};
use proptest::{collection::vec, prelude::*};

const ORDERS: [Order; 3] = [Order::Fifo, Order::Random, Order::Adversarial];

const VERSION_1: &str = r#"version = 1
resources = ["cpu", "ram"]
available = [3, 1]
[[process]]
name = "web"
allocation = [1, 0]
maximum = [5, 1]
[[process]]
name = "db"
allocation = [2, 1]
maximum = [3, 2]
[[event]]
crash = "db"
detectors = ["web"]
[[event]]
recover = "db"
[[event]]
alarm = ["web"]
after = 99
"#;

fn parse(text: &str) -> Scenario {
    Scenario::parse(text, "test.toml").unwrap()
}

/// Plays a scenario, and checks that every message counted was delivered.
fn play(scenario: &Scenario, order: Order, seed: u64) -> Playback {
    let mut trace = Vec::new();
    let playback = scenario.play(order, seed, Some(&mut trace), &Silent).unwrap();
    let delivered = trace.iter().filter(|moment| matches!(moment, Moment::Delivery { .. })).count();
    assert_eq!(playback.steps.iter().map(|step| step.messages).sum::<u64>(), delivered as u64);
    playback
}

fn generated(processes: usize, events: usize, seed: u64) -> Scenario {
    Scenario::generate(Shape { processes, resources: 1 + seed as usize % 3, events }, seed).unwrap()
}

fn assert_all_follow_the_first_live(playback: &Playback) {
    let first = playback.safety.sequence.iter().copied().find(|&process| playback.live[process]);
    assert_eq!(playback.steps.last().unwrap().coordinator, first);
    for (&live, &follows) in playback.live.iter().zip(&playback.follows) {
        assert_eq!(follows, first.filter(|_| live));
    }
}

#[test]
fn version_1_still_plays() {
    let steps = play(&parse(VERSION_1), Order::Fifo, 0).steps;
    let found: Vec<_> = steps.iter().map(|step| (step.coordinator.unwrap(), step.messages)).collect();
    assert_eq!(found, [(1, 4), (0, 3), (1, 3), (1, 3)]);
}

#[test]
fn an_unnoticed_crash_waits_for_an_alarm() {
    let text = VERSION_1.replace("[\"web\"]\n[[event]]\nrecover = \"db\"", "[]");
    let steps = play(&parse(&text), Order::Fifo, 0).steps;
    let found: Vec<_> =
        steps[1..].iter().map(|step| (step.coordinator, step.messages, step.outcome)).collect();
    assert_eq!(found, [(None, 0, Outcome::Unnoticed), (Some(0), 3, Outcome::Elected)]);
}

#[test]
fn files_as_people_type_them_mean_the_same() {
    for (usual, typed) in [
        ("\n", "\r\n"),
        ("[[process]]", "[[Processes]]"),
        ("maximum", "MAX"),
        ("crash = \"db\"", "Crash = \"DB\""),
        ("detectors = [\"web\"]", "detector = ' web '"),
        ("[3, 1]", "[\n  0x3, # cpu\n  +1,\n]"),
        ("version = 1\n", ""),
    ] {
        assert_eq!(parse(&VERSION_1.replace(usual, typed)), parse(VERSION_1), "{typed}");
    }
}

#[test]
fn each_mistake_names_its_line() {
    for (right, wrong, line, words) in [
        ("[2, 1]", "[2]", 10, "length 1"),
        ("[3, 2]", "[3, 2, 1]", 11, "length 3"),
        ("\"cpu\", ", "", 2, "length 1"),
        ("[2, 1]", "[2, 3]", 10, "holds 3 of `ram`, above its maximum of 2"),
        ("[2, 1]", "[2,\n-1]", 11, "negative amount -1"),
        ("[2, 1]", "[2, 18446744073709551616]", 10, "too large"),
        ("[2, 1]", "[2, 0.5]", 10, "whole number"),
        ("[2, 1]", "[2 1]", 10, "not valid TOML"),
        ("maximum = [3, 2]", "", 8, "has no `maximum`"),
        ("maximum = [3, 2]", "maximun = [3, 2]", 11, "Did you mean `maximum`?"),
        ("maximum = [3, 2]", "Max = [3, 2]\nmaximum = [3, 2]", 12, "two ways"),
        ("name = \"db\"", "name = \"web\"", 9, "two processes"),
        ("name = \"db\"", "name = \"d\\u001bb\"", 9, "printable"),
        ("crash = \"db\"", "crash = \"dbb\"", 13, "no process `dbb`. Did you mean `db`?"),
        ("crash = \"db\"", "crash = \"web\"", 14, "has crashed"),
        ("recover = \"db\"", "crash = \"db\"", 16, "already crashed"),
        ("recover = \"db\"", "recover = \"web\"", 16, "is live"),
        ("recover = \"db\"", "", 15, "exactly one"),
        ("alarm = [\"web\"]", "alarm = [\"web\", \"web\"]", 18, "twice"),
        ("alarm = [\"web\"]", "alarm = []", 18, "at least one"),
        ("version = 1", "version = 2\nnovelty = 1", 1, "version 1 only"),
        (VERSION_1, "", 1, "no process"),
    ] {
        let said = Scenario::parse(&VERSION_1.replace(right, wrong), "test.toml").unwrap_err().to_string();
        assert!(said.starts_with(&format!("test.toml, line {line}: ")) && said.contains(words), "{said}");
    }
}

#[test]
fn a_file_read_in_pieces_keeps_its_meaning_and_its_lines() {
    let scenario = generated(2000, 1000, 5);
    let text = scenario.to_string();
    assert_eq!(parse(&text), scenario);
    let line = text.lines().count() + 2;
    for mistake in
        ["[[event]]\ncrash = 'nobody'", "[[event]]\ncrush = 'P1'", "[[event]]\ncrash = ", "\n[available]"]
    {
        let said = Scenario::parse(&(text.clone() + mistake), "big").unwrap_err().to_string();
        assert!(said.starts_with(&format!("big, line {line}: ")), "{said}");
    }
}

proptest! {
    #![proptest_config(crate::common::seeded(1000))]

    #[test]
    fn settled_events_cost_what_the_model_says(n in 1..9_usize, events in 0..25_usize, seed: u64) {
        let scenario = generated(n, events, seed);
        prop_assert_eq!(&parse(&scenario.to_string()), &scenario);
        for order in ORDERS {
            let playback = play(&scenario, order, seed);
            prop_assert!(playback.safety.is_safe());
            prop_assert_eq!(playback.steps[0].messages, 2 * n as u64);
            let mut live = vec![true; n];
            let first = |live: &[bool]| playback.safety.sequence.iter().copied().find(|&process| live[process]);
            for (event, step) in scenario.events().iter().zip(&playback.steps[1..]) {
                let before = first(&live);
                if let Action::Crash { process, .. } | Action::Recover(process) = event.action {
                    live[process] ^= true;
                }
                let (after, living) = (first(&live), live.iter().filter(|&&live| live).count());
                let messages = match &event.action {
                    Action::Crash { .. } if after == before || living == 0 => 0,
                    Action::Crash { detectors, .. } => living + 3 * detectors.as_ref().map_or(1, Vec::len) - 1,
                    Action::Recover(_) if after == before => 2,
                    Action::Recover(_) => living + 1,
                    Action::Alarm(processes) => 3 * processes.len(),
                };
                prop_assert_eq!((step.coordinator, step.live, step.messages), (after, living, messages as u64));
            }
            assert_all_follow_the_first_live(&playback);
        }
    }

    #[test]
    fn overlapping_events_end_in_agreement(
        n in 1..7_usize,
        moves in vec((0..60_usize, 0..4_u8, 0..9_u64), 0..30),
        seed: u64,
    ) {
        let (mut text, mut live) = (generated(n, 0, seed).to_string(), vec![true; n]);
        for (process, kind, after) in moves {
            let process = process % n;
            let key = if !live[process] { "recover" } else if kind == 0 { "alarm" } else { "crash" };
            live[process] = key != "crash";
            text += &format!("[[event]]\n{key} = 'P{process}'\nafter = {after}\n");
        }
        for order in ORDERS {
            let playback = play(&parse(&text), order, seed);
            prop_assert_eq!(&playback.live, &live);
            assert_all_follow_the_first_live(&playback);
        }
    }

    #[test]
    fn a_damaged_file_plays_or_names_a_line(edits in vec((0..400_usize, 0..12_usize, "[-=\\[\\]{}\"',.\n0-9a-fé]{0,3}"), 1..3)) {
        let mut letters: Vec<char> = VERSION_1.chars().collect();
        for (at, cut, insert) in edits {
            let at = at % letters.len();
            letters.splice(at..letters.len().min(at + cut), insert.chars());
        }
        match Scenario::parse(&String::from_iter(letters), "f") {
            Ok(scenario) => prop_assert_eq!(play(&scenario, Order::Random, 1).live.len(), scenario.names().len()),
            Err(error) => prop_assert!(error.to_string().starts_with("f, line ")),
        }
    }
}
