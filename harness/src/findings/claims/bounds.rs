//! The first paper's claims about steps and costs.

use super::{Claim, Ruling};
use crate::figures::{Verdict, Worst};
use crate::findings::Evidence;
use crate::findings::table1::Line;
use crate::findings::words::{ends, list, number};
use crate::rows::Record;
use conclave_protocols::fast;
use conclave_protocols::papers::{FAST_POSTING, PrintedRow, TABLE_1, TABLE_1_SIZE};

/// Growth is judged from this n on, since lower-order terms rule below it.
const GROWN: usize = 8;
/// How much a cost may gain on its claimed growth from the smaller sizes to the largest.
const DRIFT: f64 = 1.1;

pub(super) fn claims(evidence: &Evidence) -> Vec<Claim> {
    let mut claims: Vec<Claim> = evidence.table1.lines.iter().filter_map(printed_cost).collect();
    claims.push(lower_bound(&evidence.worst_cases));
    for protocol in TABLE_1.iter().map(|row| row.protocol).filter(|&name| name != fast::ABOUT.name) {
        let text = format!("Section 2.3's formula bounds the steps of {protocol}");
        claims.push(ceiling(text, &evidence.worst_cases_of(protocol), |record| record.formula));
    }
    let posted = |record: &Record| Some(FAST_POSTING(record.n as f64, record.b? as f64));
    let postings: Vec<&Record> = evidence.postings.iter().collect();
    claims.push(ceiling("fast has every intention by step 2b + 2".into(), &postings, posted));
    let runs = evidence.worst_cases_of(fast::ABOUT.name);
    claims.push(ceiling("fast ends by step 3b + 3".into(), &runs, |record| record.formula));
    claims.extend(TABLE_1.iter().map(|row| growth(row, &evidence.worst_cases_of(row.protocol))));
    claims
}

fn printed_cost(line: &Line) -> Option<Claim> {
    let (verdict, relation) = line.against_printed()?;
    Some(Claim {
        text: format!(
            "Table 1: {} costs {} at n = b = {}",
            line.printed.protocol,
            number(line.printed.cost),
            line.n
        ),
        ruling: Ruling::Plain(verdict),
        evidence: format!(
            "The true cost is {}, which {relation}. The paper's own formula gives {}.",
            ends(line.worst, line.switches),
            number(line.formula_cost())
        ),
    })
}

/// A worst case beside a bound.
struct Case<'a> {
    record: &'a Record,
    worst: Worst,
    bound: f64,
    verdict: Verdict,
}

impl<'a> Case<'a> {
    fn all(
        records: impl IntoIterator<Item = &'a Record>,
        bound: impl Fn(&Record) -> Option<f64>,
        judge: fn(Worst, f64) -> Verdict,
    ) -> Vec<Self> {
        let case = |record: &'a Record| {
            let (worst, bound) = (record.worst?, bound(record)?);
            Some(Self { record, worst, bound, verdict: judge(worst, bound) })
        };
        records.into_iter().filter_map(case).collect()
    }

    fn words(&self) -> String {
        let (n, b) = (self.record.n, number(self.record.b));
        format!("at n = {n}, b = {b}, {} steps against {}", ends(self.worst, 1), number(self.bound))
    }

    /// How far the longest run found is above the bound.
    fn excess(&self) -> f64 {
        self.worst.lower().map_or(f64::INFINITY, |lower| lower as f64) - self.bound
    }
}

fn verb(verdict: Verdict) -> &'static str {
    ["holds", "is open", "is violated"][verdict as usize]
}

/// The gravest verdict, and a sentence that counts them all.
fn tally(cases: &[Case]) -> (Ruling, String) {
    let count = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
    let verdicts = [Verdict::Violated, Verdict::Open, Verdict::Holds].into_iter().filter(|&v| count(v) > 0);
    let parts = list(verdicts.map(|verdict| format!("{} at {}", verb(verdict), count(verdict))));
    let largest = cases.iter().map(|case| case.record.n).max().unwrap_or(0);
    let verdict = cases.iter().map(|case| case.verdict).max().unwrap_or(Verdict::Open);
    (Ruling::Plain(verdict), format!("Of {} worst cases up to n = {largest}, it {parts}.", cases.len()))
}

fn ceiling(text: String, records: &[&Record], bound: impl Fn(&Record) -> Option<f64>) -> Claim {
    let cases = Case::all(records.iter().copied(), bound, Worst::at_most);
    let (ruling, mut evidence) = tally(&cases);
    let violations: Vec<&Case> = cases.iter().filter(|case| case.verdict == Verdict::Violated).collect();
    if let Some(smallest) = violations.first() {
        evidence += &format!(" The smallest violation: {}.", smallest.words());
        let largest = violations[violations.len() - 1].record.n;
        if let Some(case) = violations[1..].iter().find(|case| case.record.n == largest) {
            evidence += &format!(" Another: {}.", case.words());
        }
        let in_table =
            |case: &&Case| (case.record.n, case.record.b) == (TABLE_1_SIZE, Some(TABLE_1_SIZE as u64));
        if let Some(case) = cases.iter().find(in_table) {
            evidence += &format!(" It {} in Table 1: {}.", verb(case.verdict), case.words());
        }
    } else if cases.iter().all(|case| case.worst.is_exact()) {
        let spare = || cases.iter().map(|case| -case.excess());
        evidence += &match spare().reduce(f64::min).zip(spare().reduce(f64::max)) {
            Some((0.0, 0.0)) => " It is tight: at each, some schedule reaches it.".into(),
            Some((least, most)) if least == most => {
                format!(" It is not tight: the worst case is always {least} less.")
            }
            Some((least, most)) => format!(" The worst case is from {least} to {most} less."),
            None => String::new(),
        };
    }
    Claim { text, ruling, evidence }
}

fn lower_bound(records: &[Record]) -> Claim {
    let cases = Case::all(records, |record| record.lower_bound, Worst::at_least);
    let (ruling, mut evidence) = tally(&cases);
    let mut protocols: Vec<&str> = cases.iter().map(|case| case.record.protocol.as_str()).collect();
    protocols.dedup();
    evidence += &format!(" They are of {}.", list(protocols));
    if let Some(nearest) = cases.iter().min_by(|a, b| a.excess().total_cmp(&b.excess())) {
        evidence += &format!(" With the least to spare is {}: {}.", nearest.record.protocol, nearest.words());
    }
    evidence += " The claim is about the worst case, so a shorter run does not contradict it.";
    Claim { text: "Every protocol needs 3b − n + 3 steps".into(), ruling, evidence }
}

/// Whether the cost, divided by the function inside the O, has stopped rising.
fn growth(printed: &PrintedRow, records: &[&Record]) -> Claim {
    let text = format!("The cost of {} is {}", printed.protocol, printed.asymptotic_cost);
    let largest = records.iter().map(|record| record.n).max().unwrap_or(0);
    let sizes = records.iter().map(|record| record.n);
    let smaller = sizes.filter(|&n| n <= largest / 3).max().unwrap_or(0);
    let highest = |sizes: std::ops::RangeInclusive<usize>| {
        let ratio = |record: &&Record| {
            let cost = record.cost(record.worst?.upper()?).map_or(f64::INFINITY, |cost| cost as f64);
            Some(cost / (printed.cost_growth)(record.n as f64, record.b? as f64))
        };
        records.iter().filter(|record| sizes.contains(&record.n)).filter_map(ratio).reduce(f64::max)
    };
    let Some((early, late)) = highest(GROWN..=smaller).zip(highest(largest..=largest)) else {
        return Claim {
            text,
            ruling: Ruling::Plain(Verdict::Open),
            evidence: "Too few sizes were measured.".into(),
        };
    };
    Claim {
        text,
        ruling: if late <= DRIFT * early { Ruling::Consistent } else { Ruling::Plain(Verdict::Open) },
        evidence: format!(
            "The worst-case cost, divided by the function inside the O, is at most {early:.2} for n from {GROWN} \
             to {smaller} and at most {late:.2} at n = {largest}. That is evidence, not proof."
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schedule::Scheduler;

    fn records(steps: fn(u64) -> Worst) -> Vec<Record> {
        let record = |n: u64| Record {
            worst: Some(steps(n)),
            switches: Some(2),
            lower_bound: Some(3.0 * n as f64),
            ..Record::new("any", n as usize, Some(n), Scheduler::Worst)
        };
        [8, 16, 32, 128].map(record).into()
    }

    #[test]
    fn a_cost_that_outgrows_its_claim_is_not_called_consistent() {
        let ruling = |steps| growth(&TABLE_1[0], &records(steps).iter().collect::<Vec<_>>()).ruling;
        assert_eq!(ruling(|n| Worst::Exact(5 * n * n * n)), Ruling::Consistent);
        assert_eq!(ruling(|n| Worst::Exact(n * n * n * u64::from(n.ilog2()))), Ruling::Plain(Verdict::Open));
    }

    #[test]
    fn the_verdict_follows_the_records() {
        let ruling = |steps| lower_bound(&records(steps)).ruling;
        assert_eq!(ruling(|n| Worst::Exact(3 * n)), Ruling::Plain(Verdict::Holds));
        assert_eq!(ruling(|n| Worst::between(n, Some(3 * n))), Ruling::Plain(Verdict::Open));
        assert_eq!(ruling(|n| Worst::Exact(2 * n + 100)), Ruling::Plain(Verdict::Violated));
    }
}
