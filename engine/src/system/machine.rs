//! One real run, with no reduction.

use super::{Entrance, Instance};
use crate::Result;
use crate::run::{Inputs, Witness};
use crate::schedule::Random;
use conclave_model::host::{Chooser, Fork};
use rand::{RngExt, SeedableRng};

/// Decides each fork of a start. It is told whose input that is, or `None` for the shared memory's.
pub type Starter<'a> = dyn FnMut(Option<usize>, Fork) -> u32 + 'a;

/// One run of the real step function.
pub trait Machine {
    /// Takes one step.
    fn act(&mut self, actor: usize, chooser: &mut Chooser) -> Result<()>;
    /// Whether that step changed anything. Ask after every step of a run, or after none.
    fn changed(&mut self) -> bool;
    /// Takes steps, with every fork going way 0, up to and including the first move. Gives its index.
    fn act_until_move(&mut self, actors: &[u32]) -> Result<Option<usize>> {
        for (index, &actor) in actors.iter().enumerate() {
            self.act(actor as usize, &mut |_| 0)?;
            if self.changed() {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
    /// Takes one or more of these steps, and stops where the run is over or a property fails. Gives the
    /// steps, and those that were moves or, unless they `count`, may have been.
    fn sprint(&mut self, actors: &[u32], chooser: &mut Chooser, _count: bool) -> Result<(usize, u64)> {
        self.act(actors[0] as usize, chooser)?;
        Ok((1, self.changed().into()))
    }
    /// Takes one step, and may put off what it does to the others until [`catch_up`](Self::catch_up).
    fn act_lazily(&mut self, actor: usize, chooser: &mut Chooser) -> Result<()> {
        self.act(actor, chooser)
    }
    /// Does what was put off. With `for_good`, steps of any kind may follow.
    fn catch_up(&mut self, _for_good: bool) -> Result<()> {
        Ok(())
    }
    /// False if the next step by `actor` is seen to give two results.
    fn is_repeatable(&mut self, _actor: usize) -> bool {
        true
    }
    /// About the bytes that its state owns, and which part owns most.
    fn weigh(&mut self) -> (usize, &'static str) {
        (0, "its state")
    }
    /// The actor that `uniform` picks next, unless that is any of [`Facts::actors`](super::Facts::actors).
    fn draw_actor(&self, _random: &mut Random) -> Option<usize> {
        None
    }
    /// Whether the run is over.
    fn finished(&self) -> Result<bool>;
    /// A bit for each condition that does not hold. Those about the end count only if `finished`.
    fn unmet(&self, finished: bool) -> Result<u64>;
    /// The sum so far of each counter.
    fn counts(&self) -> &[u64];
    /// The phase of the next step.
    fn phase(&self) -> Result<usize>;
    /// An actor whose step could change something, if there is one.
    fn mover(&self) -> Result<Option<usize>>;
    /// Remembers the present state.
    fn mark(&mut self);
    /// Whether the present state is the one remembered.
    fn is_at_mark(&self) -> bool;
    /// In a network, a message that has waited since the mark while no other of its link or its like arrived.
    fn starved(&self) -> Option<Letter> {
        None
    }
    /// What the processes share, for people.
    fn show(&self) -> String;
    /// One process's own memory, for people.
    fn memory(&self, who: usize) -> String;
    /// In a population, the name and count of each state that some agent has.
    fn census(&self) -> Vec<(String, u64)> {
        Vec::new()
    }
    /// In a network, what arrived in the last step.
    fn arrivals(&self) -> Option<Arrivals<'_>> {
        None
    }
}

/// The messages that arrived in one step.
pub struct Arrivals<'a> {
    /// The number of nodes: n, and any hub.
    pub nodes: usize,
    /// Whether steps are rounds.
    pub in_rounds: bool,
    /// The messages.
    pub letters: Box<dyn Iterator<Item = Letter> + 'a>,
}

/// One message, for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Letter {
    /// Its sender.
    pub from: usize,
    /// Its receiver, unless it is for all other nodes.
    pub to: Option<usize>,
    /// What it says.
    pub text: String,
}

impl std::fmt::Display for Letter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let to = self.to.map_or("all".into(), |to| to.to_string());
        write!(formatter, "{}→{to} {}", self.from, self.text)
    }
}

impl Entrance {
    /// Makes its picks. `otherwise` hears of every fork, and decides those that it leaves open.
    pub fn starter(&self, otherwise: &mut Starter) -> impl FnMut(Option<usize>, Fork) -> u32 {
        let mut made = (None, 0);
        move |owner, fork| {
            let picks = owner.map_or(Some(&self.shared), |who| self.inputs.get(who));
            let open = otherwise(owner, fork);
            made = if made.0 == owner { made } else { (owner, 0) };
            let pick = picks.and_then(|picks| picks.get(made.1)).filter(|pick| pick.fork == fork);
            made.1 += usize::from(pick.is_some());
            pick.map_or(open, |pick| pick.way)
        }
    }
}

impl<'a> dyn Instance + 'a {
    /// [`Instance::machine`], and the choices that `starter` made for it.
    pub fn recorded_machine(&self, starter: &mut Starter) -> Result<(Box<dyn Machine + '_>, Inputs)> {
        let mut inputs = Inputs::default();
        let machine = self.machine(&mut |owner, fork| {
            let way = starter(owner, fork);
            if owner.is_some() { &mut inputs.processes } else { &mut inputs.shared }.push(way);
            way
        })?;
        Ok((machine, inputs))
    }

    /// A run from a start that is drawn uniformly.
    pub fn random_machine(&self, random: &mut Random) -> Result<(Box<dyn Machine + '_>, Inputs)> {
        self.recorded_machine(&mut |_, fork| random.random_range(0..fork.ways()))
    }

    /// A run from `entrance`. The processes' inputs that it leaves open vary, the same way each time.
    pub fn machine_from(&self, entrance: &Entrance) -> Result<(Box<dyn Machine + '_>, Inputs)> {
        let mut random = Random::seed_from_u64(0);
        let mut vary =
            |owner: Option<usize>, fork: Fork| owner.map_or(0, |_| random.random_range(0..fork.ways()));
        self.recorded_machine(&mut entrance.starter(&mut vary))
    }

    /// The end of a run that the engine wrote itself. Nothing is judged on the way.
    pub fn machine_after(&self, run: &Witness) -> Result<Box<dyn Machine + '_>> {
        let mut machine = self.machine_at(&run.start)?.map_err(|why| self.facts().fault(&why, None))?;
        let mut coins = run.coins.iter().peekable();
        for (actor, step) in
            run.schedule.runs().flat_map(|(actor, times)| (0..times).map(move |_| actor)).zip(1..)
        {
            machine.act(actor, &mut |fork| {
                coins.next_if(|coin| coin.0 == step).map_or(0, |coin| coin.1 % fork.ways())
            })?;
        }
        Ok(machine)
    }

    /// A run from `inputs`, or else why they are no start of this protocol.
    pub fn machine_at(&self, inputs: &Inputs) -> Result<Result<Box<dyn Machine + '_>, String>> {
        let lists = [("intentions", &inputs.processes), ("switches", &inputs.shared)];
        let (mut used, mut misfit) = ([0, 0], None);
        let machine = self.machine(&mut |owner, fork| {
            let ((name, list), used) =
                (lists[usize::from(owner.is_none())], &mut used[usize::from(owner.is_none())]);
            let way = list.get(*used).copied().unwrap_or(0);
            *used += 1;
            if way >= fork.ways() {
                misfit.get_or_insert(format!("{name} go from 0 to {}, but one is {way}", fork.ways() - 1));
            }
            way % fork.ways()
        })?;
        let miscount = lists.into_iter().zip(used).find_map(|((name, list), used)| {
            let says_nothing = list.is_empty() || (used == 0 && list.iter().all(|&way| way == 0));
            (!says_nothing && list.len() != used)
                .then(|| format!("{} {name} were given, but {used} are needed", list.len()))
        });
        Ok(miscount.or(misfit).map_or(Ok(machine), Err))
    }
}
