//! Sparse elimination of states, cheapest first.
//!
//! Removing a state sends the chances that led to it on to where it leads. Nothing is ever
//! subtracted (Grassmann, Taksar and Heyman's device), so rare exits lose no digits.

use super::system::Row;
use std::{cmp::Reverse, collections::BinaryHeap};

/// The most entries that may fill in: about 600 MiB.
const MAX_FILL: usize = 25_000_000;

/// The solution, if it takes at most `work` multiplications. `tick` is called now and then.
pub(super) fn solve(rows: &[Row], constants: &[f64], mut work: u64, tick: &dyn Fn()) -> Option<Vec<f64>> {
    let (mut rows, mut values) = (rows.to_vec(), constants.to_vec());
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
        let pivot = rows[state].clone();
        for source in std::mem::take(&mut sources[state]) {
            let row = &mut rows[source as usize];
            work = work.checked_sub((row.inside.len() + pivot.inside.len()) as u64)?;
            let chance = row.inside.remove(row.inside.partition_point(|entry| (entry.0 as usize) < state)).1;
            row.exit += chance * pivot.exit;
            values[source as usize] += chance * values[state];
            add_scaled(&row.inside, &pivot.inside, chance, &mut merged, |target| {
                sources[target as usize].push(source);
                fill += 1;
            });
            row.inside.clone_from(&merged);
        }
        if fill > MAX_FILL {
            return None;
        }
        removed[state] = true;
        order.push(state);
        tick();
    }
    for &state in order.iter().rev() {
        let later = rows[state].inside.iter().map(|&(target, chance)| chance * values[target as usize]);
        values[state] += later.sum::<f64>();
    }
    Some(values)
}

/// Conditions `row` on not staying at `state`, and gives the chance of that.
fn remove_loop(row: &mut Row, state: u32) -> f64 {
    row.inside.retain(|entry| entry.0 != state);
    let away = row.exit + row.inside.iter().map(|entry| entry.1).sum::<f64>();
    row.exit /= away;
    row.inside.iter_mut().for_each(|entry| entry.1 /= away);
    away
}

/// Writes `row + scale · pivot` to `sum`, and names each entry that `row` lacked.
fn add_scaled(
    mut row: &[(u32, f64)],
    pivot: &[(u32, f64)],
    scale: f64,
    sum: &mut Vec<(u32, f64)>,
    mut filled: impl FnMut(u32),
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
            filled(target);
        }
    }
    sum.extend_from_slice(row);
}
