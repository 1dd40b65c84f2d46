//! Where a run's coins and its order of delivery come from: a generator, or every possibility in turn.

use crate::Result;
use crate::schedule::Random;
use rand::RngExt;

/// A source of fair choices.
pub(super) trait Chance {
    /// One of `0..options`.
    fn pick(&mut self, options: usize) -> usize;
}

impl Chance for Random {
    fn pick(&mut self, options: usize) -> usize {
        self.random_range(0..options)
    }
}

/// One path through the tree of choices.
#[derive(Default)]
struct Path {
    /// Each choice, and how many options it had.
    choices: Vec<(usize, usize)>,
    used: usize,
}

impl Chance for Path {
    fn pick(&mut self, options: usize) -> usize {
        if self.used == self.choices.len() {
            self.choices.push((0, options));
        }
        self.used += 1;
        self.choices[self.used - 1].0
    }
}

/// The result of `run` for every way its choices can fall, each with its chance. `None` if there
/// are more than `most` ways.
pub(super) fn every_way<T>(
    most: usize,
    mut run: impl FnMut(&mut dyn Chance) -> Result<T>,
) -> Result<Option<Vec<(T, f64)>>> {
    let mut path = Path::default();
    let mut results = Vec::new();
    while results.len() < most {
        path.used = 0;
        let result = run(&mut path)?;
        results.push((result, path.choices.iter().map(|&(_, options)| 1.0 / options as f64).product()));
        while path.choices.pop_if(|(choice, options)| *choice + 1 == *options).is_some() {}
        match path.choices.last_mut() {
            Some((choice, _)) => *choice += 1,
            None => return Ok(Some(results)),
        }
    }
    Ok(None)
}
