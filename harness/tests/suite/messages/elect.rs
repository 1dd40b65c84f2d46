//! `conclave elect`.

use crate::common::{conclave, fails, rows};
use assert_cmd::Command;
use serde_json::{Value, json};
use std::{fs, path::Path};

fn elect(line: &str, folder: impl AsRef<Path>) -> Command {
    let mut command = conclave(&format!("elect {line}"));
    command.current_dir(folder);
    command
}

fn shipped(line: &str) -> Vec<Value> {
    rows(&mut elect(line, concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios")), 0)
}

fn column(rows: &[Value], field: &str) -> Value {
    rows.iter().map(|row| row[field].clone()).collect()
}

#[test]
fn the_shipped_example_costs_the_same_in_every_order() {
    for order in ["fifo", "random", "adversarial"] {
        let events = shipped(&format!("cluster.toml --order {order}"));
        assert_eq!(column(&events, "messages"), json!([10, 6, 3, 0, 7, 2, 5]));
        assert_eq!(
            column(&events, "coordinator"),
            json!(["web", "mail", "mail", "mail", "batch", "batch", "web"])
        );
    }
    let processes = shipped("cluster.toml --processes");
    assert_eq!(column(&processes, "process"), json!(["web", "mail", "batch", "search", "backup"]));
    assert_eq!(column(&processes, "virtual_id"), json!([5, 4, 3, 2, 1]));
}

#[test]
fn an_unsafe_state_says_who_lacks_what() {
    let events = shipped("unsafe.toml");
    assert_eq!((column(&events, "coordinator"), column(&events, "messages")), (json!([null]), json!([5])));
    assert!(events[0]["outcome"].as_str().unwrap().contains("; web lacks 1 disks; search lacks 4 cores;"));
    assert_eq!(shipped("unsafe.toml --processes")[0]["lacks"], "5 cores, 1 disks, 3 licences");
}

#[test]
fn a_saved_scenario_plays_alike_and_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let generate = "--generate 7 --seed 3 --save mine.toml";
    let first = rows(&mut elect(generate, &folder), 0);
    fails(&mut elect("--generate 2 --save mine.toml", &folder), 2, "exists");
    assert_eq!(rows(&mut elect("mine.toml", &folder), 0), first);
    fails(&mut elect("--generate 0", &folder), 2, "--generate 0");
    fails(
        &mut elect("-n 1000000 --resources 1000", &folder),
        2,
        "× 1000 resources is above the limit of 10000000",
    );
    fails(&mut elect("mine.toml --diagram chart.gif", &folder), 2, ".svg, .png or .pdf");
}

#[test]
fn a_large_scenario_has_short_output_and_a_small_chart() {
    let folder = tempfile::tempdir().unwrap();
    let ended = elect("--generate 20000 --order random --diagram chart.svg", &folder).assert().success();
    assert!(ended.get_output().stdout.len() < 4000);
    let chart = fs::read_to_string(folder.path().join("chart.svg")).unwrap();
    assert!(chart.contains("the others") && chart.contains("×19,988") && chart.len() < 500_000);
}

#[test]
fn names_stay_text_in_the_chart() {
    let folder = tempfile::tempdir().unwrap();
    let text = "available = 1\nprocess = [{ name = '<script>&', allocation = 0, maximum = 1 }]";
    fs::write(folder.path().join("odd.toml"), text).unwrap();
    elect("odd.toml --diagram chart.svg", &folder).assert().success();
    let chart = fs::read_to_string(folder.path().join("chart.svg")).unwrap();
    assert!(chart.contains("&lt;script&gt;&amp;") && !chart.contains("<script"));
}
