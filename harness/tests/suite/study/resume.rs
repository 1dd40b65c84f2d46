//! Sweeps that lose nothing.

use super::Desk;
use crate::common::fails;
use conclave::protocols::{cheat_resistant, two_switch};
use conclave::report::study::Section;
use conclave::rows::Table;
use conclave::schedule::{Random, Scheduler};
use conclave::study::{Folder, Publication, Study};
use conclave::{Catalog, Silent, row};
use rand::{RngExt, SeedableRng};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

const SMALL: &str = "sweep --protocol commission --runs 5";

#[test]
fn a_sweep_killed_at_random_resumes_to_the_same_bytes() {
    let desk = Desk::new();
    let sweep = "sweep --protocol coin-knockout -n 2..41 --scheduler uniform --runs 100";
    desk.run(&format!("{sweep} --out whole"), 0);
    let log = desk.path("broken/points.log");
    let stored = || fs::read(&log).map_or(0, |bytes| bytes.iter().filter(|&&byte| byte == b'\n').count());
    let mut random = Random::seed_from_u64(3);
    for lines in [0, 4, 12, 20, 28, 36, 42] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_conclave"));
        command.args(sweep.split(' ')).arg("--out").arg(desk.path("broken"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while stored() < lines && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_millis(1));
        }
        thread::sleep(Duration::from_micros(random.random_range(0..3000)));
        child.kill().unwrap();
        child.wait().unwrap();
        if let Ok(bytes) = fs::read(&log) {
            fs::write(&log, &bytes[..bytes.len() - random.random_range(1..100)]).unwrap();
        }
    }
    let said = desk.run(&format!("{sweep} --out broken"), 0);
    assert!(said.contains("rows already stored"), "{said}");
    desk.assert_same("whole", "broken");
}

#[cfg(unix)]
#[test]
fn a_sweep_that_runs_out_of_room_resumes_to_the_same_bytes() {
    let desk = Desk::new();
    let sweep = format!("{SMALL} -n 2..40");
    let mut limited = assert_cmd::Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 4; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_conclave")]);
    fails(limited.args(sweep.split(' ')).arg("--out").arg(desk.path("full")), 2, "same command resumes");
    assert!(desk.run("check full --claim worst==2n", 3).contains("has not finished"));
    desk.run(&format!("{sweep} --out full"), 0);
    desk.run(&format!("{sweep} --out whole"), 0);
    desk.assert_same("whole", "full");
}

#[test]
fn a_wider_grid_measures_only_new_points_and_a_narrower_one_loses_none() {
    let desk = Desk::new();
    desk.run(&format!("{SMALL} -n 2..4 --out s"), 0);
    assert!(desk.run(&format!("{SMALL} -n 2..5 --out s"), 0).contains("stored: 6. Rows to measure: 2."));
    assert!(desk.run(&format!("{SMALL} -n 2 --out s"), 0).contains("not in these results: 6."));
    assert_eq!(desk.results("s").len(), 2);
    assert!(desk.run(&format!("{SMALL} -n 2..5 --out s"), 0).contains("Rows to measure: 0."));
}

#[test]
fn other_settings_and_edits_are_never_silently_lost() {
    let desk = Desk::new();
    desk.run(&format!("{SMALL} -n 2 --out s"), 0);
    let before = desk.read("s/results.csv");
    fails(&mut desk.command(&format!("{SMALL} -n 2 --seed 2 --out s")), 2, "other settings: runs=5 seed=1");
    assert_eq!(desk.read("s/results.csv"), before);

    let edited = before.replace('\n', ",mine\n");
    desk.write("s/results.csv", &edited);
    assert!(desk.run(&format!("{SMALL} -n 2 --seed 2 --replace --out s"), 0).contains("Rows to measure: 1."));
    assert_eq!(desk.results("s")[1]["seed"], "2");
    assert_eq!(desk.read("s/results.edited-1.csv"), edited);
}

#[test]
fn rows_of_a_protocol_that_has_changed_are_refused() {
    let desk = Desk::new();
    let changed = Catalog::new().with(two_switch::ABOUT, cheat_resistant::new);
    let study =
        Study { n: "3".into(), b: "3".into(), schedulers: vec![Scheduler::Worst], ..Study::default() };
    let records = study.measure(&changed, &Silent).unwrap();
    let publication = Publication { studies: vec![study], records, ..Publication::default() };
    Folder::open(&desk.path("s"), &Silent).unwrap().publish(publication, &changed, &Silent).unwrap();
    let sweep = "sweep --protocol two-switch -n 3 -b 3 --scheduler worst --out s";
    fails(&mut desk.command(sweep), 2, "behaviour");
    desk.run(&format!("{sweep} --replace"), 0);
    assert_eq!(desk.results("s")[0]["lower"], "92");
}

#[test]
fn a_folder_has_one_writer_and_keeps_its_sections() {
    let desk = Desk::new();
    let (catalog, study) =
        (conclave::builtin(), Study { protocols: vec!["commission".into()], ..Study::default() });
    let records = study.measure(&catalog, &Silent).unwrap();
    let table = Table::of([row!["count" => 3_u64, "share" => 2.0, "sure" => true, "words" => "a"]]);
    let sections = vec![Section { file: "extra", title: "Extra".into(), intro: String::new(), table }];
    let folder = Folder::open(&desk.path("s"), &Silent).unwrap();
    fails(&mut desk.command(&format!("{SMALL} --out s")), 2, "another sweep is writing");
    let publication = Publication { studies: vec![study], records, sections, ..Publication::default() };
    folder.publish(publication, &catalog, &Silent).unwrap();
    desk.run("report s --out again", 0);
    desk.assert_same("s", "again");
    assert_eq!(desk.read("again/extra.csv"), "count,share,sure,words\n3,2,true,a\n");
    fs::create_dir(desk.path("other")).unwrap();
    desk.write("other/extra.md", "mine");
    fails(&mut desk.command("report s --out other"), 2, "extra.md");
    assert_eq!(desk.read("other/extra.md"), "mine");
}
