use pyo3::prelude::*;

#[pyfunction]
pub fn message_fits(data: &[u8], schema: Vec<Vec<(u64, usize)>>, most: usize) -> Option<bool> {
    citewalk_core::protobuf::fits(data, &schema, most)
}
