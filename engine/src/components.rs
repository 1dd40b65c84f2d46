//! Strongly connected components, by Tarjan's depth-first search without recursion.

const UNSEEN: u32 = 0;
const CLOSED: u32 = u32::MAX;

/// A graph that is told its components, each after all those that it leads to.
pub(crate) trait Digraph {
    /// Why it may end the search.
    type Stop;

    /// Where each edge of `node` leads, always in the same order. `None` is an edge to ignore.
    fn targets(&mut self, node: u32) -> impl Iterator<Item = Option<u32>>;

    fn found(&mut self, component: Component) -> Result<(), Self::Stop>;
}

/// Nodes that all lead to one another.
pub(crate) struct Component<'a> {
    pub(crate) members: &'a [u32],
    marks: &'a [u32],
    first_mark: u32,
}

impl Component<'_> {
    /// The index of `node` among the members, if it is one.
    #[inline]
    pub(crate) fn place(&self, node: u32) -> Option<u32> {
        self.marks[node as usize]
            .checked_sub(self.first_mark)
            .filter(|&at| (at as usize) < self.members.len())
    }
}

/// A search that may go on from one root after another.
pub(crate) struct Components {
    nodes: usize,
    /// For a node in `open`, its position there counted from 1. Empty until the first search.
    marks: Vec<u32>,
    open: Vec<u32>,
}

struct Frame {
    node: u32,
    tried: u32,
    /// The least mark that it is known to reach.
    low: u32,
}

impl Components {
    pub(crate) fn among(nodes: usize) -> Self {
        Self { nodes, marks: Vec::new(), open: Vec::new() }
    }

    /// Finds the components that `root` leads to, except those found before.
    pub(crate) fn search<E: Digraph>(&mut self, root: u32, explorer: &mut E) -> Result<(), E::Stop> {
        if self.marks.is_empty() {
            self.marks = vec![UNSEEN; self.nodes];
        }
        if self.marks[root as usize] != UNSEEN {
            return Ok(());
        }
        let mut path = vec![self.enter(root)];
        while let Some(frame) = path.last_mut() {
            let unseen = explorer.targets(frame.node).skip(frame.tried as usize).find_map(|target| {
                frame.tried += 1;
                match self.marks[target? as usize] {
                    UNSEEN => return target,
                    mark => frame.low = frame.low.min(mark),
                }
                None
            });
            if let Some(target) = unseen {
                path.push(self.enter(target));
                continue;
            }
            let low = frame.low;
            if low == self.marks[frame.node as usize] {
                let first = low as usize - 1;
                explorer.found(Component {
                    members: &self.open[first..],
                    marks: &self.marks,
                    first_mark: low,
                })?;
                self.open.drain(first..).for_each(|node| self.marks[node as usize] = CLOSED);
            }
            path.pop();
            if let Some(parent) = path.last_mut() {
                parent.low = parent.low.min(low);
            }
        }
        Ok(())
    }

    #[inline]
    fn enter(&mut self, node: u32) -> Frame {
        self.open.push(node);
        let mark = self.open.len() as u32;
        self.marks[node as usize] = mark;
        Frame { node, tried: 0, low: mark }
    }
}
