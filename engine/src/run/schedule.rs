//! Who visits at each step, in little memory.
//!
//! Under a tight bound nearly every visitor is the one who has been away longest, and under a roomy
//! one long waits alternate with batches in the same order as last time. So a schedule is kept as
//! tokens that refer to the queue of processes in the order of their last visits.

use std::{fmt, iter};

/// Who visits at each step.
#[derive(Clone, Default)]
pub struct Schedule {
    /// Every token but the last, packed.
    bytes: Vec<u8>,
    /// The last token, which may still grow.
    open: Option<Token>,
    steps: u64,
    /// The queue after the last step. A schedule that was unpacked has none until it is extended.
    queue: Option<Queue>,
}

#[derive(Clone, Copy, Debug)]
struct Token {
    kind: Kind,
    value: u64,
}

/// The order is part of the file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// One visit by process `value`.
    Named,
    /// `value` visits, each by whoever is first in the queue.
    Oldest,
    /// `value` visits, each by whoever stood behind the previous visitor in the queue.
    Behind,
    /// `value` more visits by the previous visitor.
    Again,
}

impl Schedule {
    /// Appends `times` visits in a row by `who`.
    #[inline]
    pub fn push(&mut self, who: usize, mut times: u64) {
        if times == 0 {
            return;
        }
        if self.queue.is_none() {
            self.restore_queue();
        }
        self.steps = self.steps.checked_add(times).expect("a schedule has fewer than 2⁶⁴ steps");
        let queue = self.queue.get_or_insert_default();
        let (node, open) = (who as u32 + 1, self.open.map(|token| token.kind));
        if node != queue.newest() {
            let (kind, value) = match open {
                Some(kind @ (Kind::Oldest | Kind::Behind)) if node == queue.behind => (kind, 1),
                _ if node == queue.oldest() => (Kind::Oldest, 1),
                _ if node == queue.behind => (Kind::Behind, 1),
                _ => (Kind::Named, who as u64),
            };
            let continues = node == queue.behind;
            queue.visit(node);
            self.append(Token { kind, value }, continues);
            times -= 1;
        }
        if times > 0 {
            self.append(Token { kind: Kind::Again, value: times }, true);
        }
    }

    /// The number of steps.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Each visitor, with the number of its visits in a row.
    pub fn runs(&self) -> impl Iterator<Item = (usize, u64)> {
        Runs { tokens: self.tokens().peekable(), queue: Queue::default(), left: 0 }
    }

    /// The number of [`runs`](Self::runs), found without going through them.
    pub fn count_runs(&self) -> u64 {
        let runs = |token: Token| if token.kind == Kind::Again { 0 } else { token.steps() };
        self.tokens().map(runs).sum()
    }

    /// The tokens as a file holds them.
    pub fn pack(&self) -> Vec<u8> {
        let mut bytes = self.bytes.clone();
        self.open.iter().for_each(|token| token.write(&mut bytes));
        bytes
    }

    /// The schedule among `n` processes that [`pack`](Self::pack) gave, if `bytes` are one.
    pub fn unpack(bytes: Vec<u8>, n: usize) -> Option<Self> {
        let (mut rest, mut steps) = (bytes.as_slice(), 0_u64);
        while !rest.is_empty() {
            let token = Token::read(&mut rest)?;
            let sound = match token.kind {
                Kind::Named => token.value < n as u64,
                _ => token.value > 0 && steps > 0,
            };
            steps = steps.checked_add(token.steps()).filter(|_| sound)?;
        }
        Some(Self { bytes, open: None, steps, queue: None })
    }

    fn tokens(&self) -> impl Iterator<Item = Token> {
        let mut rest = self.bytes.as_slice();
        iter::from_fn(move || Token::read(&mut rest)).chain(self.open)
    }

    #[inline]
    fn append(&mut self, token: Token, continues: bool) {
        match &mut self.open {
            Some(open) if continues && open.kind == token.kind => open.value += token.value,
            open => open.replace(token).iter().for_each(|closed| closed.write(&mut self.bytes)),
        }
    }

    #[cold]
    fn restore_queue(&mut self) {
        let mut queue = Queue::default();
        self.runs().for_each(|(who, _)| queue.visit(who as u32 + 1));
        self.queue = Some(queue);
    }
}

struct Runs<T: Iterator> {
    tokens: iter::Peekable<T>,
    queue: Queue,
    /// The visits that the present token has yet to give.
    left: u64,
}

impl<T: Iterator<Item = Token>> Runs<T> {
    #[inline(never)]
    fn open_token(&mut self) -> Option<u32> {
        let token = self.tokens.next()?;
        self.left = token.steps();
        Some(match token.kind {
            Kind::Named => token.value as u32 + 1,
            Kind::Oldest => self.queue.oldest(),
            Kind::Behind | Kind::Again => self.queue.behind,
        })
    }

    #[inline(never)]
    fn repeats(&mut self) -> u64 {
        iter::from_fn(|| self.tokens.next_if(|token| token.kind == Kind::Again)).map(Token::steps).sum()
    }
}

impl<T: Iterator<Item = Token>> Iterator for Runs<T> {
    type Item = (usize, u64);

    #[inline(always)]
    fn next(&mut self) -> Option<(usize, u64)> {
        let node = if self.left == 0 { self.open_token()? } else { self.queue.behind };
        self.queue.visit(node);
        self.left -= 1;
        Some((node as usize - 1, if self.left == 0 { 1 + self.repeats() } else { 1 }))
    }
}

impl FromIterator<usize> for Schedule {
    fn from_iter<I: IntoIterator<Item = usize>>(visitors: I) -> Self {
        let mut schedule = Self::default();
        visitors.into_iter().for_each(|who| schedule.push(who, 1));
        schedule
    }
}

impl PartialEq for Schedule {
    fn eq(&self, other: &Self) -> bool {
        self.steps == other.steps && self.runs().eq(other.runs())
    }
}

impl Eq for Schedule {}

impl fmt::Debug for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let opening: Vec<_> = self.runs().take(200).collect();
        write!(out, "{} steps, opening with {opening:?}", self.steps)
    }
}

impl Token {
    fn steps(self) -> u64 {
        if self.kind == Kind::Named { 1 } else { self.value }
    }

    /// Writes 4·value + kind in LEB128.
    fn write(self, bytes: &mut Vec<u8>) {
        let (mut byte, mut rest) = (self.kind as u8 | (self.value as u8 & 31) << 2, self.value >> 5);
        while rest > 0 {
            bytes.push(byte | 128);
            (byte, rest) = (rest as u8 & 127, rest >> 7);
        }
        bytes.push(byte);
    }

    #[inline]
    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let mut byte = *bytes.split_off_first()?;
        let kind = [Kind::Named, Kind::Oldest, Kind::Behind, Kind::Again][usize::from(byte & 3)];
        let (mut value, mut weight) = (u64::from(byte >> 2 & 31), Some(32_u64));
        while byte >= 128 {
            byte = *bytes.split_off_first()?;
            value |= weight?.checked_mul((byte & 127).into())?;
            weight = weight?.checked_mul(128);
        }
        Some(Self { kind, value })
    }
}

/// The processes seen so far, in the order of their last visits: a ring in which node 0 marks the
/// ends and node i + 1 is process i.
#[derive(Clone)]
struct Queue {
    links: Vec<Link>,
    /// Who stood behind the last visitor, or else who is first.
    behind: u32,
}

#[derive(Clone, Copy)]
struct Link {
    earlier: u32,
    later: u32,
}

impl Default for Queue {
    fn default() -> Self {
        Self { links: vec![Link { earlier: 0, later: 0 }], behind: 0 }
    }
}

impl Queue {
    #[inline]
    fn oldest(&self) -> u32 {
        self.links[0].later
    }

    #[inline]
    fn newest(&self) -> u32 {
        self.links[0].earlier
    }

    /// Sends `node` to the back.
    #[inline(always)]
    fn visit(&mut self, node: u32) {
        if node as usize >= self.links.len() {
            self.admit(node);
        }
        let links = self.links.as_mut_slice();
        let Link { earlier, later } = links[node as usize];
        links[earlier as usize].later = later;
        links[later as usize].earlier = earlier;
        let newest = std::mem::replace(&mut links[0].earlier, node);
        links[newest as usize].later = node;
        links[node as usize] = Link { earlier: newest, later: 0 };
        self.behind = if later == 0 || later == node { links[0].later } else { later };
    }

    /// A process not yet seen is a ring of its own, so taking it out changes nothing.
    #[cold]
    fn admit(&mut self, node: u32) {
        let unseen = self.links.len() as u32..=node;
        self.links.extend(unseen.map(|node| Link { earlier: node, later: node }));
    }
}
