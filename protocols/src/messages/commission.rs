//! The Election Commission: an extra node that ranks the processes by the Banker's algorithm and
//! appoints the highest that is live.

use super::SOURCE;
use super::banker::{self, Claim, Safety};
use conclave_model::{About, Claims, Delivery, Network, NetworkProperty, NodeStep, Setting, Start, Topology};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The description of [`FirstElection`].
pub const ABOUT: About = About {
    source: SOURCE,
    claims: Claims { formula: Some(|n, _| 2.0 * n), growth: Some(("O(n)", |n, _| n)), ..Claims::NONE },
    ..About::new("commission", "An Election Commission ranks the processes by the Banker's algorithm.")
};

/// A process's only port, which leads to the commission. The commission's port p leads to process p.
const COMMISSION: usize = 0;

/// The first election among `n` processes. All reports come together, and then all announcements.
pub fn new(n: usize, _: &Setting) -> FirstElection {
    let claim = Arc::new(Claim { allocation: vec![0], maximum: vec![1] });
    FirstElection { n, claim, delivery: Delivery::Synchronous }
}

/// The first election from a safe state: identical processes that take turns with one resource.
#[derive(Clone, Debug)]
pub struct FirstElection {
    n: usize,
    claim: Arc<Claim>,
    /// The commission waits for every report, so the nodes work under any delivery.
    pub delivery: Delivery,
}

impl Network for FirstElection {
    type Local = Member;
    type Message = Message;

    fn topology(&self) -> Topology {
        Topology::Star
    }

    fn delivery(&self) -> Delivery {
        self.delivery
    }

    fn counts_rounds(&self) -> bool {
        false
    }

    fn initial(&self, _: Option<usize>, _: &mut Start) -> Member {
        Member::process(Arc::clone(&self.claim))
    }

    fn initial_hub(&self, _: &mut Start) -> Member {
        Member::commission(&[1], self.n)
    }

    fn wake(&self, member: &mut Member, step: &mut NodeStep<Message>) {
        member.wake(step);
    }

    fn receive(&self, member: &mut Member, port: usize, message: &Message, step: &mut NodeStep<Message>) {
        member.receive(port, message, step);
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("agreement", |_, members, ()| {
            let first = members.by_position()[0].coordinator();
            first.is_some() && members.all(|member| member.coordinator() == first)
        })]
    }
}

/// The result of one election. A later one is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Appointment {
    /// The election's number, from 1.
    pub election: usize,
    /// The winner.
    pub coordinator: usize,
}

/// What processes and the commission send each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    /// One of the n processes.
    Process(Process),
    /// Node n, which never fails.
    Commission(Box<Commission>),
}

impl Member {
    /// A process with these resources.
    pub fn process(claim: Arc<Claim>) -> Self {
        Self::Process(Process { claim, appointment: None })
    }

    /// The commission of `n` processes, which have left this much `available`.
    pub fn commission(available: &[u64], n: usize) -> Self {
        Self::Commission(Box::new(Commission {
            available: available.to_vec(),
            reports: vec![None; n],
            missing: n,
            safety: None,
            ids: vec![0; n],
            live: (0..n).map(|process| (0, process)).collect(),
            appointment: None,
            alarms: 0,
        }))
    }

    /// Makes a process suspect that the coordinator has crashed.
    pub fn suspect(&self, step: &mut NodeStep<Message>) {
        if let Self::Process(_) = self {
            step.send(COMMISSION, Message::Alarm);
        }
    }

    /// Brings a process back from a crash, in which it forgot the coordinator.
    pub fn reactivate(&mut self, step: &mut NodeStep<Message>) {
        if let Self::Process(process) = self {
            process.appointment = None;
            step.send(COMMISSION, Message::Activate);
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

    /// Makes a process report its resources.
    pub fn wake(&self, step: &mut NodeStep<Message>) {
        if let Self::Process(process) = self {
            step.send(COMMISSION, Message::Report(Arc::clone(&process.claim)));
        }
    }

    /// Handles one message.
    pub fn receive(&mut self, port: usize, message: &Message, step: &mut NodeStep<Message>) {
        match (self, message) {
            (Self::Process(process), Message::Announce(news)) => {
                process.appointment = process.appointment.max(Some(*news));
            }
            (Self::Process(_), Message::Probe) => step.send(COMMISSION, Message::Alive),
            (Self::Commission(commission), Message::Report(claim)) => commission.file(port, claim, step),
            (Self::Commission(commission), Message::Alarm) => commission.open_alarm(step),
            (Self::Commission(commission), Message::Alive) => commission.close_alarm(step),
            (Self::Commission(commission), Message::Activate) => commission.welcome(port, step),
            (_, message) => unreachable!("nobody sends {message:?} to this kind of node"),
        }
    }

    /// A timeout: this node's `message` reached a process that had crashed.
    pub fn unanswered(&mut self, message: &Message, step: &mut NodeStep<Message>) {
        if let (Self::Commission(commission), Message::Probe) = (self, message) {
            commission.elect(step);
            commission.close_alarm(step);
        }
    }

    /// The process that this node takes for the coordinator.
    pub fn coordinator(&self) -> Option<usize> {
        let appointment = match self {
            Self::Process(process) => process.appointment,
            Self::Commission(commission) => commission.appointment,
        };
        appointment.map(|appointment| appointment.coordinator)
    }
}

/// A process. It knows neither its number nor its virtual ID.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    claim: Arc<Claim>,
    appointment: Option<Appointment>,
}

/// The Election Commission.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    fn file(&mut self, from: usize, claim: &Arc<Claim>, step: &mut NodeStep<Message>) {
        self.reports[from] = Some(Arc::clone(claim));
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
        self.elect(step);
    }

    /// Appoints the live process with the highest ID and tells all who are live, unless it already
    /// coordinates. Returns whether there was news.
    fn elect(&mut self, step: &mut NodeStep<Message>) -> bool {
        let Some(&(1.., coordinator)) = self.live.last() else { return false };
        if self.appointment.is_some_and(|old| old.coordinator == coordinator) {
            return false;
        }
        let news = Appointment { election: self.appointment.map_or(1, |old| old.election + 1), coordinator };
        self.appointment = Some(news);
        self.live().for_each(|process| step.send(process, Message::Announce(news)));
        true
    }

    fn open_alarm(&mut self, step: &mut NodeStep<Message>) {
        // Before the first election there is nobody to suspect.
        self.alarms += usize::from(self.appointment.is_some());
        if self.alarms == 1 {
            self.probe(step);
        }
    }

    fn close_alarm(&mut self, step: &mut NodeStep<Message>) {
        self.alarms -= 1;
        if self.alarms > 0 {
            self.probe(step);
        }
    }

    fn probe(&self, step: &mut NodeStep<Message>) {
        if let Some(appointment) = self.appointment {
            step.send(appointment.coordinator, Message::Probe);
        }
    }

    fn welcome(&mut self, process: usize, step: &mut NodeStep<Message>) {
        if !self.elect(step)
            && let Some(appointment) = self.appointment
        {
            step.send(process, Message::Announce(appointment));
        }
    }
}
