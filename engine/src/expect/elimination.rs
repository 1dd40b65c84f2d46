//! Sparse elimination of states, cheapest first.
//!
//! Removing a state sends the chances that led to it on to where it leads. Nothing is ever
//! subtracted (Grassmann, Taksar and Heyman's device), so rare exits lose no digits.
//!
//! That also bounds the error. A value is a ratio of two sums over spanning forests, each term of which
//! takes one entry from each row (the matrix-tree theorem). So changing one row's entries by a factor
//! of 1 ± δ changes every value by at most 1 ± 2δ, however slowly the chain leaves, and the roundings
//! of all the changes to rows simply add up (O'Cinneide's analysis).

use super::linear::{Effort, Row, Values};
use crate::Result;
use std::{cmp::Reverse, collections::BinaryHeap};

/// What an entry takes, with its place among the sources and the room that growing lists leave.
const ENTRY_BYTES: usize = 28;

/// The solution, if it takes at most `work` multiplications and fits in memory.
pub(super) fn solve(
    rows: &[Row],
    constants: &[f64],
    mut work: u64,
    effort: &Effort,
) -> Result<Option<Values>> {
    let entries: usize = rows.iter().map(|row| row.inside.len()).sum();
    let Some(most_fill) = (effort.bytes / ENTRY_BYTES).checked_sub(2 * entries + 8 * rows.len()) else {
        return Ok(None);
    };
    let (mut rows, mut values) = (rows.to_vec(), constants.to_vec());
    let (mut roundings, mut underflows) = (0, false);
    // The states that lead to each state. Removed ones are dropped when next met.
    let mut sources = vec![Vec::new(); rows.len()];
    for (row, state) in rows.iter().zip(0_u32..) {
        row.inside.iter().for_each(|&(target, _)| sources[target as usize].push(state));
    }
    let cost = |row: &Row, sources: &[u32]| row.inside.len() * sources.len();
    let mut queue: BinaryHeap<_> =
        (0..rows.len()).map(|state| Reverse((cost(&rows[state], &sources[state]), state))).collect();
    let (mut removed, mut order) = (vec![false; rows.len()], Vec::new());
    let (mut merged, mut fill) = (Vec::new(), 0);
    while let Some(Reverse((old_cost, state))) = queue.pop() {
        sources[state].retain(|&source| !removed[source as usize] && source as usize != state);
        if let new_cost = cost(&rows[state], &sources[state])
            && new_cost > old_cost + old_cost / 4
        {
            queue.push(Reverse((new_cost, state)));
            continue;
        }
        values[state] /= remove_loop(&mut rows[state], state as u32);
        let pivot = std::mem::take(&mut rows[state]);
        // Each source is changed once, and the pivot's own value is summed at the end.
        roundings += 2 * (sources[state].len() as u64 + 1) * (pivot.inside.len() as u64 + 4);
        for source in std::mem::take(&mut sources[state]) {
            let row = &mut rows[source as usize];
            let Some(left) = work.checked_sub((row.inside.len() + pivot.inside.len()) as u64) else {
                return Ok(None);
            };
            work = left;
            let chance = row.inside.remove(row.inside.partition_point(|entry| (entry.0 as usize) < state)).1;
            row.exit += chance * pivot.exit;
            values[source as usize] += chance * values[state];
            underflows |= (pivot.exit > 0.0 && row.exit < f64::MIN_POSITIVE)
                || (values[state] > 0.0 && values[source as usize] < f64::MIN_POSITIVE);
            add_scaled(&row.inside, &pivot.inside, chance, &mut merged, |target, chance| {
                underflows |= chance < f64::MIN_POSITIVE && target != source;
                sources[target as usize].push(source);
                fill += 1;
            });
            row.inside.clone_from(&merged);
        }
        if fill > most_fill {
            return Ok(None);
        }
        (rows[state], removed[state]) = (pivot, true);
        order.push(state);
        if order.len().is_multiple_of(16) {
            effort.progress.proceed()?;
        }
    }
    for &state in order.iter().rev() {
        let later = rows[state].inside.iter().map(|&(target, chance)| chance * values[target as usize]);
        values[state] += later.sum::<f64>();
    }
    Ok(Some(Values { values, roundings: if underflows { u64::MAX } else { roundings } }))
}

/// Conditions `row` on not staying at `state`, and gives the chance of that.
fn remove_loop(row: &mut Row, state: u32) -> f64 {
    row.inside.retain(|entry| entry.0 != state);
    let away = row.exit + row.inside.iter().map(|entry| entry.1).sum::<f64>();
    row.exit /= away;
    row.inside.iter_mut().for_each(|entry| entry.1 /= away);
    away
}

/// Writes `row + scale · pivot` to `sum`, and shows each entry that `row` lacked.
fn add_scaled(
    mut row: &[(u32, f64)],
    pivot: &[(u32, f64)],
    scale: f64,
    sum: &mut Vec<(u32, f64)>,
    mut filled: impl FnMut(u32, f64),
) {
    sum.clear();
    for &(target, chance) in pivot {
        while let Some(&entry) = row.first().filter(|entry| entry.0 < target) {
            sum.push(entry);
            row = &row[1..];
        }
        if let Some(&(_, old)) = row.first().filter(|entry| entry.0 == target) {
            sum.push((target, old + scale * chance));
            row = &row[1..];
        } else {
            sum.push((target, scale * chance));
            filled(target, scale * chance);
        }
    }
    sum.extend_from_slice(row);
}
