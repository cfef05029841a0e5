use citewalk_core::strings::Strings;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::border::{Array, Frozen, run, to_python};

#[pyclass(frozen, name = "Strings", module = "citewalk._native")]
pub struct PyStrings {
    offsets: Frozen<u64>,
    bytes: Frozen<u8>,
}

impl PyStrings {
    fn get(&self) -> Strings<'_> {
        Strings { offsets: self.offsets.get(), bytes: self.bytes.get() }
    }
}

#[pymethods]
impl PyStrings {
    #[new]
    fn new(offsets: Array<u64>, data: Array<u8>) -> PyResult<Self> {
        Ok(Self { offsets: Frozen::new(offsets)?, bytes: Frozen::new(data)? })
    }

    fn take(&self, numbers: PyReadonlyArray1<u32>) -> PyResult<Vec<&str>> {
        let texts = numbers.as_slice()?.iter().map(|&number| self.get().get(number));
        texts.collect::<Result<_, _>>().map_err(to_python)
    }

    fn place_of(&self, text: &str) -> PyResult<usize> {
        self.get().place_of(None, text).map_err(to_python)
    }

    #[pyo3(signature = (order, texts))]
    fn find(
        &self,
        py: Python,
        order: Option<PyReadonlyArray1<u32>>,
        texts: Vec<String>,
    ) -> PyResult<Vec<Option<u32>>> {
        let order = order.as_ref().map(|order| order.as_slice()).transpose()?;
        run(py, || texts.iter().map(|text| self.get().find(order, text)).collect())
    }
}
