//! Picking some of a study's rows.

use super::Condition;
use crate::rows::{Record, Set, parameters};
use crate::schedule::Scheduler;
use crate::usage;
use crate::{Result, input};
use std::collections::BTreeSet;

/// Which rows to use. The default is all of them.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Selection {
    /// Use only the points at which this holds, such as 'b >= 2n'
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// Use only these protocols
    #[arg(long = "protocol", value_name = "A,B", value_delimiter = ',')]
    pub protocols: Vec<String>,
    /// Use only the means under these schedulers
    #[arg(long = "scheduler", value_name = "A,B", value_delimiter = ',', value_parser = crate::input::scheduler)]
    pub schedulers: Vec<Scheduler>,
    /// Use only the rows that count this, such as steps or messages
    #[arg(long, value_name = "M")]
    pub measure: Option<String>,
    /// Use only the rows with this value of a parameter, such as k=4
    #[arg(long, value_name = "NAME=VALUE")]
    pub set: Vec<Set>,
}

impl Selection {
    /// The rows that it picks, of which there must be some.
    pub(crate) fn pick<'a>(&self, records: impl IntoIterator<Item = &'a Record>) -> Result<Vec<&'a Record>> {
        let mut rows: Vec<&Record> = records.into_iter().collect();
        keep_named(&mut rows, "--protocol", &self.protocols, |row| &row.protocol)?;
        keep_named(&mut rows, "--measure", self.measure.as_slice(), |row| &row.unit)?;
        let wanted = Set::joined(&self.set)?;
        rows.retain(|row| row.set.includes(&wanted));
        if rows.is_empty() && !wanted.is_empty() {
            return Err(usage!("--set: these results have no row with {wanted}. Sweep with it first."));
        }
        if let Some(absent) =
            self.schedulers.iter().find(|&&wanted| rows.iter().all(|row| row.scheduler != wanted))
        {
            return Err(usage!(
                "--scheduler: these results have no `{}`. Sweep with it first.",
                absent.name()
            ));
        }
        let is_wanted = |scheduler| scheduler == Scheduler::Worst || self.schedulers.contains(&scheduler);
        rows.retain(|row| self.schedulers.is_empty() || is_wanted(row.scheduler));
        if let Some(text) = &self.condition {
            let condition = Condition::parse(text, &parameters(rows.iter().copied()))
                .map_err(|why| usage!("--where: {why}"))?;
            rows.retain(|row| condition.admits(row));
            if rows.is_empty() {
                return Err(usage!(
                    "--where: `{text}` holds at no point of these results. Widen it, or the sweep."
                ));
            }
        }
        Ok(rows)
    }
}

fn keep_named(
    rows: &mut Vec<&Record>,
    flag: &str,
    names: &[String],
    field: fn(&Record) -> &str,
) -> Result<()> {
    let is = |own: &str, name: &String| own.eq_ignore_ascii_case(name.trim());
    let present: BTreeSet<&str> = rows.iter().map(|&row| field(row)).collect();
    if let Some(name) = names.iter().find(|name| !present.iter().any(|own| is(own, name))) {
        return Err(usage!("{flag}: these results have no `{name}`. {}", input::suggest(name, present)));
    }
    rows.retain(|row| names.is_empty() || names.iter().any(|name| is(field(row), name)));
    Ok(())
}
