//! Searching all starts: in one graph, or group by group on all threads, with the result of one thread.

use super::private::{Pool, Reached};
use super::{ENDINGS, Failure, Verdict, lasso, traps};
use crate::explore::{Explorer, Graph, Node};
use crate::reduce::explain;
use crate::system::{Facts, Gaps, Instance, Payloads, Reductions, Stop};
use crate::witness::Shows;
use crate::{Error, Limits, Progress, Result};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// Groups share one set of tables for about this much work. More would save few visits.
const BATCH_WORK: u64 = 1 << 17;
/// One graph of all starts is tried for this fraction of the work that the groups would take.
const ONE_GRAPH_SHARE: f64 = 32.0;
/// The most faulty inputs that are listed. All are counted.
const LISTED: usize = 100_000;

/// One search, with one choice of payloads.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub(super) protocol: &'a dyn Instance,
    pub(super) reductions: Reductions,
    /// The checks that are still undecided.
    pub(super) open: &'a [&'static str],
    pub(super) each_input: bool,
    pub(super) counts_memory: bool,
    pub(super) limits: Limits,
    pub(super) progress: &'a dyn Progress,
}

/// What a search found.
#[derive(Default)]
pub(super) struct Survey {
    pub(super) starts: u64,
    pub(super) states: u64,
    pub(super) gaps: Gaps,
    pub(super) has_coins: bool,
    /// `None` if they were not counted.
    pub(super) private: Option<Pool>,
    /// The limit that it met.
    pub(super) stopped: Option<String>,
    /// Whether payloads that were left out keep some check undecided.
    pub(super) needs_payloads: bool,
    needs_inputs: bool,
    /// Whether it gave up for want of payloads or inputs.
    is_abandoned: bool,
    work: u64,
    /// Each check that fails, with the number of steps to the fault.
    failures: BTreeMap<&'static str, (usize, Failure)>,
}

impl Survey {
    pub(super) fn is_complete(&self) -> bool {
        self.stopped.is_none() && !self.is_abandoned
    }

    /// What this search proves of a check. Reads add runs, so they spoil only a failure.
    pub(super) fn verdict(&self, facts: &Facts, name: &'static str) -> Verdict {
        let is_ending = ENDINGS.contains(&name);
        let is_unjudged = facts.violated(self.gaps.unjudged).any(|unjudged| unjudged == name);
        match self.failures.get(name) {
            _ if self.gaps.reads && is_ending && self.failures.contains_key(ENDINGS[0]) => Verdict::Undecided,
            Some(_) if self.gaps.reads => Verdict::Undecided,
            Some((_, failure)) => Verdict::Fails(Box::new(failure.clone())),
            None if self.is_complete() && !is_unjudged => Verdict::Holds,
            None => Verdict::Undecided,
        }
    }

    fn record(&mut self, name: &'static str, steps: usize, mut later: Failure) {
        let Some((fewest, failure)) = self.failures.get_mut(name) else {
            self.failures.insert(name, (steps, later));
            return;
        };
        failure.share += later.share;
        failure.vectors.extend(later.vectors.drain(..).take(LISTED - failure.vectors.len()));
        if steps < *fewest {
            (*fewest, failure.what, failure.witness) = (steps, later.what, later.witness);
        }
    }

    fn merge(&mut self, later: Self) {
        (self.starts, self.states) = (self.starts + later.starts, self.states + later.states);
        (self.work, self.stopped, self.is_abandoned) =
            (self.work + later.work, later.stopped, later.is_abandoned);
        self.gaps.reads |= later.gaps.reads;
        self.gaps.unjudged |= later.gaps.unjudged;
        self.has_coins |= later.has_coins;
        self.needs_payloads |= later.needs_payloads;
        self.private = self.private.take().zip(later.private).map(|(ours, theirs)| ours.join(theirs));
        later.failures.into_iter().for_each(|(name, (steps, failure))| self.record(name, steps, failure));
    }
}

impl Search<'_> {
    /// Searches the groups apart, unless their runs meet so soon that one graph is far less work.
    pub(super) fn run(&self) -> Result<Survey> {
        let (Facts { name, n, .. }, most) = (self.protocol.facts(), self.limits.states as f64);
        // If the groups cannot even be counted, the search meets the same obstacle and reports it.
        let groups = self.protocol.system(self.reductions).group_count().unwrap_or(1.0);
        if groups == 1.0 {
            return self.batch(None);
        }
        let middle = groups as u64 / 2;
        let mut probe =
            if groups <= most { self.batch(Some(middle..middle + 1))? } else { Survey::default() };
        let forecast = groups * (probe.states + probe.starts).max(1) as f64;
        let fits = probe.stopped.is_none() && groups <= most && forecast / 2.0 <= most;
        if probe.is_abandoned || (probe.needs_payloads && self.each_input) {
            return Ok(Survey { is_abandoned: true, ..probe });
        }
        if !self.counts_memory && probe.stopped.is_none() {
            let states = if fits { (forecast / ONE_GRAPH_SHARE) as u64 } else { self.limits.states };
            let whole = Search { limits: Limits { states, ..self.limits }, ..*self };
            let lazy = Search { reductions: Reductions { lazy_inputs: true, ..self.reductions }, ..whole };
            let survey = lazy.batch(None)?;
            let survey = if survey.needs_inputs { whole.batch(None)? } else { survey };
            // A lazy run to a deadlock has everybody's first visit, so it may not be the shortest.
            let hangs = ENDINGS.iter().any(|ending| survey.failures.contains_key(ending));
            if !fits || (survey.stopped.is_none() && !hangs) {
                probe.failures.retain(|name, _| !survey.failures.contains_key(name));
                let failures = probe.failures.into_iter().chain(survey.failures).collect();
                let gaps = Gaps { reads: survey.gaps.reads || probe.gaps.reads, ..survey.gaps };
                return Ok(Survey { failures, gaps, ..survey });
            }
        }
        if fits {
            return self.each_group(groups as u64, (BATCH_WORK / probe.work.max(1)).clamp(1, 1 << 12));
        }
        let size =
            |count: f64| if count < 1e15 { format!("about {count:.0}") } else { "over 10¹⁵".into() };
        probe.stopped.get_or_insert(format!(
            "`{name}` has {} different inputs at n = {n}, which would take {} states, and the limit is {most}. Use a \
             smaller -n or raise --max-states.",
            size(groups),
            size(forecast)
        ));
        Ok(probe)
    }

    fn each_group(&self, groups: u64, size: u64) -> Result<Survey> {
        let (Facts { name, n, .. }, threads) = (self.protocol.facts(), rayon::current_num_threads() as u64);
        let mut survey = Survey { private: self.counts_memory.then(Pool::default), ..Survey::default() };
        let mut batches = (0..groups).step_by(size as usize).map(|first| first..groups.min(first + size));
        let within = |survey: &Survey, parts: u64| {
            let held = survey.private.as_ref().map_or(0, Pool::bytes) as u64 >> 20;
            let (memory, states) = (self.limits.memory.saturating_sub(held) / parts, self.limits.states);
            let limits = Limits {
                memory,
                states: states.saturating_sub(survey.states + survey.starts),
                ..self.limits
            };
            Search { limits, ..*self }
        };
        self.progress.status(&format!("searching `{name}` at n = {n}"));
        while let wave @ [_, ..] = &batches.by_ref().take(4 * threads as usize).collect::<Vec<_>>()[..] {
            self.progress.advance(wave[0].start, groups);
            self.progress.proceed()?;
            let part = within(&survey, threads);
            let found: Vec<_> =
                wave.par_iter().with_max_len(1).map(|batch| part.batch(Some(batch.clone()))).collect();
            for (batch, found) in wave.iter().zip(found) {
                // It ran beside others, on a part of the memory and unaware of the room that they would leave.
                let alone = within(&survey, 1);
                let fitting =
                    found.ok().filter(|found| found.stopped.is_none() && found.work <= alone.limits.states);
                let found = fitting.map_or_else(|| alone.batch(Some(batch.clone())), Ok)?;
                if found.stopped.as_ref().is_some_and(|why| why.contains("--memory"))
                    && batch.end - batch.start > 1
                {
                    // Each group may still fit, on tables of its own.
                    for group in batch.clone() {
                        survey.merge(within(&survey, 1).batch(Some(group..group + 1))?);
                        if !survey.is_complete() {
                            break;
                        }
                    }
                } else {
                    survey.merge(found);
                }
                if let Some(why) = &mut survey.stopped {
                    let (limit, flag) = match why.contains("--max-states") {
                        true => (format!("{} states", self.limits.states), "--max-states"),
                        false => (format!("{} MiB", self.limits.memory), "--memory"),
                    };
                    if why.contains(flag) {
                        *why = format!(
                            "the search met the limit of {limit} after {} states, with {} of {groups} different inputs \
                             done. If the states are finite, use a smaller -n or raise {flag}.",
                            survey.states, batch.start
                        );
                    }
                }
                if !survey.is_complete() {
                    return Ok(survey);
                }
            }
        }
        self.progress.advance(groups, groups);
        Ok(survey)
    }

    /// Searches these groups in turn with one set of tables, or else all starts as one.
    fn batch(&self, groups: Option<Range<u64>>) -> Result<Survey> {
        let mut explorer = Explorer::new(self.protocol, self.reductions, self.limits, self.progress);
        explorer.keeps_states = true;
        let (mut survey, mut reached) = (Survey::default(), Reached::default());
        for group in groups.clone().unwrap_or(0..1) {
            let (graph, stop) =
                if groups.is_some() { explorer.explore_group(group) } else { explorer.explore(u64::MAX) };
            if let Some((Stop::Without(reductions), _)) = stop {
                drop((graph, explorer));
                return Search { reductions, ..*self }.batch(groups);
            }
            (survey.starts, survey.gaps) = (survey.starts + explorer.started, graph.gaps);
            survey.states += graph.node_count() as u64;
            survey.has_coins |= graph.has_coins();
            if let Some((stop, node)) = stop {
                self.halt(&mut survey, &graph, stop, node)?;
            } else if self.counts_memory {
                reached.follow(&explorer, &graph);
            }
            if !survey.is_abandoned {
                self.judge(&mut survey, &mut explorer, &graph)?;
            }
            if !survey.is_complete() {
                break;
            }
        }
        if self.counts_memory && survey.is_complete() {
            match reached.pool(explorer.system.as_ref()) {
                Ok(pool) => survey.private = Some(pool),
                Err(Stop::Failed(error, _)) => return Err(error),
                Err(_) => survey.needs_payloads = true,
            }
        }
        survey.needs_payloads |= survey.gaps.reads || survey.gaps.unjudged != 0;
        Ok(Survey { work: explorer.work, ..survey })
    }

    fn halt(&self, survey: &mut Survey, graph: &Graph, stop: Stop, node: Node) -> Result<()> {
        let needs_payloads = match stop {
            Stop::Payloads => self.reductions.payloads != Payloads::Kept,
            // What went wrong may lie on a run that is not real.
            Stop::Failed(Error::Misbehaved { .. }, _) => graph.gaps.reads,
            _ => false,
        };
        let needs_inputs = matches!(stop, Stop::Inputs) && self.reductions.lazy_inputs;
        if needs_payloads || needs_inputs {
            (survey.needs_payloads, survey.needs_inputs, survey.is_abandoned) =
                (needs_payloads, needs_inputs, true);
            return Ok(());
        }
        match explain(self.protocol, graph, stop, node) {
            Error::Limit(why) => survey.stopped = Some(why),
            error => return Err(error),
        }
        Ok(())
    }

    /// Records the open checks that fail in `graph`. A run is written out only if it is the shortest yet.
    fn judge(&self, survey: &mut Survey, explorer: &mut Explorer, graph: &Graph) -> Result<()> {
        let (protocol, facts) = (self.protocol, self.protocol.facts());
        let unmet = graph.forms.iter().fold(0, |unmet, form| unmet | form.unmet);
        let violations =
            facts.violated(unmet).filter(|name| self.open.contains(name)).map(|name| (name, None));
        let traps = ENDINGS.iter().any(|name| self.open.contains(name)).then(|| traps::find(explorer, graph));
        let hangs = ENDINGS.into_iter().zip(traps.iter().flatten()).filter(|(_, trap)| trap.is_some());
        for (name, trap) in violations.chain(hangs.map(|(name, trap)| (name, trap.as_ref()))) {
            let is_faulty = |node| match trap {
                Some(trap) => node == trap.home(),
                None => facts.violated(graph.form(node).unmet).any(|violated| violated == name),
            };
            let Some((path, _)) = graph.path_to(is_faulty) else { continue };
            let is_shortest = survey.failures.get(name).is_none_or(|known| path.moves.len() < known.0);
            let mut failure = match trap {
                _ if graph.gaps.reads || !is_shortest => Failure::new(String::new(), None),
                Some(trap) => lasso::failure(protocol, explorer, graph, &path, trap)?,
                None => {
                    let what = format!("`{name}` does not hold");
                    Failure::new(
                        what.clone(),
                        Some(graph.witness(protocol, &path, None, Shows::Prefix(what))?),
                    )
                }
            };
            if self.each_input {
                failure.share = graph.origins.iter().map(|origin| origin.weight).sum();
                failure
                    .vectors
                    .push(explorer.system.entrance().inputs.concat().iter().map(|pick| pick.way).collect());
            }
            survey.record(name, path.moves.len(), failure);
        }
        Ok(())
    }
}
