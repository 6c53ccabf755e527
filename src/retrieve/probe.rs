//! Finds out in the background when Honcho can be waited for again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::join;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::query::Query;
use super::remote;
use crate::config::PerTurn;
use crate::context::consent::Use;
use crate::context::{Channel, ContextLoader};
use crate::honcho::HonchoError;
use crate::identity::Id;
use crate::redact::Redacted;

pub struct Probe {
    loader: Arc<ContextLoader>,
    stop: CancellationToken,
    running: AtomicBool,
    nudge: Notify,
}

impl Probe {
    pub fn new(loader: Arc<ContextLoader>, stop: CancellationToken) -> Self {
        Self { loader, stop, running: AtomicBool::new(false), nudge: Notify::new() }
    }

    /// Starts probing. If it has started, a prompt that had to go without is a reason to try now.
    pub fn start(self: &Arc<Self>, session: Id) {
        if self.running.swap(true, Ordering::Relaxed) {
            return self.nudge.notify_one();
        }
        let probe = self.clone();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            probe.run(&session).await;
            probe.running.store(false, Ordering::Relaxed);
        }));
    }

    /// It makes a turn's kinds of request under a turn's own deadline, so that recovery seldom flaps.
    async fn run(&self, session: &Id) {
        let services = &self.loader.services;
        let mut retry_after = None;
        // Honcho's model costs money, so an idle OpenCode does not keep asking it.
        let mut is_paid = false;
        for failures in 1.. {
            if let Some(wait) = retry_after {
                sleep(wait).await;
            } else {
                tokio::select! {
                    () = sleep(services.timings.backoff(failures)), if failures < 3 || !is_paid => {}
                    () = services.health.recovered.notified() => {}
                    () = self.nudge.notified() => {}
                }
            }
            let Ok(context) = self.loader.load() else { return };
            if context.allows(Use::Recall).is_err() {
                return;
            }
            let Some(honcho) = &context.honcho else { return context.report_idle(Channel::Recall) };
            is_paid = context.settings.per_turn == PerTurn::Chat;
            let deadline = context.settings.recall_timeout;
            // A slow server's profile is still worth caching.
            let (honcho, began) = (honcho.within(deadline * 2), Instant::now());
            let prompt = Redacted::literal("preferences");
            let reads = join(remote::profile(&context, &honcho, session), async {
                remote::relevant(&context, &honcho.within(deadline), session, &prompt, &Query::new(&prompt))
                    .await
            });
            let (profile, relevant) = reads.await;
            retry_after = match profile.and(relevant) {
                Ok(_) if began.elapsed() <= deadline => return context.report_success(Channel::Recall),
                outcome => outcome.as_ref().err().and_then(HonchoError::retry_after),
            };
        }
    }
}
