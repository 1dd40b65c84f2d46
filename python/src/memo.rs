//! The results of a protocol's functions, so that Python runs once for what the engine asks many times.
//!
//! Each function and list of arguments has a decision tree, whose nodes are the questions that the
//! function asked and whose leaves are its results. All threads read the trees with no lock.

use crate::call::{Argument, Effects, Method, Path};
use crate::program::Program;
use crate::question::{Answer, Question, World};
use crate::scope::MADE_PAYLOAD;
use conclave::host::{self, Halt};
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// A node's number and an answer to its question, or 0 and a call.
type Key = SmallVec<[u64; 6]>;

enum Node {
    Asks(u64, Question),
    Gives(Result<Effects, Halt>),
}

pub(crate) struct Memo {
    nodes: papaya::HashMap<Key, Node, FxBuildHasher>,
    numbers: AtomicU64,
    /// Until a call makes a payload, calls with and without erasure share their results.
    has_payloads: AtomicBool,
    /// Lock it before attaching to the interpreter, never after.
    program: Mutex<Program>,
    /// Beyond this, everything is forgotten.
    max_bytes: usize,
}

impl Memo {
    pub(crate) fn new(program: Program, max_bytes: usize) -> Self {
        Self {
            nodes: Default::default(),
            numbers: AtomicU64::new(1),
            has_payloads: AtomicBool::new(false),
            program: Mutex::new(program),
            max_bytes,
        }
    }

    /// Hands `read` the effects of `method`, or raises the [`Halt`] that it met.
    #[inline]
    pub(crate) fn call<T>(
        &self,
        method: &Method,
        arguments: &[Argument],
        world: &mut World,
        read: impl FnOnce(&Effects) -> T,
    ) -> T {
        let variant = || {
            let mode = if self.has_payloads.load(Relaxed) { 1 + u64::from(host::is_erasing()) } else { 0 };
            (method.number as u64) << 2 | mode
        };
        let mut root: Key = smallvec![0, variant()];
        arguments.iter().for_each(|argument| argument.words(&mut |word| root.push(word)));
        let (nodes, mut key) = (self.nodes.pin(), root.clone());
        let (mut path, mut locked) = (SmallVec::<[_; 4]>::new(), None);
        let mut program = loop {
            match (nodes.get(&key), locked.take()) {
                (Some(Node::Gives(Ok(effects))), _) => return read(effects),
                (Some(Node::Gives(Err(halt))), _) => halt.clone().raise(),
                (Some(Node::Asks(number, question)), _) => {
                    let answer = world(question);
                    key = key_of(*number, &answer);
                    path.push((question, answer));
                }
                // Another thread may be working on this very call.
                (None, None) => locked = Some(self.program.lock().unwrap_or_else(PoisonError::into_inner)),
                (None, Some(program)) => break program,
            }
        };
        let mut path: Path = path.into_iter().map(|(question, answer)| (question.clone(), answer)).collect();
        if program.bytes > self.max_bytes {
            program.forget();
            nodes.clear();
        }
        MADE_PAYLOAD.set(false);
        let result =
            program.evaluate(method, arguments, &mut path, world).unwrap_or_else(|halt| halt.raise());
        self.has_payloads.fetch_or(MADE_PAYLOAD.get(), Relaxed);
        root[1] = variant();
        for (question, answer) in path {
            let asks = || {
                program.bytes += NODE_BYTES;
                Node::Asks(self.numbers.fetch_add(1, Relaxed), question.clone())
            };
            match nodes.get_or_insert_with(root, asks) {
                Node::Asks(number, known) if *known == question => root = key_of(*number, &answer),
                _ => crate::program::other_questions().raise(),
            }
        }
        program.bytes += NODE_BYTES + 8 * root.len();
        let leaf = nodes.get_or_insert(root, Node::Gives(result));
        drop(program);
        match leaf {
            Node::Gives(Ok(effects)) => read(effects),
            Node::Gives(Err(halt)) => halt.clone().raise(),
            Node::Asks(..) => crate::program::other_questions().raise(),
        }
    }
}

const NODE_BYTES: usize = 64 + size_of::<(Key, Node)>();

#[inline]
fn key_of(node: u64, answer: &Answer) -> Key {
    let mut key: Key = smallvec![node];
    match answer {
        Answer::Number(number) => key.push(*number),
        Answer::Census(groups) => key.extend(groups.iter().flat_map(|(value, count)| [value.serial, *count])),
    }
    key
}
