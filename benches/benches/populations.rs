//! One sampled run of `majority`, from sizes that never batch to sizes that nearly always do.
#![allow(missing_docs, reason = "criterion's macros make an undocumented function")]

use conclave::analysis::sample::{Given, Plan, Sampler};
use conclave::{Limits, Silent, builtin};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

fn majority(criterion: &mut Criterion) {
    let (family, plan) = (builtin().find("majority").cloned().expect("it is built in"), Plan::default());
    let mut group = criterion.benchmark_group("majority");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for n in [100, 10_000, 1_000_000, 30_000_000, 100_000_000] {
        let sampler =
            Sampler::new(&family, n, &plan, Given::default(), Limits::DEFAULT).expect("a valid size");
        group.bench_function(format!("n={n}"), |bencher| {
            bencher.iter(|| sampler.run(1, &Silent).expect("the protocol is sound"));
        });
    }
}

criterion_group!(benches, majority);
criterion_main!(benches);
