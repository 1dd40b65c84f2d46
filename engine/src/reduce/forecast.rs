//! Extrapolates from two small graphs, so that a size far out of reach is refused at once, and a
//! slow one is announced.

use crate::explore::Explorer;
use crate::system::{Kind, Reductions};
use crate::{Error, Family, Limits, Progress, Result, Silent};
use std::time::Instant;

const SMALL: usize = 32;
const PROBE_WORK: u64 = 1 << 20;
/// How far above the limit an estimate must be to be believed.
const MARGIN: f64 = 4.0;
const SLOW_SECONDS: f64 = 10.0;

pub(super) fn foresee(
    family: &Family,
    n: usize,
    reductions: Reductions,
    limits: Limits,
    progress: &dyn Progress,
) -> Result<()> {
    // Small graphs have no rare outcomes to drop.
    if n < 32 * SMALL || reductions.drops_rare {
        return Ok(());
    }
    let probe = |size| {
        let (protocol, began) = (family.at(size).ok()?, Instant::now());
        let mut explorer =
            Explorer::new(protocol.as_ref(), reductions, Limits { states: PROBE_WORK, ..limits }, &Silent);
        let (graph, stop) = explorer.explore(u64::MAX);
        let bytes = (graph.bytes() + explorer.system.branches().bytes()) as f64;
        stop.is_none().then(|| ([explorer.work.max(1) as f64, bytes], began.elapsed()))
    };
    let Some(((small, _), (double, time))) = probe(SMALL).and_then(|small| Some((small, probe(2 * SMALL)?)))
    else {
        return Ok(());
    };
    let [work, bytes] =
        [0, 1].map(|at| small[at] * (double[at] / small[at]).powf((n as f64 / SMALL as f64).log2()));
    // The explorer forgets chains, so only a network's graph is sure to grow in memory as it began.
    if family.kind == Kind::Network && bytes > MARGIN * limits.bytes() as f64 {
        return Err(Error::Limit(format!(
            "the graph of `{}` at n = {n} would take an estimated {:.0} MiB. Use a smaller -n or raise --memory.",
            family.about.name,
            bytes / f64::from(1 << 20)
        )));
    }
    if work > MARGIN * limits.states as f64 {
        return Err(Error::Limit(format!(
            "the graph of `{}` at n = {n} would have an estimated {work:.1e} moves, and the limit is {}. Use a \
             smaller -n or raise --max-states.",
            family.about.name, limits.states
        )));
    }
    let seconds = time.as_secs_f64() * work.min(limits.states as f64) / double[0];
    if seconds > SLOW_SECONDS {
        progress.note(&format!("the graph will take about {seconds:.0} s to build."));
    }
    Ok(())
}
