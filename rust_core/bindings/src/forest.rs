use citewalk_core::forest::{Forest, Node};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, to_python};

#[pyclass(frozen, name = "Forest", module = "citewalk._native")]
pub struct PyForest(Forest);

#[pymethods]
impl PyForest {
    #[new]
    fn new(
        features: Vec<u32>,
        values: Vec<f64>,
        lows: Vec<u32>,
        roots: Vec<u32>,
        width: usize,
    ) -> PyResult<Self> {
        let columns = features.into_iter().zip(values).zip(lows);
        let nodes = columns.map(|((feature, value), low)| Node { feature, value, low }).collect();
        Forest::new(nodes, roots, width).map(Self).map_err(to_python)
    }

    fn predict<'py>(
        &self,
        py: Python<'py>,
        features: PyReadonlyArray1<f32>,
    ) -> PyResult<Array<'py, f64>> {
        let features = features.as_slice()?;
        Ok(py.detach(|| self.0.predict(features)).into_pyarray(py))
    }
}
