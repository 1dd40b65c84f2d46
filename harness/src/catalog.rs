//! The protocols that a command line knows, by name.

use crate::analysis::{sample::Sampled, verify::Verified};
use crate::error::usage;
use crate::graph::Graphed;
use crate::network::Network;
use crate::{About, Protocol, Result, Sizes, input};
use std::sync::Arc;

/// The most processes of any shared-memory protocol.
const MAX_PROCESSES: usize = 100_000;

/// A shared-memory protocol at one size, with its types hidden. Every [`Protocol`] is one.
pub trait Instance: Graphed + Sampled {}

impl<P: Protocol> Instance for P {}

/// A shared-memory protocol at every size.
#[derive(Clone)]
pub struct Family {
    /// Its name and claims.
    pub about: About,
    build: Arc<dyn Fn(usize) -> Box<dyn Instance> + Send + Sync>,
}

impl Family {
    /// The family whose member with n processes is `build(n)`.
    pub fn new<P: Protocol>(about: About, build: impl Fn(usize) -> P + Send + Sync + 'static) -> Self {
        Self { about, build: Arc::new(move |n| Box::new(build(n))) }
    }

    /// The member with `n` processes.
    pub fn at(&self, n: usize) -> Result<Box<dyn Instance>> {
        check_size(n, MAX_PROCESSES)?;
        Ok((self.build)(n))
    }
}

macro_rules! sizes_for {
    ($($analysis:ident),*) => {$(
        impl Sizes<dyn $analysis> for Family {
            fn name(&self) -> &'static str {
                self.about.name
            }

            fn member(&self, n: usize) -> Result<Box<dyn $analysis>> {
                Ok(self.at(n)?)
            }
        }
    )*};
}

sizes_for!(Graphed, Sampled, Verified);

/// How a protocol's processes communicate.
#[derive(Clone)]
pub enum Kind {
    /// Through shared memory, counted in steps.
    Shared(Family),
    /// Through messages, counted in messages.
    Messages(Arc<dyn Network>),
}

/// One protocol of a catalog.
#[derive(Clone)]
pub struct Entry {
    /// Its name and claims.
    pub about: About,
    /// How to run it.
    pub kind: Kind,
}

impl Entry {
    /// What its runs are counted in.
    pub fn unit(&self) -> &'static str {
        match self.kind {
            Kind::Shared(_) => "steps",
            Kind::Messages(_) => "messages",
        }
    }

    /// The shared-memory protocol, for an analysis that suits no other kind.
    pub fn family(&self) -> Result<&Family> {
        match &self.kind {
            Kind::Shared(family) => Ok(family),
            Kind::Messages(_) => Err(usage!(
                "`{}` passes messages, and this needs a protocol over shared memory. `list` shows them.",
                self.about.name
            )),
        }
    }

    /// Refuses an `n` at which the protocol cannot be run.
    pub(crate) fn check_size(&self, n: usize) -> Result<()> {
        match &self.kind {
            Kind::Shared(_) => check_size(n, MAX_PROCESSES),
            Kind::Messages(network) => check_size(n, network.max_processes()),
        }
    }
}

fn check_size(n: usize, most: usize) -> Result<()> {
    match n {
        0 | 1 => Err(usage!("-n {n} is too small: a protocol needs two processes. Use -n 2 or more.")),
        _ if n > most => Err(usage!("-n {n} is above this protocol's limit. Use -n {most} or less.")),
        _ => Ok(()),
    }
}

/// The protocols that a command line knows.
#[derive(Clone, Default)]
pub struct Catalog {
    entries: Vec<Entry>,
}

impl Catalog {
    /// A catalog of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the shared-memory protocol whose member with n processes is `build(n)`.
    #[must_use]
    pub fn with<P: Protocol>(self, about: About, build: impl Fn(usize) -> P + Send + Sync + 'static) -> Self {
        self.with_entry(Entry { about, kind: Kind::Shared(Family::new(about, build)) })
    }

    /// Adds a protocol of either kind, in place of any of the same name.
    #[must_use]
    pub fn with_entry(mut self, entry: Entry) -> Self {
        self.entries.retain(|old| old.about.name != entry.about.name);
        self.entries.push(entry);
        self
    }

    /// Refuses names that differ only in letter case, since [`Self::find`] could not tell them apart.
    pub fn check(&self) -> Result<()> {
        let names: Vec<&str> = self.entries.iter().map(|entry| entry.about.name).collect();
        for (index, name) in names.iter().enumerate() {
            if let Some(twin) = names[..index].iter().find(|twin| twin.eq_ignore_ascii_case(name)) {
                return Err(usage!("the protocols `{twin}` and `{name}` differ only in case. Rename one."));
            }
        }
        Ok(())
    }

    /// Every protocol, in the order added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The protocol of this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Entry> {
        self.check()?;
        self.entries.iter().find(|entry| entry.about.name.eq_ignore_ascii_case(name.trim())).ok_or_else(
            || {
                let known = self.entries.iter().map(|entry| entry.about.name);
                usage!("there is no protocol `{name}`. {}", input::suggest(name, known))
            },
        )
    }
}
