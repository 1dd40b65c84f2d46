//! The graph, and the worst case by each of its routes.
#![allow(missing_docs, reason = "criterion's macros make an undocumented function")]

use conclave::analysis::worst;
use conclave::reduce::{self, Needs};
use conclave::witness::replay;
use conclave::{Family, Limits, Measure, Silent, builtin};
use criterion::{Criterion, criterion_group, criterion_main};

fn family(name: &str) -> Family {
    builtin().find(name).cloned().expect("it is built in")
}

fn graphs(criterion: &mut Criterion) {
    for name in ["two-switch", "cheat-resistant", "fast"] {
        let family = family(name);
        criterion.bench_function(&format!("graph/{name}/115"), |bencher| {
            bencher.iter(|| {
                reduce::graph(&family, 115, Needs::of(Measure::Steps), Limits::DEFAULT, &Silent)
                    .expect("it fits")
            });
        });
    }
}

fn worst_cases(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("worst");
    group.sample_size(10);
    for (route, name, n, b) in [
        ("plain-ceiling", "two-switch", 6, 12),
        ("plain-ceiling", "two-switch", 115, 230),
        ("plain-ceiling", "cheat-resistant", 115, 230),
        ("plain-ceiling", "fast", 115, 115),
        ("order-ceiling", "two-switch", 12, 12),
        ("order-ceiling", "two-switch", 50, 50),
        ("search", "two-switch", 10, 12),
    ] {
        let family = family(name);
        group.bench_function(format!("{route}/{name}/{n}/{b}"), |bencher| {
            bencher.iter(|| worst::steps(&family, n, b, Limits::DEFAULT, &Silent).expect("it is correct"));
        });
    }
}

fn witnesses(criterion: &mut Criterion) {
    let family = family("two-switch");
    let finding = worst::steps(&family, 115, 230, Limits::DEFAULT, &Silent).expect("it is correct");
    let (protocol, witness) =
        (family.at(115).expect("a valid size"), finding.witness().expect("it is finite"));
    criterion.bench_function("witness/write", |bencher| bencher.iter(|| finding.witness()));
    criterion
        .bench_function("witness/replay", |bencher| bencher.iter(|| replay(protocol.as_ref(), &witness)));
}

criterion_group!(benches, graphs, worst_cases, witnesses);
criterion_main!(benches);
