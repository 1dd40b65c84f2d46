//! One call of each analysis through the library, at the points of `scripts/time-commands.sh`.
//!
//! Calls of several seconds do not suit criterion, so this prints its own table of seconds on one thread.

use conclave::analysis::sample::{self, Plan, Until};
use conclave::analysis::{expect, worst};
use conclave::schedule::Scheduler;
use conclave::{Family, Kind, Limits, Result, Silent, builtin};
use std::time::Instant;

type Job = fn(&Family, usize, u64) -> Result<()>;

const JOBS: [(&str, Job); 3] = [
    ("worst", |family, n, b| worst::steps(family, n, b, Limits::DEFAULT, &Silent).map(drop)),
    ("expect", |family, n, _| expect::steps(family, n, Scheduler::Uniform, None, &Silent).map(drop)),
    ("sample", |family, n, _| {
        sample::steps(family, n, &Plan { until: Until::Runs(2), ..Plan::default() }, &Silent).map(drop)
    }),
];

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool exists yet");
    println!("| Function | Protocol | n = 7 | n = 113 | n = 1130 |\n| --- | --- | ---: | ---: | ---: |");
    for (name, job) in JOBS {
        for family in builtin().families().iter().filter(|family| family.kind == Kind::SharedMemory) {
            let cells = [7, 113, 1130].map(|n| {
                let began = Instant::now();
                let refused = if job(family, n, 2 * n as u64 + 9).is_ok() { "" } else { " (refused)" };
                format!("{:.4} s{refused}", began.elapsed().as_secs_f64())
            });
            println!("| `{name}` | `{}` | {} |", family.about.name, cells.join(" | "));
        }
    }
}
