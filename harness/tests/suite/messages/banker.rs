//! The Banker's algorithm against its definition.

use conclave::network::facts;
use conclave::protocols::messages::banker::{Claim, Stuck, check, count_safe_orders};
use proptest::{collection::vec, prelude::*};

fn claim(allocation: &[u64], maximum: &[u64]) -> Claim {
    Claim { allocation: allocation.to_vec(), maximum: maximum.to_vec() }
}

#[test]
fn the_textbook_state_is_safe_until_two_grants() {
    let mut claims = [
        claim(&[0, 1, 0], &[7, 5, 3]),
        claim(&[2, 0, 0], &[3, 2, 2]),
        claim(&[3, 0, 2], &[9, 0, 2]),
        claim(&[2, 1, 1], &[2, 2, 2]),
        claim(&[0, 0, 2], &[4, 3, 3]),
    ];
    assert_eq!(check(&[3, 3, 2], &claims).sequence, [1, 3, 0, 2, 4]);
    assert_eq!(count_safe_orders(&[3, 3, 2], &claims), 16);
    claims[1].allocation = vec![3, 0, 2];
    assert!(check(&[2, 3, 0], &claims).is_safe());
    claims[0].allocation = vec![0, 3, 0];
    let stuck = check(&[2, 1, 0], &claims).stuck;
    assert_eq!((stuck.len(), &stuck[0]), (5, &Stuck { process: 0, lacks: vec![5, 1, 3] }));
}

#[test]
fn amounts_do_not_wrap() {
    let most = u64::MAX;
    let claims = [claim(&[0], &[most]), claim(&[most - 1], &[most]), claim(&[most], &[most])];
    assert_eq!(check(&[2], &claims).sequence, [1, 0, 2]);
}

#[test]
fn identical_processes_are_told_apart_only_by_number() {
    let found = facts::identical_processes(4).unwrap();
    assert!(!found.is_broken() && found.all_orders_safe > 0 && found.no_order_safe > 0);
    assert_eq!(found.won_by_number, found.all_orders_safe);
}

fn state(most_processes: usize) -> impl Strategy<Value = (Vec<u64>, Vec<Claim>)> {
    (1..4_usize).prop_flat_map(move |resources| {
        let claim = vec((0..3_u64, 0..6_u64), resources).prop_map(|amounts| {
            let (allocation, maximum) = amounts.iter().map(|(held, need)| (held, held + need)).unzip();
            Claim { allocation, maximum }
        });
        (vec(0..6_u64, resources), vec(claim, 1..=most_processes))
    })
}

proptest! {
    #![proptest_config(crate::common::seeded(1000))]

    #[test]
    fn the_verdict_matches_trying_every_order((available, claims) in state(6)) {
        prop_assert_eq!(check(&available, &claims).is_safe(), count_safe_orders(&available, &claims) > 0);
    }

    #[test]
    fn the_result_matches_scanning_from_the_top((available, claims) in state(30)) {
        let (mut free, mut sequence) = (available.clone(), Vec::new());
        let mut waiting: Vec<usize> = (0..claims.len()).collect();
        let lacks = |claim: &Claim, free: &[u64]| -> Vec<u64> {
            (0..free.len()).map(|r| claim.maximum[r].saturating_sub(claim.allocation[r] + free[r])).collect()
        };
        while let Some(next) = waiting.iter().position(|&p| lacks(&claims[p], &free).iter().all(|&l| l == 0)) {
            free.iter_mut().zip(&claims[waiting[next]].allocation).for_each(|(free, held)| *free += held);
            sequence.push(waiting.remove(next));
        }
        let stuck = waiting.iter().map(|&process| Stuck { process, lacks: lacks(&claims[process], &free) });
        let found = check(&available, &claims);
        prop_assert_eq!((found.sequence, found.stuck), (sequence, stuck.collect()));
    }
}
