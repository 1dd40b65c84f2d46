//! A run under `uniform`, without the visits of those who are asleep.
//!
//! While k of n processes are awake, the next of them to visit is uniform among the k, and the other
//! visits before it are geometric in number: Poisson with a mean of (n − k)/k times an exponential.
//! Sums of exponentials are gamma and sums of Poissons are Poisson, so a whole stage needs one gamma
//! draw for each k and a single Poisson draw.

use super::classes::Classes;
use super::escort::Escort;
use super::plain::stride;
use crate::Result;
use crate::schedule::{Random, branch_off};
use crate::system::{Tape, Trial};
use rand::RngExt;
use rand_distr::{Binomial, Exp1, Gamma, Poisson};

/// Up to this many exponentials are drawn sooner than one gamma variate.
const FEW: u64 = 4;

/// The visits of a stage that were drawn among the same number of processes.
struct Share {
    awake: usize,
    visits: u64,
    /// The mean of the steps that they skipped, and that of the stage's earlier shares with it.
    mean: f64,
    mean_so_far: f64,
}

pub(super) struct Waits {
    n: usize,
    /// The visits of this stage, by the number of processes awake.
    visits: Vec<u64>,
    shares: Vec<Share>,
    /// For each stage of the last run, where its shares end and the steps that it skipped.
    stages: Vec<(usize, u64)>,
}

impl Waits {
    pub(super) fn new(n: usize) -> Self {
        Self { n, visits: vec![0; n + 1], shares: Vec::new(), stages: Vec::new() }
    }

    /// Runs to the end, or to `cap` or beyond. Gives the steps, and the visits that were made.
    pub(super) fn run(
        &mut self,
        classes: &mut impl Classes,
        escort: &mut Escort,
        trial: &mut Trial,
        (cap, random): (u64, &mut Random),
    ) -> Result<(u64, u64)> {
        self.shares.clear();
        self.stages.clear();
        let (mut steps, mut visits) = (0_u64, 0);
        while escort.allows(classes) && steps < cap {
            // Stages grow, so that few are kept.
            let (size, mut made) = ((visits / 4).max(16 * self.n as u64).max(1 << 14).min(cap - steps), 0);
            while escort.allows(classes) && made < size {
                if made > 0 || visits > 0 {
                    (trial.report)(steps + made).inspect_err(|_| self.visits.fill(0))?;
                }
                let most = (size - made).min(stride(self.n));
                if escort.machine.is_none() {
                    made += classes.leap(&mut trial.random, &mut self.visits, most);
                    continue;
                }
                for _ in 0..most {
                    if escort.allows(classes) {
                        self.visits[classes.awake().members as usize] += 1;
                        visit(classes, escort, trial)?;
                        made += 1;
                    }
                }
            }
            visits += made;
            steps = steps.saturating_add(made).saturating_add(self.close_stage(random));
        }
        Ok((steps, visits))
    }

    /// Draws the number of steps that this stage left out.
    fn close_stage(&mut self, random: &mut Random) -> u64 {
        let mut mean_so_far = 0.0;
        for (awake, visits) in self.visits.iter_mut().enumerate().filter(|(_, visits)| **visits > 0) {
            let visits = std::mem::take(visits);
            let sum: f64 = match visits {
                _ if awake == self.n => 0.0,
                ..=FEW => (0..visits).map(|_| random.sample::<f64, _>(Exp1)).sum(),
                _ => random.sample(Gamma::new(visits as f64, 1.0).expect("both parameters are positive")),
            };
            let mean = sum * (self.n - awake) as f64 / awake as f64;
            mean_so_far += mean;
            self.shares.push(Share { awake, visits, mean, mean_so_far });
        }
        // The mean is refused only when it is 0.
        let skipped = Poisson::new(mean_so_far).map_or(0, |poisson| random.sample::<f64, _>(poisson) as u64);
        self.stages.push((self.shares.len(), skipped));
        skipped
    }

    /// Makes the last run again up to `cap`, with the skipped steps put back as they are distributed given
    /// their totals. Gives the steps.
    pub(super) fn spell(
        &self,
        classes: &mut impl Classes,
        escort: &mut Escort,
        trial: &mut Trial,
        (cap, random): (u64, &mut Random),
    ) -> Result<u64> {
        let (mut steps, mut from, mut left) = (0, 0, vec![(0, 0); self.n + 1]);
        let mut idlers = branch_off(random);
        for &(to, mut skipped) in &self.stages {
            let mut visits = 0;
            for share in self.shares[std::mem::replace(&mut from, to)..to].iter().rev() {
                let chance = if share.mean > 0.0 { share.mean / share.mean_so_far } else { 0.0 };
                let own = random.sample(Binomial::new(skipped, chance).expect("it is a probability"));
                (left[share.awake], skipped, visits) =
                    ((own, share.visits), skipped - own, visits + share.visits);
            }
            while visits > 0 && steps < cap && escort.allows(classes) {
                let (idle, made @ 1..) = &mut left[classes.awake().members as usize] else {
                    return Err(escort.facts.error("visit", Tape::two_results()));
                };
                // Given their sum, every way to share the skipped steps among the visits is as likely.
                if *idle > 0 && random.random_range(0..*idle + *made - 1) < *idle {
                    *idle -= 1;
                    if trial.witness.is_some() {
                        let mut anybody =
                            std::iter::repeat_with(|| idlers.random_range(0..self.n as u32) as usize);
                        let asleep = anybody.find(|&who| !classes.is_awake(escort.members.class(who)));
                        trial.record(asleep.unwrap_or(0), 1)?;
                    }
                } else {
                    (*made, visits) = (*made - 1, visits - 1);
                    visit(classes, escort, trial)?;
                }
                steps += 1;
                if steps % stride(self.n) == 0 {
                    (trial.report)(steps)?;
                }
            }
        }
        Ok(steps)
    }
}

/// One visit by a process that is awake.
fn visit(classes: &mut impl Classes, escort: &mut Escort, trial: &mut Trial) -> Result<()> {
    let class = classes.draw(&mut trial.random);
    let who = escort.members.draw(class, &mut escort.random);
    trial.record(who, 1)?;
    if let Some(step) = classes.visit(class, &mut trial.random, true) {
        escort.members.apply(who, step);
    }
    escort.follow(who, classes, trial);
    Ok(())
}
