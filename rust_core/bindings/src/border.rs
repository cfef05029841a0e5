//! What crosses the border: arrays, errors and deadlines.

use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use citewalk_core::{Budget, Deadline, Error, Sparse, SparseBuf};
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::import_exception!(citewalk.core.errors, CorpusError);
pyo3::import_exception!(citewalk.core.errors, DeadlineExceededError);

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
pub type SparseIn<'py> = (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>);
pub type SparseOut<'py> = (Array<'py, u32>, Array<'py, f64>);

pub fn to_python(error: Error) -> PyErr {
    match error {
        Error::Damaged => CorpusError::new_err(
            "The snapshot is damaged. `citewalk verify` names the file; import it again to mend it.",
        ),
        Error::DeadlineExceeded => DeadlineExceededError::new_err(()),
        Error::Invalid(reason) => PyValueError::new_err(reason),
    }
}

/// Run a kernel without the GIL.
pub fn run<T: Send>(
    py: Python,
    kernel: impl FnOnce() -> citewalk_core::Result<T> + Send,
) -> PyResult<T> {
    py.detach(kernel).map_err(to_python)
}

pub fn sparse_in<'a>(vector: &'a SparseIn) -> PyResult<Sparse<'a>> {
    Sparse::new(vector.0.as_slice()?, vector.1.as_slice()?).map_err(to_python)
}

pub fn sparse_out(py: Python, vector: SparseBuf) -> SparseOut {
    (vector.indices.into_pyarray(py), vector.values.into_pyarray(py))
}

/// A NumPy array that nothing writes to, kept alive so that it can be read without the GIL.
pub struct Frozen<T> {
    items: NonNull<[T]>,
    _owner: Py<PyArray1<T>>,
}

// SAFETY: the items are only ever read, and `_owner` keeps them allocated.
unsafe impl<T: Sync> Send for Frozen<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Frozen<T> {}

impl<T: Element> Frozen<T> {
    pub fn new(array: Array<T>) -> PyResult<Self> {
        array.call_method1("setflags", (false,))?;
        let items = NonNull::from(array.try_readonly()?.as_slice()?);
        Ok(Self { items, _owner: array.unbind() })
    }

    pub fn get(&self) -> &[T] {
        // SAFETY: `new` checked the layout and made the array read-only, and `self` owns it.
        unsafe { self.items.as_ref() }
    }
}

/// Kernels copy their deadline, so its flag lives for ever, and is used again.
static SPARE_FLAGS: Mutex<Vec<&AtomicBool>> = Mutex::new(Vec::new());

#[pyclass(frozen, name = "Deadline", module = "citewalk._native")]
pub struct PyDeadline(pub Deadline, &'static AtomicBool);

impl Drop for PyDeadline {
    fn drop(&mut self) {
        self.1.store(false, Ordering::Relaxed);
        SPARE_FLAGS.lock().unwrap_or_else(PoisonError::into_inner).push(self.1);
    }
}

#[pymethods]
impl PyDeadline {
    #[new]
    #[pyo3(signature = (seconds=None))]
    fn new(seconds: Option<f64>) -> Self {
        let spare = SPARE_FLAGS.lock().unwrap_or_else(PoisonError::into_inner).pop();
        let expired = spare.unwrap_or_else(|| Box::leak(Box::default()));
        Self(seconds.map_or(Deadline::NEVER, Deadline::after).or_when(expired), expired)
    }

    fn expire(&self) {
        self.1.store(true, Ordering::Relaxed);
    }

    fn check(&self) -> PyResult<()> {
        self.0.check().map_err(to_python)
    }
}

#[pyclass(frozen, name = "Budget", module = "citewalk._native")]
pub struct PyBudget(pub Budget);

#[pymethods]
impl PyBudget {
    #[new]
    fn new(entries: usize) -> Self {
        Self(Budget::new(entries))
    }

    #[getter]
    fn was_reached(&self) -> bool {
        self.0.was_reached()
    }
}
