//! What the three kinds of protocol have in common: a Python object whose methods are looked up.

use crate::call::{Argument, Effects, Method, Returns};
use crate::memo::Memo;
use crate::question::world;
use crate::value::Value;
use conclave::host::{Fork, Halt};
use conclave::{Census, Property, Start, Step, When};

pub(crate) const FINISHED: Method = Method::new(0, "finished", Returns::Truth);

/// One instance of a protocol's class.
pub(crate) struct Tabulated {
    pub(crate) memo: Memo,
    pub(crate) n: usize,
    pub(crate) counters: &'static [&'static str],
    pub(crate) conditions: Vec<(&'static str, When)>,
    pub(crate) has_finished: bool,
}

impl Tabulated {
    /// Calls a method whose last argument is `start`, after `who` if there is one.
    pub(crate) fn start<T>(
        &self,
        method: &Method,
        who: Option<Argument>,
        start: &mut Start,
        read: impl FnOnce(&Effects) -> T,
    ) -> T {
        let arguments: Vec<_> =
            who.into_iter().chain([Argument::Start { is_blind: start.is_blind() }]).collect();
        let choose = |fork| match fork {
            Fork::Input(ways) => start.choose(0..ways),
            Fork::Payload(ways) => *start.payload(0..ways).value(),
            _ => Halt::Fault("used the `step` of another call. Use `start`".into()).raise(),
        };
        self.memo.call(method, &arguments, &mut world(&Census::of(&[]), choose), read)
    }

    /// Calls a method that takes a `step`, and gives the states that it returned and its messages.
    #[inline]
    pub(crate) fn step<const STATES: usize>(
        &self,
        method: &Method,
        arguments: &[Argument],
        inbox: &Census<Value>,
        step: &mut Step,
    ) -> ([Value; STATES], Vec<(Option<usize>, Value)>) {
        let choose = |fork| match fork {
            Fork::Input(_) | Fork::Payload(_) => {
                Halt::Fault("used the `start` of another call. Use `step`".into()).raise()
            }
            fork => step.fork(fork),
        };
        let read = |effects: &Effects| {
            let states = std::array::from_fn(|index| effects.values[index].clone());
            (states, effects.sends.clone(), effects.counts.clone(), effects.touches_payloads)
        };
        let (states, sends, counts, touches_payloads) =
            self.memo.call(method, arguments, &mut world(inbox, choose), read);
        counts.into_iter().for_each(|(counter, amount)| step.count(counter, amount));
        step.touches_payloads |= touches_payloads;
        (states, sends)
    }

    /// Changes two states by a method that returns both, and sends nothing.
    #[inline]
    pub(crate) fn pair(&self, method: &Method, first: &mut Value, second: &mut Value, step: &mut Step) {
        let arguments = [Argument::Value(first), Argument::Value(second), Argument::Step];
        let (states, sends) = self.step(method, &arguments, &Census::of(&[]), step);
        if !sends.is_empty() {
            Halt::Fault("sent a message. Only a `conclave.Network` can".into()).raise();
        }
        [*first, *second] = states;
    }

    /// Calls a method that takes no `step`.
    #[inline]
    pub(crate) fn look<T>(
        &self,
        method: &Method,
        arguments: &[Argument],
        census: &Census<Value>,
        read: impl FnOnce(&Effects) -> T,
    ) -> T {
        let refuse = |_| {
            Halt::Fault("used the `step` or `start` of another call. Keep nothing between calls".into())
                .raise()
        };
        self.memo.call(method, arguments, &mut world(census, refuse), read)
    }

    /// Each property and outcome, as `judge` calls its method.
    pub(crate) fn properties<P: 'static, S: 'static>(
        &self,
        judge: fn(&P, &Method, &Census<Value>, &S) -> bool,
    ) -> Vec<Property<P, Value, S>> {
        let property = |(index, &(name, when))| {
            let method = Method::new(Method::CONDITIONS + index, name, Returns::Verdict);
            Property::new(name, when, move |protocol, locals, shared| {
                judge(protocol, &method, locals, shared)
            })
        };
        self.conditions.iter().enumerate().map(property).collect()
    }
}
