//! Progress on standard error, for work that takes over a second.

use crate::Progress;
use crate::wording::in_words;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
/// A log file gets a line now and then in place of a bar.
const LOG_EVERY: Duration = Duration::from_secs(5);
/// The pace is judged after this many seconds, and the user is told if more than `LONG` are left.
const JUDGE_AFTER: f64 = 2.0;
const LONG: f64 = 45.0;
/// A forecast is given again once it has grown by this factor.
const REVISE: f64 = 3.0;

/// A thread of its own draws the latest news, so that work which sends none for a while still shows.
pub(super) struct Meter(Arc<Mutex<Display>>);

#[derive(Default)]
struct Display {
    text: String,
    count: Option<(u64, u64)>,
    /// When the work that is being counted began.
    since: Option<Instant>,
    /// The seconds last forecast.
    forecast: f64,
    logged: Option<Instant>,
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
                std::thread::sleep(REDRAW);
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
        lock(&self.0).line(text);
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
        if display.count.is_none() {
            display.since = Some(Instant::now());
        }
        display.paused = false;
    }

    fn advance(&self, done: u64, total: u64) {
        let mut display = lock(&self.0);
        display.since = display.since.or_else(|| Some(Instant::now())).filter(|_| done < total);
        (display.count, display.paused) = ((done < total).then_some((done, total)), false);
    }

    fn note(&self, text: &str) {
        self.line(&format!("note: {text}"));
    }
}

impl Display {
    fn line(&self, text: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| say(text)),
            None => say(text),
        }
    }

    /// How long the counted work will take, after `elapsed` seconds of it, if that is news.
    fn news_of_pace(&mut self, elapsed: f64) -> Option<String> {
        let (done, total) = self.count.filter(|_| elapsed >= JUDGE_AFTER)?;
        // With nothing finished, every thread may be about to finish something.
        let (units, how) =
            if done == 0 { (rayon::current_num_threads() as u64, "at least") } else { (done, "about") };
        let seconds = elapsed * total as f64 / units as f64;
        (seconds - elapsed > LONG && seconds > REVISE * self.forecast).then(|| {
            self.forecast = seconds;
            format!("note: at this pace, this takes {how} {}.", in_words(seconds))
        })
    }

    fn draw(&mut self, on_terminal: bool, elapsed: Duration) {
        if self.paused {
            return;
        }
        if let Some(news) = self.since.and_then(|since| self.news_of_pace(since.elapsed().as_secs_f64())) {
            self.line(&news);
        }
        let seconds = format!("{} s", elapsed.as_secs());
        if !on_terminal {
            if self.logged.is_some_and(|logged| logged.elapsed() < LOG_EVERY) {
                return;
            }
            self.logged = Some(Instant::now());
            let share = |(done, total)| format!("[{}%] ", u128::from(done) * 100 / u128::from(total));
            let count = self.count.map_or(String::new(), share);
            return say(format!("working, {seconds}: {count}{}", self.text).trim_end_matches([' ', ':']));
        }
        let bar = self.bar.get_or_insert_with(ProgressBar::no_length);
        let template = match self.count {
            Some((done, total)) => {
                bar.set_length(total);
                bar.set_position(done);
                "{spinner} {prefix} [{bar:24}] {percent}% {wide_msg}"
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_work_is_forecast_once_and_again_if_it_slows() {
        let mut display = Display::default();
        let mut after = |seconds, done| {
            display.count = Some((done, 1000));
            display.news_of_pace(seconds).unwrap_or_default()
        };
        assert_eq!([after(1.0, 1), after(3.0, 500)], ["", ""]);
        assert!(after(3.0, 10).ends_with("about 5 minutes."));
        assert_eq!(after(6.0, 15), "");
        assert!(after(200.0, 20).ends_with("about 3 hours."));
    }
}
