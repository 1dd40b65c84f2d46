//! Plots and pages, from made-up records.

use conclave::figures::{Estimate, Worst};
use conclave::report::study::{self, Report, Section};
use conclave::rows::{Record, Table};
use conclave::schedule::{Random, Scheduler};
use rand::{RngExt, SeedableRng};
use std::fs;
use tempfile::TempDir;

fn worst(protocol: &str, n: usize, b: u64, worst: Worst) -> Record {
    Record { worst: Some(worst), switches: Some(2), ..Record::new(protocol, n, Some(b), Scheduler::Worst) }
}

fn sampled(record: Record, mean: f64, half_width: f64) -> Record {
    let estimate = Estimate {
        runs: 10,
        seed: 1,
        capped: 0,
        mean,
        sd: Some(1.0),
        confidence: 0.9,
        interval: Some((mean - half_width, mean + half_width)),
        min: 0,
        median: mean,
        p99: mean,
        max: 0,
    };
    Record { estimate: Some(estimate), ..record }
}

fn written(records: impl IntoIterator<Item = Record>) -> TempDir {
    let folder = TempDir::new().unwrap();
    study::write(&Report { records: records.into_iter().collect(), ..Report::default() }, folder.path())
        .unwrap();
    folder
}

fn read(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// The texts of a plot.
fn texts(folder: &TempDir, plot: &str) -> Vec<String> {
    let svg = read(folder, &format!("{plot}.svg"));
    svg.lines().filter(|line| !line.starts_with('<')).map(|line| line.replace("&apos;", "'")).collect()
}

fn shows(folder: &TempDir, plot: &str, text: &str) -> bool {
    texts(folder, plot).iter().any(|shown| shown == text)
}

/// Asserts that every PNG has ink, and none on its edges.
fn assert_unclipped(folder: &TempDir) {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "png")) {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(fs::read(&path).unwrap())).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let line = reader.next_frame(&mut pixels).unwrap().line_size;
        let sides = pixels.chunks(line).flat_map(|row| row[..3].iter().chain(&row[line - 3..]));
        let mut edges = sides.chain(&pixels[..line]).chain(&pixels[pixels.len() - line..]);
        assert!(edges.all(|&value| value == 255) && pixels.contains(&0), "{}", path.display());
    }
}

#[test]
fn one_point_draws_with_labelled_axes_and_a_legend() {
    let claimed =
        Record { formula: Some(27.0), lower_bound: Some(19.0), ..worst("p", 8, 8, Worst::Exact(26)) };
    let bounded = Record { scheduler: Scheduler::Bounded, worst: None, ..claimed.clone() };
    let folder = written([claimed, sampled(bounded, 20.0, 1.0)]);
    let legend = ["worst case", "bounded mean", "hollow: estimate", "paper's formula", "paper's lower bound"];
    for (plot, axis) in
        [("steps-vs-n", "processes n"), ("steps-vs-b", "fairness bound b"), ("cost", "switches × steps")]
    {
        for text in legend.into_iter().chain([axis, "8"]) {
            assert!(shows(&folder, plot, text), "{plot} lacks {text}");
        }
    }
    assert!(shows(&folder, "cost", "50") && !shows(&folder, "steps-vs-n", "50"));
    assert_unclipped(&folder);
}

#[test]
fn a_plot_with_nothing_to_show_is_left_out() {
    let folder = written([Record { switches: None, ..worst("bare", 2, 2, Worst::Exact(0)) }]);
    let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(
        names,
        [
            ".checksums",
            "index.html",
            "steps-vs-b.png",
            "steps-vs-b.svg",
            "steps-vs-n.png",
            "steps-vs-n.svg",
            "values.md",
            "values.tex"
        ]
    );
    assert!(!shows(&folder, "steps-vs-n", "paper's formula"));
    let empty = written([]);
    assert_eq!(fs::read_dir(&empty).unwrap().count(), 2);
}

#[test]
fn odd_records_draw_unclipped() {
    let mut random = Random::seed_from_u64(7);
    for _ in 0..8 {
        let mut pick = |values: &[u64]| values[random.random_range(0..values.len())];
        let record = |_| {
            let (n, steps) = (pick(&[2, 3, 100_000]), pick(&[0, 1, 5, 1_835_934, u64::MAX - 1]));
            let name = ["a", &"long".repeat(60)][pick(&[0, 1]) as usize].to_owned();
            let b = Some(pick(&[0, n, 2 * n, 1_000_000_000])).filter(|&b| b > 0);
            let kinds = [
                Worst::Exact(steps),
                Worst::between(steps, None),
                Worst::between(1, Some(steps + 1)),
                Worst::Unbounded,
            ];
            let record = Record {
                worst: Some(kinds[pick(&[0, 1, 2, 3]) as usize]),
                switches: Some(pick(&[0, 2, 1_900_000])),
                formula: Some([0.0, -4.0, 1e300, 82.5][pick(&[0, 1, 2, 3]) as usize]),
                ..Record::new(&name, n as usize, b, Scheduler::Uniform)
            };
            sampled(record, steps as f64, pick(&[0, 50]) as f64)
        };
        assert_unclipped(&written((0..6).map(record)));
    }
}

#[test]
fn the_heat_map_gives_a_verdict_only_where_the_bracket_does() {
    let class = |found| {
        let folder = written([Record { formula: Some(100.0), switches: None, ..worst("p", 2, 2, found) }]);
        texts(&folder, "worst-over-formula").pop().unwrap()
    };
    assert_eq!(class(Worst::Exact(100)), "holds, 0.95 to 1");
    assert_eq!(class(Worst::between(101, None)), "violated, 1 to 1.02");
    assert_eq!(class(Worst::between(100, Some(101))), "open: the bracket contains the formula");
}

#[test]
fn the_cheapest_is_named_only_if_its_ceiling_is_below_every_rival() {
    let class = |rival| {
        let wide = Record { switches: Some(10), ..worst("wide", 2, 2, Worst::Exact(10)) };
        texts(&written([wide, worst("narrow", 2, 2, rival)]), "cheapest").pop().unwrap()
    };
    assert_eq!(class(Worst::between(20, Some(49))), "narrow");
    assert_eq!(class(Worst::between(51, None)), "wide");
    assert_eq!(class(Worst::between(20, Some(50))), "undecided: brackets overlap");
    assert_eq!(class(Worst::Exact(50)), "a tie");
}

#[test]
fn ten_thousand_points_stay_small_and_hide_no_violation() {
    for (sizes, bounds) in [(100, 100), (10_000, 1), (1, 10_000)] {
        let record = |(n, b): (usize, u64)| Record {
            formula: Some(b as f64 + if (n, b) == (2 + sizes / 3, 20_000 + bounds / 3) { -1.0 } else { 9.0 }),
            ..worst("p", n, b, Worst::Exact(b))
        };
        let folder =
            written((2..2 + sizes).flat_map(|n| (20_000..20_000 + bounds).map(move |b| (n, b))).map(record));
        assert!(shows(&folder, "worst-over-formula", "violated, 1 to 1.02"));
        assert!(read(&folder, "index.html").matches('<').count() < 5000);
    }
}

#[test]
fn the_messages_plot_names_the_papers_curves() {
    let record = |name, n: usize, formula: usize| Record {
        formula: Some(formula as f64),
        ..sampled(Record::new(name, n, None, Scheduler::Uniform), 9.0, 1.0)
    };
    let folder =
        written((2..6).flat_map(|n| [record("a", n, 2 * n), record("b", n, n * (n - 1)), record("c", n, 5)]));
    for text in ["paper's 2n", "paper's n(n − 1)", "c: paper's formula"] {
        assert!(shows(&folder, "messages-vs-n", text), "{text}");
    }
}

#[test]
fn the_table_over_n_and_b_shows_each_figures_kind() {
    let cases =
        [(2, 4, Worst::Exact(1234)), (2, 9, Worst::between(5, Some(9))), (3, 6, Worst::between(5, None))];
    let mut records: Vec<Record> = cases.map(|(n, b, found)| worst("p", n, b, found)).into();
    records.extend([
        worst("p", 3, 13, Worst::Unbounded),
        worst("p", 4, 8, Worst::Exact(1)),
        worst("p", 4, 17, Worst::Exact(2)),
    ]);
    records.push(sampled(Record::new("p", 2, Some(4), Scheduler::Uniform), 12.3456, 0.321));
    let text = read(&written(records), "values.md");
    for row in [
        "| n | b = 2n | b = 4n + 1 |",
        "| 2 | 1,234 | 5 to 9 |",
        "| 3 | ≥ 5 | unbounded |",
        "| 2 | 12.35 ± 0.33 |",
    ] {
        assert!(text.contains(row), "{row} in {text}");
    }
}

#[test]
fn the_page_and_the_map_count_the_same_violations() {
    let record = |(name, b, n)| Record {
        worst: Some(Worst::Exact(n as u64)),
        formula: Some(3.0),
        ..Record::new(name, n, b, Scheduler::Worst)
    };
    let folder = written((2..7).flat_map(|n| [("shared", Some(9), n), ("sent", None, n)]).map(record));
    assert_eq!(read(&folder, "index.html").matches(">violated at 3 of 5<").count(), 2);
    for title in ["shared: 3 of 5 violated", "sent: 3 of 5 violated"] {
        assert!(shows(&folder, "worst-over-formula", title), "{title}");
    }
}

#[test]
fn each_unit_has_its_own_axis() {
    let counting = |unit: &str| Record { unit: unit.into(), ..worst("p", 2, 2, Worst::Exact(5)) };
    let folder = written(["moves", "steps", "writes"].map(counting));
    let axes = |plot| texts(&folder, plot).into_iter().filter(|text| text.ends_with('s')).collect::<Vec<_>>();
    assert_eq!(
        (axes("steps-vs-n"), axes("other-measures")),
        (vec!["steps".into()], vec!["moves".into(), "writes".into()])
    );
}

#[test]
fn a_users_words_stay_text() {
    let words = "=1+1</title><script>alert(\"&\")</script>\u{1}";
    let table = Table::of([conclave::row!["claim" => words]]);
    let report = Report {
        title: words.into(),
        command: words.into(),
        seed: 1,
        records: vec![worst(words, 2, 2, Worst::Exact(5)), worst("<script>", 2, 2, Worst::Exact(4))],
        sections: vec![Section { file: "words", title: words.into(), intro: words.into(), table }],
    };
    let folder = TempDir::new().unwrap();
    study::write(&report, folder.path()).unwrap();
    for name in ["index.html", "steps-vs-n.svg", "cheapest.svg", "cost-compared.svg"] {
        let text = read(&folder, name);
        let own = usize::from(name == "index.html");
        assert!(text.contains("&lt;script&gt;") && text.matches("<script").count() == own, "{name}");
    }
    assert!(read(&folder, "values.md").contains("Values of \\<script\\>"));
    assert!(read(&folder, "values.tex").contains("Values of $<$script$>$"));
    assert!(!read(&folder, "cost-compared.svg").contains('\u{1}'));
    assert!(read(&folder, "words.csv").starts_with("claim\n\"'=1+1"));
    assert!(!read(&folder, "index.html").contains("src="));
}

#[test]
fn a_new_report_removes_only_the_old_ones_plots() {
    let folder = written([worst("a", 2, 2, Worst::Exact(5)), worst("b", 2, 2, Worst::Exact(4))]);
    fs::write(folder.path().join("messages-vs-n.png"), "mine").unwrap();
    assert!(folder.path().join("cheapest.png").exists());
    study::write(&Report::default(), folder.path()).unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
    assert_eq!(read(&folder, "messages-vs-n.png"), "mine");
}
