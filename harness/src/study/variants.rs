//! The versions of a protocol that a study asks for: its sets of parameters, and its measures.

use super::grid::Grid;
use crate::rows::parameter_value;
use crate::system::Facts;
use crate::{Family, Result, usage};

const MAX_SETS: usize = 10_000;

/// Each parameter that is named in `sets`, with its values.
pub(super) fn grids(sets: &[String]) -> Result<Vec<(&str, Vec<f64>)>> {
    let mut grids: Vec<(&str, Vec<f64>)> = Vec::new();
    for text in sets {
        let (name, grid) = text
            .split_once('=')
            .ok_or_else(|| usage!("--set {text}: write a name and a grid, such as k=2..4."))?;
        if grids.iter().any(|earlier| earlier.0 == name.trim()) {
            return Err(usage!(
                "--set gives `{}` twice. Put its values in one grid, such as 2,4.",
                name.trim()
            ));
        }
        grids.push((name.trim(), values(grid).map_err(|why| usage!("--set {}: {why}", name.trim()))?));
    }
    Ok(grids)
}

/// A plain list, whose numbers may be negative or have fractions, or else a grid as for n.
fn values(text: &str) -> Result<Vec<f64>, String> {
    if crate::input::comma_before_zeros(text).is_some() {
        return Err(format!("{}.", crate::input::DOUBTFUL_COMMA));
    }
    if let Some(list) = text.split(',').map(|word| parameter_value(word.trim())).collect() {
        return Ok(list);
    }
    Ok(Grid::parse(text, &[])?
        .values(None, 0..=1 << 53)?
        .kept
        .into_iter()
        .map(|value| value as f64)
        .collect())
}

/// `family` at every combination of the `grids` that name its parameters.
pub(super) fn versions(family: &Family, grids: &[(&str, Vec<f64>)]) -> Result<Vec<Family>> {
    let mut own = grids.iter().filter(|(name, _)| has_parameter(family, name));
    own.try_fold(vec![family.clone()], |versions, (name, values)| {
        if versions.len() * values.len() > MAX_SETS {
            return Err(usage!(
                "--set gives more than {MAX_SETS} combinations, the limit. Use smaller grids."
            ));
        }
        versions
            .iter()
            .flat_map(|version| values.iter().map(|&value| version.clone().set(name, value)))
            .collect()
    })
}

pub(super) fn has_parameter(family: &Family, name: &str) -> bool {
    family.setting.values().any(|(own, _)| own == name)
}

/// Those of the `measures` that a protocol has, of which there must be one, or else its usual one.
pub(super) fn units(facts: &Facts, measures: &[String]) -> Result<Vec<&'static str>> {
    let mut own: Vec<_> = measures.iter().filter_map(|name| facts.measure(Some(name)).ok()).collect();
    if own.is_empty() {
        own.push(facts.measure(measures.first().map(String::as_str))?);
    }
    Ok(own.into_iter().map(|measure| facts.unit(measure)).collect())
}
