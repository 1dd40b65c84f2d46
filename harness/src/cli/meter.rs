//! Progress on standard error, for work that takes over a second.

use crate::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// A log file gets a line now and then in place of a bar.
const LOG_EVERY: Duration = Duration::from_secs(5);

pub(super) struct Meter(Mutex<Display>);

struct Display {
    next: Instant,
    text: String,
    count: Option<(u64, u64)>,
    bar: Option<ProgressBar>,
}

impl Meter {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Display {
            next: Instant::now() + QUIET,
            text: String::new(),
            count: None,
            bar: None,
        }))
    }

    pub(super) fn clear(&self) {
        if let Some(bar) = self.display().bar.take() {
            bar.finish_and_clear();
        }
    }

    pub(super) fn line(&self, text: &str) {
        match &self.display().bar {
            Some(bar) => bar.suspend(|| say(text)),
            None => say(text),
        }
    }

    fn display(&self) -> MutexGuard<'_, Display> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Progress for Meter {
    fn status(&self, text: &str) {
        let mut display = self.display();
        text.clone_into(&mut display.text);
        display.refresh();
    }

    fn advance(&self, done: u64, total: u64) {
        let mut display = self.display();
        display.count = (done < total).then_some((done, total));
        display.refresh();
    }

    fn note(&self, text: &str) {
        self.line(&format!("note: {text}"));
    }
}

impl Display {
    fn refresh(&mut self) {
        let now = Instant::now();
        if now < self.next {
            return;
        }
        if !io::stderr().is_terminal() {
            self.next = now + LOG_EVERY;
            let count = self.count.map_or(String::new(), |(done, total)| format!("[{done}/{total}] "));
            return say(&format!("working: {count}{}", self.text));
        }
        self.next = now + REDRAW;
        let bar = self.bar.get_or_insert_with(|| {
            let bar = ProgressBar::no_length();
            bar.enable_steady_tick(REDRAW);
            bar
        });
        let template = match self.count {
            Some((done, total)) => {
                bar.set_length(total);
                bar.set_position(done);
                "{spinner} {elapsed} [{bar:24}] {pos}/{len} {wide_msg}"
            }
            None => "{spinner} {elapsed} {wide_msg}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_message(self.text.clone());
    }
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}
