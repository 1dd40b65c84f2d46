//! The terms from which a closed form is built, and how a sum of them is written.

use super::solve::Fraction;
use conclave_protocols::bits;
use statrs::function::harmonic::harmonic;

/// The highest total power of the variables in a term.
const MAX_DEGREE: u32 = 6;
/// The most terms that one fit may choose from.
const MAX_TERMS: usize = 60;

/// A function of n that may multiply a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Factor {
    Width,
    Harmonic,
    HarmonicBelow,
    Exponential,
    Half,
    Reciprocal,
}

use Factor::{Exponential, Half, Harmonic, HarmonicBelow, Reciprocal, Width};

/// The products of factors that may occur in one formula, besides the empty one. Plainer sets come first.
const FAMILIES: [&[&[Factor]]; 10] = [
    &[],
    &[&[Width]],
    &[&[Harmonic]],
    &[&[HarmonicBelow]],
    &[&[Half]],
    &[&[Exponential]],
    &[&[Reciprocal]],
    &[&[Width], &[Width, Width]],
    &[&[Width], &[HarmonicBelow], &[Width, HarmonicBelow]],
    &[&[Width], &[Harmonic], &[Width, Harmonic]],
];

impl Factor {
    fn at(self, n: u64) -> f64 {
        match self {
            Width => bits::width(n as usize).into(),
            Harmonic => harmonic_number(n),
            HarmonicBelow => harmonic_number(n - 1),
            Exponential => (n as f64).exp2(),
            Half => (n / 2) as f64,
            Reciprocal => 1.0 / n as f64,
        }
    }

    /// In the grammar of claims, with the sign that joins it to what stands before.
    fn text(self) -> &'static str {
        ["*L", "*H(n)", "*H(n - 1)", "*2^n", "*floor(n/2)", "/n"][self as usize]
    }
}

/// The library's approximation has all its digits only for large n.
fn harmonic_number(n: u64) -> f64 {
    if n < 100 { (1..=n).rev().map(|k| 1.0 / k as f64).sum() } else { harmonic(n) }
}

/// A product of powers of the variables, of which n is the first, and of some factors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Monomial {
    pub(super) powers: Vec<u32>,
    factors: &'static [Factor],
}

impl Monomial {
    pub(super) fn at(&self, values: &[u64]) -> f64 {
        let powers =
            values.iter().zip(&self.powers).map(|(&value, &power)| (value as f64).powi(power as i32));
        powers.chain(self.factors.iter().map(|factor| factor.at(values[0]))).product()
    }

    fn degree(&self) -> u32 {
        self.powers.iter().sum()
    }

    /// Each part follows a `*` or a `/`.
    fn text(&self, names: &[&str]) -> String {
        let power = |(name, power): (&&str, &u32)| match power {
            0 => String::new(),
            1 => format!("*{name}"),
            _ => format!("*{name}^{power}"),
        };
        let factors = self.factors.iter().map(|factor| factor.text().to_owned());
        names.iter().zip(&self.powers).map(power).chain(factors).collect::<String>().replace("*L*L", "*L^2")
    }
}

/// Lists of terms in these variables, each from its simplest term up.
pub(super) fn families(names: &[&str]) -> Vec<Vec<Monomial>> {
    // Costs are nearly always linear in b, and fewer terms need fewer points.
    let bound = names.iter().position(|&name| name == "b");
    let caps: &[u32] = if bound.is_some() { &[1, 2] } else { &[0] };
    let mut all = vec![Vec::new()];
    for _ in names {
        let longer = |powers: Vec<u32>| {
            (0..=MAX_DEGREE - powers.iter().sum::<u32>()).map(move |last| [&powers[..], &[last]].concat())
        };
        all = all.into_iter().flat_map(longer).collect();
    }
    let family = |cap: u32, products: &[&'static [Factor]]| {
        let mut terms: Vec<Monomial> = (all.iter().filter(|powers| bound.is_none_or(|b| powers[b] <= cap)))
            .flat_map(|powers| {
                [&[][..]]
                    .into_iter()
                    .chain(products.iter().copied())
                    .map(|factors| Monomial { powers: powers.clone(), factors })
            })
            .collect();
        terms.sort_by_key(|term| (term.degree(), term.factors.len(), term.powers[0]));
        terms.truncate(MAX_TERMS);
        terms
    };
    caps.iter().flat_map(|&cap| FAMILIES.map(|products| family(cap, products))).collect()
}

/// The sum in the grammar of claims, collected by powers of b, with one denominator for each.
pub(super) fn written(sum: &[(Fraction, &Monomial)], names: &[&str]) -> String {
    let bound = names.iter().position(|&name| name == "b");
    let of_b = |term: &Monomial| bound.map_or(0, |b| term.powers[b]);
    let mut sum = sum.to_vec();
    sum.sort_by_key(|(_, term)| {
        let pace = term.factors.iter().map(|factor| [1, 1, 1, 99, 4, -4][*factor as usize]).sum::<i64>();
        std::cmp::Reverse((of_b(term), 4 * i64::from(term.degree()) + pace))
    });
    let without_b = |term: &Monomial| {
        let mut rest = term.clone();
        bound.inspect(|&b| rest.powers[b] = 0);
        rest.text(names)
    };
    let mut parts: Vec<(i128, String)> = Vec::new();
    for group in sum.chunk_by(|x, y| of_b(x.1) == of_b(y.1)) {
        let denominator = group
            .iter()
            .try_fold(1, |all, (fraction, _)| fraction.common_denominator(all))
            .expect("the whole sum has one");
        let below = if denominator > 1 { format!("/{denominator}") } else { String::new() };
        let whole = |fraction: Fraction| fraction.numerator * (denominator / fraction.denominator);
        let outside = ["", "b*", "b^2*"][of_b(group[0].1) as usize];
        if group.len() == 1 || outside.is_empty() && below.is_empty() {
            parts.extend(group.iter().map(|(fraction, term)| (whole(*fraction), term.text(names) + &below)));
        } else {
            let sign = group[0].0.numerator.signum();
            let inside =
                joined(group.iter().map(|(fraction, term)| (sign * whole(*fraction), without_b(term))));
            parts.push((sign, format!("*{outside}({inside}){below}")));
        }
    }
    if parts.is_empty() { "0".into() } else { joined(parts.into_iter()) }
}

/// The sum of whole multiples of products, each of which is empty or begins with `*` or `/`.
fn joined(parts: impl Iterator<Item = (i128, String)>) -> String {
    let part = |(index, (times, product)): (usize, (i128, String))| {
        let sign = [["", "-"], [" + ", " - "]][usize::from(index > 0)][usize::from(times < 0)];
        match product.strip_prefix('*') {
            Some(alone) if times.abs() == 1 => format!("{sign}{alone}"),
            _ => format!("{sign}{}{product}", times.abs()),
        }
    };
    parts.enumerate().map(part).collect()
}
