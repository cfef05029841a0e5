//! Numbers words in order of first appearance.

use foldhash::HashMap;

/// A word of up to this many bytes is its own key, which saves a wait for memory.
const SHORT: usize = 11;

#[derive(Default)]
pub struct Vocabulary {
    short: HashMap<[u8; SHORT + 1], u32>,
    long: HashMap<Box<str>, u32>,
    offsets: Vec<u64>,
    bytes: Vec<u8>,
}

impl Vocabulary {
    pub fn number(&mut self, word: &str) -> u32 {
        let next = self.offsets.len() as u32;
        let number = if word.len() <= SHORT {
            let mut key = [0; SHORT + 1];
            key[..word.len()].copy_from_slice(word.as_bytes());
            key[SHORT] = word.len() as u8;
            *self.short.entry(key).or_insert(next)
        } else if let Some(&number) = self.long.get(word) {
            number
        } else {
            *self.long.entry(word.into()).or_insert(next)
        };
        if number == next {
            self.offsets.push(self.bytes.len() as u64);
            self.bytes.extend(word.as_bytes());
        }
        number
    }

    /// The words by number, as the offsets and bytes of a string column.
    pub fn into_words(mut self) -> (Vec<u64>, Vec<u8>) {
        self.offsets.push(self.bytes.len() as u64);
        (self.offsets, self.bytes)
    }
}
