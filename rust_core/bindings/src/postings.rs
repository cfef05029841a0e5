use citewalk_core::text::Postings;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, Frozen, SparseIn, SparseOut, run, sparse_in, sparse_out};

#[pyclass(frozen, name = "Postings", module = "citewalk._native")]
pub struct PyPostings {
    offsets: Frozen<u64>,
    documents: Frozen<u32>,
    counts: Frozen<f32>,
    end: u32,
}

impl PyPostings {
    fn get(&self) -> Postings<'_> {
        let (offsets, documents) = (self.offsets.get(), self.documents.get());
        Postings { offsets, documents, counts: self.counts.get(), end: self.end }
    }
}

#[pymethods]
impl PyPostings {
    #[new]
    fn new(
        offsets: Array<u64>,
        documents: Array<u32>,
        counts: Array<f32>,
        end: u32,
    ) -> PyResult<Self> {
        let (offsets, documents) = (Frozen::new(offsets)?, Frozen::new(documents)?);
        Ok(Self { offsets, documents, counts: Frozen::new(counts)?, end })
    }

    fn dot<'py>(&self, py: Python<'py>, terms: SparseIn) -> PyResult<SparseOut<'py>> {
        let terms = sparse_in(&terms)?;
        Ok(sparse_out(py, run(py, || self.get().dot(terms))?))
    }

    fn log_counts<'py>(&self, py: Python<'py>, terms: SparseIn) -> PyResult<SparseOut<'py>> {
        let terms = sparse_in(&terms)?;
        Ok(sparse_out(py, run(py, || self.get().log_counts(terms))?))
    }

    fn bm25<'py>(
        &self,
        py: Python<'py>,
        terms: SparseIn,
        lengths: PyReadonlyArray1<f32>,
        k1: f32,
        b: f32,
    ) -> PyResult<SparseOut<'py>> {
        let (terms, lengths) = (sparse_in(&terms)?, lengths.as_slice()?);
        Ok(sparse_out(py, run(py, || self.get().bm25(terms, lengths, k1, b))?))
    }

    fn totals<'py>(
        &self,
        py: Python<'py>,
        term_weights: PyReadonlyArray1<f64>,
        power: i32,
    ) -> PyResult<Array<'py, f64>> {
        let term_weights = term_weights.as_slice()?;
        Ok(run(py, || self.get().totals(term_weights, power))?.into_pyarray(py))
    }

    fn counts_of<'py>(
        &self,
        py: Python<'py>,
        terms: PyReadonlyArray1<u32>,
        documents: PyReadonlyArray1<u32>,
    ) -> PyResult<Array<'py, f32>> {
        let (terms, documents) = (terms.as_slice()?, documents.as_slice()?);
        Ok(run(py, || self.get().counts_of(terms, documents))?.into_pyarray(py))
    }
}
