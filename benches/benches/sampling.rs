//! A visit, each scheduler, sampling beside the plain peer, and exact means.
//!
//! In the sampling groups an iteration is one whole run, on one thread.
#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use conclave::analysis::sample::{Plan, Until};
use conclave::protocols::two_switch;
use conclave::schedule::Scheduler::{self, Bounded, RoundRobin, Uniform};
use conclave::{Protocol, Silent};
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
    let entry = catalog.find(protocol).expect("it is built in");
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can start");
    pool.install(|| {
        let began = Instant::now();
        black_box(entry.sample(n, &plan, &Silent).expect("the protocol is sound"));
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

fn visit(criterion: &mut Criterion) {
    let protocol = two_switch::new(115);
    let start = protocol.unknowns().zeros(115);
    let (mut state, mut who) = (protocol.initial(&start), 0);
    criterion.bench_function("visit/two-switch", |bencher| {
        bencher.iter(|| {
            if protocol.finished(&state) {
                state = protocol.initial(&start);
            }
            who = if who == 114 { 0 } else { who + 1 };
            protocol.visit(black_box(who), &mut state.locals[who], &mut state.shared)
        });
    });
}

fn beside_the_peer(criterion: &mut Criterion) {
    for point in [
        (Uniform, 115, None),
        (Uniform, 16, None),
        (Bounded, 115, Some(115)),
        (Bounded, 115, Some(230)),
        (Bounded, 115, Some(1150)),
        (Bounded, 16, Some(32)),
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
    for (protocol, sizes) in
        [("two-switch", &[16, 115][..]), ("cheat-resistant", &[16, 115]), ("fast", &[16, 115, 1000])]
    {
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

fn expect(criterion: &mut Criterion) {
    let (catalog, mut group) = (conclave::builtin(), criterion.benchmark_group("expect"));
    for (protocol, point @ (scheduler, n, b)) in [
        ("two-switch", (Uniform, 115, None)),
        ("cheat-resistant", (Uniform, 115, None)),
        ("fast", (Uniform, 115, None)),
        ("two-switch", (Bounded, 4, Some(8))),
    ] {
        let entry = catalog.find(protocol).expect("it is built in");
        group.bench_function(format!("{protocol} {}", label(point)), |bencher| {
            bencher.iter(|| entry.expect(n, scheduler, b, &Silent).expect("the point is small enough"));
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2));
    targets = visit, beside_the_peer, schedulers, threads, expect
}
criterion_main!(benches);
