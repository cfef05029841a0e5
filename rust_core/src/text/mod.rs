//! Text as numbers: tokens, bags of terms, and inverted indexes.

mod bags;
mod best;
mod cache;
mod fold;
mod lookup;
mod overlap;
mod postings;
mod tokens;
mod vocabulary;

pub use bags::{Bags, Entry, Part};
pub use best::Search;
pub use cache::TermCache;
pub use fold::fold;
pub use overlap::overlap;
pub use postings::{Bm25, Postings};
pub use tokens::for_each_token;
pub use vocabulary::Vocabulary;
