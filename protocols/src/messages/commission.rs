//! The Election Commission: an extra node that ranks the processes by the Banker's algorithm and
//! appoints the highest that is live.

use super::banker::{self, Claim, Safety};
use super::{Link, MessageProtocol, Node, SOURCE};
use conclave_model::{About, Claims};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The description of [`FirstElection`].
pub const ABOUT: About = About {
    name: "commission",
    summary: "An Election Commission ranks the processes by the Banker's algorithm.",
    source: SOURCE,
    claims: Claims { formula: Some(|n, _| 2.0 * n), growth: Some(("O(n)", |n, _| n)), ..Claims::NONE },
    parameters: &[],
};

/// The first election from a safe state: identical processes that take turns with one resource.
#[derive(Clone, Copy, Debug)]
pub struct FirstElection;

impl MessageProtocol for FirstElection {
    type Node = Member;

    const MAX_PROCESSES: usize = 1_000_000;
    const ORDER_MATTERS: bool = false;

    fn nodes(&self, n: usize) -> Vec<Member> {
        let claim = Arc::new(Claim { allocation: vec![0], maximum: vec![1] });
        members(&[1], vec![claim; n])
    }
}

/// A process for each claim, and then the commission.
pub fn members(available: &[u64], claims: Vec<Arc<Claim>>) -> Vec<Member> {
    let n = claims.len();
    let commission = Commission {
        available: available.to_vec(),
        reports: vec![None; n],
        missing: n,
        safety: None,
        ids: vec![0; n],
        live: (0..n).map(|process| (0, process)).collect(),
        appointment: None,
        alarms: 0,
    };
    let process = |claim| Member::Process(Process { commission: n, claim, appointment: None });
    claims.into_iter().map(process).chain([Member::Commission(Box::new(commission))]).collect()
}

/// The result of one election. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Appointment {
    /// The election's number, from 1.
    pub election: usize,
    /// The winner.
    pub coordinator: usize,
}

/// What processes and the commission send each other.
#[derive(Clone, Debug)]
pub enum Message {
    /// A process's resources (Fig. 1).
    Report(Arc<Claim>),
    /// Who coordinates.
    Announce(Appointment),
    /// The coordinator seems to have crashed (Fig. 2).
    Alarm,
    /// Is the coordinator live?
    Probe,
    /// The answer to a probe.
    Alive,
    /// A process is back (Fig. 4).
    Activate,
}

/// A node of either kind.
#[derive(Clone, Debug)]
pub enum Member {
    /// One of the n processes.
    Process(Process),
    /// Node n, which never fails.
    Commission(Box<Commission>),
}

impl Member {
    /// Makes a process suspect that the coordinator has crashed.
    pub fn suspect(&self, link: &mut impl Link<Message>) {
        if let Self::Process(process) = self {
            link.send(process.commission, Message::Alarm);
        }
    }

    /// Brings a process back from a crash, in which it forgot the coordinator.
    pub fn reactivate(&mut self, link: &mut impl Link<Message>) {
        if let Self::Process(process) = self {
            process.appointment = None;
            link.send(process.commission, Message::Activate);
        }
    }

    /// Lets the commission know whether `process` is live. The paper's `isLive` costs no message.
    pub fn learn(&mut self, process: usize, live: bool) {
        if let Self::Commission(commission) = self {
            let entry = (commission.ids[process], process);
            commission.live.remove(&entry);
            commission.live.extend(live.then_some(entry));
        }
    }
}

impl Node for Member {
    type Message = Message;

    fn start(&mut self, link: &mut impl Link<Message>) {
        if let Self::Process(process) = self {
            link.send(process.commission, Message::Report(Arc::clone(&process.claim)));
        }
    }

    fn receive(&mut self, from: usize, message: Message, link: &mut impl Link<Message>) {
        match (self, message) {
            (Self::Process(process), Message::Announce(news)) => {
                process.appointment = process.appointment.max(Some(news));
            }
            (Self::Process(_), Message::Probe) => link.send(from, Message::Alive),
            (Self::Commission(commission), Message::Report(claim)) => commission.file(from, claim, link),
            (Self::Commission(commission), Message::Alarm) => commission.open_alarm(link),
            (Self::Commission(commission), Message::Alive) => commission.close_alarm(link),
            (Self::Commission(commission), Message::Activate) => commission.welcome(from, link),
            (_, message) => unreachable!("nobody sends {message:?} to this kind of node"),
        }
    }

    fn unanswered(&mut self, message: Message, link: &mut impl Link<Message>) {
        if let (Self::Commission(commission), Message::Probe) = (self, message) {
            commission.elect(link);
            commission.close_alarm(link);
        }
    }

    fn coordinator(&self) -> Option<usize> {
        let appointment = match self {
            Self::Process(process) => process.appointment,
            Self::Commission(commission) => commission.appointment,
        };
        appointment.map(|appointment| appointment.coordinator)
    }
}

/// A process. It knows neither its number nor its virtual ID.
#[derive(Clone, Debug)]
pub struct Process {
    commission: usize,
    claim: Arc<Claim>,
    appointment: Option<Appointment>,
}

/// The Election Commission.
#[derive(Clone, Debug)]
pub struct Commission {
    available: Vec<u64>,
    reports: Vec<Option<Arc<Claim>>>,
    missing: usize,
    safety: Option<Safety>,
    /// Each process's virtual ID, or 0 while it has none.
    ids: Vec<usize>,
    /// The virtual ID and number of each live process.
    live: BTreeSet<(usize, usize)>,
    appointment: Option<Appointment>,
    /// The alarms not yet dealt with. A probe is out for the first.
    alarms: usize,
}

impl Commission {
    /// The result of the Banker's algorithm, once every process has reported.
    pub fn safety(&self) -> Option<&Safety> {
        self.safety.as_ref()
    }

    /// The live processes, from the highest virtual ID down.
    pub fn live(&self) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator {
        self.live.iter().rev().map(|&(_, process)| process)
    }

    fn file(&mut self, from: usize, claim: Arc<Claim>, link: &mut impl Link<Message>) {
        self.reports[from] = Some(claim);
        self.missing -= 1;
        if self.missing > 0 {
            return;
        }
        let claims: Vec<_> = self.reports.drain(..).flatten().collect();
        let safety = banker::check(&self.available, &claims);
        for (place, &process) in safety.sequence.iter().enumerate() {
            self.ids[process] = safety.virtual_id(place).unwrap_or(0);
        }
        self.safety = Some(safety);
        self.live = self.live().map(|process| (self.ids[process], process)).collect();
        self.elect(link);
    }

    /// Appoints the live process with the highest ID and tells all who are live, unless it already
    /// coordinates. Returns whether there was news.
    fn elect(&mut self, link: &mut impl Link<Message>) -> bool {
        let Some(&(1.., coordinator)) = self.live.last() else { return false };
        if self.appointment.is_some_and(|old| old.coordinator == coordinator) {
            return false;
        }
        let news = Appointment { election: self.appointment.map_or(1, |old| old.election + 1), coordinator };
        self.appointment = Some(news);
        self.live().for_each(|process| link.send(process, Message::Announce(news)));
        true
    }

    fn open_alarm(&mut self, link: &mut impl Link<Message>) {
        // Before the first election there is nobody to suspect.
        self.alarms += usize::from(self.appointment.is_some());
        if self.alarms == 1 {
            self.probe(link);
        }
    }

    fn close_alarm(&mut self, link: &mut impl Link<Message>) {
        self.alarms -= 1;
        if self.alarms > 0 {
            self.probe(link);
        }
    }

    fn probe(&self, link: &mut impl Link<Message>) {
        if let Some(appointment) = self.appointment {
            link.send(appointment.coordinator, Message::Probe);
        }
    }

    fn welcome(&mut self, process: usize, link: &mut impl Link<Message>) {
        if !self.elect(link)
            && let Some(appointment) = self.appointment
        {
            link.send(process, Message::Announce(appointment));
        }
    }
}
