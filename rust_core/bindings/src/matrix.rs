use std::sync::Arc;

use citewalk_core::{LeftOut, Matrix, MatrixBuf, Prefix, pairs, product, subgraph, text};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::border::{
    Array, Frozen, PyBudget, PyDeadline, SparseIn, SparseOut, run, sparse_in, sparse_out,
};

/// An end, and the numbers before it that are left out.
pub type PrefixIn<'py> = (u32, PyReadonlyArray1<'py, u32>);

#[derive(Clone)]
pub struct OwnedPrefix(u32, Option<Arc<LeftOut>>);

impl OwnedPrefix {
    pub fn new((end, left_out): &PrefixIn) -> Self {
        let numbers = left_out.as_array().to_vec();
        Self(*end, (!numbers.is_empty()).then(|| Arc::new(LeftOut::new(numbers))))
    }

    pub fn get(&self) -> Prefix<'_> {
        self.1.as_ref().map_or(Prefix::new(self.0), |left_out| Prefix::without(self.0, left_out))
    }
}

fn both(py: Python, lists: (Vec<u32>, Vec<u32>)) -> (Array<u32>, Array<u32>) {
    (lists.0.into_pyarray(py), lists.1.into_pyarray(py))
}

#[pyclass(frozen, name = "Matrix", module = "citewalk._native")]
pub struct PyMatrix {
    arrays: Arc<(Frozen<u64>, Frozen<u32>)>,
    rows: OwnedPrefix,
    columns: OwnedPrefix,
    budget: Option<Py<PyBudget>>,
}

impl PyMatrix {
    pub fn get(&self) -> Matrix<'_> {
        let (offsets, targets) = (self.arrays.0.get(), self.arrays.1.get());
        let budget = self.budget.as_ref().map(|budget| &budget.get().0);
        Matrix { offsets, targets, rows: self.rows.get(), columns: self.columns.get(), budget }
    }

    fn owning(py: Python, matrix: MatrixBuf) -> PyResult<Self> {
        Self::new(matrix.offsets.into_pyarray(py), matrix.targets.into_pyarray(py), matrix.columns)
    }
}

#[pymethods]
impl PyMatrix {
    #[new]
    fn new(offsets: Array<u64>, targets: Array<u32>, columns: u32) -> PyResult<Self> {
        let arrays = Arc::new((Frozen::new(offsets)?, Frozen::new(targets)?));
        let rows = OwnedPrefix(arrays.0.get().len().saturating_sub(1) as u32, None);
        Ok(Self { arrays, rows, columns: OwnedPrefix(columns, None), budget: None })
    }

    #[pyo3(signature = (*, rows=None, columns=None, budget=None))]
    fn within(
        &self,
        rows: Option<PrefixIn>,
        columns: Option<PrefixIn>,
        budget: Option<Py<PyBudget>>,
    ) -> Self {
        Self {
            arrays: Arc::clone(&self.arrays),
            rows: rows.as_ref().map_or_else(|| self.rows.clone(), OwnedPrefix::new),
            columns: columns.as_ref().map_or_else(|| self.columns.clone(), OwnedPrefix::new),
            budget,
        }
    }

    fn spread<'py>(&self, py: Python<'py>, vector: SparseIn) -> PyResult<SparseOut<'py>> {
        let vector = sparse_in(&vector)?;
        Ok(sparse_out(py, run(py, || product::spread(self.get(), vector))?))
    }

    fn overlap<'py>(
        &self,
        py: Python<'py>,
        rows: SparseIn,
        share: f64,
    ) -> PyResult<SparseOut<'py>> {
        let rows = sparse_in(&rows)?;
        Ok(sparse_out(py, run(py, || text::overlap(self.get(), rows, share))?))
    }

    fn pathsim<'py>(
        &self,
        py: Python<'py>,
        back: &Self,
        seeds: SparseIn,
        deadline: &PyDeadline,
    ) -> PyResult<SparseOut<'py>> {
        let seeds = sparse_in(&seeds)?;
        Ok(sparse_out(py, run(py, || product::pathsim(self.get(), back.get(), seeds, deadline.0))?))
    }

    fn together<'py>(
        &self,
        py: Python<'py>,
        rows: SparseIn,
        left: PyReadonlyArray1<u32>,
        right: PyReadonlyArray1<u32>,
    ) -> PyResult<Array<'py, f32>> {
        let (rows, left, right) = (sparse_in(&rows)?, left.as_slice()?, right.as_slice()?);
        Ok(run(py, || pairs::together(self.get(), rows, left, right))?.into_pyarray(py))
    }

    fn meeting<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray1<u32>,
        columns: PyReadonlyArray1<u32>,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let (rows, columns) = (rows.as_slice()?, columns.as_slice()?);
        Ok(both(py, run(py, || pairs::meeting(self.get(), rows, columns))?))
    }

    fn cocited<'py>(
        &self,
        py: Python<'py>,
        papers: PyReadonlyArray1<u32>,
        seeds: PyReadonlyArray1<u32>,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let (papers, seeds) = (papers.as_slice()?, seeds.as_slice()?);
        Ok(both(py, run(py, || pairs::cocited(self.get(), papers, seeds))?))
    }

    fn gather<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray1<u32>,
        vector: SparseIn,
    ) -> PyResult<(Array<'py, f64>, Array<'py, f64>)> {
        let (rows, vector) = (rows.as_slice()?, sparse_in(&vector)?);
        let (sums, greatest) = run(py, || product::gather(self.get(), rows, vector))?;
        Ok((sums.into_pyarray(py), greatest.into_pyarray(py)))
    }

    fn reach(&self, py: Python, second: &Self) -> PyResult<Self> {
        Self::owning(py, run(py, || product::reach(self.get(), second.get()))?)
    }

    fn row_means<'py>(
        &self,
        py: Python<'py>,
        values: PyReadonlyArray1<f64>,
    ) -> PyResult<Array<'py, f64>> {
        let values = values.as_slice()?;
        Ok(run(py, || product::row_means(self.get(), values))?.into_pyarray(py))
    }

    fn degrees<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray1<u32>,
    ) -> PyResult<Array<'py, u32>> {
        let rows = rows.as_slice()?;
        Ok(run(py, || product::degrees(self.get(), rows))?.into_pyarray(py))
    }

    fn entries<'py>(
        &self,
        py: Python<'py>,
        rows: PyReadonlyArray1<u32>,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let rows = rows.as_slice()?;
        Ok(both(py, run(py, || product::entries(self.get(), rows))?))
    }

    fn neighbourhood<'py>(
        &self,
        py: Python<'py>,
        seeds: PyReadonlyArray1<u32>,
    ) -> PyResult<Array<'py, u32>> {
        let seeds = seeds.as_slice()?;
        Ok(run(py, || subgraph::neighbourhood(self.get(), seeds))?.into_pyarray(py))
    }

    fn induced(
        &self,
        py: Python,
        members: PyReadonlyArray1<u32>,
        deadline: &PyDeadline,
    ) -> PyResult<Self> {
        let members = members.as_slice()?;
        Self::owning(py, run(py, || subgraph::induced(self.get(), members, deadline.0))?)
    }

    fn selected_rows(&self, py: Python, rows: PyReadonlyArray1<u32>) -> PyResult<(Self, Self)> {
        let rows = rows.as_slice()?;
        let (transposed, selection) = run(py, || {
            let selection = subgraph::selected_rows(self.get(), rows)?;
            Ok((selection.transposed()?, selection))
        })?;
        Ok((Self::owning(py, selection)?, Self::owning(py, transposed)?))
    }
}

#[pyfunction]
pub fn transpose(
    py: Python,
    matrix: &PyMatrix,
    mut offsets: PyReadwriteArray1<u64>,
    mut targets: PyReadwriteArray1<u32>,
) -> PyResult<()> {
    let (offsets, targets) = (offsets.as_slice_mut()?, targets.as_slice_mut()?);
    run(py, || matrix.get().transpose_into(offsets, targets))
}
