//! Plays a scenario on the commission's real nodes.

use super::{Action, Scenario};
use crate::network::simulator::{Envelope, Order, Simulator};
use crate::{Progress, Result};
use conclave_protocols::messages::banker::Safety;
use conclave_protocols::messages::commission::{Commission, Member, Message};

/// The most moments that a trace keeps.
const MAX_TRACE: usize = 1_000_000;

/// How things stand after an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The commission has appointed somebody new.
    Elected,
    /// The coordinator is the same.
    Unchanged,
    /// The coordinator has crashed, and nobody has raised the alarm.
    Unnoticed,
    /// No process is live.
    AllCrashed,
    /// The state is unsafe, so nobody is ever elected.
    Unsafe,
    /// The next event came while messages were under way.
    Unsettled,
}

/// The first election, or one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The commission's choice afterwards, if that process is live.
    pub coordinator: Option<usize>,
    /// The messages sent from this event to the next.
    pub messages: u64,
    /// The processes live afterwards.
    pub live: usize,
    /// How things stand.
    pub outcome: Outcome,
}

/// One thing that happened.
#[derive(Clone, Debug)]
pub enum Moment {
    /// The scenario's event with this index.
    Event(usize),
    /// A message arrived. The commission is node n.
    Delivery {
        /// The sender.
        from: usize,
        /// The receiver.
        to: usize,
        /// What it said.
        message: Message,
        /// Whether the receiver had crashed.
        lost: bool,
    },
}

/// The result of a scenario.
#[derive(Clone, Debug)]
pub struct Playback {
    /// The safe sequence, or who cannot finish.
    pub safety: Safety,
    /// The first election, and then each event. An unsafe state ends the list early.
    pub steps: Vec<Step>,
    /// Whether each process is live at the end.
    pub live: Vec<bool>,
    /// Whom each live process takes for the coordinator at the end.
    pub follows: Vec<Option<usize>>,
}

impl Scenario {
    /// Holds the first election and plays the events. Only [`Order::Random`] uses the `seed`.
    /// A `trace` receives the first million moments.
    pub fn play(
        &self,
        order: Order,
        seed: u64,
        trace: Option<&mut Vec<Moment>>,
        progress: &dyn Progress,
    ) -> Result<Playback> {
        let n = self.names.len();
        progress.status("playing the events");
        let simulator = Simulator::start(&self.available, &self.claims, order, seed);
        let mut stage = Stage { n, simulator, trace, counted: 0 };
        let (mut steps, mut before) = (Vec::new(), None);
        for index in 0..=self.events.len() {
            let next = self.events.get(index);
            stage.deliver(next.and_then(|event| event.after))?;
            if stage.is_unsafe() {
                stage.deliver(None)?;
            }
            steps.push(stage.review(before)?);
            before = stage.appointed();
            let Some(event) = next.filter(|_| !stage.is_unsafe()) else { break };
            progress.advance(index as u64, self.events.len() as u64);
            stage.apply(index, &event.action);
        }
        stage.check_agreement()?;
        let safety = stage.commission().safety().expect("every report has been delivered").clone();
        let live = stage.simulator.live[..n].to_vec();
        let follows = stage.simulator.nodes.iter().zip(&live);
        let follows = follows.map(|(node, &live)| node.coordinator().filter(|_| live)).collect();
        Ok(Playback { safety, steps, live, follows })
    }
}

struct Stage<'a> {
    /// The number of processes, and so of the commission's node.
    n: usize,
    simulator: Simulator,
    trace: Option<&'a mut Vec<Moment>>,
    /// The messages that earlier steps account for.
    counted: u64,
}

impl Stage<'_> {
    fn commission(&self) -> &Commission {
        match &self.simulator.nodes[self.n] {
            Member::Commission(commission) => commission,
            Member::Process(_) => unreachable!("the commission comes after the processes"),
        }
    }

    fn appointed(&self) -> Option<usize> {
        self.simulator.nodes[self.n].coordinator()
    }

    fn is_unsafe(&self) -> bool {
        self.commission().safety().is_some_and(|safety| !safety.is_safe())
    }

    fn deliver(&mut self, most: Option<u64>) -> Result<()> {
        self.simulator.deliver(most.unwrap_or(u64::MAX), |&Envelope { from, to, ref message }, lost| {
            record(&mut self.trace, || Moment::Delivery { from, to, message: message.clone(), lost });
        })
    }

    fn apply(&mut self, index: usize, action: &Action) {
        record(&mut self.trace, || Moment::Event(index));
        match action {
            Action::Crash { process, detectors } => {
                self.set_live(*process, false);
                if self.appointed() == Some(*process) {
                    let lowest = self.commission().live().next_back();
                    self.raise_alarm(detectors.as_deref().unwrap_or(lowest.as_slice()));
                }
            }
            Action::Recover(process) => {
                self.set_live(*process, true);
                self.simulator.act(*process, Member::reactivate);
            }
            Action::Alarm(processes) => self.raise_alarm(processes),
        }
    }

    fn set_live(&mut self, process: usize, live: bool) {
        self.simulator.live[process] = live;
        self.simulator.nodes[self.n].learn(process, live);
    }

    fn raise_alarm(&mut self, processes: &[usize]) {
        for &process in processes {
            self.simulator.act(process, |member, step| member.suspect(step));
        }
    }

    /// Sums up what followed an event, before which the commission had appointed `before`.
    fn review(&mut self, before: Option<usize>) -> Result<Step> {
        let messages = self.simulator.sent - std::mem::replace(&mut self.counted, self.simulator.sent);
        let live = self.commission().live().len();
        let coordinator = self.appointed().filter(|&process| self.simulator.live[process]);
        let outcome = match coordinator {
            _ if !self.simulator.is_settled() => Outcome::Unsettled,
            _ if self.is_unsafe() => Outcome::Unsafe,
            None if live == 0 => Outcome::AllCrashed,
            None => Outcome::Unnoticed,
            Some(_) if coordinator == before => Outcome::Unchanged,
            Some(_) => Outcome::Elected,
        };
        // A check visits every live process, so after cheap events it would outweigh the play.
        if outcome == Outcome::Elected {
            self.check_agreement()?;
        }
        Ok(Step { coordinator, messages, live, outcome })
    }

    fn check_agreement(&self) -> Result<()> {
        let check = |coordinator| self.simulator.check_agreement(self.commission().live(), coordinator);
        self.appointed().map_or(Ok(()), check)
    }
}

fn record(trace: &mut Option<&mut Vec<Moment>>, moment: impl FnOnce() -> Moment) {
    if let Some(trace) = trace.as_mut().filter(|trace| trace.len() < MAX_TRACE) {
        trace.push(moment());
    }
}
