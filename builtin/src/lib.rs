//! The protocols that come with Conclave, each joined to the engine.
//!
//! The engine's generic code is compiled for a protocol where its [`Family`] is made. That is done
//! here, once, so that the harness can be built without optimisation and still run them fast.

use conclave_engine::Family;
use conclave_protocols::classics::{
    chang_roberts, flood_max, herman, itai_rodeh, majority, peterson_ring, shared_coin,
};
use conclave_protocols::messages::coin::{self, CoinFlips};
use conclave_protocols::messages::commission;
use conclave_protocols::own::{serial, tally, window};
use conclave_protocols::{cheat_resistant, fast, two_switch};

/// The pope elections: the first paper's, and Conclave's own.
pub fn elections() -> Vec<Family> {
    vec![
        Family::new(two_switch::ABOUT, two_switch::new),
        Family::new(cheat_resistant::ABOUT, cheat_resistant::new),
        Family::new(fast::ABOUT, fast::new),
        Family::new(tally::ABOUT, tally::new),
        Family::new(window::ABOUT, window::new),
        Family::new(serial::ABOUT, serial::new),
    ]
}

/// The second paper's protocols and the classics.
pub fn others() -> Vec<Family> {
    vec![
        Family::network(commission::ABOUT, commission::new),
        Family::network(coin::REPEAT, |_, _| CoinFlips::Repeat),
        Family::network(coin::KNOCKOUT, |_, _| CoinFlips::Knockout),
        Family::with_parameters(shared_coin::ABOUT, shared_coin::new),
        Family::network(chang_roberts::ABOUT, chang_roberts::new),
        Family::network(peterson_ring::ABOUT, peterson_ring::new),
        Family::network(itai_rodeh::ABOUT, itai_rodeh::new),
        Family::network(flood_max::ABOUT, flood_max::new),
        Family::network(herman::ABOUT, herman::new),
        Family::population(majority::ABOUT, majority::new),
    ]
}
