//! Broken protocols, each of which must be caught with a run that replays.

use super::{caught, failed, verified};
use conclave::protocols::bits::{self, Bits};
use conclave::protocols::cheat_resistant::{self, ByBit};
use conclave::protocols::election::{Act, Choice, Election, Rules};
use conclave::protocols::fast;
use conclave::protocols::handshake::{Handshake, Memory, Phase, Signal};
use conclave::protocols::two_switch::{self, ByCandidate, Count};
use conclave::{About, Family, Payload, Start, Step};

type Mutation<R> =
    fn(&R, &Payload<u32>, &mut <R as Rules>::Memory, &mut <R as Rules>::Switches, &mut Step) -> Act;

/// Rules with another step function.
struct Mutant<R: Rules>(R, Mutation<R>);

impl<R: Rules> Rules for Mutant<R> {
    type Switches = R::Switches;
    type Memory = R::Memory;

    fn cardinals(&self) -> usize {
        self.0.cardinals()
    }

    fn switch_count(&self) -> usize {
        self.0.switch_count()
    }

    fn switches(&self, start: &mut Start) -> R::Switches {
        self.0.switches(start)
    }

    fn memory(&self, who: usize) -> R::Memory {
        self.0.memory(who)
    }

    fn visit(
        &self,
        wish: &Payload<u32>,
        memory: &mut R::Memory,
        switches: &mut R::Switches,
        step: &mut Step,
    ) -> Act {
        self.1(&self.0, wish, memory, switches, step)
    }

    fn wipe(&self, memory: &mut R::Memory) {
        self.0.wipe(memory);
    }
}

fn mutant<R: Rules>(build: fn(usize) -> Election<R>, mutation: Mutation<R>) -> Family {
    Family::new(About::new("mutant", ""), move |n| Election(Mutant(build(n).0, mutation)))
}

#[test]
fn counters_of_log_n_bits_never_reach_n() {
    fn visit(
        rules: &Handshake<ByCandidate>,
        wish: &Payload<u32>,
        memory: &mut Memory<Count>,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        let (before, n) = (memory.phase, rules.cardinals());
        let act = rules.visit(wish, memory, switches, step);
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
    assert!(failure.what.contains("include everybody"));
}

#[test]
fn an_acknowledgement_that_is_not_reset_deadlocks() {
    let family = mutant(two_switch::new, |rules, wish, memory, switches, step| {
        let (was_asked, seen) = (memory.phase == Phase::Asked, switches.clone());
        let act = rules.visit(wish, memory, switches, step);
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
        wish: &Payload<u32>,
        memory: &mut Memory<Bits>,
        switches: &mut Signal,
        step: &mut Step,
    ) -> Act {
        let is_voting =
            matches!(memory.phase, Phase::Waiting | Phase::Receiving { .. } | Phase::Sending { .. });
        let is_swapped = is_voting && Signal::waiting(rules.cardinals() as u32) != rules.free();
        let swap = |signal| match signal {
            Signal::A if is_swapped => Signal::B,
            Signal::B if is_swapped => Signal::A,
            other => other,
        };
        let mut seen = swap(switches.clone());
        let act = rules.visit(wish, memory, &mut seen, step);
        *switches = swap(seen);
        act
    }
    let family = mutant(cheat_resistant::new, visit);
    assert_eq!(verified(&family, 4).holds(), Some(true));
    assert!(caught(&family, 3, "termination").1.faults[0].starts_with("deadlock"));
}

#[test]
fn a_cardinal_who_trusts_the_switches_as_found_raises_the_smoke_too_soon() {
    let family = mutant(two_switch::new, |rules, wish, memory, switches, step| match memory.phase {
        Phase::Opening if *switches == Signal::B => Act::vote(wish.map(|&wish| Choice::For(wish)), true),
        _ => rules.visit(wish, memory, switches, step),
    });
    assert_eq!(failed(&verified(&family, 3)), ["plurality", "ballots-before-smoke"]);
    assert!(caught(&family, 3, "plurality").1.faults.contains(&"`plurality` is violated at step 1".into()));
}

#[test]
fn a_last_voter_who_pleases_himself_splits() {
    let family =
        mutant(fast::new, |rules, wish, memory, board, step| match rules.visit(wish, memory, board, step) {
            Act::VoteAndSmoke(_) => Act::VoteAndSmoke(wish.map(|&wish| Choice::For(wish))),
            act => act,
        });
    assert_eq!(failed(&verified(&family, 2)), ["unanimity"]);
    // Three clearings, three postings, and two more votes.
    assert_eq!(caught(&family, 3, "unanimity").1.faults[0], "`unanimity` is violated at step 8");
}

#[test]
fn a_second_ballot_is_caught() {
    let family = mutant(fast::new, |rules, wish, memory, board, step| {
        let (before, act) = (memory.clone(), rules.visit(wish, memory, board, step));
        if act == Act::Pass && before == *memory {
            Act::Vote(wish.map(|&wish| Choice::For(wish)))
        } else {
            act
        }
    });
    assert_eq!(caught(&family, 2, "one-ballot-each").1.faults, ["`one-ballot-each` is violated at step 4"]);
}
