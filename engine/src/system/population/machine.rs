//! One real run of a population, agent by agent.

use super::Agents;
use super::meetings::{Counts, Meetings, Pair};
use crate::system::{Instance, Machine, Measure, Starter};
use crate::{Limits, Result};
use conclave_model::host::{Chooser, Fork};
use conclave_model::{Census, Population, Protocol, Step};
use std::cell::RefCell;

/// The most states that `show` lists.
const SHOWN: usize = 12;

pub(super) struct Running<'a, P: Population> {
    instance: &'a Agents<P>,
    /// The number of each agent's state.
    agents: Vec<u32>,
    /// The meetings serve only to tell whether the census is silent.
    census: RefCell<(Counts, Meetings<'a, P>)>,
    changed: bool,
    counts: Vec<u64>,
    mark: Vec<(u32, u64)>,
}

impl<'a, P: Population> Running<'a, P> {
    pub(super) fn new(instance: &'a Agents<P>, starter: &mut Starter) -> Result<Self> {
        instance.check_agents()?;
        let (facts, mut meetings) =
            (instance.facts(), Meetings::unreduced(instance, Measure::Steps, Limits::DEFAULT));
        let census = meetings.number(&instance.real_census(starter)?);
        let agents = census.iter().flat_map(|&(state, count)| (0..count).map(move |_| state)).collect();
        let (census, counts) = (RefCell::new((Counts::of(&census), meetings)), vec![0; facts.counters.len()]);
        Ok(Self { instance, agents, census, changed: false, counts, mark: Vec::new() })
    }

    fn productive(&self) -> Result<Option<Pair>> {
        let (counts, meetings) = &mut *self.census.borrow_mut();
        counts.productive(meetings).map_err(|stop| self.instance.error(stop))
    }

    fn view<T>(&self, look: impl FnOnce(&Census<P::Local>) -> T) -> T {
        let (counts, meetings) = &*self.census.borrow();
        counts.view(meetings.table.locals.all(), look)
    }

    fn sorted(&self) -> Vec<(u32, u64)> {
        let counts = &self.census.borrow().0;
        let mut sorted: Vec<_> = counts.present.iter().map(|&state| (state, counts.get(state))).collect();
        sorted.sort_unstable();
        sorted
    }
}

impl<P: Population> Machine for Running<'_, P> {
    fn act(&mut self, initiator: usize, chooser: &mut Chooser) -> Result<()> {
        let (facts, (counts, meetings)) = (self.instance.facts(), self.census.get_mut());
        let other = chooser(Fork::Draw(facts.n as u32 - 1)) as usize;
        let (agents, states) =
            ([initiator, other + usize::from(other >= initiator)], &mut meetings.table.locals);
        let [mut first, mut second] = agents.map(|agent| states.all()[self.agents[agent] as usize].clone());
        let step = &mut Step::new(chooser, &facts.counters, &mut self.counts);
        facts.call("meet", || self.instance.meeting.protocol.visit(&mut first, &mut second, step))?;
        self.changed = false;
        for (agent, local) in agents.into_iter().zip([first, second]) {
            if local != states.all()[self.agents[agent] as usize] {
                counts.remove(self.agents[agent], 1);
                (self.agents[agent], self.changed) = (states.number(&local), true);
                counts.add(self.agents[agent], 1);
                counts.tidy();
            }
        }
        Ok(())
    }

    fn changed(&mut self) -> bool {
        self.changed
    }

    fn finished(&self) -> Result<bool> {
        match self
            .view(|census| self.instance.is_settled(false, census))
            .map_err(|stop| self.instance.error(stop))?
        {
            Some(is_settled) => Ok(is_settled),
            None => Ok(self.productive()?.is_none()),
        }
    }

    fn unmet(&self, finished: bool) -> Result<u64> {
        self.view(|census| self.instance.unmet(false, census, finished, &mut 0))
    }

    fn counts(&self) -> &[u64] {
        &self.counts
    }

    fn phase(&self) -> Result<usize> {
        Ok(0)
    }

    fn mover(&self) -> Result<Option<usize>> {
        Ok(self.productive()?.and_then(|pair| self.agents.iter().position(|&state| state == pair[0])))
    }

    fn mark(&mut self) {
        self.mark = self.sorted();
    }

    fn is_at_mark(&self) -> bool {
        self.mark == self.sorted()
    }

    fn census(&self) -> Vec<(String, u64)> {
        let (counts, meetings) = &*self.census.borrow();
        counts.named(meetings.table.locals.all())
    }

    fn show(&self) -> String {
        let mut census = self.census();
        census.sort_unstable();
        let shown: Vec<_> =
            census.iter().take(SHOWN).map(|(name, count)| format!("{name}: {count}")).collect();
        shown.join(", ") + if census.len() > SHOWN { ", …" } else { "" }
    }

    fn memory(&self, who: usize) -> String {
        format!("{:?}", self.census.borrow().1.table.locals.all()[self.agents[who] as usize])
    }
}
