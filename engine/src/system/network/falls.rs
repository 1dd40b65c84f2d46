//! Every way that all nodes' coins can fall at once. Nodes that play the same lottery are counted,
//! so k of them that flip a coin give k + 1 falls, with binomial probabilities.

use super::table::Table;
use crate::system::{Pick, Tape};
use conclave_model::Network;
use conclave_model::host::Halt;
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// How one group's members are divided among its lottery's leaves.
#[derive(Clone)]
struct Share {
    probability: f64,
    /// Pairs of a leaf and a count.
    leaves: SmallVec<[[u32; 2]; 2]>,
}

/// What a share comes to, or the shares of several wheels: a probability and a count.
type Total = (f64, u128);

/// Goes through the falls, as an odometer with a wheel for each group.
#[derive(Default)]
pub(super) struct Falls {
    shares: Vec<Share>,
    /// Each group's shares, and the present one.
    wheels: Vec<(Range<u32>, u32)>,
    /// The total of each share, and its first cell.
    summaries: Vec<(Total, u32)>,
    /// The total of the first 0, 1, 2, … wheels.
    totals: Vec<Total>,
    /// The first cell on each wheel, which is the only one where each node has its own wheel.
    pub(super) cells: Vec<u32>,
    /// Whether the scheduler has no say in any of them.
    pub(super) only_chance: bool,
    /// The most roundings in the probability of a fall.
    pub(super) roundings: u64,
}

impl Falls {
    /// Each of the `groups` is a lottery and the number of its players.
    pub(super) fn new<N: Network>(table: &Table<N>, groups: &[[u32; 2]]) -> Result<Self, Halt> {
        let only_chance = groups.iter().all(|group| table.lotteries[group[0] as usize].only_chance);
        let mut falls = Self { only_chance, ..Self::default() };
        for &[lottery, players] in groups {
            let (leaves, first) = (table.leaves_of(lottery), falls.shares.len() as u32);
            let chance = |leaf: u32| table.leaves[leaf as usize].branch.probability;
            // A scheduler's choices have an order, so those who offer them are not counted together.
            let wheels = if table.lotteries[lottery as usize].only_chance { 1 } else { players };
            // An error in the odds of one binomial draw comes once for each player, and again in the total.
            let (kinds, own) = (leaves.len() as u64, u64::from(table.roundings));
            falls.roundings += 2 * u64::from(players) * (kinds - 1) * (2 * own + kinds + 6);
            if leaves.len() == 1 || players == wheels {
                let alone = |leaf| Share {
                    probability: if kinds == 1 { 1.0 } else { chance(leaf) },
                    leaves: smallvec![[leaf, players / wheels]],
                };
                falls.shares.extend(leaves.map(alone));
            } else {
                falls.divide(leaves.map(|leaf| (leaf, chance(leaf))).collect(), players)?;
            }
            falls.wheels.extend((0..wheels).map(|_| (first..falls.shares.len() as u32, first)));
        }
        let leaf = |leaf: u32| &table.leaves[leaf as usize];
        let count = |&[drawn, times]: &[u32; 2]| u128::from(leaf(drawn).branch.count) * u128::from(times);
        let summary = |share: &Share| {
            ((share.probability, share.leaves.iter().map(count).sum()), leaf(share.leaves[0][0]).cell)
        };
        falls.summaries = falls.shares.iter().map(summary).collect();
        (falls.totals, falls.cells) = (vec![(1.0, 0); falls.wheels.len() + 1], vec![0; falls.wheels.len()]);
        falls.add_from(0);
        Ok(falls)
    }

    /// Brings `totals` and `cells` up to date from this wheel on.
    #[inline]
    fn add_from(&mut self, first: usize) {
        let mut total = self.totals[first];
        let results = self.totals[first + 1..].iter_mut().zip(&mut self.cells[first..]);
        for (wheel, results) in self.wheels[first..].iter().zip(results) {
            let ((probability, count), cell) = self.summaries[wheel.1 as usize];
            total = (total.0 * probability, total.1 + count);
            (*results.0, *results.1) = (total, cell);
        }
    }

    /// Adds every way to divide `players` among `leaves`: a binomial draw for each leaf in turn.
    fn divide(&mut self, leaves: Vec<(u32, f64)>, players: u32) -> Result<(), Halt> {
        let ways = (1..leaves.len()).map(|more| (f64::from(players) + more as f64) / more as f64);
        if ways.product::<f64>() > Tape::MAX_WAYS as f64 {
            return Err(Tape::too_many_ways());
        }
        let mut open = vec![(Share { probability: 1.0, leaves: SmallVec::new() }, players)];
        for (index, &(leaf, chance)) in leaves[..leaves.len() - 1].iter().enumerate() {
            let (later, is_last) = (&leaves[index + 1..], index + 2 == leaves.len());
            let odds = chance / later.iter().map(|leaf| leaf.1).sum::<f64>();
            for (share, left) in std::mem::take(&mut open) {
                for (probability, taken) in binomial(left, odds).into_iter().zip(0..) {
                    let mut share = Share { probability: share.probability * probability, ..share.clone() };
                    share.leaves.extend((taken > 0).then_some([leaf, taken]));
                    share.leaves.extend((is_last && taken < left).then_some([later[0].0, left - taken]));
                    if is_last || taken == left {
                        self.shares.push(share)
                    } else {
                        open.push((share, left - taken))
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn ways(&self) -> f64 {
        self.wheels.iter().map(|wheel| wheel.0.len() as f64).product()
    }

    /// Goes on to the next fall, if there is one. If not, it is at the first again.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        let turned = self.wheels.iter_mut().rposition(|(shares, at)| {
            *at = if *at + 1 < shares.end { *at + 1 } else { shares.start };
            *at > shares.start
        });
        self.add_from(turned.unwrap_or(0));
        turned.is_some()
    }

    /// Pairs of a leaf and the number of nodes that come to it, group by group.
    #[inline]
    pub(super) fn drawn(&self) -> impl Iterator<Item = [u32; 2]> {
        self.wheels.iter().flat_map(|wheel| self.shares[wheel.1 as usize].leaves.iter().copied())
    }

    /// The leaf of each node, group by group.
    pub(super) fn seats(&self) -> impl Iterator<Item = u32> {
        self.drawn().flat_map(|[leaf, count]| std::iter::repeat_n(leaf, count as usize))
    }

    /// It may be too small for an `f64`, and so 0.
    #[inline]
    pub(super) fn probability(&self) -> f64 {
        self.totals[self.wheels.len()].0
    }

    /// What all nodes count in the present fall.
    #[inline]
    pub(super) fn count(&self) -> u128 {
        self.totals[self.wheels.len()].1
    }

    /// The picks of the present fall, where the scheduler has a say. Nodes act at once, so first come
    /// all choices that follow no coin of the same node, then the coins that follow those, and so on.
    pub(super) fn picks<N: Network>(&self, table: &Table<N>) -> Vec<Pick> {
        let mut picks = Vec::new();
        for (shares, at) in self.wheels.iter().filter(|wheel| wheel.0.len() > 1) {
            let [leaf, players] = self.shares[*at as usize].leaves[0];
            if players > 1 || self.shares[*at as usize].leaves.len() > 1 {
                picks.push((1, Pick::outcome(at - shares.start)));
                continue;
            }
            let mut turn = 0;
            for &pick in &table.leaves[leaf as usize].branch.picks {
                turn += u32::from(pick.is_coin() != (turn % 2 == 1));
                picks.push((turn, pick));
            }
        }
        picks.sort_by_key(|pick| pick.0);
        picks.into_iter().map(|pick| pick.1).collect()
    }
}

/// The probability of each number of successes. Unlike logarithms, ratios leave small fair cases exact.
fn binomial(trials: u32, odds: f64) -> Vec<f64> {
    let (mut weight, mut exponent) = (1.0_f64, 0_i64);
    let mut weights = Vec::with_capacity(trials as usize + 1);
    for successes in 0..=trials {
        weights.push((weight, exponent));
        weight = weight * f64::from(trials - successes) / f64::from(successes + 1) * odds;
        // Powers of two move into the exponent, which no product can overflow.
        let shift = ((weight.to_bits() >> 52) as i32 - 1023).clamp(-1000, 1000);
        (weight, exponent) = (weight * 2_f64.powi(-shift), exponent + i64::from(shift));
    }
    let most = weights.iter().map(|weight| weight.1).max().unwrap_or(0);
    let scaled = |&(weight, exponent): &(f64, i64)| weight * ((exponent - most) as f64).exp2();
    let total: f64 = weights.iter().map(scaled).sum();
    weights.iter().map(|weight| scaled(weight) / total).collect()
}
