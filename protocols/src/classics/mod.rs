//! Well-known protocols, each as its paper has it.

pub mod chang_roberts;
pub mod flood_max;
pub mod herman;
pub mod itai_rodeh;
pub mod majority;
pub mod peterson_ring;
pub mod shared_coin;
