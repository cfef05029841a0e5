use citewalk_core::strings::{Strings, digest};
use citewalk_core::text::{Vocabulary, fold, for_each_token};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::border::{Array, run};

type Column<'py> = (PyReadonlyArray1<'py, u64>, PyReadonlyArray1<'py, u8>);
type Headings<'py> = (Array<'py, i64>, Array<'py, u32>, Array<'py, u64>);

fn column_in<'a>(column: &'a Column) -> PyResult<Strings<'a>> {
    Ok(Strings { offsets: column.0.as_slice()?, bytes: column.1.as_slice()? })
}

#[pyclass(name = "Vocabulary", module = "citewalk._native")]
pub struct PyVocabulary(Vocabulary);

#[pymethods]
impl PyVocabulary {
    #[new]
    fn new() -> Self {
        Self(Vocabulary::default())
    }

    fn number<'py>(&mut self, py: Python<'py>, words: Column) -> PyResult<Array<'py, u32>> {
        let words = column_in(&words)?;
        let numbers = run(py, || {
            words.iter().try_for_each(|word| word.map(|word| self.0.push(word)))?;
            Ok(self.0.take_numbers())
        })?;
        Ok(numbers.into_pyarray(py))
    }

    fn encode<'py>(
        &mut self,
        py: Python<'py>,
        texts: Column,
    ) -> PyResult<(Array<'py, i64>, Array<'py, u32>)> {
        let texts = column_in(&texts)?;
        let (lengths, tokens) = run(py, || {
            let (mut lengths, mut tokens) = (Vec::new(), Vec::new());
            for text in texts.iter() {
                for_each_token(text?, |token| self.0.push(token));
                lengths.push(self.0.queued() as i64);
                tokens.extend(self.0.take_numbers());
            }
            Ok((lengths, tokens))
        })?;
        Ok((lengths.into_pyarray(py), tokens.into_pyarray(py)))
    }

    fn encode_headings<'py>(
        &mut self,
        py: Python<'py>,
        titles: Column,
        credits: Column,
    ) -> PyResult<Headings<'py>> {
        let (titles, credits) = (column_in(&titles)?, column_in(&credits)?);
        let (mut lengths, mut tokens, mut digests) = (Vec::new(), Vec::new(), Vec::new());
        run(py, || {
            let mut letters = Vec::new();
            for (title, credit) in titles.iter().zip(credits.iter()) {
                let (title, credit) = (fold(title?), fold(credit?));
                letters.clear();
                for word in title.split_ascii_whitespace() {
                    letters.extend(word.as_bytes());
                    self.0.push(word);
                }
                digests.push(digest(&letters));
                let names = credit.split_ascii_whitespace().filter(|word| word.len() > 1);
                names.for_each(|word| self.0.push(word));
                let mut own = self.0.take_numbers();
                own.sort_unstable();
                own.dedup();
                lengths.push(own.len() as i64);
                tokens.append(&mut own);
            }
            Ok(())
        })?;
        Ok((lengths.into_pyarray(py), tokens.into_pyarray(py), digests.into_pyarray(py)))
    }

    fn take_words<'py>(&mut self, py: Python<'py>) -> (Array<'py, u64>, Array<'py, u8>) {
        let (offsets, bytes) = std::mem::take(&mut self.0).into_words();
        (offsets.into_pyarray(py), bytes.into_pyarray(py))
    }
}
