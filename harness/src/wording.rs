//! Amounts in words.

/// A time of a minute or more, roughly.
pub(crate) fn in_words(seconds: f64) -> String {
    let units = [(31_557_600.0, "years"), (86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    match units.into_iter().find(|(length, _)| seconds >= 1.5 * length) {
        Some((length, unit)) => format!("{:.0} {unit}", (seconds / length).round()),
        None => "1 minute".into(),
    }
}
