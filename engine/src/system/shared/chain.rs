//! The direct path along a chain, where states never repeat and a table would only cost time.

use super::census::{apply, judge};
use super::table::{Leaf, Table};
use crate::interner::owned_bytes;
use crate::system::{Branches, Draft, Expansion, Renumbering};
use conclave_model::{Census, Protocol, Step, host};

/// Larger values are copied at a cost that only the table counts.
const MOST_BYTES: usize = 512;

/// A census of values, with a second copy for visits to work on.
#[derive(Clone)]
struct Memories<L, S> {
    locals: Vec<L>,
    shared: S,
}

/// See [`System::follow_chain`](crate::system::System::follow_chain).
pub(super) fn follow<P: Protocol>(
    table: &mut Table<P>,
    state: &[u32],
    most: usize,
    passed: &mut dyn FnMut(&Draft),
    last: &mut Expansion,
) {
    let numbers = state[1..].as_chunks::<2>().0;
    let locals = numbers.iter().map(|group| table.locals.all()[group[0] as usize].clone()).collect();
    let first = Memories { locals, shared: table.shareds.all()[state[0] as usize].clone() };
    if owned_bytes(&first.shared) + first.locals.iter().map(owned_bytes).sum::<usize>() > MOST_BYTES {
        return;
    }
    // A class is known by its place, and a new one goes last, as a new number would.
    let mut groups: Vec<[u32; 2]> = numbers.iter().zip(0..).map(|(group, place)| [place, group[1]]).collect();
    let (mut now, mut copy, mut next) = (first.clone(), first.clone(), Expansion::default());
    let (mut unjudged, mut counts) = (table.gaps.unjudged, vec![0; table.instance.facts.counters.len()]);
    for length in 0..most {
        next.clear();
        let judged = judge(
            table,
            &Census::grouped(&now.locals, &groups, &[]),
            &now.shared,
            &mut unjudged,
            &mut next.form,
        );
        let goes_on = judged.is_ok() && !next.form.finished;
        let Some((class, local, shared)) =
            goes_on.then(|| only_move(table, &mut counts, &now, &mut copy)).flatten()
        else {
            break;
        };
        let place = now.locals.iter().position(|known| *known == local).unwrap_or(groups.len());
        next.form.counts.extend(groups.iter().map(|group| group[1]));
        apply(
            &groups,
            class,
            Leaf { local: place as u32, shared: 0, branch: Branches::PLAIN, wipes: false },
            &mut next,
        );
        if place == groups.len() {
            copy.locals.push(local.clone());
            now.locals.push(local);
        }
        if groups[class][1] == 1 && place != class {
            now.locals.remove(class);
            copy.locals.remove(class);
        }
        (copy.shared, now.shared) = (shared.clone(), shared);
        groups.clear();
        groups.extend(
            next.words[1..].as_chunks::<2>().0.iter().zip(0..).map(|(group, place)| [place, group[1]]),
        );
        if length > 0 {
            passed(&last.form);
        }
        std::mem::swap(last, &mut next);
        if now.shared == first.shared && first.locals.iter().all(|local| now.locals.contains(local)) {
            break;
        }
    }
    table.gaps.unjudged = unjudged;
    let Some(step) = last.form.moves.first_mut() else { return };
    let numbers: Vec<u32> = now.locals.iter().map(|local| table.locals.number(local)).collect();
    let rank = |place: u32| {
        numbers
            .get(place as usize)
            .map_or(0, |&own| numbers.iter().filter(|&&other| other < own).count() as u32)
    };
    if !numbers.is_sorted() {
        let classes = 0..last.form.counts.len() as u32;
        step.renumbering = Renumbering::Table(classes.map(|class| rank(step.after(class))).collect());
        step.mover = rank(step.mover);
    }
    groups.iter_mut().for_each(|group| group[0] = numbers[group[0] as usize]);
    groups.sort_unstable();
    last.words[0] = table.shareds.number(&now.shared);
    last.words[1..].copy_from_slice(groups.as_flattened());
}

/// The class that can move and what its visit leaves, if there is just one and all visits are plain.
#[inline]
fn only_move<P: Protocol>(
    table: &Table<P>,
    counts: &mut [u64],
    now: &Memories<P::Local, P::Shared>,
    copy: &mut Memories<P::Local, P::Shared>,
) -> Option<(usize, P::Local, P::Shared)> {
    let mut found = None;
    for (class, (local, before)) in copy.locals.iter_mut().zip(&now.locals).enumerate() {
        let visit = || {
            // Whatever forks or fails is left to the table.
            let mut chooser = |_| host::Halt::Unchosen.raise();
            let mut step = Step::new(&mut chooser, &table.instance.facts.counters, counts);
            table.instance.protocol.visit(local, &mut copy.shared, &mut step);
            step.wipes
        };
        if host::call(table.is_erasing(), visit).ok()? {
            return None;
        }
        if local != before || copy.shared != now.shared {
            let shared = std::mem::replace(&mut copy.shared, now.shared.clone());
            if found.replace((class, std::mem::replace(local, before.clone()), shared)).is_some() {
                return None;
            }
        }
    }
    found
}
