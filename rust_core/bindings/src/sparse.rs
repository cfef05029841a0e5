use citewalk_core::rank;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, SparseIn, SparseOut, run, sparse_in, sparse_out};

#[pyfunction]
pub fn top<'py>(
    py: Python<'py>,
    scores: SparseIn,
    k: usize,
    skipped: PyReadonlyArray1<u32>,
) -> PyResult<SparseOut<'py>> {
    let (scores, skipped) = (sparse_in(&scores)?, skipped.as_slice()?);
    Ok(sparse_out(py, py.detach(|| rank::top(scores, k, skipped))))
}

#[pyfunction]
pub fn values_at<'py>(
    py: Python<'py>,
    vector: SparseIn,
    wanted: PyReadonlyArray1<u32>,
) -> PyResult<Array<'py, f64>> {
    let (vector, wanted) = (sparse_in(&vector)?, wanted.as_slice()?);
    Ok(run(py, || vector.values_at(wanted))?.into_pyarray(py))
}

#[pyfunction]
pub fn count_ahead<'py>(
    py: Python<'py>,
    scores: SparseIn,
    groups: PyReadonlyArray1<u8>,
    group_count: usize,
    wanted: PyReadonlyArray1<u32>,
) -> PyResult<Array<'py, i64>> {
    let (scores, groups, wanted) = (sparse_in(&scores)?, groups.as_slice()?, wanted.as_slice()?);
    Ok(py.detach(|| rank::count_ahead(scores, groups, group_count, wanted)).into_pyarray(py))
}
