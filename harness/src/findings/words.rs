//! Figures in sentences.

use crate::figures::Worst;
pub(super) use crate::report::table::number;

/// A worst case times `factor`, with what is known of it: "exactly 347", "between 5 and 9".
pub(super) fn ends(worst: Worst, factor: u64) -> String {
    let times = |count: u64| number(u128::from(count) * u128::from(factor));
    match worst {
        Worst::Exact(count) => format!("exactly {}", times(count)),
        Worst::Bracket { lower, upper: Some(upper) } => {
            format!("between {} and {}", times(lower), times(upper))
        }
        Worst::Bracket { lower, upper: None } => format!("at least {}", times(lower)),
        Worst::Unbounded => "any number of".into(),
    }
}

/// How `value` stands to `base`, as in "8.0% below". "At least" rounds down, so as to stay true.
pub(super) fn share_apart(value: f64, base: f64, is_exact: bool) -> String {
    let tenths = 1000.0 * (value / base - 1.0).abs();
    let (least, tenths) = if is_exact { ("", tenths.round()) } else { ("at least ", tenths.floor()) };
    format!("{least}{:.1}% {}", tenths / 10.0, if value < base { "below" } else { "above" })
}

/// "2, 3 and 4".
pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
