//! Text as numbers: tokens, bags of terms, and inverted indexes.

mod bags;
mod postings;
mod tokens;

pub use bags::{Bags, Part};
pub use postings::Postings;
pub use tokens::{Vocabulary, for_each_token};
