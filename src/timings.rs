//! The waits that delivery and recovery are built on.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Timings {
    /// The longest that a background request may take.
    pub request: Duration,
    /// Honcho commits a write within this long of its connection ending, or never.
    /// Delivering exactly once rests on this, and on nothing else about timing.
    pub settle: Duration,
    pub first_retry: Duration,
    pub last_retry: Duration,
}

impl Timings {
    /// The real waits at a `scale` of 1. Fault simulations shrink them all alike.
    pub fn scaled(scale: f64) -> Self {
        let seconds = |seconds: f64| Duration::from_secs_f64(seconds * scale);
        Self {
            request: seconds(60.0),
            settle: seconds(15.0),
            first_retry: seconds(1.0),
            last_retry: seconds(60.0),
        }
    }

    /// Doubles with each failure. The jitter keeps several processes from retrying in step.
    pub fn backoff(&self, failures: u32) -> Duration {
        let doubled = self.first_retry.saturating_mul(1 << failures.saturating_sub(1).min(16));
        doubled.min(self.last_retry).mul_f64(0.5 + fastrand::f64() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backoff_grows_to_its_cap() {
        let timings = Timings::scaled(1.0);
        for (failures, most) in [(1, 1), (2, 2), (4, 8), (7, 60), (u32::MAX, 60)] {
            let (wait, most) = (timings.backoff(failures), Duration::from_secs(most));
            assert!(most / 2 <= wait && wait <= most, "{failures}: {wait:?}");
        }
    }
}
