//! Elections by coin flips: each round, every active process flips and tells all the others.
//! A lone head wins.

use super::SOURCE;
use conclave_model::{About, Claims, Delivery, Inbox, Network, NetworkProperty, NodeStep, Start, Topology};

const CLAIMS: Claims =
    Claims { formula: Some(|n, _| n * (n - 1.0)), growth: Some(("O(n²)", |n, _| n * n)), ..Claims::NONE };

/// The description of [`CoinFlips::Repeat`].
pub const REPEAT: About = About {
    source: SOURCE,
    claims: CLAIMS,
    ..About::new("coin-repeat", "Everybody flips a coin until exactly one has heads.")
};

/// The description of [`CoinFlips::Knockout`].
pub const KNOCKOUT: About = About {
    source: SOURCE,
    claims: CLAIMS,
    ..About::new("coin-knockout", "Coin flips in which tails drop out, unless all were tails.")
};

/// What follows a round without a winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoinFlips {
    /// Everybody flips again.
    Repeat,
    /// Tails drop out, unless all were tails.
    Knockout,
}

/// One side of a coin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Side {
    Heads,
    Tails,
}

/// One process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flipper {
    /// It competes, with this coin.
    Active(Side),
    /// It does not compete, but listens to learn who wins.
    Listening,
    /// It had the lone head.
    Coordinator,
    /// It heard the lone head.
    Follower,
}

fn flip(step: &mut NodeStep<Side>) -> Flipper {
    let side = if step.flip(0.5) { Side::Heads } else { Side::Tails };
    step.broadcast(side);
    Flipper::Active(side)
}

impl Network for CoinFlips {
    type Local = Flipper;
    type Message = Side;

    fn topology(&self) -> Topology {
        Topology::Broadcast
    }

    fn delivery(&self) -> Delivery {
        Delivery::Synchronous
    }

    fn initial(&self, _: Option<usize>, _: &mut Start) -> Flipper {
        Flipper::Listening
    }

    fn wake(&self, flipper: &mut Flipper, step: &mut NodeStep<Side>) {
        *flipper = flip(step);
    }

    #[inline]
    fn round(&self, flipper: &mut Flipper, inbox: &Inbox<Side>, step: &mut NodeStep<Side>) {
        let heads = inbox.count(&Side::Heads) + usize::from(*flipper == Flipper::Active(Side::Heads));
        *flipper = match (*flipper, heads) {
            (Flipper::Active(Side::Heads), 1) => Flipper::Coordinator,
            (_, 1) => Flipper::Follower,
            (Flipper::Active(Side::Tails), 2..) if *self == Self::Knockout => Flipper::Listening,
            (Flipper::Active(_), _) => flip(step),
            (unchanged, _) => unchanged,
        };
    }

    fn properties(&self) -> Vec<NetworkProperty<Self>> {
        vec![NetworkProperty::<Self>::at_end("agreement", |_, flippers, ()| {
            flippers.count(&Flipper::Coordinator) == 1
                && flippers.all(|flipper| matches!(flipper, Flipper::Coordinator | Flipper::Follower))
        })]
    }
}
