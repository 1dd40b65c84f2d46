//! Numbers that stay exact for as long as they can.

use crate::report::table::readable;
use crate::rows::Value;
use std::cmp::Ordering;
use std::{fmt, ops};

/// Rounded numbers this close, for their size, are equal. Spreadsheets keep 15 digits.
const EQUAL: f64 = 1e-12;
/// A function's value this close to a whole number, for its size, is that number.
const WHOLE: f64 = 8.0 * f64::EPSILON;
/// Above this, a float no longer tells whole numbers from their neighbours' rounding errors.
const LARGEST_WHOLE: f64 = (1_u64 << 46) as f64;

/// A real number or an infinity.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    /// Exactly this fraction, in lowest terms and with a positive denominator.
    Ratio(i128, i128),
    /// This, up to rounding.
    Rounded(f64),
}

use Number::{Ratio, Rounded};

impl Number {
    pub(crate) const ZERO: Self = Ratio(0, 1);
    pub(crate) const ONE: Self = Ratio(1, 1);
    pub(crate) const INFINITY: Self = Rounded(f64::INFINITY);

    /// The number that `text` spells, as digits with perhaps a point and an exponent.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let exact = || {
            let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
            let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
            let digits: i128 = format!("{whole}{fraction}").parse().ok()?;
            let shift = exponent.parse::<i64>().ok()?.checked_sub(fraction.len() as i64)?;
            let scale = 10_i128.checked_pow(shift.unsigned_abs().try_into().ok()?)?;
            if shift < 0 { ratio(digits, scale) } else { ratio(digits.checked_mul(scale)?, 1) }
        };
        exact().or_else(|| text.parse().ok().filter(|value: &f64| value.is_finite()).map(Rounded))
    }

    pub(crate) fn float(self) -> f64 {
        match self {
            Ratio(top, bottom) => top as f64 / bottom as f64,
            Rounded(value) => value,
        }
    }

    /// The value, if it is a whole number that fits.
    pub(crate) fn whole(self) -> Option<i128> {
        match self {
            Ratio(top, 1) => Some(top),
            _ => None,
        }
    }

    /// Applies a function whose values are mostly irrational.
    pub(super) fn through(self, function: fn(f64) -> f64) -> Self {
        settle(function(self.float()))
    }

    pub(super) fn floor(self) -> Self {
        match self {
            Ratio(top, bottom) => Ratio(top.div_euclid(bottom), 1),
            Rounded(value) => settle(value.floor()),
        }
    }

    pub(super) fn ceil(self) -> Self {
        -(-self).floor()
    }

    /// 1 + 1/2 + … up to the whole part, which is not negative.
    pub(super) fn harmonic(self) -> Self {
        /// Up to here the sum is a fraction that fits, and from here the series is right to the last bit.
        const EXACT: i128 = 64;
        match self.floor().whole() {
            Some(last @ ..=EXACT) => (1..=last).fold(Self::ZERO, |sum, k| sum + Ratio(1, k)),
            _ => {
                let n = self.floor().float();
                let tail = 0.5 / n - (1.0 / 12.0 - (1.0 / 120.0 - 1.0 / (252.0 * n * n)) / (n * n)) / (n * n);
                Rounded(n.ln() + std::f64::consts::EULER_GAMMA + tail)
            }
        }
    }

    pub(super) fn pow(self, exponent: Self) -> Self {
        let exact = || {
            let (Ratio(top, bottom), Ratio(power, 1)) = (self, exponent) else { return None };
            let times = power.unsigned_abs().try_into().ok()?;
            let (top, bottom) = (top.checked_pow(times)?, bottom.checked_pow(times)?);
            if power < 0 { ratio(bottom, top) } else { ratio(top, bottom) }
        };
        exact().unwrap_or_else(|| settle(self.float().powf(exponent.float())))
    }

    pub(crate) fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }
}

fn ratio(top: i128, bottom: i128) -> Option<Number> {
    let (mut divisor, mut rest) = (top.checked_abs()?, bottom.checked_abs()?);
    match bottom {
        0 => return None,
        1 => return Some(Ratio(top, 1)),
        _ => {}
    }
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    Some(Ratio(top / divisor * bottom.signum(), bottom.abs() / divisor))
}

/// Undoes the rounding error of a result that is a whole number, such as log(125)/log(5).
fn settle(value: f64) -> Number {
    let nearest = value.round();
    if value.abs() < LARGEST_WHOLE && (value - nearest).abs() <= WHOLE * nearest.abs() {
        Ratio(nearest as i128, 1)
    } else {
        Rounded(value)
    }
}

impl From<u64> for Number {
    fn from(count: u64) -> Self {
        Ratio(count.into(), 1)
    }
}

impl From<f64> for Number {
    /// Halves and quarters are taken at their word, since the papers' formulas have them.
    fn from(value: f64) -> Self {
        let quarters = value * 4.0;
        let is_exact = quarters.fract() == 0.0 && value.abs() < LARGEST_WHOLE;
        is_exact.then(|| ratio(quarters as i128, 4)).flatten().unwrap_or(Rounded(value))
    }
}

impl ops::Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        match self {
            Ratio(top, bottom) => Ratio(-top, bottom),
            Rounded(value) => Rounded(-value),
        }
    }
}

impl ops::Add for Number {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exact = || {
            let (Ratio(a, b), Ratio(c, d)) = (self, other) else { return None };
            ratio(a.checked_mul(d)?.checked_add(c.checked_mul(b)?)?, b.checked_mul(d)?)
        };
        // What is left when equal numbers cancel is only their rounding error.
        let cancel = || (self == -other && self.float().is_finite()).then_some(Self::ZERO);
        exact().or_else(cancel).unwrap_or_else(|| settle(self.float() + other.float()))
    }
}

impl ops::Mul for Number {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let exact = || match (self, other) {
            (Ratio(0, _), _) | (_, Ratio(0, _)) => Some(Self::ZERO),
            (Ratio(a, b), Ratio(c, d)) => ratio(a.checked_mul(c)?, b.checked_mul(d)?),
            _ => None,
        };
        exact().unwrap_or_else(|| settle(self.float() * other.float()))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if let (&Ratio(a, b), &Ratio(c, d)) = (self, other)
            && let (Some(left), Some(right)) = (a.checked_mul(d), c.checked_mul(b))
        {
            return Some(left.cmp(&right));
        }
        let (left, right) = (self.float(), other.float());
        let is_close = (left - right).abs() < EQUAL * left.abs().min(right.abs());
        if is_close { Some(Ordering::Equal) } else { left.partial_cmp(&right) }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (self.whole(), self.float()) {
            (Some(whole), _) => write!(out, "{whole}"),
            (_, value) if value.is_infinite() => write!(out, "{value}"),
            (_, value) => out.write_str(&readable(&Value::Float(value)).replace(',', "")),
        }
    }
}
