//! Whether a b-bounded schedule reaches a fault, or goes on for ever.
//!
//! The graph holds the runs of every schedule, so what it shows counts only once the wheel agrees.

use super::adversary::{Adversary, Script, steer};
use super::allowance::Allowance;
use super::condensation::Condensation;
use super::deadline_ceiling::{Grain, deadline_ceiling};
use super::player::{Call, Player};
use super::product::Product;
use super::segment::Segment;
use super::wheel::Opening;
use super::word::Word;
use crate::explore::{Graph, Node};
use crate::reduce::Reduced;
use crate::system::{Facts, Form, Measure, Move};
use rustc_hash::FxHashSet;
use std::cell::RefCell;
use std::cmp::Reverse;

/// Even with no effort there should be a run.
const LEAST_WORK: u64 = 1 << 20;
/// Distances inside spins settle within about this many passes, and they only guide.
const PASSES: usize = 8;

/// How a b-bounded run ends.
pub(super) enum Ending {
    /// At this exit of the whole graph's segment.
    Exit(Script, Node),
    /// Never: after the first `stem` calls, the rest repeat. It is a livelock if it needs no luck.
    Loop { script: Script, stem: usize, is_livelock: bool },
}

/// What became of the hazards.
pub(super) enum Survey {
    /// No b-bounded run meets one.
    Clear,
    /// The last word: a fault, an unbounded measure or the longest run.
    Decided(Ending),
    /// The limits left them open. This is the longest run that was met.
    Open(Option<Script>),
}

/// Whether a run that comes to `form` is at fault.
pub(super) fn is_fault(facts: &Facts, form: &Form) -> bool {
    form.is_deadlock() || (form.unmet != 0 && facts.violated(form.unmet).next().is_some())
}

/// The order of the nodes at which a run goes on: those that are neither finished nor at fault.
pub(super) fn condense(Reduced { protocol, graph }: &Reduced) -> Condensation {
    let ends: Vec<bool> =
        graph.forms.iter().map(|form| form.finished || is_fault(protocol.facts(), form)).collect();
    let is_end = |node| ends[graph.links.form(node) as usize];
    Condensation::new(graph.node_count(), is_end, |node| graph.links.targets(node))
}

/// A whole graph as one segment, at one b.
pub(super) struct Hazards<'a> {
    pub(super) graph: &'a Graph,
    pub(super) segment: &'a Segment,
    pub(super) b: u64,
    facts: &'a Facts,
    /// The first node of each spin that no move leaves.
    traps: FxHashSet<Node>,
}

impl<'a> Hazards<'a> {
    pub(super) fn new(Reduced { protocol, graph }: &'a Reduced, segment: &'a Segment, b: u64) -> Self {
        let stays = |node| segment.moves(node).all(|(_, target)| segment.component(node).contains(&target));
        let is_trap =
            |&node: &Node| segment.component(node).start == node && segment.component(node).all(stays);
        Self {
            graph,
            segment,
            b,
            facts: protocol.facts(),
            traps: (0..segment.exit()).filter(is_trap).collect(),
        }
    }

    /// The graph's node, if `node` is an exit.
    pub(super) fn end(&self, node: Node) -> Option<Node> {
        node.checked_sub(self.segment.exit())
    }

    pub(super) fn is_fault(&self, end: Node) -> bool {
        is_fault(self.facts, self.graph.form(end))
    }

    pub(super) fn leads_to_fault(&self, node: Node) -> bool {
        self.end(node).is_some_and(|end| self.is_fault(end))
    }

    /// Whether a run that stays in a spin by `step` needs no luck for it.
    pub(super) fn is_sure(&self, node: Node, step: &Move) -> bool {
        let branch = self.graph.branch(step);
        branch.probability > 1.0 - 1e-12
            || !branch.picks.iter().any(|pick| pick.is_coin())
            || self.traps.contains(&self.segment.component(node).start)
    }

    /// Whether the graph has a fair spin in which some cycle needs no luck.
    pub(super) fn may_livelock(&self) -> bool {
        let segment = self.segment;
        let is_end =
            |node| node >= segment.exit() || !segment.spins.at(node).is_some_and(|spin| spin.is_fair);
        let sure = |node| segment.moves(node).filter(move |to| self.is_sure(node, to.0)).map(|to| to.1);
        !Condensation::new(segment.exit() as usize, is_end, sure).cycles.is_empty()
    }

    /// Tries the quick ways first, and then the whole game.
    pub(super) fn survey(&self, allowance: &mut Allowance) -> Survey {
        let (segment, size) = (self.segment, (self.graph.n, self.b));
        let (mut quick, is_fair) = (allowance.at_least(LEAST_WORK), segment.spins.any_is_fair());
        let mut has_faults =
            (0..segment.exit()).any(|node| segment.moves(node).any(|to| self.leads_to_fault(to.1)));
        if has_faults && !is_fair {
            let ceiling =
                deadline_ceiling(segment, size, Grain::Classes, &mut allowance.at_least(u64::MAX), |_, _| {});
            has_faults =
                !ceiling.is_ok_and(|found| !found.exits.iter().any(|&exit| self.leads_to_fault(exit)));
        }
        if !has_faults && !is_fair {
            return Survey::Clear;
        }
        let distances = if has_faults { self.distances() } else { Vec::new() };
        let (mut longest, mut endless) = (None::<(u64, Script)>, None);
        let tries =
            Opening::likely(segment, size.0, size.1).flat_map(|one| [(one.clone(), true), (one, false)]);
        for (opening, seeks_fault) in tries.filter(|&(_, seeks_fault)| has_faults || !seeks_fault) {
            let mut adversary = Adversary::default();
            let policy = |player: &mut Player| match (seeks_fault, player.node) {
                (true, node) => {
                    steer(player, |index| Reverse(self.distance(&distances, segment.target(node, index))))
                }
                (false, _) => adversary.advance(player),
            };
            match self.watch(opening, &mut quick, policy) {
                Some((Ending::Exit(script, exit), steps)) if !self.leads_to_fault(exit) => {
                    longest = longest.filter(|best| best.0 >= steps).or(Some((steps, script)));
                }
                Some((luck @ Ending::Loop { is_livelock: false, .. }, cost)) => {
                    endless = endless.or((cost > 0).then_some(luck));
                }
                Some((fault, _)) => return Survey::Decided(fault),
                None => break,
            }
        }
        if endless.is_none() || has_faults || self.may_livelock() {
            endless = self.search(allowance, has_faults).or(endless);
        }
        endless.map_or(Survey::Open(longest.map(|best| best.1)), Survey::Decided)
    }

    /// The last word of the whole game, if it gives one within the allowance.
    pub(super) fn search(&self, allowance: &mut Allowance, has_faults: bool) -> Option<Ending> {
        let mut product = Word::suits(self.segment, self.b).then(|| Product::new(self))?;
        let (mut work, may_be_broken) = (1 << 12, has_faults || self.may_livelock());
        loop {
            let before = allowance.budget.used;
            let is_complete = allowance.lend(work, 0, |allowance| product.grow(allowance)).is_ok();
            let is_last = is_complete || allowance.budget.used - before <= work || allowance.left() == 0;
            match (!allowance.pulse.is_stopped()).then(|| product.worst(is_complete))? {
                Some(Ending::Loop { is_livelock: false, .. }) if may_be_broken && !is_last => {}
                None if !is_last => {}
                ending => return ending,
            }
            work *= 4;
        }
    }

    /// About the fewest moves from each node to a fault.
    fn distances(&self) -> Vec<u32> {
        let mut distances = vec![u32::MAX; self.segment.exit() as usize];
        let passes = if self.segment.spins.is_empty() { 1 } else { PASSES };
        for node in (0..passes).flat_map(|_| (0..self.segment.exit()).rev()) {
            let nearest = self.segment.moves(node).map(|(_, target)| self.distance(&distances, target)).min();
            distances[node as usize] = nearest.unwrap_or(u32::MAX).saturating_add(1);
        }
        distances
    }

    fn distance(&self, distances: &[u32], node: Node) -> u32 {
        let at_end = || if self.leads_to_fault(node) { 0 } else { u32::MAX };
        distances.get(node as usize).copied().unwrap_or_else(at_end)
    }

    /// Plays `policy` to an exit, or to a repeat by Brent's method. Gives the cost of the run or of its lap.
    pub(super) fn watch(
        &self,
        opening: Opening,
        allowance: &mut Allowance,
        mut policy: impl FnMut(&mut Player),
    ) -> Option<(Ending, u64)> {
        // The calls, their cost, and how many of them need luck.
        let log = RefCell::new((Vec::new(), 0_u64, 0));
        let mut record = |call, node| {
            let (calls, cost, luck) = &mut *log.borrow_mut();
            calls.push(call);
            if let Call::Move(index) = call {
                let step = &self.segment.form(node).moves[index as usize];
                (*cost, *luck) = (
                    cost.saturating_add(self.graph.cost(step)),
                    *luck + u64::from(!self.is_sure(node, step)),
                );
            }
        };
        let mut player = Player::new(self.segment, &opening, &mut record);
        let totals = |player: &Player| {
            let (calls, cost, luck) = &*log.borrow();
            (
                calls.len(),
                if self.graph.reductions.measure == Measure::Steps { player.now } else { *cost },
                *luck,
            )
        };
        let (mut turns, mut marked) = (0_u64, (opening.node, opening.wheel.clone(), (0, 0, 0)));
        loop {
            allowance.spend(1, || 2 * size_of_val(&log.borrow().0[..])).ok()?;
            policy(&mut player);
            let ((_, cost, luck), (stem, cost_before, luck_before)) = (totals(&player), marked.2);
            let script = || Script { opening: opening.clone(), calls: log.take().0 };
            if let Some(end) = self.end(player.node) {
                return Some((
                    Ending::Exit(script(), player.node),
                    cost.saturating_add(self.graph.reward(end)),
                ));
            } else if player.node == marked.0 && player.wheel() == marked.1 {
                let is_livelock = luck == luck_before;
                return Some((Ending::Loop { script: script(), stem, is_livelock }, cost - cost_before));
            }
            turns += 1;
            if turns.is_power_of_two() {
                marked = (player.node, player.wheel(), totals(&player));
            }
        }
    }
}
