use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Threads cannot be interrupted from outside, so long loops ask this whether to go on.
#[derive(Debug, Clone, Copy)]
pub struct Deadline(Option<Instant>, Option<&'static AtomicBool>);

impl Deadline {
    pub const NEVER: Self = Self(None, None);

    pub fn after(seconds: f64) -> Self {
        let wait = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        Self(wait.and_then(|wait| Instant::now().checked_add(wait)), None)
    }

    /// The same deadline, which is also over once the flag is set.
    #[must_use]
    pub fn or_when(self, expired: &'static AtomicBool) -> Self {
        Self(self.0, Some(expired))
    }

    pub fn check(self) -> Result<()> {
        if self.1.is_some_and(|expired| expired.load(Ordering::Relaxed)) {
            return Err(Error::DeadlineExceeded);
        }
        match self.0 {
            Some(end) if Instant::now() >= end => Err(Error::DeadlineExceeded),
            _ => Ok(()),
        }
    }
}
