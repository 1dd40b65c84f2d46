//! The only code here that knows a protocol's types. It turns states into rows of numbers: the
//! shared memory's number, and then that of each process's own.

use super::intern::{Values, weight};
use crate::witness::Runnable;
use crate::{Property, Protocol, Start, State, View, Visit};
use conclave_protocols::When;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A protocol that can be searched exhaustively. Every [`Protocol`] is one.
pub trait Verified: Runnable {
    /// The protocol with its types hidden, for one search.
    #[doc(hidden)]
    fn model(&self) -> Box<dyn Model + '_>;
}

/// What a protocol says about itself.
pub struct Declared {
    pub(super) properties: Vec<&'static str>,
    pub(super) view: View,
    pub(super) signals: usize,
}

/// What all the threads of a search share.
pub trait Model: Sync {
    /// What the protocol says about itself.
    fn declared(&self) -> Declared;
    /// See [`Protocol::representatives`].
    fn weighted_starts(&self) -> Option<Vec<(Start, f64)>>;
    /// Empty tables, for one thread.
    fn tables(&self) -> Box<dyn Tables + '_>;
    /// For each of `n` processes, the most private states reached with one intention. `None` if
    /// they did not fit in memory.
    fn private_states(&self, n: usize) -> Option<Vec<u64>>;
}

/// The result of one visit.
#[derive(Clone, Copy)]
pub struct Step {
    pub(super) shared: u32,
    pub(super) local: u32,
    /// The protocol said `Visit::Moved`.
    pub(super) moved: bool,
    /// `signal` and `listens` allow what it said.
    pub(super) heralded: bool,
}

/// The values met so far, and one current state.
pub trait Tables {
    /// Makes the initial state current and writes its row. Memories reached with different
    /// intentions get different numbers if `by_intention`. False if a process has no memory.
    fn begin(&mut self, start: &Start, by_intention: bool, row: &mut [u32]) -> bool;
    /// Makes the state of this row current.
    fn load(&mut self, row: &[u32]);
    /// Writes whether the current state is finished and, if there is room, its scene and classes.
    /// Appends the indices of the properties that it violates.
    fn inspect(&self, look: &mut [u64], violated: &mut Vec<usize>);
    /// Calls the step function.
    fn step(&mut self, local: u32, shared: u32) -> Step;
    /// About the memory in use.
    fn bytes(&self) -> usize;
    /// Adds these memories' private states to the model's, which may fill `max_bytes`.
    fn pool_private_states(&self, locals: &mut dyn Iterator<Item = usize>, max_bytes: usize);
}

impl<P: Protocol> Verified for P {
    fn model(&self) -> Box<dyn Model + '_> {
        let private = Mutex::new(Pool { states: FxHashSet::default(), bytes: 0, overflowed: false });
        Box::new(Typed { protocol: self, properties: self.properties(), private })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Seat<L> {
    who: u32,
    intention: u32,
    local: L,
}

struct Pool<L> {
    states: FxHashSet<Seat<L>>,
    bytes: usize,
    overflowed: bool,
}

struct Typed<'a, P: Protocol> {
    protocol: &'a P,
    properties: Vec<Property<P>>,
    private: Mutex<Pool<P::Local>>,
}

impl<P: Protocol> Typed<'_, P> {
    fn pool(&self) -> MutexGuard<'_, Pool<P::Local>> {
        self.private.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<P: Protocol> Model for Typed<'_, P> {
    fn declared(&self) -> Declared {
        let properties = self.properties.iter().map(|property| property.name).collect();
        Declared { properties, view: P::VIEW, signals: P::SIGNALS }
    }

    fn weighted_starts(&self) -> Option<Vec<(Start, f64)>> {
        self.protocol.representatives()
    }

    fn tables(&self) -> Box<dyn Tables + '_> {
        let (shared, seats) = (Values::new(), Values::new());
        Box::new(TypedTables { model: self, shared, seats, current: None, row: Vec::new() })
    }

    fn private_states(&self, n: usize) -> Option<Vec<u64>> {
        let pool = self.pool();
        let (mut counts, mut most) = (FxHashMap::default(), vec![0; n]);
        for seat in &pool.states {
            let count = counts.entry((seat.who, seat.intention)).or_insert(0);
            *count += 1;
            most[seat.who as usize] = most[seat.who as usize].max(*count);
        }
        (!pool.overflowed).then_some(most)
    }
}

struct TypedTables<'a, P: Protocol> {
    model: &'a Typed<'a, P>,
    shared: Values<P::Shared>,
    seats: Values<Seat<P::Local>>,
    current: Option<State<P::Shared, P::Local>>,
    /// The row of `current`.
    row: Vec<u32>,
}

impl<P: Protocol> Tables for TypedTables<'_, P> {
    fn begin(&mut self, start: &Start, by_intention: bool, row: &mut [u32]) -> bool {
        let state = self.model.protocol.initial(start);
        if state.locals.len() + 1 != row.len() {
            return false;
        }
        self.row.resize(row.len(), 0);
        // Starts come in the same order for each vector of intentions, so the next shared memory is
        // usually the next one numbered, and the processes' own are as before. A guess saves a hash.
        self.row[0] += 1;
        if self.shared.all().get(self.row[0] as usize) != Some(&state.shared) {
            self.row[0] = self.shared.intern(state.shared.clone());
        }
        row[0] = self.row[0];
        for (who, (local, id)) in state.locals.iter().zip(&mut self.row[1..]).enumerate() {
            let intention = if by_intention { start.intentions[who] } else { 0 };
            let is_same =
                |seat: &Seat<_>| (seat.who, seat.intention, &seat.local) == (who as u32, intention, local);
            if !self.seats.all().get(*id as usize).is_some_and(is_same) {
                *id = self.seats.intern(Seat { who: who as u32, intention, local: local.clone() });
            }
            row[who + 1] = *id;
        }
        self.current = Some(state);
        true
    }

    fn load(&mut self, row: &[u32]) {
        let state = self.current.as_mut().expect("a search begins before it loads");
        if self.row[0] != row[0] {
            state.shared.clone_from(&self.shared.all()[row[0] as usize]);
        }
        for (local, (old, new)) in state.locals.iter_mut().zip(self.row[1..].iter().zip(&row[1..])) {
            if old != new {
                local.clone_from(&self.seats.all()[*new as usize].local);
            }
        }
        self.row.copy_from_slice(row);
    }

    fn inspect(&self, look: &mut [u64], violated: &mut Vec<usize>) {
        let protocol = self.model.protocol;
        let state = self.current.as_ref().expect("a search begins before it inspects");
        let finished = protocol.finished(state);
        look[0] = finished.into();
        if let [_, scene, classes @ ..] = look {
            *scene = protocol.scene(state);
            for (who, (class, local)) in classes.iter_mut().zip(&state.locals).enumerate() {
                *class = protocol.class(who, local, &state.shared);
            }
        }
        for (index, property) in self.model.properties.iter().enumerate() {
            if (finished || property.when == When::Always) && !(property.holds)(protocol, state) {
                violated.push(index);
            }
        }
    }

    fn step(&mut self, local: u32, shared: u32) -> Step {
        let protocol = self.model.protocol;
        let (seat_before, before) = (&self.seats.all()[local as usize], &self.shared.all()[shared as usize]);
        let (mut seat, mut after) = (seat_before.clone(), before.clone());
        let (who, signal) = (seat.who as usize, protocol.signal(before));
        let listens = protocol.listens(who, &seat.local);
        let moved = protocol.visit(who, &mut seat.local, &mut after) == Visit::Moved;
        Step {
            shared: if after == *before { shared } else { self.shared.intern(after) },
            local: if seat == *seat_before { local } else { self.seats.intern(seat) },
            moved,
            heralded: usize::from(signal) < P::SIGNALS
                && P::SIGNALS <= 8
                && (!moved || listens >> signal & 1 == 1),
        }
    }

    fn bytes(&self) -> usize {
        self.shared.bytes() + self.seats.bytes()
    }

    fn pool_private_states(&self, locals: &mut dyn Iterator<Item = usize>, max_bytes: usize) {
        let mut pool = self.model.pool();
        for seat in locals.map(|local| &self.seats.all()[local]) {
            if pool.overflowed {
                return;
            }
            let private = Seat { local: self.model.protocol.private(&seat.local), ..*seat };
            let bytes = weight(&private);
            if pool.states.insert(private) {
                pool.bytes += bytes;
                pool.overflowed = pool.bytes > max_bytes;
            }
        }
    }
}
