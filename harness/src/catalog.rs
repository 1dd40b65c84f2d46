//! The protocols that a command line knows, by name.

use crate::{About, Family, Kind, Protocol, Result, input, usage};
use std::{path::Path, sync::Arc};

/// Makes a protocol of a Python file, and of the name of a class in it if the user gave one.
type Loader = dyn Fn(&Path, Option<&str>) -> Result<Family> + Send + Sync;

/// The protocols that a command line knows.
#[derive(Clone, Default)]
pub struct Catalog {
    families: Vec<Family>,
    /// The names of those that a sweep measures only if it is asked to.
    extras: Vec<&'static str>,
    loader: Option<Arc<Loader>>,
    /// Each file that the user named, with the name of its protocol.
    files: Vec<(String, &'static str)>,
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

    /// Lets the command line name a protocol as `FILE.py` or `FILE.py:Class`.
    #[must_use]
    pub fn with_loader(
        self,
        load: impl Fn(&Path, Option<&str>) -> Result<Family> + Send + Sync + 'static,
    ) -> Self {
        Self { loader: Some(Arc::new(load)), ..self }
    }

    /// Runs the Python files among `names`, which must come from the user and never from a witness or a study.
    pub(crate) fn load(&mut self, names: &[String]) -> Result<()> {
        let Some(load) = self.loader.clone() else { return Ok(()) };
        for name in names.iter().map(|name| name.trim()) {
            let is_new = self.files.iter().all(|file| file.0 != name);
            let Some((path, class)) = python_file(name).filter(|_| is_new) else { continue };
            let family = load(path, class)?;
            let own = family.about.name;
            let mut others = names.iter().map(|other| other.trim());
            if let Some(other) = others.find(|other| self.resolve(other).eq_ignore_ascii_case(own)) {
                return Err(usage!(
                    "`{other}` and `{name}` are both named `{own}`. Rename a class, or leave one out."
                ));
            }
            self.files.push((name.into(), own));
            *self = std::mem::take(self).with_family(family);
        }
        Ok(())
    }

    /// The protocol's own name, if `name` is that of its file.
    pub(crate) fn resolve<'a>(&self, name: &'a str) -> &'a str {
        self.files.iter().find(|file| file.0 == name.trim()).map_or(name.trim(), |file| file.1)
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

    /// The names of their parameters.
    pub(crate) fn parameters(&self) -> Vec<&'static str> {
        self.families
            .iter()
            .flat_map(|family| family.about.parameters)
            .map(|parameter| parameter.name)
            .collect()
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
        let found =
            self.families.iter().find(|family| family.about.name.eq_ignore_ascii_case(self.resolve(name)));
        found.ok_or_else(|| match (python_file(name.trim()), &self.loader) {
            (Some(_), None) => usage!(
                "`{name}` is a Python file, and this program is built without Python. Install the package \
                 conclave-harness, with `pip install ./python` in Conclave's source, and use its `conclave` command."
            ),
            (Some(_), Some(_)) => {
                usage!("`{name}` is run only if you name it on the command line. If you trust it, add --protocol with it.")
            }
            (None, loader) => {
                let or_file = if loader.is_some() { " For one of your own, give its FILE.py." } else { "" };
                usage!("there is no protocol `{name}`. {}{or_file}", input::suggest(name, self.names()))
            }
        })
    }
}

/// The file and the class in `FILE.py` or `FILE.py:Class`.
fn python_file(name: &str) -> Option<(&Path, Option<&str>)> {
    let is_python =
        |file: &str| Path::new(file).extension().is_some_and(|end| end.eq_ignore_ascii_case("py"));
    let (file, class) = match name.rsplit_once(':') {
        Some((file, class)) if is_python(file) => (file, Some(class)),
        _ => (name, None),
    };
    is_python(file).then(|| (Path::new(file), class))
}
