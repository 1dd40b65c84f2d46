//! What is said about a protocol, as opposed to what is measured.

use crate::Parameter;

/// A closed form in n and b.
pub type Formula = fn(n: f64, b: f64) -> f64;

/// A protocol's name and description.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// The name on the command line.
    pub name: &'static str,
    /// One line for `list`.
    pub summary: &'static str,
    /// Where the protocol comes from.
    pub source: &'static str,
    /// What its source claims.
    pub claims: Claims,
    /// The numbers that it takes besides n.
    pub parameters: &'static [Parameter],
    /// What is counted by default, if not what is usual for its kind.
    pub measure: Option<&'static str>,
}

impl About {
    /// A protocol with no source, no claims and no parameters.
    pub const fn new(name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, source: "", claims: Claims::NONE, parameters: &[], measure: None }
    }
}

/// A source's claims. They are shown beside measurements and never used to make them.
#[derive(Clone, Copy, Debug)]
pub struct Claims {
    /// The claimed most steps, or messages.
    pub formula: Option<Formula>,
    /// The claimed most steps in each phase.
    pub phases: &'static [Formula],
    /// The claimed least that any protocol for the problem needs in its worst case.
    pub lower_bound: Option<Formula>,
    /// The claimed growth of the steps or messages, such as `O(bn²)`, and the function inside the O.
    pub growth: Option<(&'static str, Formula)>,
}

impl Claims {
    /// No claim at all.
    pub const NONE: Self = Self { formula: None, phases: &[], lower_bound: None, growth: None };
}
