//! Strategies that replace one cardinal.
