//! Broken protocols and false hints, each of which must be caught with a run that replays.

use super::check_view;
use super::toy::{Toy, cells};
use super::{caught, failed, verified};
use conclave::protocols::bits::{self, Bits};
use conclave::protocols::cheat_resistant::{self, ByBit};
use conclave::protocols::election::{Act, Election, Rules, tally};
use conclave::protocols::fast::{self, Board, Fast};
use conclave::protocols::handshake::{Handshake, Memory, Phase, Signal};
use conclave::protocols::two_switch::{self, ByCandidate, Count};
use conclave::{About, Error, Family, Start, View};

type Mutation<R> = fn(&R, usize, u32, &mut <R as Rules>::Memory, &mut <R as Rules>::Switches) -> Act;
type Blur = fn(u64) -> u64;

/// Rules with another step function, and with their classes passed through a blur.
struct Mutant<R: Rules>(R, Mutation<R>, Blur);

impl<R: Rules> Rules for Mutant<R> {
    type Switches = R::Switches;
    type Memory = R::Memory;
    const VIEW: View = R::VIEW;

    fn cardinals(&self) -> usize {
        self.0.cardinals()
    }

    fn switch_count(&self) -> usize {
        self.0.switch_count()
    }

    fn switches(&self, positions: &[u32]) -> R::Switches {
        self.0.switches(positions)
    }

    fn memory(&self, who: usize) -> R::Memory {
        self.0.memory(who)
    }

    fn visit(&self, who: usize, intention: u32, memory: &mut R::Memory, switches: &mut R::Switches) -> Act {
        self.1(&self.0, who, intention, memory, switches)
    }

    fn class(&self, who: usize, memory: &R::Memory, switches: &R::Switches) -> u64 {
        self.2(self.0.class(who, memory, switches))
    }

    fn scene(&self, first: &R::Memory, switches: &R::Switches) -> u64 {
        self.0.scene(first, switches)
    }
}

fn blurred<R: Rules>(build: fn(usize) -> Election<R>, mutation: Mutation<R>, blur: Blur) -> Family {
    Family::new(About::new("mutant", ""), move |n| Election(Mutant(build(n).0, mutation, blur)))
}

fn mutant<R: Rules>(build: fn(usize) -> Election<R>, mutation: Mutation<R>) -> Family {
    blurred(build, mutation, |class| class)
}

#[test]
fn counters_of_log_n_bits_never_reach_n() {
    fn visit(
        rules: &Handshake<ByCandidate>,
        who: usize,
        wish: u32,
        memory: &mut Memory<Count>,
        switches: &mut Signal,
    ) -> Act {
        let (before, n) = (memory.phase, rules.cardinals());
        let act = rules.visit(who, wish, memory, switches);
        let wraps = n >> bits::width(n) != 0;
        match (before, memory.phase) {
            (Phase::Answering { .. }, Phase::Waiting) if wraps => {
                memory.phase = Phase::Answering { round: 0 }
            }
            (Phase::Collecting { .. }, Phase::Sending { .. }) if wraps => {
                memory.phase = Phase::Collecting { round: 0, counted: 0 };
            }
            _ => {}
        }
        act
    }
    let family = mutant(two_switch::new, visit);
    assert_eq!(verified(&family, 3).holds(), Some(true));
    let (failure, replayed) = caught(&family, 4, "termination");
    assert!(replayed.faults[0].starts_with("livelock"), "{replayed:?}");
    assert_eq!(failure.vector_count, 256);
}

#[test]
fn an_acknowledgement_that_is_not_reset_deadlocks() {
    let family = mutant(two_switch::new, |rules, who, wish, memory, switches| {
        let (was_asked, seen) = (memory.phase == Phase::Asked, *switches);
        let act = rules.visit(who, wish, memory, switches);
        if was_asked && seen == Signal::B {
            *switches = seen;
        }
        act
    });
    // The leader opens, one cardinal asks, the leader acknowledges, and the cardinal sees it.
    assert_eq!(caught(&family, 3, "termination").1.faults, ["deadlock: nobody can move after step 4"]);
}

#[test]
fn a_free_signal_that_follows_the_parity_of_n_hangs() {
    fn visit(
        rules: &Handshake<ByBit>,
        who: usize,
        wish: u32,
        memory: &mut Memory<Bits>,
        switches: &mut Signal,
    ) -> Act {
        let is_voting =
            matches!(memory.phase, Phase::Waiting | Phase::Receiving { .. } | Phase::Sending { .. });
        let is_swapped = is_voting && Signal::waiting(rules.cardinals() as u32) != rules.free();
        let swap = |signal| match signal {
            Signal::A if is_swapped => Signal::B,
            Signal::B if is_swapped => Signal::A,
            other => other,
        };
        let mut seen = swap(*switches);
        let act = rules.visit(who, wish, memory, &mut seen);
        *switches = swap(seen);
        act
    }
    let family = mutant(cheat_resistant::new, visit);
    assert_eq!(verified(&family, 4).holds(), Some(true));
    assert!(caught(&family, 3, "termination").1.faults[0].starts_with("deadlock"));
}

#[test]
fn fast_without_its_clearing_trusts_stale_switches() {
    let family = mutant(fast::new, |rules, who, wish, been, board| {
        if std::mem::replace(been, true) { rules.visit(who, wish, been, board) } else { Act::Move }
    });
    let (_, replayed) = caught(&family, 3, "ballots-before-smoke");
    assert!(replayed.faults.contains(&"`ballots-before-smoke` is violated at step 2".into()), "{replayed:?}");
    assert!(caught(&family, 3, "plurality").1.faults.iter().any(|fault| fault.contains("`plurality`")));
}

#[test]
fn fast_with_ties_for_oneself_splits() {
    fn visit(rules: &Fast, who: usize, wish: u32, been: &mut bool, board: &mut Board) -> Act {
        let act = rules.visit(who, wish, been, board);
        let counts = tally(rules.cardinals(), board.intentions());
        match act {
            Act::Vote(pope) if counts[who] == counts[pope as usize] => Act::Vote(who as u32),
            Act::VoteAndSmoke(pope) if counts[who] == counts[pope as usize] => Act::VoteAndSmoke(who as u32),
            act => act,
        }
    }
    let family = mutant(fast::new, visit);
    assert_eq!(failed(&verified(&family, 3)), ["unanimity"]);
    let (failure, replayed) = caught(&family, 3, "unanimity");
    // Three clearings, three postings, and two more votes; on the six vectors with a three-way tie.
    assert_eq!(replayed.faults, ["`unanimity` is violated at step 8"]);
    assert_eq!(failure.vector_count, 6);
}

#[test]
fn a_second_ballot_is_caught() {
    let family =
        mutant(fast::new, |rules, who, wish, been, board| match rules.visit(who, wish, been, board) {
            Act::Idle => Act::Vote(wish),
            act => act,
        });
    assert_eq!(caught(&family, 2, "one-ballot-each").1.faults, ["`one-ballot-each` is violated at step 4"]);
}

#[test]
fn a_view_that_merges_states_with_different_timing_is_caught() {
    // The low half of a class is the round, or the bits sent or heard. This keeps only their parity.
    let family = blurred(two_switch::new, Rules::visit, |class| class & !0xffff_fffe);
    assert_eq!(failed(&verified(&family, 3)), ["view"]);
    let (failure, replayed) = caught(&family, 3, "view");
    assert!(failure.what.contains("equal views") && replayed.steps > 0, "{failure:?}");
    let Err(Error::Misbehaved { witness: Some(witness), .. }) = check_view(&family, 3, 1 << 20) else {
        panic!("the view passed");
    };
    assert_eq!(Some(*witness), failure.witness);
}

/// Each process counts to three, and the last to get there ends the run. The shared cell is never read.
fn counters() -> Toy {
    let toy = Toy::new(cells(1, 4), |_, count, _| *count = 3.min(*count + 1), |state| state.locals == [3, 3]);
    Toy { class: |_, count, _| count.into(), ..toy }
}

#[test]
fn false_reports_of_visits_and_signals_are_caught() {
    assert_eq!(verified(&counters().with_local_view(), 2).holds(), Some(true));
    assert_eq!(caught(&Toy { says_moved: |_| false, ..counters() }.family(), 2, "visits").1.steps, 1);
    assert_eq!(caught(&Toy { says_moved: |_| true, ..counters() }.family(), 2, "visits").1.steps, 4);
    assert_eq!(caught(&Toy { listens: 0b10, ..counters() }.family(), 2, "signals").1.steps, 1);
}

#[test]
fn a_local_view_may_not_follow_the_shared_memory() {
    let toy = Toy::new(cells(1, 1), |_, _, cell| cell[0] = 1, |state| state.shared == [1]);
    let toy = Toy { class: |_, _, cell| cell[0].into(), ..toy };
    assert_eq!(verified(&toy.with_shared_view(), 2).holds(), Some(true));
    assert!(caught(&toy.with_local_view(), 2, "view").0.what.contains("View::Local"));
}

#[test]
fn representatives_must_carry_each_views_weight() {
    let family = |weights: &[(u32, f64)]| {
        let weighted = |&(cell, weight)| (Start { intentions: vec![0, 0], switches: vec![cell] }, weight);
        let representatives = Some(weights.iter().map(weighted).collect());
        Toy { scene: |state| (state.shared[0] > 0).into(), representatives, ..counters() }.with_local_view()
    };
    assert!(check_view(&family(&[(0, 0.25), (2, 0.5), (3, 0.25)]), 2, 1000).unwrap());
    let wrong: [&[_]; 5] =
        [&[(0, 0.5), (1, 0.5)], &[(1, 0.75)], &[], &[(0, 0.25), (4, 0.75)], &[(0, 0.25), (1, f64::NAN)]];
    for weights in wrong {
        assert_eq!(failed(&verified(&family(weights), 2)), ["representatives"], "{weights:?}");
        assert!(matches!(check_view(&family(weights), 2, 1000), Err(Error::Misbehaved { .. })));
    }
}

#[test]
fn understated_private_memory_is_caught() {
    let declaring = |bits| verified(&Toy { private_bits: Some(bits), ..counters() }.family(), 2);
    assert_eq!((declaring(2).holds(), declaring(2).private_states), (Some(true), Some(vec![4, 4])));
    assert_eq!(failed(&declaring(1)), ["private-memory"]);
}
