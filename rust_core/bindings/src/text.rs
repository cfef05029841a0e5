use citewalk_core::strings::Strings;
use citewalk_core::text::{Bags, Part, Vocabulary, for_each_token};
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::border::{Array, Frozen, run};
use crate::matrix::PyMatrix;

#[pyfunction]
pub fn tokenise(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for_each_token(text, |token| tokens.push(token.to_owned()));
    tokens
}

#[pyclass(name = "Vocabulary", module = "citewalk._native")]
pub struct PyVocabulary(Vocabulary);

#[pymethods]
impl PyVocabulary {
    #[new]
    fn new(known: Vec<String>) -> Self {
        let mut vocabulary = Vocabulary::default();
        for word in &known {
            vocabulary.number(word);
        }
        Self(vocabulary)
    }

    fn encode<'py>(
        &mut self,
        py: Python<'py>,
        offsets: PyReadonlyArray1<u64>,
        data: PyReadonlyArray1<u8>,
    ) -> PyResult<(Array<'py, i64>, Array<'py, u32>)> {
        let texts = Strings { offsets: offsets.as_slice()?, bytes: data.as_slice()? };
        let (lengths, tokens) = run(py, || {
            let (mut lengths, mut tokens) = (Vec::new(), Vec::new());
            for number in 1..texts.offsets.len() as u32 {
                let before = tokens.len();
                for_each_token(texts.get(number - 1)?, |token| tokens.push(self.0.number(token)));
                lengths.push((tokens.len() - before) as i64);
            }
            Ok((lengths, tokens))
        })?;
        Ok((lengths.into_pyarray(py), tokens.into_pyarray(py)))
    }

    fn words(&self) -> Vec<&str> {
        self.0.words()
    }
}

type PartsIn<'py> =
    (PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f32>);
type Entries<'py> = (Array<'py, u32>, Array<'py, u32>, Array<'py, f32>);

fn parts_in<'a>(parts: &'a PartsIn) -> PyResult<impl Iterator<Item = Part> + Send + 'a> {
    let columns = parts.0.as_slice()?.iter().zip(parts.1.as_slice()?).zip(parts.2.as_slice()?);
    Ok(columns.map(|((&document, &text), &weight)| Part { document, text, weight }))
}

#[pyclass(frozen, name = "Bags", module = "citewalk._native")]
pub struct PyBags {
    offsets: Frozen<u64>,
    tokens: Frozen<u32>,
    terms_of: Py<PyMatrix>,
    tail: usize,
}

impl PyBags {
    fn get(&self) -> Bags<'_> {
        let (offsets, tokens) = (self.offsets.get(), self.tokens.get());
        Bags { offsets, tokens, terms_of: self.terms_of.get().get(), tail: self.tail }
    }
}

#[pymethods]
impl PyBags {
    #[new]
    #[pyo3(signature = (offsets, tokens, terms_of, tail=None))]
    fn new(
        offsets: Array<u64>,
        tokens: Array<u32>,
        terms_of: Py<PyMatrix>,
        tail: Option<usize>,
    ) -> PyResult<Self> {
        let tail = tail.unwrap_or(usize::MAX);
        Ok(Self { offsets: Frozen::new(offsets)?, tokens: Frozen::new(tokens)?, terms_of, tail })
    }

    fn entries<'py>(&self, py: Python<'py>, parts: PartsIn) -> PyResult<Entries<'py>> {
        let parts = parts_in(&parts)?;
        let mut entries = (Vec::new(), Vec::new(), Vec::new());
        run(py, || {
            self.get().for_each(parts, |document, term, count| {
                entries.extend([(document, term, count)]);
                Ok(())
            })
        })?;
        Ok((entries.0.into_pyarray(py), entries.1.into_pyarray(py), entries.2.into_pyarray(py)))
    }

    fn posting_offsets<'py>(&self, py: Python<'py>, parts: PartsIn) -> PyResult<Array<'py, u64>> {
        let parts = parts_in(&parts)?;
        Ok(run(py, || self.get().posting_offsets(parts))?.into_pyarray(py))
    }

    fn invert(
        &self,
        py: Python,
        parts: PartsIn,
        offsets: PyReadonlyArray1<u64>,
        mut documents: PyReadwriteArray1<u32>,
        mut counts: PyReadwriteArray1<f32>,
    ) -> PyResult<()> {
        let (parts, offsets) = (parts_in(&parts)?, offsets.as_slice()?);
        let (documents, counts) = (documents.as_slice_mut()?, counts.as_slice_mut()?);
        run(py, || self.get().invert(parts, offsets, documents, counts))
    }
}
