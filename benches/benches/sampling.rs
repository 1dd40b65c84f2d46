//! Sampling under each scheduler, and beside the plain peer.
//!
//! An iteration is one whole run of a sample, on one thread. A sample's first runs are its slowest, and are counted.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use conclave::Silent;
use conclave::analysis::sample::{self, Plan, Until};
use conclave::schedule::Scheduler::{self, Bounded, RoundRobin, Uniform};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use std::time::{Duration, Instant};
use std::{hint::black_box, process::Command};

/// A scheduler, n and b.
type Point = (Scheduler, usize, Option<u64>);

fn label((scheduler, n, b): Point) -> String {
    format!("{} n={n}{}", scheduler.name(), b.map_or(String::new(), |b| format!(" b={b}")))
}

fn time_ours(protocol: &str, (scheduler, n, b): Point, runs: u64, threads: usize) -> Duration {
    let (catalog, plan) =
        (conclave::builtin(), Plan { scheduler, b, until: Until::Runs(runs), ..Plan::default() });
    let family = catalog.find(protocol).expect("it is built in");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
    pool.install(|| {
        let began = Instant::now();
        black_box(sample::steps(family, n, &plan, &Silent).expect("the protocol is sound"));
        began.elapsed()
    })
}

/// The peer's time by its own clock, which leaves out its build and its start.
fn time_peer((scheduler, n, b): Point, runs: u64) -> Duration {
    let output = Command::new("sh")
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/peers/plain/run.sh"), scheduler.name()])
        .args([n as u64, b.unwrap_or(0), runs.max(2), 1].map(|number| number.to_string()))
        .output()
        .expect("there is a shell");
    let said = String::from_utf8_lossy(&output.stdout);
    let field = |name| {
        let value = said.split_whitespace().find_map(|word| word.strip_prefix(name)?.parse::<f64>().ok());
        value.unwrap_or_else(|| panic!("the peer failed: {}", String::from_utf8_lossy(&output.stderr)))
    };
    Duration::from_secs_f64(field("mean=") * field("ns_per_step=") * runs as f64 / 1e9)
}

fn beside_the_peer(criterion: &mut Criterion) {
    for point in [
        (Uniform, 115, None),
        (Uniform, 16, None),
        (Bounded, 115, Some(115)),
        (Bounded, 115, Some(230)),
        (Bounded, 115, Some(1150)),
        (Bounded, 20, Some(40)),
    ] {
        // The first call may have to build the peer.
        time_peer(point, 2);
        let mut group = criterion.benchmark_group(format!("peer/{}", label(point)));
        group.sampling_mode(SamplingMode::Flat);
        group.bench_function("conclave", |bencher| {
            bencher.iter_custom(|runs| time_ours("two-switch", point, runs, 1))
        });
        group.bench_function("plain", |bencher| bencher.iter_custom(|runs| time_peer(point, runs)));
    }
}

fn schedulers(criterion: &mut Criterion) {
    for (protocol, sizes) in [
        ("two-switch", &[16, 115][..]),
        ("cheat-resistant", &[16, 115]),
        ("fast", &[16, 115, 1000]),
        ("shared-coin", &[6, 32]),
    ] {
        let mut group = criterion.benchmark_group(format!("sample/{protocol}"));
        group.sampling_mode(SamplingMode::Flat);
        for &n in sizes {
            let bounded = [1, 2, 20].map(|times| (Bounded, n, Some(times * n as u64)));
            for point in [(Uniform, n, None), (RoundRobin, n, None)].into_iter().chain(bounded) {
                group.bench_function(label(point), |bencher| {
                    bencher.iter_custom(|runs| time_ours(protocol, point, runs, 1))
                });
            }
        }
    }
}

fn threads(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("threads");
    group.sampling_mode(SamplingMode::Flat);
    for threads in [1, 2] {
        let time = |runs| time_ours("two-switch", (Uniform, 115, None), runs, threads);
        group.bench_function(threads.to_string(), |bencher| bencher.iter_custom(time));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = beside_the_peer, schedulers, threads
}
criterion_main!(benches);
