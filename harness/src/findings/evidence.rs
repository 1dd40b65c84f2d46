//! The measurements on which the verdicts about the first paper rest.

use super::Table1;
use super::first_phase::FirstPhase;
use crate::analysis::cheat::{self, Cheating};
use crate::analysis::verify::{Verification, verify};
use crate::rows::{Failure, Record};
use crate::schedule::Scheduler;
use crate::study::Study;
use crate::{About, Catalog, Error, Limits, Progress, Result, builtin};
use conclave_protocols::fast;
use conclave_protocols::papers::{TABLE_1, TABLE_1_SIZE};

/// The smallest n at which a cheater's favourite can lack a plurality.
pub(super) const CHEATING_SIZE: usize = 3;

/// How much to measure.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The grid of n for the protocols over shared memory.
    pub n: &'static str,
    /// Their grid of b.
    pub b: &'static str,
    /// Millions of states to examine for each worst case of the grid.
    pub effort: u64,
    /// The same for each line of Table 1.
    pub table_effort: u64,
    /// The largest n at which every run is verified.
    pub verified: usize,
    /// The runs in each sample.
    pub runs: u64,
}

impl Extent {
    /// What `claims` and `reproduce` measure.
    pub const DEFAULT: Self = Self {
        n: "2..6,8,12,16,32,64,115",
        b: "n,2n,4n,8n",
        effort: 12,
        table_effort: Limits::DEFAULT.work / 1_000_000,
        verified: 4,
        runs: 200,
    };

    /// The worst cases of every built-in protocol over shared memory.
    pub(super) fn grid(&self) -> Study {
        Study {
            n: self.n.into(),
            b: self.b.into(),
            schedulers: vec![Scheduler::Worst],
            effort: self.effort,
            ..Study::default()
        }
    }

    /// The worst cases of Table 1.
    pub(super) fn table(&self) -> Study {
        Study {
            protocols: TABLE_1.iter().map(|row| row.protocol.into()).collect(),
            n: TABLE_1_SIZE.to_string(),
            b: "n".into(),
            effort: self.table_effort,
            ..self.grid()
        }
    }
}

/// Worst cases, exhaustive checks and cheating, measured afresh.
pub struct Evidence {
    pub(super) catalog: Catalog,
    pub(super) table1: Table1,
    /// The worst cases of the grid and of Table 1, in order.
    pub(super) worst_cases: Vec<Record>,
    /// The worst cases of `fast` up to the step at which every intention is posted.
    pub(super) postings: Vec<Record>,
    /// By protocol and n.
    pub(super) verifications: Vec<(&'static str, usize, Verification)>,
    /// By the protocol that is cheated.
    pub(super) cheats: Vec<(&'static str, Cheating)>,
}

impl Evidence {
    /// Measures it all.
    pub fn gather(extent: &Extent, progress: &dyn Progress) -> Result<Self> {
        let catalog = builtin();
        let mut worst_cases = measure(&extent.table(), &catalog, progress)?;
        let table1 = Table1::with(TABLE_1_SIZE, TABLE_1_SIZE as u64, |family| {
            let record = worst_cases.iter().find(|record| record.protocol == family.about.name);
            Ok((record.and_then(|record| record.worst).expect("the study has measured each line"), None))
        })?;
        worst_cases.extend(measure(&extent.grid(), &catalog, progress)?);
        // Where both have a point, the table's comes first and is kept.
        worst_cases.sort_by_cached_key(Record::point);
        worst_cases.dedup_by_key(|record| record.point());

        let posting = Catalog::new().with(About::new("posting", ""), |n| FirstPhase(fast::new(n)));
        let postings = measure(&extent.grid(), &posting, progress)?;

        let mut verifications = Vec::new();
        for name in TABLE_1.map(|row| row.protocol) {
            let family = catalog.find(name)?;
            for n in 2..=extent.verified {
                verifications.push((name, n, verify(family, n, Limits::DEFAULT, progress)?));
            }
        }
        let cheaters = cheat::builtin();
        let results = cheat::explore(&cheaters, CHEATING_SIZE, Limits::DEFAULT, progress)?;
        let cheats = cheaters.iter().map(|cheater| cheater.target()).zip(results).collect();
        Ok(Self { catalog, table1, worst_cases, postings, verifications, cheats })
    }

    pub(super) fn worst_cases_of(&self, protocol: &str) -> Vec<&Record> {
        self.worst_cases.iter().filter(|record| record.protocol == protocol).collect()
    }

    pub(super) fn verifications_of(&self, protocol: &str) -> Vec<(usize, &Verification)> {
        self.verifications
            .iter()
            .filter(|found| found.0 == protocol)
            .map(|(_, n, found)| (*n, found))
            .collect()
    }
}

/// A study's rows, none of which may have failed: no verdict should quietly rest on fewer points.
pub(super) fn measure(study: &Study, catalog: &Catalog, progress: &dyn Progress) -> Result<Vec<Record>> {
    let records = study.measure(catalog, progress)?;
    let error = |record: &Record| {
        let what = format!("{}: {}", record.point(), record.failure.as_ref()?.why());
        let is_limit = !matches!(record.failure, Some(Failure::Misbehaved(_)));
        Some(if is_limit { Error::Limit(what) } else { Error::Misbehaved { what, witness: None } })
    };
    records.iter().find_map(error).map_or(Ok(records), Err)
}
