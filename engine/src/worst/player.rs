//! Plays visits through a segment, and holds them to their deadlines.
//!
//! Every lower end comes from here, whoever chose the visits.

use super::segment::{Action, Segment};
use super::wheel::{Opening, Wheel};
use crate::explore::Node;
use crate::system::Form;
use std::collections::VecDeque;

/// Some steps of a schedule, in terms of classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Call {
    /// At each of these steps, the member of `class` who is due first, and is idle.
    Each { class: u32, times: u64 },
    /// The last visitor, who was idle, again.
    Again { times: u64 },
    /// The move with this index, by the member of its class who is due first.
    Move(u32),
}

impl Call {
    /// The call that takes `action`.
    pub(super) fn of(form: &Form, action: Action) -> Self {
        let idle = action.checked_sub(form.moves.len() as u32);
        idle.map_or(Self::Move(action), |class| Self::Each { class, times: 1 })
    }
}

/// Members of one class whose deadlines are consecutive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub(super) first: u64,
    pub(super) count: u64,
}

/// Sees each call, and the node at which it is made.
pub(super) type Listener<'a> = dyn FnMut(Call, Node) + 'a;

pub(super) struct Player<'a> {
    pub(super) segment: &'a Segment,
    pub(super) node: Node,
    /// The steps taken.
    pub(super) now: u64,
    /// Each class's deadlines, earliest first.
    pub(super) deadlines: Vec<VecDeque<Span>>,
    spare: Vec<VecDeque<Span>>,
    /// b + 1.
    gap: u64,
    last_class: u32,
    listener: &'a mut Listener<'a>,
}

impl<'a> Player<'a> {
    pub(super) fn new(segment: &'a Segment, opening: &Opening, listener: &'a mut Listener<'a>) -> Self {
        let (mut deadlines, mut gap) = (vec![VecDeque::new(); segment.form(opening.node).counts.len()], 0);
        for (slot, count) in opening.wheel.runs() {
            if let Some(class) = slot {
                deadlines[class as usize].push_back(Span { first: gap + 1, count });
            }
            gap += count;
        }
        Self {
            segment,
            node: opening.node,
            now: 0,
            deadlines,
            spare: Vec::new(),
            gap,
            last_class: 0,
            listener,
        }
    }

    pub(super) fn is_out(&self) -> bool {
        self.node >= self.segment.exit()
    }

    /// The step by which the first member of `class` must come.
    #[inline]
    pub(super) fn due(&self, class: u32) -> u64 {
        self.deadlines[class as usize][0].first
    }

    pub(super) fn call(&mut self, call: Call) {
        let form = self.segment.form(self.node);
        (self.listener)(call, self.node);
        match call {
            Call::Move(index) => {
                let step = &form.moves[index as usize];
                self.admit(step.class, 1);
                step.regroup(form, &mut self.deadlines, &mut self.spare, |span| span.first);
                (self.now, self.last_class) = (self.now + 1, step.mover);
                self.node = self.segment.target(self.node, index as usize);
                self.renew(1);
            }
            Call::Each { class, times } => {
                assert!(!form.can_move(class), "only idle visits are called by class");
                let members = times.min(form.counts[class as usize].into());
                self.admit(class, members);
                (self.now, self.last_class) = (self.now + times, class);
                self.renew(members);
            }
            Call::Again { times } => {
                assert!(!form.can_move(self.last_class), "only idle visits repeat");
                let spans = &mut self.deadlines[self.last_class as usize];
                let last = spans.pop_back().expect("no class is empty");
                spans.extend((last.count > 1).then_some(Span { count: last.count - 1, ..last }));
                self.now += times;
                self.renew(1);
            }
        }
    }

    /// Goes on by `nodes` and `steps` that are known to restore the wheel, unheard.
    pub(super) fn skip(&mut self, nodes: Node, steps: u64) {
        self.deadlines.iter_mut().flatten().for_each(|span| span.first += steps);
        (self.node, self.now) = (self.node + nodes, self.now + steps);
    }

    /// Lets the first `members` of `class` in at the next steps.
    fn admit(&mut self, class: u32, mut members: u64) {
        let (spans, mut step) = (&mut self.deadlines[class as usize], self.now + 1);
        while members > 0 {
            let span = &mut spans[0];
            assert!(step <= span.first, "the adversary missed a deadline");
            let taken = members.min(span.count);
            *span = Span { first: span.first + taken, count: span.count - taken };
            (members, step) = (members - taken, step + taken);
            if span.count == 0 {
                spans.pop_front();
            }
        }
    }

    /// Gives the visitors of the last `count` steps their new deadlines.
    fn renew(&mut self, count: u64) {
        let (spans, first) = (&mut self.deadlines[self.last_class as usize], self.now + 1 - count + self.gap);
        match spans.back_mut() {
            Some(last) if last.first + last.count == first => last.count += count,
            _ => spans.push_back(Span { first, count }),
        }
    }

    /// The class that is due first, and whether the next step is free.
    pub(super) fn first_due(&self) -> (u32, bool) {
        let class = self.segment.form(self.node).classes().min_by_key(|&class| self.due(class));
        class.map(|class| (class, self.due(class) > self.now + 1)).expect("there are processes")
    }

    /// The present wheel.
    pub(super) fn wheel(&self) -> Wheel {
        let classes = self.deadlines.iter().enumerate();
        let mut spans: Vec<_> =
            classes.flat_map(|(class, spans)| spans.iter().map(move |&span| (span, class))).collect();
        spans.sort_unstable_by_key(|(span, _)| span.first);
        let (mut wheel, mut step) = (Wheel::default(), self.now + 1);
        for (span, class) in spans {
            wheel.push(None, span.first.checked_sub(step).expect("the adversary missed a deadline"));
            wheel.push(Some(class as u32), span.count);
            step = span.first + span.count;
        }
        wheel
    }
}
