//! The protocols in a plain loop, with their payloads kept and erased.

use conclave_model::host::{self, Fork};
use conclave_model::{Census, Protocol, Setting, Start, Step, When};
use conclave_protocols::classics::shared_coin;
use conclave_protocols::own::{serial, tally, window};
use conclave_protocols::{cheat_resistant, fast, two_switch};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// The same numbers for the same seed.
fn draws(seed: u64) -> impl FnMut(u32) -> u32 {
    let mut turn = 0;
    move |ways| {
        turn += 1;
        (BuildHasherDefault::<DefaultHasher>::new().hash_one((seed, turn)) % u64::from(ways)) as u32
    }
}

/// The phase of each step of one seeded run, and the names of the conditions that are false at its end.
fn run<P: Protocol>(protocol: &P, n: usize, seed: u64, erasing: bool) -> (Vec<usize>, Vec<&'static str>) {
    let (mut input, mut payload, mut schedule) = (draws(seed), draws(seed + 1000), draws(seed + 2000));
    let mut chooser = |fork: Fork| match fork {
        Fork::Read(_) => panic!("an honest run reads no payload"),
        Fork::Payload(ways) => payload(ways),
        _ => input(fork.ways()),
    };
    let whole = || {
        let mut start = Start::new(&mut chooser, true);
        let mut locals: Vec<_> = (0..n).map(|who| protocol.initial(who, &mut start)).collect();
        let (mut shared, mut phases) = (protocol.initial_shared(&mut start), Vec::new());
        while !protocol.finished(&Census::of(&locals), &shared) {
            phases.push(protocol.phase(&Census::of(&locals), &shared));
            let (who, mut step) = (schedule(n as u32) as usize, Step::new(&mut chooser, &[], &mut []));
            protocol.visit(&mut locals[who], &mut shared, &mut step);
            (0..n)
                .filter(|&other| step.wipes && other != who)
                .for_each(|other| protocol.wipe(&mut locals[other]));
        }
        let judged =
            protocol.properties().into_iter().filter(|property| !erasing || property.when == When::Always);
        let failed = judged.filter(|property| !(property.holds)(protocol, &Census::of(&locals), &shared));
        (phases, failed.map(|property| property.name).collect())
    };
    host::call(erasing, whole).expect("nothing looks inside an erased payload")
}

fn elects_and_takes_as_long_when_erased<P: Protocol>(new: impl Fn(usize) -> P) {
    for (n, seed) in [2, 3, 4, 5, 8, 13].into_iter().flat_map(|n| (0..8).map(move |seed| (n, seed))) {
        let real = run(&new(n), n, seed, false);
        assert_eq!(real.1, [""; 0], "n = {n}, seed {seed}");
        assert!(real.0.is_sorted() && real.0.last() == Some(&(new(n).phases().len() - 1)));
        assert_eq!(real, run(&new(n), n, seed, true), "n = {n}, seed {seed}");
    }
}

#[test]
fn every_election_is_right_and_its_timing_ignores_the_payloads() {
    elects_and_takes_as_long_when_erased(two_switch::new);
    elects_and_takes_as_long_when_erased(cheat_resistant::new);
    elects_and_takes_as_long_when_erased(fast::new);
    elects_and_takes_as_long_when_erased(tally::new);
    elects_and_takes_as_long_when_erased(serial::new);
    (1..5).for_each(|passes| elects_and_takes_as_long_when_erased(|n| window::with_passes(n, passes)));
}

#[test]
fn the_shared_coin_sometimes_splits_and_mostly_does_not() {
    let mut setting = Setting::new(shared_coin::ABOUT.parameters);
    setting.set("k", 1.0).unwrap();
    let coin = shared_coin::new(2, &setting);
    let splits = (0..1000).filter(|&seed| run(&coin, 2, seed, false).1.is_empty()).count();
    assert!((1..200).contains(&splits), "{splits}");
}
