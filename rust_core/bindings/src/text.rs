use citewalk_core::text::{Bags, Part, for_each_token};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::border::{Array, Frozen, run};
use crate::matrix::PyMatrix;

#[pyfunction]
pub fn tokenise(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for_each_token(text, |token| tokens.push(token.to_owned()));
    tokens
}

#[pyfunction]
pub fn fold(text: &str) -> String {
    citewalk_core::text::fold(text)
}

type PartsIn<'py> =
    (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>);
type Entries<'py> = (Array<'py, u32>, Array<'py, u32>, Array<'py, f32>);

fn parts_in<'a>(parts: &'a PartsIn) -> PyResult<impl Iterator<Item = Part> + Send + 'a> {
    let columns = parts.0.as_slice()?.iter().zip(parts.1.as_slice()?).zip(parts.2.as_slice()?);
    Ok(columns.map(|((&document, &text), &weight)| Part { document, text, weight }))
}

#[pyclass(frozen, name = "Bags", module = "citewalk._native")]
pub struct PyBags {
    offsets: Frozen<u64>,
    tokens: Frozen<u32>,
    terms_of: Py<PyMatrix>,
    tail: usize,
}

impl PyBags {
    fn get(&self) -> Bags<'_> {
        let (offsets, tokens) = (self.offsets.get(), self.tokens.get());
        Bags { offsets, tokens, terms_of: self.terms_of.get().get(), tail: self.tail }
    }
}

#[pymethods]
impl PyBags {
    #[new]
    #[pyo3(signature = (offsets, tokens, terms_of, tail=None))]
    fn new(
        offsets: Array<u64>,
        tokens: Array<u32>,
        terms_of: Py<PyMatrix>,
        tail: Option<usize>,
    ) -> PyResult<Self> {
        let tail = tail.unwrap_or(usize::MAX);
        Ok(Self { offsets: Frozen::new(offsets)?, tokens: Frozen::new(tokens)?, terms_of, tail })
    }

    fn entries<'py>(&self, py: Python<'py>, parts: PartsIn) -> PyResult<Entries<'py>> {
        let parts = parts_in(&parts)?;
        let mut entries = (Vec::new(), Vec::new(), Vec::new());
        run(py, || {
            self.get().for_each_batch(parts, |batch| {
                entries.extend(batch.iter().map(|it| (it.document, it.term, it.count)));
                Ok(())
            })
        })?;
        Ok((entries.0.into_pyarray(py), entries.1.into_pyarray(py), entries.2.into_pyarray(py)))
    }

    fn posting_offsets<'py>(&self, py: Python<'py>, parts: PartsIn) -> PyResult<Array<'py, u64>> {
        let parts = parts_in(&parts)?;
        Ok(run(py, || self.get().posting_offsets(parts))?.into_pyarray(py))
    }

    fn invert(
        &self,
        py: Python,
        parts: PartsIn,
        offsets: PyReadonlyArray1<u64>,
        mut documents: PyReadwriteArray1<u32>,
        mut counts: PyReadwriteArray1<f32>,
    ) -> PyResult<()> {
        let (parts, offsets) = (parts_in(&parts)?, offsets.as_slice()?);
        let (documents, counts) = (documents.as_slice_mut()?, counts.as_slice_mut()?);
        run(py, || self.get().invert(parts, offsets, documents, counts))
    }
}
