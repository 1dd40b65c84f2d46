//! The one seam: every kind of protocol as a transition system, and as a machine that runs for real.
//!
//! A state is a few words. It offers the scheduler **classes** of actors, whose members are
//! interchangeable. An action by one of them has one or more **moves**, each with its [`Branch`] and
//! its next state. A class with no move is idle.

mod branch;
mod erased;
mod facts;
mod form;
mod machine;
mod network;
mod population;
mod shared;
mod simulator;
mod tape;
mod values;

pub use branch::{Branch, Branches, Pick};
pub use erased::{Erased, Visited};
pub use facts::{Facts, Kind, Measure};
pub use form::{Draft, Form, Move, Renumbering};
pub use machine::{Arrivals, Letter, Machine, Starter};
pub use network::Networked;
pub use population::{Agents, Course};
pub use shared::SharedMemory;
pub use simulator::{End, Given, Simulator, Source, Terms, Trial, draw};
pub use values::Opaque;
pub(crate) use {tape::Tape, values::Values};

use crate::run::Witness;
use crate::{Error, Limits, Progress, Result};

/// A protocol at one size, with its types hidden.
pub trait Instance: Send + Sync {
    /// What it says of itself.
    fn facts(&self) -> &Facts;
    /// Its transition system, with empty tables.
    fn system(&self, reductions: Reductions) -> Box<dyn System + '_>;
    /// A real run at step 0, from the start that `starter` chooses.
    fn machine(&self, starter: &mut Starter) -> Result<Box<dyn Machine + '_>>;
    /// Its functions on erased values, if it is over shared memory.
    fn erased(&self) -> Option<Box<dyn Erased + '_>> {
        None
    }
    /// One thread's means to make random runs on these `terms`, if it has faster ones than a [`Machine`].
    fn simulator<'a>(&'a self, _terms: &'a Terms) -> Option<Box<dyn Simulator + 'a>> {
        None
    }
    /// A run that counts much of `measure`, found without a graph, if its kind has a way to search.
    fn long_run(&self, _measure: Measure, _limits: Limits, _: &dyn Progress) -> Result<Option<LongRun>> {
        Ok(None)
    }
}

/// The best run that a search has found.
pub struct LongRun {
    /// What it counts. `None` if it ends in a loop that counts, and that a scheduler can repeat.
    pub count: Option<u64>,
    /// The run.
    pub witness: Witness,
}

/// How much of the payloads a system keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Payloads {
    /// None.
    Erased,
    /// All but the inputs in the shared memory, and whatever is made from those.
    Unchosen,
    /// All.
    Kept,
}

/// What a system may leave out. Where that would change an answer, it says so by a [`Stop`] or in its [`Gaps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reductions {
    /// What it keeps of the payloads.
    pub payloads: Payloads,
    /// Whether a process's inputs are chosen only at its first action.
    pub lazy_inputs: bool,
    /// Whether one order of actions that commute may stand for all.
    pub one_order: bool,
    /// Whether one rotation of a ring may stand for all.
    pub rotation: bool,
    /// Whether very rare outcomes may all lead to one [`unexplored`](Form::unexplored) state. Unlike the
    /// others, this loses runs, so it gives only lower ends.
    pub drops_rare: bool,
    /// Whether it matters only when things happen, and not whether a visit that seems idle changes something.
    pub timing_only: bool,
    /// The measure that branches and idle actions must keep.
    pub measure: Measure,
}

/// What a system's reductions have hidden so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gaps {
    /// An erased payload was read, so some moves may be ones that no real run makes.
    pub reads: bool,
    /// Whether some visit changes anything depends on erased payloads.
    pub hidden_moves: bool,
    /// A bit for each condition that looks at erased payloads, and so is not judged.
    pub unjudged: u64,
    /// The most roundings in the probability of a branch.
    pub roundings: u32,
    /// The same for a start. In a graph, for the weight of an origin.
    pub start_roundings: u64,
}

/// Why a system cannot go on.
#[derive(Debug)]
pub enum Stop {
    /// The protocol needs payloads that were left out.
    Payloads,
    /// It needs inputs that were not chosen yet.
    Inputs,
    /// It needs what some other reduction leaves out, and these are the ones that may be left.
    Without(Reductions),
    /// A fault or a limit. If an action met it: its class, and its picks up to there.
    Failed(Error, Option<(u32, Vec<Pick>)>),
}

impl Stop {
    /// Says which action failed.
    #[cold]
    pub(crate) fn blaming(self, class: usize, picks: &[Pick]) -> Self {
        match self {
            Self::Failed(error, _) => Self::Failed(error, Some((class as u32, picks.to_vec()))),
            stop => stop,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error, None)
    }
}

/// One start, process by process.
#[derive(Clone, Debug, Default)]
pub struct Entrance {
    /// Each process's class.
    pub classes: Vec<u32>,
    /// The picks of each process's `initial`, as far as they are made.
    pub inputs: Vec<Vec<Pick>>,
    /// Those of `initial_shared`.
    pub shared: Vec<Pick>,
    /// Its place among the system's starts, which a graph fills in.
    pub number: u64,
}

/// One action on a path through a graph.
#[derive(Clone, Debug)]
pub enum Action {
    /// A move.
    Move(Move, Branch),
    /// An idle action by a member of this class.
    Idle(u32),
    /// An action that fails: its class, and its picks up to there.
    Fault(u32, Vec<Pick>),
}

/// What can happen in one state.
#[derive(Default)]
pub struct Expansion {
    /// Its classes and moves.
    pub form: Draft,
    /// The state after each move, end to end.
    pub words: Vec<u32>,
    /// Where each of those ends.
    pub ends: Vec<usize>,
    /// Work beyond the moves themselves, such as copying large values.
    pub work: u64,
}

impl Expansion {
    /// Empties it for another state.
    #[inline]
    pub fn clear(&mut self) {
        self.form.counts.clear();
        self.truncate(0);
        (self.form.finished, self.form.unmet, self.work) = (false, 0, 0);
    }

    /// Adds a move, whose next state has just been appended to `words`.
    #[inline]
    pub fn push(&mut self, step: Move) {
        self.form.moves.push(step);
        self.ends.push(self.words.len());
    }

    /// Keeps only the first `moves`.
    #[inline]
    pub fn truncate(&mut self, moves: usize) {
        self.form.moves.truncate(moves);
        self.ends.truncate(moves);
        self.words.truncate(self.ends.last().copied().unwrap_or(0));
    }

    /// The state after move number `index`.
    #[inline]
    pub fn target(&self, index: usize) -> &[u32] {
        &self.words[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }
}

/// The states and moves of a protocol at one size. Equal words mean equal states.
pub trait System: Send {
    /// About the number of starts that it will list.
    fn start_count(&mut self) -> Result<f64, Stop>;
    /// Writes the next start, and gives its probability. Starts always come in the same order.
    fn next_start(&mut self, state: &mut Vec<u32>) -> Result<Option<f64>, Stop>;
    /// The number of groups into which the starts fall. Those of one group have the same inputs.
    fn group_count(&mut self) -> Result<f64, Stop> {
        Ok(1.0)
    }
    /// Lists the starts anew, and only those of this group.
    fn select_group(&mut self, _group: u64) {}
    /// Its processes' own memories, if it keeps track of them.
    fn memories(&self) -> Option<&dyn Memories> {
        None
    }
    /// The start that was listed last.
    fn entrance(&self) -> Entrance;
    /// Fills the empty `into`. The moves come class by class, and a finished state has none.
    fn expand(&mut self, state: &[u32], into: &mut Expansion) -> Result<(), Stop>;
    /// Adds to `run` the real actors and coins of `actions`, from the start that was listed last, which is
    /// `state`. It is asked of a new system, and never for shared memory, whose moves say where each actor goes.
    fn trace(&mut self, _state: &[u32], _actions: &[Action], _run: &mut Witness) -> Result<(), Stop> {
        unreachable!("a scribe follows the processes of a shared memory")
    }
    /// The classes in which an actor of `class` may be after a `step` between two `states` that it does not make.
    fn classes_after(&mut self, _states: [&[u32]; 2], step: &Move, class: u32) -> Vec<u32> {
        vec![step.after(class)]
    }
    /// Expands up to `most` states in a row from `state` on, if it has a quick way and each has one move.
    /// The forms of all but the last are `passed`. The last one fills the empty `into`, or none does.
    fn follow_chain(
        &mut self,
        _state: &[u32],
        _most: usize,
        _passed: &mut dyn FnMut(&Draft),
        _into: &mut Expansion,
    ) {
    }
    /// Whether it has learnt something that makes the graph so far void. It then lists its starts anew.
    fn revise(&mut self) -> Result<bool, Stop> {
        Ok(false)
    }
    /// The branches that its moves name.
    fn branches(&self) -> &Branches;
    /// What its reductions have hidden so far.
    fn gaps(&self) -> Gaps;
    /// The memory that its tables hold.
    fn bytes(&self) -> usize;
    /// What keeps growing, as a sentence, for a search that has met a limit.
    fn growth(&self) -> String;
    /// Notes that every value met so far must keep its number.
    fn mark(&mut self) {}
    /// May forget the values met since the mark. It rewrites `state` to suit, keeps the order of its
    /// classes, and marks again.
    fn forget(&mut self, _state: &mut [u32]) {}
}

/// What a system knows of its processes' own memories.
pub trait Memories {
    /// For each process, a number that it shares with those that may begin in the same states.
    fn cohorts(&self) -> Vec<u32>;
    /// The number of the local state of `class`.
    fn local(&self, state: &[u32], class: u32) -> u32;
    /// The private part of the local state with this number.
    fn private(&self, local: u32) -> Result<Opaque, Stop>;
}
