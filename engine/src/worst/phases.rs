//! Where the steps of the longest run go, and where the gap of a bracket lies.

use super::Finding;
use crate::system::{Instance, Machine, Pick};
use crate::witness::{Stretch, Watcher, replay_watched};
use crate::{Progress, Result};
use std::ops::RangeInclusive;

/// Some steps of a run, and by how much the ceiling of their segment is above their number.
pub(super) type Gap = (RangeInclusive<u64>, u64);

/// One phase of the run behind a lower end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Phase {
    /// Its name in the protocol.
    pub name: &'static str,
    /// The steps that the run spends in it.
    pub steps: u64,
    /// Its share of upper − lower, if there is an upper end. A segment's gap goes to the phase that
    /// has most of its steps.
    pub gap: Option<u64>,
    /// From the first step of the run that lies in such a segment, to the last.
    pub gap_steps: Option<RangeInclusive<u64>>,
}

/// Counts the steps of each phase within each gap.
struct Overlaps<'a> {
    gaps: &'a [Gap],
    next: usize,
    steps: Vec<Vec<u64>>,
}

impl Watcher for Overlaps<'_> {
    fn begin(&mut self, _: &dyn Machine) {}

    fn see(&mut self, Stretch { first, last, phase, .. }: Stretch, _: &[Pick], _: &dyn Machine) {
        // Segments end in moves, so no stretch lies in two.
        self.next += self.gaps[self.next..].iter().take_while(|gap| *gap.0.end() < first).count();
        if self.gaps.get(self.next).is_some_and(|gap| gap.0.contains(&first)) {
            self.steps[self.next][phase] += last + 1 - first;
        }
    }
}

impl Finding {
    /// Replays the longest run of a search for steps on `protocol`, and tells it by phase.
    pub fn phases(&self, protocol: &dyn Instance, progress: &dyn Progress) -> Result<Vec<Phase>> {
        let (witness, ends) = (self.witness()?, self.worst.lower().zip(self.worst.upper()));
        let width = ends.map_or(0, |(lower, upper)| upper - lower);
        // Some ways to a bracket know only the run as a whole.
        let whole = [(1..=witness.schedule.steps(), width)];
        let gaps =
            if self.gaps.iter().map(|gap| gap.1).sum::<u64>() == width { &self.gaps[..] } else { &whole };
        let gaps = if width == 0 { &[] } else { gaps };
        let mut overlaps =
            Overlaps { gaps, next: 0, steps: vec![vec![0; protocol.facts().phases.len()]; gaps.len()] };
        let range =
            gaps.first().zip(gaps.last()).map_or(0..=0, |(first, last)| *first.0.start()..=*last.0.end());
        let replayed = replay_watched(protocol, &witness, range, &mut [&mut overlaps], progress)?;
        let blank = |(name, steps)| Phase { name, steps, gap: ends.map(|_| 0), gap_steps: None };
        let mut phases: Vec<Phase> = replayed.phases.into_iter().map(blank).collect();
        for ((range, gap), steps) in gaps.iter().zip(overlaps.steps) {
            let phase = &mut phases[(0..steps.len()).max_by_key(|&phase| steps[phase]).unwrap_or(0)];
            phase.gap = phase.gap.map(|sum| sum + gap);
            phase.gap_steps = Some(*phase.gap_steps.as_ref().unwrap_or(range).start()..=*range.end());
        }
        Ok(phases)
    }
}
