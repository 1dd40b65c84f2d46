//! Whether a schedule is b-bounded.

use super::Schedule;

/// Why a schedule is unfair.
type Judged = Result<(), String>;

/// Each process's last visit. Step 0 counts as a visit by all, so first visits are due by step b + 1.
pub(super) struct Fairness {
    last: Vec<u64>,
    b: u64,
}

impl Fairness {
    /// Without a bound, every schedule passes.
    pub(super) fn new(n: usize, b: Option<u64>) -> Self {
        Self { last: vec![0; n], b: b.unwrap_or(u64::MAX) }
    }

    /// Notes that `who` takes the `times` steps after step `done`.
    #[inline]
    pub(super) fn visit(&mut self, who: usize, done: u64, times: u64) -> Judged {
        if done - self.last[who] > self.b {
            return self.check(done);
        }
        self.last[who] = done + times;
        Ok(())
    }

    /// Names the first step up to `done` at which somebody was due and did not come.
    #[cold]
    pub(super) fn check(&self, done: u64) -> Judged {
        let b = self.b;
        match self.last.iter().zip(0_usize..).min() {
            Some((&last, who)) if done.saturating_sub(last) > b => {
                let since = if last == 0 { "yet".into() } else { format!("since step {last}") };
                Err(format!(
                    "the schedule is unfair at step {}: process {who} has not come {since}, and b = {b} makes it due then.",
                    last + b + 1
                ))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a schedule of `done` steps that no b-bounded schedule continues.
    pub(super) fn check_end(&self, done: u64) -> Judged {
        self.check(done)?;
        let (b, mut last) = (self.b, self.last.clone());
        last.sort_unstable();
        match (1..).zip(last).find(|&(rank, last)| rank - 1 > b - (done - last)) {
            Some((due, last)) => Err(format!(
                "the schedule cannot go on fairly after step {done}: b = {b} makes {due} processes due by step {}.",
                last + b + 1
            )),
            None => Ok(()),
        }
    }
}

/// Refuses a loop, from step `stem` + 1 to the end, that cannot be repeated fairly for ever.
pub(super) fn check_loop(schedule: &Schedule, n: usize, b: Option<u64>, stem: u64) -> Judged {
    // Each process's absences at the start of the loop and at its end, which join when it repeats.
    let mut absences = vec![None; n];
    let mut done = 0;
    for (who, times) in schedule.runs() {
        if done + times > stem {
            let before = absences[who].map_or(done.saturating_sub(stem), |(before, _)| before);
            absences[who] = Some((before, schedule.steps() - done - times));
        }
        done += times;
    }
    let unfair = |(who, absence): (usize, &Option<(u64, u64)>)| match (absence, b) {
        (None, _) => Some(format!("process {who} never comes in it")),
        (Some((before, after)), Some(b)) if before + after > b => {
            Some(format!("repeating it leaves process {who} out for {} steps, and b = {b}", before + after))
        }
        _ => None,
    };
    match absences.iter().enumerate().find_map(unfair) {
        Some(why) => Err(format!("the loop after step {stem} is unfair: {why}.")),
        None => Ok(()),
    }
}
