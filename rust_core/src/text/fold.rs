//! One spelling for a title or a name, however it was typeset.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi",
    "chi", "psi", "omega",
];
const LONGEST_TAG: usize = 200;

/// Lower-case words with single spaces between them, without TeX, HTML or accents. Letters and
/// digits are separate words, so that `AdS_5`, `AdS5` and `AdS₅` agree.
pub fn fold(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        let letters = text.nfkd().filter(|&letter| !is_combining_mark(letter));
        letters.flat_map(char::to_lowercase).collect()
    };
    let mut words = Words { text: String::with_capacity(text.len()), open: None };
    let mut rest = lower.as_str();
    while let Some(letter) = rest.chars().next() {
        if letter.is_ascii_lowercase() {
            let (run, after) = leading_letters(rest);
            words.push(letter);
            words.text.push_str(&run[1..]);
            rest = after;
            continue;
        }
        rest = &rest[letter.len_utf8()..];
        match letter {
            '\\' => rest = command(rest, &mut words),
            '<' => match after_tag(rest) {
                Some(after) => rest = after,
                None => words.end(),
            },
            '&' => rest = entity(rest, &mut words),
            '+' if rest.starts_with('+') => words.whole("plus"),
            '{' | '}' | '\'' | '\u{2019}' | '\u{ad}' => {}
            _ => words.letter(letter),
        }
    }
    words.text
}

struct Words {
    text: String,
    /// Whether the word being written is a number.
    open: Option<bool>,
}

impl Words {
    fn end(&mut self) {
        self.open = None;
    }

    fn push(&mut self, letter: char) {
        if self.open != Some(letter.is_numeric()) && !self.text.is_empty() {
            self.text.push(' ');
        }
        self.open = Some(letter.is_numeric());
        self.text.push(letter);
    }

    fn extend(&mut self, letters: &str) {
        letters.chars().for_each(|letter| self.push(letter));
    }

    fn whole(&mut self, word: &str) {
        self.end();
        self.extend(word);
        self.end();
    }

    fn letter(&mut self, letter: char) {
        match letter {
            'a'..='z' | '0'..='9' => self.push(letter),
            'ß' => self.extend("ss"),
            'æ' => self.extend("ae"),
            'œ' => self.extend("oe"),
            'ø' => self.push('o'),
            'ł' => self.push('l'),
            'đ' | 'ð' => self.push('d'),
            'ı' => self.push('i'),
            '×' => self.whole("x"),
            '∞' => self.whole("infty"),
            'α'..='ω' => self.whole(GREEK[letter as usize - 'α' as usize]),
            // Chinese and Japanese put no spaces between words.
            '\u{3040}'..='\u{9fff}' => self.whole(letter.encode_utf8(&mut [0; 4])),
            _ if letter.is_alphanumeric() => self.push(letter),
            _ => self.end(),
        }
    }
}

fn leading_letters(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !byte.is_ascii_lowercase()).unwrap_or(text.len()))
}

/// Reads what follows a backslash.
fn command<'a>(text: &'a str, words: &mut Words) -> &'a str {
    let (name, rest) = leading_letters(text);
    let sets_type = ["text", "math", "bold"].iter().any(|start| name.starts_with(start));
    match name {
        "" if rest.starts_with(['\'', '"', '`', '^', '~', '=', '.', '-', '/']) => {
            return &rest[1..];
        }
        "" => return rest,
        "b" | "c" | "d" | "h" | "k" | "r" | "t" | "u" | "v" => {}
        "i" | "j" | "l" | "o" | "ae" | "oe" | "ss" => words.extend(name),
        "aa" => words.push('a'),
        "textendash" | "textemdash" | "ldots" | "dots" | "cdot" | "quad" => words.end(),
        "textbackslash" | "textasciicircum" | "textasciitilde" | "textless" | "textgreater" => {
            words.end();
        }
        "times" | "texttimes" => words.whole("x"),
        "rm" | "bf" | "it" | "sl" | "sf" | "sc" | "tt" | "em" | "emph" | "cal" | "bbb" | "bm"
        | "frak" | "mbox" | "hbox" | "ensuremath" | "operatorname" | "left" | "right" | "hat"
        | "widehat" | "bar" | "overline" | "tilde" | "widetilde" | "vec" | "enquote" => {}
        _ => {
            let bare = name.strip_prefix("var").or(name.strip_prefix("text")).unwrap_or(name);
            if GREEK.contains(&bare) || !sets_type {
                words.whole(bare);
            }
        }
    }
    // `Stra\ss e` is one word, but people also type `Gau\ss and`, which comparing ignores.
    if name.len() <= 2 && words.open.is_some() && !["rm", "bf", "it", "em"].contains(&name) {
        return rest.trim_start_matches(' ');
    }
    rest
}

fn after_tag(text: &str) -> Option<&str> {
    let (name, rest) = leading_letters(text.strip_prefix('/').unwrap_or(text));
    let known = [
        "i", "b", "u", "em", "strong", "sub", "sup", "sc", "scp", "span", "italic", "bold", "tt",
        "mml", "jats", "inline", "tex", "formula", "math", "inf",
    ];
    let end = rest.bytes().take(LONGEST_TAG).position(|byte| byte == b'>')?;
    let well_formed = end == 0 || rest.starts_with([':', '-']) || rest[..end].contains("=\"");
    (known.contains(&name) && well_formed).then(|| &rest[end + 1..])
}

/// Reads what follows an ampersand.
fn entity<'a>(text: &'a str, words: &mut Words) -> &'a str {
    let end = text.bytes().take(9).position(|byte| byte == b';');
    let Some((name, rest)) = end.map(|end| (&text[..end], &text[end + 1..])) else {
        words.whole("and");
        return text;
    };
    let code = match name.strip_prefix("#x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => name.strip_prefix('#').and_then(|digits| digits.parse().ok()),
    };
    let accents = ["acute", "grave", "uml", "circ", "tilde", "cedil", "ring", "slash"];
    if let Some(letter) = code.and_then(char::from_u32) {
        let letters = letter.nfkd().filter(|&it| !is_combining_mark(it) && it != '\'');
        letters.flat_map(char::to_lowercase).for_each(|letter| words.letter(letter));
    } else if name.get(1..).is_some_and(|accent| accents.contains(&accent)) {
        name[..1].chars().for_each(|letter| words.letter(letter));
    } else if GREEK.contains(&name) {
        words.whole(name);
    } else if name == "amp" {
        words.whole("and");
    } else if name.contains(' ') {
        words.whole("and");
        return text;
    } else {
        words.end();
    }
    rest
}
