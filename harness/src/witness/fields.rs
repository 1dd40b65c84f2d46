//! The lines of a witness file: `name: value`, where a value may go on over further lines.

use crate::input::{DOUBTFUL_COMMA, parts_thousands, suggest};
use std::fmt::Display;

/// Every field, in the order in which files hold them. The schedule is last, so that a file which
/// was cut short either lacks it or still has the checksum.
const NAMES: [&str; 14] = [
    "version",
    "protocol",
    "set",
    "cheater",
    "n",
    "b",
    "intentions",
    "switches",
    "coins",
    "shows",
    "steps",
    "checksum",
    "schedule",
    "packed",
];

const NO_FIELD: &str = "write `name: value`, or begin a remark with #.";

/// What is wrong with a file.
pub(super) type Parsed<T> = Result<T, String>;

/// One field of a file.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    name: &'static str,
    line: usize,
    text: &'a str,
}

impl<'a> Field<'a> {
    /// Its lines, without remarks, each with its number.
    fn lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = (self.line..).zip(self.text.lines().map(str::trim));
        lines.filter(|(_, line)| !line.starts_with('#'))
    }

    /// Its words, each as a field of its own, so that complaints name the right line.
    pub(super) fn words(self) -> impl Iterator<Item = Self> {
        let separates = |c: char| c.is_whitespace() || ",;[]()\"".contains(c);
        self.lines().flat_map(move |(line, text)| {
            text.split(separates).filter(|word| !word.is_empty()).map(move |text| Self { line, text, ..self })
        })
    }

    /// Refuses a comma that may part thousands, if `is_doubtful` of the text before it and the group after.
    pub(super) fn check_commas(self, is_doubtful: impl Fn(&str, &str) -> bool) -> Parsed<()> {
        for (line, text) in self.lines() {
            let mut commas =
                text.match_indices(',').map(|(at, _)| at).filter(|&at| parts_thousands(text, at));
            if let Some(at) = commas.find(|&at| is_doubtful(&text[..at], &text[at + 1..at + 4])) {
                return Err(
                    Self { line, ..self }.wrong(format!("has `{}`: {DOUBTFUL_COMMA}", &text[at - 1..at + 4]))
                );
            }
        }
        Ok(())
    }

    /// Its only word.
    pub(super) fn word(self) -> Parsed<Self> {
        self.check_commas(|_, _| true)?;
        let mut words = self.words();
        match (words.next(), words.next()) {
            (Some(word), None) => Ok(word),
            (None, _) => Err(self.wrong("has no value")),
            (_, Some(extra)) => Err(extra.wrong(format!("takes one word, but `{}` follows", extra.quote()))),
        }
    }

    /// Its only line, with single spaces. A second would be a field that has lost its colon.
    pub(super) fn sentence(self) -> Parsed<String> {
        let mut lines = self.lines().filter(|(_, text)| !text.is_empty());
        match (lines.next().unwrap_or_default(), lines.next()) {
            ((_, text), None) => Ok(text.split_whitespace().flat_map(|word| [" ", word]).skip(1).collect()),
            (_, Some((line, _))) => Err(format!("line {line}: {NO_FIELD}")),
        }
    }

    pub(super) fn text(self) -> &'a str {
        self.text
    }

    /// The same place in the file, with other text.
    pub(super) fn with(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    /// Its value, as a whole number of at most `most`.
    pub(super) fn number(self, most: u64) -> Parsed<u64> {
        let number = self.text.parse().ok().filter(|&number| number <= most);
        number.ok_or_else(|| {
            self.wrong(format!("needs a whole number from 0 to {most}, not `{}`", self.quote()))
        })
    }

    /// A complaint about it.
    pub(super) fn wrong(self, how: impl Display) -> String {
        format!("line {}: `{}` {how}.", self.line, self.name)
    }

    /// Enough of its text to find it by.
    pub(super) fn quote(self) -> String {
        quote(self.text)
    }
}

fn quote(text: &str) -> String {
    text.chars().take(40).collect()
}

/// The fields of a file.
pub(super) struct Fields<'a> {
    found: [Option<Field<'a>>; NAMES.len()],
    /// The first line that is no field of this version. It may be one of a later version.
    stray: Option<String>,
}

impl<'a> Fields<'a> {
    pub(super) fn split(text: &'a str) -> Self {
        let mut fields = Self { found: [None; NAMES.len()], stray: None };
        let (mut open, mut end) = (None::<(usize, usize)>, 0);
        for (line, content) in (1..).zip(text.split_inclusive('\n')) {
            end += content.len();
            if content.trim_start().starts_with('#') || content.trim().is_empty() {
                continue;
            }
            match (content.split_once([':', '=']), open) {
                _ if content.contains(|c: char| c.is_control() && !c.is_whitespace()) => {
                    fields.reject(line, || "this is not text, so the file is damaged.".into());
                }
                (Some((name, value)), _) => {
                    open = fields.open(line, name.trim(), value).map(|slot| (slot, end - value.len()));
                }
                (None, Some((slot, start))) => {
                    fields.found[slot] = fields.found[slot].map(|field| field.with(&text[start..end]));
                }
                (None, None) => {
                    fields.reject(line, || NO_FIELD.into());
                }
            }
        }
        fields
    }

    fn open(&mut self, line: usize, name: &str, text: &'a str) -> Option<usize> {
        let slot = NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        match slot.map(|slot| (slot, self.found[slot])) {
            Some((slot, None)) => {
                self.found[slot] = Some(Field { name: NAMES[slot], line, text });
                return Some(slot);
            }
            Some((_, Some(first))) => {
                self.reject(line, || format!("`{name}` is also on line {}. Keep one.", first.line));
            }
            None => self.reject(line, || {
                format!("there is no field `{}`. {}", quote(name), suggest(&quote(name), NAMES))
            }),
        }
        None
    }

    fn reject(&mut self, line: usize, why: impl FnOnce() -> String) {
        self.stray.get_or_insert_with(|| format!("line {line}: {}", why()));
    }

    /// Refuses a file with a line that belongs to no field.
    pub(super) fn check_lines(&self) -> Parsed<()> {
        self.stray.clone().map_or(Ok(()), Err)
    }

    pub(super) fn get(&self, name: &str) -> Option<Field<'a>> {
        self.found.into_iter().flatten().find(|field| field.name == name)
    }

    pub(super) fn require(&self, name: &str) -> Parsed<Field<'a>> {
        self.get(name)
            .ok_or_else(|| format!("it has no `{name}` line. Add one, unless the file is truncated."))
    }

    /// The CRC-32 of all other fields, each on one line with single spaces. So line endings,
    /// remarks and the order of the fields do not enter.
    pub(super) fn checksum(&self) -> String {
        let mut sum = crc32fast::Hasher::new();
        for field in self.found.into_iter().flatten().filter(|field| field.name != "checksum") {
            sum.update(format!("{}:", field.name).as_bytes());
            for word in field.lines().flat_map(|(_, line)| line.split_whitespace()) {
                sum.update(b" ");
                sum.update(word.as_bytes());
            }
            sum.update(b"\n");
        }
        format!("{:08x}", sum.finalize())
    }
}
