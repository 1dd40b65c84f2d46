//! The event graph: a protocol's moves, with states merged by its view.
//!
//! A node stands for states with the same timing. Its processes fall into classes, numbered from 0,
//! whose members are interchangeable. A visit by a class with no [`Move`] is idle. Without a view,
//! a node is one state and class i is process i.

mod builder;
mod cursor;
mod form;
mod links;
mod roster;
mod walk;
mod way;

pub use builder::Graphed;
pub(crate) use builder::seeded_start;
pub(crate) use form::Renumbering;
pub use form::{Form, Move};
pub(crate) use links::Links;
pub(crate) use roster::Roster;
pub(crate) use walk::Walk;

use crate::analysis::verify::check_view;
use crate::{Error, Progress, Result, Silent, Sizes, Start};
use std::sync::Arc;

/// A node's number, below [`EventGraph::node_count`].
pub type Node = u32;

/// The view is checked on every state at these sizes.
const CHECKED_SIZES: [usize; 2] = [2, 3];
const CHECKED_STATES: u64 = 20_000;

/// How large a graph may grow.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// MiB of memory.
    pub memory: u64,
    /// Millions of units of work. A move costs one, and one more for every 64 processes copied or
    /// classified for it.
    pub work: u64,
}

impl Room {
    /// At most about a minute's worth.
    pub const DEFAULT: Self = Self { memory: 900, work: 200 };
}

/// A node at which runs begin.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The node.
    pub node: Node,
    /// The probability that a random start is here.
    pub weight: f64,
    /// The number of one such start, for [`Graphed::entrance`].
    pub start: u64,
}

/// A real start, with the class of each process in it.
#[derive(Clone, Debug)]
pub struct Entrance {
    /// The start.
    pub start: Start,
    /// Each process's class.
    pub classes: Vec<u32>,
}

/// Every move that a protocol can make at one size.
pub struct EventGraph {
    /// The number of processes.
    pub n: usize,
    /// Whether a view merged states.
    pub viewed: bool,
    /// Where runs begin. The weights sum to 1.
    pub origins: Vec<Origin>,
    pub(crate) forms: Arc<Vec<Form>>,
    pub(crate) links: Links,
    /// Random starts and their nodes, for spot checks of the view.
    probes: Vec<(Entrance, Node)>,
}

impl EventGraph {
    /// Builds the graph of `family` among `n` processes, and checks its view against the real step
    /// function. [`Error::Limit`] means that it does not fit in `room`.
    pub fn build(
        family: &dyn Sizes<dyn Graphed>,
        n: usize,
        room: Room,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let protocol = family.member(n)?;
        if protocol.has_view() {
            for size in CHECKED_SIZES.into_iter().filter(|&size| size <= n) {
                check_view(family.name(), family.member(size)?.as_ref(), size, CHECKED_STATES)?;
            }
            foresee(family, n, room, progress)?;
        }
        let (graph, _) = protocol.explore(family.name(), n, room, progress)?;
        for (seed, (entrance, node)) in graph.probes.iter().enumerate() {
            Walk::spot_check(family.name(), protocol.as_ref(), &graph, entrance, *node, seed as u64)?;
        }
        Ok(graph)
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.links.len()
    }

    /// The classes and moves at `node`.
    #[inline]
    pub fn form(&self, node: Node) -> &Form {
        &self.forms[self.links.form(node) as usize]
    }

    /// Each move at `node`, with the node that it leads to. A finished node has none, and any other
    /// node with none is a deadlock.
    #[inline]
    pub fn moves(&self, node: Node) -> impl Iterator<Item = (&Move, Node)> + Clone {
        self.links.moves(&self.forms, node)
    }

    /// The nodes in an order in which every move goes forward, unless there is a cycle.
    pub fn topological_order(&self) -> Option<Vec<Node>> {
        let nodes = 0..self.node_count() as Node;
        let mut entering = vec![0_u32; self.node_count()];
        nodes
            .clone()
            .flat_map(|node| self.moves(node))
            .for_each(|(_, target)| entering[target as usize] += 1);
        let mut order = Vec::with_capacity(self.node_count());
        order.extend(nodes.filter(|&node| entering[node as usize] == 0));
        let mut done = 0;
        while let Some(&node) = order.get(done) {
            for (_, target) in self.moves(node) {
                entering[target as usize] -= 1;
                if entering[target as usize] == 0 {
                    order.push(target);
                }
            }
            done += 1;
        }
        (done == self.node_count()).then_some(order)
    }
}

/// Extrapolates from two small graphs, so that a size far out of reach is refused at once, and a
/// slow one is announced.
fn foresee(family: &dyn Sizes<dyn Graphed>, n: usize, room: Room, progress: &dyn Progress) -> Result<()> {
    const SMALL: usize = 64;
    const MARGIN: f64 = 4.0;
    const SLOW: f64 = 20.0;
    if n < 16 * SMALL {
        return Ok(());
    }
    let work =
        |size| Ok::<_, Error>(family.member(size)?.explore(family.name(), size, room, &Silent)?.1 as f64);
    let (small, double) = (work(SMALL)?, work(2 * SMALL)?);
    let millions = small * (double / small).powf((n as f64 / SMALL as f64).log2()) / 1e6;
    if millions > MARGIN * room.work as f64 {
        return Err(Error::Limit(format!(
            "the event graph at n = {n} would take an estimated {millions:.0} million units of work, and \
             the limit is {} million.",
            room.work
        )));
    }
    if millions > SLOW {
        progress.note(&format!(
            "the event graph takes an estimated {millions:.0} million units of work, a few million a second."
        ));
    }
    Ok(())
}
