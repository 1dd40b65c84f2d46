//! The protocols that a command line knows, by name.

use crate::{About, Family, Kind, Protocol, Result, input, usage};

/// The protocols that a command line knows.
#[derive(Clone, Default)]
pub struct Catalog {
    families: Vec<Family>,
    /// The names of those that a sweep measures only if it is asked to.
    extras: Vec<&'static str>,
}

impl Catalog {
    /// A catalog of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the shared-memory protocol whose member with n processes is `build(n)`.
    #[must_use]
    pub fn with<P: Protocol>(self, about: About, build: impl Fn(usize) -> P + Send + Sync + 'static) -> Self {
        self.with_family(Family::new(about, build))
    }

    /// Adds a protocol of any kind, in place of any of the same name.
    #[must_use]
    pub fn with_family(mut self, family: Family) -> Self {
        self.families.retain(|old| old.about.name != family.about.name);
        self.extras.retain(|&name| name != family.about.name);
        self.families.push(family);
        self
    }

    /// Adds a protocol that a sweep leaves out unless it is named.
    #[must_use]
    pub(crate) fn with_extra(self, family: Family) -> Self {
        let name = family.about.name;
        let mut catalog = self.with_family(family);
        catalog.extras.push(name);
        catalog
    }

    /// Refuses names that differ only in letter case, since [`Self::find`] could not tell them apart.
    pub fn check(&self) -> Result<()> {
        let names = self.names();
        for (index, name) in names.iter().enumerate() {
            if let Some(twin) = names[..index].iter().find(|twin| twin.eq_ignore_ascii_case(name)) {
                return Err(usage!("the protocols `{twin}` and `{name}` differ only in case. Rename one."));
            }
        }
        Ok(())
    }

    /// Every protocol, in the order added.
    pub fn families(&self) -> &[Family] {
        &self.families
    }

    /// Their names.
    pub fn names(&self) -> Vec<&'static str> {
        self.families.iter().map(|family| family.about.name).collect()
    }

    /// What a sweep measures unless it is told: those over shared memory, if there are any.
    pub(crate) fn usual(&self) -> Vec<&Family> {
        let mut usual: Vec<_> =
            self.families.iter().filter(|family| !self.extras.contains(&family.about.name)).collect();
        if usual.iter().any(|family| family.kind == Kind::SharedMemory) {
            usual.retain(|family| family.kind == Kind::SharedMemory);
        }
        usual
    }

    /// The protocol of this name, in any letter case.
    pub fn find(&self, name: &str) -> Result<&Family> {
        self.check()?;
        let found = self.families.iter().find(|family| family.about.name.eq_ignore_ascii_case(name.trim()));
        found.ok_or_else(|| usage!("there is no protocol `{name}`. {}", input::suggest(name, self.names())))
    }
}
