//! Splitting a formula into numbers, names and signs.

use super::Fault;
use super::number::Number;
use super::span::Relation;
use crate::input;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    Number(Number),
    /// In lower case.
    Name(String),
    /// One of `+ - * / ^ , ( ) ⌈ ⌉ ⌊ ⌋`.
    Sign(char),
    Relation(Relation),
    /// `if`, `and` or `or`.
    Word(&'static str),
    /// A raised digit, as in n².
    Raised(u64),
    End,
}

/// Each way to write a sign, longer ones first. Formulas are often pasted from papers.
const SIGNS: &[(&[&str], Token)] = &[
    (&["<=", "=<", "≤", "⩽"], Token::Relation(Relation::AtMost)),
    (&[">=", "≥", "⩾"], Token::Relation(Relation::AtLeast)),
    (&["!=", "<>", "≠"], Token::Relation(Relation::Unequal)),
    (&["==", "="], Token::Relation(Relation::Equal)),
    (&["<"], Token::Relation(Relation::Below)),
    (&[">"], Token::Relation(Relation::Above)),
    (&["^", "**"], Token::Sign('^')),
    (&["*", "·", "⋅", "×"], Token::Sign('*')),
    (&["-", "−", "–"], Token::Sign('-')),
    (&["&&", "∧"], Token::Word("and")),
    (&["||", "∨"], Token::Word("or")),
    (&["²"], Token::Raised(2)),
    (&["³"], Token::Raised(3)),
    (&["⁴"], Token::Raised(4)),
];

/// The tokens of `text[part]`, each with its place in `text`, and then [`Token::End`].
pub(super) fn split(text: &str, part: Range<usize>) -> Result<Vec<(Token, Range<usize>)>, Fault> {
    if let Some(at) = input::comma_before_zeros(&text[part.clone()]) {
        return Err(Fault::comma(part.start + at));
    }
    let mut tokens = Vec::new();
    let mut rest = text[part.clone()].trim_start();
    while let Some(first) = rest.chars().next() {
        let start = part.end - rest.len();
        let sign = SIGNS.iter().find_map(|(spellings, token)| {
            spellings.iter().find(|&sign| rest.starts_with(sign)).map(|sign| (token.clone(), sign.len()))
        });
        let (token, length) = if let Some(sign) = sign {
            sign
        } else if "+/,()⌈⌉⌊⌋".contains(first) {
            (Token::Sign(first), first.len_utf8())
        } else if first.is_ascii_alphabetic() {
            let length = run(rest, |c| c.is_ascii_alphanumeric() || c == '_' || c == '₂');
            let name = rest[..length].to_lowercase().replace('₂', "2");
            let word = ["if", "and", "or"].into_iter().find(|&word| word == name);
            (word.map_or(Token::Name(name), Token::Word), length)
        } else if first.is_ascii_digit() || first == '.' {
            let length = number_length(rest);
            let refusal = || Fault::new(start..start + length, "this is not a number that can be used.");
            (Token::Number(Number::parse(&rest[..length]).ok_or_else(refusal)?), length)
        } else {
            let what = format!("`{}` has no meaning in a formula.", first.escape_debug());
            return Err(Fault::new(start..start + first.len_utf8(), what));
        };
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, part.end..part.end));
    Ok(tokens)
}

fn run(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let mantissa = run(text, |c| c.is_ascii_digit() || c == '.');
    let Some(exponent) = text[mantissa..].strip_prefix(['e', 'E']) else { return mantissa };
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    match run(digits, |c| c.is_ascii_digit()) {
        0 => mantissa,
        length => text.len() - digits.len() + length,
    }
}
