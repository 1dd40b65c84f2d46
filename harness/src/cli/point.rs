//! The flags that say what is measured, which several commands share.

use super::Context;
use crate::analysis::expect::Question;
use crate::rows::{Set, Value};
use crate::schedule::{Scheduler, check_bound};
use crate::study::Bound;
use crate::system::Facts;
use crate::{Family, Kind, Measure, Result, input, measure, row, usage};

/// A protocol at one size.
#[derive(clap::Args)]
pub(super) struct Member {
    /// The protocol, as `list` names it, or FILE.py, or FILE.py:Class
    protocol: String,
    /// The number of processes
    #[arg(short, value_parser = input::size)]
    pub(super) n: usize,
    /// A parameter of the protocol, such as k=4. Give the flag again for more
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Set>,
}

impl Member {
    /// The protocol, with its parameters set.
    pub(super) fn family(&self, context: &Context) -> Result<Family> {
        let family = Set::joined(&self.set)?.apply(context.catalog.find(&self.protocol)?)?;
        family.check_size(self.n)?;
        Ok(family)
    }
}

/// A protocol at one size, a fairness bound and a measure.
#[derive(clap::Args)]
pub(super) struct Point {
    #[command(flatten)]
    member: Member,
    /// The fairness bound: nobody is left out for more than B steps in a row. It may be a formula, such as 2n
    #[arg(short)]
    b: Option<Bound>,
    /// What to count: steps, moves, messages, rounds, interactions, or a protocol's own counter or outcome
    #[arg(long, value_name = "M")]
    measure: Option<String>,
    /// Short for --measure moves
    #[arg(long, conflicts_with = "measure")]
    moves: bool,
}

/// What a [`Point`] and a scheduler come to.
pub(super) struct Subject {
    pub(super) family: Family,
    pub(super) facts: Facts,
    /// It has a b only if its scheduler uses one.
    pub(super) question: Question,
}

impl Point {
    /// With no `scheduler`, it is `bounded` if there is a b, and otherwise `uniform`.
    pub(super) fn resolve(&self, scheduler: Option<Scheduler>, context: &Context) -> Result<Subject> {
        let (family, n) = (self.member.family(context)?, self.member.n);
        let (facts, mut b) = (family.at(n)?.facts().clone(), Bound::at(self.b.as_ref(), n)?);
        let mut scheduler = scheduler.or(b.map(|_| Scheduler::Bounded)).unwrap_or(Scheduler::Uniform);
        if family.kind != Kind::SharedMemory && (b.is_some() || scheduler != scheduler.without_turns()) {
            (b, scheduler) = (None, scheduler.without_turns());
            let (name, instead) = (facts.name, scheduler.name());
            context.note(&format!(
                "`{name}` has no shared memory and so no b. It is measured under `{instead}`."
            ));
        }
        b.map_or(Ok(()), |b| check_bound(n, b))?;
        if b.take_if(|_| !scheduler.uses_bound()).is_some() {
            context.note(&format!("-b has no effect under `{}`.", scheduler.name()));
        }
        let counts_moves = self.moves || measure::counts_moves(family.kind, scheduler, b);
        let measure = facts.measure(self.measure.as_deref().or(counts_moves.then_some("moves")))?;
        if scheduler == Scheduler::Worst
            && family.kind == Kind::SharedMemory
            && (measure, b) == (Measure::Steps, None)
        {
            return Err(usage!("a worst case needs a fairness bound. Add -b {n} or more, or --moves."));
        }
        Ok(Subject { family, facts, question: Question { scheduler, b, measure } })
    }
}

impl Subject {
    pub(super) fn unit(&self) -> &'static str {
        self.facts.unit(self.question.measure)
    }

    /// The row about it that has these `figures`.
    pub(super) fn row(&self, figures: Vec<(&'static str, Value)>) -> Vec<(&'static str, Value)> {
        let Question { scheduler, b, .. } = self.question;
        let head = row![
            "protocol" => self.facts.name, "n" => self.facts.n, "b" => b,
            "scheduler" => scheduler.name(), "unit" => self.unit(),
        ];
        [head, figures, row!["set" => Set::of(&self.family.setting)]].concat()
    }
}

/// Reads any scheduler but `worst`, which has its own command.
pub(super) fn scheduler(name: &str) -> Result<Scheduler, String> {
    match input::scheduler(name)? {
        Scheduler::Worst => {
            Err("the longest run has its own command, `worst`. For the largest mean, use `adversary`".into())
        }
        scheduler => Ok(scheduler),
    }
}
