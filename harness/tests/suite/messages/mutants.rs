//! Broken networks: each fault is found, said clearly and shown by a shortest run.

use super::{expectation, most};
use conclave::analysis::sample::{self, Plan};
use conclave::analysis::verify::{TERMINATION, verify};
use conclave::figures::Worst;
use conclave::protocols::classics::chang_roberts::{self, ChangRoberts};
use conclave::protocols::classics::peterson_ring::{self, PetersonRing};
use conclave::witness::{Shows, Witness, replay};
use conclave::{
    About, Delivery, Error, Family, Limits, Network, NetworkProperty, NodeStep, Property, Silent, Start,
    Topology,
};

type Receive<N> =
    fn(&mut <N as Network>::Local, &<N as Network>::Message, &mut NodeStep<<N as Network>::Message>);

/// A ring election with other links, another handler or other properties.
struct Mutant<N: Network> {
    original: N,
    topology: Topology,
    delivery: Delivery,
    receive: Receive<N>,
    properties: fn() -> Vec<NetworkProperty<Self>>,
}

impl<N: Network> Network for Mutant<N> {
    type Local = N::Local;
    type Message = N::Message;

    fn topology(&self) -> Topology {
        self.topology
    }

    fn delivery(&self) -> Delivery {
        self.delivery
    }

    fn identities(&self) -> bool {
        true
    }

    fn initial(&self, identity: Option<usize>, start: &mut Start) -> N::Local {
        self.original.initial(identity, start)
    }

    fn wake(&self, local: &mut N::Local, step: &mut NodeStep<N::Message>) {
        self.original.wake(local, step);
    }

    fn receive(&self, local: &mut N::Local, _: usize, message: &N::Message, step: &mut NodeStep<N::Message>) {
        (self.receive)(local, message, step);
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        (self.properties)()
    }
}

fn chang_roberts_on(topology: Topology, delivery: Delivery, receive: Receive<ChangRoberts>) -> Family {
    Family::network(About::new("mutant", ""), move |_, _| Mutant {
        original: ChangRoberts,
        topology,
        delivery,
        receive,
        properties: || {
            vec![Property::always("one-leader", |_, nodes, ()| {
                let leaders: Vec<_> =
                    nodes.iter().filter_map(|node: &chang_roberts::Node| node.leader).collect();
                leaders.windows(2).all(|pair| pair[0] == pair[1])
            })]
        },
    })
}

fn chang_roberts_with(receive: Receive<ChangRoberts>) -> Family {
    chang_roberts_on(Topology::Ring, Delivery::Fifo, receive)
}

/// The run that breaks a check, which must replay with a fault.
fn counterexample(family: &Family, n: usize, check: &str) -> Witness {
    let found = verify(family, n, Limits::DEFAULT, &Silent).unwrap();
    let witness = found.check(check).unwrap().failure().expect("it fails").witness.clone().unwrap();
    assert!(!replay(family.at(n).unwrap().as_ref(), &witness).unwrap().faults.is_empty());
    witness
}

/// Whether any run of at most `steps` steps breaks a property, by trying each on the real nodes.
fn fails_within(family: &Family, n: usize, steps: u64) -> bool {
    let protocol = family.at(n).unwrap();
    let mut scripts = vec![Vec::new()];
    while let Some(script) = scripts.pop() {
        // A script gives each choice in turn. Where it runs out, one longer script goes each way.
        let (mut used, mut open) = (0, None);
        let mut choose = |ways: u32| {
            used += 1;
            script.get(used - 1).copied().or_else(|| {
                open.get_or_insert(ways);
                None
            })
        };
        let mut machine = protocol.machine(&mut |_, fork| choose(fork.ways()).unwrap_or(0)).unwrap();
        for step in 1..=steps {
            let Some(link) = choose(if step == 1 { 1 } else { protocol.facts().actors as u32 }) else {
                break;
            };
            machine.act(link as usize, &mut |fork| choose(fork.ways()).unwrap_or(0)).unwrap();
            if !machine.changed() {
                break;
            } else if machine.unmet(machine.finished().unwrap()).unwrap() != 0 {
                return true;
            }
        }
        scripts.extend((0..open.unwrap_or(0)).map(|way| [&script[..], &[way]].concat()));
    }
    false
}

fn assert_shortest(family: &Family, n: usize, property: &str) {
    let steps = counterexample(family, n, property).schedule.steps();
    assert!(fails_within(family, n, steps) && !fails_within(family, n, steps - 1), "{steps} steps");
}

/// What `worst`, `expect` and `sample` each say of a protocol that they refuse.
fn refusals(family: &Family, n: usize) -> [Error; 3] {
    let sampled = sample::steps(family, n, &Plan::default(), &Silent);
    [most(family, n).unwrap_err(), expectation(family, n, "messages").unwrap_err(), sampled.unwrap_err()]
}

#[test]
fn peterson_needs_links_that_keep_their_order() {
    let on = |delivery| {
        Family::network(About::new("mutant", ""), move |_, _| Mutant {
            original: PetersonRing,
            topology: Topology::Ring,
            delivery,
            receive: |node, message, step| PetersonRing.receive(node, 1, message, step),
            properties: || {
                vec![Property::at_end("one-leader", |_, nodes, ()| {
                    nodes.count(&peterson_ring::Node::Leader) == 1
                })]
            },
        })
    };
    assert_eq!(verify(&on(Delivery::Fifo), 4, Limits::DEFAULT, &Silent).unwrap().holds(), Some(true));
    assert_shortest(&on(Delivery::Unordered), 3, "one-leader");
}

#[test]
fn passing_on_every_identity_elects_everybody() {
    let family = chang_roberts_with(|node, message, step| match *message {
        chang_roberts::Message::Candidate(other) if other != node.identity => step.send(0, *message),
        _ => ChangRoberts.receive(node, 1, message, step),
    });
    assert_shortest(&family, 3, "one-leader");
}

#[test]
fn a_leader_who_passes_on_his_announcement_never_lets_the_network_fall_quiet() {
    let family = chang_roberts_with(|node, message, step| match *message {
        chang_roberts::Message::Elected(_) => step.send(0, *message),
        _ => ChangRoberts.receive(node, 1, message, step),
    });
    // All wake, five candidates arrive at the fewest, and the announcement goes round.
    let witness = counterexample(&family, 3, TERMINATION);
    assert_eq!((&witness.shows, witness.schedule.steps()), (&Shows::Livelock { stem: 6 }, 9));
    let [worst, mean, sampled] = refusals(&family, 4).map(|error| error.to_string());
    assert!(worst.contains("never falls quiet") && mean.contains("never finish"), "{worst} {mean}");
    assert!(sampled.contains("never falls quiet"), "{sampled}");
    let Err(Error::Misbehaved { what, witness: Some(witness) }) = most(&family, 200) else { panic!() };
    assert!(what.contains("never falls quiet"));
    assert!(replay(family.at(200).unwrap().as_ref(), &witness).unwrap().faults[0].contains("livelock"));
}

#[test]
fn messages_that_pile_up_are_named() {
    let family = chang_roberts_with(|_, message, step| (0..2).for_each(|_| step.send(0, *message)));
    let stopped =
        verify(&family, 2, Limits { memory: 8, ..Limits::DEFAULT }, &Silent).unwrap().stopped.unwrap();
    assert!(stopped.contains("never fall quiet"), "{stopped}");
}

#[test]
fn a_missing_port_is_named_with_the_run_that_leads_to_it() {
    let family = chang_roberts_with(|node, message, step| match *message {
        chang_roberts::Message::Elected(_) => step.send(1, *message),
        _ => ChangRoberts.receive(node, 1, message, step),
    });
    let verified = verify(&family, 4, Limits::DEFAULT, &Silent).unwrap_err();
    for error in refusals(&family, 4).into_iter().chain([verified, most(&family, 100).unwrap_err()]) {
        let Error::Misbehaved { what, witness: Some(witness) } = error else { panic!("{error}") };
        let words =
            "`receive` sent a message on port 1, which leads nowhere. This node can send only on port 0";
        let replayed = replay(family.at(witness.n).unwrap().as_ref(), &witness).unwrap_err().to_string();
        assert!(what.contains(words) && replayed.contains(words), "{what}");
    }
}

#[test]
fn a_loop_that_starves_a_message_is_no_livelock() {
    use chang_roberts::Message::Candidate;
    for delivery in [Delivery::Fifo, Delivery::Unordered] {
        // Identity 0 bounces between its owner and the next node, until identity 2 comes to its owner.
        let family = chang_roberts_on(Topology::TwoWayRing, delivery, |node, &message, step| {
            match (node.identity, message) {
                (0, Candidate(0)) if node.leader.is_none() => step.send(0, message),
                (0, Candidate(2)) => node.leader = Some(2),
                (0, _) | (_, Candidate(1)) => {}
                (_, Candidate(0)) => step.send(1, message),
                _ => step.send(0, message),
            }
        });
        assert_eq!(verify(&family, 3, Limits::DEFAULT, &Silent).unwrap().holds(), Some(true));
        assert_eq!(most(&family, 3).unwrap(), Worst::Unbounded);
        let protocol = family.at(3).unwrap();
        let found = conclave::analysis::worst::most(
            &family,
            3,
            None,
            conclave::Measure::Counter(0),
            Limits::SWEEP,
            &Silent,
        );
        let cycle = found.unwrap().witness().unwrap();
        let livelock = Witness { shows: Shows::Livelock { stem: cycle.shows.stem().unwrap() }, ..cycle };
        assert!(replay(protocol.as_ref(), &livelock).unwrap_err().to_string().contains("never arrives"));
        // With no node 2, nothing stops it, and the loop that shows so lets every message arrive.
        assert!(matches!(counterexample(&family, 2, TERMINATION).shows, Shows::Livelock { .. }));
    }
}
