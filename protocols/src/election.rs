//! Pope elections: intentions, ballots and the smoke, on top of [`Protocol`].

use conclave_model::{Census, Data, Payload, Property, Protocol, Start, Step};

/// What a cardinal puts in the box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    /// A vote for this candidate.
    For(u32),
    /// He caught a cheat, and refuses to vote.
    Alarm,
}

/// What a cardinal did in one visit, apart from changing the switches or his memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Act {
    /// Nothing.
    Pass,
    /// He cast a ballot.
    Vote(Payload<Choice>),
    /// He cast a ballot and then raised the smoke.
    VoteAndSmoke(Payload<Choice>),
    /// He raised the smoke.
    Smoke,
}

impl Act {
    /// A ballot, and then the smoke if it `is_last`.
    #[inline]
    pub fn vote(choice: Payload<Choice>, is_last: bool) -> Self {
        if is_last { Self::VoteAndSmoke(choice) } else { Self::Vote(choice) }
    }
}

/// The rules of an election. [`Election`] turns them into a [`Protocol`], whose methods of the same
/// names say more.
pub trait Rules: Send + Sync + 'static {
    /// The switches in the chapel.
    type Switches: Data;
    /// A cardinal's private memory, and any switches that are his alone.
    type Memory: Data;

    /// The number of cardinals.
    fn cardinals(&self) -> usize;

    /// The number of switches.
    fn switch_count(&self) -> usize;

    /// The switches as they are found: one choice among `0..2` for each.
    fn switches(&self, start: &mut Start) -> Self::Switches;

    /// A cardinal's memory before his first visit.
    fn memory(&self, who: usize) -> Self::Memory;

    /// One visit by a cardinal who wants `intention`.
    fn visit(
        &self,
        intention: &Payload<u32>,
        memory: &mut Self::Memory,
        switches: &mut Self::Switches,
        step: &mut Step,
    ) -> Act;

    /// Clears what of the switches lives in `memory`. The rest of it is private.
    fn wipe(&self, _memory: &mut Self::Memory) {}

    /// The bits of private memory that the hungriest cardinal needs.
    fn private_bits(&self) -> Option<u64> {
        None
    }

    /// The names of the phases.
    const PHASES: &'static [&'static str] = &["election"];

    /// The phase that one cardinal knows to have begun. The election is in the latest of these.
    fn phase(&self, _memory: &Self::Memory, _switches: &Self::Switches) -> usize {
        0
    }

    /// The switches as diagrams show them.
    fn show(&self, switches: &Self::Switches) -> String {
        format!("{switches:?}")
    }
}

/// What one cardinal has put in the box.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Ballot {
    /// Nothing yet.
    Blank,
    /// One ballot.
    Cast(Payload<Choice>),
    /// More than one.
    Repeated,
}

/// One cardinal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cardinal<M> {
    /// Whom he wants.
    pub intention: Payload<u32>,
    /// What he has put in the box. The rules cannot read it.
    pub ballot: Ballot,
    /// His private memory.
    pub memory: M,
}

impl<M> Cardinal<M> {
    /// What is on his ballot, if he has cast exactly one.
    pub fn choice(&self) -> Option<Choice> {
        if let Ballot::Cast(choice) = &self.ballot { Some(*choice.value()) } else { None }
    }

    /// The candidate on that ballot.
    pub fn vote(&self) -> Option<u32> {
        if let Some(Choice::For(candidate)) = self.choice() { Some(candidate) } else { None }
    }

    /// Whether that ballot is an alarm.
    pub fn raised_alarm(&self) -> bool {
        self.choice() == Some(Choice::Alarm)
    }

    #[inline]
    fn cast(&mut self, choice: Payload<Choice>) {
        self.ballot = if self.ballot == Ballot::Blank { Ballot::Cast(choice) } else { Ballot::Repeated };
    }
}

/// What all cardinals share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chapel<S> {
    /// The switches.
    pub switches: S,
    /// Whether the smoke is up. The rules cannot read it.
    pub smoke: bool,
}

/// The protocol that runs these rules until the smoke goes up, and judges the outcome.
#[derive(Clone, Debug)]
pub struct Election<R>(pub R);

impl<R: Rules> Protocol for Election<R> {
    type Shared = Chapel<R::Switches>;
    type Local = Cardinal<R::Memory>;

    fn initial(&self, who: usize, start: &mut Start) -> Self::Local {
        let intention = start.payload(0..self.0.cardinals() as u32);
        Cardinal { intention, ballot: Ballot::Blank, memory: self.0.memory(who) }
    }

    fn initial_shared(&self, start: &mut Start) -> Self::Shared {
        Chapel { switches: self.0.switches(start), smoke: false }
    }

    #[inline]
    fn visit(&self, cardinal: &mut Self::Local, chapel: &mut Self::Shared, step: &mut Step) {
        match self.0.visit(&cardinal.intention, &mut cardinal.memory, &mut chapel.switches, step) {
            Act::Pass => {}
            Act::Vote(choice) => cardinal.cast(choice),
            Act::VoteAndSmoke(choice) => {
                cardinal.cast(choice);
                chapel.smoke = true;
            }
            Act::Smoke => chapel.smoke = true,
        }
    }

    #[inline]
    fn finished(&self, _: &Census<Self::Local>, chapel: &Self::Shared) -> bool {
        chapel.smoke
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::at_end("unanimity", |_, cardinals, _| {
                let first = cardinals.iter().find_map(Cardinal::vote);
                cardinals.all(|cardinal| cardinal.vote().is_none_or(|vote| Some(vote) == first))
            }),
            Property::<Self>::at_end("plurality", |election, cardinals, _| {
                let counts = support(election.0.cardinals(), cardinals);
                let most = counts.iter().max();
                cardinals.all(|cardinal| cardinal.vote().is_none_or(|vote| counts.get(vote as usize) == most))
            }),
            Property::<Self>::always("one-ballot-each", |_, cardinals, _| {
                cardinals.all(|cardinal| cardinal.ballot != Ballot::Repeated)
            }),
            Property::<Self>::at_end("ballots-before-smoke", |_, cardinals, _| {
                cardinals.all(|cardinal| cardinal.ballot != Ballot::Blank && !cardinal.raised_alarm())
            }),
        ]
    }

    #[inline]
    fn wipe(&self, cardinal: &mut Self::Local) {
        self.0.wipe(&mut cardinal.memory);
    }

    fn switches(&self) -> Option<u64> {
        Some(self.0.switch_count() as u64)
    }

    fn phases(&self) -> &'static [&'static str] {
        R::PHASES
    }

    fn phase(&self, cardinals: &Census<Self::Local>, chapel: &Self::Shared) -> usize {
        let has_begun = |phase| cardinals.any(|one| self.0.phase(&one.memory, &chapel.switches) >= phase);
        (1..R::PHASES.len()).take_while(|&phase| has_begun(phase)).count()
    }

    fn show(&self, chapel: &Self::Shared) -> String {
        self.0.show(&chapel.switches)
    }

    fn private_bits(&self) -> Option<u64> {
        self.0.private_bits()
    }

    fn private(&self, cardinal: &Self::Local) -> Self::Local {
        let mut private = Cardinal { ballot: Ballot::Blank, ..cardinal.clone() };
        self.wipe(&mut private);
        private
    }
}

/// How many of the `cardinals` want each of the `n` candidates.
pub(crate) fn support<M: Data>(n: usize, cardinals: &Census<Cardinal<M>>) -> Vec<u32> {
    tally(n, cardinals.iter().map(|cardinal| *cardinal.intention.value()))
}

/// How many of `intentions` each of the `n` candidates has. Numbers of nobody count for nobody.
pub fn tally(n: usize, intentions: impl IntoIterator<Item = u32>) -> Vec<u32> {
    let mut counts = vec![0; n];
    for intention in intentions {
        if let Some(count) = counts.get_mut(intention as usize) {
            *count += 1;
        }
    }
    counts
}

/// The lowest-numbered candidate with the highest count.
pub fn winner(counts: &[u32]) -> u32 {
    let most = counts.iter().max();
    counts.iter().position(|count| Some(count) == most).unwrap_or(0) as u32
}
