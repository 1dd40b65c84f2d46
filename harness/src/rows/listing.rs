//! A row for each step of a replay, saying what changed.

use super::Table;
use crate::host::Fork;
use crate::system::{Arrivals, Machine, Pick};
use crate::witness::{Stretch, Watcher};
use std::ops::ControlFlow;

const COLUMNS: [&str; 7] = ["step", "cardinal", "phase", "moved", "switches", "change", "coins"];
const PAGE_ROWS: usize = 10_000;

/// Takes some rows, and is told whether they are the last. It breaks if it wants no more.
pub(crate) type Pages<'a> = dyn FnMut(&Table, bool) -> ControlFlow<()> + 'a;

/// The watcher behind `replay --steps`. It hands its rows on in pages, and keeps none.
pub(crate) struct Listing<'a> {
    phases: &'static [&'static str],
    moves_only: bool,
    is_population: bool,
    switches: String,
    memories: Vec<String>,
    page: Table,
    pages: Option<&'a mut Pages<'a>>,
}

impl<'a> Listing<'a> {
    /// Lists the steps of `n` processes, or only their moves, under a protocol with these `phases`.
    pub(crate) fn new(
        n: usize,
        phases: &'static [&'static str],
        moves_only: bool,
        pages: &'a mut Pages<'a>,
    ) -> Self {
        let page = Table { columns: COLUMNS.into(), rows: Vec::new() };
        let memories = vec![String::new(); n];
        Self {
            phases,
            moves_only,
            is_population: false,
            switches: String::new(),
            memories,
            page,
            pages: Some(pages),
        }
    }

    /// Hands on the last page, which is empty only if it is also the first.
    pub(crate) fn finish(mut self) {
        self.turn_page(true);
    }

    fn turn_page(&mut self, is_last: bool) {
        self.pages.take_if(|pages| pages(&self.page, is_last).is_break());
        self.page.rows.clear();
    }

    fn change(&mut self, who: usize, machine: &dyn Machine) -> String {
        let (switches, memory, mut changes) = (machine.show(), machine.memory(who), Vec::new());
        compare("switches", &self.switches, &switches, &mut changes);
        compare("memory", &self.memories[who], &memory, &mut changes);
        (self.switches, self.memories[who]) = (switches, memory);
        changes.join("; ")
    }

    /// Whom the `initiator` of a population met, which is the `other` among the rest, and what changed.
    fn meeting(&mut self, initiator: usize, other: usize, machine: &dyn Machine) -> String {
        let responder = other + usize::from(other >= initiator);
        let mut changes = vec![format!("meets {responder}")];
        for (role, agent) in [("initiator", initiator), ("responder", responder)] {
            let memory = machine.memory(agent);
            compare(role, &self.memories[agent], &memory, &mut changes);
            self.memories[agent] = memory;
        }
        self.switches = machine.show();
        changes.join("; ")
    }

    /// The node of a network that got a message, unless all acted, and what changed.
    fn arrival(
        &mut self,
        step: u64,
        mut arrivals: Arrivals,
        machine: &dyn Machine,
    ) -> (Option<usize>, String) {
        let letter = arrivals.letters.next().filter(|_| !arrivals.in_rounds);
        let who = letter.as_ref().and_then(|letter| letter.to);
        let mut changes = vec![match letter {
            Some(letter) => format!("receives {} from {}", letter.text, letter.from),
            None if step == 1 => "all wake".into(),
            None => format!("round {}", step - 1),
        }];
        for node in who.map_or(0..arrivals.nodes, |who| who..who + 1) {
            let (memory, mut own) = (machine.memory(node), Vec::new());
            compare("memory", &self.memories[node], &memory, &mut own);
            let named = |change| if who.is_some() { change } else { format!("node {node}: {change}") };
            changes.extend(own.into_iter().map(named));
            self.memories[node] = memory;
        }
        self.switches = machine.show();
        (who, changes.join("; "))
    }
}

impl Watcher for Listing<'_> {
    fn begin(&mut self, machine: &dyn Machine) {
        (self.switches, self.is_population) = (machine.show(), !machine.census().is_empty());
        self.memories
            .resize(machine.arrivals().map_or(self.memories.len(), |network| network.nodes), String::new());
        self.memories.iter_mut().enumerate().for_each(|(who, memory)| *memory = machine.memory(who));
    }

    fn see(&mut self, stretch: Stretch, picks: &[Pick], machine: &dyn Machine) {
        let moved = stretch.moved;
        for step in stretch.first..=stretch.last {
            if self.pages.is_none() || self.moves_only && !moved {
                return;
            }
            if self.page.rows.len() == PAGE_ROWS {
                self.turn_page(false);
            }
            let (responder, picks) = picks.split_at(picks.len().min(self.is_population.into()));
            let (who, change) = match machine.arrivals() {
                None if let [responder] = responder => (
                    Some(Some(stretch.who)),
                    Some(self.meeting(stretch.who, responder.way as usize, machine)),
                ),
                Some(arrivals) => moved.then(|| self.arrival(step, arrivals, machine)).unzip(),
                None => (Some(Some(stretch.who)), moved.then(|| self.change(stretch.who, machine))),
            };
            self.page.rows.push(vec![
                step.into(),
                who.flatten().into(),
                self.phases[stretch.phase].into(),
                moved.into(),
                self.switches.as_str().into(),
                change.into(),
                Some(picks.iter().map(in_words).collect::<Vec<_>>().join(", "))
                    .filter(|_| !picks.is_empty())
                    .into(),
            ]);
        }
    }
}

pub(crate) fn in_words(&Pick { fork, way }: &Pick) -> String {
    match fork {
        Fork::Flip(_) => if way == 1 { "heads" } else { "tails" }.into(),
        Fork::Either(ways) => format!("chosen {way} of 0..{}", ways - 1),
        _ => format!("drawn {way} of 0..{}", fork.ways() - 1),
    }
}

/// Notes how two values differ, given as `Debug` writes them: field by field, as far as their shapes agree.
fn compare(name: &str, old: &str, new: &str, changes: &mut Vec<String>) {
    if old == new {
        return;
    }
    match (parts(old), parts(new)) {
        (Some((kind, old)), Some((same, new))) if kind == same && old.len() == new.len() => {
            for (index, (old_part, new_part)) in old.iter().zip(&new).enumerate() {
                match (old_part.split_once(": "), new_part.split_once(": ")) {
                    (Some((field, old)), Some((same, new))) if kind.ends_with('{') && field == same => {
                        compare(field, old, new, changes);
                    }
                    _ if old.len() == 1 && kind.ends_with('(') => compare(name, old_part, new_part, changes),
                    _ => compare(&format!("{name}[{index}]"), old_part, new_part, changes),
                }
            }
        }
        _ => changes.push(format!("{name} {old} → {new}")),
    }
}

/// A value up to its first bracket, and what stands between the commas inside.
fn parts(value: &str) -> Option<(&str, Vec<&str>)> {
    let (kind, rest) = value.split_at(value.find(['{', '[', '('])? + 1);
    let mut depth = 0;
    let separates = |c| {
        depth += i32::from("{[(".contains(c)) - i32::from("}])".contains(c));
        c == ',' && depth == 0
    };
    Some((kind, rest.strip_suffix(['}', ']', ')'])?.split(separates).map(str::trim).collect()))
}
