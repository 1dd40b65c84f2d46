//! Breadth-first search of everything that one group of starts can reach.

use super::intern::Rows;
use super::model::{Step, Tables};
use super::plan::Plan;
use super::view::Looks;
use hashbrown::HashTable;

/// Where a search met something. The least place has the shortest run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    /// The length of the run: from a start to `node`, and then the `visitor`'s step.
    pub(super) steps: u32,
    pub(super) group: u64,
    pub(super) node: u32,
    /// The next visitor, if it is his visit that matters.
    pub(super) visitor: Option<u32>,
}

/// Why a search stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    States,
    Memory,
    /// `initial` gave the wrong number of locals.
    Malformed,
}

/// The first place of each fault in one group.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) properties: Vec<Option<Place>>,
    pub(super) false_visit: Option<Place>,
    pub(super) false_signal: Option<Place>,
}

/// The states of one group, numbered in the order found, so that depth never falls.
pub(super) struct Graph {
    pub(super) n: usize,
    states: Rows<u32>,
    /// Each state's number in `Looks`.
    looks: Vec<u32>,
    /// The states after each process's visit, n for each state expanded. A finished state has `END`s.
    successors: Vec<u32>,
    /// The numbers of the starts, whose states come first.
    origins: Vec<u64>,
    /// For each later state, the one that found it.
    parents: Vec<u32>,
}

const END: u32 = u32::MAX;

impl Graph {
    pub(super) fn len(&self) -> usize {
        self.states.len()
    }

    /// The state after each process's visit: none if `node` is finished or was not expanded.
    #[inline]
    pub(super) fn successors(&self, node: u32) -> &[u32] {
        let at = node as usize * self.n;
        self.successors.get(at..at + self.n).filter(|next| next[0] != END).unwrap_or(&[])
    }

    /// The number of a start, and a shortest schedule from it to `node`.
    pub(super) fn run_to(&self, mut node: u32) -> (u64, Vec<usize>) {
        let mut visitors = Vec::new();
        while let Some(later) = (node as usize).checked_sub(self.origins.len()) {
            let parent = self.parents[later];
            let next = &self.successors[parent as usize * self.n..];
            visitors.extend(next.iter().position(|&next| next == node));
            node = parent;
        }
        visitors.reverse();
        (self.origins[node as usize], visitors)
    }

    fn bytes(&self) -> usize {
        // The 24 are the look, the parent or origin, and the search for cycles.
        self.states.bytes() + size_of_val(&self.successors[..]) + 24 * self.len()
    }
}

/// Searches groups one after another, and remembers visits from each to the next.
pub(super) struct Searcher<'a> {
    plan: &'a Plan<'a>,
    tables: Box<dyn Tables + 'a>,
    /// For each local memory, its visit to each shared memory that it has met.
    steps: Vec<HashTable<(u32, Step)>>,
    step_count: usize,
    pub(super) looks: Looks,
    pub(super) graph: Graph,
    pub(super) faults: Faults,
    violated: Vec<usize>,
    group: u64,
    max_states: usize,
    /// The states between reports of progress: a power of two. Each costs about n².
    news_every: usize,
}

impl<'a> Searcher<'a> {
    pub(super) fn new(plan: &'a Plan<'a>) -> Self {
        let (n, states) = (plan.n, Rows::new(plan.n + 1));
        Self {
            plan,
            tables: plan.model.tables(),
            steps: Vec::new(),
            step_count: 0,
            looks: Looks::new(n, plan.declared.view),
            graph: Graph { n, states, looks: vec![], successors: vec![], origins: vec![], parents: vec![] },
            faults: Faults::default(),
            violated: Vec::new(),
            group: 0,
            max_states: 0,
            news_every: ((1 << 22) / (n * n)).next_power_of_two().max(64),
        }
    }

    /// Fills `graph` and `faults` with at most `max_states` states of `group`.
    pub(super) fn search(&mut self, group: u64, max_states: u64) -> Result<(), Cut> {
        self.graph.states.clear();
        self.graph.looks.clear();
        self.graph.successors.clear();
        self.graph.origins.clear();
        self.graph.parents.clear();
        let properties = vec![None; self.plan.declared.properties.len()];
        self.faults = Faults { properties, ..Faults::default() };
        (self.group, self.max_states) = (group, max_states.min(END.into()) as usize);
        self.add_starts()?;
        self.expand_all()
    }

    /// Counts every memory that a process brought to a visit. What a run's last step leaves is never read.
    pub(super) fn pool_private_states(&self) {
        let mut visited = (0..self.steps.len()).filter(|&local| !self.steps[local].is_empty());
        self.tables.pool_private_states(&mut visited, self.plan.limits.max_bytes());
    }

    fn add_starts(&mut self) -> Result<(), Cut> {
        let plan = self.plan;
        let first = self.group * plan.group_size;
        let (mut start, mut row) = (plan.unknowns.nth(plan.n, first), vec![0; plan.n + 1]);
        for origin in first..first + plan.group_size {
            if !self.tables.begin(&start, plan.by_intention, &mut row) {
                return Err(Cut::Malformed);
            }
            let node = match self.graph.states.find(&row) {
                Some(node) => node,
                None => {
                    let node = self.add(&row, 0)?;
                    self.graph.origins.push(origin);
                    node
                }
            };
            self.looks.count_start(self.graph.looks[node as usize], origin);
            if !count_up(&mut start.switches, plan.unknowns.positions) {
                count_up(&mut start.intentions, plan.unknowns.intentions);
            }
        }
        Ok(())
    }

    fn expand_all(&mut self) -> Result<(), Cut> {
        let mut row = vec![0; self.plan.n + 1];
        let (mut node, mut depth, mut layer_end) = (0, 0, self.graph.len());
        while node < self.graph.len() {
            if node == layer_end {
                (depth, layer_end) = (depth + 1, self.graph.len());
            }
            if self.looks.finished(self.graph.looks[node]) {
                self.graph.successors.resize((node + 1) * self.plan.n, END);
            } else {
                row.copy_from_slice(self.graph.states.row(node as u32));
                self.expand(node as u32, depth, &mut row)?;
            }
            node += 1;
        }
        Ok(())
    }

    #[inline]
    fn expand(&mut self, node: u32, depth: u32, row: &mut [u32]) -> Result<(), Cut> {
        let (shared, look) = (row[0], self.graph.looks[node as usize]);
        for who in 0..self.plan.n {
            let local = row[who + 1];
            let step = self.step(local, shared);
            let changed = (step.local, step.shared) != (local, shared);
            let mut next = node;
            if changed {
                (row[0], row[who + 1]) = (step.shared, step.local);
                // Visits that overwrite what told two starts apart lead where the previous state's did.
                let guess = self.graph.successors(node.wrapping_sub(1)).get(who).copied();
                let guess = guess.filter(|&guess| depth == 0 && self.graph.states.is(guess, row));
                next = match guess.or_else(|| self.graph.states.find(row)) {
                    Some(known) => known,
                    None => {
                        self.tables.load(row);
                        let found = self.add(row, depth + 1)?;
                        self.graph.parents.push(node);
                        found
                    }
                };
                row[who + 1] = local;
            }
            self.graph.successors.push(next);
            let place = Place { steps: depth + 1, group: self.group, node, visitor: Some(who as u32) };
            if changed != step.moved {
                self.faults.false_visit.get_or_insert(place);
            }
            if !step.heralded {
                self.faults.false_signal.get_or_insert(place);
            }
            self.looks.observe(look, who, step.moved, self.graph.looks[next as usize], place);
        }
        Ok(())
    }

    /// Numbers and inspects a new state, which is the tables' current one.
    #[inline]
    fn add(&mut self, row: &[u32], depth: u32) -> Result<u32, Cut> {
        if self.graph.len() >= self.max_states {
            return Err(Cut::States);
        }
        // Starts are alike in size, but a step may double a state's.
        if depth > 0 || self.graph.len().is_multiple_of(64) {
            self.take_stock()?;
        }
        let node = self.graph.states.push(row);
        self.tables.inspect(&mut self.looks.draft, &mut self.violated);
        let place = Place { steps: depth, group: self.group, node, visitor: None };
        self.graph.looks.push(self.looks.intern_draft(place));
        while let Some(index) = self.violated.pop() {
            self.faults.properties[index].get_or_insert(place);
        }
        Ok(node)
    }

    fn take_stock(&self) -> Result<(), Cut> {
        let (plan, states) = (self.plan, self.graph.len());
        if states > 0 && states & (self.news_every - 1) == 0 {
            plan.progress
                .status(&format!("searching `{}` at n = {}: {states} states held", plan.name, plan.n));
        }
        if self.lasting_bytes() + self.graph.bytes() > plan.limits.max_bytes() {
            Err(Cut::Memory)
        } else {
            Ok(())
        }
    }

    /// Whether what earlier groups left behind might crowd out the next one.
    pub(super) fn is_crowded(&self) -> bool {
        self.lasting_bytes() > self.plan.limits.max_bytes() / 4
    }

    fn lasting_bytes(&self) -> usize {
        32 * self.step_count + 96 * self.steps.len() + self.tables.bytes() + self.looks.bytes()
    }

    #[inline]
    fn step(&mut self, local: u32, shared: u32) -> Step {
        let known = self
            .steps
            .get(local as usize)
            .and_then(|met| met.find(in_order(shared), |seen| seen.0 == shared));
        match known {
            Some(&(_, step)) => step,
            None => self.first_step(local, shared),
        }
    }

    #[inline(never)]
    fn first_step(&mut self, local: u32, shared: u32) -> Step {
        if self.steps.len() <= local as usize {
            self.steps.resize_with(local as usize + 1, HashTable::new);
        }
        let step = self.tables.step(local, shared);
        self.steps[local as usize].insert_unique(in_order(shared), (shared, step), |seen| in_order(seen.0));
        self.step_count += 1;
        step
    }
}

/// A hash that keeps runs of 256 numbers together, so that a pass over the starts reads memory in order.
#[inline]
fn in_order(id: u32) -> u64 {
    let scatter = |value: u32| u64::from(value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    scatter(id) & !0 << 57 | ((scatter(id >> 8) >> 32) + u64::from(id & 255))
}

/// Adds one to a number whose least digit is first. False if it wrapped round to zero.
#[inline]
fn count_up(digits: &mut [u32], base: u32) -> bool {
    digits.iter_mut().any(|digit| {
        *digit = if *digit + 1 == base { 0 } else { *digit + 1 };
        *digit != 0
    })
}
