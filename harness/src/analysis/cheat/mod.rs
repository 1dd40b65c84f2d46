//! What one cardinal gains by cheating.
