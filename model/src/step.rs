//! All that a protocol may ask of the world: its inputs, its coins and the scheduler's choices.

use crate::Payload;
use crate::host::{Chooser, Fork, Halt, is_erasing};
use std::fmt::Debug;

/// What is unknown when a run begins. The adversary tries every option, and a random run draws one.
pub struct Start<'a> {
    chooser: &'a mut Chooser<'a>,
    chooses_payloads: bool,
}

impl<'a> Start<'a> {
    /// For a host. Unless it `chooses_payloads`, each input inside a payload is erased.
    pub fn new(chooser: &'a mut Chooser<'a>, chooses_payloads: bool) -> Self {
        Self { chooser, chooses_payloads }
    }

    /// An input, or a part of the memory that nobody has set.
    pub fn choose<T>(&mut self, options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        pick(self.chooser, Fork::Input, options)
    }

    /// The same inside a payload, where the number of options costs nothing.
    pub fn payload<T>(
        &mut self,
        options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Payload<T> {
        let options = options.into_iter();
        if self.is_blind() && options.len() > 0 {
            return Payload::ERASED;
        }
        Payload::new(pick(self.chooser, Fork::Payload, options))
    }

    /// A payload of `count` such inputs.
    pub fn payloads<T>(
        &mut self,
        count: usize,
        options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator> + Clone,
    ) -> Payload<Vec<T>> {
        if self.is_blind() && options.clone().into_iter().len() > 0 {
            return Payload::ERASED;
        }
        Payload::new((0..count).map(|_| pick(self.chooser, Fork::Payload, options.clone())).collect())
    }

    /// For a host: whether inputs inside payloads are erased.
    pub fn is_blind(&self) -> bool {
        !self.chooses_payloads || is_erasing()
    }
}

/// One step in progress.
pub struct Step<'a> {
    chooser: &'a mut Chooser<'a>,
    counters: &'a [&'static str],
    /// For a host: what has been added to each counter.
    #[doc(hidden)]
    pub counts: &'a mut [u64],
    /// For a host: whether [`wipe`](Self::wipe) was called.
    #[doc(hidden)]
    pub wipes: bool,
    /// For a host: whether payloads that are not a [`Payload`] of this crate may have changed.
    #[doc(hidden)]
    pub touches_payloads: bool,
}

impl<'a> Step<'a> {
    /// For a host. There is one of `counts` for each of the `counters`.
    #[inline]
    pub fn new(chooser: &'a mut Chooser<'a>, counters: &'a [&'static str], counts: &'a mut [u64]) -> Self {
        Self { chooser, counters, counts, wipes: false, touches_payloads: false }
    }

    /// A coin that is `true` with this probability.
    #[inline]
    pub fn flip(&mut self, probability: f64) -> bool {
        if 0.0 < probability && probability < 1.0 {
            return (self.chooser)(Fork::Flip(probability)) == 1;
        }
        if probability != 0.0 && probability != 1.0 {
            let what = format!("flipped a coin of probability {probability}. Use a number from 0 to 1");
            Halt::Fault(what).raise();
        }
        probability == 1.0
    }

    /// A uniform draw.
    pub fn choose<T>(&mut self, options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        pick(self.chooser, Fork::Draw, options)
    }

    /// The scheduler's choice, such as a crash or a lost write. Random schedulers draw it uniformly.
    pub fn either<T>(&mut self, options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        pick(self.chooser, Fork::Either, options)
    }

    /// The value of `payload`, which must be among the `options`.
    #[inline]
    pub fn read<T: PartialEq + Debug>(
        &mut self,
        payload: &Payload<T>,
        options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> T {
        let Some(value) = payload.known() else { return pick(self.chooser, Fork::Read, options) };
        options.into_iter().find(|option| option == value).unwrap_or_else(|| {
            Halt::Fault(format!("read a payload of {value:?}, which is not among the options given")).raise()
        })
    }

    /// Adds to one of the protocol's [`counters`](crate::Protocol::counters).
    #[inline]
    pub fn count(&mut self, counter: &str, amount: u64) {
        let Some(index) = self.counters.iter().position(|name| *name == counter) else {
            let known = if self.counters.is_empty() { "none".into() } else { self.counters.join(", ") };
            Halt::Fault(format!("counted `{counter}`. Add it to `counters`, which has: {known}")).raise()
        };
        self.counts[index] = self.counts[index]
            .checked_add(amount)
            .unwrap_or_else(|| Halt::Limit(format!("took `{counter}` to 2⁶⁴ or more")).raise());
    }

    /// Applies [`Protocol::wipe`](crate::Protocol::wipe) to every other process, as this visit ends.
    #[inline]
    pub fn wipe(&mut self) {
        self.wipes = true;
    }

    /// For a host: decides a fork that another language's protocol has met.
    pub fn fork(&mut self, fork: Fork) -> u32 {
        (self.chooser)(fork)
    }
}

#[inline]
fn pick<T>(
    chooser: &mut Chooser,
    fork: fn(u32) -> Fork,
    options: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
) -> T {
    let mut options = options.into_iter();
    let way = match u32::try_from(options.len()) {
        Ok(0) => Halt::Fault("offered no option to choose from. Give one or more".into()).raise(),
        Ok(ways) => chooser(fork(ways)),
        Err(_) => Halt::Limit("offered 2³² options or more".into()).raise(),
    };
    options.nth(way as usize).expect("a chooser keeps to the options")
}
