//! The grammar, by recursive descent.
//!
//! ```text
//! sum     = product {("+" | "-") product}
//! product = signed {("*" | "/") signed | power}
//! signed  = ("+" | "-") signed | power
//! power   = atom ["^" signed]
//! atom    = number | name | name "(" sum {"," sum} ")" | "(" sum ")"
//! ```

use super::Fault;
use super::span::Relation;
use super::term::{FUNCTIONS, Operation, Term};
use super::token::{self, Token};
use crate::input;
use std::ops::Range;

const MAX_LENGTH: usize = 1000;
const MAX_DEPTH: usize = 64;

pub(super) struct Parser<'a> {
    /// The tokens still to come, last first. [`Token::End`] is never taken.
    tokens: Vec<(Token, Range<usize>)>,
    text: &'a str,
    names: &'a [&'a str],
    depth: usize,
    /// Whether the last atom ended in a bracket, so that a number may follow, as in `(n-1)2^n`.
    after_bracket: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, part: Range<usize>, names: &'a [&'a str]) -> Result<Self, Fault> {
        if part.len() > MAX_LENGTH {
            return Err(Fault::new(part, format!("a formula may have at most {MAX_LENGTH} characters.")));
        }
        let mut parser = Self { tokens: Vec::new(), text, names, depth: 0, after_bracket: false };
        for (token, place) in token::split(text, part)?.into_iter().rev() {
            match token {
                // `bn^2` is b·n², as in the papers.
                Token::Name(name) if parser.is_product_of_letters(&name) => {
                    let letters = name.chars().rev().map(|letter| Token::Name(letter.into()));
                    parser.tokens.extend(letters.map(|letter| (letter, place.clone())));
                }
                token => parser.tokens.push((token, place)),
            }
        }
        Ok(parser)
    }

    fn is_product_of_letters(&self, name: &str) -> bool {
        // The one function whose name is a letter may come last, as in `nH(n)`.
        !FUNCTIONS.iter().any(|function| function.0 == name)
            && name
                .strip_suffix('h')
                .unwrap_or(name)
                .chars()
                .all(|letter| self.names.contains(&letter.to_string().as_str()))
    }

    fn peek(&self) -> &(Token, Range<usize>) {
        self.tokens.last().expect("the end is never taken")
    }

    fn take(&mut self, sign: char) -> bool {
        self.tokens.pop_if(|next| next.0 == Token::Sign(sign)).is_some()
    }

    pub(super) fn take_word(&mut self, word: &'static str) -> bool {
        self.tokens.pop_if(|next| next.0 == Token::Word(word)).is_some()
    }

    pub(super) fn fault(&self, what: impl Into<String>) -> Fault {
        Fault::new(self.peek().1.clone(), what)
    }

    pub(super) fn relation(&mut self) -> Option<Relation> {
        let Token::Relation(relation) = self.peek().0 else { return None };
        self.tokens.pop().map(|_| relation)
    }

    pub(super) fn end(&self) -> Result<(), Fault> {
        match self.peek().0 {
            Token::End => Ok(()),
            Token::Sign(',') => Err(self.fault("a comma does not belong here. Write numbers as 1234.5.")),
            Token::Sign(')' | '⌉' | '⌋') => {
                Err(self.fault("this closes a bracket that was never opened."))
            }
            Token::Word("and" | "or") => {
                Err(self.fault("this may only join conditions, after `if`. Give each claim by itself."))
            }
            _ => Err(self.fault("this does not belong here.")),
        }
    }

    pub(super) fn sum(&mut self) -> Result<Term, Fault> {
        let mut term = self.product()?;
        loop {
            term = if self.take('+') {
                Term::Apply(Operation::Add, vec![term, self.product()?])
            } else if self.take('-') {
                Term::Apply(Operation::Subtract, vec![term, self.product()?])
            } else {
                return Ok(term);
            };
        }
    }

    fn product(&mut self) -> Result<Term, Fault> {
        let mut term = self.signed()?;
        let mut last = Operation::Multiply;
        loop {
            if self.take('*') {
                last = Operation::Multiply;
            } else if self.take('/') {
                last = Operation::Divide;
            } else {
                match self.peek().0 {
                    Token::Number(_) if !self.after_bracket => {
                        return Err(self.fault("a sign, such as `*`, is missing before this."));
                    }
                    ref next if !begins_atom(next) => return Ok(term),
                    _ if last == Operation::Divide => {
                        return Err(self.fault("is this above or below the line? Write x/(2n) or (x/2)n."));
                    }
                    _ => {}
                }
            }
            term = Term::Apply(last, vec![term, self.signed()?]);
        }
    }

    fn signed(&mut self) -> Result<Term, Fault> {
        if self.depth == MAX_DEPTH {
            return Err(self.fault(format!("a formula may be nested at most {MAX_DEPTH} deep.")));
        }
        self.depth += 1;
        let term = if self.take('-') {
            Term::Apply(Operation::Negate, vec![self.signed()?])
        } else if self.take('+') {
            self.signed()?
        } else {
            self.power()?
        };
        self.depth -= 1;
        Ok(term)
    }

    fn power(&mut self) -> Result<Term, Fault> {
        let base = self.atom()?;
        let exponent = if let Token::Raised(power) = self.peek().0 {
            self.tokens.pop();
            Term::Number(power.into())
        } else if self.take('^') {
            self.signed()?
        } else {
            return Ok(base);
        };
        Ok(Term::Apply(Operation::Power, vec![base, exponent]))
    }

    fn atom(&mut self) -> Result<Term, Fault> {
        let (token, place) = self.peek().clone();
        if !begins_atom(&token) {
            return Err(self.fault("a number or a name is missing here."));
        }
        self.tokens.pop();
        self.after_bracket = false;
        match token {
            Token::Number(number) => Ok(Term::Number(number)),
            Token::Name(name) => self.named(&name, place),
            Token::Sign('⌈') => Ok(Term::Apply(Operation::Ceil, vec![self.enclosed('⌉', place)?])),
            Token::Sign('⌊') => Ok(Term::Apply(Operation::Floor, vec![self.enclosed('⌋', place)?])),
            _ => self.enclosed(')', place),
        }
    }

    /// The last sum in a bracket that opened at `opened`.
    fn enclosed(&mut self, closer: char, opened: Range<usize>) -> Result<Term, Fault> {
        let term = self.sum()?;
        self.close(closer, opened).map(|()| term)
    }

    fn close(&mut self, closer: char, opened: Range<usize>) -> Result<(), Fault> {
        if self.take(closer) {
            self.after_bracket = true;
            return Ok(());
        }
        Err(match self.peek().0 {
            Token::End | Token::Relation(_) => {
                Fault::new(opened, format!("this needs a closing `{closer}`."))
            }
            Token::Sign(',') => self.end().expect_err("a comma is no end"),
            _ => self.fault(format!("`{closer}` is missing before this.")),
        })
    }

    /// Whether a bracket follows that may hold arguments, as in `formula(n)`. `n(n-1)` is a product.
    fn looks_like_call(&self, name: &str) -> bool {
        match self.tokens.iter().rev().take(3).map(|next| &next.0).collect::<Vec<_>>()[..] {
            [Token::Sign('('), Token::Name(_), Token::Sign(')' | ',')] => true,
            [Token::Sign('('), ..] => !["n", "b", "l"].contains(&name),
            _ => false,
        }
    }

    fn named(&mut self, name: &str, place: Range<usize>) -> Result<Term, Fault> {
        let function = FUNCTIONS.iter().find(|function| function.0 == name);
        let opened = self.peek().1.clone();
        // `min` and `max` are figures too, unless a bracket follows.
        if let Some((_, operation, counts)) = function
            && self.take('(')
        {
            let (mut arguments, mut doubtful) = (vec![self.sum()?], None);
            while let at = self.peek().1.start
                && self.take(',')
            {
                doubtful = doubtful.or(input::parts_thousands(self.text, at).then_some(at));
                arguments.push(self.sum()?);
            }
            self.close(')', opened)?;
            // With one argument fewer it would make sense too.
            if let Some(at) = doubtful.filter(|_| arguments.len() > *counts.start()) {
                return Err(Fault::comma(at));
            }
            if counts.contains(&arguments.len()) {
                return Ok(Term::Apply(*operation, arguments));
            }
            let wanted = match counts.end() {
                1 => "one argument",
                2 => "a number, and perhaps a base",
                _ => "two arguments or more",
            };
            return Err(Fault::new(place, format!("`{name}` takes {wanted}.")));
        }
        if let Some(index) = self.names.iter().position(|&known| known == name) {
            if self.looks_like_call(name) {
                let what =
                    format!("`{name}` is not a function. Leave out the bracket, or put `*` before it.");
                return Err(Fault::new(place.start..opened.end, what));
            }
            return Ok(Term::Name(index));
        }
        if function.is_some() {
            return Err(Fault::new(place, format!("`{name}` needs brackets, as in {name}(n).")));
        }
        let known = self.names.iter().copied().chain(FUNCTIONS.iter().map(|function| function.0));
        Err(Fault::new(place, format!("`{name}` has no meaning here. {}", input::suggest(name, known))))
    }
}

fn begins_atom(token: &Token) -> bool {
    matches!(token, Token::Number(_) | Token::Name(_) | Token::Sign('(' | '⌈' | '⌊'))
}
