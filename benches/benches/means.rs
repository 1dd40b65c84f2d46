//! Exact means, under random schedulers and against the adversary.
#![allow(missing_docs, reason = "criterion's macros make an undocumented function")]

use conclave::analysis::expect::{self, Question};
use conclave::schedule::Scheduler::{Adversary, Bounded, Uniform};
use conclave::{Limits, Silent, builtin};
use criterion::{Criterion, criterion_group, criterion_main};

fn means(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("expect");
    group.sample_size(10);
    for (name, k, n, b, scheduler, unit) in [
        ("two-switch", None, 115, None, Uniform, "steps"),
        ("cheat-resistant", None, 115, None, Uniform, "steps"),
        ("fast", None, 115, None, Uniform, "steps"),
        ("two-switch", None, 4, Some(8), Bounded, "steps"),
        ("shared-coin", Some(2), 6, None, Adversary, "moves"),
        ("shared-coin", Some(2), 12, None, Adversary, "moves"),
        ("shared-coin", Some(32), 4, None, Adversary, "moves"),
        ("shared-coin", Some(2), 3, Some(5), Adversary, "split"),
        ("herman", None, 15, None, Adversary, "rounds"),
    ] {
        let mut family = builtin().find(name).cloned().expect("it is built in");
        if let Some(k) = k {
            family = family.set("k", k.into()).expect("it has that parameter");
        }
        let measure = family.at(n).and_then(|protocol| protocol.facts().measure(Some(unit)));
        let question = Question { scheduler, b, measure: measure.expect("it has that measure") };
        let point = [Some(format!("n={n}")), b.map(|b| format!("b={b}")), k.map(|k| format!("k={k}"))];
        let point: Vec<_> = point.into_iter().flatten().collect();
        group.bench_function(format!("{name}/{}/{}", scheduler.name(), point.join(",")), |bencher| {
            bencher.iter(|| expect::mean(&family, n, question, Limits::DEFAULT, &Silent).expect("it fits"));
        });
    }
}

criterion_group!(benches, means);
criterion_main!(benches);
