//! Small protocols that are not elections, put together from closures.

use conclave::{About, Family, Property, Protocol, Start, State, Unknowns, View, Visit};
use std::sync::Arc;

pub(super) type ToyState = State<Vec<u32>, u32>;
type Step = dyn Fn(usize, &mut u32, &mut Vec<u32>) + Send + Sync;
type OfState<T> = Arc<dyn Fn(&ToyState) -> T + Send + Sync>;

/// The intentions are the first locals, and the switches the first shared cells. Its one property is `safe`.
#[derive(Clone)]
pub(super) struct Toy {
    pub(super) unknowns: Unknowns,
    pub(super) step: Arc<Step>,
    pub(super) finished: OfState<bool>,
    pub(super) safe: OfState<bool>,
    pub(super) class: fn(usize, u32, &[u32]) -> u64,
    pub(super) scene: fn(&ToyState) -> u64,
    pub(super) listens: u8,
    /// What a visit returns, given whether it changed anything.
    pub(super) says_moved: fn(bool) -> bool,
    pub(super) representatives: Option<Vec<(Start, f64)>>,
    pub(super) private_bits: Option<u64>,
}

impl Toy {
    pub(super) fn new(
        unknowns: Unknowns,
        step: impl Fn(usize, &mut u32, &mut Vec<u32>) + Send + Sync + 'static,
        finished: impl Fn(&ToyState) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self {
            unknowns,
            step: Arc::new(step),
            finished: Arc::new(finished),
            safe: Arc::new(|_| true),
            class: |_, _, _| 0,
            scene: |_| 0,
            listens: u8::MAX,
            says_moved: |changed| changed,
            representatives: None,
            private_bits: None,
        }
    }

    pub(super) fn family(&self) -> Family {
        self.build::<0>()
    }

    pub(super) fn with_local_view(&self) -> Family {
        self.build::<1>()
    }

    pub(super) fn with_shared_view(&self) -> Family {
        self.build::<2>()
    }

    fn build<const KIND: usize>(&self) -> Family {
        let toy = self.clone();
        Family::new(About::new("toy", ""), move |_| Viewed::<KIND>(toy.clone()))
    }
}

struct Viewed<const KIND: usize>(Toy);

impl<const KIND: usize> Protocol for Viewed<KIND> {
    type Shared = Vec<u32>;
    type Local = u32;

    fn initial(&self, start: &Start) -> ToyState {
        State { shared: start.switches.clone(), locals: start.intentions.clone() }
    }

    fn visit(&self, who: usize, local: &mut u32, shared: &mut Vec<u32>) -> Visit {
        let before = (*local, shared.clone());
        (self.0.step)(who, local, shared);
        if (self.0.says_moved)((before.0, &before.1) != (*local, shared)) {
            Visit::Moved
        } else {
            Visit::Idle
        }
    }

    fn finished(&self, state: &ToyState) -> bool {
        (self.0.finished)(state)
    }

    fn unknowns(&self) -> Unknowns {
        self.0.unknowns
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::always("safe", |toy, state| (toy.0.safe)(state))]
    }

    fn private_bits(&self) -> Option<u64> {
        self.0.private_bits
    }

    const VIEW: View = [View::None, View::Local, View::Shared][KIND];

    fn class(&self, who: usize, local: &u32, shared: &Vec<u32>) -> u64 {
        (self.0.class)(who, *local, shared)
    }

    fn scene(&self, state: &ToyState) -> u64 {
        (self.0.scene)(state)
    }

    fn representatives(&self) -> Option<Vec<(Start, f64)>> {
        self.0.representatives.clone()
    }

    fn listens(&self, _: usize, _: &u32) -> u8 {
        self.0.listens
    }
}

/// `count` shared cells with `positions` positions each, and no inputs.
pub(super) fn cells(count: usize, positions: u32) -> Unknowns {
    Unknowns { intentions: 1, switches: count, positions }
}

/// Dijkstra's ring of `n` nodes with `k` values, until one node is privileged.
pub(super) fn ring(n: usize, k: u32) -> Toy {
    let privileged = move |who: usize, x: &[u32]| (x[who] == x[(who + n - 1) % n]) == (who == 0);
    let step = move |who, _: &mut u32, x: &mut Vec<u32>| {
        if privileged(who, x) {
            x[who] = if who == 0 { (x[0] + 1) % k } else { x[who - 1] };
        }
    };
    Toy::new(cells(n, k), step, move |state| {
        (0..n).filter(|&who| privileged(who, &state.shared)).count() == 1
    })
}
