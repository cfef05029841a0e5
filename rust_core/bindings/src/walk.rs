use citewalk_core::walk::{Bridge, Precision, Walk};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::border::{Array, PyDeadline, SparseIn, SparseOut, run, sparse_in, sparse_out};
use crate::matrix::PyMatrix;

#[pyfunction]
#[pyo3(signature = (links, link_share, restart, *, bridge, precision, deadline))]
pub fn walk<'py>(
    py: Python<'py>,
    links: &PyMatrix,
    link_share: f64,
    restart: SparseIn,
    bridge: Option<(PyRef<PyMatrix>, PyRef<PyMatrix>, f64)>,
    precision: Option<(usize, f64)>,
    deadline: &PyDeadline,
) -> PyResult<SparseOut<'py>> {
    let restart = sparse_in(&restart)?;
    let bridge = bridge.as_ref().map(|(entities_of, papers_of, share)| Bridge {
        entities_of: entities_of.get(),
        papers_of: papers_of.get(),
        share: *share,
    });
    let ranks = run(py, || {
        let walk = Walk::new(links.get(), link_share, bridge)?;
        match precision {
            Some((depth, tolerance)) => {
                walk.push(restart, Precision { depth, tolerance }, deadline.0)
            }
            None => walk.exact(restart, deadline.0),
        }
    })?;
    Ok(sparse_out(py, ranks))
}

#[pyfunction]
pub fn shared_group_walk<'py>(
    py: Python<'py>,
    groups: &PyMatrix,
    damping: f64,
    restart: SparseIn,
    tolerance: Option<f64>,
    deadline: &PyDeadline,
) -> PyResult<Array<'py, f64>> {
    let restart = sparse_in(&restart)?;
    let solve = || {
        citewalk_core::walk::shared_group_walk(
            groups.get(),
            damping,
            restart,
            tolerance,
            deadline.0,
        )
    };
    Ok(run(py, solve)?.into_pyarray(py))
}
