//! What the papers print and claim. Nothing here is measured.

use conclave_model::{Claims, Formula};

/// The paper's authors.
pub(crate) const SOURCE: &str = "Mermoud, Schaub and Théoduloz";

/// The n and the b at which Table 1 is stated.
pub const TABLE_1_SIZE: usize = 115;

/// One line of Table 1.
#[derive(Clone, Copy, Debug)]
pub struct PrintedRow {
    /// The protocol's name in Conclave.
    pub protocol: &'static str,
    /// The column of switches.
    pub switches: &'static str,
    /// The column of steps.
    pub steps: &'static str,
    /// The column of private memory.
    pub memory: &'static str,
    /// The bits of private memory that the text counts, where it does.
    pub memory_bits: Option<(&'static str, Formula)>,
    /// The column of asymptotic cost.
    pub asymptotic_cost: &'static str,
    /// The function inside that O.
    pub cost_growth: Formula,
    /// The exact cost printed for n = b = 115.
    pub cost: u64,
    /// Not the paper's: a guess at the steps behind the printed cost, in words and as arithmetic.
    pub reconstruction: (&'static str, Formula),
}

/// Table 1 as printed.
pub const TABLE_1: [PrintedRow; 3] = [
    PrintedRow {
        protocol: "two-switch",
        switches: "2",
        steps: "O(bn²)",
        memory: "O(log n)",
        memory_bits: Some(("5L + 2", |n, _| 5.0 * width(n) + 2.0)),
        asymptotic_cost: "O(bn²)",
        cost_growth: |n, b| b * n * n,
        cost: 4_591_016,
        reconstruction: ("count (n − 1)·L + 2b − n/2 steps for the voting phase", |n, b| {
            initialization(n, b) + collection(n, b, n) + (n - 1.0) * width(n) + 2.0 * b - n / 2.0
        }),
    },
    PrintedRow {
        protocol: "cheat-resistant",
        switches: "2",
        steps: "O(bn² log n)",
        memory: "O(log n)",
        memory_bits: None,
        asymptotic_cost: "O(bn² log n)",
        cost_growth: |n, b| b * n * n * width(n),
        cost: 31_766_788,
        reconstruction: (
            "drop the halves and count 2 steps a bit, not 2b (found by search, so perhaps a coincidence)",
            |n, b| {
                let turn = (2.0 * b - n / 2.0).floor();
                let (rounds, bits) = ((n - 1.0) * width(n), n * width(n));
                initialization(n, b).floor() + (n - 1.0) * (turn * rounds + 2.0 * bits + turn)
            },
        ),
    },
    PrintedRow {
        protocol: "fast",
        switches: "n(log n + 2)",
        steps: "3b",
        memory: "1",
        memory_bits: Some(("1", |_, _| 1.0)),
        asymptotic_cost: "O(bn log n)",
        cost_growth: |n, b| b * n * width(n),
        cost: 357_075,
        reconstruction: ("count 3b steps, not 3b + 3", |_, b| 3.0 * b),
    },
];

/// Section 4.1: every election protocol needs this many steps.
pub(crate) const LOWER_BOUND: Formula = |n, b| 3.0 * b - n + 3.0;

/// Section 2.3, with n rounds and messages of L bits.
pub(crate) const TWO_SWITCH: Claims = Claims {
    formula: Some(|n, b| total(&TWO_SWITCH, n, b)),
    phases: &[initialization, |n, b| collection(n, b, n), |n, b| voting(n, b, width(n))],
    lower_bound: Some(LOWER_BOUND),
    growth: Some(("O(bn²)", |n, b| b * n * n)),
};

/// Section 2.3, with the (n − 1)·L rounds and messages of n·L bits of section 3.2.
pub(crate) const CHEAT_RESISTANT: Claims = Claims {
    formula: Some(|n, b| total(&CHEAT_RESISTANT, n, b)),
    phases: &[
        initialization,
        |n, b| collection(n, b, (n - 1.0) * width(n)),
        |n, b| voting(n, b, n * width(n)),
    ],
    lower_bound: Some(LOWER_BOUND),
    growth: Some(("O(bn² log n)", |n, b| b * n * n * width(n))),
};

/// Section 4.2.
pub(crate) const FAST: Claims = Claims {
    formula: Some(|_, b| 3.0 * b + 3.0),
    phases: &[],
    lower_bound: Some(LOWER_BOUND),
    growth: Some(("O(b)", |_, b| b)),
};

/// Section 4.2: the step by which `fast` has every intention.
pub const FAST_POSTING: Formula = |_, b| 2.0 * b + 2.0;

/// The two curves of the second paper's Fig. 5: the messages of its own election and of the coin flips.
pub const FIGURE_5: [(&str, Formula); 2] = [("2n", |n, _| 2.0 * n), ("n(n − 1)", |n, _| n * (n - 1.0))];

fn total(claims: &Claims, n: f64, b: f64) -> f64 {
    claims.phases.iter().map(|phase| phase(n, b)).sum()
}

fn width(n: f64) -> f64 {
    crate::bits::width(n as usize).into()
}

fn initialization(n: f64, b: f64) -> f64 {
    (3.0 * b - n / 2.0) * n
}

fn collection(n: f64, b: f64, rounds: f64) -> f64 {
    (2.0 * b - n / 2.0) * (n - 1.0) * rounds
}

fn voting(n: f64, b: f64, bits: f64) -> f64 {
    (n - 1.0) * (2.0 * b * bits + 2.0 * b - n / 2.0)
}
