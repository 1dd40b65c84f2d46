//! The chart of a network's run, gathered from its replay.

use super::{Lane, MARGIN, MAX_LANES, MAX_ROWS, Row, SequenceChart, footer, shorten};
use crate::report::canvas::{PALETTE, text_width};
use crate::report::table::number;
use crate::rows::in_words;
use crate::system::{Letter, Machine, Pick};
use crate::witness::{Stretch, Watcher};

/// The most characters of a message, and about the most of one step's coins.
const LABEL: usize = 48;
const LANE: i32 = 70;

/// The watcher behind a network's `replay --diagram`.
#[derive(Default)]
pub(crate) struct Deliveries {
    nodes: usize,
    rows: Vec<(Row, u64)>,
    /// The first word of each kind of message, which gives it its colour.
    kinds: Vec<String>,
    drawn: u64,
    delivered: u64,
}

impl Deliveries {
    /// The last node keeps its lane, since it is a hub or closes a ring. Those before it may share one.
    fn lane(&self, node: usize) -> usize {
        if node + 1 == self.nodes { node.min(MAX_LANES) } else { node.min(MAX_LANES - 1) }
    }

    fn arrow(&mut self, Letter { from, to, text }: Letter, prefix: &str, coins: &str) -> Row {
        let kind: String = text.chars().take_while(|letter| letter.is_alphabetic()).collect();
        let known = self.kinds.iter().position(|known| *known == kind);
        let colour = PALETTE[known.unwrap_or(self.kinds.len()) % PALETTE.len()];
        self.kinds.extend(known.is_none().then_some(kind));
        let (from, lanes) = (self.lane(from), 0..=self.lane(self.nodes - 1));
        let ends = match to {
            Some(to) => vec![[from, self.lane(to)]],
            None => lanes.filter(|&lane| lane != from).map(|lane| [from, lane]).collect(),
        };
        Row::Arrow { label: format!("{prefix}{}{coins}", shorten(&text, LABEL)), ends, lost: false, colour }
    }

    /// The chart, of the run with this `title`.
    pub(crate) fn finish(self, title: &str) -> SequenceChart {
        let widest = self.rows.iter().map(|(row, _)| text_width(row.label(), 14)).max().unwrap_or(0);
        let lane = |place: usize| {
            let is_last = place == self.lane(self.nodes - 1);
            let (name, note) = match self.nodes - place {
                _ if is_last => (number(self.nodes - 1), String::new()),
                left @ 3.. if place == MAX_LANES - 1 => ("others".into(), number(left - 1)),
                _ => (number(place), String::new()),
            };
            Lane { name, note, x: MARGIN + 50 + widest as i32 + LANE * place as i32 }
        };
        let lanes = (0..self.nodes.min(MAX_LANES + 1)).map(lane).collect();
        let footer = format!("{title}. {}", footer(self.drawn, self.delivered));
        SequenceChart { lanes, labels_x: MARGIN + 6, rows: self.rows, footer }
    }
}

impl Watcher for Deliveries {
    fn begin(&mut self, machine: &dyn Machine) {
        self.nodes = machine.arrivals().map_or(0, |arrivals| arrivals.nodes);
    }

    fn see(&mut self, Stretch { first: step, moved, .. }: Stretch, picks: &[Pick], machine: &dyn Machine) {
        let Some(arrivals) = machine.arrivals().filter(|_| moved) else { return };
        let (mut words, mut letters) = (Vec::new(), 0);
        for word in picks.iter().map(in_words) {
            if letters > LABEL {
                words.push("…".into());
                break;
            }
            letters += word.len() + 2;
            words.push(word);
        }
        let coins = if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) };
        let all_act = step == 1 || arrivals.in_rounds;
        if all_act && self.rows.len() < MAX_ROWS {
            let what = if step == 1 { "all wake".into() } else { format!("round {}", step - 1) };
            self.rows.push((Row::Event { label: format!("{step}: {what}{coins}"), turns: None }, 1));
        }
        let (prefix, coins) = if all_act { Default::default() } else { (format!("{step}: "), coins) };
        for letter in arrivals.letters {
            let copies = if letter.to.is_some() { 1 } else { self.nodes as u64 - 1 };
            self.delivered += copies;
            if self.rows.len() < MAX_ROWS {
                let row = self.arrow(letter, &prefix, &coins);
                match self.rows.last_mut().filter(|last| last.0 == row) {
                    Some((_, alike)) => *alike += 1,
                    None => self.rows.push((row, 1)),
                }
                self.drawn += copies;
            }
        }
    }
}
