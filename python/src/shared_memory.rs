//! `conclave.SharedMemory` as a [`Protocol`].

use crate::call::{Argument, Method, Returns};
use crate::tabulated::{FINISHED, Tabulated};
use crate::value::Value;
use conclave::{Census, Property, Protocol, Start, Step};
use pyo3::Python;

const INITIAL: Method = Method::new(1, "initial", Returns::State);
const INITIAL_SHARED: Method = Method::new(2, "initial_shared", Returns::State);
const VISIT: Method = Method::new(3, "visit", Returns::Pair("local, shared"));
const SHOW: Method = Method::new(4, "show", Returns::Text);

pub(crate) struct SharedMemory {
    pub(crate) class: Tabulated,
    pub(crate) switches: Option<u64>,
}

impl SharedMemory {
    #[inline]
    fn judge(&self, method: &Method, locals: &Census<Value>, shared: &Value) -> bool {
        self.class.look(method, &[Argument::Census, Argument::Value(shared)], locals, |effects| effects.truth)
    }
}

impl Protocol for SharedMemory {
    type Shared = Value;
    type Local = Value;

    fn initial(&self, who: usize, start: &mut Start) -> Value {
        self.class
            .start(&INITIAL, Some(Argument::Number(Some(who))), start, |effects| effects.values[0].clone())
    }

    fn initial_shared(&self, start: &mut Start) -> Value {
        self.class.start(&INITIAL_SHARED, None, start, |effects| effects.values[0].clone())
    }

    fn visit(&self, local: &mut Value, shared: &mut Value, step: &mut Step) {
        self.class.pair(&VISIT, local, shared, step);
    }

    fn finished(&self, locals: &Census<Value>, shared: &Value) -> bool {
        self.judge(&FINISHED, locals, shared)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        self.class.properties(Self::judge)
    }

    fn counters(&self) -> &'static [&'static str] {
        self.class.counters
    }

    fn switches(&self) -> Option<u64> {
        self.switches
    }

    fn show(&self, shared: &Value) -> String {
        let text = self
            .class
            .look(&SHOW, &[Argument::Value(shared)], &Census::of(&[]), |effects| effects.values[0].clone());
        Python::attach(|py| text.object.bind(py).to_string())
    }
}
