//! A protocol's functions one call at a time, on numbered values with their payloads erased.

use super::{Measure, Starter};
use conclave_model::host::Chooser;

/// What one visit came to.
#[derive(Clone, Copy, Debug)]
pub struct Visited {
    /// The visitor's state afterwards.
    pub local: u32,
    /// The shared memory afterwards.
    pub shared: u32,
    /// What it added to the counter that is measured.
    pub count: u64,
    /// Whether it wipes the others.
    pub wipes: bool,
    /// Whether it may have changed what the numbers do not show: a payload, or another process.
    pub touches: bool,
}

/// A protocol over shared memory, for runs that count equal processes. Each of the `groups` is a local
/// state and the number of processes in it.
///
/// `None` stands for whatever needs the real protocol: a look inside a payload, a large value or a panic.
pub trait Erased {
    /// Writes each process's local state at the start, and gives the shared memory.
    fn start(&mut self, starter: &mut Starter, locals: &mut Vec<u32>) -> Option<u32>;
    /// One visit.
    fn visit(&mut self, local: u32, shared: u32, measure: Measure, chooser: &mut Chooser) -> Option<Visited>;
    /// What a wipe makes of a local state.
    fn wipe(&mut self, local: u32) -> Option<u32>;
    /// Whether the run is over, and the conditions that do not hold. Those that look at payloads join `unjudged`.
    fn judge(&self, groups: &[[u32; 2]], shared: u32, unjudged: &mut u64) -> Option<(bool, u64)>;
    /// Whether that depends on the processes, with this shared memory.
    fn scans_census(&self, shared: u32) -> bool;
    /// The memory that its values hold.
    fn bytes(&self) -> usize;
    /// Forgets all values but these, which get new numbers.
    fn forget(&mut self, groups: &mut [[u32; 2]], shared: &mut u32);
}
