//! `conjecture`.

use super::Desk;
use crate::common::{fails, rows};
use crate::own_protocols::light_bulb;
use conclave::Silent;
use conclave::schedule::Scheduler;
use conclave::study::{Folder, Publication, Study};
use serde_json::{Value, json};

fn text<'a>(row: &'a Value, field: &str) -> &'a str {
    row[field].as_str().unwrap_or_else(|| panic!("no {field} in {row}"))
}

#[test]
fn the_handshake_formulas_are_right_far_beyond_their_points() {
    let desk = Desk::new();
    let grid = "-n 3..20 -b 2n,3n,4n+1 --scheduler worst";
    desk.run(&format!("sweep --protocol two-switch,cheat-resistant,serial {grid} --out near"), 0);
    // Any row at this point serves to evaluate a formula there.
    desk.run("sweep --protocol fast -n 115 -b 230 --scheduler worst --out far", 0);
    let found = rows(&mut desk.command("conjecture near"), 0);
    assert_eq!(found.len(), 3);
    for (row, truth) in found.iter().zip([79_040_081, 846_398, 5_775_644]) {
        let fields = ["quantity", "condition", "fitted", "confirmed", "kind"].map(|field| &row[field]);
        assert_eq!(json!(fields), json!(["worst", "b >= 2n", 36, 18, "conjecture"]));
        let claim = format!("{} == {truth} if {}", text(row, "formula"), text(row, "condition"));
        desk.command("check far --claim").arg(claim).assert().success();
    }
    let beside = desk.read("near/conjectures.csv");
    assert!(beside.contains("(n³ − n² − 4·n + 2)/2,b ≥ 2n,b·(2·n² + 2·n·L + 3·n − 2·L − 2) −"), "{beside}");

    let chosen = rows(
        desk.command("conjecture near --of cost --protocol serial --where").arg("b == 2n or b == 3n"),
        0,
    );
    assert_eq!(text(&chosen[0], "condition"), "b == 2n or b == 3n");
    let claim = format!("serial: cost == {}", text(&chosen[0], "formula"));
    desk.command("check near --claim").arg(claim).assert().success();
}

#[test]
fn nothing_is_claimed_where_nothing_fits() {
    let desk = Desk::new();
    desk.run("sweep --protocol two-switch -n 3..16 -b n --scheduler worst --out tight", 0);
    let row = &rows(&mut desk.command("conjecture tight"), 0)[0];
    assert_eq!(json!([row["formula"], row["condition"], row["confirmed"]]), json!([null, null, 0]));
    fails(&mut desk.command("conjecture tight"), 0, "no formula fits");
    fails(&mut desk.command("conjecture tight --where n<6"), 0, "exact values at 5 sizes");
    fails(&mut desk.command("conjecture tight --where b>n"), 2, "holds at no point");
    fails(&mut desk.command("conjecture tight --of mean"), 2, "--scheduler uniform");
    fails(&mut desk.command("conjecture tight --protocol two-swich"), 2, "two-switch");
}

#[test]
fn the_light_bulb_has_its_known_worst_case_and_mean() {
    let (desk, catalog) = (Desk::new(), light_bulb::catalog());
    let study = Study {
        n: "2..16".into(),
        b: "2n,3n,5n".into(),
        schedulers: vec![Scheduler::Worst, Scheduler::Uniform],
        ..Study::default()
    };
    let publication =
        Publication { records: study.measure(&catalog, &Silent).unwrap(), ..Publication::default() };
    Folder::open(&desk.path("bulb"), &Silent).unwrap().publish(publication, &catalog, &Silent).unwrap();
    let formula = |line| text(&rows(&mut desk.command(line), 0)[0], "formula").to_owned();
    assert_eq!(formula("conjecture bulb"), "b*(2*n - 2) - (n^2 - 3*n)/2");
    assert_eq!(formula("conjecture bulb --of exact_mean"), "n^2 + n*H(n - 1) - n");
}
