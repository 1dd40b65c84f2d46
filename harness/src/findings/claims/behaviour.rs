//! The first paper's claims about correctness and cheating.

use super::{Claim, Ruling};
use crate::analysis::cheat::{Cheating, Outcome};
use crate::analysis::verify::{Verification, spell};
use crate::figures::Verdict;
use crate::findings::Evidence;
use crate::findings::evidence::CHEATING_SIZE;
use crate::findings::words::{list, number};
use conclave_protocols::papers::TABLE_1;
use conclave_protocols::{cheat_resistant, two_switch};

const INFORMAL: [&str; 2] = ["One switch cannot suffice", "A cheater who knows the schedule always wins"];

pub(super) fn claims(evidence: &Evidence) -> Vec<Claim> {
    let correct = |protocol| correctness(protocol, &evidence.verifications_of(protocol));
    let mut claims: Vec<Claim> = TABLE_1.iter().map(|row| correct(row.protocol)).collect();
    // Finding a cheater settles either claim. Finding none among a few settles neither.
    for (protocol, verb, if_cheated) in [
        (two_switch::ABOUT.name, "can", Verdict::Holds),
        (cheat_resistant::ABOUT.name, "cannot", Verdict::Violated),
    ] {
        let tried: Vec<&Cheating> =
            evidence.cheats.iter().filter(|cheat| cheat.0 == protocol).map(|cheat| &cheat.1).collect();
        let invisible: Vec<String> =
            tried.iter().filter(|found| found.invisible()).map(|found| cheater(found)).collect();
        let count = format!(
            "Invisible among the {} strategies tried at n = {CHEATING_SIZE}: {}.",
            tried.len(),
            invisible.len()
        );
        claims.push(Claim {
            text: format!("{protocol} {verb} be cheated invisibly"),
            ruling: Ruling::Plain(if invisible.is_empty() { Verdict::Open } else { if_cheated }),
            evidence: count + &invisible.concat(),
        });
    }
    claims.extend(INFORMAL.map(|text| Claim {
        text: text.into(),
        ruling: Ruling::NotChecked,
        evidence: "The paper argues it informally, and about every protocol, so no run can decide it.".into(),
    }));
    claims
}

fn correctness(protocol: &str, searches: &[(usize, &Verification)]) -> Claim {
    let failure = searches.iter().find_map(|(n, found)| {
        let (name, failure) = found.checks.iter().find_map(|check| Some((check.name, check.failure()?)))?;
        Some(format!("At n = {n} the check of {name} fails: {}.", failure.what))
    });
    let stop =
        searches.iter().find_map(|(n, found)| Some(format!("At n = {n}, {}", found.stopped.as_ref()?)));
    let success = format!(
        "At n = {}, a search of all intentions, initial switches and fair schedules finds no fault in {} states.",
        list(searches.iter().map(|search| search.0)),
        number(searches.iter().map(|search| search.1.states).sum::<u64>())
    );
    let all_hold = !searches.is_empty() && searches.iter().all(|search| search.1.holds() == Some(true));
    Claim {
        text: format!("{protocol} is unanimous, elects a plurality and terminates"),
        ruling: Ruling::Plain(Verdict::of(all_hold, failure.is_some())),
        evidence: failure.or(stop).unwrap_or(success),
    }
}

fn cheater(found: &Cheating) -> String {
    format!(
        " With {}, cardinal {} gains on {} of {} vectors of intentions, in {} bits of memory against the honest {}{}.",
        found.strategy,
        found.seat,
        found.count(Outcome::Gain),
        found.vectors,
        found.private_bits,
        found.honest_bits,
        found.witness(Outcome::Gain).map_or(String::new(), |witness| format!(" ({})", spell(&witness)))
    )
}
