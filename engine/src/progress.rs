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

/// A time of a minute or more, roughly.
pub(crate) fn in_words(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    match units.into_iter().find(|(length, _)| seconds >= 1.5 * length) {
        Some((length, unit)) => format!("{:.0} {unit}", (seconds / length).round()),
        None => "1 minute".into(),
    }
}
