//! Interval arithmetic: all that a formula may be worth when its figures are brackets or intervals.

use super::number::Number;
use crate::figures::Verdict;
use std::fmt;

/// Why a formula has no value, to follow "the formula".
pub(crate) type Undefined = &'static str;

/// Every number from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Span {
    pub(crate) low: Number,
    pub(crate) high: Number,
}

/// A sign of comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Below,
    AtMost,
    Above,
    AtLeast,
    Equal,
    Unequal,
}

impl Relation {
    pub(super) fn symbol(self) -> &'static str {
        ["<", "<=", ">", ">=", "==", "!="][self as usize]
    }

    pub(super) fn judge(self, left: Span, right: Span) -> Verdict {
        let same = left.high <= right.low && right.high <= left.low;
        let apart = left.high < right.low || right.high < left.low;
        match self {
            // Of two unbounded figures, neither is known to be the larger.
            _ if left.is_infinite() && same => Verdict::Open,
            Self::Below => Verdict::of(left.high < right.low, left.low >= right.high),
            Self::AtMost => Verdict::of(left.high <= right.low, left.low > right.high),
            Self::Above => Self::Below.judge(right, left),
            Self::AtLeast => Self::AtMost.judge(right, left),
            Self::Equal => Verdict::of(same, apart),
            Self::Unequal => Verdict::of(apart, same),
        }
    }
}

impl<T: Into<Number>> From<T> for Span {
    fn from(value: T) -> Self {
        let value = value.into();
        Self { low: value, high: value }
    }
}

impl Span {
    pub(crate) fn is_point(self) -> bool {
        self.low == self.high
    }

    fn is_infinite(self) -> bool {
        self.is_point() && self.low.float().is_infinite()
    }

    fn holds_zero(self) -> bool {
        self.low <= Number::ZERO && Number::ZERO <= self.high
    }

    /// The range of a function that is monotonic in each argument, and so is extreme at the corners.
    pub(super) fn corners(
        self,
        other: Self,
        function: fn(Number, Number) -> Number,
    ) -> Result<Self, Undefined> {
        let (first, ends) = (function(self.low, other.low), [self.low, self.high]);
        let mut range = Self::from(first);
        for value in ends.into_iter().flat_map(|x| [function(x, other.low), function(x, other.high)]) {
            if value.float().is_nan() {
                return Err("has no value");
            }
            range = Self { low: range.low.min(value), high: range.high.max(value) };
        }
        Ok(range)
    }

    /// The range of a function that never falls.
    pub(super) fn rising(self, function: impl Fn(Number) -> Number) -> Self {
        Self { low: function(self.low), high: function(self.high) }
    }

    pub(super) fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    pub(super) fn plus(self, other: Self) -> Result<Self, Undefined> {
        let sum = Self { low: self.low + other.low, high: self.high + other.high };
        if sum.low <= sum.high { Ok(sum) } else { Err("subtracts one infinity from another") }
    }

    pub(crate) fn times(self, other: Self) -> Result<Self, Undefined> {
        self.corners(other, |x, y| x * y)
    }

    pub(super) fn over(self, other: Self) -> Result<Self, Undefined> {
        if self.is_infinite() && other.high.float().is_infinite() {
            return Err("divides one infinity by another");
        }
        self.times(other.pow(Self::from(-Number::ONE))?)
    }

    pub(super) fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(Number::ZERO), high: self.high.max(-self.low) }
    }

    pub(super) fn pow(self, exponent: Self) -> Result<Self, Undefined> {
        if self.holds_zero() && exponent.low < Number::ZERO {
            return Err(if self.is_point() { "divides by zero" } else { "may divide by zero" });
        }
        match exponent.low.whole().filter(|_| exponent.is_point()) {
            Some(power) if power % 2 == 0 => self.abs().corners(exponent, Number::pow),
            None if self.low < Number::ZERO => Err("takes a root of a negative number"),
            _ => self.corners(exponent, Number::pow),
        }
    }

    pub(super) fn logarithm(self, function: fn(f64) -> f64) -> Result<Self, Undefined> {
        if self.low <= Number::ZERO {
            return Err("takes the logarithm of a number that is not positive");
        }
        Ok(self.rising(|value| value.through(function)))
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_point() { self.low.fmt(out) } else { write!(out, "[{}, {}]", self.low, self.high) }
    }
}
