//! Small protocols whose timing is known, and broken ones. One type serves them all, so it compiles once.

use conclave::{About, Census, Family, Payload, Property, Protocol, Start, Step};

/// A process's memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    /// 0, 1, or else 2 for all the others.
    pub(crate) who: u32,
    pub(crate) count: u32,
}

/// The shared memory.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shared {
    pub(crate) value: u32,
    pub(crate) log: Vec<u64>,
    /// Any number below 50.
    pub(crate) secret: Payload<u32>,
}

type Condition = fn(&Census<Local>, &Shared, u32) -> bool;

#[derive(Clone, Copy)]
pub(crate) struct Toy {
    pub(crate) step: fn(&mut Local, &mut Shared, &mut Step),
    /// These three are also told n.
    pub(crate) goal: Condition,
    pub(crate) outcome: Condition,
    pub(crate) safety: Condition,
    /// The shared value starts at any number below this.
    pub(crate) positions: u32,
    pub(crate) n: u32,
}

impl Toy {
    /// Everybody must come once: the coupon collector.
    pub(crate) const COUPONS: Self = Self {
        step: |local, _, _| local.count = 1,
        goal: |locals, _, _| locals.all(|local| local.count == 1),
        outcome: |_, _, _| true,
        safety: |_, _, _| true,
        positions: 1,
        n: 0,
    };

    /// The prisoners and the light bulb: process 0 counts the others, who each switch it on once.
    pub(crate) const BULB: Self = Self {
        step: |Local { who, count }, Shared { value, .. }, _| {
            if let (0, _, 1) | (1.., 0, 0) = (*who, *count, *value) {
                (*count, *value) = (*count + 1, 1 - *value);
            }
        },
        goal: |locals, _, n| locals.contains(&Local { who: 0, count: n - 1 }),
        ..Self::COUPONS
    };

    /// If process 1 comes before process 0, nobody can move any more.
    pub(crate) const DEADLOCK: Self = Self {
        step: |local, Shared { value, .. }, _| {
            *value = if *value == 0 && local.who < 2 { 1 + local.who } else { *value }
        },
        goal: |_, shared, _| shared.value == 1,
        ..Self::COUPONS
    };

    /// If process 1 comes before process 0, the moves go on for ever.
    pub(crate) const LIVELOCK: Self = Self {
        step: |local, Shared { value, .. }, _| {
            *value = if *value == 0 { 1 + local.who.min(1) } else { 5 - *value }
        },
        ..Self::DEADLOCK
    };

    pub(crate) fn family(self) -> Family {
        Family::new(About::new("toy", ""), move |n| Self { n: n as u32, ..self })
    }
}

impl Protocol for Toy {
    type Shared = Shared;
    type Local = Local;

    fn initial(&self, who: usize, _: &mut Start) -> Local {
        Local { who: who.min(2) as u32, count: 0 }
    }

    fn initial_shared(&self, start: &mut Start) -> Shared {
        Shared { value: start.choose(0..self.positions), log: Vec::new(), secret: start.payload(0..50) }
    }

    fn visit(&self, local: &mut Local, shared: &mut Shared, step: &mut Step) {
        (self.step)(local, shared, step);
    }

    fn finished(&self, locals: &Census<Local>, shared: &Shared) -> bool {
        (self.goal)(locals, shared, self.n)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::at_end("outcome", |toy, locals, shared| (toy.outcome)(locals, shared, toy.n)),
            Property::<Self>::always("safety", |toy, locals, shared| (toy.safety)(locals, shared, toy.n)),
        ]
    }
}
