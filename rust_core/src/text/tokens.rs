//! The one tokeniser, for corpora and queries alike.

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
    let in_token = |c: char| {
        c.is_alphanumeric() || JOINERS.contains(&c) || (!c.is_ascii() && is_combining_mark(c))
    };
    let mut offer = |part: &str| {
        let token = part.trim_matches(JOINERS);
        if (1..=LONGEST_TOKEN_BYTES).contains(&token.len()) {
            visit(token);
        }
    };
    for run in plain.split(|c| !in_token(c)) {
        // Setting up the search for two dashes costs more than the rest of a token.
        if run.bytes().any(|byte| byte == b'-') {
            run.split("--").for_each(&mut offer);
        } else {
            offer(run);
        }
    }
}
