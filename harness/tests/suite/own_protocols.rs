//! Tests of own_protocols.
