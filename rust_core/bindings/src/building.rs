//! The kernels that only imports and updates use.

use citewalk_core::firsts;
use citewalk_core::merge::{self, Numbered, Side};
use numpy::{Element, IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, run};
use crate::matrix::PyMatrix;

type In<'py, T> = PyReadonlyArray1<'py, T>;
type SideIn<'py, T> = (In<'py, u64>, In<'py, T>, In<'py, u32>);
type NumberedIn<'py> = (SideIn<'py, u32>, Option<In<'py, u32>>, Option<In<'py, f32>>);
type MergedOut<'py, T> = (Array<'py, u64>, Array<'py, T>, Array<'py, f32>);

fn side_in<'a, T: Element>(side: &'a SideIn<T>) -> PyResult<Side<'a, T>> {
    Ok(Side { offsets: side.0.as_slice()?, items: side.1.as_slice()?, rows: side.2.as_slice()? })
}

fn numbered_in<'a>((side, columns, counts): &'a NumberedIn) -> PyResult<Numbered<'a>> {
    Ok(Numbered {
        side: side_in(side)?,
        columns: columns.as_ref().map(In::as_slice).transpose()?,
        counts: counts.as_ref().map(In::as_slice).transpose()?,
    })
}

fn merged_out<T: Element>(py: Python, merged: merge::Merged<T>) -> MergedOut<T> {
    (merged.ends.into_pyarray(py), merged.items.into_pyarray(py), merged.counts.into_pyarray(py))
}

#[pyfunction]
pub fn merge_bytes<'py>(
    py: Python<'py>,
    first: SideIn<u8>,
    second: SideIn<u8>,
) -> PyResult<MergedOut<'py, u8>> {
    let sides = [side_in(&first)?, side_in(&second)?];
    Ok(merged_out(py, run(py, || merge::merge_bytes(sides))?))
}

#[pyfunction]
pub fn merge_numbers<'py>(
    py: Python<'py>,
    first: NumberedIn,
    second: NumberedIn,
    rising: bool,
) -> PyResult<MergedOut<'py, u32>> {
    let sides = [numbered_in(&first)?, numbered_in(&second)?];
    Ok(merged_out(py, run(py, || merge::merge_numbers(sides, rising))?))
}

#[pyfunction]
pub fn first_with_each_label<'py>(
    py: Python<'py>,
    matrix: &PyMatrix,
    labels: &PyMatrix,
) -> PyResult<(Array<'py, u64>, Array<'py, u32>, Array<'py, u32>)> {
    let (firsts, found) = run(py, || firsts::first_with_each_label(matrix.get(), labels.get()))?;
    Ok((firsts.offsets.into_pyarray(py), firsts.targets.into_pyarray(py), found.into_pyarray(py)))
}
