//! Text as numbers: tokens, bags of terms, and inverted indexes.

mod bags;
mod fold;
mod overlap;
mod postings;
mod tokens;

pub use bags::{Bags, Part};
pub use fold::fold;
pub use overlap::overlap;
pub use postings::Postings;
pub use tokens::{Vocabulary, for_each_token};
