//! Python's states and messages, in a form that is compared and hashed without the interpreter.
//!
//! Values are told apart by type and content, more finely than by `==`: a protocol can tell `1` from `True`.

use crate::package::Package;
use pyo3::exceptions::PyOverflowError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};
use rustc_hash::FxBuildHasher;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const MAX_DEPTH: usize = 200;
const MAX_BYTES: usize = 1 << 24;

/// All that tells one value from another. Its order and its bytes are the same in every process.
#[derive(Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Content {
    bytes: Vec<u8>,
    /// What its payloads hold comes last, so that erasing them keeps the order.
    payloads: Vec<u8>,
    /// Those of its classes, and of the objects in it that equal only themselves.
    addresses: Vec<usize>,
}

impl Content {
    /// `==`, without `memcmp` of empty vectors, which is very slow on some processors.
    #[inline]
    fn is_like(&self, other: &Self) -> bool {
        self.bytes == other.bytes
            && self.payloads.iter().eq(&other.payloads)
            && self.addresses.iter().eq(&other.addresses)
    }

    pub(crate) fn digest(&self) -> u64 {
        FxBuildHasher.hash_one((&self.bytes, &self.payloads))
    }

    fn len(&self) -> usize {
        self.bytes.len() + self.payloads.len()
    }
}

/// What a walk through a value finds.
#[derive(Default)]
pub(crate) struct Scan {
    pub(crate) content: Content,
    /// The address of each erased payload, in order.
    pub(crate) erased: Vec<usize>,
    pub(crate) has_payload: bool,
    /// Whether it is more than numbers, strings, tuples and frozen sets.
    pub(crate) may_mutate: bool,
    /// The objects in it that equal only themselves, which a copy must share.
    singletons: Vec<Py<PyAny>>,
}

impl Scan {
    pub(crate) fn of(object: &Bound<PyAny>) -> PyResult<Self> {
        let mut scan = Self::default();
        scan.walk(object, Package::get(object.py())?, 0)?;
        Ok(scan)
    }

    fn put(&mut self, tag: u8, bytes: &[u8]) {
        self.content.bytes.push(tag);
        self.content.bytes.extend((bytes.len() as u32).to_le_bytes());
        self.content.bytes.extend(bytes);
    }

    fn walk(&mut self, object: &Bound<PyAny>, package: &Package, depth: usize) -> PyResult<()> {
        let py = object.py();
        if depth > MAX_DEPTH || self.content.len() > MAX_BYTES {
            return Err(PyOverflowError::new_err(format!(
                "over {MAX_DEPTH} levels or {} MiB",
                MAX_BYTES >> 20
            )));
        }
        if object.is_none() {
            self.content.bytes.push(b'N');
        } else if let Ok(flag) = object.cast_exact::<PyBool>() {
            self.content.bytes.push(if flag.is_true() { b'T' } else { b'F' });
        } else if object.is_exact_instance_of::<PyInt>() {
            match object.extract::<i32>() {
                Ok(small) => self.put(b'i', &small.to_le_bytes()),
                Err(_) => self.put(
                    b'I',
                    object.call_method1("__format__", ("x",))?.cast::<PyString>()?.to_str()?.as_bytes(),
                ),
            }
        } else if let Ok(number) = object.cast_exact::<PyFloat>() {
            self.put(b'f', &number.value().to_le_bytes());
        } else if let Ok(text) = object.cast_exact::<PyString>() {
            match text.to_str() {
                Ok(text) => self.put(b's', text.as_bytes()),
                Err(_) => self.put(b'S', text.repr()?.to_str()?.as_bytes()),
            }
        } else if let Ok(bytes) = object.cast_exact::<PyBytes>() {
            self.put(b'b', bytes.as_bytes());
        } else if object.is_exact_instance_of::<PyTuple>() {
            self.walk_each(b'(', object, package, depth)?;
        } else if object.get_type().is(&package.payload) {
            let value = object.getattr(intern!(py, "_value"))?;
            self.has_payload = true;
            self.content.bytes.push(b'P');
            if value.is(&package.erased) {
                self.content.payloads.push(b'_');
                self.erased.push(object.as_ptr() as usize);
            } else {
                let from = self.content.bytes.len();
                self.walk(&value, package, depth + 1)?;
                self.content.payloads.extend(self.content.bytes.drain(from..));
            }
        } else if object.is_exact_instance_of::<PyFrozenSet>() || object.is_exact_instance_of::<PySet>() {
            self.walk_set(object, package, depth)?;
        } else if object.is_exact_instance_of::<PyList>() {
            self.walk_each(b'[', object, package, depth)?;
        } else if let Ok(dict) = object.cast_exact::<PyDict>() {
            self.walk_each(b':', &dict.items(), package, depth)?;
        } else {
            self.walk_object(object, package, depth)?;
        }
        Ok(())
    }

    fn walk_each(&mut self, tag: u8, items: &Bound<PyAny>, package: &Package, depth: usize) -> PyResult<()> {
        self.content.bytes.push(tag);
        items.try_iter()?.try_for_each(|item| self.walk(&item?, package, depth + 1))?;
        self.content.bytes.push(b')');
        Ok(())
    }

    fn walk_set(&mut self, set: &Bound<PyAny>, package: &Package, depth: usize) -> PyResult<()> {
        let (outer, mut members) = (std::mem::take(&mut self.content), Vec::new());
        for member in set.try_iter()? {
            self.walk(&member?, package, depth + 1)?;
            members.push(std::mem::take(&mut self.content));
        }
        members.sort_unstable();
        self.content = outer;
        self.put(b'{', &members.len().to_le_bytes());
        for member in members {
            self.content.bytes.extend(member.bytes);
            self.content.payloads.extend(member.payloads);
            self.content.addresses.extend(member.addresses);
        }
        Ok(())
    }

    /// Any other object is its class, and what `pickle` would rebuild it from.
    fn walk_object(&mut self, object: &Bound<PyAny>, package: &Package, depth: usize) -> PyResult<()> {
        let (py, class) = (object.py(), object.get_type());
        self.put(b'o', class.qualname()?.to_str()?.as_bytes());
        self.content.addresses.push(class.as_ptr() as usize);
        if object.is_instance_of::<PyTuple>() && class.hasattr(intern!(py, "_fields"))? {
            return self.walk_each(b'(', object, package, depth);
        }
        let is_singleton = class.getattr(intern!(py, "__eq__"))?.is(&package.identity);
        if is_singleton {
            self.content.addresses.push(object.as_ptr() as usize);
            if object.is_callable() {
                let name = object.getattr_opt(intern!(py, "__qualname__"))?.map(|name| name.to_string());
                self.put(b'c', name.unwrap_or_default().as_bytes());
                return Ok(());
            } else if self.singletons.iter().any(|seen| seen.is(object)) {
                return Ok(());
            }
            self.singletons.push(object.clone().unbind());
        }
        self.may_mutate = true;
        let parts = match object.call_method1(intern!(py, "__reduce_ex__"), (2,)) {
            Err(_) if is_singleton => return Ok(()),
            parts => parts?,
        };
        let Ok(parts) = parts.cast::<PyTuple>() else { return self.walk(&parts, package, depth + 1) };
        parts.iter().enumerate().skip(1).try_for_each(|(index, part)| match index {
            3 | 4 if !part.is_none() => self.walk_each(b'[', &part, package, depth),
            _ => self.walk(&part, package, depth + 1),
        })
    }

    /// A copy of the scanned `object` in which no two erased payloads are one object. Python's
    /// containers take an object to equal itself, and two erased payloads need not be equal.
    pub(crate) fn separate<'py>(&self, object: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, package) = (object.py(), Package::get(object.py())?);
        if self.erased.is_empty() {
            Ok(object.clone())
        } else if self.may_mutate {
            package.separate.bind(py).call1((object, PyList::new(py, &self.singletons)?))
        } else if object.get_type().is(&package.payload) {
            object.call_method0(intern!(py, "__copy__"))
        } else if let Ok(tuple) = object.cast::<PyTuple>() {
            let items = tuple.iter().map(|item| self.separate(&item)).collect::<PyResult<Vec<_>>>()?;
            py.get_type::<PyTuple>().call_method1(intern!(py, "__new__"), (tuple.get_type(), items))
        } else {
            Ok(object.clone())
        }
    }
}

/// A state or a message.
#[derive(Clone)]
pub(crate) struct Value(Arc<Held>);

pub(crate) struct Held {
    pub(crate) object: Py<PyAny>,
    pub(crate) scan: Scan,
    /// No other has it, not even an equal one.
    pub(crate) serial: u64,
    digest: u64,
    python_hash: isize,
}

impl Value {
    /// Fails if the `object` is not hashable.
    pub(crate) fn new(object: &Bound<PyAny>, mut scan: Scan) -> PyResult<Self> {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let (python_hash, object) = (object.hash()?, scan.separate(object)?);
        if !scan.erased.is_empty() {
            scan = Scan::of(&object)?;
        }
        let (serial, digest) = (SERIALS.fetch_add(1, Relaxed), scan.content.digest());
        Ok(Self(Arc::new(Held { object: object.unbind(), scan, serial, digest, python_hash })))
    }

    pub(crate) fn is_erased(&self) -> bool {
        !self.scan.erased.is_empty()
    }

    /// Whether the two differ in no more than which objects they hold.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.digest == other.digest
    }

    /// Python's `==`, which needs the interpreter only for such a pair as `1` and `True`.
    #[inline]
    pub(crate) fn equals_in_python(&self, other: &Self) -> bool {
        let ask = |py: Python| self.object.bind(py).eq(&other.object).unwrap_or(false);
        self.python_hash == other.python_hash && (self == other || Python::attach(ask))
    }

    /// About the memory that it takes, in Python and here.
    pub(crate) fn weight(&self) -> usize {
        512 + 4 * self.scan.content.len()
    }
}

impl std::ops::Deref for Value {
    type Target = Held;

    #[inline]
    fn deref(&self) -> &Held {
        &self.0
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.digest == other.digest && self.scan.content.is_like(&other.scan.content))
    }
}

impl Eq for Value {}

impl Hash for Value {
    /// The engine weighs a value by the bytes that it hashes, so this hashes as many as it takes.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (0..self.weight().div_ceil(256)).for_each(|_| hasher.write(&[0; 256]));
        hasher.write_u64(self.digest);
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Python::attach(|py| shown(self.object.bind(py))))
    }
}

/// The `repr` of `object`.
pub(crate) fn shown(object: &Bound<PyAny>) -> String {
    object.repr().map_or_else(|_| "<a value whose repr fails>".into(), |text| text.to_string_lossy().into())
}
