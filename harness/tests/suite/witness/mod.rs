//! Witnesses and `replay`.

mod command;
mod files;
mod judging;

use conclave::schedule::Random;
use conclave::witness::{Inputs, Schedule, Shows, Witness};
use rand::SeedableRng;

/// A longest run of `two-switch` at n = b = 2, as version 1 saved it.
const READABLE: &str = "\
# A Conclave witness. `conclave replay` runs it.
version: 1
protocol: two-switch
n: 2
b: 2
intentions: 0 0
switches: 1 0
shows: run
steps: 27
checksum: f7be598b
schedule: 1*2 0*2 1*2 0*2 1*2 0*2 1*2 0*2 1*2 0*2 1*2 0*2 1*2 0
";

fn random() -> Random {
    Random::seed_from_u64(3)
}

fn witness(n: usize, b: Option<u64>, schedule: Schedule, shows: Shows) -> Witness {
    let start = Inputs { processes: vec![0; n], shared: Vec::new() };
    let (protocol, setting) = ("two-switch".into(), String::new());
    Witness { protocol, setting, cheater: None, n, b, start, schedule, coins: Vec::new(), shows }
}
