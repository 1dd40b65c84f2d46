use super::*;
use Verdict::{Holds, Open, Violated};
use proptest::prelude::*;

const NAMES: [&str; 4] = ["n", "b", "worst", "max"];

fn between(low: f64, high: f64) -> Span {
    Span { low: low.into(), high: high.into() }
}

/// The verdict at n = 5, b = 8 and max = 7.
fn verdict(text: &str, worst: Span) -> Result<Verdict, Undefined> {
    let claim = Inequality::parse(text, 0..text.len(), &NAMES).expect(text);
    Ok(claim.judge(&|name| [5_u64.into(), 8_u64.into(), worst, 7_u64.into()][name])?.0)
}

#[test]
fn formulas_mean_what_a_mathematician_means() {
    for text in [
        "-n^2 == -25",
        "2^3^2 == 512",
        "2^-1 == 0.5",
        "(-2)^3 == -8",
        "n/2 == 2.5",
        "2n == 10",
        "2n(n-1) == 40",
        "(n-1)(n+1) == 24",
        "2n^2 == 50",
        "(n-1)2^n == 128",
        "bn^2 == 200",
        "b − 2·N² ≤ -42 ≤ b - 2n**2",
        "12/2/3 == 2",
        "10 - 3 - 2 == 5",
        "max(1, min(n, b)) == 5",
        "max(max, 3, 6) == max",
        "ceil(log(125)/log(5)) == 3",
        "floor(log(1000)/log(10)) == 3",
        "ceil(log(243, 3)) == 5",
        "⌈log₂(2^29 + 1)⌉ == 30",
        "ln(exp(2)) == 2",
        "floor(64^(1/3)) == 4",
        "floor(-n/2) == -3",
        "sqrt(2)^2 == 2",
        "log(8) - 3log(2) == 0",
        "0.1 + 0.2 == 0.3",
        "1e3 == 1000",
        "2^100 + 1 > 2^100",
        "10^18 + 1 != 10^18",
        "2^200 < 3^200",
        "abs(n - b) == 3",
    ] {
        assert_eq!(verdict(text, between(0.0, 0.0)), Ok(Holds), "{text}");
    }
}

#[test]
fn a_claim_inside_a_bracket_is_open() {
    for (text, wanted) in [
        ("worst <= 20", Holds),
        ("worst < 20", Open),
        ("worst < 10", Violated),
        ("worst <= 10", Open),
        ("worst == 15", Open),
        ("worst == 21", Violated),
        ("worst != 21", Holds),
        ("10 <= worst <= 20", Holds),
        ("11 <= worst <= 9", Violated),
        ("100/worst >= 5", Holds),
        ("(worst - 15)^2 > 0", Open),
    ] {
        assert_eq!(verdict(text, between(10.0, 20.0)), Ok(wanted), "{text}");
    }
    assert_eq!(verdict("worst <= 1e300", between(10.0, f64::INFINITY)), Ok(Open));
    assert_eq!(verdict("worst <= 1e300", Number::INFINITY.into()), Ok(Violated));
    assert_eq!(verdict("worst <= 2worst", Number::INFINITY.into()), Ok(Open));
    assert_eq!(verdict("1/(n - 5) < 1", between(0.0, 0.0)), Err("divides by zero"));
}

#[test]
fn errors_point_at_the_place() {
    let deep = format!("{}n", "(".repeat(100));
    for (text, start) in [
        ("worst <= 3*", "column 12: a number or a name"),
        ("wrost <= 3", "column 1: `wrost` has no meaning here. Did you mean `worst`?"),
        ("worst ≤ (n + 1", "column 9: this needs a closing"),
        ("worst <= 1/2n", "column 13: is this above or below"),
        ("worst <= 1 000", "column 12: a sign"),
        ("worst <= 1,000", "column 11: this comma may"),
        ("worst <= log n", "column 10: `log` needs brackets"),
        ("worst <= min(n)", "column 10: `min` takes two"),
        ("worst + 1", "column 10: this needs a comparison"),
        (&deep, "column 65: a formula may be nested"),
    ] {
        let said = Inequality::parse(text, 0..text.len(), &NAMES).expect_err(text).show(text);
        assert!(said.starts_with(start), "{said}");
    }
}

fn any_formula() -> impl Strategy<Value = String> {
    "worst|n|[0-4]|0\\.5".prop_recursive(4, 16, 2, |part| {
        prop_oneof![
            (part.clone(), "[-+*/^]", part.clone()).prop_map(|(x, sign, y)| format!("({x}){sign}({y})")),
            ("-|abs|ceil|floor|sqrt|log2", part.clone()).prop_map(|(name, x)| format!("{name}({x})")),
            ("min|max|log", part.clone(), part).prop_map(|(name, x, y)| format!("{name}({x}, {y})")),
        ]
    })
}

proptest! {
    #![proptest_config(crate::study::seeded(2000))]

    #[test]
    fn no_text_makes_the_parser_panic(text in "(worst|log|max|1e|[-+*/^(),.<=n0-9 ²≤⌈⌉é]){0,16}") {
        match Inequality::parse(&text, 0..text.len(), &NAMES) {
            Ok(claim) => drop(claim.judge(&|_| between(-1.0, 3.0))),
            Err(fault) => prop_assert!(fault.show(&text).ends_with('^')),
        }
    }

    #[test]
    fn a_span_holds_the_value_at_every_point_inside_it(text in any_formula(), low in -4..4, step in 0..=8) {
        let term = formula(&text, 0..text.len(), &NAMES).expect("it is well formed");
        let at = |worst: Span| term.value(&|name| if name == 2 { worst } else { 5_u64.into() });
        let low = f64::from(low);
        if let Ok(all) = at(between(low, low + 4.0)) {
            let one = at((low + f64::from(step) / 2.0).into());
            prop_assert!(one.is_ok_and(|one| all.low <= one.low && one.high <= all.high), "{one:?} in {all}");
        }
    }
}
