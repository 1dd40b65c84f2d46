//! Turns a path of the graph into a run of real links and coins.

use super::deliveries::Letter;
use super::falls::Falls;
use super::rounds::add_up;
use super::states::{ASLEEP, AWAKE, States};
use crate::run::Witness;
use crate::system::{Action, Branch, Expansion, Pick, Stop, Tape};
use conclave_model::host::Fork;
use conclave_model::{Delivery, Network};
use rustc_hash::FxHashMap;

/// The run so far.
struct Real<'a> {
    run: &'a mut Witness,
    /// Each node's leaf in the start, or in the latest action of all nodes.
    leaves: Vec<u32>,
    /// The node that comes first in the state that stands for the real one.
    turn: usize,
    /// The messages in each link, in the order of a machine's.
    links: FxHashMap<usize, Vec<u32>>,
}

impl Real<'_> {
    fn note(&mut self, picks: &[Pick]) {
        let (step, real) = (self.run.schedule.steps(), |pick: &&Pick| !matches!(pick.fork, Fork::Read(_)));
        self.run.coins.extend(picks.iter().filter(real).map(|pick| (step, pick.way)));
    }
}

impl<N: Network> States<'_, N> {
    pub(super) fn follow(
        &mut self,
        start: &[u32],
        actions: &[Action],
        run: &mut Witness,
    ) -> Result<(), Stop> {
        let leaves = self.starts.inputs.iter().flat_map(Falls::seats).collect();
        let (mut real, mut state) =
            (Real { run, leaves, turn: 0, links: FxHashMap::default() }, start.to_vec());
        let in_rounds = self.table.instance.in_rounds();
        for action in actions {
            let Action::Move(step, branch) = action else { continue };
            if state[0] == ASLEEP || in_rounds {
                self.follow_round(&mut state, branch, &mut real)?;
                continue;
            }
            let letter = self.letter(&state, step.class)?;
            let lottery = self.receive(&state[1..], letter)?;
            let is_taken = |&leaf: &u32| self.table.leaves[leaf as usize].branch.picks == branch.picks;
            let leaf = self.table.leaves_of(lottery).find(is_taken).ok_or_else(|| self.astray())?;
            self.carry(&mut state[1..], (letter, leaf), |system, cells, letter, leaf| {
                let to = system.arrive(cells, letter, &mut real);
                system.act(to, leaf, &mut real);
            })?;
            real.turn += self.rotate(&mut state[1..]);
        }
        match actions.last() {
            Some(Action::Fault(..)) if state[0] == ASLEEP || in_rounds => {
                let mut groups = Vec::new();
                let fails = self.lotteries(&self.real_state(state[0], &real), &mut groups).is_err();
                real.run.schedule.push(0, 1);
                for group in groups {
                    real.note(&self.table.leaves[self.table.leaves_of(group[0]).start as usize].branch.picks);
                }
                real.note(if fails { &self.table.tape.picks } else { &[] });
            }
            Some(Action::Fault(class, picks)) => {
                self.arrive(&state[1..], self.letter(&state, *class)?, &mut real);
                real.note(picks);
            }
            _ => {}
        }
        Ok(())
    }

    fn letter(&self, state: &[u32], class: u32) -> Result<Letter, Stop> {
        self.letters(&state[1..]).get(class as usize).map(|letter| letter.0).ok_or_else(|| self.astray())
    }

    #[cold]
    fn astray(&self) -> Stop {
        self.table.instance.facts.stop("a handler", Tape::two_results())
    }

    /// Every node's cell by position, as a group of its own if the network broadcasts.
    fn real_state(&self, tag: u32, real: &Real) -> Vec<u32> {
        let words = 1 + usize::from(self.table.instance.wiring.is_broadcast());
        let cells = real
            .leaves
            .iter()
            .flat_map(|&leaf| [self.table.leaves[leaf as usize].cell, 1].into_iter().take(words));
        [tag.min(AWAKE)].into_iter().chain(cells).collect()
    }

    /// Finds a fall of the real nodes' coins that leads where `branch` does.
    fn follow_round(&mut self, state: &mut Vec<u32>, branch: &Branch, real: &mut Real) -> Result<(), Stop> {
        let (mut expansion, mut groups) = (Expansion::default(), Vec::new());
        self.round(state, &mut expansion)?;
        let branches = self.table.branches.list();
        let taken =
            expansion.form.moves.iter().position(|step| branches[step.branch as usize].picks == branch.picks);
        let target = expansion.target(taken.ok_or_else(|| self.astray())?);
        self.lotteries(&self.real_state(state[0], real), &mut groups)?;
        let mut nodes: Vec<usize> = (0..groups.len()).collect();
        if self.table.instance.wiring.is_broadcast() {
            nodes.sort_by_key(|&node| groups[node]);
            groups.sort_unstable();
            add_up(&mut groups);
        }
        let (mut falls, rounds) = (self.falls(&groups)?, self.rounds_counted(state));
        while self.land(AWAKE, &falls, state)? + rounds != branch.count || state != target {
            if !falls.advance() {
                return Err(self.astray());
            }
        }
        nodes.into_iter().zip(falls.seats()).for_each(|(node, leaf)| real.leaves[node] = leaf);
        real.turn = self.rotate(&mut self.real_state(AWAKE, real)[1..]);
        real.run.schedule.push(0, 1);
        (0..real.leaves.len()).for_each(|node| self.act(node, real.leaves[node], real));
        Ok(())
    }

    /// Writes down the step in which a letter arrives, and gives its real receiver.
    fn arrive(&self, cells: &[u32], (from, place): Letter, real: &mut Real) -> usize {
        let (instance, [port, message]) = (self.table.instance, self.table.open(cells[from]).1[place]);
        let from = (from + real.turn) % cells.len();
        let link = instance.wiring.link(from, port as usize);
        real.run.schedule.push(link, 1);
        if let Some(bag) = real.links.get_mut(&link) {
            let place =
                bag.iter().position(|&other| other == message).expect("the cell lists what is in flight");
            real.run.coins.extend((bag.len() > 1).then_some((real.run.schedule.steps(), place as u32)));
            bag.swap_remove(place);
        }
        instance.wiring.across(from, port as usize).0
    }

    /// Writes down the coins that take a real node to `leaf`, and what it sends on unordered links.
    fn act(&self, node: usize, leaf: u32, real: &mut Real) {
        let (instance, leaf) = (self.table.instance, &self.table.leaves[leaf as usize]);
        real.note(&leaf.branch.picks);
        for &[port, message] in
            self.table.open(leaf.sent).1.iter().filter(|_| instance.delivery == Delivery::Unordered)
        {
            real.links.entry(instance.wiring.link(node, port as usize)).or_default().push(message);
        }
    }
}
