//! Well-known protocols, each as its paper has it.

pub mod shared_coin;
