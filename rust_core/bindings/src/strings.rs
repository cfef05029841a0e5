use citewalk_core::strings::Strings;
use numpy::{IntoPyArray, PyReadonlyArray1};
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

    fn digests<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, u64>> {
        Ok(run(py, || self.get().digests())?.into_pyarray(py))
    }

    #[pyo3(signature = (order, texts, spans=None))]
    fn places_of<'py>(
        &self,
        py: Python<'py>,
        order: Option<PyReadonlyArray1<u32>>,
        texts: Vec<String>,
        spans: Option<Vec<(usize, usize)>>,
    ) -> PyResult<Array<'py, i64>> {
        let order = order.as_ref().map(|order| order.as_slice()).transpose()?;
        let spans = spans.into_iter().flatten().chain(std::iter::repeat((0, usize::MAX)));
        let place = |(text, (low, high)): (&String, _)| {
            Ok(self.get().place_within(order, text, low, high)? as i64)
        };
        let places: Vec<_> = run(py, || texts.iter().zip(spans).map(place).collect())?;
        Ok(places.into_pyarray(py))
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
