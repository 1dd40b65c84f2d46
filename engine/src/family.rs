//! A protocol at every size.

use crate::system::{Agents, Facts, Instance, Kind, Networked, SharedMemory};
use crate::{Result, usage};
use conclave_model::{About, Network, Population, Protocol, Setting};
use std::sync::Arc;

type Build = dyn Fn(Facts) -> Result<Arc<dyn Instance>> + Send + Sync;

/// A protocol of any kind at every size, with its types hidden and its parameters set.
#[derive(Clone)]
pub struct Family {
    /// Its name and claims.
    pub about: About,
    /// How its processes communicate.
    pub kind: Kind,
    /// The values of its parameters.
    pub setting: Setting,
    build: Arc<Build>,
}

impl Family {
    /// The shared-memory protocol whose member with n processes is `build(n)`.
    pub fn new<P: Protocol>(about: About, build: impl Fn(usize) -> P + Send + Sync + 'static) -> Self {
        Self::with_parameters(about, move |n, _| build(n))
    }

    /// The same, for a protocol that takes the parameters in `about`.
    pub fn with_parameters<P: Protocol>(
        about: About,
        build: impl Fn(usize, &Setting) -> P + Send + Sync + 'static,
    ) -> Self {
        Self::of(about, Kind::SharedMemory, move |facts| {
            let protocol = facts.call("new", || build(facts.n, &facts.setting))?;
            Ok(Arc::new(SharedMemory::new(protocol, facts)?))
        })
    }

    /// The network whose member with n nodes is `build(n, setting)`.
    pub fn network<N: Network>(
        about: About,
        build: impl Fn(usize, &Setting) -> N + Send + Sync + 'static,
    ) -> Self {
        Self::of(about, Kind::Network, move |facts| {
            let network = facts.call("new", || build(facts.n, &facts.setting))?;
            Ok(Arc::new(Networked::new(network, facts)?))
        })
    }

    /// The population whose member with n agents is `build(n, setting)`.
    pub fn population<P: Population>(
        about: About,
        build: impl Fn(usize, &Setting) -> P + Send + Sync + 'static,
    ) -> Self {
        Self::of(about, Kind::Population, move |facts| {
            let population = facts.call("new", || build(facts.n, &facts.setting))?;
            Ok(Arc::new(Agents::new(population, facts)?))
        })
    }

    /// A protocol of any kind. `build` completes the facts, which give its name, n and setting.
    pub fn of(
        about: About,
        kind: Kind,
        build: impl Fn(Facts) -> Result<Arc<dyn Instance>> + Send + Sync + 'static,
    ) -> Self {
        Self { about, kind, setting: Setting::new(about.parameters), build: Arc::new(build) }
    }

    /// The same protocol with one parameter changed.
    pub fn set(mut self, name: &str, value: f64) -> Result<Self> {
        self.setting
            .set(name, value)
            .map_err(|why| usage!("--set does not fit `{}`: {why}.", self.about.name))?;
        Ok(self)
    }

    /// Refuses an `n` that is out of range.
    pub fn check_size(&self, n: usize) -> Result<()> {
        let most = self.kind.max_processes();
        match n {
            0 | 1 => Err(usage!("-n {n} is too small: a protocol needs two processes. Use -n 2 or more.")),
            _ if n as u64 > most => {
                Err(usage!("-n {n} is above this protocol's limit. Use -n {most} or less."))
            }
            _ => Ok(()),
        }
    }

    /// The member with `n` processes.
    pub fn at(&self, n: usize) -> Result<Arc<dyn Instance>> {
        self.check_size(n)?;
        let facts = Facts::new(self.about.name, self.kind, n, self.setting.clone());
        (self.build)(Facts { default_measure: self.default_measure(), ..facts })
    }

    /// The name of the measure that is counted by default.
    pub fn default_measure(&self) -> &'static str {
        self.about.measure.unwrap_or(self.kind.unit())
    }
}
