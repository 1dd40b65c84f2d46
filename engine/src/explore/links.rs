//! Which form each node has and where its moves lead, in four bytes a node along chains.

use super::Node;
use crate::system::{Form, Move};

/// Marks a node that is not a plain link to the next one.
const LISTED: u32 = 1 << 31;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Links {
    /// A form whose one move leads to the next node, or `LISTED` and a place in `lists`.
    nodes: Vec<u32>,
    /// For each listed node, its form and then its targets.
    lists: Vec<u32>,
}

impl Links {
    /// The most memory that the 31-bit places can address.
    pub(crate) const MAX_BYTES: usize = 4 * LISTED as usize - (1 << 20);

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        4 * (self.nodes.len() + self.lists.len())
    }

    /// Adds the next node, with one target for each of its form's moves.
    pub(crate) fn push(&mut self, form: u32, targets: &[Node]) {
        if targets == [self.nodes.len() as Node + 1] {
            return self.nodes.push(form);
        }
        self.nodes.push(LISTED | self.lists.len() as u32);
        self.lists.push(form);
        self.lists.extend(targets);
    }

    #[inline]
    pub(crate) fn form(&self, node: Node) -> u32 {
        match self.nodes[node as usize] {
            form @ ..LISTED => form,
            place => self.lists[(place - LISTED) as usize],
        }
    }

    /// Where move number `index` of `node` leads.
    #[inline]
    pub(crate) fn target(&self, node: Node, index: usize) -> Node {
        match self.nodes[node as usize] {
            ..LISTED => node + 1,
            place => self.lists[(place - LISTED) as usize + 1 + index],
        }
    }

    #[inline]
    pub(crate) fn moves<'a>(
        &'a self,
        forms: &'a [Form],
        node: Node,
    ) -> impl Iterator<Item = (&'a Move, Node)> + Clone {
        let moves = forms[self.form(node) as usize].moves.iter();
        moves.enumerate().map(move |(index, step)| (step, self.target(node, index)))
    }
}
