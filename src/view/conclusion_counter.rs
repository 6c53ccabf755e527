//! The number of conclusions in the footer. Honcho is asked at the start, after a change, and while
//! it is in trouble; never while all is idle and well.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::context::ProjectContext;
use crate::honcho::{Honcho, HonchoError, or_empty};
use crate::redact::Redacted;

pub type Count = Result<usize, HonchoError>;

/// What the store says of the connection.
#[derive(Clone, Copy)]
pub struct Signs {
    /// A turn has ended, or a command has run.
    pub changed: bool,
    pub is_sending: bool,
    pub in_trouble: bool,
}

#[derive(Default)]
struct State {
    /// Of the settings that the count is for.
    revision: u64,
    count: Option<Count>,
    is_counting: bool,
    is_due: bool,
    /// The last count may have missed what was still on its way.
    was_sending: bool,
    retries: u32,
    retry_at: Option<Instant>,
}

impl State {
    /// Says whether to count now.
    fn begin(&mut self, revision: u64, signs: Signs, now: Instant) -> bool {
        if self.revision != revision {
            *self = Self { revision, is_due: true, ..Self::default() };
        }
        let is_unwell = signs.in_trouble || matches!(self.count, Some(Err(_)));
        if !is_unwell {
            self.retries = 0;
        }
        self.is_due |= signs.changed
            || (self.was_sending && !signs.is_sending)
            || (is_unwell && !self.is_counting && self.retry_at.is_none_or(|time| time <= now));
        let begins = self.is_due && !self.is_counting;
        if begins {
            (self.is_counting, self.is_due, self.was_sending) = (true, false, signs.is_sending);
        }
        begins
    }
}

#[derive(Default)]
pub struct ConclusionCounter(Arc<Mutex<State>>);

impl ConclusionCounter {
    /// The last count, and whether a newer one is on its way. It never waits.
    pub fn read(
        &self,
        context: &Arc<ProjectContext>,
        honcho: &Honcho,
        signs: Signs,
    ) -> (Option<Count>, bool) {
        let mut state = self.0.lock();
        if state.begin(context.revision, signs, Instant::now()) {
            let (shared, context) = (self.0.clone(), context.clone());
            let honcho = honcho.within(context.services.timings.request / 6);
            tokio::spawn(async move {
                let count = fetch(&context, &honcho).await;
                if count.is_ok() && signs.in_trouble && !signs.is_sending {
                    clear_stale_trouble(&context, &honcho).await;
                }
                let mut state = shared.lock();
                if state.revision == context.revision {
                    state.retries += 1;
                    let asked = count.as_ref().err().and_then(HonchoError::retry_after);
                    state.retry_at = Some(
                        Instant::now() + asked.unwrap_or(context.services.timings.backoff(state.retries)),
                    );
                    (state.count, state.is_counting) = (Some(count), false);
                }
            });
        }
        (state.count.clone(), state.is_counting)
    }
}

pub async fn fetch(context: &ProjectContext, honcho: &Honcho) -> Count {
    or_empty(honcho.newest_conclusions(context.about_user(), 1).await.map(|page| page.total))
}

/// The process that met the trouble may have ended since, and then nobody else would say that it is over.
async fn clear_stale_trouble(context: &ProjectContext, honcho: &Honcho) {
    let (honcho, query) = (honcho.within(context.settings.recall_timeout), Redacted::literal("preferences"));
    if or_empty(honcho.query_conclusions(context.about_user(), &query, 1, 1.0).await).is_ok() {
        let destination = context.destination.clone();
        let _ = context.store().write(move |db| destination.set_trouble(db, None)).await;
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const IDLE: Signs = Signs { changed: false, is_sending: false, in_trouble: false };

    fn counted(count: Count, retry_at: Instant) -> State {
        State { revision: 1, count: Some(count), retry_at: Some(retry_at), ..State::default() }
    }

    #[test]
    fn an_idle_and_healthy_footer_asks_once() {
        let now = Instant::now();
        assert!(State::default().begin(1, IDLE, now));
        assert!(!counted(Ok(3), now).begin(1, IDLE, now + Duration::from_hours(24)));
    }

    #[test]
    fn a_change_is_counted_again_once_it_has_been_sent() {
        let now = Instant::now();
        let (mut state, sending) = (counted(Ok(3), now), Signs { is_sending: true, ..IDLE });
        assert!(state.begin(1, Signs { changed: true, ..sending }, now));
        assert!(!state.begin(1, IDLE, now), "one count at a time");
        state.is_counting = false;
        assert!(state.begin(1, IDLE, now));
        state.is_counting = false;
        assert!(!state.begin(1, IDLE, now));
    }

    #[test]
    fn a_failure_is_retried_after_its_wait_or_under_new_settings() {
        let (now, later) = (Instant::now(), Instant::now() + Duration::from_secs(5));
        let failed = || counted(Err(HonchoError::Timeout), later);
        assert!(!failed().begin(1, IDLE, now));
        assert!(failed().begin(1, IDLE, later));
        assert!(failed().begin(2, IDLE, now));
    }
}
