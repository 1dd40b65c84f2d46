//! The second paper's claims.

use super::{Claim, Ruling};
use crate::analysis::expect::{self, Question};
use crate::analysis::worst;
use crate::findings::words::{list, number};
use crate::network::facts::{self, FirstRound, Symmetry};
use crate::schedule::Scheduler;
use crate::{Catalog, Error, Limits, Result, Silent};
use conclave_protocols::messages::{coin, commission};
use conclave_protocols::papers::FIGURE_5;
use std::ops::RangeInclusive;

/// The sizes at which means and worst cases are compared.
const SIZES: RangeInclusive<usize> = 2..=100;
/// The sizes at which every fall of the coins is played.
const PLAYED: RangeInclusive<usize> = 2..=10;
/// The sizes at which every order of identical processes is tried.
const ORDERED: RangeInclusive<usize> = 2..=5;

/// A figure at each n of [`SIZES`].
type Curve = Vec<f64>;

struct Coins {
    name: &'static str,
    messages: Curve,
    rounds: Curve,
}

pub(super) fn claims(catalog: &Catalog) -> Result<Vec<Claim>> {
    let most = |n| {
        let family = catalog.find(commission::ABOUT.name)?;
        let found =
            worst::most(family, n, None, family.at(n)?.facts().measure(None)?, Limits::SWEEP, &Silent)?;
        Ok(found.worst.upper().map_or(f64::INFINITY, |most| most as f64))
    };
    let commission: Curve = SIZES.map(most).collect::<Result<_>>()?;
    let coins = |name: &'static str| {
        let family = catalog.find(name)?;
        let mean = |n, unit| {
            let measure = family.at(n)?.facts().measure(Some(unit))?;
            let question = Question { scheduler: Scheduler::Uniform, b: None, measure };
            let solution = expect::mean(family, n, question, Limits::DEFAULT, &Silent)?;
            Ok(solution.expectation.map_or(f64::INFINITY, |found| found.mean))
        };
        let curve = |unit| SIZES.map(|n| mean(n, unit)).collect::<Result<Curve>>();
        Ok::<_, Error>(Coins { name, messages: curve("messages")?, rounds: curve("rounds")? })
    };
    let coins = [coins(coin::REPEAT.name)?, coins(coin::KNOCKOUT.name)?];
    let first: Vec<FirstRound> =
        PLAYED.map(|n| facts::first_round(catalog.find(coin::REPEAT.name)?, n)).collect::<Result<_>>()?;
    let symmetries: Vec<Symmetry> = ORDERED.map(facts::identical_processes).collect::<Result<_>>()?;
    let [own, flips] = FIGURE_5.map(|(_, formula)| SIZES.map(|n| formula(n as f64, 0.0)).collect::<Curve>());
    Ok(vec![
        first_election(&commission, &own),
        two_iterations(&first, &flips, &coins),
        at_least_two(&first, &coins),
        fewer(&commission, &flips, &coins),
        symmetry(&symmetries),
    ])
}

fn last(curve: &Curve) -> String {
    number(curve.last().copied())
}

fn first_election(commission: &Curve, claimed: &Curve) -> Claim {
    let agreed = commission.iter().zip(claimed).filter(|(count, claimed)| count == claimed).count();
    Claim {
        text: "commission needs 2n messages".into(),
        ruling: Ruling::of(agreed == claimed.len()),
        evidence: format!(
            "The first election sends exactly that at {agreed} of the {} sizes up to n = {}, where it sends {}. \
             Crashes and reactivations cost more.",
            claimed.len(),
            SIZES.end(),
            last(commission)
        ),
    }
}

fn two_iterations(first: &[FirstRound], claimed: &Curve, coins: &[Coins]) -> Claim {
    let rounds = || first.iter().zip(claimed).map(|(round, claimed)| claimed / round.messages as f64);
    let (least, most) = (rounds().fold(f64::INFINITY, f64::min), rounds().fold(0.0, f64::max));
    let paid = if least == most {
        format!("exactly {} round{}", number(least), if least == 1.0 { "" } else { "s" })
    } else {
        format!("{} to {} rounds", number(least), number(most))
    };
    Claim {
        text: "The coin-flip election needs n(n − 1) messages for two iterations".into(),
        ruling: Ruling::of(least == 2.0 && most == 2.0),
        evidence: format!(
            "At each n up to {}, n(n − 1) messages pay for {paid}. At n = {} they are \
             {}, and the exact means are {}.",
            PLAYED.end(),
            SIZES.end(),
            last(claimed),
            list(coins.iter().map(|coins| format!("{} for {}", last(&coins.messages), coins.name)))
        ),
    }
}

fn at_least_two(first: &[FirstRound], coins: &[Coins]) -> Claim {
    let fewest = coins.iter().flat_map(|coins| coins.rounds.iter().copied()).fold(f64::INFINITY, f64::min);
    // A mean of exactly 2 may be computed a rounding error below it.
    let on_average = fewest >= 2.0 - 1e-9;
    let always = first.iter().all(|round| round.success == 0.0);
    let chance = |round: Option<&FirstRound>| number(round.map(|round| round.success));
    Claim {
        text: "The coin-flip election needs at least two iterations".into(),
        ruling: if on_average && !always { Ruling::Partly } else { Ruling::of(always) },
        evidence: format!(
            "On average it takes at least {} rounds, at each n up to {}. A single election ends in its first round \
             with probability {} at n = {} and {} at n = {}.",
            number(fewest),
            SIZES.end(),
            chance(first.first()),
            PLAYED.start(),
            chance(first.last()),
            PLAYED.end()
        ),
    }
}

fn fewer(commission: &Curve, claimed: &Curve, coins: &[Coins]) -> Claim {
    // The n from which the commission is ahead at every size.
    let ahead_from = |rival: &Curve| {
        let behind = commission.iter().zip(rival).rposition(|(own, rival)| *own >= rival - 1e-9);
        Some(SIZES.start() + behind.map_or(0, |at| at + 1)).filter(|from| SIZES.contains(from))
    };
    let rivals = coins.iter().map(|coins| (format!("the exact mean of {}", coins.name), &coins.messages));
    let rivals = [("the paper's n(n − 1)".to_owned(), claimed)].into_iter().chain(rivals);
    let starts: Vec<(String, Option<usize>)> =
        rivals.map(|(name, curve)| (name, ahead_from(curve))).collect();
    let words = |(name, from): &(String, Option<usize>)| match from {
        Some(from) => format!("below {name} from n = {from}"),
        None => format!("not below {name}"),
    };
    let always = starts.iter().all(|start| start.1 == Some(*SIZES.start()));
    let eventually = starts.iter().all(|start| start.1.is_some());
    Claim {
        text: "commission needs fewer messages than the coin-flip election".into(),
        ruling: if eventually && !always { Ruling::Partly } else { Ruling::of(always) },
        evidence: format!("Up to n = {}, its count is {}.", SIZES.end(), list(starts.iter().map(words))),
    }
}

fn symmetry(found: &[Symmetry]) -> Claim {
    let sum = |count: fn(&Symmetry) -> u64| number(found.iter().map(count).sum::<u64>());
    Claim {
        text: "The Banker's algorithm breaks the symmetry".into(),
        ruling: Ruling::of(found.iter().any(|found| found.is_broken())),
        evidence: format!(
            "Of {} states of {} to {} identical processes, every order is safe in {} and none in {}. In {}, the \
             coordinator is the process that the commission itself numbered first.",
            sum(|found| found.states),
            ORDERED.start(),
            ORDERED.end(),
            sum(|found| found.all_orders_safe),
            sum(|found| found.no_order_safe),
            sum(|found| found.won_by_number)
        ),
    }
}
