//! Gives each distinct word a number.
//!
//! A large vocabulary does not fit the cache, so words are queued and then looked up together.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;

use crate::memory::{prefetch, table};

/// A word of up to this many bytes is its own key, whose last byte is one more than its length.
const SHORT: usize = 19;
/// How many words before its turn a word's slot starts to load.
const AHEAD: usize = 16;

type Key = [u8; SHORT + 1];
const EMPTY: Key = [0; SHORT + 1];

#[derive(Default)]
pub struct Vocabulary {
    /// The short words, by open addressing. At most half of the slots are used.
    slots: Vec<(Key, u32)>,
    short_count: usize,
    hasher: RandomState,
    long: HashMap<Box<str>, u32>,
    /// A short word and its hash, or `EMPTY` and a long word's number.
    queue: Vec<(Key, u32)>,
    offsets: Vec<u64>,
    bytes: Vec<u8>,
}

impl Vocabulary {
    /// Queue a word for `take_numbers`.
    pub fn push(&mut self, word: &str) {
        let mut key = EMPTY;
        let value = if word.len() <= SHORT {
            key[..word.len()].copy_from_slice(word.as_bytes());
            key[SHORT] = word.len() as u8 + 1;
            self.hash(key)
        } else if let Some(&number) = self.long.get(word) {
            number
        } else {
            let number = self.add(word.as_bytes());
            *self.long.entry(word.into()).or_insert(number)
        };
        if self.queue.len() < AHEAD {
            self.expect(value);
        }
        self.queue.push((key, value));
    }

    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// The number of each queued word. New words get unused numbers, which leave no gaps.
    pub fn take_numbers(&mut self) -> Vec<u32> {
        let mut queue = std::mem::take(&mut self.queue);
        let numbers = (0..queue.len()).map(|place| {
            queue.get(place + AHEAD).inspect(|later| self.expect(later.1));
            match queue[place] {
                (EMPTY, number) => number,
                (key, hash) => self.number(key, hash),
            }
        });
        let numbers = numbers.collect();
        queue.clear();
        self.queue = queue;
        numbers
    }

    /// The words by number, as the offsets and bytes of a string column.
    pub fn into_words(mut self) -> (Vec<u64>, Vec<u8>) {
        self.offsets.push(self.bytes.len() as u64);
        (self.offsets, self.bytes)
    }

    fn expect(&self, hash: u32) {
        prefetch(&self.slots, hash as usize & self.slots.len().wrapping_sub(1));
    }

    fn hash(&self, key: Key) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    fn number(&mut self, key: Key, hash: u32) -> u32 {
        if 2 * self.short_count >= self.slots.len() {
            self.grow();
        }
        let place = self.place_of(key, hash);
        if self.slots[place].0 == EMPTY {
            self.slots[place] = (key, self.add(&key[..usize::from(key[SHORT]) - 1]));
            self.short_count += 1;
        }
        self.slots[place].1
    }

    /// The key's slot, or the empty one where it belongs.
    fn place_of(&self, key: Key, hash: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut place = hash as usize & mask;
        while self.slots[place].0 != key && self.slots[place].0 != EMPTY {
            place = (place + 1) & mask;
        }
        place
    }

    fn grow(&mut self) {
        let larger = table((EMPTY, 0), (2 * self.slots.len()).max(1024));
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.0 != EMPTY {
                let place = self.place_of(slot.0, self.hash(slot.0));
                self.slots[place] = slot;
            }
        }
    }

    fn add(&mut self, word: &[u8]) -> u32 {
        self.offsets.push(self.bytes.len() as u64);
        self.bytes.extend(word);
        self.offsets.len() as u32 - 1
    }
}
