//! What a function can learn besides its arguments. Given the answers, it has one result.

use crate::value::Value;
use conclave::Census;
use conclave::host::{Fork, Halt};

#[derive(Clone, PartialEq)]
pub(crate) enum Question {
    Fork(Fork),
    /// How many of the census equal this value.
    Count(Value),
    /// The whole census.
    Census,
}

#[derive(Clone)]
pub(crate) enum Answer {
    Number(u64),
    /// Each value once, with its count, in an order that depends on nothing else.
    Census(Vec<(Value, u64)>),
}

/// Answers the questions of one call. It may raise a [`Halt`].
pub(crate) type World<'a> = dyn FnMut(&Question) -> Answer + 'a;

/// The world of a function that sees `census`, and whose forks `choose` decides.
#[inline]
pub(crate) fn world(
    census: &Census<Value>,
    mut choose: impl FnMut(Fork) -> u32,
) -> impl FnMut(&Question) -> Answer {
    move |question| match question {
        Question::Fork(fork) => Answer::Number(choose(*fork).into()),
        Question::Count(wanted) => Answer::Number(census.count_where(|value| matches(wanted, value)) as u64),
        Question::Census => Answer::Census(listed(census)),
    }
}

/// Whether `value` counts towards `locals[wanted]`.
#[inline]
pub(crate) fn matches(wanted: &Value, value: &Value) -> bool {
    if wanted.scan.has_payload && value.is_erased() {
        Halt::Erased.raise();
    }
    wanted.equals_in_python(value)
}

fn listed(census: &Census<Value>) -> Vec<(Value, u64)> {
    let only = |(values, count): (Vec<&Value>, usize)| match values[..] {
        [value] => (value.clone(), count as u64),
        _ => Halt::Unchosen.raise(),
    };
    let mut groups: Vec<_> = census.groups().filter(|group| group.1 > 0).map(only).collect();
    let merge = |later: &mut (Value, u64), first: &mut (Value, u64)| {
        let is_same = later.0 == first.0;
        first.1 += if is_same { later.1 } else { 0 };
        is_same
    };
    // A real run has many equal values, and numbers sort faster than contents.
    groups.sort_unstable_by_key(|group| group.0.serial);
    groups.dedup_by(merge);
    groups.sort_unstable_by(|left, right| left.0.scan.content.cmp(&right.0.scan.content));
    groups.dedup_by(merge);
    groups
}
