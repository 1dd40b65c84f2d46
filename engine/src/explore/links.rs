//! Which form each node has and where its moves lead, in four bytes a node or less along chains.

use super::{Node, Pages};
use crate::system::{Form, Move};

/// Marks a node that is not a plain link to the next one.
const LISTED: u32 = 1 << 31;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Links {
    /// A form whose one move leads to the next node, or `LISTED` and a place in `lists`.
    nodes: Pages,
    /// For each listed node, its form, the number of its targets, and those.
    lists: Vec<u32>,
}

impl Links {
    /// The most memory that the 31-bit places can address.
    pub(crate) const MAX_BYTES: usize = 4 * LISTED as usize - (1 << 20);

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    pub(crate) fn bytes(&self) -> usize {
        self.nodes.bytes() + 4 * self.lists.len()
    }

    /// Adds the next node, with one target for each of its form's moves.
    #[inline]
    pub(crate) fn push(&mut self, form: u32, targets: &[Node]) {
        if targets == [self.nodes.len() as Node + 1] {
            return self.nodes.push(form);
        }
        self.nodes.push(LISTED | self.lists.len() as u32);
        self.lists.extend([form, targets.len() as u32]);
        self.lists.extend(targets);
    }

    #[inline]
    pub(crate) fn form(&self, node: Node) -> u32 {
        match self.nodes.get(node as usize) {
            form @ ..LISTED => form,
            place => self.lists[(place - LISTED) as usize],
        }
    }

    /// Where move number `index` of `node` leads.
    #[inline]
    pub(crate) fn target(&self, node: Node, index: usize) -> Node {
        match self.nodes.get(node as usize) {
            ..LISTED => node + 1,
            place => self.lists[(place - LISTED) as usize + 2 + index],
        }
    }

    /// Where each move of `node` leads.
    #[inline]
    pub(crate) fn targets(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        let listed = self.nodes.get(node as usize).checked_sub(LISTED).map(|place| {
            let list = &self.lists[place as usize + 1..];
            &list[1..=list[0] as usize]
        });
        (0..listed.map_or(1, <[_]>::len)).map(move |index| listed.map_or(node + 1, |targets| targets[index]))
    }

    /// Whether `nodes` are known to be a chain whose forms repeat from page to page.
    pub(crate) fn repeats(&self, nodes: std::ops::Range<usize>) -> bool {
        self.nodes.repeats(nodes)
    }

    #[inline]
    pub(crate) fn moves<'a>(
        &'a self,
        forms: &'a [Form],
        node: Node,
    ) -> impl Iterator<Item = (&'a Move, Node)> + Clone {
        forms[self.form(node) as usize].moves.iter().zip(self.targets(node))
    }
}
