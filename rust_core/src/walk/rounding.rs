//! Samples without a random seed, so that a query always has the same answer.

use crate::Row;
use crate::memory::prefetch;

/// A sequence of these steps never repeats, and covers 0 to 1 evenly.
const GOLDEN_STEP: f64 = 0.618_033_988_749_895;

#[derive(Default)]
pub struct Rounding {
    credit: f32,
    phase: f64,
}

impl Rounding {
    /// Callers take turns to be rounded up, so nothing is lost on average.
    #[inline]
    pub fn whole(&mut self, count: f32) -> usize {
        self.credit += count;
        let whole = self.credit as u32;
        self.credit -= whole as f32;
        whole as usize
    }

    /// Evenly spaced columns, which start to load but are not yet read.
    #[inline]
    pub fn choose<'a>(&mut self, row: Row<'a>, count: usize) -> impl Iterator<Item = &'a u32> {
        self.phase += GOLDEN_STEP;
        self.phase -= f64::from(self.phase as u32);
        let (phase, stride) = (self.phase, row.len() as f64 / count as f64);
        (0..count)
            .filter_map(move |turn| row.get(((turn as f64 + phase) * stride) as usize))
            .inspect(|&column| prefetch(std::slice::from_ref(column), 0))
    }
}
