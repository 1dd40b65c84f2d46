//! Printing a table that is too long to hold.

use super::table::{self, Format};
use crate::rows::Table;
use std::io::{self, Write};
use std::ops::ControlFlow;

/// Prints a listing page by page. CSV and JSON pages join into one document; tables each have a header.
pub(crate) struct Pager<W> {
    out: W,
    format: Format,
    is_first: bool,
    failure: Option<io::Error>,
}

impl<W: Write> Pager<W> {
    pub(crate) fn new(out: W, format: Format) -> Self {
        Self { out, format, is_first: true, failure: None }
    }

    /// Why the printing stopped, unless it was only that the reader left.
    pub(crate) fn finish(self) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    pub(crate) fn print(&mut self, page: &Table, is_last: bool) -> ControlFlow<()> {
        let Err(cause) = self.write(page, is_last) else { return ControlFlow::Continue(()) };
        self.failure = (cause.kind() != io::ErrorKind::BrokenPipe).then_some(cause);
        ControlFlow::Break(())
    }

    fn write(&mut self, page: &Table, is_last: bool) -> io::Result<()> {
        let mut bytes = Vec::new();
        table::write(page, self.format, &mut bytes)?;
        let (text, is_first) = (String::from_utf8_lossy(&bytes), std::mem::take(&mut self.is_first));
        let body = text.split_once('\n').map_or("", |(_header, body)| body);
        let (joint, text) = match self.format {
            Format::Csv if !is_first => ("", body),
            Format::Json if !is_first => (",\n", body),
            _ => ("", &*text),
        };
        let is_open = self.format == Format::Json && !is_last;
        write!(self.out, "{joint}{}", if is_open { text.trim_end_matches([']', '\n']) } else { text })
    }
}
