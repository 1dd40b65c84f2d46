//! Progress on standard error, for work that takes over a second.

use crate::Progress;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// A log file gets a line now and then in place of a bar.
const LOG_EVERY: Duration = Duration::from_secs(5);

/// A thread of its own draws the latest news, so that work which sends none for a while still shows.
pub(super) struct Meter(Arc<Mutex<Display>>);

#[derive(Default)]
struct Display {
    text: String,
    count: Option<(u64, u64)>,
    bar: Option<ProgressBar>,
    /// Results are being printed, so nothing is drawn until there is news again.
    paused: bool,
}

impl Meter {
    pub(super) fn new() -> Self {
        let display = Arc::new(Mutex::new(Display::default()));
        let (watched, began) = (Arc::downgrade(&display), Instant::now());
        // Without the thread there is no progress, and nothing worse.
        let _ = std::thread::Builder::new().spawn(move || {
            let on_terminal = io::stderr().is_terminal();
            std::thread::sleep(QUIET);
            while let Some(display) = watched.upgrade() {
                lock(&display).draw(on_terminal, began.elapsed());
                drop(display);
                std::thread::sleep(if on_terminal { REDRAW } else { LOG_EVERY });
            }
        });
        Self(display)
    }

    pub(super) fn clear(&self) {
        let mut display = lock(&self.0);
        display.paused = true;
        if let Some(bar) = display.bar.take() {
            bar.finish_and_clear();
        }
    }

    pub(super) fn line(&self, text: &str) {
        match &lock(&self.0).bar {
            Some(bar) => bar.suspend(|| say(text)),
            None => say(text),
        }
    }
}

fn lock(display: &Mutex<Display>) -> MutexGuard<'_, Display> {
    display.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Progress for Meter {
    fn status(&self, text: &str) {
        let mut display = lock(&self.0);
        text.clone_into(&mut display.text);
        display.paused = false;
    }

    fn advance(&self, done: u64, total: u64) {
        let mut display = lock(&self.0);
        (display.count, display.paused) = ((done < total).then_some((done, total)), false);
    }

    fn note(&self, text: &str) {
        self.line(&format!("note: {text}"));
    }
}

impl Display {
    fn draw(&mut self, on_terminal: bool, elapsed: Duration) {
        if self.paused {
            return;
        }
        let seconds = format!("{} s", elapsed.as_secs());
        if !on_terminal {
            let count = self.count.map_or(String::new(), |(done, total)| format!("[{done}/{total}] "));
            return say(format!("working, {seconds}: {count}{}", self.text).trim_end_matches([' ', ':']));
        }
        let bar = self.bar.get_or_insert_with(ProgressBar::no_length);
        let template = match self.count {
            Some((done, total)) => {
                bar.set_length(total);
                bar.set_position(done);
                "{spinner} {prefix} [{bar:24}] {pos}/{len} {wide_msg}"
            }
            None => "{spinner} {prefix} {wide_msg}",
        };
        bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
        bar.set_prefix(seconds);
        bar.set_message(self.text.clone());
        bar.tick();
    }
}

/// Unlike `eprintln!`, this survives a closed standard error.
fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}
