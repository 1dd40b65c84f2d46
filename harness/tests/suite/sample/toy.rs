//! Small protocols whose timing is known, and broken ones. One type serves them all, so it compiles once.

use conclave::{About, Catalog, Entry, Property, Protocol, Start, State, Unknowns, Visit};

type Memory = State<u32, u32>;

#[derive(Clone, Copy)]
pub(crate) struct Toy {
    /// Changes the visitor's memory and the shared one, given its number and n.
    pub(crate) step: fn(usize, &mut u32, &mut u32, u32),
    pub(crate) goal: fn(&Memory) -> bool,
    pub(crate) outcome: fn(&Memory) -> bool,
    pub(crate) listens: fn(&u32) -> u8,
    /// The shared memory starts at any value below this.
    pub(crate) positions: u32,
    pub(crate) n: u32,
}

impl Toy {
    /// Everybody must come once: the coupon collector.
    pub(crate) const COUPONS: Self = Self {
        step: |_, seen, _, _| *seen = 1,
        goal: |state| state.locals.iter().all(|&seen| seen == 1),
        outcome: |_| true,
        listens: |_| u8::MAX,
        positions: 1,
        n: 0,
    };

    /// The prisoners and the light bulb: process 0 counts the others, who each switch it on once.
    pub(crate) const BULB: Self = Self {
        step: |who, count, bulb, _| match (who, *count, *bulb) {
            (0, _, 1) | (1.., 0, 0) => (*count, *bulb) = (*count + 1, 1 - *bulb),
            _ => {}
        },
        goal: |state| state.locals[0] as usize == state.locals.len() - 1,
        ..Self::COUPONS
    };

    /// If process 1 comes before process 0, nobody can move any more.
    pub(crate) const DEADLOCK: Self = Self {
        step: |who, _, shared, _| *shared = if *shared == 0 && who < 2 { 1 + who as u32 } else { *shared },
        goal: |state| state.shared == 1,
        ..Self::COUPONS
    };

    /// If process 1 comes before process 0, the moves go on for ever.
    pub(crate) const LIVELOCK: Self = Self {
        step: |who, _, shared, _| *shared = if *shared == 0 { 1 + who.min(1) as u32 } else { 5 - *shared },
        ..Self::DEADLOCK
    };

    pub(crate) fn entry(self) -> Entry {
        let build = move |n| Self { n: n as u32, ..self };
        Catalog::new().with(About::new("toy", ""), build).entries()[0].clone()
    }
}

impl Protocol for Toy {
    type Shared = u32;
    type Local = u32;

    fn initial(&self, start: &Start) -> Memory {
        State { shared: start.switches[0], locals: vec![0; self.n as usize] }
    }

    fn visit(&self, who: usize, local: &mut u32, shared: &mut u32) -> Visit {
        let before = (*local, *shared);
        (self.step)(who, local, shared, self.n);
        if before == (*local, *shared) { Visit::Idle } else { Visit::Moved }
    }

    fn finished(&self, state: &Memory) -> bool {
        (self.goal)(state)
    }

    fn unknowns(&self) -> Unknowns {
        Unknowns { intentions: 1, switches: 1, positions: self.positions }
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::at_end("outcome", |toy, state| (toy.outcome)(state))]
    }

    fn listens(&self, _: usize, local: &u32) -> u8 {
        (self.listens)(local)
    }
}
