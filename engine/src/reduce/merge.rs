//! Makes one node of all that have the same classes and the same future: a bisimulation.
//!
//! Analyses see only forms and where moves lead, so they cannot tell such nodes apart. Where all the
//! values that a read may give lead to one node, the read has no effect on timing and its fork is gone.

use crate::Limits;
use crate::explore::{Forms, Graph, Links, Node, Origin};
use crate::interner::Interner;
use crate::system::{Form, Move};

/// Merging is worth its time without reads only up to this many nodes.
const SMALL: usize = 1 << 18;

/// Merges `graph` if that is likely to pay, and clears `gaps.reads` if no read forks any more.
pub(super) fn merge(graph: &mut Graph, limits: Limits) {
    let (nodes, bytes) = (graph.node_count(), graph.links.bytes());
    let mostly_forks = bytes > 8 * nodes && nodes <= SMALL;
    let fits = (3 * graph.bytes() + 2 * bytes + 64 * nodes) as u64 <= limits.bytes();
    if fits
        && (graph.gaps.reads || mostly_forks)
        && let Some(blocks) = blocks(graph, limits)
    {
        quotient(graph, &blocks);
    }
    let forks = |moves: &[Move]| {
        let picks = |step| &graph.branch(step).picks;
        let mut paths: Vec<Vec<u32>> =
            moves.iter().map(|step| picks(step).iter().map(|pick| pick.way).collect()).collect();
        paths.sort_unstable();
        paths.windows(2).any(|pair| pair[1].starts_with(&pair[0]))
            || moves.iter().map(|step| graph.branch(step).probability).sum::<f64>() > 1.0 + 1e-9
    };
    let still_forks = |form: &Form| {
        form.moves.chunk_by(|a, b| a.class == b.class).any(|moves| moves.len() > 1 && forks(moves))
    };
    graph.gaps.reads = graph.gaps.reads && graph.forms.iter().any(still_forks);
}

/// The block of each node. `None` if a graph with cycles is not worth the work, or takes too much.
fn blocks(graph: &Graph, limits: Limits) -> Option<Vec<u32>> {
    let order = graph.topological_order();
    if order.is_none() && !graph.gaps.reads {
        return None;
    }
    let (mut heads, mut steps) = (Interner::default(), Interner::default());
    let mut number = |form: &Form| {
        let head = heads.insert_one(&(form.counts.clone(), form.finished, form.unmet, form.unexplored)).0;
        (head, form.moves.iter().map(|step| steps.insert_one(step).0).collect::<Vec<_>>())
    };
    let labels: Vec<_> = graph.forms.iter().map(&mut number).collect();
    let mut signature = Vec::new();
    let mut block_of = |node: Node, blocks: &[u32], signatures: &mut Interner<[u32; 2]>| {
        let (head, steps) = &labels[graph.links.form(node) as usize];
        signature.clear();
        signature.extend(
            steps.iter().zip(graph.moves(node)).map(|(&step, (_, target))| [step, blocks[target as usize]]),
        );
        signature.sort_unstable();
        signature.dedup();
        signature.push([*head, 0]);
        signatures.insert(&signature).0
    };
    let (mut blocks, mut signatures) = (vec![0; graph.node_count()], Interner::default());
    if let Some(order) = order {
        for &node in order.iter().rev() {
            blocks[node as usize] = block_of(node, &blocks, &mut signatures);
        }
        return Some(blocks);
    }
    // Each round splits blocks, until one splits none.
    for _ in 0..limits.states / graph.links.bytes().max(4 * blocks.len()) as u64 {
        let count = signatures.len();
        signatures.truncate(0);
        blocks = (0..blocks.len() as Node).map(|node| block_of(node, &blocks, &mut signatures)).collect();
        if signatures.len() == count {
            return Some(blocks);
        }
    }
    None
}

/// Keeps the first node of each block.
fn quotient(graph: &mut Graph, blocks: &[u32]) {
    let (mut numbers, mut kept) = (vec![Node::MAX; blocks.len()], Vec::new());
    for (node, &block) in blocks.iter().enumerate() {
        if numbers[block as usize] == Node::MAX {
            numbers[block as usize] = kept.len() as Node;
            kept.push(node as Node);
        }
    }
    let renumber = |node: Node| numbers[blocks[node as usize] as usize];
    let (mut forms, mut links) = (Forms::default(), Links::default());
    for node in kept {
        let (mut form, mut targets) = (graph.form(node).with(Vec::new()), Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        for (step, target) in graph.moves(node) {
            if !graph.gaps.reads || seen.insert((step, renumber(target))) {
                form.moves.push(step.clone());
                targets.push(renumber(target));
            }
        }
        links.push(forms.number(&form), &targets);
    }
    // Origins were the first nodes, so they still are.
    let mut origins: Vec<Origin> = Vec::new();
    for origin in &graph.origins {
        match origins.get_mut(renumber(origin.node) as usize) {
            Some(first) => first.weight += origin.weight,
            None => origins.push(Origin { node: renumber(origin.node), ..*origin }),
        }
    }
    (graph.origins, (graph.forms, graph.form_bytes), graph.links) = (origins, forms.finish(), links);
}
