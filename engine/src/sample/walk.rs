//! Random walks on the exact graph, which call the protocol no more.

use super::classes::{Awake, Classes};
use crate::explore::{Graph, Node};
use crate::schedule::Random;
use crate::system::{Branches, End, Facts, Form, Move, Pick, Renumbering};
use rand::RngExt;
use std::ops::Range;

/// A graph, made ready for walks.
pub(super) struct Walk {
    pub(super) graph: Graph,
    /// Each process's class at every origin. Only walks that follow processes need it.
    pub(super) classes: Vec<u32>,
    /// Whether no visit can go two ways.
    pub(super) is_certain: bool,
    /// What a plain move counts.
    plain_cost: u64,
    /// The probability of each origin and those before it.
    origins: Vec<f64>,
    /// Who is awake at each form.
    awake: Vec<Awake>,
    /// The nodes at which chains of single moves begin or end, in order. The origins come first.
    junctions: Vec<Junction>,
    edges: Vec<Edge>,
    /// A number of processes awake, and at how many nodes of a chain that many are.
    chains: Vec<[u32; 2]>,
}

struct Junction {
    node: Node,
    awake: u32,
    edges: Range<u32>,
}

/// A move, and the chain after it.
struct Edge {
    /// The probability of this move and those before it.
    up_to: f64,
    target: u32,
    chain: Range<u32>,
    cost: u64,
}

impl Walk {
    /// `None` if erasure hides whether a run is stuck.
    pub(super) fn new(graph: Graph, facts: &Facts, classes: Vec<u32>) -> Option<Self> {
        let is_stuck = |form: &Form| {
            let moves =
                |step| graph.branch(step).changes || graph.branch(step).picks.iter().any(Pick::is_input);
            !form.finished && !form.moves.iter().any(moves)
        };
        let awake = |form: &Form| {
            let goes_on = !is_stuck(form) && facts.violated(form.unmet).next().is_none();
            let classes = form.moves.chunk_by(|a, b| a.class == b.class).map(|moves| moves[0].class);
            let mover = match &form.moves[..] {
                [Move { mover, branch: Branches::PLAIN, renumbering: Renumbering::None, .. }] => {
                    (*mover).try_into().ok()
                }
                _ => None,
            };
            classes.rev().filter(|_| goes_on).fold(Awake::default(), |later, first| Awake {
                members: later.members + form.counts[first as usize],
                first,
                mask: later.mask | Awake::bit(first),
                mover,
            })
        };
        if graph.gaps.hidden_moves && graph.forms.iter().any(is_stuck) {
            return None;
        }
        let awake = graph.forms.iter().map(awake).collect();
        let is_certain = graph.forms.iter().all(|form| form.moves.is_sorted_by(|a, b| a.class < b.class));
        let origins = running_sums(graph.origins.iter().map(|origin| origin.weight)).collect();
        let (junctions, edges, chains) = Default::default();
        let plain_cost = graph.cost(&Move::default());
        Some(Self { graph, plain_cost, classes, is_certain, origins, awake, junctions, edges, chains })
    }

    /// About the memory that it holds after [`fold_chains`](Self::fold_chains).
    pub(super) fn bytes(&self) -> usize {
        let forks = (0..self.graph.node_count() as Node).map(|node| self.graph.form(node).moves.len());
        let edges: usize = forks.filter(|&moves| moves > 1).sum();
        self.graph.bytes() + self.graph.node_count() + size_of_val(&self.awake[..]) + 64 * edges
    }

    /// Lets [`Classes::leap`] pass a whole chain at once: under `uniform`, the order of its waits is of no account.
    pub(super) fn fold_chains(&mut self) {
        let (graph, nodes) = (&self.graph, 0..self.graph.node_count() as Node);
        let awake = |node| self.awake[graph.links.form(node) as usize].members;
        let mut entering = vec![0_u8; graph.node_count()];
        entering[..graph.origins.len()].fill(2);
        for node in nodes.clone() {
            if awake(node) == 0 || graph.form(node).moves.len() > 1 {
                entering[node as usize] = 2;
            }
            for (_, target) in graph.moves(node) {
                entering[target as usize] = entering[target as usize].saturating_add(1);
            }
        }
        let junctions: Vec<Node> = nodes.filter(|&node| entering[node as usize] > 1).collect();
        let mut places = vec![0; graph.n + 1];
        for &node in &junctions {
            let first = self.edges.len() as u32;
            for ((step, mut at), up_to) in graph.moves(node).zip(odds(graph, graph.form(node))) {
                let (from, mut cost) = (self.chains.len(), graph.cost(step));
                while entering[at as usize] < 2 {
                    let place = &mut places[awake(at) as usize];
                    if *place < from || self.chains.get(*place).is_none_or(|known| known[0] != awake(at)) {
                        *place = self.chains.len();
                        self.chains.push([awake(at), 0]);
                    }
                    self.chains[*place][1] += 1;
                    cost = cost.saturating_add(graph.cost(&graph.form(at).moves[0]));
                    at = graph.target(at, 0);
                }
                let target = junctions.partition_point(|&junction| junction < at) as u32;
                self.edges.push(Edge { up_to, target, chain: from as u32..self.chains.len() as u32, cost });
            }
            self.junctions.push(Junction { node, awake: awake(node), edges: first..self.edges.len() as u32 });
        }
    }

    /// A walker at a random origin.
    pub(super) fn start<'a>(&'a self, facts: &'a Facts, random: &mut Random) -> Walker<'a> {
        let origin = choose(&self.origins, |&up_to| up_to, random);
        let node = origin as Node;
        let form = self.graph.links.form(node) as usize;
        Walker { walk: self, facts, origin, node, form, junction: origin, drawn: None, branch: 0, count: 0 }
    }
}

/// The probability under `uniform` of each move and those before it, given that somebody moves.
fn odds<'a>(graph: &'a Graph, form: &'a Form) -> impl Iterator<Item = f64> {
    let weight = |step: &Move| f64::from(form.counts[step.class as usize]) * graph.branch(step).probability;
    running_sums(form.moves.iter().map(weight))
}

/// Scaled so that the last is exactly 1.
fn running_sums(weights: impl Iterator<Item = f64> + Clone) -> impl Iterator<Item = f64> {
    let total = weights.clone().fold(0.0, |sum, weight| sum + weight);
    weights.scan(0.0, move |sum, weight| {
        *sum += weight;
        Some(*sum / total)
    })
}

#[inline]
fn choose<T>(options: &[T], up_to: impl Fn(&T) -> f64, random: &mut Random) -> usize {
    if options.len() == 1 {
        return 0;
    }
    let drawn: f64 = random.random();
    options[..options.len() - 1].partition_point(|option| up_to(option) <= drawn)
}

/// One run on a [`Walk`].
pub(super) struct Walker<'a> {
    walk: &'a Walk,
    facts: &'a Facts,
    pub(super) origin: usize,
    node: Node,
    form: usize,
    /// Where leaps have come to.
    junction: usize,
    /// The move that goes with the class that was drawn.
    drawn: Option<usize>,
    branch: u32,
    count: u64,
}

impl Walker<'_> {
    #[inline]
    fn go_to(&mut self, node: Node) {
        (self.node, self.form) = (node, self.walk.graph.links.form(node) as usize);
    }

    /// The index of the move that a visit by `class` comes to, unless it is idle.
    #[inline]
    fn fall(&self, class: u32, random: &mut Random) -> Option<usize> {
        let (graph, form) = (&self.walk.graph, &self.walk.graph.forms[self.form]);
        let before = |class| form.moves.iter().filter(|step| step.class < class).count();
        let moves =
            if form.moves.len() <= 8 { before(class)..before(class + 1) } else { form.moves_of(class) };
        if moves.len() < 2 {
            return moves.last();
        }
        let mut left: f64 = random.random();
        let fallen = moves.clone().find(|&index| {
            left -= graph.branch(&form.moves[index]).probability;
            left < 0.0
        });
        fallen.or(moves.last())
    }
}

impl Classes for Walker<'_> {
    #[inline]
    fn awake(&self) -> Awake {
        self.walk.awake[self.form]
    }

    fn is_awake(&self, class: u32) -> bool {
        self.walk.graph.forms[self.form].can_move(class)
    }

    /// It draws what [`leap`](Self::leap) would, so that a run can be made again move by move.
    fn draw(&mut self, random: &mut Random) -> u32 {
        let (graph, form) = (&self.walk.graph, &self.walk.graph.forms[self.form]);
        let index = choose(&odds(graph, form).collect::<Vec<_>>(), |&up_to| up_to, random);
        self.drawn = Some(index);
        form.moves[index].class
    }

    #[inline(always)]
    fn visit(&mut self, class: u32, random: &mut Random, _: bool) -> Option<&Move> {
        let (graph, form) = (&self.walk.graph, &self.walk.graph.forms[self.form]);
        self.branch = Branches::PLAIN;
        let index = match (self.drawn.take(), &form.moves[..]) {
            (Some(index), _) => index,
            (None, [only]) if only.class == class => 0,
            _ => self.fall(class, random)?,
        };
        let step = &form.moves[index];
        (self.branch, self.count) = (step.branch, self.count.saturating_add(graph.cost(step)));
        self.go_to(graph.target(self.node, index));
        Some(step)
    }

    #[inline(always)]
    fn go_on(&mut self) {
        (self.branch, self.count) = (Branches::PLAIN, self.count.saturating_add(self.walk.plain_cost));
        self.go_to(self.walk.graph.target(self.node, 0));
    }

    fn leap(&mut self, random: &mut Random, visits: &mut [u64], most: u64) -> u64 {
        let Walk { junctions, edges, chains, .. } = self.walk;
        let mut made = 0;
        while let Junction { awake: awake @ 1.., edges: Range { start, end }, .. } = junctions[self.junction]
            && made < most
        {
            let edges = &edges[start as usize..end as usize];
            let edge = &edges[choose(edges, |edge| edge.up_to, random)];
            visits[awake as usize] += 1;
            made += 1;
            for &[awake, nodes] in &chains[edge.chain.start as usize..edge.chain.end as usize] {
                visits[awake as usize] += u64::from(nodes);
                made += u64::from(nodes);
            }
            (self.junction, self.count) = (edge.target as usize, self.count.saturating_add(edge.cost));
        }
        self.go_to(junctions[self.junction].node);
        made
    }

    fn picks(&self) -> &[Pick] {
        &self.walk.graph.branches[self.branch as usize].picks
    }

    fn end(&self) -> Option<End> {
        let Form { finished, unmet, .. } = self.walk.graph.forms[self.form];
        End::of(self.facts, finished, unmet).or(Some(End::Deadlock))
    }

    fn count(&self) -> u64 {
        self.count.saturating_add(self.walk.graph.reward(self.node))
    }

    fn unjudged(&self) -> u64 {
        self.walk.graph.gaps.unjudged
    }
}
