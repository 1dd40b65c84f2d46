//! Narrows the bracket of a graph with no fair spin, segment by segment, until it closes or effort runs out.

use super::allowance::Allowance;
use super::bounds::{Bounds, Known};
use super::cuts::Cuts;
use super::evidence::Chain;
use super::phases::Gap;
use super::wheel::Wheel;
use crate::{Progress, Result};
use rayon::prelude::*;
use std::cmp::Reverse;

/// Searches take at most this fraction of the work: a search that is not over soon rarely ends.
const SEARCH_SHARE: u64 = 3;

/// The best run through each segment in turn, and the sum of the segments' ceilings.
pub(super) struct Bracket {
    pub(super) run: Chain,
    pub(super) upper: Option<u64>,
    pub(super) gaps: Vec<Gap>,
    /// Whether the ends differ only because the segments' longest runs cannot follow one another.
    pub(super) ill_fitting: bool,
}

/// Takes what it can from `known`, which holds segments at the same n and b, and adds its own.
pub(super) fn narrow(
    cuts: &Cuts,
    size: (usize, u64),
    known: &mut Vec<Known>,
    allowance: &mut Allowance,
) -> Result<Bracket> {
    let (pulse, first) = (allowance.pulse, |segment| Bounds::new(segment, size, known, allowance));
    let mut all = cuts.segments.par_iter().map(first).collect::<Result<Vec<_>>>()?;
    cuts.sequence.iter().for_each(|&index| all[index].repeats += 1);
    let show = |all: &mut [Bounds]| pulse.check().and_then(|()| Ends::of(cuts, all, pulse.progress));
    let mut ends = show(&mut all)?;
    let mut widest_first: Vec<usize> = (0..all.len()).filter(|&index| all[index].is_open()).collect();
    widest_first.sort_by_key(|&index| Reverse(all[index].gap()));
    for &index in &widest_first {
        let held = all.iter().map(Bounds::bytes).sum();
        // A ceiling that does not fit leaves the ends as they were.
        _ = allowance.lend(allowance.left(), held, |allowance| all[index].find_ceiling(allowance));
        ends = show(&mut all)?;
    }
    let mut left = allowance.left().min((allowance.budget.used + allowance.left()) / SEARCH_SHARE);
    while Some(ends.lower) != ends.upper {
        let held = all.iter().map(Bounds::bytes).sum();
        let mut open: Vec<&mut Bounds> = all.iter_mut().filter(|bounds| bounds.is_open()).collect();
        if open.is_empty() {
            break;
        }
        let share = Allowance { budget: allowance.budget.share(left, held, open.len()), pulse };
        let used = open.par_iter_mut().map(|bounds| bounds.search(share)).sum();
        (allowance.budget.used, left) = (allowance.budget.used + used, left.saturating_sub(used));
        ends = show(&mut all)?;
    }
    known.extend(widest_first.iter().filter_map(|&index| all[index].known()));
    let mut used = ends.run.clone();
    used.sort_unstable();
    used.dedup();
    let run = Chain {
        segments: cuts.segments.clone(),
        plays: used.iter().map(|&(index, stage)| (index, all[index].stages[stage].best.clone())).collect(),
        order: ends.run.iter().map(|link| used.partition_point(|other| other < link)).collect(),
    };
    let ill_fitting = Some(ends.lower) != ends.upper && all.iter().all(Bounds::is_solved);
    let mut done = 0;
    let gap = |&(index, stage): &(usize, usize)| {
        let (steps, upper) = (all[index].stages[stage].best.steps, all[index].stages[0].upper?);
        done += steps;
        (upper > steps).then(|| (done + 1 - steps..=done, upper - steps))
    };
    Ok(Bracket { gaps: ends.run.iter().filter_map(gap).collect(), run, upper: ends.upper, ill_fitting })
}

struct Ends {
    /// The distinct segment and its stage, for each segment of the longest run found.
    run: Vec<(usize, usize)>,
    lower: u64,
    upper: Option<u64>,
}

impl Ends {
    /// Chains the segments' best runs, each from the wheel that the last one left.
    fn of(cuts: &Cuts, all: &mut [Bounds], progress: &dyn Progress) -> Result<Self> {
        let mut wheel: Option<Wheel> = None;
        let link = |&index: &usize| {
            let stage = wheel.take().map_or(Ok(0), |wheel| all[index].stage_from(wheel, progress))?;
            wheel = Some(all[index].stages[stage].best.end.clone());
            Ok((index, stage))
        };
        let run = cuts.sequence.iter().map(link).collect::<Result<Vec<_>>>()?;
        let lower = run.iter().map(|&(index, stage)| all[index].stages[stage].best.steps).sum();
        let upper = all.iter().map(|bounds| Some(bounds.repeats * bounds.stages[0].upper?)).sum();
        if let Some(upper) = upper {
            progress.status(&format!("between {lower} and {upper}"));
        }
        Ok(Self { run, lower, upper })
    }
}
