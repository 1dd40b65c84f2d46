//! Pope elections: intentions, ballots and the smoke, on top of [`Protocol`].

use crate::{Data, Property, Protocol, Start, State, Unknowns, View, Visit};

/// What a cardinal did in one visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// Nothing at all.
    Idle,
    /// He changed the switches or his memory, and no more.
    Move,
    /// He cast a ballot for this candidate.
    Vote(u32),
    /// He cast a ballot and then raised the smoke.
    VoteAndSmoke(u32),
    /// He raised the smoke.
    Smoke,
    /// He caught a cheat, and refuses to vote.
    Alarm,
}

/// The rules of an election. [`Election`] turns them into a [`Protocol`], whose methods of the same
/// names say more.
pub trait Rules: Send + Sync + 'static {
    /// The switches in the chapel.
    type Switches: Data;
    /// A cardinal's private memory.
    type Memory: Data;

    /// The number of cardinals.
    fn cardinals(&self) -> usize;

    /// The number of switches.
    fn switch_count(&self) -> usize;

    /// The switches in the given positions, each 0 or 1.
    fn switches(&self, positions: &[u32]) -> Self::Switches;

    /// A cardinal's memory before his first visit.
    fn memory(&self, who: usize) -> Self::Memory;

    /// One visit by cardinal `who`, who wants `intention`.
    fn visit(
        &self,
        who: usize,
        intention: u32,
        memory: &mut Self::Memory,
        switches: &mut Self::Switches,
    ) -> Act;

    /// The bits of private memory that the hungriest cardinal needs.
    fn private_bits(&self) -> Option<u64> {
        None
    }

    /// The names of the phases.
    const PHASES: &'static [&'static str] = &["election"];

    /// The current phase, judged from cardinal 0's memory and the switches.
    fn phase(&self, _first: &Self::Memory, _switches: &Self::Switches) -> usize {
        0
    }

    /// The switches as diagrams show them.
    fn show(&self, switches: &Self::Switches) -> String {
        format!("{switches:?}")
    }

    /// Hint: whether there is a view.
    const VIEW: View = View::None;

    /// Hint: what matters for timing about one cardinal.
    fn class(&self, _who: usize, _memory: &Self::Memory, _switches: &Self::Switches) -> u64 {
        0
    }

    /// Hint: what matters for timing about the switches, given cardinal 0's memory. Below 2⁶³.
    fn scene(&self, _first: &Self::Memory, _switches: &Self::Switches) -> u64 {
        0
    }

    /// Hint: timing ignores the intentions, and depends on the initial positions of at most this
    /// many leading switches.
    fn switches_that_matter(&self) -> Option<usize> {
        None
    }

    /// Hint: the number of signals.
    const SIGNALS: usize = 1;

    /// Hint: the summary of the switches that tells who may move.
    fn signal(&self, _switches: &Self::Switches) -> u8 {
        0
    }

    /// Hint: the signals on which this cardinal may move, one bit each.
    fn listens(&self, _who: usize, _memory: &Self::Memory) -> u8 {
        u8::MAX
    }
}

/// What one cardinal has put in the box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ballot {
    /// Nothing yet.
    Blank,
    /// One ballot, for this candidate.
    For(u32),
    /// More than one.
    Repeated,
    /// He raised an alarm.
    Alarm,
}

/// One cardinal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cardinal<M> {
    /// Whom he wants.
    pub intention: u32,
    /// What he has put in the box. The rules cannot read it.
    pub ballot: Ballot,
    /// His private memory.
    pub memory: M,
}

/// What all cardinals share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Chapel<S> {
    /// The switches.
    pub switches: S,
    /// Whether the smoke is up. The rules cannot read it.
    pub smoke: bool,
}

/// The state of an election under the rules `R`.
pub type ElectionState<R> = State<Chapel<<R as Rules>::Switches>, Cardinal<<R as Rules>::Memory>>;

/// The protocol that runs these rules until the smoke goes up, and judges the outcome.
#[derive(Clone, Debug)]
pub struct Election<R>(pub R);

impl<R: Rules> Protocol for Election<R> {
    type Shared = Chapel<R::Switches>;
    type Local = Cardinal<R::Memory>;

    fn initial(&self, start: &Start) -> ElectionState<R> {
        let seat =
            |(who, &intention)| Cardinal { intention, ballot: Ballot::Blank, memory: self.0.memory(who) };
        State {
            shared: Chapel { switches: self.0.switches(&start.switches), smoke: false },
            locals: start.intentions.iter().enumerate().map(seat).collect(),
        }
    }

    #[inline(always)]
    fn visit(&self, who: usize, cardinal: &mut Self::Local, chapel: &mut Self::Shared) -> Visit {
        let cast = |before, candidate| match before {
            Ballot::Blank => Ballot::For(candidate),
            _ => Ballot::Repeated,
        };
        match self.0.visit(who, cardinal.intention, &mut cardinal.memory, &mut chapel.switches) {
            Act::Idle => return Visit::Idle,
            Act::Move => {}
            Act::Vote(candidate) => cardinal.ballot = cast(cardinal.ballot, candidate),
            Act::VoteAndSmoke(candidate) => {
                (cardinal.ballot, chapel.smoke) = (cast(cardinal.ballot, candidate), true);
            }
            Act::Smoke => chapel.smoke = true,
            Act::Alarm => cardinal.ballot = Ballot::Alarm,
        }
        Visit::Moved
    }

    #[inline]
    fn finished(&self, state: &ElectionState<R>) -> bool {
        state.shared.smoke
    }

    fn unknowns(&self) -> Unknowns {
        Unknowns { intentions: self.0.cardinals() as u32, switches: self.0.switch_count(), positions: 2 }
    }

    fn switches(&self) -> Option<u64> {
        Some(self.0.switch_count() as u64)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::<Self>::at_end("unanimity", |_, state| {
                let first = votes(&state.locals).next();
                votes(&state.locals).all(|vote| Some(vote) == first)
            }),
            Property::<Self>::at_end("plurality", |_, state| {
                let counts = tally(state.locals.len(), state.locals.iter().map(|c| c.intention));
                let most = counts.iter().max();
                votes(&state.locals).all(|vote| counts.get(vote as usize) == most)
            }),
            Property::<Self>::always("one-ballot-each", |_, state| {
                state.locals.iter().all(|cardinal| cardinal.ballot != Ballot::Repeated)
            }),
            Property::<Self>::at_end("ballots-before-smoke", |_, state| {
                state.locals.iter().all(|c| matches!(c.ballot, Ballot::For(_) | Ballot::Repeated))
            }),
        ]
    }

    const PHASES: &'static [&'static str] = R::PHASES;

    fn phase(&self, state: &ElectionState<R>) -> usize {
        self.0.phase(&state.locals[0].memory, &state.shared.switches)
    }

    fn show(&self, chapel: &Self::Shared) -> String {
        self.0.show(&chapel.switches)
    }

    fn private_bits(&self) -> Option<u64> {
        self.0.private_bits()
    }

    fn private(&self, cardinal: &Self::Local) -> Self::Local {
        Cardinal { ballot: Ballot::Blank, ..cardinal.clone() }
    }

    const VIEW: View = R::VIEW;

    #[inline]
    fn class(&self, who: usize, cardinal: &Self::Local, chapel: &Self::Shared) -> u64 {
        self.0.class(who, &cardinal.memory, &chapel.switches)
    }

    #[inline]
    fn scene(&self, state: &ElectionState<R>) -> u64 {
        self.0.scene(&state.locals[0].memory, &state.shared.switches) << 1 | u64::from(state.shared.smoke)
    }

    fn representatives(&self) -> Option<Vec<(Start, f64)>> {
        let n = self.0.cardinals();
        let leading = Unknowns { intentions: 1, switches: self.0.switches_that_matter()?, positions: 2 };
        let count = leading.count(n)?;
        let widen = |index| {
            let mut start = leading.nth(n, index);
            start.switches.resize(self.0.switch_count(), 0);
            (start, 1.0 / count as f64)
        };
        Some((0..count).map(widen).collect())
    }

    const SIGNALS: usize = R::SIGNALS;

    #[inline]
    fn signal(&self, chapel: &Self::Shared) -> u8 {
        self.0.signal(&chapel.switches)
    }

    #[inline]
    fn listens(&self, who: usize, cardinal: &Self::Local) -> u8 {
        self.0.listens(who, &cardinal.memory)
    }
}

/// The candidates on the ballots that were cast once.
pub fn votes<M>(cardinals: &[Cardinal<M>]) -> impl Iterator<Item = u32> {
    cardinals.iter().filter_map(|cardinal| match cardinal.ballot {
        Ballot::For(candidate) => Some(candidate),
        _ => None,
    })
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
