//! One call of a protocol's method: what goes in, and what comes out.

use crate::question::{Answer, Question};
use crate::value::Value;
use smallvec::SmallVec;

/// The questions of a call so far, with their answers.
pub(crate) type Path = Vec<(Question, Answer)>;

/// What a method must return.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Returns {
    State,
    /// Two states, whose names these are.
    Pair(&'static str),
    /// A mapping from states to counts.
    Counts,
    Truth,
    /// The same, from a property or an outcome, which may open payloads.
    Verdict,
    Text,
}

#[derive(Clone, Copy)]
pub(crate) struct Method {
    /// Unique among the protocol's methods.
    pub(crate) number: usize,
    pub(crate) name: &'static str,
    pub(crate) returns: Returns,
}

impl Method {
    /// The numbers from here on are those of the properties and outcomes.
    pub(crate) const CONDITIONS: usize = 8;

    pub(crate) const fn new(number: usize, name: &'static str, returns: Returns) -> Self {
        Self { number, name, returns }
    }
}

pub(crate) enum Argument<'a> {
    Number(Option<usize>),
    Value(&'a Value),
    Tuple(Vec<Argument<'a>>),
    Start {
        is_blind: bool,
    },
    Step,
    /// A `Counter`, which the call's world fills as far as it is looked at.
    Census,
}

impl Argument<'_> {
    /// Words that tell it from whatever else may stand in its place.
    #[inline]
    pub(crate) fn words(&self, push: &mut impl FnMut(u64)) {
        match self {
            Self::Number(number) => push(number.map_or(u64::MAX, |number| number as u64)),
            Self::Value(value) => push(value.serial),
            Self::Tuple(items) => {
                push(items.len() as u64);
                items.iter().for_each(|item| item.words(push));
            }
            Self::Start { is_blind } => push(u64::from(*is_blind)),
            Self::Step | Self::Census => {}
        }
    }
}

/// All that a call did.
#[derive(Default, PartialEq)]
pub(crate) struct Effects {
    /// The states, or the text, that it returned.
    pub(crate) values: SmallVec<[Value; 2]>,
    /// The count that it returned with each state.
    pub(crate) amounts: Vec<u64>,
    pub(crate) truth: bool,
    pub(crate) counts: Vec<(&'static str, u64)>,
    /// Each message, with its port unless it is a broadcast.
    pub(crate) sends: Vec<(Option<usize>, Value)>,
    /// Whether the states returned hold other erased payloads than those given, or hold them elsewhere.
    pub(crate) touches_payloads: bool,
}
