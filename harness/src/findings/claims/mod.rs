//! Each claim of the papers, with the verdict that the measurements give.

mod behaviour;
mod bounds;
mod memory;
mod messages;

use super::Evidence;
use crate::figures::Verdict;
use crate::rows::Table;
use crate::{Result, row};

/// What the measurements say of a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ruling {
    /// True, false or undecided at the sizes that the evidence names.
    Plain(Verdict),
    /// True only with the restriction that the evidence names.
    Partly,
    /// A claim about growth that the measurements do not contradict.
    Consistent,
    /// An informal argument, which no run can test.
    NotChecked,
}

impl Ruling {
    fn of(is_true: bool) -> Self {
        Self::Plain(Verdict::of(is_true, !is_true))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Plain(verdict) => verdict.name(),
            Self::Partly => "partly",
            Self::Consistent => "consistent",
            Self::NotChecked => "not checked",
        }
    }
}

struct Claim {
    text: String,
    ruling: Ruling,
    evidence: String,
}

/// A row for each claim of both papers. Those about messages are quick, and are measured here.
pub fn claims(evidence: &Evidence) -> Result<Table> {
    let mut switches = bounds::claims(evidence);
    switches.extend(memory::claims(evidence)?);
    switches.extend(behaviour::claims(evidence));
    let papers = [("switches", switches), ("messages", messages::claims(&evidence.catalog)?)];
    Ok(Table::of(papers.into_iter().flat_map(|(paper, claims)| {
        claims.into_iter().map(move |Claim { text, ruling, evidence }| {
            row!["paper" => paper, "claim" => text, "verdict" => ruling.name(), "evidence" => evidence]
        })
    })))
}
