//! A run under `uniform`, without its idle visits.
//!
//! While k of n processes listen, the next of them to visit is uniform among the k, and the other
//! visits before it are geometric in number: Poisson with a mean of (n − k)/k times an exponential.
//! Sums of exponentials are gamma and sums of Poissons are Poisson, so a whole stage needs one gamma
//! draw for each k and a single Poisson draw.

use super::runner::{Leg, Runner};
use super::watch::{End, Watch};
use crate::schedule::Random;
use crate::witness::Schedule;
use rand::RngExt;
use rand_distr::{Binomial, Exp1, Gamma, Poisson};

/// One listener's visit.
struct Call {
    who: usize,
    listening: usize,
    /// The steps left out before it.
    skipped: u64,
}

/// What it takes to put a run's idle visits back.
pub(super) struct Trace {
    calls: Vec<Call>,
    /// The calls whose skipped steps are known.
    settled: usize,
    /// Apart from the run's own generator, so that tracing does not change the run.
    random: Random,
}

pub(super) struct Uniform {
    n: usize,
    /// The visits of this stage, by the number of listeners.
    visits: Vec<u32>,
    /// The mean of the steps that those visits skipped.
    means: Vec<f64>,
}

impl Uniform {
    pub(super) fn new(n: usize) -> Self {
        Self { n, visits: vec![0; n + 1], means: vec![0.0; n + 1] }
    }

    /// Runs to the end, or to beyond `cap`. Returns the steps taken.
    pub(super) fn run(
        &mut self,
        runner: &mut dyn Runner,
        random: &mut Random,
        mut watch: Watch,
        cap: u64,
        mut trace: Option<&mut Trace>,
    ) -> (u64, End) {
        let mut steps = 0_u64;
        let mut end = watch.inspect(runner, Leg::default(), 0);
        while end.is_none() && steps < cap {
            let leg = match &mut trace {
                None => runner.draw(random, watch.budget(), &mut self.visits),
                Some(trace) => self.draw_singly(runner, random, watch.budget(), trace),
            };
            let ends_stage = watch.ends_stage(leg);
            end = watch.inspect(runner, leg, steps);
            if ends_stage || end.is_some() {
                let skipped = self.skipped(random);
                if let Some(trace) = &mut trace {
                    trace.settle(skipped, &self.means);
                }
                let run: u64 = self.visits.iter().map(|&visits| u64::from(visits)).sum();
                steps = steps.saturating_add(run + skipped);
                self.visits.fill(0);
            }
        }
        (steps, end.unwrap_or(End::Capped))
    }

    fn draw_singly(
        &mut self,
        runner: &mut dyn Runner,
        random: &mut Random,
        budget: u32,
        trace: &mut Trace,
    ) -> Leg {
        let mut leg = Leg::default();
        while leg.visits < budget && !runner.finished() && runner.listening() > 0 {
            let listening = runner.listening() as usize;
            let one = runner.draw(random, 1, &mut self.visits);
            trace.calls.push(Call { who: one.drawn, listening, skipped: 0 });
            leg = Leg { visits: leg.visits + 1, moved: leg.moved | one.moved, ..one };
        }
        leg
    }

    /// Draws the number of steps that this stage left out.
    fn skipped(&mut self, random: &mut Random) -> u64 {
        let mut total = 0.0;
        for (k, &visits) in self.visits[..self.n].iter().enumerate().filter(|(_, visits)| **visits > 0) {
            let gamma = Gamma::new(visits.into(), (self.n - k) as f64 / k as f64);
            self.means[k] = random.sample(gamma.expect("both parameters are positive"));
            total += self.means[k];
        }
        // The mean is refused only when it is 0.
        Poisson::new(total).map_or(0, |poisson| random.sample::<f64, _>(poisson) as u64)
    }
}

impl Trace {
    pub(super) fn new(random: Random) -> Self {
        Self { calls: Vec::new(), settled: 0, random }
    }

    /// Shares a stage's skipped steps among its calls, as they are distributed given the totals.
    fn settle(&mut self, mut skipped: u64, means: &[f64]) {
        let calls = &mut self.calls[self.settled..];
        let shares: Vec<f64> = calls.iter().map(|_| self.random.sample(Exp1)).collect();
        let mut sums = vec![0.0; means.len()];
        calls.iter().zip(&shares).for_each(|(call, share)| sums[call.listening] += share);
        let mut so_far = 0.0;
        let weigh = |(call, share): (&Call, &f64)| {
            let mean = means[call.listening] * share / sums[call.listening];
            so_far += mean;
            if mean > 0.0 { mean / so_far } else { 0.0 }
        };
        // Each call's chance of a step that no later call took. The first that can skip takes the rest.
        let chances: Vec<f64> = calls.iter().zip(&shares).map(weigh).collect();
        for (call, chance) in calls.iter_mut().zip(chances).rev() {
            call.skipped = self.random.sample(Binomial::new(skipped, chance).expect("it is a probability"));
            skipped -= call.skipped;
        }
        self.settled = self.calls.len();
    }

    /// The first `steps` steps of the run, for which `runner` must be back at its start.
    pub(super) fn schedule(mut self, runner: &mut dyn Runner, n: usize, steps: u64) -> Schedule {
        let (mut schedule, mut left) = (Schedule::default(), steps);
        for call in &self.calls {
            let skipped = call.skipped.min(left);
            let anybody = std::iter::repeat_with(|| self.random.random_range(0..n));
            anybody
                .filter(|&who| !runner.listens(who))
                .take(skipped as usize)
                .for_each(|who| schedule.push(who, 1));
            if skipped == left {
                break;
            }
            left -= skipped + 1;
            schedule.push(call.who, 1);
            runner.admit(call.who);
        }
        schedule
    }
}
