//! The first paper's Table 1 at any n and b: what it prints, what its formulas give and what is measured.

use super::words::{ends, number, share_apart};
use crate::analysis::worst::Comparison;
use crate::figures::{Verdict, Worst};
use crate::rows::{Table, Value};
use crate::{Error, Family, Limits, Progress, Result, builtin, row};
use conclave_protocols::papers::{PrintedRow, TABLE_1, TABLE_1_SIZE};

/// The table's fields in three groups, each narrow enough for a page.
const PARTS: [&[&str]; 3] = [
    &["protocol", "n", "b", "switches", "printed_cost", "formula_cost", "cost_lower", "cost_upper", "exact"],
    &["protocol", "paper_switches", "paper_steps", "paper_memory", "paper_cost", "memory_bits"],
    &["protocol", "note"],
];

/// Table 1 at one n and b.
pub struct Table1 {
    pub(super) lines: Vec<Line>,
}

/// One protocol's line.
pub(super) struct Line {
    pub(super) printed: &'static PrintedRow,
    pub(super) n: usize,
    b: u64,
    pub(super) switches: u64,
    /// The steps by the paper's formula.
    formula: f64,
    pub(super) worst: Worst,
    /// The limit that kept the worst case from being bounded, if one did.
    limit: Option<String>,
    /// The private memory of the hungriest cardinal.
    memory_bits: Option<u64>,
}

impl Table1 {
    /// Measures the paper's three protocols.
    pub fn measure(n: usize, b: u64, limits: Limits, progress: &dyn Progress) -> Result<Self> {
        let mut comparison = Comparison::new(n, b, limits);
        Self::with(n, b, |family| match comparison.steps(family, progress) {
            // The formulas and the other protocols are still worth showing.
            Err(Error::Limit(why)) => Ok((Worst::between(0, None), Some(why))),
            measured => measured.map(|found| (found.worst, found.limit)),
        })
    }

    /// Whether every worst case has a proved ceiling.
    pub fn is_bounded(&self) -> bool {
        self.lines.iter().all(|line| line.worst.upper().is_some())
    }

    /// The table whose worst cases come from `worst`, each with any limit that it reached.
    pub(super) fn with(
        n: usize,
        b: u64,
        mut worst: impl FnMut(&Family) -> Result<(Worst, Option<String>)>,
    ) -> Result<Self> {
        let catalog = builtin();
        let line = |printed: &'static PrintedRow| {
            let family = catalog.find(printed.protocol)?;
            let (worst, limit) = worst(family)?;
            let protocol = family.at(n)?;
            let formula = family.about.claims.formula.expect("the paper has a formula for each protocol");
            Ok(Line {
                printed,
                n,
                b,
                switches: protocol.facts().switches.expect("the paper's protocols count their switches"),
                formula: formula(n as f64, b as f64),
                worst,
                limit,
                memory_bits: protocol.facts().private_bits,
            })
        };
        Ok(Self { lines: TABLE_1.iter().map(line).collect::<Result<_>>()? })
    }

    /// Every field, for programs.
    pub fn whole(&self) -> Table {
        Table::of(self.lines.iter().map(Line::fields))
    }

    /// The costs, the paper's other columns and the notes, for people.
    pub fn parts(&self) -> [Table; 3] {
        let only = |line: &Line, part: &[&str]| {
            line.fields().into_iter().filter(|field| part.contains(&field.0)).collect()
        };
        PARTS.map(|part| Table::of(self.lines.iter().map(|line| only(line, part))))
    }
}

impl Line {
    /// The printed cost, which exists only at the paper's own n and b.
    fn printed_cost(&self) -> Option<u64> {
        (self.n == TABLE_1_SIZE && self.b == TABLE_1_SIZE as u64).then_some(self.printed.cost)
    }

    pub(super) fn formula_cost(&self) -> f64 {
        self.switches as f64 * self.formula
    }

    fn cost(&self, steps: Option<u64>) -> Option<u128> {
        steps.map(|steps| u128::from(steps) * u128::from(self.switches))
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let limit = self.limit.as_ref().map(|why| format!("A limit was reached: {why}"));
        let notes = [self.printed_against_formula(), Some(self.truth()), limit, self.memory_note()];
        row![
            "protocol" => self.printed.protocol,
            "n" => self.n,
            "b" => self.b,
            "switches" => self.switches,
            "printed_cost" => self.printed_cost(),
            "formula_cost" => whole_if_possible(self.formula_cost()),
            "cost_lower" => self.cost(self.worst.lower()),
            "cost_upper" => self.cost(self.worst.upper()),
            "exact" => self.worst.is_exact(),
            "formula" => whole_if_possible(self.formula),
            "lower" => self.worst.lower(),
            "upper" => self.worst.upper(),
            "formula_verdict" => self.worst.at_most(self.formula).name(),
            "paper_switches" => self.printed.switches,
            "paper_steps" => self.printed.steps,
            "paper_memory" => self.printed.memory,
            "paper_cost" => self.printed.asymptotic_cost,
            "memory_bits" => self.memory_bits,
            "note" => notes.into_iter().flatten().collect::<Vec<_>>().join(" "),
        ]
    }

    /// How the printed cost differs from the paper's own formula, and what arithmetic would give it.
    fn printed_against_formula(&self) -> Option<String> {
        let printed = self.printed_cost()? as f64;
        let (how, steps) = self.printed.reconstruction;
        let mut note = format!(
            "The printed cost is {} that of the paper's formula.",
            share_apart(printed, self.formula_cost(), true)
        );
        if self.switches as f64 * steps(self.n as f64, self.b as f64) == printed {
            note +=
                &format!(" A reconstruction, which may not be the authors' method, gives it exactly: {how}.");
        }
        Some(note)
    }

    /// How the measured worst case stands to the formula and to the printed cost.
    fn truth(&self) -> String {
        let formula = number(self.formula);
        let verdict = match self.worst.at_most(self.formula) {
            Verdict::Holds => format!("within the formula's {formula}"),
            Verdict::Open if self.worst.upper().is_none() => {
                format!("with no proved ceiling, so the formula's {formula} is undecided")
            }
            Verdict::Open => format!("a bracket that contains the formula's {formula}"),
            Verdict::Violated => format!("so a real schedule outlasts the formula's {formula}"),
        };
        let printed =
            self.against_printed().map_or(String::new(), |(_, words)| format!(" The true cost {words}."));
        format!("The worst case is {} steps, {verdict}.{printed}", ends(self.worst, 1))
    }

    /// Whether the printed cost is the true one, and the rest of "The true cost …".
    pub(super) fn against_printed(&self) -> Option<(Verdict, String)> {
        let printed = self.printed_cost()?;
        let steps = printed as f64 / self.switches as f64;
        let nearest = match (self.worst.at_most(steps), self.worst.at_least(steps)) {
            (Verdict::Violated, _) => self.worst.lower().map_or(f64::INFINITY, |lower| lower as f64),
            (_, Verdict::Violated) => self.worst.upper()? as f64,
            (Verdict::Holds, Verdict::Holds) => return Some((Verdict::Holds, "is the printed one".into())),
            _ => return Some((Verdict::Open, "may be the printed one".into())),
        };
        let share = share_apart(nearest, steps, self.worst.is_exact());
        Some((Verdict::Violated, format!("is {share} the printed one")))
    }

    fn memory_note(&self) -> Option<String> {
        let bits = self.memory_bits?;
        let index = conclave_protocols::bits::width(self.n);
        match self.printed.memory_bits.map(|(name, formula)| (name, formula(self.n as f64, self.b as f64))) {
            Some((_, claimed)) if claimed == bits as f64 => None,
            Some((name, claimed)) => Some(format!(
                "Private memory is {} bits, where the paper's {name} is {claimed}.",
                number(bits)
            )),
            None => Some(format!(
                "Private memory is {} bits, where the paper says {} and L = ⌈log₂ n⌉ is {index}.",
                number(bits),
                self.printed.memory
            )),
        }
    }
}

/// A count where the number is one, so that JSON readers get an integer.
fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 && number < 2_f64.powi(53) { (number as u64).into() } else { number.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_with_no_ceiling_names_its_limit_and_is_no_bracket() {
        let cut_short = |_: &Family| Ok((Worst::between(9, None), Some("it is too large.".into())));
        let notes = format!("{:?}", Table1::with(5, 5, cut_short).expect("the size is sound").whole().rows);
        assert!(notes.contains("at least 9 steps, with no proved ceiling"), "{notes}");
        assert!(
            notes.contains("A limit was reached: it is too large.") && !notes.contains("bracket"),
            "{notes}"
        );
    }
}
