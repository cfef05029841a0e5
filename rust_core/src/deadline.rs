use std::time::{Duration, Instant};

use crate::{Error, Result};

/// Threads cannot be interrupted from outside, so long loops ask this whether to go on.
#[derive(Debug, Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub const NEVER: Self = Self(None);

    pub fn after(seconds: f64) -> Self {
        let wait = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
        Self(wait.and_then(|wait| Instant::now().checked_add(wait)))
    }

    pub fn check(self) -> Result<()> {
        match self.0 {
            Some(end) if Instant::now() >= end => Err(Error::DeadlineExceeded),
            _ => Ok(()),
        }
    }
}
