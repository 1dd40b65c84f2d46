//! A protocol's states and choices, for other tools: Graphviz, scripts and Storm.

use crate::analysis::expect::{Choices, Edge, Process, Question};
use crate::schedule::Scheduler;
use crate::{Progress, Result, usage};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

/// Real states are shown in graphs up to this size, since each takes a run of its own.
const SHOWN_STATES: usize = 1000;
const SHOWN_PROCESSES: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Dot,
    Json,
    Drn,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("dot") => Ok(Self::Dot),
            Some("json") => Ok(Self::Json),
            Some("drn") => Ok(Self::Drn),
            _ => Err(usage!("--out {} has no known ending. Use .dot, .json or .drn.", path.display())),
        }
    }

    /// Whether a file that begins with `head` was written here.
    pub(crate) fn begins(head: &str) -> bool {
        head.starts_with("// A Conclave graph") || head.starts_with(r#"{"conclave":"graph""#)
    }
}

/// The chance of each target and cost.
type Chances = BTreeMap<(u32, u64), f64>;

pub(crate) struct Export<'a> {
    pub(crate) process: &'a Process,
    pub(crate) question: Question,
    pub(crate) progress: &'a dyn Progress,
}

impl Export<'_> {
    pub(crate) fn write(&self, format: Format, out: &mut dyn Write) -> Result<()> {
        match format {
            Format::Dot => self.dot(out),
            Format::Json => self.json(out),
            Format::Drn => self.drn(out),
        }
    }

    /// The number of choices in all states.
    pub(crate) fn choice_count(&self) -> Result<usize> {
        let mut count = 0;
        self.each(|_, choices| {
            count += choices.len();
            Ok(())
        })?;
        Ok(count)
    }

    /// Shows `see` each state's choices. What an end adds to the measure is part of the cost of getting there.
    fn each(&self, mut see: impl FnMut(u32, Vec<Chances>) -> Result<()>) -> Result<()> {
        let (process, mut choices) = (self.process, Choices::default());
        let chances = |edges: &[Edge]| {
            let (mut chances, total) = (Chances::new(), edges.iter().map(|edge| edge.weight).sum::<f64>());
            for edge in edges {
                *chances.entry((edge.target, edge.cost + process.reward(edge.target))).or_default() +=
                    edge.weight / total;
            }
            chances
        };
        (0..process.state_count() as u32).try_for_each(|state| {
            self.progress.proceed()?;
            process.load(state, &mut choices);
            see(state, choices.iter().map(chances).collect())
        })
    }

    /// The ways in which a run may begin: one for a random scheduler, and else one for each start.
    fn starts(&self) -> Vec<Chances> {
        let (process, origins) = (self.process, &self.process.reduced.graph.origins);
        let starts = process.origins().map(|state| (state, process.reward(state)));
        if self.question.scheduler.is_optimal() {
            return starts.map(|start| Chances::from([(start, 1.0)])).collect();
        }
        let total: f64 = origins.iter().map(|origin| origin.weight).sum();
        vec![starts.zip(origins.iter().map(|origin| origin.weight / total)).collect()]
    }

    fn unit(&self) -> &'static str {
        self.process.reduced.protocol.facts().unit(self.question.measure)
    }

    fn heading(&self) -> String {
        let (facts, Question { scheduler, b, .. }) = (self.process.reduced.protocol.facts(), self.question);
        let b = b.map_or(String::new(), |b| format!(", b = {b}"));
        let (name, setting, scheduler) = (facts.name, &facts.setting, scheduler.name());
        let line = format!(
            "// A Conclave graph: {} of {name} at n = {}{b} under {scheduler}. {setting}",
            self.unit(),
            facts.n
        );
        line.trim_end().replace(char::is_control, " ")
    }

    /// What is true of `state`, in words that Storm takes as labels.
    fn labels(&self, state: u32) -> impl Iterator<Item = &'static str> {
        let (form, facts) = (self.process.form(state), self.process.reduced.protocol.facts());
        let violated = facts.violated(form.unmet).next().is_some();
        let labels = [("finished", form.finished), ("deadlock", form.is_deadlock()), ("violated", violated)];
        labels
            .into_iter()
            .chain([("fork", !self.process.is_whole(state))])
            .filter(|label| label.1)
            .map(|label| label.0)
    }

    /// One of the real states that `state` stands for: what is shared, and each process's memory.
    fn example(&self, state: u32) -> Result<Option<(String, Vec<String>)>> {
        let protocol = &self.process.reduced.protocol;
        if self.process.state_count() > SHOWN_STATES || protocol.facts().n > SHOWN_PROCESSES {
            return Ok(None);
        }
        let machine = protocol.machine_after(&self.process.run_to(state)?)?;
        Ok(Some((machine.show(), (0..protocol.facts().n).map(|who| machine.memory(who)).collect())))
    }

    fn dot(&self, out: &mut dyn Write) -> Result<()> {
        writeln!(out, "{}\ndigraph {{\n  node [shape=box];\n  start [shape=plaintext];", self.heading())?;
        let arrows = |out: &mut dyn Write, from: &str, choices: &[Chances]| {
            for (index, chances) in choices.iter().enumerate() {
                let mut from = from.to_owned();
                // A point parts the scheduler's choice from the coins after it.
                if choices.len() > 1 && chances.len() > 1 {
                    writeln!(
                        out,
                        "  {from}_{index} [shape=point];\n  {from} -> {from}_{index} [arrowhead=none];"
                    )?;
                    from = format!("{from}_{index}");
                }
                for (&(target, cost), &chance) in chances {
                    let chance = (chances.len() > 1).then(|| format!("{:?}", chance as f32));
                    let words: Vec<_> =
                        chance.into_iter().chain((cost > 0).then(|| format!("+{cost}"))).collect();
                    writeln!(out, "  {from} -> s{target} [label=\"{}\"];", words.join(", "))?;
                }
            }
            Ok(())
        };
        arrows(out, "start", &self.starts())?;
        self.each(|state, choices| {
            let mut lines =
                vec![self.labels(state).fold(state.to_string(), |line, label| line + " " + label)];
            if let Some((shared, mut memories)) = self.example(state)? {
                memories.sort_unstable();
                lines.extend((!shared.is_empty()).then_some(shared));
                lines.extend(
                    memories.chunk_by(|a, b| a == b).map(|alike| format!("{} × {}", alike.len(), alike[0])),
                );
            }
            let escape = |line: &String| {
                line.replace('\\', "\\\\")
                    .replace('"', "\\\"")
                    .replace('&', "&amp;")
                    .replace(char::is_control, " ")
                    + "\\l"
            };
            let ring = if self.process.form(state).finished { ", peripheries=2" } else { "" };
            writeln!(out, "  s{state} [label=\"{}\"{ring}];", lines.iter().map(escape).collect::<String>())?;
            arrows(out, &format!("s{state}"), &choices)
        })?;
        Ok(writeln!(out, "}}")?)
    }

    fn json(&self, out: &mut dyn Write) -> Result<()> {
        let edge = |(&(to, cost), chance): (&(u32, u64), &f64)| json!({ "to": to, "probability": chance, "cost": cost });
        let listed = |choices: &[Chances]| {
            choices.iter().map(|one| one.iter().map(edge).collect()).collect::<Vec<Vec<_>>>()
        };
        let (facts, Question { scheduler, b, .. }) = (self.process.reduced.protocol.facts(), self.question);
        let head = json!({
            "conclave": "graph", "protocol": facts.name, "set": facts.setting.to_string(), "n": facts.n, "b": b,
            "scheduler": scheduler.name(), "unit": self.unit(), "starts": listed(&self.starts()),
        });
        // The states are written one by one, so that a large graph is never held twice.
        write!(out, "{},\"states\":[", head.to_string().strip_suffix('}').unwrap_or_default())?;
        self.each(|state, choices| {
            let example = self.example(state)?.map(|(shared, locals)| json!({ "shared": shared, "locals": locals }));
            let (labels, classes) = (self.labels(state).collect::<Vec<_>>(), &self.process.form(state).counts[..]);
            let row = json!({ "id": state, "labels": labels, "classes": classes, "example": example, "choices": listed(&choices) });
            Ok(write!(out, "{}\n{row}", if state == 0 { "" } else { "," })?)
        })?;
        Ok(writeln!(out, "\n]}}")?)
    }

    /// Storm's explicit format. One more state, the last, leads to the starts, and a finished state stays put.
    fn drn(&self, out: &mut dyn Write) -> Result<()> {
        let (kind, query) = match self.question.scheduler {
            Scheduler::Adversary => ("MDP", "Rmax"),
            Scheduler::Ally => ("MDP", "Rmin"),
            _ => ("DTMC", "R"),
        };
        let (states, starts) = (self.process.state_count() as u32, self.starts());
        let ends = (0..states).filter(|&state| self.process.form(state).finished).count();
        let (unit, choices) =
            (self.unit().replace(|c: char| !c.is_ascii_alphanumeric(), "_"), self.choice_count()?);
        writeln!(out, "{}", self.heading())?;
        writeln!(
            out,
            "// Its mean is {query}=? [C]. Where every run ends, so is {query}=? [F \"finished\"]."
        )?;
        writeln!(out, "@type: {kind}\n@parameters\n\n@reward_models\n{unit}")?;
        writeln!(out, "@nr_states\n{}\n@nr_choices\n{}\n@model", states + 1, choices + ends + starts.len())?;
        let mut write = |state: u32, labels: String, choices: Vec<Chances>| {
            writeln!(out, "state {state} [0]{labels}")?;
            let stay = choices.is_empty().then(|| Chances::from([((state, 0), 1.0)]));
            for (index, chances) in choices.into_iter().chain(stay).enumerate() {
                let chances: Vec<_> = chances.into_iter().collect();
                let reward: f64 = chances.iter().map(|&((_, cost), chance)| chance * cost as f64).sum();
                writeln!(out, "\taction {index} [{reward:?}]")?;
                for alike in chances.chunk_by(|a, b| a.0.0 == b.0.0) {
                    writeln!(
                        out,
                        "\t\t{} : {:?}",
                        alike[0].0.0,
                        alike.iter().map(|edge| edge.1).sum::<f64>()
                    )?;
                }
            }
            Ok(())
        };
        self.each(|state, choices| {
            write(state, self.labels(state).flat_map(|label| [" ", label]).collect(), choices)
        })?;
        write(states, " init".into(), starts)
    }
}
