//! One real run over shared memory.

use super::SharedMemory;
use crate::Result;
use crate::interner::owned_bytes;
use crate::system::{Machine, Starter, Tape};
use conclave_model::host::{self, Chooser, Halt};
use conclave_model::{Census, Protocol, Start, Step, When};

#[derive(Clone, PartialEq)]
struct State<L, S> {
    locals: Vec<L>,
    shared: S,
}

pub(super) struct Running<'a, P: Protocol> {
    instance: &'a SharedMemory<P>,
    state: State<P::Local, P::Shared>,
    /// The state when [`Machine::changed`] was last asked.
    before: State<P::Local, P::Shared>,
    /// The processes that the last step may have changed.
    touched: std::ops::Range<usize>,
    counts: Vec<u64>,
    mark: Option<State<P::Local, P::Shared>>,
    /// The wipes that were put off, and for each process how many of them it has had.
    wipes: (u64, Vec<u64>),
    /// Whether it is quicker to see that a step was idle than to judge the state again.
    compares: bool,
}

impl<'a, P: Protocol> Running<'a, P> {
    pub(super) fn new(instance: &'a SharedMemory<P>, starter: &mut Starter) -> Result<Self> {
        let SharedMemory { protocol, facts, .. } = instance;
        let local = |who| protocol.initial(who, &mut Start::new(&mut |fork| starter(Some(who), fork), true));
        let locals = facts.call("initial", || (0..facts.n).map(local).collect())?;
        let shared = || protocol.initial_shared(&mut Start::new(&mut |fork| starter(None, fork), true));
        let state = State { locals, shared: facts.call("initial_shared", shared)? };
        let counts = vec![0; facts.counters.len()];
        Ok(Self {
            instance,
            before: state.clone(),
            state,
            touched: 0..0,
            counts,
            mark: None,
            wipes: (0, Vec::new()),
            compares: true,
        })
    }

    #[inline(always)]
    fn visit(&mut self, who: usize, chooser: &mut Chooser) {
        let (SharedMemory { protocol, facts, .. }, State { locals, shared }) =
            (self.instance, &mut self.state);
        let mut step = Step::new(chooser, &facts.counters, &mut self.counts);
        protocol.visit(&mut locals[who], shared, &mut step);
        self.touched = who..who + 1;
        if step.wipes {
            let (earlier, later) = locals.split_at_mut(who);
            earlier.iter_mut().for_each(|local| protocol.wipe(local));
            later[1..].iter_mut().for_each(|local| protocol.wipe(local));
            self.touched = 0..facts.n;
        }
    }

    /// Gives `who` the wipes that were put off, until one changes nothing.
    #[inline]
    fn wipe_late(&mut self, who: usize) {
        let (local, (wipes, had)) = (&mut self.state.locals[who], &mut self.wipes);
        let Some(had) = had.get_mut(who) else { return };
        for _ in *had..*wipes {
            let before = local.clone();
            self.instance.protocol.wipe(local);
            if *local == before {
                break;
            }
        }
        *had = *wipes;
    }

    /// Whether a visit by `who` changes anything, if its coins fall as `tape` says.
    fn would_move(&self, who: usize, tape: &mut Tape) -> Result<bool, Halt> {
        let (SharedMemory { protocol, facts, .. }, State { locals, shared }) = (self.instance, &self.state);
        tape.run(false, |chooser| {
            let (mut after, mut counts) = ((locals[who].clone(), shared.clone()), self.counts.clone());
            let mut step = Step::new(chooser, &facts.counters, &mut counts);
            protocol.visit(&mut after.0, &mut after.1, &mut step);
            let is_wiped = |(other, local): (usize, &P::Local)| {
                let mut wiped = local.clone();
                protocol.wipe(&mut wiped);
                other != who && wiped != *local
            };
            (&after.0, &after.1) != (&locals[who], shared)
                || (step.wipes && locals.iter().enumerate().any(is_wiped))
        })
    }
}

impl<P: Protocol> Machine for Running<'_, P> {
    fn act(&mut self, who: usize, chooser: &mut Chooser) -> Result<()> {
        self.instance.facts.call("visit", || self.visit(who, chooser))
    }

    #[inline(always)]
    fn changed(&mut self) -> bool {
        let mut changed = catch_up(&mut self.before.shared, &self.state.shared);
        for who in self.touched.clone() {
            changed |= catch_up(&mut self.before.locals[who], &self.state.locals[who]);
        }
        changed
    }

    fn act_until_move(&mut self, visitors: &[u32]) -> Result<Option<usize>> {
        self.instance.facts.call("visit", || {
            visitors.iter().position(|&who| {
                self.visit(who as usize, &mut |_| 0);
                self.changed()
            })
        })
    }

    fn sprint(&mut self, visitors: &[u32], chooser: &mut Chooser, count: bool) -> Result<(usize, u64)> {
        let (instance, compares) = (self.instance, self.compares || count);
        let (mut steps, mut moves, mut is_judging) = (0, 0, false);
        let sprint = host::call(false, || {
            for &who in visitors {
                self.visit(who as usize, chooser);
                steps += 1;
                if !compares || self.changed() {
                    (moves, is_judging) = (moves + 1, true);
                    if instance.stops(&Census::of(&self.state.locals), &self.state.shared) {
                        break;
                    }
                    is_judging = false;
                }
            }
        });
        // A condition that fails does so again when the caller judges this state, under its own name.
        match sprint {
            Err(halt) if !is_judging => Err(instance.facts.error("visit", halt)),
            _ => Ok((steps, moves)),
        }
    }

    fn act_lazily(&mut self, who: usize, chooser: &mut Chooser) -> Result<()> {
        let SharedMemory { protocol, facts, .. } = self.instance;
        facts.call("wipe", || self.wipe_late(who))?;
        let mut step = Step::new(chooser, &facts.counters, &mut self.counts);
        facts.call("visit", || {
            protocol.visit(&mut self.state.locals[who], &mut self.state.shared, &mut step)
        })?;
        if step.wipes {
            self.wipes.0 += 1;
            self.wipes.1.resize(facts.n, 0);
            self.wipes.1[who] += 1;
        }
        Ok(())
    }

    fn catch_up(&mut self, for_good: bool) -> Result<()> {
        self.instance.facts.call("wipe", || (0..self.wipes.1.len()).for_each(|who| self.wipe_late(who)))?;
        if for_good {
            self.before.clone_from(&self.state);
        }
        Ok(())
    }

    fn is_repeatable(&mut self, who: usize) -> bool {
        if host::call(false, || self.wipe_late(who)).is_err() {
            return true;
        }
        let (SharedMemory { protocol, facts, .. }, State { locals, shared }) = (self.instance, &self.state);
        let twice = Tape::default().run_twice(false, |chooser| {
            let (mut after, mut counts) = ((locals[who].clone(), shared.clone()), self.counts.clone());
            protocol.visit(&mut after.0, &mut after.1, &mut Step::new(chooser, &facts.counters, &mut counts));
            (after, counts)
        });
        twice.err() != Some(Tape::two_results())
    }

    fn weigh(&mut self) -> (usize, &'static str) {
        let State { locals, shared } = &self.state;
        let (own, common) = (locals.iter().map(owned_bytes).sum::<usize>(), owned_bytes(shared));
        let compared = size_of::<P::Shared>() + common + own / locals.len();
        let compares =
            compared <= 64 || (compared <= 64 * locals.len() && self.instance.scans_census(shared, false));
        if compares && !self.compares {
            self.before.clone_from(&self.state);
        }
        self.compares = compares;
        (own + common, if own > common { "a process's own memory" } else { "the shared memory" })
    }

    fn finished(&self) -> Result<bool> {
        let (SharedMemory { protocol, facts, .. }, State { locals, shared }) = (self.instance, &self.state);
        facts.call("finished", || protocol.finished(&Census::of(locals), shared))
    }

    fn unmet(&self, finished: bool) -> Result<u64> {
        let (SharedMemory { protocol, properties, facts }, State { locals, shared }) =
            (self.instance, &self.state);
        let mut judged =
            properties.iter().enumerate().filter(|(_, property)| finished || property.when == When::Always);
        judged.try_fold(0, |unmet, (index, property)| {
            let holds =
                facts.call(property.name, || (property.holds)(protocol, &Census::of(locals), shared))?;
            Ok(unmet | u64::from(!holds) << index)
        })
    }

    fn counts(&self) -> &[u64] {
        &self.counts
    }

    fn phase(&self) -> Result<usize> {
        let (SharedMemory { protocol, facts, .. }, State { locals, shared }) = (self.instance, &self.state);
        facts.call("phase", || protocol.phase(&Census::of(locals), shared))
    }

    fn mover(&self) -> Result<Option<usize>> {
        let facts = &self.instance.facts;
        for who in 0..facts.n {
            let mut tape = Tape::default();
            for ways in 0.. {
                let moves = if ways < Tape::MAX_WAYS {
                    self.would_move(who, &mut tape)
                } else {
                    Err(Tape::too_many_ways())
                };
                if moves.map_err(|halt| facts.error("visit", halt))? {
                    return Ok(Some(who));
                }
                if !tape.advance() {
                    break;
                }
            }
        }
        Ok(None)
    }

    fn mark(&mut self) {
        self.mark = Some(self.state.clone());
    }

    fn is_at_mark(&self) -> bool {
        self.mark.as_ref() == Some(&self.state)
    }

    fn show(&self) -> String {
        let SharedMemory { protocol, facts, .. } = self.instance;
        facts.call("show", || protocol.show(&self.state.shared)).unwrap_or_else(|error| error.to_string())
    }

    fn memory(&self, who: usize) -> String {
        format!("{:?}", self.state.locals[who])
    }
}

/// Makes `copy` equal to `value`, and says whether it was not.
#[inline(always)]
fn catch_up<T: Clone + Eq>(copy: &mut T, value: &T) -> bool {
    let differs = copy != value;
    if differs {
        copy.clone_from(value);
    }
    differs
}
