//! Drawn networks against a recursion over their real states, which knows no reduction.

use crate::naive::ways;
use conclave_engine::expect::{self, Question};
use conclave_engine::figures::Worst;
use conclave_engine::sample::{Given, Plain, Plan, Sampler, Until};
use conclave_engine::schedule::Scheduler;
use conclave_engine::system::Measure;
use conclave_engine::witness::{Witness, replay};
use conclave_engine::{Error, Family, Limits, Silent, verify, worst};
use conclave_model::host::{Chooser, Fork};
use conclave_model::{
    About, Census, Delivery, Finished, Inbox, Network, NetworkProperty, NodeStep, Payload, Start, Step,
    Topology,
};
use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

const TOPOLOGIES: [Topology; 6] = [
    Topology::Ring,
    Topology::Ring,
    Topology::TwoWayRing,
    Topology::Complete,
    Topology::Star,
    Topology::Broadcast,
];

/// A network whose handlers are tables drawn from a seed. Each node can act only twice, so runs end.
#[derive(Clone, Copy)]
struct Drawn {
    seed: u64,
    n: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    value: u8,
    fuel: u8,
    secret: Payload<u8>,
}

/// All of its values have one hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Word(u8);

impl Hash for Word {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Drawn {
    fn draw(&self, what: impl Hash, ways: u64) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((self.seed, what)) % ways
    }

    fn has(&self, feature: &str) -> bool {
        self.draw(feature, 3) == 0
    }

    fn act(&self, node: &mut Node, heard: u64, step: &mut NodeStep<Word>) {
        if node.fuel == 0 {
            if self.has("late payloads") {
                node.secret.update(|secret| *secret = 1);
            }
            return;
        }
        let way = match self.draw((node.value, node.fuel, heard), 6) {
            0 if self.has("coins") || self.has("biased coins") => step.flip(0.3).into(),
            1 if self.has("draws") => step.choose(0..3),
            2 if self.has("choices") => step.either(0..2),
            3 if self.has("reads") => step.read(&node.secret, 0..2),
            _ => 0,
        };
        let key = (node.value, node.fuel, heard, way);
        step.count("marks", self.draw(("marks", key), 3));
        node.secret.update(|secret| *secret ^= self.draw(("secret", key), 2) as u8);
        (node.value, node.fuel) = (self.draw(("value", key), 3) as u8, node.fuel - 1);
        for nth in 0..[0, 1, 1, 2][self.draw(("sends", key), 4) as usize] {
            let word = Word(self.draw(("word", key, nth), 2) as u8);
            match self.topology() {
                Topology::Ring => step.send(0, word),
                Topology::TwoWayRing => step.send(self.draw(("port", key, nth), 2) as usize, word),
                Topology::Complete => {
                    step.send(self.draw(("port", key, nth), self.n as u64 - 1) as usize, word)
                }
                Topology::Star | Topology::Broadcast => step.broadcast(word),
            }
        }
    }

    fn is_special(&self, nodes: &Census<Node>) -> bool {
        match self.topology() != Topology::Broadcast && self.has("positions") {
            true => nodes.by_position()[0].value > nodes.by_position()[1].value,
            false => nodes.count_where(|node| node.value == 1) == 1,
        }
    }
}

impl Network for Drawn {
    type Local = Node;
    type Message = Word;

    fn topology(&self) -> Topology {
        TOPOLOGIES[self.draw("topology", 6) as usize]
    }

    fn delivery(&self) -> Delivery {
        let any =
            [Delivery::Fifo, Delivery::Unordered, Delivery::Synchronous][self.draw("delivery", 3) as usize];
        if self.topology() == Topology::Broadcast { Delivery::Synchronous } else { any }
    }

    fn identities(&self) -> bool {
        self.has("identities")
    }

    fn initial(&self, identity: Option<usize>, start: &mut Start) -> Node {
        let input = if self.has("inputs") { start.choose(0..2) } else { 0 };
        Node { value: identity.unwrap_or(0) as u8 + input, fuel: 2, secret: Payload::new(input) }
    }

    fn wake(&self, node: &mut Node, step: &mut NodeStep<Word>) {
        self.act(node, u64::MAX, step);
    }

    fn receive(&self, node: &mut Node, port: usize, word: &Word, step: &mut NodeStep<Word>) {
        self.act(node, self.draw((port, word.0), 99), step);
    }

    fn round(&self, node: &mut Node, inbox: &Inbox<Word>, step: &mut NodeStep<Word>) {
        let heard = match self.topology() {
            Topology::Broadcast => self.draw([0, 1].map(|word| inbox.count(&Word(word))), 99),
            _ => self.draw(inbox.iter().map(|(port, word)| (port, word.0)).collect::<Vec<_>>(), 99),
        };
        self.act(node, heard, step);
    }

    fn finished(&self) -> Option<Finished<Self>> {
        let ends: Finished<Self> = |drawn, nodes| drawn.is_special(nodes) || nodes.all(|node| node.fuel == 0);
        self.has("an end").then_some(ends)
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![
            NetworkProperty::<Self>::outcome("special", |drawn, nodes, ()| drawn.is_special(nodes)),
            NetworkProperty::<Self>::outcome("secret", |_, nodes, ()| {
                nodes.any(|node| *node.secret.value() == 1)
            }),
        ]
    }

    fn counters(&self) -> &'static [&'static str] {
        &["marks"]
    }
}

/// The nodes, and the words on their way to each node and port. A broadcast comes on its sender's number.
type State = (Vec<Node>, BTreeMap<(usize, usize), Vec<u8>>);
/// The most, and the means under `uniform`, `adversary` and `ally`. `None` if a run can deadlock.
type Values = Option<[f64; 4]>;

struct Recursion<'a> {
    network: Drawn,
    unit: &'a str,
    known: HashMap<State, Values>,
}

impl Recursion<'_> {
    /// Lets `who` act, and gives what that adds to the measure.
    fn act(
        &self,
        state: &mut State,
        who: usize,
        chooser: &mut Chooser,
        act: impl Fn(&mut Node, &mut NodeStep<Word>),
    ) -> u64 {
        let (n, mut sent, mut marks) = (self.network.n, Vec::new(), [0]);
        let ends: Vec<_> = match self.network.topology() {
            Topology::Ring => vec![((who + 1) % n, 1)],
            Topology::TwoWayRing => vec![((who + 1) % n, 1), ((who + n - 1) % n, 0)],
            Topology::Complete => (1..n).map(|hops| ((who + hops) % n, n - hops - 1)).collect(),
            Topology::Star if who == n => (0..n).map(|leaf| (leaf, 0)).collect(),
            Topology::Star => vec![(n, who)],
            Topology::Broadcast => (0..n).filter(|&other| other != who).map(|other| (other, who)).collect(),
        };
        act(
            &mut state.0[who],
            &mut NodeStep::new(Step::new(chooser, &["marks"], &mut marks), ends.len(), &mut sent),
        );
        sent.iter().for_each(|&(port, word)| state.1.entry(ends[port as usize]).or_default().push(word.0));
        [("messages", sent.len() as u64), ("marks", marks[0])]
            .iter()
            .filter(|one| one.0 == self.unit)
            .map(|one| one.1)
            .sum()
    }

    /// All nodes wake, or play a round.
    fn round(&self, before: &State, wakes: bool, chooser: &mut Chooser) -> (State, u64) {
        let (mut state, mut count) =
            ((before.0.clone(), BTreeMap::new()), u64::from(!wakes && self.unit == "rounds"));
        for who in 0..state.0.len() {
            let heard = before.1.range((who, 0)..(who + 1, 0));
            let (ports, words): (Vec<_>, Vec<_>) =
                heard.flat_map(|(end, words)| words.iter().map(|&word| (end.1 as u32, Word(word)))).unzip();
            count += self.act(&mut state, who, chooser, |node, step| match wakes {
                true => self.network.wake(node, step),
                false => self.network.round(node, &Inbox::by_port(&ports, &words), step),
            });
        }
        (state, count)
    }

    /// The values of one action. The scheduler makes its choices before any of its coins fall.
    fn action(&mut self, act: impl Fn(&Self, &mut Chooser) -> (State, u64)) -> Values {
        let (mut all, mut choices) = ([0.0_f64; 4], BTreeMap::<Vec<u32>, [f64; 3]>::new());
        for ((state, count), picks, chance) in ways(|chooser| act(self, chooser)) {
            let values = self.values(state)?.map(|value| value + count as f64);
            let chosen = picks.iter().filter(|pick| matches!(pick.0, Fork::Either(_))).map(|pick| pick.1);
            let sums = choices.entry(chosen.collect()).or_default();
            *sums = [sums[0] + chance, sums[1] + chance * values[2], sums[2] + chance * values[3]];
            (all[0], all[1]) = (all[0].max(values[0]), all[1] + chance * values[1]);
        }
        all[2] = choices.values().map(|sums| sums[1] / sums[0]).fold(0.0, f64::max);
        all[3] = choices.values().map(|sums| sums[2] / sums[0]).fold(f64::INFINITY, f64::min);
        Some(all)
    }

    fn values(&mut self, state: State) -> Values {
        if let Some(&known) = self.known.get(&state) {
            return known;
        }
        let (network, nodes) = (self.network, Census::positioned(&state.0));
        let in_rounds = network.delivery() == Delivery::Synchronous;
        let is_quiet = state.1.is_empty()
            && (!in_rounds
                || ways(|chooser| self.round(&state, false, chooser).0).iter().all(|way| way.0 == state));
        let values = if network.finished().map_or(is_quiet, |finished| finished(&network, &nodes)) {
            let outcome = network.properties().into_iter().find(|outcome| outcome.name == self.unit);
            Some([f64::from(outcome.is_some_and(|outcome| (outcome.holds)(&network, &nodes, &()))); 4])
        } else if is_quiet {
            None
        } else if in_rounds {
            self.action(|this, chooser| this.round(&state, false, chooser))
        } else {
            let may_come =
                |words: &Vec<u8>| if network.delivery() == Delivery::Fifo { 1 } else { words.len() };
            let letters =
                state.1.iter().flat_map(|(&end, words)| (0..may_come(words)).map(move |place| (end, place)));
            let deliver = |(end @ (to, port), place)| {
                self.action(|this, chooser| {
                    let mut state = state.clone();
                    let word = Word(state.1.get_mut(&end).unwrap().remove(place));
                    state.1.retain(|_, words| !words.is_empty());
                    let count = this
                        .act(&mut state, to, chooser, |node, step| network.receive(node, port, &word, step));
                    (state, count)
                })
            };
            among(letters.map(deliver).collect())
        };
        *self.known.entry(state).or_insert(values)
    }

    fn of(network: Drawn, unit: &str) -> Values {
        let mut recursion = Recursion { network, unit, known: HashMap::new() };
        let starts = ways(|chooser| {
            let (mut left, start): (Vec<_>, _) = ((0..network.n).collect(), &mut Start::new(chooser, true));
            let mut node = |_| {
                let identity = network.identities().then(|| left.remove(start.choose(0..left.len())));
                network.initial(identity, start)
            };
            let mut nodes: Vec<_> = (0..network.n).map(&mut node).collect();
            nodes.extend((network.topology() == Topology::Star).then(|| network.initial_hub(start)));
            (nodes, BTreeMap::new())
        });
        among(
            starts
                .iter()
                .map(|start| recursion.action(|this, chooser| this.round(&start.0, true, chooser)))
                .collect(),
        )
    }
}

/// The values where the scheduler picks one of several, which are equally likely under `uniform`.
fn among(options: Option<Vec<[f64; 4]>>) -> Values {
    let options = options?;
    let join = |a: [f64; 4], b: [f64; 4]| [a[0].max(b[0]), a[1] + b[1], a[2].max(b[2]), a[3].min(b[3])];
    let [most, sum, adversary, ally] = options.iter().copied().reduce(join)?;
    Some([most, sum / options.len() as f64, adversary, ally])
}

fn drawn(seed: u64) -> (Drawn, Family) {
    let network = Drawn { seed, n: 2 };
    let is_narrow = network.delivery() == Delivery::Synchronous || network.topology() == Topology::Ring;
    let is_star = network.topology() == Topology::Star;
    let network = Drawn {
        n: 2 + network.draw("n", 2 + u64::from(is_narrow && !network.identities()) - u64::from(is_star))
            as usize,
        seed,
    };
    (network, Family::network(About::new("drawn", ""), move |_, _| network))
}

fn counted(family: &Family, witness: &Witness, unit: &str) -> u64 {
    let counts = replay(family.at(witness.n).unwrap().as_ref(), witness).unwrap().counts;
    counts.iter().find(|count| count.0 == unit).unwrap().1
}

#[test]
fn every_analysis_agrees_with_the_real_states() {
    let (mut compared, mut deadlocks) = (0, 0);
    for seed in 0..300 {
        let (network @ Drawn { n, .. }, family) = drawn(seed);
        let protocol = family.at(n).unwrap();
        let measures: Vec<_> = protocol.facts().measures().collect();
        let (unit, measure) = measures[network.draw("measure", measures.len() as u64) as usize];
        let (right, found) =
            (Recursion::of(network, unit), worst::most(&family, n, None, measure, Limits::DEFAULT, &Silent));
        assert_eq!(
            verify::verify(&family, n, Limits::DEFAULT, &Silent)
                .unwrap()
                .check(verify::TERMINATION)
                .unwrap()
                .holds(),
            Some(right.is_some()),
            "seed {seed}"
        );
        let Some([most, means @ ..]) = right else {
            let Err(Error::Misbehaved { witness: Some(witness), .. }) = found else {
                panic!("seed {seed} deadlocks")
            };
            assert!(
                replay(protocol.as_ref(), &witness).unwrap().faults[0].contains("deadlock"),
                "seed {seed}"
            );
            deadlocks += 1;
            continue;
        };
        let found = found.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(found.worst, Worst::Exact(most as u64), "seed {seed}, {unit}");
        assert_eq!(counted(&family, &found.witness().unwrap(), unit), most as u64, "seed {seed}");
        for (scheduler, right) in
            [Scheduler::Uniform, Scheduler::Adversary, Scheduler::Ally].into_iter().zip(means)
        {
            let solution =
                expect::mean(&family, n, Question { scheduler, b: None, measure }, Limits::DEFAULT, &Silent)
                    .unwrap();
            let mean = solution.expectation.unwrap().mean;
            assert!(
                (mean - right).abs() < 1e-9,
                "seed {seed}, {unit}, {scheduler:?}: {mean} should be {right}"
            );
            assert!(counted(&family, &solution.witness().unwrap(), unit) <= most as u64);
        }
        let sought =
            protocol.long_run(measure, Limits { work: 4000, ..Limits::DEFAULT }, &Silent).unwrap().unwrap();
        assert_eq!(Some(counted(&family, &sought.witness, unit)), sought.count, "seed {seed}");
        compared += 1;
    }
    assert!(compared > 200 && deadlocks > 5, "{compared} compared, and {deadlocks} deadlocks");
}

#[test]
fn sampled_runs_are_those_of_the_plain_loop_and_have_the_right_mean() {
    for seed in 0..100 {
        let (network, family) = drawn(seed);
        let Some([_, right, ..]) = Recursion::of(network, "messages") else { continue };
        let plan = Plan { measure: Measure::Counter(0), until: Until::Runs(500), ..Plan::default() };
        let sampler = || Sampler::new(&family, network.n, &plan, Given::default(), Limits::DEFAULT).unwrap();
        let sample = sampler().sample(&Silent, &mut |_| Ok(())).unwrap();
        assert_eq!(sample, sampler().using(Plain).sample(&Silent, &mut |_| Ok(())).unwrap(), "seed {seed}");
        let (mean, sd) = (sample.estimate.mean, sample.estimate.sd.unwrap());
        assert!((mean - right).abs() < 0.2 * sd + 0.02, "seed {seed}: {mean} against {right}");
        let witness = sampler().witness(sample.longest, &Silent).unwrap();
        assert_eq!(counted(&family, &witness, "messages"), sample.longest.length);
    }
}
