//! Numbers for the erased values that random runs meet.

use super::{SharedMemory, clear};
use crate::interner::owned_bytes;
use crate::system::{Erased, Measure, Starter, Values, Visited};
use conclave_model::host::{self, Chooser, Fork, Halt};
use conclave_model::{Census, Data, Protocol, Start, Step, When};

/// With larger values, it is quicker to take every step in place.
const MAX_BYTES: usize = 512;

pub(super) struct Numbered<'a, P: Protocol> {
    instance: &'a SharedMemory<P>,
    locals: Values<P::Local>,
    shareds: Values<P::Shared>,
    counts: Vec<u64>,
}

impl<'a, P: Protocol> Numbered<'a, P> {
    pub(super) fn new(instance: &'a SharedMemory<P>) -> Self {
        let counts = vec![0; instance.facts.counters.len()];
        Self { instance, locals: Values::default(), shareds: Values::default(), counts }
    }
}

/// The number of `value`, which is `likely` to be one already in hand.
#[inline]
fn number<T: Data>(values: &mut Values<T>, value: &T, likely: u32) -> Option<u32> {
    if values.all().get(likely as usize) == Some(value) {
        return Some(likely);
    }
    (owned_bytes(value) <= MAX_BYTES).then(|| values.number(value))
}

impl<P: Protocol> Erased for Numbered<'_, P> {
    fn start(&mut self, starter: &mut Starter, locals: &mut Vec<u32>) -> Option<u32> {
        let (SharedMemory { protocol, facts, .. }, mut last) = (self.instance, 0);
        locals.clear();
        for who in 0..facts.n {
            let initial =
                || protocol.initial(who, &mut Start::new(&mut |fork| starter(Some(who), fork), true));
            last = number(&mut self.locals, &host::call(true, initial).ok()?, last)?;
            locals.push(last);
        }
        let initial = || protocol.initial_shared(&mut Start::new(&mut |fork| starter(None, fork), true));
        number(&mut self.shareds, &host::call(true, initial).ok()?, 0)
    }

    fn visit(&mut self, local: u32, shared: u32, measure: Measure, chooser: &mut Chooser) -> Option<Visited> {
        let SharedMemory { protocol, facts, .. } = self.instance;
        let before = (self.locals.all()[local as usize].clone(), self.shareds.all()[shared as usize].clone());
        let before = host::tagged(&before);
        let mut after = before.clone();
        let mut chooser = |fork| if let Fork::Read(_) = fork { Halt::Erased.raise() } else { chooser(fork) };
        clear(&mut self.counts);
        let mut step = Step::new(&mut chooser, &facts.counters, &mut self.counts);
        host::call(true, || protocol.visit(&mut after.0, &mut after.1, &mut step)).ok()?;
        Some(Visited {
            local: number(&mut self.locals, &after.0, local)?,
            shared: number(&mut self.shareds, &after.1, shared)?,
            count: if let Measure::Counter(index) = measure { step.counts[index] } else { 0 },
            wipes: step.wipes,
            touches: step.wipes || step.touches_payloads || !host::is_untouched(&before, &after),
        })
    }

    fn wipe(&mut self, local: u32) -> Option<u32> {
        let mut wiped = self.locals.all()[local as usize].clone();
        host::call(true, || self.instance.protocol.wipe(&mut wiped)).ok()?;
        number(&mut self.locals, &wiped, local)
    }

    fn judge(&self, groups: &[[u32; 2]], shared: u32, unjudged: &mut u64) -> Option<(bool, u64)> {
        let SharedMemory { protocol, properties, .. } = self.instance;
        let (census, shared) =
            (Census::grouped(self.locals.all(), groups, &[]), &self.shareds.all()[shared as usize]);
        let (finished, mut unmet) = (host::call(true, || protocol.finished(&census, shared)).ok()?, 0);
        for (index, property) in properties.iter().enumerate() {
            if (finished || property.when == When::Always) && *unjudged >> index & 1 == 0 {
                match host::call(true, || (property.holds)(protocol, &census, shared)) {
                    Ok(holds) => unmet |= u64::from(!holds) << index,
                    Err(halt) => *unjudged |= (halt == Halt::Erased).then_some(1 << index)?,
                }
            }
        }
        Some((finished, unmet))
    }

    fn scans_census(&self, shared: u32) -> bool {
        self.instance.scans_census(&self.shareds.all()[shared as usize], true)
    }

    fn bytes(&self) -> usize {
        self.locals.bytes() + self.shareds.bytes()
    }

    fn forget(&mut self, groups: &mut [[u32; 2]], shared: &mut u32) {
        let (locals, shareds) = (std::mem::take(&mut self.locals), std::mem::take(&mut self.shareds));
        groups.iter_mut().for_each(|[local, _]| *local = self.locals.number(&locals.all()[*local as usize]));
        *shared = self.shareds.number(&shareds.all()[*shared as usize]);
    }
}
