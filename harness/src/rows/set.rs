//! The values of a protocol's parameters, as rows and flags give them.

use super::Value;
use crate::{Family, Result, Setting, usage};
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

/// Names with values, written `k=4`, or `k=4 p=0.5`. Sets stand in the order of their values.
#[derive(Clone, Debug, Default)]
pub struct Set(Vec<(String, f64)>);

impl Set {
    /// Every value of a protocol's `setting`.
    pub fn of(setting: &Setting) -> Self {
        Self(setting.values().map(|(name, value)| (name.into(), value)).collect())
    }

    /// Several sets as one. No name may come twice.
    pub(crate) fn joined(sets: &[Self]) -> Result<Self> {
        let all: Vec<_> = sets.iter().flat_map(|set| set.0.iter().cloned()).collect();
        match (1..all.len()).find(|&index| all[..index].iter().any(|earlier| earlier.0 == all[index].0)) {
            Some(twice) => Err(usage!("--set gives `{}` twice. Keep one.", all[twice].0)),
            None => Ok(Self(all)),
        }
    }

    /// Each name and value.
    pub fn values(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    /// Whether it has every value of `part`.
    pub(crate) fn includes(&self, part: &Self) -> bool {
        part.0.iter().all(|value| self.0.contains(value))
    }

    /// Those of its values that are `wanted`.
    pub(crate) fn only(&self, wanted: impl Fn(&str, f64) -> bool) -> Self {
        Self(self.0.iter().filter(|(name, value)| wanted(name, *value)).cloned().collect())
    }

    /// Whether it has no parameter.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `family`, with these values in place of its own.
    pub fn apply(&self, family: &Family) -> Result<Family> {
        self.values().try_fold(family.clone(), |family, (name, value)| family.set(name, value))
    }

    /// A protocol's `name`, with the values that tell this version of it from others.
    pub(crate) fn after(&self, name: &str) -> String {
        if self.is_empty() { name.into() } else { format!("{name} {self}") }
    }
}

/// A parameter's value. Python's `True` and `False` are 1 and 0.
pub(crate) fn parameter_value(text: &str) -> Option<f64> {
    let truth = text.to_lowercase().parse::<bool>().ok().map(f64::from);
    truth.or(text.parse().ok()).filter(|value| value.is_finite()).map(|value| value + 0.0)
}

impl FromStr for Set {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let tight = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let pair = |word: &str| {
            let (name, value) = word.split_once('=').filter(|(name, _)| !name.is_empty())?;
            Some((name.to_owned(), parameter_value(value)?))
        };
        let pairs =
            tight.split([' ', ',', ';']).filter(|word| !word.is_empty()).map(pair).collect::<Option<_>>();
        pairs
            .map(Self)
            .ok_or_else(|| "write a name and one number, such as k=4. Only `sweep` takes a grid".into())
    }
}

impl fmt::Display for Set {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(
            &self.values().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" "),
        )
    }
}

impl From<Set> for Value {
    fn from(set: Set) -> Self {
        (!set.is_empty()).then(|| set.to_string()).into()
    }
}

impl Ord for Set {
    fn cmp(&self, other: &Self) -> Ordering {
        let pairs = self.values().zip(other.values());
        let mut orders = pairs.map(|(ours, theirs)| ours.0.cmp(theirs.0).then(ours.1.total_cmp(&theirs.1)));
        orders.find(|order| order.is_ne()).unwrap_or(self.0.len().cmp(&other.0.len()))
    }
}

impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Set {}

impl Hash for Set {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.values().for_each(|(name, value)| (name, value.to_bits()).hash(hasher));
    }
}
