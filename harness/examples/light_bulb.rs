//! The prisoners and the light bulb: one of them must learn that all have been in the room.
//!
//! ```text
//! cargo run --release --example light_bulb -- expect light-bulb -n 100
//! ```

use conclave::{About, Catalog, Property, Protocol, Start, State, View, Visit};

struct LightBulb {
    n: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Prisoner {
    /// Prisoner 0, who has turned the bulb off this many times.
    Counter(usize),
    /// He has yet to find the bulb off.
    Waiting,
    /// He has turned it on, and never touches it again.
    Done,
}

impl Protocol for LightBulb {
    /// Whether the bulb is on.
    type Shared = bool;
    type Local = Prisoner;

    fn initial(&self, _: &Start) -> State<bool, Prisoner> {
        let prisoner = |who| if who == 0 { Prisoner::Counter(0) } else { Prisoner::Waiting };
        State { shared: false, locals: (0..self.n).map(prisoner).collect() }
    }

    fn visit(&self, _: usize, prisoner: &mut Prisoner, on: &mut bool) -> Visit {
        (*prisoner, *on) = match (*prisoner, *on) {
            (Prisoner::Waiting, false) => (Prisoner::Done, true),
            (Prisoner::Counter(count), true) => (Prisoner::Counter(count + 1), false),
            _ => return Visit::Idle,
        };
        Visit::Moved
    }

    fn finished(&self, state: &State<bool, Prisoner>) -> bool {
        state.locals[0] == Prisoner::Counter(self.n - 1)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::at_end("everybody-came", |_, state| {
            !state.locals.contains(&Prisoner::Waiting)
        })]
    }

    fn switches(&self) -> Option<u64> {
        Some(1)
    }

    fn show(&self, &on: &bool) -> String {
        if on { "on" } else { "off" }.into()
    }

    // It matters how many prisoners are waiting, not which: 2n states in place of 2ⁿ or more.
    const VIEW: View = View::Local;

    fn class(&self, _: usize, prisoner: &Prisoner, _: &bool) -> u64 {
        match *prisoner {
            Prisoner::Waiting => 0,
            Prisoner::Done => 1,
            Prisoner::Counter(count) => 2 + count as u64,
        }
    }

    fn scene(&self, state: &State<bool, Prisoner>) -> u64 {
        state.shared.into()
    }
}

pub(crate) fn catalog() -> Catalog {
    let about = About::new("light-bulb", "Each prisoner turns the bulb on once, and one counts them.");
    Catalog::new().with(about, |n| LightBulb { n })
}

fn main() -> std::process::ExitCode {
    conclave::cli::main(catalog())
}
