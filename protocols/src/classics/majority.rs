//! `majority`: approximate majority, with two opinions and a blank state between them.

use conclave_model::{About, Parameter, Population, PopulationProperty, Setting, Start, Step};

/// Its name and parameter.
pub const ABOUT: About = About {
    source: "Angluin, Aspnes and Eisenstat",
    parameters: &[Parameter::whole("lead", 1, 0, 500_000_000_000)],
    ..About::new(
        "majority",
        "Agents blank those who disagree and convert the blank, until all have one opinion.",
    )
};

/// The protocol among `n` agents.
pub fn new(n: usize, setting: &Setting) -> Majority {
    Majority { n: n as u64, lead: setting.get("lead") as u64 }
}

/// ⌊n/2⌋ + `lead` agents begin with opinion A, and the rest with B.
#[derive(Clone, Debug)]
pub struct Majority {
    n: u64,
    lead: u64,
}

/// An agent's opinion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Opinion {
    /// That of the majority.
    A,
    /// The other one.
    B,
    /// Neither.
    Blank,
}

impl Population for Majority {
    type Local = Opinion;

    fn census(&self, _: &mut Start) -> Vec<(Opinion, u64)> {
        let most = self.n / 2 + self.lead;
        vec![(Opinion::A, most), (Opinion::B, self.n - most)]
    }

    fn meet(&self, initiator: &mut Opinion, responder: &mut Opinion, _: &mut Step) {
        *responder = match (*initiator, *responder) {
            (Opinion::A, Opinion::B) | (Opinion::B, Opinion::A) => Opinion::Blank,
            (opinion, Opinion::Blank) => opinion,
            (_, kept) => kept,
        };
    }

    fn properties(&self) -> Vec<PopulationProperty<Self>> {
        vec![PopulationProperty::<Self>::outcome("majority-wins", |_, opinions, ()| {
            opinions.all(|&opinion| opinion == Opinion::A)
        })]
    }

    fn refusal(&self) -> Option<String> {
        let (lead, most) = (self.lead, self.n.div_ceil(2));
        (lead > most).then(|| format!("a lead of {lead} needs more agents. Use --set lead={most} or less"))
    }
}
