//! The one tokeniser, for corpora and queries alike.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer runs are sequences, hashes or text that lost its spaces.
const LONGEST_TOKEN_BYTES: usize = 60;
const JOINERS: [char; 3] = ['-', '_', '\''];

/// Runs of letters and digits in lower case, with single dashes, underscores and apostrophes
/// inside them. Ligatures and typographic dashes and quotes are made plain first.
pub fn for_each_token(text: &str, mut visit: impl FnMut(&str)) {
    let plain = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        let simplify = |letter| match letter {
            '\u{2019}' => '\'',
            '\u{2010}' => '-',
            _ => letter,
        };
        text.nfkc().flat_map(char::to_lowercase).map(simplify).collect()
    };
    let in_token = |c: char| c.is_alphanumeric() || JOINERS.contains(&c) || is_combining_mark(c);
    for run in plain.split(|c| !in_token(c)).flat_map(|run| run.split("--")) {
        let token = run.trim_matches(JOINERS);
        if (1..=LONGEST_TOKEN_BYTES).contains(&token.len()) {
            visit(token);
        }
    }
}

/// Numbers tokens in order of first appearance.
#[derive(Default)]
pub struct Vocabulary {
    numbers: HashMap<Box<str>, u32>,
}

impl Vocabulary {
    pub fn number(&mut self, token: &str) -> u32 {
        if let Some(&number) = self.numbers.get(token) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(token.into(), number);
        number
    }

    pub fn words(&self) -> Vec<&str> {
        let mut words = vec![""; self.numbers.len()];
        for (word, &number) in &self.numbers {
            words[number as usize] = word;
        }
        words
    }
}
