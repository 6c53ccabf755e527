//! A turn's wait for Honcho, which ends at the deadline.

use std::sync::Arc;

use futures_util::future::{OptionFuture, join};
use tokio::time::{Instant, timeout_at};

use super::probe::Probe;
use super::query::Query;
use super::remote;
use crate::context::{Channel, ContextLoader, ProjectContext};
use crate::fact::MemoryItem;
use crate::honcho::HonchoError;
use crate::identity::Id;
use crate::redact::Redacted;
use tokio_util::sync::CancellationToken;

/// Honcho's part of a turn. Each is `None` if it was not asked for or did not come in time.
#[derive(Default)]
pub struct Fetched {
    pub profile: Option<Vec<MemoryItem>>,
    pub relevant: Option<Vec<MemoryItem>>,
}

pub struct Fetcher {
    probe: Arc<Probe>,
    stop: CancellationToken,
}

impl Fetcher {
    pub fn new(loader: Arc<ContextLoader>, stop: CancellationToken) -> Self {
        Self { probe: Arc::new(Probe::new(loader, stop.clone())), stop }
    }

    /// All of a turn's reads go out side by side. After a failure none does until the probe succeeds.
    pub async fn fetch(
        &self,
        context: &Arc<ProjectContext>,
        session: &Id,
        profile: bool,
        asked: Option<(&Redacted, &Query)>,
        deadline: Instant,
    ) -> Fetched {
        let Some(honcho) = context.honcho.as_ref().filter(|_| profile || asked.is_some()) else {
            return Fetched::default();
        };
        if context.is_down(Channel::Recall) {
            self.probe.start(session.clone());
            return Fetched::default();
        }
        // The profile is fetched apart from the turn, so that a late one still reaches the cache.
        let profile = profile.then(|| {
            let (context, honcho, session) = (context.clone(), honcho.clone(), session.clone());
            let read = async move { remote::profile(&context, &honcho, &session).await };
            let read = tokio::spawn(self.stop.clone().run_until_cancelled_owned(read));
            within(deadline, async { read.await.ok().flatten().unwrap_or(Err(HonchoError::Interrupted)) })
        });
        let relevant = asked.map(|(prompt, query)| {
            within(deadline, remote::relevant(context, honcho, session, prompt, query))
        });
        let (profile, relevant) = join(OptionFuture::from(profile), OptionFuture::from(relevant)).await;
        let errors = [&profile, &relevant].into_iter().flatten().filter_map(|outcome| outcome.as_ref().err());
        match errors.min_by_key(|error| error.is_about_request()) {
            // Honcho is well, and the next prompt is another request.
            Some(error) if error.is_about_request() => {
                context.notices().record(&format!("one prompt went without Honcho's recall: {error}"));
            }
            Some(error) => {
                context.report_failure(Channel::Recall, error);
                self.probe.start(session.clone());
            }
            None => context.report_success(Channel::Recall),
        }
        Fetched { profile: profile.and_then(Result::ok), relevant: relevant.and_then(Result::ok) }
    }
}

async fn within<T>(
    deadline: Instant,
    read: impl Future<Output = Result<T, HonchoError>>,
) -> Result<T, HonchoError> {
    timeout_at(deadline, read).await.unwrap_or(Err(HonchoError::Timeout))
}
