//! Grids of n and b, such as `2..128:x2` and `n,2n..4n:n`.

use super::formula::{self, Fault, Term};
use crate::input;
use crate::usage;
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

/// The most rows in a study, and so the most values in a grid.
pub(super) const MAX_ROWS: usize = 500_000;

/// A parsed grid.
pub(super) struct Grid<'a> {
    text: &'a str,
    items: Vec<Item>,
}

/// The values of a grid at one n.
#[derive(Default)]
pub(super) struct Values {
    /// In rising order, each once.
    pub(super) kept: Vec<u64>,
    /// How many were below the least allowed.
    pub(super) left_out: u64,
}

struct Item {
    place: Range<usize>,
    first: Part,
    last: Option<Part>,
    step: Option<Part>,
    multiplies: bool,
}

struct Part(Term, Range<usize>);

impl<'a> Grid<'a> {
    /// Reads a grid whose numbers may be formulas over `names`.
    pub(super) fn parse(text: &'a str, names: &[&str]) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Err("the grid is empty. Write 8, 2,4,8 or 2..8.".into());
        }
        let items = split(text).map(|place| Item::parse(text, place, names)).collect::<Result<_, _>>();
        Ok(Self { text, items: items.map_err(|fault| fault.show(text))? })
    }

    /// The values at this `n`. Those below `allowed` are left out, and one above it is an error.
    pub(super) fn values(&self, n: Option<usize>, allowed: RangeInclusive<u64>) -> Result<Values, String> {
        let (mut kept, mut left_out) = (BTreeSet::new(), 0_u64);
        for item in &self.items {
            let below = item.add(n, &allowed, &mut kept).map_err(|fault| fault.show(self.text))?;
            left_out = left_out.saturating_add(below);
        }
        Ok(Values { kept: kept.into_iter().collect(), left_out })
    }

    /// Refuses a comma such as that of `1,500`, if what stands before it gives no value at any of `sizes`.
    /// Without `sizes`, this is the grid of n itself.
    pub(super) fn check_commas(&self, sizes: Option<&[usize]>) -> Result<(), String> {
        if let Some(at) = input::comma_before_zeros(self.text) {
            return Err(Fault::comma(at).show(self.text));
        }
        let gives_value = |item: &Item, n: Option<usize>| {
            let mut kept = BTreeSet::new();
            item.add(n, &(n.unwrap_or(2) as u64..=u64::MAX), &mut kept).is_ok() && !kept.is_empty()
        };
        let is_used = |item: &Item| match sizes {
            Some(sizes) => sizes.iter().any(|&n| gives_value(item, Some(n))),
            None => gives_value(item, None),
        };
        match self
            .items
            .iter()
            .find(|item| input::parts_thousands(self.text, item.place.end) && !is_used(item))
        {
            Some(item) => Err(Fault::comma(item.place.end).show(self.text)),
            None => Ok(()),
        }
    }
}

/// The `-b` of a single point: a number, or a formula in n.
#[derive(Clone, Debug)]
pub(crate) struct Bound(String);

impl std::str::FromStr for Bound {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        formula::formula(text, 0..text.len(), &["n"])
            .map(|_| Self(text.into()))
            .map_err(|fault| fault.show(text))
    }
}

impl Bound {
    /// The value of `bound`, if one was given, at this `n`.
    pub(crate) fn at(bound: Option<&Self>, n: usize) -> crate::Result<Option<u64>> {
        let Some(Self(text)) = bound else { return Ok(None) };
        if let Ok(b) = text.parse() {
            return Ok(Some(b));
        }
        let whole = formula::formula(text, 0..text.len(), &["n"])
            .and_then(|term| Part(term, 0..text.len()).whole(Some(n)))
            .map_err(|fault| usage!("-b: {}", fault.show(text)))?;
        whole.try_into().map(Some).map_err(|_| usage!("-b {text} is negative. Use -b {n} or more."))
    }
}

/// The places between those commas that stand outside brackets.
fn split(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (mut depth, mut start) = (0, 0);
    let commas = text.char_indices().filter(move |&(_, c)| {
        depth += i64::from(c == '(') - i64::from(c == ')');
        c == ',' && depth <= 0
    });
    let ends = commas.map(|(at, _)| at).chain([text.len()]);
    ends.map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

impl Item {
    fn parse(text: &str, place: Range<usize>, names: &[&str]) -> Result<Self, Fault> {
        let part = |place: Range<usize>| Ok(Part(formula::formula(text, place.clone(), names)?, place));
        let item = &text[place.clone()];
        let at = |rest: &str| place.end - rest.len();
        if item.len() > 1 && item.starts_with('0') && item.bytes().all(|byte| byte.is_ascii_digit()) {
            let alone = || Fault::new(place.clone(), "leave out the leading zeros.");
            return Err(place.start.checked_sub(1).map_or_else(alone, Fault::comma));
        }
        let Some((first, rest)) = item.split_once("..") else {
            if item.contains(':') && place.start > 0 && input::parts_thousands(text, place.start - 1) {
                return Err(Fault::comma(place.start - 1));
            }
            if item.contains(':') || is_dashed_range(item) {
                return Err(Fault::new(place, "write a range as 2..8, or with a step as 10..100:10."));
            }
            return Ok(Self {
                first: part(place.clone())?,
                last: None,
                step: None,
                multiplies: false,
                place,
            });
        };
        let rest = rest.strip_prefix('=').unwrap_or(rest);
        let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
        let factor = step.and_then(|step| step.trim_start().strip_prefix(['x', 'X', '*', '×']));
        Ok(Self {
            first: part(place.start..place.start + first.len())?,
            last: Some(part(at(rest)..at(rest) + last.len())?),
            step: factor.or(step).map(|step| part(at(step)..place.end)).transpose()?,
            multiplies: factor.is_some(),
            place,
        })
    }

    /// Adds the allowed values to `kept`, and counts those below them.
    fn add(
        &self,
        n: Option<usize>,
        allowed: &RangeInclusive<u64>,
        kept: &mut BTreeSet<u64>,
    ) -> Result<u64, Fault> {
        let refuse = |what: String| Err(Fault::new(self.place.clone(), what));
        let first = self.first.whole(n)?;
        let last = self.last.as_ref().map_or(Ok(first), |last| last.whole(n))?;
        let step = self.step.as_ref().map_or(Ok(1), |step| step.whole(n))?;
        if self.multiplies && (step < 2 || first < 1) {
            return refuse(
                "a range that multiplies needs a start of 1 or more and a factor of 2 or more.".into(),
            );
        }
        if step < 1 {
            return refuse("the step must be 1 or more.".into());
        }
        if last < first {
            // `n..100` runs out as n grows, which is no mistake.
            let is_fixed = |part: &Part| matches!(part.0, Term::Number(_));
            let is_mistake = n.is_none() || (is_fixed(&self.first) && self.last.iter().all(is_fixed));
            return if is_mistake {
                refuse(format!("the range is empty. Write {last}..{first}."))
            } else {
                Ok(1)
            };
        }
        let (least, most) = (i128::from(*allowed.start()), i128::from(*allowed.end()));
        let next = |value: &i128| Some(if self.multiplies { value * step } else { value + step });
        let from = |first| std::iter::successors(Some(first), next).take_while(|&value| value <= last);
        // Long ranges are measured, not walked.
        let (below, count, start) = if self.multiplies {
            let below = from(first).take_while(|&value| value < least).count();
            (below as i128, from(first).count() as i128, from(first).nth(below).unwrap_or(last + 1))
        } else {
            let count = (last - first) / step + 1;
            let below = ((least - first + step - 1) / step).clamp(0, count);
            (below, count, first + below * step)
        };
        if count - below + kept.len() as i128 > MAX_ROWS as i128 {
            return refuse(format!(
                "the grid has more than {MAX_ROWS} values. Add a step, such as :100 or :x2."
            ));
        }
        for value in from(start) {
            if value > most {
                return refuse(format!("{value} is above the limit. Use {most} or less."));
            }
            kept.insert(value as u64);
        }
        Ok(below as u64)
    }
}

/// Whether `item` is like `2-8`, which as a formula would be −6.
fn is_dashed_range(item: &str) -> bool {
    let is_number = |text: &str| text.trim().parse::<u64>().is_ok();
    item.split_once(['-', '–']).is_some_and(|(first, last)| is_number(first) && is_number(last))
}

impl Part {
    /// The value, which fits in 64 bits so that ranges cannot overflow.
    fn whole(&self, n: Option<usize>) -> Result<i128, Fault> {
        let refuse = |what: String| {
            Fault::new(self.1.clone(), n.map_or(String::new(), |n| format!("at n = {n}, ")) + &what)
        };
        let value = self.0.value(&|_| (n.unwrap_or(0) as u64).into());
        let value = value.map_err(|why| refuse(format!("the formula {why}.")))?.low;
        if value.float().abs() > 1e18 {
            return Err(refuse("this is far too large.".into()));
        }
        value
            .whole()
            .ok_or_else(|| refuse(format!("{value} is not a whole number. Use ceil(…) or floor(…).")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// The values of a grid of b at n = 4.
    fn values(text: &str) -> Result<(Vec<u64>, u64), String> {
        let values = Grid::parse(text, &["n"])?.values(Some(4), 4..=1_000_000_000)?;
        Ok((values.kept, values.left_out))
    }

    #[test]
    fn grids_give_their_values_in_order() {
        for (text, kept, left_out) in [
            ("8", vec![8], 0),
            ("8, 2,4,8", vec![4, 8], 1),
            ("2..6", vec![4, 5, 6], 2),
            ("2..=6", vec![4, 5, 6], 2),
            ("10..35:10", vec![10, 20, 30], 0),
            ("1..20:x2", vec![4, 8, 16], 2),
            ("n,n+1,2n,10*n", vec![4, 5, 8, 40], 0),
            ("n..3n:n", vec![4, 8, 12], 0),
            ("max(n, 6),1.5n,n^2", vec![6, 16], 0),
            ("n..3", vec![], 1),
            ("-10^15..5", vec![4, 5], 1_000_000_000_000_004),
        ] {
            assert_eq!(values(text), Ok((kept, left_out)), "{text}");
        }
    }

    #[test]
    fn bad_grids_name_their_fault() {
        for (text, words) in [
            (" ", "empty"),
            ("4,,8", "column 3"),
            ("4..", "column 4"),
            ("8..4", "Write 4..8"),
            ("4-8", "write a range as"),
            ("4..8:0", "step must be"),
            ("4..8:x1", "factor of 2"),
            ("10,000", "as 1000"),
            ("n/3", "at n = 4, 1.333333 is not a whole"),
            ("1..10^9", "more than 500000"),
            ("2^31", "above the limit"),
            ("9^99", "too large"),
        ] {
            assert!(values(text).is_err_and(|said| said.contains(words)), "{text}: {:?}", values(text));
        }
    }

    proptest! {
        #![proptest_config(crate::study::seeded(2000))]

        #[test]
        fn no_text_makes_a_grid_panic(text in "(\\.\\.|:x|1e18|[-*^(),.:=n0-3 ×]){0,10}") {
            if let Ok((kept, _)) = values(&text) {
                prop_assert!(kept.is_sorted() && kept.iter().all(|&b| b >= 4));
            }
        }

        #[test]
        fn a_range_is_the_plain_loop(first in -9..20_i64, length in 0..20_i64, step in 1..7_usize) {
            let all = (first..=first + length).step_by(step);
            let kept = all.clone().filter(|&b| b >= 4).map(|b| b as u64).collect();
            let wanted = (kept, all.filter(|&b| b < 4).count() as u64);
            prop_assert_eq!(values(&format!("{first}..{}:{step}", first + length)), Ok(wanted));
        }
    }
}
