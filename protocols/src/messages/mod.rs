//! Protocols that pass messages.
