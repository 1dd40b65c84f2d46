//! `plot`.

use super::Desk;
use crate::common::fails;
use conclave::figures::Worst;
use conclave::rows::Record;
use conclave::schedule::Scheduler;
use conclave::study::{Plot, Selection};

fn texts(svg: &str) -> Vec<&str> {
    svg.lines().filter(|line| !line.starts_with('<')).collect()
}

fn swept() -> Desk {
    let desk = Desk::new();
    let flags = "--protocol two-switch,fast,commission -n 2..5 -b n,2n+1 --scheduler worst,uniform --runs 20";
    desk.run(&format!("sweep {flags} --out study"), 0);
    desk
}

#[test]
fn one_figure_comes_in_three_formats_at_a_columns_width() {
    let desk = swept();
    for name in ["a.svg", "a.png", "a.PDF", "a.PDF"] {
        desk.run(&format!("plot study -x n -y worst --where b>n --out {name}"), 0);
    }
    let svg = desk.read("a.svg");
    assert!(svg.contains("width=\"321\"") && svg.contains("<title>worst-case steps against processes n<"));
    let words: Vec<&str> =
        texts(&svg).into_iter().filter(|text| text.contains(char::is_alphabetic)).collect();
    assert_eq!(words, ["worst-case steps (log scale)", "processes n", "fast", "two-switch"]);
    let png = png::Decoder::new(std::io::Cursor::new(std::fs::read(desk.path("a.png")).unwrap()));
    let png = png.read_info().unwrap();
    let metres = f64::from(png.info().width) / f64::from(png.info().pixel_dims.unwrap().xppu);
    assert_eq!((1000.0 * metres).round(), 85.0);
    let pdf = String::from_utf8_lossy(&std::fs::read(desk.path("a.PDF")).unwrap()).into_owned();
    assert!(pdf.starts_with("%PDF") && pdf.contains("/MediaBox [0 0 240.75 ") && pdf.contains("/FontFile2"));

    desk.run(
        "plot study -x b -y worst,mean --protocol fast --where n==5 --width 4in --title <&> --out b.svg",
        0,
    );
    let svg = desk.read("b.svg");
    for text in ["&lt;&amp;&gt;", "fairness bound b", "worst case", "mean, uniform", "hollow: estimate"] {
        assert!(texts(&svg).contains(&text) && svg.contains("width=\"384\""), "{text}");
    }
}

#[test]
fn a_figure_that_cannot_be_drawn_names_the_cure() {
    let desk = swept();
    desk.write("paper.pdf", "%PDF-1.5 mine");
    for (flags, words) in [
        ("--out a.svg", "messages and steps cannot share an axis"),
        ("--protocol fast -y worst,cost --out a.svg", "cannot share an axis"),
        ("--protocol fast -y wrost --out a.svg", "`worst`"),
        ("--protocol fast -x worst --out a.svg", "put it in -y"),
        ("--protocol commission -x b --out a.svg", "no point has"),
        ("--protocol fast -y worst-worst --y-scale log --out a.svg", "Use linear"),
        ("--protocol fast --width 3 --out a.svg", "85mm"),
        ("--protocol fast --height NaNmm --out a.svg", "out of range"),
        ("--protocol fast --out a.gif", ".svg, .png or .pdf"),
        ("--protocol fast --out paper.pdf", "--force"),
    ] {
        fails(&mut desk.command(&format!("plot study {flags}")), 2, words);
    }
    assert!(!desk.path("a.svg").exists() && desk.read("paper.pdf").ends_with("mine"));
}

#[test]
fn each_kind_of_figure_has_its_own_look_and_each_protocol_keeps_its_colour() {
    let study = |worst: fn(u64) -> Worst| -> Vec<Record> {
        let record = |name, n| Record {
            worst: Some(worst(n as u64)),
            ..Record::new(name, n, Some(9), Scheduler::Worst)
        };
        (2..6).flat_map(|n| [record("a", n), record("b", n)]).collect()
    };
    let only_b = Plot {
        rows: Selection { protocols: vec!["b".into()], ..Selection::default() },
        ..Plot::new("n", "worst")
    };
    let exact = only_b.svg(&study(Worst::Exact)).unwrap();
    assert!(exact.contains("<circle") && exact.contains("#D55E00") && !exact.contains("#0072B2"));
    let doubtful = [
        (study(|n| Worst::between(n, Some(n + 1))), "bracket"),
        (study(|n| Worst::between(n, None)), "lower bound only"),
    ];
    for (records, key) in doubtful {
        let svg = only_b.svg(&records).unwrap();
        assert!(texts(&svg).contains(&key) && !svg.contains("<circle"), "{key}");
    }
}
