//! Small fractions that combine some columns into a target.
//!
//! Floating point only proposes them. Whoever asks must confirm each proposal exactly.

/// A column of which less than this share is new adds nothing to those before it.
const DEPENDENT: f64 = 1e-11;
/// Guesses at the relative error of the target, of which the last is the most that may be left over.
const NOISE: [f64; 3] = [1e-15, 1e-13, 1e-11];
/// The largest common denominator of a formula.
const MAX_DENOMINATOR: i128 = 5040;

/// A fraction in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fraction {
    pub(super) numerator: i128,
    pub(super) denominator: i128,
}

impl Fraction {
    /// The first convergent of `value`'s continued fraction that is within `error` of it.
    fn near(value: f64, error: f64) -> Option<Self> {
        let (mut older, mut newer, mut rest) = ((0, 1), (1, 0), value);
        while rest.abs() < 1e15 {
            let whole = rest.round();
            (older, newer) = (newer, (whole as i128 * newer.0 + older.0, whole as i128 * newer.1 + older.1));
            let fraction = Self { numerator: newer.0 * newer.1.signum(), denominator: newer.1.abs() };
            if fraction.denominator > MAX_DENOMINATOR {
                break;
            } else if (fraction.float() - value).abs() <= error {
                return Some(fraction);
            }
            rest = 1.0 / (rest - whole);
        }
        None
    }

    /// The least multiple of `others` that its denominator divides, if that is small enough.
    pub(super) fn common_denominator(self, others: i128) -> Option<i128> {
        (others..=MAX_DENOMINATOR).step_by(others as usize).find(|all| all % self.denominator == 0)
    }

    fn float(self) -> f64 {
        self.numerator as f64 / self.denominator as f64
    }
}

/// A QR factorisation that grows by a column at a time, by Gram and Schmidt's method.
pub(super) struct Combination {
    /// Each row is divided by its target, so that all have the same relative error.
    weights: Vec<f64>,
    directions: Vec<Vec<f64>>,
    /// Each column that was kept, in terms of the directions up to its own.
    triangle: Vec<Vec<f64>>,
    /// The target in terms of the directions, and what is left of it.
    reached: Vec<f64>,
    left: Vec<f64>,
}

impl Combination {
    pub(super) fn of(target: &[f64]) -> Self {
        let least = target.iter().map(|value| value.abs()).filter(|&size| size > 0.0).fold(1.0, f64::min);
        let weights: Vec<f64> = target.iter().map(|value| 1.0 / value.abs().max(least)).collect();
        let left = target.iter().zip(&weights).map(|(value, weight)| value * weight).collect();
        Self { weights, directions: Vec::new(), triangle: Vec::new(), reached: Vec::new(), left }
    }

    /// Adds a column, and says whether it was kept: it is not if the earlier ones already give it.
    pub(super) fn add(&mut self, column: impl Iterator<Item = f64>) -> bool {
        let mut rest: Vec<f64> = column.zip(&self.weights).map(|(value, weight)| value * weight).collect();
        let length = dot(&rest, &rest).sqrt();
        let mut shares = vec![0.0; self.directions.len()];
        // The second pass removes what rounding left in the first.
        for _ in 0..2 {
            for (share, direction) in shares.iter_mut().zip(&self.directions) {
                *share += remove(direction, &mut rest);
            }
        }
        let new = dot(&rest, &rest).sqrt();
        let is_new = new > DEPENDENT * length;
        if is_new {
            rest.iter_mut().for_each(|value| *value /= new);
            shares.push(new);
            self.reached.push(remove(&rest, &mut self.left));
            self.triangle.push(shares);
            self.directions.push(rest);
        }
        is_new
    }

    /// Coefficients for the columns that were kept, if they give the target.
    pub(super) fn proposals(&self) -> impl Iterator<Item = Vec<Fraction>> {
        let (rows, left) = ((self.left.len() as f64).sqrt(), dot(&self.left, &self.left).sqrt());
        let errors = NOISE.map(|noise| noise * rows).into_iter().filter(move |&error| left <= error);
        errors.filter_map(|error| self.rounded(error))
    }

    /// Back substitution that rounds each coefficient before it is used, so that errors do not build up.
    fn rounded(&self, error: f64) -> Option<Vec<Fraction>> {
        let (mut rest, mut fractions, mut common) = (self.reached.clone(), Vec::new(), 1);
        for (index, column) in self.triangle.iter().enumerate().rev() {
            let fraction = Fraction::near(rest[index] / column[index], error / column[index])?;
            common = fraction.common_denominator(common)?;
            rest.iter_mut().zip(column).for_each(|(value, share)| *value -= fraction.float() * share);
            fractions.push(fraction);
        }
        fractions.reverse();
        Some(fractions)
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(x, y)| x * y).sum()
}

/// Takes from `vector` its share of a unit `direction`, and returns that share.
fn remove(direction: &[f64], vector: &mut [f64]) -> f64 {
    let share = dot(direction, vector);
    vector.iter_mut().zip(direction).for_each(|(value, along)| *value -= share * along);
    share
}
