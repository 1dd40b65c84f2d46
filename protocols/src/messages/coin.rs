//! Elections by coin flips: each round, every active process flips and tells all the others.
//! A lone head wins.

use super::{Link, MessageProtocol, Node, Round, SOURCE};
use conclave_model::{About, Claims};
use std::collections::VecDeque;

const CLAIMS: Claims =
    Claims { formula: Some(|n, _| n * (n - 1.0)), growth: Some(("O(n²)", |n, _| n * n)), ..Claims::NONE };

/// The description of [`CoinFlips::Repeat`].
pub const REPEAT: About = About {
    name: "coin-repeat",
    summary: "Everybody flips a coin until exactly one has heads.",
    source: SOURCE,
    claims: CLAIMS,
    parameters: &[],
};

/// The description of [`CoinFlips::Knockout`].
pub const KNOCKOUT: About = About {
    name: "coin-knockout",
    summary: "Coin flips in which tails drop out, unless all were tails.",
    source: SOURCE,
    claims: CLAIMS,
    parameters: &[],
};

/// What follows a round without a winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoinFlips {
    /// Everybody flips again.
    Repeat,
    /// Tails drop out, unless all were tails.
    Knockout,
}

impl CoinFlips {
    /// How many are active after `active` processes have flipped this many `heads`.
    fn survivors(self, active: usize, heads: usize) -> usize {
        match (self, heads) {
            (_, 1) => 0,
            (Self::Repeat, _) | (Self::Knockout, 0) => active,
            (Self::Knockout, _) => heads,
        }
    }
}

impl MessageProtocol for CoinFlips {
    type Node = Flipper;

    const ORDER_MATTERS: bool = false;

    fn nodes(&self, n: usize) -> Vec<Flipper> {
        let flipper = |me| Flipper {
            rule: *self,
            me,
            round: 0,
            active: n,
            coin: None,
            tally: Tally::default(),
            early: VecDeque::new(),
        };
        (0..n).map(flipper).collect()
    }

    fn round(&self, n: usize, active: usize) -> Option<Round> {
        let outcome = |(heads, chance)| (self.survivors(active, heads), chance);
        Some(Round {
            messages: active as u64 * (n as u64 - 1),
            next: heads_among(active).into_iter().map(outcome).collect(),
        })
    }
}

/// Each number of heads among this many `coins`, with its chance.
fn heads_among(coins: usize) -> Vec<(usize, f64)> {
    // The chance is `ways` / 2^`halvings`. Halving as `ways` grows keeps both within range, and
    // unlike logarithms it leaves small cases exact.
    let (mut ways, mut halvings) = (1.0_f64, coins as i32);
    let mut chances = Vec::new();
    for heads in 0..=coins / 2 {
        if halvings < -f64::MIN_EXP {
            let chance = ways * 0.5_f64.powi(halvings);
            chances.push((heads, chance));
            chances.extend((2 * heads < coins).then_some((coins - heads, chance)));
        }
        ways = ways * (coins - heads) as f64 / (heads + 1) as f64;
        while ways >= 2.0 {
            (ways, halvings) = (ways / 2.0, halvings - 1);
        }
    }
    chances
}

/// One process's coin in one round.
#[derive(Clone, Copy, Debug)]
pub struct Flip {
    round: u64,
    heads: bool,
}

/// The coins of one round, as far as they are known.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    coins: usize,
    heads: usize,
    /// The sum of the numbers of those with heads: the winner, if there is only one.
    owners: usize,
}

impl Tally {
    #[inline]
    fn count(&mut self, owner: usize, heads: bool) {
        self.coins += 1;
        self.heads += usize::from(heads);
        self.owners += usize::from(heads) * owner;
    }
}

/// One process. After dropping out it still listens, to learn who wins.
#[derive(Clone, Debug)]
pub struct Flipper {
    rule: CoinFlips,
    me: usize,
    round: u64,
    /// How many flip in this round: none, once there is a winner.
    active: usize,
    /// Its own coin in this round, if it is active.
    coin: Option<bool>,
    tally: Tally,
    /// Coins of later rounds that overtook one of this round.
    early: VecDeque<Tally>,
}

impl Flipper {
    fn flip(&mut self, link: &mut impl Link<Flip>) {
        let heads = link.flip();
        self.coin = Some(heads);
        self.tally.count(self.me, heads);
        link.broadcast(Flip { round: self.round, heads });
    }

    #[cold]
    fn keep_for_later(&mut self, from: usize, flip: Flip) {
        let ahead = (flip.round - self.round) as usize;
        self.early.resize(self.early.len().max(ahead), Tally::default());
        self.early[ahead - 1].count(from, flip.heads);
    }

    fn close_rounds(&mut self, link: &mut impl Link<Flip>) {
        while self.tally.coins == self.active {
            let survivors = self.rule.survivors(self.active, self.tally.heads);
            let survives = self.coin.take().is_some_and(|heads| heads || survivors == self.active);
            self.active = survivors;
            if survivors == 0 {
                return;
            }
            self.round += 1;
            self.tally = self.early.pop_front().unwrap_or_default();
            if survives {
                self.flip(link);
            }
        }
    }
}

impl Node for Flipper {
    type Message = Flip;

    fn start(&mut self, link: &mut impl Link<Flip>) {
        self.flip(link);
    }

    #[inline]
    fn receive(&mut self, from: usize, flip: Flip, link: &mut impl Link<Flip>) {
        if flip.round != self.round {
            return self.keep_for_later(from, flip);
        }
        self.tally.count(from, flip.heads);
        if self.tally.coins == self.active {
            self.close_rounds(link);
        }
    }

    fn coordinator(&self) -> Option<usize> {
        (self.active == 0).then_some(self.tally.owners)
    }

    fn rounds(&self) -> u64 {
        self.round + 1
    }
}
