//! Narrows the bracket of an acyclic graph, segment by segment, until it closes or effort runs out.

use super::adversary::Play;
use super::budget::Budget;
use super::part::{Part, Worked};
use super::segment::Cuts;
use super::wheel::Wheel;
use crate::Progress;
use rayon::prelude::*;
use std::cmp::Reverse;

/// Searches take at most this fraction of the work: a search that is not over soon rarely ends.
const SEARCH_SHARE: u64 = 3;

/// The best run through each segment in turn, and the sum of the segments' ceilings.
pub(super) struct Bracket {
    /// The distinct plays, each with its segment.
    pub(super) plays: Vec<(usize, Play)>,
    /// Indexes into `plays`, in the order of the run.
    pub(super) run: Vec<usize>,
    pub(super) upper: u64,
    /// Whether the ends differ only because the segments' longest runs cannot follow one another.
    pub(super) ill_fitting: bool,
}

/// Takes what it can from `worked`, which holds segments at the same n and b, and adds its own.
pub(super) fn narrow(
    cuts: &Cuts,
    n: usize,
    b: u64,
    worked: &mut Vec<Worked>,
    budget: &mut Budget,
    progress: &dyn Progress,
) -> Bracket {
    let mut parts: Vec<Part> =
        cuts.segments.par_iter().map(|segment| Part::new(segment, n, b, worked)).collect();
    cuts.sequence.iter().for_each(|&index| parts[index].repeats += 1);
    let show = |parts: &mut [Part]| {
        let ends = Ends::of(cuts, parts);
        progress.status(&format!("between {} and {}", ends.lower, ends.upper));
        ends
    };
    let mut ends = show(&mut parts);
    let mut widest_first: Vec<usize> = (0..parts.len()).filter(|&index| parts[index].is_open()).collect();
    widest_first.sort_by_key(|&index| Reverse(parts[index].gap()));
    for &index in &widest_first {
        let held = parts.iter().map(Part::bytes).sum();
        budget.lend(budget.left(), held, |budget| parts[index].find_ceiling(budget));
        ends = show(&mut parts);
    }
    let mut left = budget.left().min((budget.used + budget.left()) / SEARCH_SHARE);
    while ends.lower < ends.upper {
        let held = parts.iter().map(Part::bytes).sum();
        let mut open: Vec<&mut Part> = parts.iter_mut().filter(|part| part.is_open()).collect();
        if open.is_empty() {
            break;
        }
        let share = budget.share(left, held, open.len());
        let used = open.par_iter_mut().map(|part| part.search(share)).sum();
        (budget.used, left) = (budget.used + used, left.saturating_sub(used));
        ends = show(&mut parts);
    }
    worked.extend(widest_first.iter().filter_map(|&index| parts[index].worked()));
    gather(&parts, &ends)
}

struct Ends {
    /// The part and the stage of each segment in the longest run found.
    run: Vec<(usize, usize)>,
    lower: u64,
    upper: u64,
}

impl Ends {
    /// Chains the segments' best runs, each from the wheel that the last one left.
    fn of(cuts: &Cuts, parts: &mut [Part]) -> Self {
        let mut wheel: Option<Wheel> = None;
        let link = |&index: &usize| {
            let stage = wheel.take().map_or(0, |wheel| parts[index].stage_from(wheel));
            wheel = Some(parts[index].stages[stage].best.end.clone());
            (index, stage)
        };
        let run: Vec<_> = cuts.sequence.iter().map(link).collect();
        let lower = run.iter().map(|&(part, stage)| parts[part].stages[stage].best.steps).sum();
        Self { run, lower, upper: parts.iter().map(|part| part.repeats * part.stages[0].upper).sum() }
    }
}

fn gather(parts: &[Part], ends: &Ends) -> Bracket {
    let mut used = ends.run.clone();
    used.sort_unstable();
    used.dedup();
    Bracket {
        plays: used.iter().map(|&(part, stage)| (part, parts[part].stages[stage].best.clone())).collect(),
        run: ends.run.iter().map(|link| used.partition_point(|other| other < link)).collect(),
        upper: ends.upper,
        ill_fitting: ends.lower < ends.upper && parts.iter().all(Part::is_solved),
    }
}
