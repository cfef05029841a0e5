use citewalk_core::walk::{BATCH, Batch, Bridge, Precision, Problem, Walk};
use citewalk_core::{Labelled, Prefix};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, PyDeadline, SparseIn, SparseOut, run, sparse_in, sparse_out};
use crate::matrix::{OwnedPrefix, PrefixIn, PyMatrix};

type BridgeIn = Option<(Py<PyMatrix>, Py<PyMatrix>, f64)>;

#[derive(FromPyObject)]
pub enum PrecisionIn {
    Push(usize, f64, bool),
    Sweeps(f64),
}

fn walk_on<'a>(
    links: &'a PyMatrix,
    link_share: f64,
    bridge: &'a BridgeIn,
) -> citewalk_core::Result<Walk<'a>> {
    let bridge = bridge.as_ref().map(|(entities_of, papers_of, share)| Bridge {
        entities_of: entities_of.get().get(),
        papers_of: papers_of.get().get(),
        share: *share,
    });
    Walk::new(links.get(), link_share, bridge)
}

#[pyclass(frozen, name = "ExactBatch", module = "citewalk._native")]
pub struct PyExactBatch(Batch, Py<PyMatrix>);

#[pymethods]
impl PyExactBatch {
    #[classattr]
    const SIZE: usize = BATCH;

    #[staticmethod]
    fn suits(papers: u32) -> bool {
        Walk::can_batch(Prefix::new(papers))
    }

    #[new]
    fn new(
        py: Python,
        links: Py<PyMatrix>,
        link_share: f64,
        bridge: BridgeIn,
        queries: Vec<(PrefixIn, SparseIn)>,
        deadline: &PyDeadline,
    ) -> PyResult<Self> {
        let views: Vec<_> = queries.iter().map(|(view, _)| OwnedPrefix::new(view)).collect();
        let mut problems = Vec::new();
        for (view, (_, restart)) in views.iter().zip(&queries) {
            problems.push(Problem { view: view.get(), restart: sparse_in(restart)? });
        }
        let solve =
            || walk_on(links.get(), link_share, &bridge)?.exact_batch(&problems, deadline.0);
        Ok(Self(run(py, solve)?, links))
    }

    fn ranks<'py>(&self, py: Python<'py>, query: usize) -> PyResult<SparseOut<'py>> {
        Ok(sparse_out(py, run(py, || self.0.ranks(self.1.get().get(), query))?))
    }
}

type LabelledIn<'py> = (Py<PyMatrix>, Option<PyReadonlyArray1<'py, u32>>);

fn labelled<'a>((matrix, labels): &'a LabelledIn) -> PyResult<Labelled<'a>> {
    let labels = labels.as_ref().map(|labels| labels.as_slice()).transpose()?;
    Ok(Labelled { matrix: matrix.get().get(), labels })
}

#[pyfunction]
pub fn sampled_group_walk<'py>(
    py: Python<'py>,
    groups_of: LabelledIn,
    members_of: LabelledIn,
    damping: f64,
    restart: SparseIn,
    samples: usize,
    deadline: &PyDeadline,
) -> PyResult<SparseOut<'py>> {
    use citewalk_core::walk::sampled_group_walk as sample;
    let (there, back, restart) =
        (labelled(&groups_of)?, labelled(&members_of)?, sparse_in(&restart)?);
    Ok(sparse_out(py, run(py, || sample(there, back, damping, restart, samples, deadline.0))?))
}

#[pyfunction]
#[pyo3(signature = (links, link_share, restart, *, bridge, precision, deadline))]
pub fn walk<'py>(
    py: Python<'py>,
    links: &PyMatrix,
    link_share: f64,
    restart: SparseIn,
    bridge: BridgeIn,
    precision: Option<PrecisionIn>,
    deadline: &PyDeadline,
) -> PyResult<SparseOut<'py>> {
    let restart = sparse_in(&restart)?;
    let ranks = run(py, || {
        let walk = walk_on(links, link_share, &bridge)?;
        match precision {
            Some(PrecisionIn::Sweeps(tolerance)) => walk.solve_to(tolerance, restart, deadline.0),
            Some(PrecisionIn::Push(depth, tolerance, smoothed)) => {
                walk.push(restart, Precision { depth, tolerance, smoothed }, deadline.0)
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
