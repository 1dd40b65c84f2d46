use super::search::{Datum, Lack, closed_form};
use crate::schedule::Random;
use crate::study::formula::{self, Span};
use conclave_protocols::bits;
use rand::{RngExt, SeedableRng};

/// The values of `law`, in `names` and L, at these points.
fn data(law: &str, names: &[&str], points: impl IntoIterator<Item = Vec<u64>>) -> Vec<Datum> {
    let term = formula::formula(law, 0..law.len(), &[names, &["l"]].concat()).unwrap();
    let datum = |at: Vec<u64>| {
        let of = |name: usize| at.get(name).copied().unwrap_or(bits::width(at[0] as usize).into()).into();
        Datum { value: term.value(&of).unwrap(), at }
    };
    points.into_iter().map(datum).collect()
}

fn grid(bounds: fn(u64) -> Vec<u64>) -> impl Iterator<Item = Vec<u64>> {
    (3..=24).flat_map(move |n| bounds(n).into_iter().map(move |b| vec![n, b]))
}

fn three_lines() -> impl Iterator<Item = Vec<u64>> {
    grid(|n| vec![2 * n, 3 * n, 4 * n + 1])
}

fn found(names: &[&str], data: &[Datum]) -> Option<(String, String)> {
    let found = closed_form(names, data).ok()?;
    Some((found.formula, found.condition.iter().map(|list| list.join(" or ")).collect::<Vec<_>>().join("; ")))
}

#[test]
fn each_kind_of_term_is_found_and_written_plainly() {
    for law in [
        "0",
        "(n^2 + 3*n)/2",
        "n^2 + n*H(n - 1) - n",
        "n*H(n) + n",
        "n*2^n - 2^n",
        "floor(n/2) + 3*n",
        "(4*n^2 - 27/n)/27",
        "n*L^2 - 7",
    ] {
        let data = data(law, &["n"], (2..=30).map(|n| vec![n]));
        assert_eq!(found(&["n"], &data), Some((law.into(), String::new())));
    }
}

#[test]
fn a_formula_in_b_is_collected_by_b() {
    let data = data("4b(n - 1) - n^2 + 3n - 1", &["n", "b"], three_lines());
    assert_eq!(found(&["n", "b"], &data), Some(("b*(4*n - 4) - n^2 + 3*n - 1".into(), "b >= 2n".into())));
}

#[test]
fn parameters_are_variables_like_any_other() {
    let (law, names) = ("3*n^2*k^2 + n*k - 1", ["n", "k"]);
    let over = |ks: std::ops::RangeInclusive<u64>| {
        found(&names, &data(law, &names, (2..=14).flat_map(|n| ks.clone().map(move |k| vec![n, k])))).unwrap()
    };
    assert_eq!(over(1..=5), (law.into(), String::new()));
    assert_eq!(over(2..=2), ("12*n^2 + 2*n - 1".into(), "k == 2".into()));
}

#[test]
fn the_condition_says_no_more_than_the_points_show() {
    let condition = |law, bounds| found(&["n", "b"], &data(law, &["n", "b"], grid(bounds))).unwrap().1;
    assert_eq!(condition("3b + 2", |n| vec![n, 2 * n, 3 * n]), "");
    assert_eq!(condition("3b + 2", |n| vec![2 * n, 3 * n, 4 * n + 1]), "b >= 2n");
    assert_eq!(condition("b*n", |n| vec![2 * n + 1]), "b == 2n + 1");
    assert_eq!(condition("b^2", |n| vec![2 * n, 3 * n]), "b == 2n or b == 3n");
    assert_eq!(condition("b*n + max(0, 2n - 1 - b)^7", |n| (n..=3 * n).collect()), "b >= 2n - 1");
    assert_eq!(condition("b*n + max(0, 2n - 5 - b)^7", |n| vec![n, 2 * n, 4 * n, 8 * n]), "b >= 2n");
    assert_eq!(condition("b*max(n, 4)", |n| vec![n, 2 * n, 3 * n]), "n >= 4");
}

#[test]
fn a_bracket_can_contradict_but_never_confirm() {
    let widened = |from: u64, shift: u64| {
        let mut data = data("n^2", &["n"], (2..=20).map(|n| vec![n]));
        for datum in data.iter_mut().filter(|datum| datum.at[0] >= from) {
            let low = datum.at[0].pow(2) + shift;
            datum.value = Span { low: low.into(), high: (low + 1).into() };
        }
        closed_form(&["n"], &data).map(|found| found.fitted + found.confirmed)
    };
    assert_eq!(widened(12, 0), Ok(10));
    assert_eq!(widened(20, 1), Err(Lack::NothingFits));
    assert_eq!(widened(6, 0), Err(Lack::TooFewPoints));
}

#[test]
fn random_laws_are_found_and_none_is_invented_once_they_are_perturbed() {
    let (mut random, names) = (Random::seed_from_u64(18), ["n", "b"]);
    for case in 0..12 {
        let factor = ["L", "H(n)"][case % 2];
        let terms = ["1", "n", "b", "n^2", "b*n", "n^3", "b*n^2"]
            .into_iter()
            .flat_map(|term| [(term, "1"), (term, factor)]);
        let mut law = String::from("n^3");
        for (term, factor) in terms {
            law += &format!(" + {}*{term}*{factor}/2", random.random_range(-5..9).max(0));
        }
        let mut known = data(&law, &names, three_lines());
        let (formula, _) = found(&names, &known).unwrap_or_else(|| panic!("{law}"));
        let far = |law| data(law, &names, [vec![115, 1000]])[0].value;
        assert_eq!(far(&formula), far(&law), "{law}");

        // One point, a few, or all of them are off: counts by 1, and means in the ninth digit.
        for _ in 0..[1, 3, 200][case % 3] {
            let index = random.random_range(0..known.len());
            let value = known[index].value.low.float();
            known[index].value = if factor == "L" { value + 1.0 } else { value * (1.0 + 1e-9) }.into();
        }
        assert_eq!(found(&names, &known), None, "{law}");
    }
}
