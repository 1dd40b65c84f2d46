//! Small protocols that are not shaped like the built-in ones.

use conclave_engine::Family;
use conclave_model::{About, Census, Data, Protocol, Start, Step};

type Visit<L, S> = dyn Fn(usize, &mut L, &mut S, &mut Step) + Send + Sync;

/// A protocol made of functions, of which the last two take n first.
struct Sketch<L: 'static, S: 'static> {
    n: usize,
    shared: Vec<S>,
    initial: fn(usize) -> L,
    visit: std::sync::Arc<Visit<L, S>>,
    finished: fn(usize, &Census<L>, &S) -> bool,
}

impl<L: Data, S: Data> Protocol for Sketch<L, S> {
    type Shared = S;
    type Local = L;

    fn initial(&self, who: usize, _: &mut Start) -> L {
        (self.initial)(who)
    }

    fn initial_shared(&self, start: &mut Start) -> S {
        start.choose(&self.shared).clone()
    }

    fn visit(&self, local: &mut L, shared: &mut S, step: &mut Step) {
        (self.visit)(self.n, local, shared, step);
    }

    fn finished(&self, locals: &Census<L>, shared: &S) -> bool {
        (self.finished)(self.n, locals, shared)
    }
}

pub(crate) fn sketch<L: Data, S: Data>(
    shared: Vec<S>,
    initial: fn(usize) -> L,
    visit: impl Fn(usize, &mut L, &mut S, &mut Step) + Send + Sync + 'static,
    finished: fn(usize, &Census<L>, &S) -> bool,
) -> Family {
    let visit: std::sync::Arc<Visit<L, S>> = std::sync::Arc::new(visit);
    let build = move |n| Sketch { n, shared: shared.clone(), initial, visit: visit.clone(), finished };
    Family::new(About::new("sketch", ""), build)
}

/// Each process arrives, and goes through once all have.
pub(crate) fn barrier() -> Family {
    let visit = |n, stage: &mut u8, arrived: &mut usize, _: &mut Step| match *stage {
        0 => (*stage, *arrived) = (1, *arrived + 1),
        1 if *arrived == n => *stage = 2,
        _ => {}
    };
    sketch(vec![0], |_| 0, visit, |_, stages, _| stages.all(|&stage| stage == 2))
}

/// What a prisoner with nothing to do toggles, although nothing reads it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Toggles {
    Nothing,
    OwnBit,
    SharedBit,
}

/// Prisoner 0 turns the bulb off and counts. Nobody knows how it began, so the others turn it on twice each.
pub(crate) fn light_bulb(toggles: Toggles) -> Family {
    let visit = move |_,
                      (counts, times, own): &mut (bool, usize, bool),
                      (on, bit): &mut (bool, bool),
                      _: &mut Step| {
        if *counts == *on && (*counts || *times < 2) {
            (*times, *on) = (*times + 1, !*on);
        } else {
            (*own, *bit) = (*own ^ (toggles == Toggles::OwnBit), *bit ^ (toggles == Toggles::SharedBit));
        }
    };
    sketch(
        vec![(false, false), (true, false)],
        |who| (who == 0, 0, false),
        visit,
        |n, prisoners, _| prisoners.any(|&(counts, times, _)| counts && times == 2 * n - 2),
    )
}

/// Each process takes a ticket, enters when it is served, and leaves.
pub(crate) fn ticket_lock() -> Family {
    let visit = |_, (stage, ticket): &mut (u8, usize), (next, served): &mut (usize, usize), _: &mut Step| {
        match *stage {
            0 => (*stage, *ticket, *next) = (1, *next, *next + 1),
            1 if ticket == served => *stage = 2,
            2 => (*stage, *ticket, *served) = (3, 0, *served + 1),
            _ => {}
        }
    };
    sketch(vec![(0, 0)], |_| (0, 0), visit, |n, _, &(_, served)| served == n)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Line {
    SetLevel,
    SetVictim,
    ReadLevel(u8),
    ReadVictim,
    Inside,
    Done,
}

/// Peterson's filter lock for up to 6, entered once by each. A visit reads or writes one register.
pub(crate) fn filter_lock() -> Family {
    type Registers = ([u8; 6], [u8; 6]);
    let visit =
        |n, (me, level, line): &mut (u8, u8, Line), (levels, victims): &mut Registers, _: &mut Step| {
            let other = |from: u8| (from..n as u8).find(|other| other != me).map(Line::ReadLevel);
            let next = match *line {
                Line::SetLevel => (levels[*me as usize] = *level, Some(Line::SetVictim)).1,
                Line::SetVictim => (victims[*level as usize] = *me, other(0)).1,
                Line::ReadLevel(k) if levels[k as usize] >= *level => Some(Line::ReadVictim),
                Line::ReadLevel(k) => other(k + 1),
                Line::ReadVictim => other(0).filter(|_| victims[*level as usize] == *me),
                Line::Inside | Line::Done => (levels[*me as usize] = 0, Some(Line::Done)).1,
            };
            *level += u8::from(next.is_none());
            *line = next.unwrap_or(if usize::from(*level) == n { Line::Inside } else { Line::SetLevel });
        };
    sketch(
        vec![Registers::default()],
        |who| (who as u8, 1, Line::SetLevel),
        visit,
        |_, processes, _| processes.all(|process| process.2 == Line::Done),
    )
}

/// The others each add one. The leader ends the run on reading n − 1, but gives up after 2n visits in vain.
pub(crate) fn impatient_leader() -> Family {
    let visit =
        |n, (leads, visits): &mut (bool, usize), count: &mut usize, _: &mut Step| match (*leads, *visits) {
            (false, 0) => (*visits, *count) = (1, *count + 1),
            (true, vain) if vain < 2 * n && *count == n - 1 => *count = n,
            (true, vain) if vain < 2 * n => *visits += 1,
            _ => {}
        };
    sketch(vec![0], |who| (who == 0, 0), visit, |n, _, &count| count == n)
}
