//! A real run into a trap, and once round it.

use super::Failure;
use super::traps::Region;
use crate::Result;
use crate::explore::{Explorer, Graph, Path, Scribe};
use crate::system::{Instance, Kind};
use crate::witness::{Shows, Witness, close_loop, replay};

/// A loop that is longer is not written out.
const MOST_STEPS: u64 = 1 << 20;

/// The deadlock or livelock in `trap`, to whose home `stem` leads.
pub(super) fn failure(
    protocol: &dyn Instance,
    explorer: &mut Explorer,
    graph: &Graph,
    stem: &Path,
    trap: &Region,
) -> Result<Failure> {
    if graph.form(trap.home()).is_deadlock() {
        let witness = graph.witness(protocol, stem, None, Shows::Deadlock)?;
        // Visits that seem idle may go on changing payloads.
        if !graph.gaps.hidden_moves || replay(protocol, &witness).is_ok() {
            return Ok(Failure::new("deadlock: nobody can move".into(), Some(witness)));
        }
    }
    let witness = match protocol.facts().kind {
        Kind::SharedMemory => fair_loop(protocol, explorer, graph, stem, trap)?,
        Kind::Network => cycle(protocol, graph, stem, &serving_lap(explorer, graph, trap))?,
        Kind::Population => cycle(protocol, graph, stem, &shortest_lap(trap))?,
    };
    let (first, last) = (stem.moves.len() + 1, witness.schedule.steps());
    let what = match witness.shows {
        _ if graph.kind == Kind::Network => {
            format!("the network need never fall quiet, since steps {first} to {last} can repeat for ever")
        }
        Shows::Livelock { .. } => {
            format!("steps {first} to {last} include everybody and can repeat for ever")
        }
        _ => format!("a fair run can go on for ever, among states like those of steps {first} to {last}"),
    };
    Ok(Failure::new(format!("livelock: {what}"), Some(witness)))
}

fn way_home(trap: &Region, place: u32) -> Vec<usize> {
    let home = trap.place_of_home();
    trap.way((place, 0), |at| at.0 == home, |_, _| [0]).expect("a trap is strongly connected").0
}

fn shortest_lap(trap: &Region) -> Vec<usize> {
    let home = trap.place_of_home();
    let first = trap.staying(home, 0..trap.exits(home).len());
    first.into_iter().chain(way_home(trap, first.map_or(home, |index| trap.exits(home)[index]))).collect()
}

/// A lap in which every message arrives that may come first at its beginning.
fn serving_lap(explorer: &mut Explorer, graph: &Graph, trap: &Region) -> Vec<usize> {
    let (mut place, mut lap) = (trap.place_of_home(), Vec::new());
    let mut waiting: Vec<u32> = graph.form(trap.home()).classes().collect();
    while let Some(&class) = waiting.first() {
        let (mut moves, class) = trap.way_to_act(explorer, graph, place, class).expect("a trap is fair");
        let there = moves.iter().fold(place, |place, &index| trap.exits(place)[index]);
        moves.extend(trap.staying(there, graph.form(trap.nodes[there as usize]).moves_of(class)));
        for &index in &moves {
            let node = trap.nodes[place as usize];
            waiting.retain(|&class| class != graph.form(node).moves[index].class);
            waiting
                .iter_mut()
                .for_each(|class| *class = explorer.classes_after(graph, node, index, *class)[0]);
            place = trap.exits(place)[index];
        }
        lap.extend(moves);
    }
    [lap, way_home(trap, place)].concat()
}

fn cycle(protocol: &dyn Instance, graph: &Graph, stem: &Path, lap: &[usize]) -> Result<Witness> {
    let with_laps = |laps| {
        let path = Path { moves: [stem.moves.clone(), lap.repeat(laps)].concat(), ..*stem };
        let stem = stem.moves.len() as u64;
        let shows =
            if graph.kind == Kind::Network { Shows::Livelock { stem } } else { Shows::Cycle { stem } };
        graph.witness(protocol, &path, None, shows)
    };
    let once = with_laps(1)?;
    Ok(close_loop(protocol, lap.len(), |laps| with_laps(laps).unwrap_or_else(|_| once.clone())))
}

/// One lap lets everybody act and restores the census. Further laps repeat it with the processes in
/// one another's parts, until each is back in his own class.
fn fair_loop(
    protocol: &dyn Instance,
    explorer: &mut Explorer,
    graph: &Graph,
    stem: &Path,
    trap: &Region,
) -> Result<Witness> {
    let mut scribe = Scribe::new(graph, &graph.entrance(protocol, stem.origin)?, 0..graph.n);
    scribe.follow(graph.origins[stem.origin].node, &stem.moves);
    let (before, begun, mut place) = (scribe.roster.class_of(), scribe.steps(), trap.place_of_home());
    let follow = |scribe: &mut Scribe, place: u32, moves: &[usize]| {
        scribe.follow(trap.nodes[place as usize], moves);
        moves.iter().fold(place, |place, &index| trap.exits(place)[index])
    };
    while let Some(class) = scribe.roster.overdue(scribe.steps() - begun) {
        let (moves, class) = trap.way_to_act(explorer, graph, place, class).expect("a trap is fair");
        place = follow(&mut scribe, place, &moves);
        match trap.staying(place, graph.form(trap.nodes[place as usize]).moves_of(class)) {
            Some(index) => place = follow(&mut scribe, place, &[index]),
            None => scribe.idle(class),
        }
    }
    follow(&mut scribe, place, &way_home(trap, place));
    let heirs = heirs(&before, &scribe.roster.class_of());
    let once = scribe.finish(protocol, Shows::Livelock { stem: begun })?;
    let visitors = once.schedule.runs().flat_map(|(who, times)| (0..times).map(move |_| who));
    let lap: Vec<usize> = visitors.skip(begun as usize).collect();
    let coins = &once.coins[once.coins.partition_point(|coin| coin.0 <= begun)..];
    let with_laps = |laps| {
        let (mut witness, mut cast, mut returns) = (once.clone(), heirs.clone(), 0);
        loop {
            returns += usize::from(cast.iter().zip(&before).all(|(&who, &class)| before[who] == class));
            let delay = witness.schedule.steps() - begun;
            if returns == laps || delay > MOST_STEPS {
                return witness;
            }
            witness.coins.extend(coins.iter().map(|&(step, way)| (step + delay, way)));
            lap.iter().for_each(|&part| witness.schedule.push(cast[part], 1));
            cast.iter_mut().for_each(|who| *who = heirs[*who]);
        }
    };
    Ok(close_loop(protocol, lap.len(), with_laps))
}

/// For each process, one that is `after` in the class that he was in `before`: himself, if he can be.
fn heirs(before: &[u32], after: &[u32]) -> Vec<usize> {
    let mut heirs: Vec<usize> = (0..before.len()).collect();
    let moved_by = |class: &[u32]| {
        let mut moved: Vec<_> = (0..before.len()).filter(|&who| before[who] != after[who]).collect();
        moved.sort_by_key(|&who| class[who]);
        moved
    };
    moved_by(before).into_iter().zip(moved_by(after)).for_each(|(who, heir)| heirs[who] = heir);
    heirs
}
