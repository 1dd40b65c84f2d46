//! Protocols drawn from a seed: every decision is a hash of the seed and of what the visitor sees.

use conclave_engine::Family;
use conclave_model::{About, Census, Payload, Property, Protocol, Start, Step};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// What a drawn protocol may do.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Features {
    /// Some processes have an input, and the shared memory an unknown start.
    pub(crate) inputs: bool,
    /// It carries payloads, and visits may change nothing else.
    pub(crate) payloads: bool,
    /// It reads payloads, sometimes to no effect.
    pub(crate) reads: bool,
    /// It looks inside payloads without saying so.
    pub(crate) peeks: bool,
    pub(crate) coins: bool,
    /// It leaves choices to the scheduler.
    pub(crate) choices: bool,
    pub(crate) wipes: bool,
    /// A process may go back to an earlier stage.
    pub(crate) cycles: bool,
    /// A process may wait where nobody will free it, and the property `calm` may fail.
    pub(crate) faults: bool,
}

impl Features {
    /// Each of the features in `self`, with a chance of one half.
    pub(crate) fn some(self, seed: u64) -> Self {
        let keep = |feature: bool, index: u8| feature && hash((seed, index)).is_multiple_of(2);
        let payloads = keep(self.payloads, 0);
        Self {
            payloads,
            inputs: keep(self.inputs, 1),
            reads: payloads && keep(self.reads, 2),
            peeks: payloads && keep(keep(self.peeks, 3), 4),
            coins: keep(self.coins, 5),
            choices: keep(self.choices, 6),
            wipes: keep(self.wipes, 7),
            cycles: keep(self.cycles, 8),
            faults: keep(self.faults, 9),
        }
    }
}

pub(crate) const ALL: Features = Features {
    inputs: true,
    payloads: true,
    reads: true,
    peeks: true,
    coins: true,
    choices: true,
    wipes: true,
    cycles: true,
    faults: true,
};

/// The stage at which a process is done.
const DONE: u8 = 3;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Local {
    stage: u8,
    /// A wipe clears it.
    flag: bool,
    data: Payload<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shared {
    signal: u8,
    /// The number of processes that are done, for which the others may wait.
    done: u8,
    data: Payload<bool>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Drawn {
    pub(crate) seed: u64,
    pub(crate) features: Features,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Drawn {
    /// A protocol with some of the `allowed` features.
    pub(crate) fn new(seed: u64, allowed: Features) -> Self {
        Self { seed, features: allowed.some(seed) }
    }

    pub(crate) fn family(self) -> Family {
        Family::new(About::new("drawn", ""), move |_| self)
    }

    fn below(&self, limit: u64, about: impl Hash) -> u8 {
        (hash((self.seed, about)) % limit) as u8
    }

    fn data(&self, start: &mut Start) -> Payload<bool> {
        if self.features.payloads { start.payload([false, true]) } else { Payload::new(false) }
    }

    /// What a visit learns besides the two memories.
    fn luck(&self, seen: (u8, bool, u8), local: &Local, shared: &Shared, step: &mut Step) -> u8 {
        let Features { reads, peeks, coins, choices, .. } = self.features;
        (0..2).fold(0, |luck, turn| {
            luck * 3
                + match self.below(14, (seen, turn, luck, "luck")) {
                    0 if reads => step.read(&local.data, [false, true]).into(),
                    1 if reads => (step.read(&shared.data, [false, true]), 0).1,
                    2 if peeks => (local.data == shared.data).into(),
                    3 if coins => step.flip(0.25).into(),
                    4 if coins => step.choose(0..3),
                    5 if choices => step.either(0..2),
                    _ => 0,
                }
        })
    }
}

impl Protocol for Drawn {
    type Shared = Shared;
    type Local = Local;

    fn initial(&self, who: usize, start: &mut Start) -> Local {
        let flag = if self.features.inputs && who != 1 { start.choose([false, true]) } else { who == 0 };
        Local { stage: 0, flag, data: self.data(start) }
    }

    fn initial_shared(&self, start: &mut Start) -> Shared {
        Shared {
            signal: if self.features.inputs { start.choose(0..2) } else { 0 },
            done: 0,
            data: self.data(start),
        }
    }

    fn visit(&self, local: &mut Local, shared: &mut Shared, step: &mut Step) {
        if local.stage == DONE {
            return;
        }
        let seen = (local.stage, local.flag, shared.signal);
        let luck = self.luck(seen, local, shared, step);
        let below = |limit, what: &str| self.below(limit, (seen, luck, what));
        step.count("cost", (below(4, "cost") / 2 * 3).into());
        match below(8, "data") {
            0 if self.features.payloads => shared.data = local.data.clone(),
            1 if self.features.payloads => {
                local.data.update_with(&shared.data, |ours, theirs| *ours |= theirs)
            }
            _ => {}
        }
        // Unless faults are wanted, signal 0 always lets a process on, and is restored by whoever leaves it otherwise.
        let may_wait = self.features.faults || (shared.signal != 0 && local.stage != 2);
        if may_wait && below(3, "wait") == 0 {
            return;
        }
        let goes_back = self.features.cycles && local.stage > 0 && below(4, "back") == 0;
        local.stage = if goes_back { local.stage - 1 } else { local.stage + 1 };
        local.flag = local.stage != DONE && below(2, "flag") == 0;
        shared.signal = if local.stage == 2 || self.features.faults { below(3, "signal") } else { 0 };
        shared.done += u8::from(local.stage == DONE);
        if self.features.wipes && below(4, "wipe") == 0 {
            step.wipe();
        }
    }

    fn finished(&self, locals: &Census<Local>, _: &Shared) -> bool {
        locals.all(|local| local.stage == DONE)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::always("calm", |drawn, locals, shared| {
                let state = (locals.count_where(|local| local.stage == 2), shared.signal, shared.done);
                !drawn.features.faults || drawn.below(40, (state, "calm")) > 0
            }),
            Property::<Self>::outcome("signalled", |_, _, shared| shared.signal == 0),
            Property::<Self>::outcome("carried", |_, _, shared| *shared.data.value()),
        ]
    }

    fn counters(&self) -> &'static [&'static str] {
        &["cost"]
    }

    fn wipe(&self, local: &mut Local) {
        local.flag = false;
    }
}
