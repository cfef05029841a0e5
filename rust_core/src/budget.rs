use std::sync::atomic::{AtomicBool, Ordering};

/// A bound on the entries that each step of a query reads, which remembers if it was reached.
#[derive(Debug)]
pub struct Budget {
    pub entries: usize,
    reached: AtomicBool,
}

impl Budget {
    pub fn new(entries: usize) -> Self {
        Self { entries, reached: AtomicBool::new(false) }
    }

    pub fn mark_reached(&self) {
        self.reached.store(true, Ordering::Relaxed);
    }

    pub fn was_reached(&self) -> bool {
        self.reached.load(Ordering::Relaxed)
    }
}
