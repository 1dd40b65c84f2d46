//! Writes a scenario file.

use super::{Action, Scenario, VERSION};
use std::fmt::{self, Display, Formatter};
use toml::Value;

impl Display for Scenario {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let name = |process: usize| Value::from(self.names[process].as_str());
        let names = |processes: &[usize]| Value::Array(processes.iter().copied().map(name).collect());
        writeln!(out, "version = {VERSION}\nresources = {}", Value::from(self.resources.clone()))?;
        writeln!(out, "available = {:?}", self.available)?;
        for (process, claim) in self.claims.iter().enumerate() {
            writeln!(out, "\n[[process]]\nname = {}", name(process))?;
            writeln!(out, "allocation = {:?}\nmaximum = {:?}", claim.allocation, claim.maximum)?;
        }
        for event in &self.events {
            let (key, processes) = event.action.parts();
            let subject = if let &[process] = processes { name(process) } else { names(processes) };
            writeln!(out, "\n[[event]]\n{key} = {subject}")?;
            if let Action::Crash { detectors: Some(detectors), .. } = &event.action {
                writeln!(out, "detectors = {}", names(detectors))?;
            }
            if let Some(after) = event.after {
                writeln!(out, "after = {after}")?;
            }
        }
        Ok(())
    }
}
