//! The Python border: whole arrays in and out, with the GIL released while a kernel runs.

mod border;
mod building;
mod forest;
mod matrix;
mod postings;
mod protobuf;
mod sparse;
mod strings;
mod text;
mod vocabulary;
mod walk;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::border::{PyBudget, PyDeadline};
    #[pymodule_export]
    use super::building::{first_with_each_label, merge_bytes, merge_numbers};
    #[pymodule_export]
    use super::forest::PyForest;
    #[pymodule_export]
    use super::matrix::{PyMatrix, transpose};
    #[pymodule_export]
    use super::postings::PyPostings;
    #[pymodule_export]
    use super::protobuf::message_fits;
    #[pymodule_export]
    use super::sparse::{count_ahead, top, values_at};
    #[pymodule_export]
    use super::strings::PyStrings;
    #[pymodule_export]
    use super::text::{PyBags, fold, tokenise};
    #[pymodule_export]
    use super::vocabulary::PyVocabulary;
    #[pymodule_export]
    use super::walk::{PyExactBatch, sampled_group_walk, shared_group_walk, walk};
}
