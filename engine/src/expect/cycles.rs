//! Solves one component of several states.
//!
//! Its end components go first, since a scheduler that stays in one never leaves. After that the
//! equations have one solution, which policy iteration proposes and a proof brackets.

use super::ends::{NONE, Shape};
use super::equations::{Choice, Equations, Place, ROUNDING, TINY};
use super::linear::{self, Effort, too_hard};
use super::optimum::optimise;
use super::process::{Edge, Goal};
use super::proof::Proof;
use super::solver::{Halt, Solver, add_errors, overflow};
use crate::components::Component;
use crate::{Error, Limits, Result};

/// An error of this many roundings is not worth a second system of equations: about 10⁻¹¹.
const CLOSE_ENOUGH: u64 = 1 << 16;
/// An error that leaves little room for other components: about 10⁻⁸.
const WIDE: u64 = 1 << 26;
/// The multiplications that a unit of [`Limits::work`] stands for.
const WORK_A_UNIT: u64 = 30;
/// From this mean on, the differences between states are lost in rounding.
const HUGE: f64 = 1e12;

/// The equations of some groups of states, and what they need to know of the states outside.
struct System {
    equations: Equations,
    inherited: u32,
    /// The least and the largest value at which a run may leave.
    exits: (f64, f64),
}

impl Solver<'_> {
    pub(super) fn solve_cycles(&mut self, component: &Component) -> Result<(), Halt> {
        let (members, goal) = (component.members, self.process.goal);
        self.progress.proceed()?;
        if members.len() > 1 << 12 {
            self.progress.status(&format!("solving {} states that lie on cycles", members.len()));
        }
        let system = self.system(members.chunks(1), |state| component.place(state), |_| true, 0)?;
        let equations = &system.equations;
        let leaves = equations.choices.iter().any(|choice| choice.exit > 0.0);
        if goal == Goal::Random && !leaves {
            return self.found_endless(members);
        }
        if equations.choices.iter().all(Choice::is_free) {
            members.iter().for_each(|&state| self.solved.means[state as usize] = 0.0);
            if goal != Goal::Random {
                self.choose(equations, &Shape::new(equations).escape(&[]));
            }
            return Ok(());
        }
        let is_chain = equations.choices.len() == members.len();
        if is_chain && leaves && !equations.choices.iter().any(|choice| choice.endless) {
            let mut policy: Vec<u32> = (0..members.len() as u32).collect();
            self.settle(&system, members.chunks(1), &mut policy, 0)?;
            return Ok(self.find_variances(equations, component, &policy)?);
        }
        if goal == Goal::Most { self.maximise(component, &system) } else { self.minimise(component, &system) }
    }

    /// An end component that costs makes the mean infinite. In any other, the scheduler gets anywhere for
    /// nothing, so it is one state with all the choices that may leave it.
    fn maximise(&mut self, component: &Component, system: &System) -> Result<(), Halt> {
        let (members, shape) = (component.members, Shape::new(&system.equations));
        let mut inner = shape.allow(|choice| choice.exit == 0.0);
        let ends = shape.end_components(&mut inner);
        if let Some(places) = shape.costly(&inner, &ends) {
            return self.found_endless(&places.iter().map(|&place| members[place]).collect::<Vec<_>>());
        }
        if !inner.contains(&true) {
            return Ok(self.settle(system, members.chunks(1), &mut shape.escape(&[]), 0)?);
        }
        let place = |state: u32| component.place(state).map(|place| place as usize);
        let key = |state: &u32| place(*state).map(|at| if ends[at] == NONE { at as u32 } else { ends[at] });
        let (mut sorted, mut group_of) = (members.to_vec(), vec![0; members.len()]);
        sorted.sort_by_key(key);
        let groups = sorted.chunk_by(|a, b| key(a) == key(b));
        for (group, number) in groups.clone().zip(0..) {
            group.iter().filter_map(|&state| place(state)).for_each(|at| group_of[at] = number);
        }
        let (held, group_of) = (system.equations.bytes(), |state| place(state).map(|at| group_of[at]));
        let merged = self.system(groups.clone(), group_of, |choice| !choice.stays(), held)?;
        let mut best = Shape::new(&merged.equations).escape(&[]);
        self.settle(&merged, groups, &mut best, held)?;
        // The other states of an end component make for the one that has its best way out.
        let mut policy = vec![NONE; members.len()];
        for (state, index) in best.iter().map(|&choice| merged.equations.choices[choice as usize].source) {
            place(state).into_iter().for_each(|at| policy[at] = system.equations.of(at).start as u32 + index);
        }
        shape.attract(&inner, &mut policy);
        self.choose(&system.equations, &policy);
        Ok(())
    }

    /// Where the scheduler can avoid all cost, the mean is 0. Where it cannot surely get there or leave,
    /// the mean is infinite. Among the rest, staying for ever costs without end, so it never does.
    fn minimise(&mut self, component: &Component, system: &System) -> Result<(), Halt> {
        let (members, shape) = (component.members, Shape::new(&system.equations));
        let mut free = shape.allow(Choice::is_free);
        shape.prune(&mut free);
        let mut idle = shape.first(|choice| free[choice] && system.equations.choices[choice].exit > 0.0);
        shape.attract(&free, &mut idle);
        idle.iter_mut().zip(shape.first(|choice| free[choice])).for_each(|(idle, any)| {
            *idle = if *idle == NONE { any } else { *idle };
        });
        let mut policy = shape.escape(&idle);
        self.choose(&system.equations, &policy);
        let (mut rest, mut numbers) = (Vec::new(), vec![None; members.len()]);
        for (at, &state) in members.iter().enumerate() {
            match (idle[at], policy[at]) {
                (_, NONE) => self.solved.means[state as usize] = f64::INFINITY,
                (NONE, _) => (numbers[at], _) = (Some(rest.len() as u32), rest.push(state)),
                _ => self.solved.means[state as usize] = 0.0,
            }
        }
        if policy.contains(&NONE) {
            let means = &self.solved.means;
            let mut inner =
                shape.allow(|choice| choice.exit == 0.0 && means[choice.source.0 as usize].is_infinite());
            let ends = shape.end_components(&mut inner);
            let places = shape.costly(&inner, &ends).unwrap_or_default();
            self.found_endless(&places.iter().map(|&place| members[place]).collect::<Vec<_>>())?;
        }
        if rest.len() == members.len() && !system.equations.choices.iter().any(|choice| choice.endless) {
            self.settle(system, members.chunks(1), &mut policy, 0)?;
        } else if !rest.is_empty() {
            let (held, number) =
                (system.equations.bytes(), |state| numbers[component.place(state)? as usize]);
            let rest_system = self.system(rest.chunks(1), number, |choice| !choice.endless, held)?;
            self.settle(
                &rest_system,
                rest.chunks(1),
                &mut Shape::new(&rest_system.equations).escape(&[]),
                held,
            )?;
        }
        Ok(())
    }

    fn system<'a>(
        &self,
        groups: impl Iterator<Item = &'a [u32]> + Clone,
        group_of: impl Fn(u32) -> Option<u32>,
        keep: impl Fn(&Choice) -> bool,
        held: usize,
    ) -> Result<System> {
        let (means, mut inherited, mut exits) = (&self.solved.means, 0, (f64::MAX, 0.0_f64));
        let see = |edges: &[Edge]| {
            for edge in edges.iter().filter(|edge| group_of(edge.target).is_none()) {
                let value = means[edge.target as usize].max(TINY);
                (inherited, exits) = (
                    self.errors[edge.target as usize].max(inherited),
                    (exits.0.min(value), exits.1.max(value)),
                );
            }
        };
        let locate =
            |state| group_of(state).map_or_else(|| Place::Outside(means[state as usize]), Place::Inside);
        // Half of the memory is for solving them.
        let bytes = self.limits.1.saturating_sub(held) / 2;
        let equations = Equations::new(self.process, groups.clone(), see, locate, keep, bytes);
        Ok(System { equations: equations.ok_or_else(|| too_hard(groups.count()))?, inherited, exits })
    }

    fn effort(&self, held: usize) -> Effort<'_> {
        let work = self.limits.0.work.max(Limits::DEFAULT.work).saturating_mul(WORK_A_UNIT);
        Effort { work, bytes: self.limits.1.saturating_sub(held), eliminates: false, progress: self.progress }
    }

    fn choose(&mut self, equations: &Equations, policy: &[u32]) {
        for (state, index) in policy.iter().filter_map(|&at| Some(equations.choices.get(at as usize)?.source))
        {
            self.solved.choices.get_mut(state as usize).into_iter().for_each(|choice| *choice = index);
        }
    }

    /// Finds the values of `groups`, from a policy under which runs surely leave.
    fn settle<'a>(
        &mut self,
        system: &System,
        groups: impl Iterator<Item = &'a [u32]>,
        policy: &mut [u32],
        held: usize,
    ) -> Result<()> {
        let (System { equations, inherited, exits: (least, most) }, held) =
            (system, held + system.equations.bytes());
        let spread = ((most - least) / least / ROUNDING).ceil() as u64;
        let (values, error) = if spread < CLOSE_ENOUGH && !equations.choices.iter().any(|choice| choice.costs)
        {
            (vec![*least; equations.len()], spread)
        } else {
            self.bracket(equations, policy, self.effort(held))?
        };
        if !values.iter().all(|&value| value > 0.0 && value.is_finite()) {
            return Err(overflow());
        }
        self.choose(equations, policy);
        for (group, value) in groups.zip(values) {
            self.largest = self.largest.max(value);
            for &state in group {
                (self.solved.means[state as usize], self.errors[state as usize]) =
                    (value, add_errors(*inherited, error));
            }
        }
        Ok(())
    }

    /// The values, and the least error that can be proved of them.
    fn bracket(&self, equations: &Equations, policy: &mut [u32], effort: Effort) -> Result<(Vec<f64>, u64)> {
        let constants: Vec<f64> = equations.choices.iter().map(|choice| choice.constant).collect();
        let found = optimise(equations, &constants, self.sign(), policy, &effort)?;
        // With no choice to prove best, the bound of elimination holds, however rarely runs leave.
        let is_plain =
            |choice: &Choice| choice.doubt == 0.0 && (choice.is_free() || choice.constant.is_normal());
        let is_chain = constants.len() == equations.len() && equations.choices.iter().all(is_plain);
        let entries = 4 * (self.roundings + equations.degree as u64 + 2) * equations.len() as u64;
        let mut error = if is_chain { found.roundings.saturating_add(entries) } else { u64::MAX };
        let proof = Proof::new(equations, (&found.values, policy), self.sign(), self.roundings, self.largest);
        error = error.min(proof.by_scaling());
        if error > CLOSE_ENOUGH && (error > WIDE || equations.choices.iter().any(|choice| !choice.costs)) {
            error = error.min(proof.by_solving(&effort)?);
        }
        if error > WIDE && is_chain && found.roundings == u64::MAX {
            match linear::evaluate(equations, policy, &constants, &Effort { eliminates: true, ..effort }) {
                Ok(direct) if direct.roundings.saturating_add(entries) < error => {
                    return Ok((direct.values, direct.roundings + entries));
                }
                Ok(_) | Err(Error::Limit(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok((found.values, error))
    }

    fn find_variances(&mut self, equations: &Equations, component: &Component, policy: &[u32]) -> Result<()> {
        if self.variances.is_empty() {
            return Ok(());
        }
        let (members, means) = (component.members, &self.solved.means);
        // Huge means solve for the mean square, whose equations have no differences.
        let is_huge = members.iter().any(|&state| means[state as usize] > HUGE);
        let mut constants = Vec::with_capacity(members.len());
        for &state in members {
            self.process.load(state, &mut self.loaded);
            constants.push(self.spread(state, &self.loaded.edges, |cost, target| {
                match means[target as usize] {
                    mean if !is_huge => (cost + (mean - means[state as usize])).powi(2),
                    mean if component.place(target).is_some() => cost * (cost + 2.0 * mean),
                    mean => (cost + mean).powi(2),
                }
            }));
        }
        let found = match constants.iter().all(|constant| constant.is_finite()) {
            true => linear::evaluate(equations, policy, &constants, &self.effort(equations.bytes()))?.values,
            false => vec![f64::INFINITY; members.len()],
        };
        for (&state, value) in members.iter().zip(found) {
            let square = if is_huge { means[state as usize].powi(2) } else { 0.0 };
            self.variances[state as usize] = (value - square).abs();
        }
        Ok(())
    }
}
