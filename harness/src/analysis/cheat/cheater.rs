//! Strategies with their types hidden, and finding them by name.

use crate::usage;
use crate::{About, Family, Result, input};
use conclave_protocols::cheaters::{self, Rigged, Roster, Strategy, Target};
use conclave_protocols::election::Rules;
use std::sync::Arc;

/// One strategy against one protocol, at every size.
#[derive(Clone)]
pub struct Cheater {
    /// The strategy's name and description.
    pub about: About,
    /// The election with the cheater in it. It bears the honest protocol's name.
    pub rigged: Family,
    pub(super) honest: Family,
    seat: Arc<dyn Fn(usize) -> usize + Send + Sync>,
}

impl Cheater {
    /// The `strategy` that `about` names, against `target`.
    pub fn new<R: Rules>(
        (target, build): Target<R>,
        about: About,
        strategy: &'static dyn Strategy<R>,
    ) -> Self {
        Self {
            about,
            rigged: Family::new(target, move |n| Rigged::new(build(n), strategy)),
            honest: Family::new(target, build),
            seat: Arc::new(|n| strategy.seat(n)),
        }
    }

    /// The name of the protocol that he cheats.
    pub fn target(&self) -> &'static str {
        self.honest.about.name
    }

    pub(super) fn seat(&self, n: usize) -> Result<usize> {
        self.honest.at(n)?;
        match (self.seat)(n) {
            seat if seat < n => Ok(seat),
            seat => {
                Err(usage!("`{}` replaces cardinal {seat}, so it needs -n above {seat}.", self.about.name))
            }
        }
    }
}

/// Every built-in cheater.
pub fn builtin() -> Vec<Cheater> {
    struct List(Vec<Cheater>);
    impl Roster for List {
        fn add<R: Rules>(&mut self, target: Target<R>, about: About, strategy: &'static dyn Strategy<R>) {
            self.0.push(Cheater::new(target, about, strategy));
        }
    }
    let mut list = List(Vec::new());
    cheaters::enrol(&mut list);
    list.0
}

/// The built-in cheaters of `protocol`. It is an error if there are none.
pub fn against(protocol: &str) -> Result<Vec<Cheater>> {
    let (found, others): (Vec<_>, Vec<_>) =
        builtin().into_iter().partition(|cheater| is_named(cheater.target(), protocol));
    if found.is_empty() {
        let mut targets: Vec<&str> = others.iter().map(Cheater::target).collect();
        targets.dedup();
        return Err(usage!("no strategy is aimed at `{protocol}`. Choose from: {}.", targets.join(", ")));
    }
    Ok(found)
}

/// The built-in cheater of `protocol` that has this name, in any letter case.
pub fn find(protocol: &str, strategy: &str) -> Result<Cheater> {
    let known = against(protocol)?;
    let is_wanted = |cheater: &&Cheater| is_named(cheater.about.name, strategy);
    known.iter().find(is_wanted).cloned().ok_or_else(|| {
        let cure = match builtin().iter().find(is_wanted) {
            Some(elsewhere) => format!("It is aimed at `{}`.", elsewhere.target()),
            None => input::suggest(strategy, known.iter().map(|cheater| cheater.about.name)),
        };
        usage!("there is no strategy `{strategy}` against `{protocol}`. {cure}")
    })
}

/// The election that a cheater's witness runs.
pub fn family(protocol: &str, strategy: &str) -> Result<Family> {
    Ok(find(protocol, strategy)?.rigged)
}

fn is_named(name: &str, typed: &str) -> bool {
    name.eq_ignore_ascii_case(typed.trim())
}
