//! TOML values that remember where they stand, so that every complaint can name a line.

use crate::input;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const MAX_NAME: usize = 100;

/// What is wrong, and at which byte of the file.
pub(super) struct Fault {
    pub(super) at: usize,
    pub(super) what: String,
}

pub(super) type Checked<T> = Result<T, Fault>;

/// A value, and its byte in the file.
pub(super) type At<T> = (usize, T);

pub(super) fn fault<T>(at: usize, what: impl Into<String>) -> Checked<T> {
    Err(Fault { at, what: what.into() })
}

/// One value under `key`, in a piece of the file that begins at byte `base`.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    key: &'static str,
    base: usize,
    value: &'a Spanned<DeValue<'a>>,
}

/// The value of each of `keys` in `table`. Any other key is a fault.
pub(super) fn fields<'a, const N: usize>(
    table: &'a DeTable<'a>,
    base: usize,
    keys: [&'static str; N],
) -> Checked<[Option<Field<'a>>; N]> {
    let mut found = [None; N];
    for (word, value) in table {
        let (at, word) = (base + word.span().start, word.get_ref());
        let Some(index) = keys.iter().position(|key| key.eq_ignore_ascii_case(usual_spelling(word))) else {
            return fault(
                at,
                format!("unknown key `{}` here. {}", excerpt(word), input::suggest(word, keys)),
            );
        };
        if found[index].replace(Field { key: keys[index], base, value }).is_some() {
            return fault(at, format!("`{}` is spelt in two ways. Use one.", keys[index]));
        }
    }
    Ok(found)
}

fn usual_spelling(word: &str) -> &str {
    const OTHERS: [(&str, &str); 5] = [
        ("processes", "process"),
        ("events", "event"),
        ("max", "maximum"),
        ("detector", "detectors"),
        ("reactivate", "recover"),
    ];
    OTHERS.iter().find(|(other, _)| other.eq_ignore_ascii_case(word)).map_or(word, |(_, usual)| usual)
}

/// The start of a user's word, fit for a terminal.
fn excerpt(word: &str) -> String {
    word.chars().take(MAX_NAME).flat_map(char::escape_debug).collect()
}

impl<'a> Field<'a> {
    pub(super) fn at(self) -> usize {
        self.base + self.value.span().start
    }

    fn wrong<T>(self, wanted: &str) -> Checked<T> {
        fault(
            self.at(),
            format!("`{}` needs {wanted}, not this {}.", self.key, self.value.get_ref().type_str()),
        )
    }

    /// The items of a list. A lone value is a list of one.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let items = match self.value.get_ref() {
            DeValue::Array(items) => &items[..],
            _ => std::slice::from_ref(self.value),
        };
        items.iter().map(move |value| Self { value, ..self })
    }

    pub(super) fn table<const N: usize>(self, keys: [&'static str; N]) -> Checked<[Option<Self>; N]> {
        match self.value.get_ref() {
            DeValue::Table(table) => fields(table, self.base, keys),
            _ => self.wrong(&format!("a table under [[{}]]", self.key)),
        }
    }

    pub(super) fn amount(self) -> Checked<u64> {
        let DeValue::Integer(number) = self.value.get_ref() else { return self.wrong("a whole number") };
        let amount = i128::from_str_radix(number.as_str(), number.radix()).ok();
        amount.and_then(|amount| u64::try_from(amount).ok()).ok_or_else(|| {
            let (key, written) = (self.key, excerpt(&number.to_string()));
            let what = match written.starts_with('-') {
                true => format!("`{key}` has the negative amount {written}. Use 0 or more."),
                false => format!("`{key}` has {written}, which is too large. Use {} or less.", u64::MAX),
            };
            Fault { at: self.at(), what }
        })
    }

    pub(super) fn amounts(self) -> Checked<At<Vec<u64>>> {
        let mut amounts = self.items().map(Self::amount).collect::<Checked<Vec<_>>>()?;
        amounts.shrink_to_fit();
        Ok((self.at(), amounts))
    }

    pub(super) fn name(self) -> Checked<At<String>> {
        let name = match self.value.get_ref() {
            DeValue::String(name) => name.trim().to_owned(),
            DeValue::Integer(number) => number.to_string(),
            _ => return self.wrong("a name in quotes"),
        };
        // XML forbids the last two, so a chart could not hold them.
        let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
        if !(1..=MAX_NAME).contains(&name.chars().count()) || name.contains(is_unprintable) {
            return fault(self.at(), format!("a name needs 1 to {MAX_NAME} printable characters."));
        }
        Ok((self.at(), name))
    }

    pub(super) fn names(self) -> Checked<Vec<At<String>>> {
        self.items().map(Self::name).collect()
    }
}
