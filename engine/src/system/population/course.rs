//! A population's census over time.

/// The most moments that are kept.
const MOMENTS: usize = 1024;

/// The census at about evenly spaced steps of one run. Its size does not grow with the run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Course {
    /// Each step, with the name and count of every state that is present after it.
    pub moments: Vec<(u64, Vec<(String, u64)>)>,
    /// Each stretch of 2 to this power steps keeps only its first moment.
    coarseness: u32,
}

impl Course {
    /// Notes the census after `step`, if it is the last or one is due.
    #[inline]
    pub fn note(&mut self, step: u64, is_last: bool, census: impl FnOnce() -> Vec<(String, u64)>) {
        if is_last
            || self.moments.last().is_none_or(|last| step >> self.coarseness > last.0 >> self.coarseness)
        {
            while self.moments.len() >= MOMENTS {
                self.coarseness += 1;
                self.moments.dedup_by_key(|moment| moment.0 >> self.coarseness);
            }
            self.moments.push((step, census()));
        }
    }
}
