//! `herman`: a ring that comes to hold one token, from any start. Tokens walk at random, and two
//! that meet vanish.

use conclave_model::{About, Claims, Delivery, Finished, Inbox, Network, NodeStep, Setting, Start, Topology};

/// Its name, its measure and the published growth of its mean.
pub const ABOUT: About = About {
    source: "Herman",
    claims: Claims { growth: Some(("O(n²)", |n, _| n * n)), ..Claims::NONE },
    measure: Some("rounds"),
    ..About::new("herman", "On a synchronous ring of odd size, coin flips leave exactly one token.")
};

/// The protocol among `n` nodes.
pub fn new(n: usize, _: &Setting) -> Herman {
    Herman { n }
}

/// The self-stabilising ring. A node has a token if its bit equals the one before it.
#[derive(Clone, Copy, Debug)]
pub struct Herman {
    n: usize,
}

impl Network for Herman {
    /// The node's bit.
    type Local = bool;
    type Message = bool;

    fn topology(&self) -> Topology {
        Topology::Ring
    }

    fn delivery(&self) -> Delivery {
        Delivery::Synchronous
    }

    fn initial(&self, _: Option<usize>, start: &mut Start) -> bool {
        start.choose([false, true])
    }

    fn wake(&self, bit: &mut bool, step: &mut NodeStep<bool>) {
        step.send(0, *bit);
    }

    #[inline]
    fn round(&self, bit: &mut bool, inbox: &Inbox<bool>, step: &mut NodeStep<bool>) {
        let before = inbox.on(1)[0];
        *bit = if *bit == before { step.flip(0.5) } else { before };
        step.send(0, *bit);
    }

    fn finished(&self) -> Option<Finished<Self>> {
        Some(|ring, nodes| {
            let bits = nodes.by_position();
            let inner = bits.windows(2).filter(|pair| pair[0] == pair[1]).count();
            inner + usize::from(bits[ring.n - 1] == bits[0]) == 1
        })
    }

    fn refusal(&self) -> Option<String> {
        let why = "a ring of even size has an even number of tokens, and so never one";
        self.n.is_multiple_of(2).then(|| format!("{why}. Use an odd -n, such as {}", self.n + 1))
    }
}
