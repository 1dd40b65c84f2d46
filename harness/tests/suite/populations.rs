//! `majority`, through every command.

use crate::common::{conclave, fails, rows};

fn field(line: &str, name: &str) -> f64 {
    rows(&mut conclave(line), 0)[0][name].as_f64().unwrap()
}

#[test]
fn means_match_an_independent_computation() {
    for (n, lead, interactions, wins) in [
        (5, 1, 20.549_936_79, 0.6875),
        (10, 1, 63.441_251_35, 0.746_093_75),
        (50, 3, 571.713_572_8, 0.804_198_544_7),
    ] {
        for (measure, value) in [("interactions", interactions), ("majority-wins", wins)] {
            let point = format!("majority -n {n} --set lead={lead} --measure {measure}");
            let exact = &rows(&mut conclave(&format!("expect {point}")), 0)[0];
            assert!(
                ["mean", "lower", "upper"]
                    .iter()
                    .all(|end| (exact[end].as_f64().unwrap() / value - 1.0).abs() < 1e-6)
            );
            let sampled =
                &rows(&mut conclave(&format!("sample {point} --runs 20000 --confidence 99.9%")), 0)[0];
            assert!(
                (sampled["ci_low"].as_f64()..sampled["ci_high"].as_f64()).contains(&Some(value)),
                "{sampled}"
            );
        }
    }
}

#[test]
fn a_large_sample_is_the_same_on_any_number_of_threads() {
    let on = |threads| field(&format!("sample majority -n 200000 --runs 12 --threads {threads}"), "mean");
    assert_eq!(on(1), on(3));
}

#[test]
fn it_ends_under_random_meetings_but_not_under_all_fair_ones() {
    let holds: Vec<_> =
        rows(&mut conclave("verify majority -n 6"), 0).iter().map(|row| row["holds"] == true).collect();
    assert_eq!(holds, [false, false, true]);
    assert!(rows(&mut conclave("worst majority -n 6"), 0)[0]["upper"].is_null());
}

#[test]
fn a_run_replays_and_plots_as_its_census() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| rows(conclave(line).current_dir(&folder), 0);
    let length =
        run("sample majority -n 3000 --run 4 --witness w --diagram sampled.svg")[0]["length"].clone();
    assert_eq!(run("replay w --diagram replayed.svg")[0]["steps"], length);
    for name in ["sampled.svg", "replayed.svg"] {
        let drawing = std::fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(drawing.contains("parallel time") && drawing.contains("Blank"));
    }
    let first = &run("replay w --moves --range 1..60")[0];
    assert!(
        first["change"].as_str().unwrap().ends_with("→ Blank")
            && first["switches"].as_str().unwrap().ends_with("Blank: 1")
    );
}

#[test]
fn bad_usage_and_limits_are_explained() {
    fails(&mut conclave("expect majority -n 5 --set lead=4"), 2, "--set lead=3 or less");
    fails(&mut conclave("verify majority -n 70000"), 3, "`sample`");
    fails(&mut conclave("sample majority -n 10 --scheduler round-robin"), 0, "under `uniform`");
    fails(&mut conclave("sample fast -n 3 --diagram d.svg"), 2, "replay --diagram");
}
