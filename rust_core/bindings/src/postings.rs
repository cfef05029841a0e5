use citewalk_core::text::{Bm25, Postings, Search, TermCache};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, Frozen, PyBudget, SparseIn, SparseOut, run, sparse_in, sparse_out};

/// The documents' lengths, `k1` and `b`.
type Bm25In<'py> = (PyReadonlyArray1<'py, f32>, f32, f32);

fn bm25_in<'a>((lengths, k1, b): &'a Bm25In) -> PyResult<Bm25<'a>> {
    Ok(Bm25 { lengths: lengths.as_slice()?, k1: *k1, b: *b })
}

#[pyclass(frozen, name = "Postings", module = "citewalk._native")]
pub struct PyPostings {
    offsets: Frozen<u64>,
    documents: Frozen<u32>,
    counts: Frozen<f32>,
    end: u32,
    cache: TermCache,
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
        Ok(Self {
            offsets,
            documents,
            counts: Frozen::new(counts)?,
            end,
            cache: TermCache::default(),
        })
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
        Ok(sparse_out(py, run(py, || self.get().bm25(terms, Bm25 { lengths, k1, b }))?))
    }

    fn bm25_of<'py>(
        &self,
        py: Python<'py>,
        terms: SparseIn,
        bm25: Bm25In,
        documents: PyReadonlyArray1<u32>,
    ) -> PyResult<Array<'py, f64>> {
        let (terms, bm25, wanted) = (sparse_in(&terms)?, bm25_in(&bm25)?, documents.as_slice()?);
        Ok(run(py, || self.get().bm25_of(&self.cache, terms, bm25, wanted))?.into_pyarray(py))
    }

    #[allow(clippy::too_many_arguments)]
    fn best<'py>(
        &self,
        py: Python<'py>,
        terms: SparseIn,
        bm25: Bm25In,
        k: usize,
        least: f64,
        end: u32,
        only: Option<PyReadonlyArray1<bool>>,
        budget: Option<&Bound<PyBudget>>,
    ) -> PyResult<SparseOut<'py>> {
        let budget = budget.map(|budget| &budget.get().0);
        let only = only.as_ref().map(PyReadonlyArray1::as_slice).transpose()?;
        let search = Search {
            terms: sparse_in(&terms)?,
            bm25: bm25_in(&bm25)?,
            k,
            least,
            end,
            only,
            budget,
        };
        Ok(sparse_out(py, run(py, || self.get().best(&self.cache, search))?))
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
        Ok(run(py, || self.get().counts_of(&self.cache, terms, documents))?.into_pyarray(py))
    }
}
