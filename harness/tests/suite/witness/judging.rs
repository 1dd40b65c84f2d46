//! What a replay accepts and refuses.

use super::{random, witness};
use conclave::system::Instance;
use conclave::witness::{Cell, Grid, Schedule, Shows, replay, replay_watched};
use conclave::{About, Census, Error, Family, Property, Protocol, Silent, Start, Step, builtin};
use rand::RngExt;
use std::sync::Arc;

/// Process 0 steps a dial, which after `top` returns to `reset`. The others only look. The run ends at 9.
struct Dial {
    top: u8,
    reset: u8,
}

impl Protocol for Dial {
    type Shared = u8;
    type Local = bool;

    fn initial(&self, who: usize, _: &mut Start) -> bool {
        who == 0
    }

    fn initial_shared(&self, _: &mut Start) -> u8 {
        0
    }

    fn visit(&self, turns: &mut bool, dial: &mut u8, _: &mut Step) {
        if *turns {
            *dial = if *dial == self.top { self.reset } else { *dial + 1 };
        }
    }

    fn finished(&self, _: &Census<bool>, dial: &u8) -> bool {
        *dial == 9
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("never-four", |_, _, dial| *dial != 4)]
    }
}

fn dial(top: u8, reset: u8, n: usize) -> Arc<dyn Instance> {
    Family::new(About::new("dial", ""), move |_| Dial { top, reset }).at(n).unwrap()
}

/// The faults that a schedule of digits shows between two processes, or why it is refused.
fn judge(top: u8, reset: u8, b: Option<u64>, digits: &str, shows: Shows) -> String {
    let schedule = digits.bytes().map(|digit| usize::from(digit - b'0')).collect();
    match replay(&*dial(top, reset, 2), &witness(2, b, schedule, shows)) {
        Ok(replayed) => replayed.faults.join("; "),
        Err(Error::Misbehaved { what, .. }) => format!("refused: {what}"),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn each_claim_is_checked() {
    use Shows::{Deadlock, Livelock, Prefix, Run};
    for (said, expected) in [
        (judge(9, 0, None, "0100000000", Run), "`never-four` is violated at step 5"),
        (judge(9, 0, None, "01000", Run), "refused: the schedule is truncated: it ends at step 5"),
        (
            judge(9, 0, None, "00000000011", Run),
            "refused: the run is over at step 9, but the schedule has 11",
        ),
        (judge(2, 2, None, "00", Run), "refused: the run is not over at its last step, 2, and nobody can"),
        (judge(2, 2, None, "00", Deadlock), "deadlock: nobody can move after step 2"),
        (judge(2, 2, None, "01", Deadlock), "refused: this is no deadlock: after step 2, process 0 can"),
        (judge(9, 0, None, "000000000", Deadlock), "refused: this is no deadlock: the run is over"),
        (
            judge(9, 0, None, "000", Prefix("`never-four` fails".into())),
            "refused: `never-four` is not violated",
        ),
        (judge(9, 0, None, "00000", Prefix("never-four".into())), "`never-four` is violated at step 4"),
        (judge(2, 1, Some(2), "0010", Livelock { stem: 1 }), "livelock: steps 2 to 4 can repeat"),
        (judge(1, 0, None, "001", Livelock { stem: 0 }), "livelock: steps 1 to 3 can repeat"),
        (judge(2, 1, None, "001", Livelock { stem: 1 }), "refused: this is no livelock: the states after"),
        (
            judge(2, 1, None, "1000", Livelock { stem: 2 }),
            "refused: the loop after step 2 is unfair: process 1",
        ),
        (
            judge(2, 1, None, "01", Livelock { stem: 7 }),
            "refused: the loop after step 7 is unfair: process 0",
        ),
        (
            judge(1, 0, Some(3), "00100", Livelock { stem: 0 }),
            "refused: the loop after step 0 is unfair: repeat",
        ),
    ] {
        assert!(said.starts_with(expected), "expected `{expected}`, not: {said}");
    }
}

#[test]
fn unfairness_is_named_at_the_first_window_that_leaves_somebody_out() {
    let (mut random, mut fair) = (random(), 0);
    for _ in 0..3000 {
        let (n, scale) = (random.random_range(2..5), [1, 40][random.random_range(0..2)]);
        let b = random.random_range(n..4 * n) * scale;
        let mut steps = Vec::new();
        for _ in 0..random.random_range(0..14) {
            steps.extend(vec![random.random_range(0..n); random.random_range(1..=2 * scale)]);
        }
        let window = steps.windows(b + 1).position(|window| (0..n).any(|who| !window.contains(&who)));
        // Letting everybody come, longest absent first, is fair if any way to go on is.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|who| steps.iter().rposition(|step| step == who));
        let goes_on = [&steps[..], &order]
            .concat()
            .windows(b + 1)
            .all(|window| (0..n).all(|who| window.contains(&who)));
        let run = witness(n, Some(b as u64), steps.into_iter().collect(), Shows::Prefix(String::new()));
        match (window, replay(&*dial(2, 0, n), &run)) {
            (None, Ok(_)) if goes_on => fair += 1,
            (None, Err(why)) if !goes_on => assert!(why.to_string().contains("cannot go on fairly")),
            (Some(start), Err(why)) => {
                assert!(why.to_string().contains(&format!("at step {}:", start + b + 1)))
            }
            disagreement => panic!("{run:?}: {disagreement:?}"),
        }
    }
    assert!((300..2500).contains(&fair));
}

#[test]
fn a_replay_and_its_grid_agree_with_the_plain_loop() {
    let mut random = random();
    for n in [2, 3, 5, 8].repeat(10) {
        let (protocol, mut run) = (
            builtin().find("two-switch").unwrap().at(n).unwrap(),
            witness(n, None, Schedule::default(), Shows::Run),
        );
        let (mut machine, start) = protocol.random_machine(&mut random).unwrap();
        let (mut steps, mut phases) = (Vec::new(), [0; 3]);
        run.start = start;
        while !machine.finished().unwrap() {
            let who = random.random_range(0..n);
            for _ in 0..[1, 1, 2, 300][random.random_range(0..4)] {
                if !machine.finished().unwrap() {
                    phases[machine.phase().unwrap()] += 1;
                    machine.act(who, &mut |_| 0).unwrap();
                    let moved = machine.changed();
                    steps.push((who, if moved { Cell::Moved } else { Cell::Idle }));
                    run.schedule.push(who, 1);
                }
            }
        }
        let first = random.random_range(0..steps.len());
        let last = random.random_range(first..steps.len());
        let range = first as u64 + 1..=last as u64 + 1;
        let mut grid = Grid::new(n, range.clone());
        let replayed = replay_watched(&*protocol, &run, range, &mut [&mut grid], &Silent).unwrap();

        assert_eq!(replayed.steps, steps.len() as u64);
        assert_eq!(replayed.moves, steps.iter().filter(|step| step.1 == Cell::Moved).count() as u64);
        assert!(replayed.phases.iter().map(|phase| phase.1).eq(phases) && replayed.faults.is_empty());
        let cells = |column: &[(usize, Cell)]| {
            let mut cells = vec![Cell::Absent; n];
            column.iter().for_each(|&(who, cell)| cells[who] = cell.max(cells[who]));
            cells
        };
        let expected = steps[first..=last].chunks(grid.steps_each as usize).map(cells);
        assert!(grid.columns.iter().map(|column| column.cells.clone()).eq(expected));
    }
}
