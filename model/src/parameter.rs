//! The numbers that a protocol takes besides n.

use std::fmt;

/// A number that `--set` may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its name.
    pub name: &'static str,
    /// Its value unless it is set.
    pub default: f64,
    /// The least value allowed.
    pub least: f64,
    /// The greatest value allowed.
    pub most: f64,
    /// Whether only whole numbers are allowed.
    pub is_whole: bool,
}

impl Parameter {
    /// A whole number from `least` to `most`.
    pub const fn whole(name: &'static str, default: i64, least: i64, most: i64) -> Self {
        Self { name, default: default as f64, least: least as f64, most: most as f64, is_whole: true }
    }

    /// Any number from `least` to `most`.
    pub const fn real(name: &'static str, default: f64, least: f64, most: f64) -> Self {
        Self { name, default, least, most, is_whole: false }
    }

    fn allows(&self, value: f64) -> bool {
        (self.least..=self.most).contains(&value) && (!self.is_whole || value.fract() == 0.0)
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, default, least, most, is_whole } = self;
        let kind = if *is_whole { "a whole number" } else { "a number" };
        let range = if most - least < 1e15 { format!(" from {least} to {most}") } else { String::new() };
        write!(formatter, "{name} ({kind}{range}, {default} by default)")
    }
}

/// A value for each of a protocol's parameters. It is shown as `k=4`, or as `k=4 p=0.5`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setting(Vec<(Parameter, f64)>);

impl Setting {
    /// Every parameter at its default.
    pub fn new(parameters: &[Parameter]) -> Self {
        Self(parameters.iter().map(|&parameter| (parameter, parameter.default)).collect())
    }

    /// The value of a parameter.
    ///
    /// # Panics
    /// If the protocol declares none of this name.
    pub fn get(&self, name: &str) -> f64 {
        let found = self.values().find(|&(known, _)| known == name);
        found.unwrap_or_else(|| panic!("`{name}` is not among the parameters in `About`")).1
    }

    /// Each parameter's name and value.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, f64)> {
        self.0.iter().map(|(parameter, value)| (parameter.name, *value))
    }

    /// Changes one value, or says what is allowed.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), String> {
        let Some(index) = self.0.iter().position(|(parameter, _)| parameter.name == name) else {
            let known: Vec<String> = self.0.iter().map(|(parameter, _)| parameter.to_string()).collect();
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            return Err(format!("there is no parameter `{name}`. It has {known}"));
        };
        let (parameter, held) = &mut self.0[index];
        if !parameter.allows(value) {
            return Err(format!("{name}={value} is not allowed. It takes {parameter}"));
        }
        *held = value;
        Ok(())
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let pairs: Vec<String> = self.values().map(|(name, value)| format!("{name}={value}")).collect();
        formatter.write_str(&pairs.join(" "))
    }
}
