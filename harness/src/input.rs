//! Reading what users type and save.

use crate::analysis::sample::CONFIDENCE_LEVELS;
use crate::schedule::Scheduler;
use crate::{Error, Result};
use std::{fs::File, io::Read, path::Path};

/// The bytes of a file of at most `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::file("read", path, cause))?;
    if bytes.len() as u64 > limit {
        return Err(Error::file("read", path, format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    Ok(bytes)
}

/// The text of a file of at most `limit` bytes, in UTF-8 or whatever its byte-order mark says.
pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String> {
    match encoding_rs::UTF_8.decode(&read_bytes(path, limit)?) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::file("read", path, "it is not UTF-8 text. Save it as UTF-8.")),
    }
}

/// The line, counted from 1, that holds byte `at` of `text`.
pub(crate) fn line_of(text: &str, at: usize) -> usize {
    1 + text.bytes().take(at).filter(|&byte| byte == b'\n').count()
}

/// The end of a message about an unknown `word`: the nearest of the `known` ones, or all of them.
pub(crate) fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |name: &str| strsim::jaro_winkler(&word.to_lowercase(), &name.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.75 => format!("Did you mean `{nearest}`?"),
        _ => format!("Choose from: {}.", known.join(", ")),
    }
}

/// What to say about a comma that may part either thousands or values.
pub(crate) const DOUBTFUL_COMMA: &str =
    "this comma may part thousands or two values. Write a thousand as 1000, or put a space after the comma";

/// Whether byte `at` of `text` is a comma that stands as one between thousands does: 1,500 but not 1,50.
pub(crate) fn parts_thousands(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    let head = before.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    let tail = after.iter().skip(1).take_while(|byte| byte.is_ascii_digit()).count();
    after.first() == Some(&b',') && (1..=3).contains(&head) && tail == 3
}

/// The first comma that can hardly part two values, since the second would have leading zeros: 1,000.
pub(crate) fn comma_before_zeros(text: &str) -> Option<usize> {
    text.match_indices(",0").map(|(at, _)| at).find(|&at| parts_thousands(text, at))
}

/// The scheduler of this name, in any letter case.
pub(crate) fn scheduler(name: &str) -> Result<Scheduler, String> {
    let found = Scheduler::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        format!("there is no scheduler `{name}`. {}", suggest(name, Scheduler::ALL.map(Scheduler::name)))
    })
}

/// Reads a number of processes: `1000`, or `1e8` for a large population.
pub(crate) fn size(text: &str) -> Result<usize, std::num::ParseIntError> {
    let power = text.split_once(['e', 'E']).and(text.parse::<f64>().ok());
    power
        .filter(|size| size.fract() == 0.0 && (0.0..1e15).contains(size))
        .map_or_else(|| text.parse(), |size| Ok(size as usize))
}

/// Reads a precision: `1%` or `0.01`.
pub(crate) fn precision(text: &str) -> Result<f64, String> {
    share(text).filter(|&share| share > 0.0 && share < 1.0).ok_or_else(|| {
        "write a percentage between 0% and 100% with its sign, such as 1%, or a fraction, such as 0.01".into()
    })
}

/// Reads a confidence level: `95%`, `95` or `0.95`.
pub(crate) fn confidence(text: &str) -> Result<f64, String> {
    let readings = [share(text), share(&format!("{text}%"))];
    let level = readings.into_iter().flatten().find(|level| CONFIDENCE_LEVELS.contains(level));
    level.ok_or_else(|| "write a level from 50% to 99.9999%, such as 95% or 0.95".into())
}

fn share(text: &str) -> Option<f64> {
    match text.trim().strip_suffix('%') {
        // Shifting the point in the text makes 99.9% the very number that 0.999 is.
        Some(percent) => format!("{:}e-2", percent.trim().parse::<f64>().ok()?).parse().ok(),
        None => text.trim().parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::{confidence, precision};

    #[test]
    fn shares_are_read_as_people_write_them() {
        assert_eq!(["1%", " 1 %", "0.01", "1e-2"].map(precision), [const { Ok(0.01) }; 4]);
        assert_eq!(["99.9%", "99.9", "0.999"].map(confidence), [const { Ok(0.999) }; 3]);
        for text in ["", "%", "0", "1", "-1%", "100%", "nan", "inf%", "1%%", "1e999%", "half"] {
            assert!(precision(text).is_err() && confidence(text).is_err(), "{text}");
        }
    }
}
