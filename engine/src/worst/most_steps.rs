//! The most steps under a b-bounded scheduler.

use super::longest::{Longest, acyclic, cyclic};
use super::part::Worked;
use super::rotation::rotation;
use super::segment::Cuts;
use super::subject::{Subject, blank_witness};
use super::{Effort, Finding};
use crate::figures::Worst;
use crate::graph::{Graphed, seeded_start};
use crate::schedule::check_bound;
use crate::{Error, Progress, Result, Sizes};

/// t_b: the longest run of `family` among `n` processes, over all starts and b-bounded schedules.
///
/// A deadlock, a b-bounded livelock or a wrong outcome in the longest run is [`Error::Misbehaved`].
pub fn steps(
    family: &dyn Sizes<dyn Graphed>,
    n: usize,
    b: u64,
    effort: &Effort,
    progress: &dyn Progress,
) -> Result<Finding> {
    Comparison::new(n, b, *effort).steps(family, progress)
}

/// Worst cases of several protocols at one point. A phase that they share is worked on only once.
pub struct Comparison {
    n: usize,
    b: u64,
    effort: Effort,
    worked: Vec<Worked>,
}

impl Comparison {
    /// Each protocol gets `effort` for the phases that are new.
    pub fn new(n: usize, b: u64, effort: Effort) -> Self {
        Self { n, b, effort, worked: Vec::new() }
    }

    /// [`steps`] for one more protocol.
    pub fn steps(&mut self, family: &dyn Sizes<dyn Graphed>, progress: &dyn Progress) -> Result<Finding> {
        check_bound(self.n, self.b)?;
        Groundwork::new(family, self.n, self.effort, progress)?.steps_with(self.b, &mut self.worked, progress)
    }
}

/// All that the worst cases of one protocol at one n share, whatever b is.
pub struct Groundwork {
    name: &'static str,
    n: usize,
    effort: Effort,
    route: Route,
}

enum Route {
    Finished(Subject),
    Acyclic(Subject, Cuts),
    Cyclic(Subject),
    /// The graph does not fit, for this reason.
    NoGraph(Box<dyn Graphed>, String),
}

impl Groundwork {
    /// Builds the event graph, checks it and cuts it.
    pub fn new(
        family: &dyn Sizes<dyn Graphed>,
        n: usize,
        effort: Effort,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let route = match Subject::new(family, n, &effort, progress) {
            Err(Error::Limit(limit)) => Route::NoGraph(family.member(n)?, limit),
            Err(error) => return Err(error),
            Ok(subject) => {
                let graph = &subject.graph;
                if graph.origins.iter().all(|origin| graph.form(origin.node).finished) {
                    Route::Finished(subject)
                } else if let Some(cuts) = graph.topological_order().map(|order| Cuts::new(graph, order)) {
                    Route::Acyclic(subject, cuts)
                } else {
                    Route::Cyclic(subject)
                }
            }
        };
        Ok(Self { name: family.name(), n, effort, route })
    }

    /// Whether it is that of this protocol, size and effort.
    pub fn is_for(&self, name: &str, n: usize, effort: Effort) -> bool {
        (self.name, self.n, self.effort) == (name, n, effort)
    }

    /// [`steps`] at one b.
    pub fn steps(&self, b: u64, progress: &dyn Progress) -> Result<Finding> {
        check_bound(self.n, b)?;
        self.steps_with(b, &mut Vec::new(), progress)
    }

    fn steps_with(&self, b: u64, worked: &mut Vec<Worked>, progress: &dyn Progress) -> Result<Finding> {
        let budget = &mut self.effort.budget();
        match &self.route {
            Route::Finished(subject) => Longest::empty().into_finding(subject, b),
            Route::Acyclic(subject, cuts) => {
                acyclic(subject, cuts, b, worked, budget, progress).into_finding(subject, b)
            }
            Route::Cyclic(subject) => {
                progress.status("searching a graph with cycles");
                cyclic(subject, b, budget)?.into_finding(subject, b)
            }
            Route::NoGraph(protocol, limit) => {
                let blank =
                    blank_witness(self.name, Some(b), seeded_start(protocol.start_values(), self.n, 0));
                let witness = rotation(protocol.as_ref(), blank, b)?;
                let worst = Worst::between(witness.schedule.steps(), None);
                let witness = Box::new(move || witness.clone());
                Ok(Finding { worst, viewed: false, limit: Some(limit.clone()), witness: Some(witness) })
            }
        }
    }
}
