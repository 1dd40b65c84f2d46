//! `verify` against plain fixed points over real states, and on protocols whose answers are known.

use crate::naive::{Naive, Way};
use crate::random::{ALL, Drawn};
use conclave_engine::verify::*;
use conclave_engine::witness::replay;
use conclave_engine::{Error, Family, Limits, Silent};
use conclave_model::host::Fork;
use conclave_model::{
    About, Census, Delivery, Network, NodeStep, Payload, Property, Protocol, Start, Step, Topology,
};
use std::collections::{HashMap, HashSet};

pub(crate) const ENDINGS: [&str; 3] = [TERMINATION, ALMOST_SURE_TERMINATION, UNIFORM_TERMINATION];

/// The steps from a start to each state.
pub(crate) fn distances(naive: &Naive) -> Vec<u64> {
    let mut distances = vec![u64::MAX; naive.states.len()];
    naive.starts.iter().for_each(|start| distances[start.0] = 0);
    for (state, held) in naive.states.iter().enumerate() {
        for way in held.visits.iter().flatten() {
            distances[way.target] = distances[way.target].min(distances[state] + 1);
        }
    }
    distances
}

/// The targets of the ways that an actor can be made to go with no risk of leaving `inside`.
fn safe(ways: &[&Way], depth: usize, inside: &[bool], is_chosen: fn(Fork) -> bool) -> Vec<usize> {
    let Some(&(fork, _)) = ways[0].picks.get(depth) else {
        return [ways[0].target].into_iter().filter(|&target| inside[target]).collect();
    };
    let after = |pick| ways.iter().copied().filter(|way| way.picks[depth].1 == pick).collect::<Vec<_>>();
    let parts: Vec<_> =
        (0..fork.ways()).map(|pick| safe(&after(pick), depth + 1, inside, is_chosen)).collect();
    if is_chosen(fork) || parts.iter().all(|part| !part.is_empty()) { parts.concat() } else { Vec::new() }
}

/// For each of the `ENDINGS`, the states from which a run can be kept from ending for certain: the
/// largest set in which every actor can always be brought to act (Emerson and Lei).
pub(crate) fn doomed(naive: &Naive) -> [Vec<bool>; 3] {
    let rules: [fn(Fork) -> bool; 3] = [|_| true, |fork| matches!(fork, Fork::Either(_)), |_| false];
    [0, 1, 2].map(|ending| {
        let mut inside: Vec<bool> = naive.states.iter().map(|state| !state.finished).collect();
        loop {
            let of = |ways: &Vec<Way>| safe(&ways.iter().collect::<Vec<_>>(), 0, &inside, rules[ending]);
            let exits: Vec<Vec<_>> =
                naive.states.iter().map(|state| state.visits.iter().map(of).collect()).collect();
            let mut next = inside.clone();
            for actor in 0..exits.iter().map(Vec::len).max().unwrap_or(0) {
                let mut acts: Vec<_> = exits
                    .iter()
                    .map(|exits| exits.get(actor).is_some_and(|exits| !exits.is_empty()))
                    .collect();
                // `uniform` cannot wait for a better moment.
                while ending < 2
                    && (0..acts.len()).rev().fold(false, |grew, state| {
                        let grows = !acts[state] && exits[state].iter().flatten().any(|&target| acts[target]);
                        acts[state] |= grows;
                        grew | grows
                    })
                {}
                next.iter_mut().zip(acts).for_each(|(stays, acts)| *stays &= acts);
            }
            if next == std::mem::replace(&mut inside, next.clone()) {
                return inside;
            }
        }
    })
}

/// A drawn protocol, with a property about its payloads as well.
struct Judged(Drawn);

impl Protocol for Judged {
    type Shared = <Drawn as Protocol>::Shared;
    type Local = <Drawn as Protocol>::Local;

    fn initial(&self, who: usize, start: &mut Start) -> Self::Local {
        self.0.initial(who, start)
    }

    fn initial_shared(&self, start: &mut Start) -> Self::Shared {
        self.0.initial_shared(start)
    }

    fn visit(&self, local: &mut Self::Local, shared: &mut Self::Shared, step: &mut Step) {
        self.0.visit(local, shared, step);
    }

    fn finished(&self, locals: &Census<Self::Local>, shared: &Self::Shared) -> bool {
        self.0.finished(locals, shared)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let judged = self.0.properties().into_iter().take(2 + self.0.seed as usize % 2).map(|property| {
            let holds = move |judged: &Self, locals: &Census<_>, shared: &_| {
                (property.holds)(&judged.0, locals, shared)
            };
            if property.name == "calm" {
                Property::always("calm", holds)
            } else {
                Property::at_end(property.name, holds)
            }
        });
        judged.collect()
    }

    fn counters(&self) -> &'static [&'static str] {
        self.0.counters()
    }

    fn wipe(&self, local: &mut Self::Local) {
        self.0.wipe(local);
    }
}

#[test]
fn verdicts_and_shortest_runs_are_those_of_the_real_states() {
    let mut seen = HashMap::new();
    for seed in 0..600 {
        let (drawn, n) = (Drawn::new(seed, ALL), 2 + usize::from(seed % 5 == 0));
        let (naive, family) =
            (Naive::new(&Judged(drawn), n), Family::new(About::new("drawn", ""), move |_| Judged(drawn)));
        let (distances, doomed, protocol) = (distances(&naive), doomed(&naive), family.at(n).unwrap());
        // Too little work for the groups of inputs, which are then chosen lazily.
        let lazy = verify(&family, n, Limits { states: 4, ..Limits::DEFAULT }, &Silent);
        let searches = [
            verify(&family, n, Limits::DEFAULT, &Silent),
            verify_each_input(&family, n, Limits::DEFAULT, &Silent),
        ];
        for (search, found) in searches.into_iter().map(Result::unwrap).chain(lazy).enumerate() {
            for (index, check) in
                found.checks.iter().enumerate().filter(|(_, check)| search < 2 || check.holds().is_some())
            {
                let ending = ENDINGS.iter().position(|&name| name == check.name);
                let is_faulty = |state: usize| {
                    ending.map_or(naive.states[state].unmet >> index & 1 == 1, |ending| doomed[ending][state])
                };
                let nearest = (0..distances.len())
                    .filter(|&state| is_faulty(state))
                    .map(|state| distances[state])
                    .min();
                assert_eq!(check.holds(), Some(nearest.is_none()), "{drawn:?} {search} {}", check.name);
                let Some(witness) = check.failure().map(|failure| failure.witness.as_ref().unwrap()) else {
                    continue;
                };
                let faults = replay(protocol.as_ref(), witness).unwrap().faults.concat();
                assert!(
                    faults.contains(if ending.is_some() { "lock" } else { check.name }),
                    "{drawn:?} {witness:?}"
                );
                assert!(
                    search == 2 || ending.is_some() || Some(witness.schedule.steps()) == nearest,
                    "{drawn:?}"
                );
            }
            *seen.entry((search, ENDINGS.map(|name| found.check(name).unwrap().holds()))).or_insert(0) += 1;
        }
    }
    for (search, failures) in (0..3).flat_map(|search| (0..=3).map(move |failures| (search, failures))) {
        assert!(seen.contains_key(&(search, [0, 1, 2].map(|ending| Some(ending >= failures)))), "{seen:?}");
    }
}

/// Locals and a shared memory of numbers. Its one property is `safe`.
#[derive(Clone, Copy)]
struct Toy {
    initial: fn(usize, &mut Start) -> u32,
    visit: fn(&mut u32, &mut Vec<u32>, &mut Step),
    finished: fn(&Census<u32>, &[u32]) -> bool,
    safe: fn(&[u32]) -> bool,
    private_bits: Option<u64>,
}

const TOY: Toy = Toy {
    initial: |_, _| 0,
    visit: |_, _, _| {},
    finished: |_, _| false,
    safe: |_| true,
    private_bits: None,
};

impl Protocol for Toy {
    type Shared = Vec<u32>;
    type Local = u32;

    fn initial(&self, who: usize, start: &mut Start) -> u32 {
        (self.initial)(who, start)
    }

    fn initial_shared(&self, _: &mut Start) -> Vec<u32> {
        vec![0]
    }

    fn visit(&self, local: &mut u32, shared: &mut Vec<u32>, step: &mut Step) {
        (self.visit)(local, shared, step);
    }

    fn finished(&self, locals: &Census<u32>, shared: &Vec<u32>) -> bool {
        (self.finished)(locals, shared)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("safe", |toy, _, shared| (toy.safe)(shared))]
    }

    fn private_bits(&self) -> Option<u64> {
        self.private_bits
    }
}

impl Toy {
    fn family(self) -> Family {
        Family::new(About::new("toy", ""), move |_| self)
    }

    fn verified(self, n: usize) -> Verification {
        verify(&self.family(), n, Limits::DEFAULT, &Silent).unwrap()
    }

    fn endings(self, n: usize) -> ([bool; 3], Option<bool>) {
        let found = self.verified(n);
        (ENDINGS.map(|name| found.check(name).unwrap().holds().unwrap()), found.holds())
    }

    fn faults(self, n: usize) -> Vec<String> {
        replay(self.family().at(n).unwrap().as_ref(), self.verified(n).witness().unwrap()).unwrap().faults
    }
}

#[test]
fn a_cycle_is_a_livelock_only_if_it_starves_nobody() {
    // Process 0 spins between 2 and 3, until another has come.
    let visit = |local: &mut u32, _: &mut Vec<u32>, _: &mut Step| *local = [1, 1, 3, 2][*local as usize];
    let spinner = Toy {
        initial: |who, _| if who == 0 { 2 } else { 0 },
        visit,
        finished: |locals, _| locals.contains(&1),
        ..TOY
    };
    assert_eq!(spinner.endings(3), ([true; 3], Some(true)));
    // Every state has a process whose visit would end the run, but it need not be the same one.
    let visit = |local: &mut u32, token: &mut Vec<u32>, _: &mut Step| {
        (*local, token[0]) = if *local == token[0] { (1 - *local, 1 - token[0]) } else { (2, 2) };
    };
    let relay = Toy { initial: |who, _| u32::from(who > 1), visit, finished: |_, token| token == [2], ..TOY };
    assert_eq!(relay.endings(5), ([false, false, true], Some(false)));
    assert!(relay.faults(5)[0].starts_with("livelock"));
}

#[test]
fn coins_need_only_end_a_run_with_probability_1_but_choices_are_the_schedulers() {
    let until_heads = Toy { finished: |_, heads| heads == [1], ..TOY };
    let flips = Toy { visit: |_, heads, step| heads[0] = step.flip(0.5).into(), ..until_heads };
    assert_eq!(flips.endings(2), ([false, true, true], Some(true)));
    let chooses = Toy { visit: |_, heads, step| heads[0] = step.either(0..2), ..until_heads };
    assert_eq!(chooses.endings(2), ([false, false, true], Some(false)));
    let guesses =
        Toy { visit: |_, heads, step| heads[0] = step.either(0..2) ^ step.choose(0..2), ..until_heads };
    assert_eq!(guesses.endings(2), ([false, true, true], Some(true)));
    let answers =
        Toy { visit: |_, heads, step| heads[0] = step.choose(0..2) ^ step.either(0..2), ..until_heads };
    assert_eq!(answers.endings(2), ([false, false, true], Some(false)));
    assert_eq!(until_heads.faults(2), ["deadlock: nobody can move after step 0"]);
}

#[test]
fn inputs_that_are_read_once_are_chosen_lazily() {
    let visit = |bid: &mut u32, most: &mut Vec<u32>, _: &mut Step| most[0] = most[0].max(std::mem::take(bid));
    let initial = |_, start: &mut Start| start.choose(1..200);
    let auction = Toy {
        initial,
        visit,
        finished: |bids, _| bids.all(|&bid| bid == 0),
        safe: |most| most != [77],
        ..TOY
    };
    assert_eq!((auction.verified(8).states, auction.verified(8).stopped), (1 + 8 * 199, None));
    assert_eq!(auction.faults(8), ["`safe` is violated at step 1"]);
}

#[test]
fn an_endless_search_is_undecided_but_keeps_what_it_found() {
    let counter = Toy { visit: |_, count, _| count[0] += 1, ..TOY };
    let limited = |toy: Toy, limits| verify(&toy.family(), 2, limits, &Silent).unwrap();
    let limits = Limits { states: 10_000, ..Limits::DEFAULT };
    let found = limited(counter, limits);
    assert!(
        found.checks.iter().all(|check| check.holds().is_none())
            && found.stopped.unwrap().contains("--max-states")
    );
    let found = limited(Toy { safe: |count| count != [999], ..counter }, limits);
    assert_eq!((found.holds(), found.witness().unwrap().schedule.steps()), (Some(false), 999));
    let found =
        limited(Toy { visit: |_, log, _| log.push(0), ..TOY }, Limits { memory: 4, ..Limits::DEFAULT });
    assert!(found.stopped.unwrap().contains("the shared memory keeps taking new values"));
}

#[test]
fn a_panic_comes_with_its_run() {
    let toy = Toy { visit: |_, count, _| count[0] = [1, 2][count[0] as usize], ..TOY };
    let Err(Error::Misbehaved { what, witness }) = verify(&toy.family(), 2, Limits::DEFAULT, &Silent) else {
        panic!()
    };
    assert!(what.contains("`visit` panicked") && witness.unwrap().schedule.steps() == 3);
}

#[test]
fn private_memory_is_counted_for_each_process_and_input() {
    // Each posts its input and forgets it, and may then copy the largest so far. So it never learns a smaller one.
    let visit = |local: &mut u32, most: &mut Vec<u32>, _: &mut Step| match *local {
        ..10 => (most[0], *local) = (most[0].max(*local), 10),
        10 => *local = 20 + most[0],
        _ => {}
    };
    let initial = |who, start: &mut Start| if who == 0 { 5 } else { start.choose(0..7) };
    let toy = Toy { initial, visit, private_bits: Some(3), ..TOY };
    assert_eq!(toy.verified(3).private_states, Some(vec![4, 9, 9]));
    let failure = toy.verified(3).check(PRIVATE_MEMORY).unwrap().failure().unwrap().what.clone();
    assert_eq!(failure, "process 1 reaches 9 private states, which need 4 bits, not the 3 declared");
}

#[test]
fn every_faulty_input_is_counted_once_on_any_number_of_threads() {
    let visit = |input: &mut u32, sum: &mut Vec<u32>, _: &mut Step| sum[0] += std::mem::take(input);
    let initial = |who: usize, start: &mut Start| start.choose(0..if who < 2 { 3 } else { 6 });
    let family = Toy {
        initial,
        visit,
        finished: |inputs, _| inputs.all(|&input| input == 0),
        safe: |sum| sum[0] < 20,
        ..TOY
    }
    .family();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let limited =
            |states| verify_each_input(&family, 7, Limits { states, ..Limits::DEFAULT }, &Silent).unwrap();
        let whole = pool.install(|| limited(u64::MAX));
        [pool.install(|| limited(whole.states * 9 / 10)), whole]
    };
    let [cut, whole] = on(1);
    assert!([cut.clone(), whole.clone()] == on(5));
    assert!(cut.stopped.unwrap().contains("different inputs done"));
    let sum = |vector: u32| {
        vector % 3 + vector / 3 % 3 + (0..5).map(|place| vector / 9 / 6_u32.pow(place) % 6).sum::<u32>()
    };
    let (failure, all) = (whole.checks[0].failure().unwrap(), 9 * 6_u32.pow(5));
    assert_eq!(
        (failure.share * f64::from(all)).round() as usize,
        (0..all).filter(|&vector| sum(vector) >= 20).count()
    );
    assert_eq!(failure.vectors.iter().collect::<HashSet<_>>().len(), failure.vectors.len());
    assert_eq!(failure.witness.as_ref().unwrap().schedule.steps(), 4);
}

/// Nobody ever finishes, but each visit changes a payload.
struct Churn;

impl Protocol for Churn {
    type Shared = Payload<u8>;
    type Local = ();

    fn initial(&self, _: usize, _: &mut Start) {}

    fn initial_shared(&self, _: &mut Start) -> Payload<u8> {
        Payload::new(0)
    }

    fn visit(&self, (): &mut (), count: &mut Payload<u8>, _: &mut Step) {
        count.update(|count| *count = (*count + 1) % 11);
    }

    fn finished(&self, _: &Census<()>, _: &Payload<u8>) -> bool {
        false
    }
}

#[test]
fn a_livelock_in_the_payloads_alone_is_no_deadlock() {
    let family = Family::new(About::new("churn", ""), |_| Churn);
    let found = verify(&family, 2, Limits::DEFAULT, &Silent).unwrap();
    assert!(
        replay(family.at(2).unwrap().as_ref(), found.witness().unwrap()).unwrap().faults[0]
            .starts_with("livelock")
    );
}

/// A token goes round for ever. Whoever gets a stop, which travels the other way, swallows it from then on.
struct Chase(Delivery, bool);

impl Network for Chase {
    /// Whether it leads, and whether it is stopped.
    type Local = (bool, bool);
    /// Whether it is the stop.
    type Message = bool;

    fn topology(&self) -> Topology {
        Topology::TwoWayRing
    }

    fn delivery(&self) -> Delivery {
        self.0
    }

    fn identities(&self) -> bool {
        true
    }

    fn initial(&self, identity: Option<usize>, _: &mut Start) -> (bool, bool) {
        (identity == Some(0), false)
    }

    fn wake(&self, &mut (leads, _): &mut (bool, bool), step: &mut NodeStep<bool>) {
        (0..2).filter(|_| leads).for_each(|port| step.send(port, port == 1));
    }

    fn receive(&self, (_, is_stopped): &mut (bool, bool), _: usize, &stop: &bool, step: &mut NodeStep<bool>) {
        *is_stopped |= stop && self.1;
        if !stop && !*is_stopped {
            step.send(0, false);
        }
    }
}

#[test]
fn a_network_must_fall_quiet_only_if_no_message_is_starved() {
    for (delivery, heeds) in
        [Delivery::Fifo, Delivery::Unordered].into_iter().flat_map(|way| [(way, true), (way, false)])
    {
        let family = Family::network(About::new("chase", ""), move |_, _| Chase(delivery, heeds));
        let found = verify(&family, 4, Limits::DEFAULT, &Silent).unwrap();
        assert_eq!(found.holds(), Some(heeds));
        let faults = found.witness().map(|run| replay(family.at(4).unwrap().as_ref(), run).unwrap().faults);
        assert!(faults.is_none_or(|faults| faults[0].starts_with("livelock")));
    }
}

#[test]
fn groups_that_fit_only_one_at_a_time_change_no_result() {
    let visit = |input: &mut u32, log: &mut Vec<u32>, _: &mut Step| {
        let input = std::mem::take(input);
        log.extend((0..2000).map(|_| input).filter(|&input| input > 0));
    };
    let toy =
        Toy { initial: |_, start| start.choose(1..30), visit, finished: |_, log| log.len() > 4000, ..TOY };
    let within =
        |memory| verify_each_input(&toy.family(), 2, Limits { memory, ..Limits::DEFAULT }, &Silent).unwrap();
    assert_eq!((within(2), within(2).holds()), (within(1024), Some(true)));
}
