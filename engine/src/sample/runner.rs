//! The inner loops of sampling, which are compiled for each protocol with its step function inlined.

use super::listeners::{Listeners, MAX_SIGNALS};
use crate::schedule::{Block, Id, Random};
use crate::witness::Runnable;
use crate::{Property, Protocol, Start, State, Visit};
use rand::RngExt;

/// A protocol that can be sampled. Every [`Protocol`] is one.
pub trait Sampled: Runnable {
    /// A runner that stands at `start`.
    #[doc(hidden)]
    fn runner(&self, start: &Start) -> Box<dyn Runner + '_>;
}

/// How far a [`Runner`] went.
#[derive(Clone, Copy, Default)]
pub struct Leg {
    /// The visitors that it took from a block.
    pub(super) steps: usize,
    /// The visits that it ran: those of listeners.
    pub(super) visits: u32,
    /// Whether any of them was a move.
    pub(super) moved: bool,
    /// The last process that it drew.
    pub(super) drawn: usize,
}

/// One run in progress, which leaves out the visits that the protocol's hints call idle.
///
/// Each way to advance stops after `budget` visits, when the run is over, or when nobody listens.
pub trait Runner {
    /// Begins another run.
    fn restart(&mut self, start: &Start);
    /// Lets random listeners visit, and adds 1 to `visits[k]` for each drawn from k listeners.
    fn draw(&mut self, random: &mut Random, budget: u32, visits: &mut [u32]) -> Leg;
    /// Lets the listeners among `visitors` visit, in order.
    fn follow_bytes(&mut self, visitors: Block<u8>, budget: u32) -> Leg;
    /// The same, for more than 256 processes.
    fn follow_words(&mut self, visitors: Block<u32>, budget: u32) -> Leg;
    /// Lets `who` visit.
    fn admit(&mut self, who: usize);
    /// Whether the run is over.
    fn finished(&self) -> bool;
    /// The number of processes that may move now, according to the hints.
    fn listening(&self) -> u32;
    /// Whether `who` is one of them.
    fn listens(&self, who: usize) -> bool;
    /// Lets all the others visit, and names the first that moves, which ruins the run.
    fn audit(&mut self) -> Option<usize>;
    /// Whether every process's visit would be idle, whatever the hints say.
    fn deadlocked(&self) -> bool;
    /// The properties that do not hold.
    fn violated(&self) -> Vec<&'static str>;
}

impl<P: Protocol> Sampled for P {
    fn runner(&self, start: &Start) -> Box<dyn Runner + '_> {
        let state = self.initial(start);
        let listeners = Listeners::new(state.locals.len(), P::SIGNALS.min(MAX_SIGNALS));
        let mut running = Running { protocol: self, properties: self.properties(), state, listeners };
        running.enrol();
        Box::new(running)
    }
}

struct Running<'a, P: Protocol> {
    protocol: &'a P,
    properties: Vec<Property<P>>,
    state: State<P::Shared, P::Local>,
    listeners: Listeners,
}

impl<P: Protocol> Running<'_, P> {
    const SIGNAL_MASK: u8 = if P::SIGNALS < MAX_SIGNALS { (1 << P::SIGNALS) - 1 } else { u8::MAX };

    fn enrol(&mut self) {
        self.listeners.clear();
        for (who, local) in self.state.locals.iter().enumerate() {
            self.listeners.set(who, self.protocol.listens(who, local) & Self::SIGNAL_MASK);
        }
    }

    #[inline(always)]
    fn signal(&self) -> usize {
        self.protocol.signal(&self.state.shared).into()
    }

    /// Runs one visit, and says whether it ended the run.
    #[inline(always)]
    fn visit(&mut self, who: usize, leg: &mut Leg) -> bool {
        let local = &mut self.state.locals[who];
        leg.visits += 1;
        if self.protocol.visit(who, local, &mut self.state.shared) == Visit::Idle {
            return false;
        }
        leg.moved = true;
        self.listeners.set(who, self.protocol.listens(who, local) & Self::SIGNAL_MASK);
        self.protocol.finished(&self.state)
    }

    #[inline(always)]
    fn follow<I: Id>(&mut self, block: Block<I>, budget: u32) -> Leg {
        let (mut leg, n, visitors) = (Leg::default(), self.state.locals.len(), block.visitors());
        while leg.visits < budget {
            let signal = self.signal();
            let at = match self.listeners.count(signal) {
                0 => break,
                all if all as usize == n => leg.steps,
                1 if n < 32 => block.find::<32>(leg.steps, I::new(self.listeners.member(signal, 0))),
                1 => block.find::<128>(leg.steps, I::new(self.listeners.member(signal, 0))),
                _ => block.find_listener(leg.steps, &self.listeners.masks()[..I::table(n)], signal),
            };
            let Some(who) = visitors.get(at) else { return Leg { steps: visitors.len(), ..leg } };
            leg.steps = at + 1;
            if self.visit(who.index(), &mut leg) {
                break;
            }
        }
        leg
    }
}

impl<P: Protocol> Runner for Running<'_, P> {
    fn restart(&mut self, start: &Start) {
        self.state = self.protocol.initial(start);
        self.enrol();
    }

    fn draw(&mut self, random: &mut Random, budget: u32, visits: &mut [u32]) -> Leg {
        let mut leg = Leg::default();
        while leg.visits < budget {
            let signal = self.signal();
            let count = self.listeners.count(signal);
            let index = match count {
                0 => break,
                1 => 0,
                _ => random.random_range(0..count),
            };
            visits[count as usize] += 1;
            leg.drawn = self.listeners.member(signal, index);
            if self.visit(leg.drawn, &mut leg) {
                break;
            }
        }
        leg
    }

    fn follow_bytes(&mut self, visitors: Block<u8>, budget: u32) -> Leg {
        self.follow(visitors, budget)
    }

    fn follow_words(&mut self, visitors: Block<u32>, budget: u32) -> Leg {
        self.follow(visitors, budget)
    }

    fn admit(&mut self, who: usize) {
        self.visit(who, &mut Leg::default());
    }

    fn finished(&self) -> bool {
        self.protocol.finished(&self.state)
    }

    fn listening(&self) -> u32 {
        self.listeners.count(self.signal())
    }

    fn listens(&self, who: usize) -> bool {
        self.signal() < MAX_SIGNALS && self.listeners.masks()[who] >> self.signal() & 1 == 1
    }

    fn audit(&mut self) -> Option<usize> {
        let n = self.state.locals.len();
        if self.listening() as usize == n {
            return None;
        }
        (0..n).find(|&who| {
            !self.listens(who)
                && self.protocol.visit(who, &mut self.state.locals[who], &mut self.state.shared)
                    == Visit::Moved
        })
    }

    fn deadlocked(&self) -> bool {
        let State { mut shared, mut locals } = self.state.clone();
        let mut visits = locals.iter_mut().enumerate();
        visits.all(|(who, local)| self.protocol.visit(who, local, &mut shared) == Visit::Idle)
    }

    fn violated(&self) -> Vec<&'static str> {
        conclave_protocols::violated(self.protocol, &self.properties, &self.state).collect()
    }
}
