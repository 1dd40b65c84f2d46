//! Draws without replacement, by Stadlober's ratio of uniforms.
//!
//! `rand_distr` takes time in proportion to the draws when few of them are marked, and subtracts
//! logarithms of factorials, which lose five digits at 10¹⁰. Here each ratio is taken whole.

use crate::schedule::Random;
use rand::RngExt;
use statrs::function::factorial::ln_factorial;

/// The hat's width is 2√(2/e) times the standard deviation, plus 3 − 2√(3/e).
const WIDTH: (f64, f64) = (1.715_527_769_921_413_5, 0.898_916_162_058_898_8);

/// The number of `marked` among `draws` that are taken from `all`.
#[inline]
pub(super) fn hypergeometric(all: u64, marked: u64, draws: u64, random: &mut Random) -> u64 {
    if marked > all / 2 {
        return draws - hypergeometric(all, all - marked, draws, random);
    } else if draws > all / 2 {
        return marked - hypergeometric(all, marked, all - draws, random);
    } else if marked == 0 || draws == 0 {
        return 0;
    }
    let [all, marked, draws] = [all, marked, draws].map(|count| count as f64);
    let mean = draws * marked / all;
    let variance = mean * (all - marked) * (all - draws) / (all * (all - 1.0));
    let (width, rest) = (WIDTH.0 * (variance + 0.5).sqrt() + WIDTH.1, all - marked - draws);
    let mode = ((draws + 1.0) * (marked + 1.0) / (all + 2.0)) as u64 as f64;
    loop {
        let height = 1.0 - random.random::<f64>();
        let place = mean + 0.5 + width * (random.random::<f64>() - 0.5) / height;
        if place < 0.0 || place >= marked.min(draws) + 1.0 {
            continue;
        }
        let count = place as u64 as f64;
        let cells = |count: f64| [count, marked - count, draws - count, rest + count];
        if is_below(height, cells(mode), cells(count)) {
            return count as u64;
        }
    }
}

/// Whether `height` squared is below the ratio of the factorials of `modal` to those of `cells`.
#[inline]
fn is_below(height: f64, modal: [f64; 4], cells: [f64; 4]) -> bool {
    // Each cell differs from the modal one by the same distance, two upwards and two downwards.
    let distance = cells[0] - modal[0];
    let ratios = || modal.into_iter().zip(cells);
    let log_ratio = if ratios().any(|(modal, cell)| modal.min(cell) < 16.0) {
        ratios().map(|(modal, cell)| ln_factorial_ratio(modal, cell)).sum()
    } else {
        let slope = (modal[1] * modal[2] / (modal[0] * modal[3])).ln();
        let bend = |(modal, cell): (f64, f64)| {
            stirling(modal) - stirling(cell) - (cell + 0.5) * ((cell - modal) / modal).ln_1p()
        };
        distance * slope + ratios().map(bend).sum::<f64>()
    };
    height * (4.0 - height) - 3.0 <= log_ratio
        || (height * (height - log_ratio) < 1.0 && 2.0 * height.ln() <= log_ratio)
}

/// ln(a!/b!).
fn ln_factorial_ratio(a: f64, b: f64) -> f64 {
    if a.min(b) < 16.0 {
        return ln_factorial(a as u64) - ln_factorial(b as u64);
    }
    (a - b) * (a.ln() - 1.0) + stirling(a) - stirling(b) - (b + 0.5) * ((b - a) / a).ln_1p()
}

/// What Stirling's formula lacks of ln(count!), within 10⁻¹¹ from 16 on.
#[inline]
fn stirling(count: f64) -> f64 {
    let (inverse, square) = (1.0 / count, 1.0 / (count * count));
    inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square / 1260.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    #[test]
    fn draws_follow_the_distribution_at_every_size() {
        const TRIALS: f64 = 200_000.0;
        let (huge, mut random) = (1_000_000_000_000, Random::seed_from_u64(1));
        let cases =
            [(2, 1, 1), (9, 7, 6), (100, 40, 50), (10_000, 3, 900), (100_000_000, 30_000_000, 30_000)];
        for (all, marked, draws) in
            cases.into_iter().chain([(huge, huge / 3, 3_000_000), (huge, 500_000, 3_000_000)])
        {
            let mut seen = vec![0.0; marked.min(draws) as usize + 1];
            (0..TRIALS as u64)
                .for_each(|_| seen[hypergeometric(all, marked, draws, &mut random) as usize] += 1.0);
            // The chances, from the ratio of each to the next, over the range that came.
            let (first, last) =
                (seen.iter().position(|&times| times > 0.0), seen.iter().rposition(|&times| times > 0.0));
            let range = first.unwrap() as u64..=last.unwrap() as u64;
            let ratio = |x: u64| {
                ((marked - x) as f64 * (draws - x) as f64)
                    / ((x + 1) as f64 * (all + x + 1 - marked - draws) as f64)
            };
            let weights: Vec<f64> = range
                .clone()
                .scan(1.0, |weight, x| Some(std::mem::replace(weight, *weight * ratio(x))))
                .collect();
            let (total, mut gap, mut widest) = (weights.iter().sum::<f64>(), 0.0, 0.0_f64);
            for (x, weight) in range.zip(&weights) {
                gap += seen[x as usize] / TRIALS - weight / total;
                widest = widest.max(gap.abs());
            }
            assert!(weights.len() > 1 && widest * TRIALS.sqrt() < 1.95, "{all} {marked} {draws}: {widest}");
        }
    }
}
