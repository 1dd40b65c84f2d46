//! A range of steps, reduced to as many columns and lanes as a picture can show.

use super::{Stretch, Watcher};
use crate::system::{Machine, Pick};
use std::ops::RangeInclusive;

/// Up to this many steps get a column each.
const MAX_SINGLE_COLUMNS: u64 = 1200;
const MAX_SHARED_COLUMNS: u64 = 600;
const MAX_LANES: usize = 350;

/// The most that happened in one lane and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    /// No visit.
    Absent,
    /// Only idle visits.
    Idle,
    /// At least one move.
    Moved,
    /// At least one visit that flipped a coin or left a choice.
    Chance,
}

/// Equally many steps in a row, except that the last column may have fewer.
#[derive(Clone, Debug)]
pub struct Column {
    /// One cell for each lane.
    pub cells: Vec<Cell>,
    /// The phase of its last step.
    pub phase: usize,
    /// The shared memory after its last step, unless it has several moves, which one value would misrepresent.
    pub switches: Option<String>,
    moves: u64,
}

/// The watcher behind a space-time diagram. Its size does not grow with the run.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The steps that it covers.
    pub range: RangeInclusive<u64>,
    /// The steps in a column.
    pub steps_each: u64,
    /// The processes in a lane.
    pub processes_each: usize,
    /// The number of lanes.
    pub lanes: usize,
    /// The shared memory before the first step.
    pub before: String,
    /// The columns, in order.
    pub columns: Vec<Column>,
}

impl Grid {
    /// An empty grid for the steps in `range`, which count from 1, among `n` processes.
    pub fn new(n: usize, range: RangeInclusive<u64>) -> Self {
        let steps = range.end().saturating_sub(range.start() - 1);
        let steps_each = if steps <= MAX_SINGLE_COLUMNS { 1 } else { steps.div_ceil(MAX_SHARED_COLUMNS) };
        let processes_each = n.div_ceil(MAX_LANES);
        let lanes = n.div_ceil(processes_each);
        let blank = Column { cells: vec![Cell::Absent; lanes], phase: 0, switches: None, moves: 0 };
        let columns = vec![blank; steps.div_ceil(steps_each) as usize];
        Self { range, steps_each, processes_each, lanes, before: String::new(), columns }
    }
}

impl Watcher for Grid {
    fn begin(&mut self, machine: &dyn Machine) {
        self.before = machine.show();
    }

    fn see(&mut self, stretch: Stretch, picks: &[Pick], machine: &dyn Machine) {
        let plain = if stretch.moved { Cell::Moved } else { Cell::Idle };
        let cell = if picks.is_empty() { plain } else { Cell::Chance };
        let (from, to) = (stretch.first - self.range.start(), stretch.last - self.range.start());
        let closed = match stretch.last == *self.range.end() {
            true => self.columns.len() as u64,
            false => (to + 1) / self.steps_each,
        };
        for index in from / self.steps_each..=to / self.steps_each {
            let column = &mut self.columns[index as usize];
            let kept = &mut column.cells[stretch.who / self.processes_each];
            *kept = cell.max(*kept);
            column.moves += u64::from(stretch.moved);
            if index < closed {
                (column.phase, column.switches) =
                    (stretch.phase, (column.moves <= 1).then(|| machine.show()));
            }
        }
    }
}
