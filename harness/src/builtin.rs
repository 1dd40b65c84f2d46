//! The protocols that come with Conclave.

use crate::{Catalog, Entry, Kind, network};
use conclave_protocols::own::{serial, tally, window};
use conclave_protocols::{cheat_resistant, fast, two_switch};

/// Both papers' protocols, and Conclave's own.
pub fn builtin() -> Catalog {
    let shared = Catalog::new()
        .with(two_switch::ABOUT, two_switch::new)
        .with(cheat_resistant::ABOUT, cheat_resistant::new)
        .with(fast::ABOUT, fast::new)
        .with(tally::ABOUT, tally::new)
        .with(window::ABOUT, window::new)
        .with(serial::ABOUT, serial::new);
    network::builtin().into_iter().fold(shared, |catalog, (about, network)| {
        catalog.with_entry(Entry { about, kind: Kind::Messages(network) })
    })
}
