//! The protocols that come with Conclave.

use crate::{Catalog, Family, network};
use conclave_protocols::classics::{majority, shared_coin};
use conclave_protocols::own::{serial, tally, window};
use conclave_protocols::{cheat_resistant, fast, two_switch};

/// Both papers' protocols, Conclave's own and the classics.
pub fn builtin() -> Catalog {
    let shared = Catalog::new()
        .with(two_switch::ABOUT, two_switch::new)
        .with(cheat_resistant::ABOUT, cheat_resistant::new)
        .with(fast::ABOUT, fast::new)
        .with(tally::ABOUT, tally::new)
        .with(window::ABOUT, window::new)
        .with(serial::ABOUT, serial::new);
    let coin = Family::with_parameters(shared_coin::ABOUT, shared_coin::new);
    let majority = Family::population(majority::ABOUT, majority::new);
    network::builtin().into_iter().chain([coin, majority]).fold(shared, Catalog::with_extra)
}
