//! What the author of a protocol writes against.
//!
//! A [`Protocol`] says what one visit does. It learns its inputs from a [`Start`], flips coins
//! through a [`Step`], and is judged on a [`Census`]. A [`Network`] says what a node does with a
//! message, and a [`Population`] what two agents do when they meet. [`host`] is for whoever runs protocols.

mod about;
mod census;
pub mod host;
mod network;
mod parameter;
mod payload;
mod population;
mod property;
mod protocol;
mod step;

pub use about::{About, Claims, Formula};
pub use census::Census;
pub use network::{Delivery, Finished, Inbox, Network, NetworkProperty, NodeStep, Topology};
pub use parameter::{Parameter, Setting};
pub use payload::Payload;
pub use population::{Population, PopulationProperty, Settled};
pub use property::{Property, When};
pub use protocol::{Data, Protocol};
pub use step::{Start, Step};
