//! Witnesses and `replay`.

use conclave::witness::{Schedule, Shows, Witness, replay};
use conclave::{Protocol, Start, protocols::two_switch};
use proptest::prelude::*;

fn witness(n: usize, schedule: Schedule) -> Witness {
    let start = Start { intentions: vec![1; n], switches: vec![0; 2] };
    Witness {
        protocol: "two-switch".into(),
        cheater: None,
        n,
        b: Some(n as u64),
        start,
        schedule,
        shows: Shows::Run,
    }
}

#[test]
fn a_round_robin_run_is_saved_and_replayed() {
    for n in [3, 30] {
        let (protocol, mut run) = (two_switch::new(n), witness(n, Schedule::default()));
        let mut state = protocol.initial(&run.start);
        while !protocol.finished(&state) {
            let who = run.schedule.steps() as usize % n;
            protocol.visit(who, &mut state.locals[who], &mut state.shared);
            run.schedule.push(who, 1);
        }
        let read = Witness::from_text(&run.to_text().unwrap()).unwrap();
        assert_eq!(read, run);
        let replayed = replay(&protocol, &read).unwrap();
        assert_eq!((replayed.steps, replayed.faults.len()), (run.schedule.steps(), 0));
    }
}

proptest! {
    #[test]
    fn a_schedule_gives_back_its_steps(visitors in prop::collection::vec(0..5_usize, 0..200)) {
        let schedule: Schedule = visitors.iter().copied().collect();
        let steps = schedule.runs().flat_map(|(who, times)| std::iter::repeat_n(who, times as usize));
        prop_assert_eq!(steps.collect::<Vec<_>>(), visitors);
    }
}
