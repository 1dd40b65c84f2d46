//! How long work reports on itself.

/// Receives news of long work. Results never depend on it.
pub trait Progress: Sync {
    /// Replaces the line that says what is happening.
    fn status(&self, _text: &str) {}

    /// `done` of `total` units of work are finished.
    fn advance(&self, _done: u64, _total: u64) {}

    /// Something that the user should know, which stays on the screen.
    fn note(&self, _text: &str) {}

    /// Asked many times a second. An error ends the work.
    fn proceed(&self) -> crate::Result<()> {
        Ok(())
    }
}

/// Ignores all news.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {}
