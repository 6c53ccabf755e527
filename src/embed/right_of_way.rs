//! Keeps background embedding off the cores while someone waits for a search.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Ample for a query and the search with it.
const CLAIM: Duration = Duration::from_millis(60);
/// Queries that never let up slow the index down, and do not stop it.
const LONGEST_WAIT: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct RightOfWay {
    until: Mutex<Option<Instant>>,
}

impl RightOfWay {
    pub fn claim(&self) {
        *self.until.lock() = Some(Instant::now() + CLAIM);
    }

    /// Blocks while there is a claim.
    pub fn give_way(&self) {
        let began = Instant::now();
        while let Some(wait) = self.wait_at(Instant::now(), began) {
            std::thread::sleep(wait);
        }
    }

    fn wait_at(&self, now: Instant, began: Instant) -> Option<Duration> {
        let until = (*self.until.lock())?.min(began + LONGEST_WAIT);
        (now < until).then(|| until - now)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn background_work_waits_out_a_claim_but_not_for_ever() {
        let (queries, now) = (RightOfWay::default(), Instant::now());
        assert_eq!(queries.wait_at(now, now), None);
        queries.claim();
        assert!(queries.wait_at(now, now).is_some_and(|wait| wait >= CLAIM));
        let after = Instant::now() + CLAIM;
        assert_eq!(queries.wait_at(after, after), None);
        assert_eq!(queries.wait_at(now, now.checked_sub(LONGEST_WAIT).unwrap()), None);
    }
}
