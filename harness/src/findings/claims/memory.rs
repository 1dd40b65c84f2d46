//! The first paper's claims about private memory.

use super::{Claim, Ruling};
use crate::Formula;
use crate::Result;
use crate::figures::Verdict;
use crate::findings::Evidence;
use crate::findings::words::{list, number};
use conclave_protocols::bits::width;
use conclave_protocols::papers::{PrintedRow, TABLE_1};

/// A count of bits is compared with the declared memory at every n up to this.
const COUNTED: usize = 128;
/// The sizes at which growth is looked at. Each is the square of the one before, so log n doubles.
const SQUARES: [usize; 3] = [16, 256, 65_536];

pub(super) fn claims(evidence: &Evidence) -> Result<Vec<Claim>> {
    TABLE_1.iter().map(|printed| claim(printed, evidence)).collect()
}

fn claim(printed: &PrintedRow, evidence: &Evidence) -> Result<Claim> {
    let family = evidence.catalog.find(printed.protocol)?;
    let declared = |n: usize| Ok((n, family.at(n)?.facts().private_bits.unwrap_or(u64::MAX)));
    let (amount, (ruling, mut words)) = match printed.memory_bits {
        Some((name, bits)) => {
            (name, against_count(&(2..=COUNTED).map(declared).collect::<Result<Vec<_>>>()?, bits))
        }
        None => (
            printed.memory,
            against_logarithm(&SQUARES.into_iter().map(declared).collect::<Result<Vec<_>>>()?),
        ),
    };
    let searches = evidence.verifications_of(printed.protocol);
    let reached: Vec<(usize, u64)> =
        searches.iter().filter_map(|(n, found)| Some((*n, found.private_bits()?))).collect();
    words += &format!(
        " The private states really reached at n = {} need {} bits.",
        list(reached.iter().map(|found| found.0)),
        list(reached.iter().map(|found| found.1))
    );
    let fits = |&(n, bits): &(usize, u64)| declared(n).is_ok_and(|(_, declared)| bits <= declared);
    let is_confirmed = !reached.is_empty() && reached.iter().all(fits);
    let bits = if amount == "1" { "bit" } else { "bits" };
    Ok(Claim {
        text: format!("A cardinal of {} needs {amount} {bits} of private memory", printed.protocol),
        ruling: if is_confirmed { ruling } else { Ruling::Plain(Verdict::Open) },
        evidence: words,
    })
}

fn against_count(declared: &[(usize, u64)], claimed: Formula) -> (Ruling, String) {
    let exceeds = |(n, bits): (usize, u64), size: usize| bits as f64 > claimed(size as f64, n as f64);
    let over: Vec<(usize, u64)> = declared.iter().copied().filter(|&at| exceeds(at, at.0)).collect();
    let Some(&(n, bits)) = over.last() else {
        return (Ruling::of(true), format!("Its variables fit at every n up to {COUNTED}."));
    };
    let words = format!(
        "Up to n = {COUNTED}, its variables need more at n = {}: {bits} bits against {} at n = {n}.",
        list(over.iter().map(|at| at.0)),
        claimed(n as f64, n as f64)
    );
    if over.iter().any(|&at| exceeds(at, at.0 + 1)) {
        return (Ruling::of(false), words);
    }
    (Ruling::Partly, words + " It holds with counters of ⌈log₂(n + 1)⌉ bits, which can count to n.")
}

fn against_logarithm(declared: &[(usize, u64)]) -> (Ruling, String) {
    let per_digit: Vec<f64> = declared.iter().map(|&(n, bits)| bits as f64 / f64::from(width(n))).collect();
    let keeps_doubling = per_digit.windows(2).all(|pair| pair[1] > 2.0 * pair[0]);
    let words = format!(
        "At n = {} its variables take {} bits, which is {} times log₂ n.",
        list(declared.iter().map(|at| number(at.0))),
        list(declared.iter().map(|at| number(at.1))),
        list(per_digit.iter().map(|ratio| number(ratio.round())))
    );
    (if keeps_doubling { Ruling::of(false) } else { Ruling::Consistent }, words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verdict_follows_the_declared_bits() {
        let claimed: Formula = |n, _| width(n as usize).into();
        let ruling = |bits| against_count(&[(7, 3), (8, bits)], claimed).0;
        assert_eq!([3, 4, 5].map(ruling), [Ruling::of(true), Ruling::Partly, Ruling::of(false)]);
        assert_eq!(against_logarithm(&SQUARES.map(|n| (n, 9 * u64::from(width(n))))).0, Ruling::Consistent);
        assert_eq!(against_logarithm(&SQUARES.map(|n| (n, n as u64))).0, Ruling::of(false));
    }
}
