//! Checks that states with equal views behave alike.
//!
//! A *look* is what the hints say of one state: whether it is finished, its scene, and each
//! process's class. A *view* is a scene and its classes in sorted order.

use super::intern::Rows;
use super::search::Place;
use crate::View;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A scene, and then sorted classes.
pub(super) type ViewKey = SmallVec<[u64; 6]>;

pub(super) fn view_of(look: &[u64]) -> ViewKey {
    let mut view = ViewKey::from_slice(&look[1..]);
    view[1..].sort_unstable();
    view
}

/// A view, and the class of its visitor if the question is about a visit.
type Question = (ViewKey, Option<u64>);

/// What equal views must agree on.
#[derive(PartialEq, Eq)]
enum Answer {
    Finished(bool),
    Visit { moved: bool, scene: u64, visitor: u64, others: SmallVec<[(u64, u64); 4]> },
}

/// Something wrong with a view.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Flaw {
    pub(super) place: Place,
    /// The earlier place that it contradicts, if it takes two.
    pub(super) rival: Option<Place>,
    pub(super) what: &'static str,
}

/// All that has been seen of a view.
#[derive(Default)]
pub(super) struct Evidence {
    /// The two earliest different answers to each question.
    answers: FxHashMap<Question, SmallVec<[(Place, Answer); 1]>>,
    lone_flaw: Option<Flaw>,
    /// The number of starts with each view, and the first of them.
    pub(super) starts: FxHashMap<ViewKey, (u64, u64)>,
}

impl Evidence {
    pub(super) fn merge(&mut self, other: Self) {
        for (question, answers) in other.answers {
            answers.into_iter().for_each(|(place, answer)| self.record(question.clone(), answer, place));
        }
        other.lone_flaw.into_iter().for_each(|flaw| self.object(flaw.place, flaw.what));
        other.starts.into_iter().for_each(|(view, starts)| self.add_starts(view, starts));
    }

    /// The flaw with the shortest run.
    pub(super) fn flaw(&self) -> Option<Flaw> {
        let conflict = |answers: &SmallVec<[(Place, Answer); 1]>| {
            let [(rival, first), (place, second)] = &answers[..] else { return None };
            let what = match (first, second) {
                (Answer::Visit { moved, .. }, Answer::Visit { moved: other, .. }) if moved != other => {
                    "with equal views, a process of one class moves in one state and is idle in another"
                }
                (Answer::Visit { .. }, _) => {
                    "with equal views, visits by one class lead to different scenes or classes"
                }
                (Answer::Finished(_), _) => "of two states with equal views, only one is finished",
            };
            Some(Flaw { place: *place, rival: Some(*rival), what })
        };
        self.answers.values().filter_map(conflict).chain(self.lone_flaw).min()
    }

    fn record(&mut self, question: Question, answer: Answer, place: Place) {
        let answers = self.answers.entry(question).or_default();
        match answers.iter_mut().find(|known| known.1 == answer) {
            Some(known) => known.0 = known.0.min(place),
            None => answers.push((place, answer)),
        }
        answers.sort_by_key(|known| known.0);
        answers.truncate(2);
    }

    fn object(&mut self, place: Place, what: &'static str) {
        let flaw = Flaw { place, rival: None, what };
        self.lone_flaw = Some(self.lone_flaw.map_or(flaw, |old| old.min(flaw)));
    }

    fn add_starts(&mut self, view: ViewKey, (count, first): (u64, u64)) {
        let total = self.starts.entry(view).or_insert((0, first));
        *total = (total.0 + count, total.1.min(first));
    }
}

/// A visit whose consequences are already in the evidence, with a run of at most `steps`.
#[derive(Clone, Copy)]
struct Recorded {
    next: u32,
    moved: bool,
    steps: u32,
}

/// The looks that one thread has met.
pub(super) struct Looks {
    n: usize,
    kind: View,
    /// Where a state's look is written before it is numbered.
    pub(super) draft: Vec<u64>,
    looks: Rows<u64>,
    latest: u32,
    /// For each look, the number of starts that have it and the first of them.
    starts: Vec<(u64, u64)>,
    /// For each look, the least depth at which it is in the evidence.
    depths: Vec<u32>,
    /// For each look and process, the latest visit recorded. Nearly every visit repeats it.
    recorded: Vec<Recorded>,
    evidence: Evidence,
}

impl Looks {
    pub(super) fn new(n: usize, kind: View) -> Self {
        let width = if kind == View::None { 1 } else { n + 2 };
        let (draft, looks, evidence) = (vec![0; width], Rows::new(width), Evidence::default());
        Self { n, kind, draft, looks, latest: 0, starts: vec![], depths: vec![], recorded: vec![], evidence }
    }

    pub(super) fn bytes(&self) -> usize {
        self.looks.bytes()
            + size_of_val(&self.recorded[..])
            + self.evidence.answers.len() * (400 + 24 * self.n)
    }

    #[inline]
    pub(super) fn finished(&self, look: u32) -> bool {
        self.looks.row(look)[0] == 1
    }

    /// Numbers the look in `draft`, which is that of the state at `place`.
    #[inline]
    pub(super) fn intern_draft(&mut self, place: Place) -> u32 {
        if self.starts.is_empty() || !self.looks.is(self.latest, &self.draft) {
            self.latest = self.looks.find(&self.draft).unwrap_or_else(|| {
                self.starts.push((0, u64::MAX));
                self.depths.push(u32::MAX);
                self.recorded
                    .resize(self.starts.len() * self.n, Recorded { next: 0, moved: false, steps: u32::MAX });
                self.looks.push(&self.draft)
            });
        }
        if self.kind != View::None && place.steps < self.depths[self.latest as usize] {
            self.depths[self.latest as usize] = place.steps;
            self.evidence.record((view_of(&self.draft), None), Answer::Finished(self.draft[0] == 1), place);
        }
        self.latest
    }

    #[inline]
    pub(super) fn count_start(&mut self, look: u32, origin: u64) {
        let (count, first) = &mut self.starts[look as usize];
        (*count, *first) = (*count + 1, origin.min(*first));
    }

    /// Takes note of a visit by `who` that led from `look` to `next`.
    #[inline]
    pub(super) fn observe(&mut self, look: u32, who: usize, moved: bool, next: u32, place: Place) {
        let recorded = &mut self.recorded[look as usize * self.n + who];
        let is_news = (recorded.next, recorded.moved) != (next, moved) || place.steps < recorded.steps;
        if is_news && self.kind != View::None {
            *recorded = Recorded { next, moved, steps: place.steps };
            self.record_visit(look, who, moved, next, place);
        }
    }

    #[inline(never)]
    fn record_visit(&mut self, look: u32, who: usize, moved: bool, next: u32, place: Place) {
        let (before, after) = (self.looks.row(look), self.looks.row(next));
        let change = |process: usize| (before[2 + process], after[2 + process]);
        let mut others: SmallVec<_> = (0..self.n).filter(|&other| other != who).map(change).collect();
        others.sort_unstable();
        others.dedup();
        if self.kind == View::Local && others.iter().any(|(old, new)| old != new) {
            self.evidence
                .object(place, "the view is `View::Local`, but a visit changes another process's class");
        } else if others.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            self.evidence
                .object(place, "a visit sends two other processes of one class to different classes");
        }
        let (class, visitor) = change(who);
        let answer = Answer::Visit { moved, scene: after[1], visitor, others };
        self.evidence.record((view_of(before), Some(class)), answer, place);
    }

    pub(super) fn into_evidence(mut self) -> Evidence {
        if self.kind != View::None {
            for (look, &starts) in self.starts.iter().enumerate().filter(|(_, starts)| starts.0 > 0) {
                self.evidence.add_starts(view_of(self.looks.row(look as u32)), starts);
            }
        }
        self.evidence
    }
}
