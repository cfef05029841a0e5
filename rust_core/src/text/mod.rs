//! Text as numbers: tokens, bags of terms, and inverted indexes.

mod bags;
mod fold;
mod overlap;
mod postings;
mod tokens;
mod vocabulary;

pub use bags::{Bags, Part};
pub use fold::fold;
pub use overlap::overlap;
pub use postings::Postings;
pub use tokens::for_each_token;
pub use vocabulary::Vocabulary;
