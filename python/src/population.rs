//! `conclave.Population` as a [`conclave::Population`].

use crate::call::{Argument, Method, Returns};
use crate::tabulated::{FINISHED, Tabulated};
use crate::value::Value;
use conclave::{Census, PopulationProperty, Settled, Start, Step};

const CENSUS: Method = Method::new(1, "census", Returns::Counts);
const MEET: Method = Method::new(2, "meet", Returns::Pair("initiator, responder"));

pub(crate) struct Population(pub(crate) Tabulated);

impl Population {
    fn judge(&self, method: &Method, locals: &Census<Value>, (): &()) -> bool {
        self.0.look(method, &[Argument::Census], locals, |effects| effects.truth)
    }
}

impl conclave::Population for Population {
    type Local = Value;

    fn census(&self, start: &mut Start) -> Vec<(Value, u64)> {
        self.0.start(&CENSUS, None, start, |effects| {
            effects.values.iter().cloned().zip(effects.amounts.clone()).collect()
        })
    }

    fn meet(&self, initiator: &mut Value, responder: &mut Value, step: &mut Step) {
        self.0.pair(&MEET, initiator, responder, step);
    }

    fn finished(&self) -> Option<Settled<Self>> {
        self.0.has_finished.then_some(|population, locals| population.judge(&FINISHED, locals, &()))
    }

    fn properties(&self) -> Vec<PopulationProperty<Self>> {
        self.0.properties(Self::judge)
    }

    fn counters(&self) -> &'static [&'static str] {
        self.0.counters
    }
}
