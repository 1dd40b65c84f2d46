//! The prisoners and the light bulb: one of them must learn that all have been in the room.
//!
//! ```text
//! cargo run --release --example light_bulb -- expect light-bulb -n 100
//! ```

use conclave::{About, Catalog, Census, Property, Protocol, Start, Step};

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

    fn initial(&self, who: usize, _: &mut Start) -> Prisoner {
        if who == 0 { Prisoner::Counter(0) } else { Prisoner::Waiting }
    }

    fn initial_shared(&self, _: &mut Start) -> bool {
        false
    }

    fn visit(&self, prisoner: &mut Prisoner, on: &mut bool, _: &mut Step) {
        (*prisoner, *on) = match (*prisoner, *on) {
            (Prisoner::Waiting, false) => (Prisoner::Done, true),
            (Prisoner::Counter(count), true) => (Prisoner::Counter(count + 1), false),
            unchanged => unchanged,
        };
    }

    fn finished(&self, prisoners: &Census<Prisoner>, _: &bool) -> bool {
        prisoners.contains(&Prisoner::Counter(self.n - 1))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::<Self>::at_end("everybody-came", |_, prisoners, _| {
            !prisoners.contains(&Prisoner::Waiting)
        })]
    }

    fn switches(&self) -> Option<u64> {
        Some(1)
    }

    fn show(&self, &on: &bool) -> String {
        if on { "on" } else { "off" }.into()
    }
}

pub(crate) fn catalog() -> Catalog {
    let about = About::new("light-bulb", "Each prisoner turns the bulb on once, and one counts them.");
    Catalog::new().with(about, |n| LightBulb { n })
}

fn main() -> std::process::ExitCode {
    conclave::cli::main(catalog())
}
