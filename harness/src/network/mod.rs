//! The built-in networks, and what is asked of the second paper's beyond the engine's analyses.

pub mod facts;
pub mod scenario;
mod simulator;

pub use simulator::Order;

use crate::Family;
use conclave_protocols::classics::{chang_roberts, flood_max, herman, itai_rodeh, peterson_ring};
use conclave_protocols::messages::coin::{self, CoinFlips};
use conclave_protocols::messages::commission;

pub(crate) fn builtin() -> Vec<Family> {
    vec![
        Family::network(commission::ABOUT, commission::new),
        Family::network(coin::REPEAT, |_, _| CoinFlips::Repeat),
        Family::network(coin::KNOCKOUT, |_, _| CoinFlips::Knockout),
        Family::network(chang_roberts::ABOUT, chang_roberts::new),
        Family::network(peterson_ring::ABOUT, peterson_ring::new),
        Family::network(itai_rodeh::ABOUT, itai_rodeh::new),
        Family::network(flood_max::ABOUT, flood_max::new),
        Family::network(herman::ABOUT, herman::new),
    ]
}
