//! The one place that chooses a range and its ticks.

use crate::report::table::number;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use std::ops::Range;

/// Values that span this ratio or more get a logarithmic axis.
const WIDE: f64 = 25.0;
/// The share of the range left empty at each end, so that no marker touches the frame.
const MARGIN: f64 = 0.05;

/// How values are spread along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Scale {
    /// Logarithmic if all values are positive and far apart, and otherwise linear.
    #[default]
    Auto,
    /// Equal distances are equal differences.
    Linear,
    /// Equal distances are equal ratios. All values must be positive.
    #[value(name = "log")]
    Logarithmic,
    /// Linear and starting at 0.
    FromZero,
}

/// A finite range that is never empty, with labelled ticks. `build_cartesian_2d` takes it as it is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Axis {
    /// The two ends, as powers of ten if the axis is logarithmic.
    ends: (f64, f64),
    logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// The axis that shows all finite `values`, however few or alike. Whole values get whole ticks.
    pub(crate) fn over(values: impl IntoIterator<Item = f64>, scale: Scale) -> Self {
        let zero = (scale == Scale::FromZero).then_some(0.0);
        // The limit keeps the margins finite.
        let finite = values.into_iter().chain(zero).filter(|v| v.is_finite()).map(|v| v.clamp(-1e307, 1e307));
        let (least, most, whole) = finite
            .map(|value| (value, value, value.fract() == 0.0))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1), a.2 && b.2))
            .unwrap_or((0.0, 1.0, true));
        if least > 0.0 && (scale == Scale::Logarithmic || scale == Scale::Auto && most >= WIDE * least) {
            let margin = MARGIN * (most.log10() - least.log10()).max(0.1);
            let ends = (least.log10() - margin, most.log10() + margin);
            let ticks = match ends.1 - ends.0 {
                // Less than a decade may hold no power of ten.
                ..1.0 => linear_ticks((10_f64.powf(ends.0), 10_f64.powf(ends.1)), whole),
                _ => logarithmic_ticks(ends),
            };
            return Self { ends, logarithmic: true, ticks };
        }
        let alike = most - least <= 1e-9 * most.abs();
        let margin = if alike { (0.1 * most.abs()).max(1.0) } else { MARGIN * (most - least) };
        let ends = (if least == 0.0 && zero.is_some() { 0.0 } else { least - margin }, most + margin);
        Self { ends, logarithmic: false, ticks: linear_ticks(ends, whole) }
    }

    /// Equal slots, with slot i around the value i.
    pub(crate) fn slots(labels: &[String]) -> Self {
        let ticks = labels.iter().enumerate().map(|(at, label)| (at as f64, label.clone()));
        Self { ends: (-0.5, labels.len().max(1) as f64 - 0.5), logarithmic: false, ticks: ticks.collect() }
    }

    /// The axis with only every so many ticks, so that they keep `gap` apart along this `length`.
    pub(crate) fn thinned(&self, length: i32, gap: i32) -> Self {
        let places: Vec<i32> = self.ticks.iter().map(|(value, _)| self.map(value, (0, length))).collect();
        let fits =
            |&every: &usize| places.iter().step_by(every).is_sorted_by(|near, far| *far - *near >= gap);
        let every = (1..places.len()).find(fits).unwrap_or(places.len().max(1));
        Self { ticks: self.ticks.iter().step_by(every).cloned().collect(), ..*self }
    }

    /// Whether equal distances are equal ratios.
    pub(crate) fn is_logarithmic(&self) -> bool {
        self.logarithmic
    }

    /// The ticks' labels, in order.
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.ticks.iter().map(|(_, label)| label.as_str())
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let place = if self.logarithmic { value.max(0.0).log10() } else { *value };
        let share = ((place - self.ends.0) / (self.ends.1 - self.ends.0)).clamp(0.0, 1.0);
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let wanted = hint.max_num_points() > 0 && !hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| wanted).map(|&(value, _)| value).collect()
    }

    fn range(&self) -> Range<f64> {
        let value = |end: f64| if self.logarithmic { 10_f64.powf(end).min(f64::MAX) } else { end };
        value(self.ends.0)..value(self.ends.1)
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks.iter().find(|(tick, _)| tick == value).map(|(_, label)| label.clone()).unwrap_or_default()
    }
}

/// The closest multiples of 1, 2 or 5 times a power of ten whose labels fit side by side.
fn linear_ticks((low, high): (f64, f64), whole: bool) -> Vec<(f64, String)> {
    let finest = ((high - low) / 10.0).log10().floor() as i32;
    let powers = if whole { finest.max(0) } else { finest }..;
    let every = |(digit, power): (i64, i32)| -> Vec<(f64, String)> {
        let step = digit as f64 * 10_f64.powi(power);
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        multiples.map(|k| (k as f64 * step, label(k * digit, power, high.max(-low) >= 1e6))).collect()
    };
    let fits = |ticks: &Vec<(f64, String)>| {
        let widest = ticks.iter().map(|(_, label)| label.chars().count()).max().unwrap_or(0);
        ticks.len() <= (48 / (widest + 2)).clamp(3, 8)
    };
    powers.flat_map(|power| [1, 2, 5].map(|digit| (digit, power))).map(every).find(fits).unwrap_or_default()
}

fn logarithmic_ticks((low, high): (f64, f64)) -> Vec<(f64, String)> {
    let digits: &[i64] = match high - low {
        ..2.4 => &[1, 2, 5],
        ..3.0 => &[1, 3],
        _ => &[1],
    };
    let every = ((high - low) / 7.0).ceil() as i32;
    (low.floor() as i32..=(high as i32).min(307))
        .filter(|power| power % every == 0)
        .flat_map(|power| digits.iter().map(move |&digit| (digit as f64 * 10_f64.powi(power), digit, power)))
        .filter(|(value, ..)| (low..=high).contains(&value.log10()))
        .map(|(value, digit, power)| (value, label(digit, power, high >= 5.0)))
        .collect()
}

/// `digits`·10^`power`, in full or as in 2.5×10⁷.
fn label(digits: i64, power: i32, scientific: bool) -> String {
    if digits == 0 || !scientific && power >= -4 {
        return number(digits as f64 * 10_f64.powi(power));
    }
    let places = digits.unsigned_abs().ilog10() as i32;
    let raise = |c| "-0123456789".find(c).and_then(|at| "⁻⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(at));
    let exponent: String = (power + places).to_string().chars().filter_map(raise).collect();
    match digits as f64 / 10_f64.powi(places) {
        1.0 => format!("10{exponent}"),
        mantissa => format!("{mantissa}×10{exponent}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::{RngExt, SeedableRng};

    fn labels(values: &[f64]) -> String {
        Axis::over(values.iter().copied(), Scale::Auto).labels().collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_whole_for_whole_values() {
        assert_eq!(labels(&[12.0, 90.0]), "20 40 60 80");
        assert_eq!(labels(&[5.0, 5.0]), "4 5 6");
        assert_eq!(labels(&[2.0, 3.0]), "2 3");
        assert_eq!(labels(&[2.0, 115.0]), "2 5 10 20 50 100");
        assert_eq!(labels(&[9.0, 2e6, f64::NAN, f64::INFINITY]), "10¹ 10² 10³ 10⁴ 10⁵ 10⁶");
    }

    #[test]
    fn any_values_lie_inside_a_range_with_distinct_labels() {
        let mut random = crate::schedule::Random::seed_from_u64(1);
        let odd = [0.0, 1.0, -3.0, 0.25, 1e-9, 1e15, 1e15 + 1.0, 1e300, 1_835_934.0, 1_835_935.0];
        for _ in 0..5000 {
            let mut value = || match random.random_range(0..2 * odd.len()) {
                at if at < odd.len() => odd[at],
                _ => 10_f64.powf(random.random_range(-2.0..9.0)),
            };
            let values = [value(), value()];
            let axis = Axis::over(values, Scale::Auto);
            let mut labels: Vec<&str> = axis.labels().collect();
            labels.dedup();
            assert!(labels.len() == axis.ticks.len() && (1..=8).contains(&labels.len()), "{axis:?}");
            assert!(values.iter().all(|value| (1..1000).contains(&axis.map(value, (0, 1000)))), "{axis:?}");
        }
    }
}
