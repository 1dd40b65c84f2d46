//! `cheat`: the built-in strategies, their witnesses, and a strategy from outside.

use crate::common::{conclave, fails, rows};
use conclave::analysis::cheat::{self, Cheater, Cheating, Outcome};
use conclave::protocols::cheaters::{Mind, Strategy};
use conclave::protocols::election::Act;
use conclave::protocols::fast::{self, Board, Fast, Memory};
use conclave::witness::{Inputs, Shows, Witness, replay};
use conclave::{About, Error, Limits, Result, Silent, Step};

fn explore(cheater: Cheater, n: usize) -> Result<Cheating> {
    Ok(cheat::explore(&[cheater], n, Limits::DEFAULT, &Silent)?.remove(0))
}

/// Each row's strategy, invisibility and counts.
fn summary(line: &str) -> Vec<String> {
    let fields = ["strategy", "invisible", "gains", "alarms", "splits", "hangs", "third_winners"];
    let join =
        |row: &serde_json::Value| fields.map(|field| row[field].to_string().replace('"', "")).join(" ");
    rows(&mut conclave(line), 0).iter().map(join).collect()
}

#[test]
fn the_counts_at_n_3_match_an_independent_check() {
    assert_eq!(summary("cheat two-switch -n 3"), ["dictator true 6 0 0 0 0", "flipper true 3 0 0 0 0"]);
    let expected = [
        "forger false 0 6 0 0 0",
        "guesser false 6 6 0 0 0",
        "liar false 0 0 0 0 10",
        "stuffer false 0 12 0 0 0",
        "tamperer false 0 27 22 0 0",
        "fast-track true 2 0 0 0 0",
    ];
    assert_eq!(summary("cheat cheat-resistant -n 3"), expected);
}

#[test]
fn nobody_gains_between_two() {
    let results = cheat::explore(&cheat::builtin(), 2, Limits::DEFAULT, &Silent).unwrap();
    assert_eq!(results.len(), 8);
    assert!(results.iter().all(|found| !found.invisible() && found.count(Outcome::Gain) == 0));
}

#[test]
fn fast_track_is_invisible_and_at_n_3_needs_no_more_memory() {
    let at = |n| explore(cheat::find("cheat-resistant", "Fast-Track").unwrap(), n).unwrap();
    let (three, four) = (at(3), at(4));
    assert_eq!(three.vectors_with(Outcome::Gain), [[0, 1, 1], [2, 1, 1]]);
    assert_eq!((three.invisible(), three.private_bits, three.honest_bits), (true, 8, 8));
    assert_eq!((four.invisible(), four.private_bits, four.honest_bits), (true, 12, 11));
}

#[test]
fn an_independently_found_schedule_elects_the_leaders_favourite() {
    let schedule = "0101202010201020202020202020202020101010101010101010";
    let witness = Witness {
        protocol: "cheat-resistant".into(),
        cheater: Some("fast-track".into()),
        n: 3,
        b: None,
        setting: String::new(),
        coins: Vec::new(),
        start: Inputs { processes: vec![0, 1, 1], shared: vec![0, 0] },
        schedule: schedule.bytes().map(|digit| usize::from(digit - b'0')).collect(),
        shows: Shows::Run,
    };
    let election = cheat::family("cheat-resistant", "fast-track").unwrap().at(3).unwrap();
    assert_eq!(replay(&*election, &witness).unwrap().faults, ["`no-gain` is violated at step 52"]);
}

#[test]
fn every_outcome_counted_has_a_witness_that_replays() {
    for cheater in cheat::builtin() {
        let (election, found) = (cheater.rigged.at(3).unwrap(), explore(cheater, 3).unwrap());
        for outcome in Outcome::EXPOSING.into_iter().chain([Outcome::Gain]) {
            let shown = found.witness(outcome).is_some_and(|witness| {
                let faults = replay(&*election, &witness).unwrap().faults;
                witness.cheater.as_deref() == Some(found.strategy) && faults.concat().contains(outcome.name())
            });
            assert_eq!(shown, found.count(outcome) > 0, "{} {outcome:?}", found.strategy);
        }
    }
}

#[test]
fn a_saved_witness_replays_from_the_command_line() {
    let folder = tempfile::tempdir().unwrap();
    let line = "cheat cheat-resistant -n 3 --strategy guesser --outcome gain --witness w";
    conclave(line).current_dir(&folder).assert().success();
    let replayed = rows(conclave("replay w").current_dir(&folder), 1);
    assert!(replayed[0].to_string().contains("no-gain"), "{replayed:?}");
}

/// Comes once, and from then on changes nothing and reports this act.
struct Absentee(Act);

impl Strategy<Fast> for Absentee {
    fn seat(&self, _: usize) -> usize {
        2
    }

    fn visit(
        &self,
        rules: &Fast,
        favourite: u32,
        mind: &mut Mind<Memory>,
        board: &mut Board,
        step: &mut Step,
    ) -> Act {
        if mind.memory == Memory::default() {
            mind.visit_honestly(rules, favourite, board, step)
        } else {
            self.0.clone()
        }
    }
}

#[test]
fn a_strategy_from_outside_is_explored_too() {
    let cheater = |strategy| Cheater::new((fast::ABOUT, fast::new), About::new("absentee", ""), strategy);
    let found = explore(cheater(&const { Absentee(Act::Pass) }), 3).unwrap();
    assert_eq!((found.invisible(), found.count(Outcome::Hang)), (false, 27));
    assert_eq!(found.witness(Outcome::Hang).unwrap().shows, Shows::Deadlock);
    assert_eq!(explore(cheater(&const { Absentee(Act::Smoke) }), 3).unwrap().count(Outcome::Split), 27);
    assert!(matches!(explore(cheater(&const { Absentee(Act::Pass) }), 2), Err(Error::Usage(_))));
}

#[test]
fn bad_usage_and_limits_are_explained() {
    fails(&mut conclave("cheat fast -n 3"), 2, "two-switch, cheat-resistant");
    fails(&mut conclave("cheat two-switch -n 3 --strategy liar"), 2, "aimed at `cheat-resistant`");
    fails(&mut conclave("cheat two-switch -n 3 --strategy fliper"), 2, "Did you mean `flipper`?");
    fails(&mut conclave("cheat two-switch -n 3 --witness w"), 2, "--strategy");
    fails(&mut conclave("cheat two-switch -n 0"), 2, "-n 2 or more");
    fails(&mut conclave("cheat two-switch -n 4 --max-states 1500"), 3, "--max-states");
    fails(&mut conclave("cheat two-switch -n 115"), 3, "different inputs");
}
