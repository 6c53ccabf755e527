//! Start-up and exit.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Engine;
use crate::account::settings;
use crate::clock;
use crate::context::ProjectContext;
use crate::context::consent::Use;
use crate::notices::Level;
use crate::store::{injected, messages};

/// OpenCode also loads plugins for commands that are over at once, and those should cost nothing.
const START_DELAY: Duration = Duration::from_secs(2);
const EXIT_FLUSH: Duration = Duration::from_secs(2);
/// A host that is quit mid-answer delivers the partial reply just after it starts to exit.
const LAST_EVENTS: Duration = Duration::from_millis(300);
/// OpenCode 2.x kills a standalone server about three seconds after its turn.
const LAST_WRITES: Duration = Duration::from_millis(700);
const DAY: i64 = 86_400_000;
/// A chat that is taken up after this long starts with a new snapshot.
const IDLE_CHAT_DAYS: u32 = 90;

pub(super) fn is_on(context: &ProjectContext) -> bool {
    context.allows(Use::Recall).is_ok()
}

async fn prune(context: &ProjectContext) {
    let retention = context.settings.local_retention_days;
    let ago = |days: u32| clock::now() - i64::from(days) * DAY;
    // An open chat keeps what it was given for a day at least.
    let (text, given) = (retention.map(ago), ago(retention.unwrap_or(IDLE_CHAT_DAYS).max(1)));
    let some = move |db: &_| {
        Ok(text.map_or(Ok(false), |time| messages::prune(db, time))? || injected::prune(db, given)?)
    };
    while context.store().write(some).await.unwrap_or(false) {}
}

impl Engine {
    /// Installs the skill, which OpenCode looks for only once. No store work and no network yet.
    pub fn start(self: &Arc<Self>) {
        if let Some(context) = self.loader.load().ok().filter(|context| is_on(context)) {
            settings::install_skill(&context);
        }
        let engine = self.clone();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            sleep(START_DELAY).await;
            if let Some(context) = engine.loader.load().ok().filter(|context| context.store().path().exists())
            {
                engine.awaken(&context);
            }
        }));
    }

    /// Once: sends what earlier runs left, and prunes what has expired.
    pub fn awaken(&self, context: &Arc<ProjectContext>) {
        if !is_on(context) {
            return;
        }
        self.awake.call_once(|| {
            for problem in context.settings.problems().iter().filter(|problem| problem.urgent) {
                let message = format!("In memory's settings, {}. {}", problem.message, problem.fix);
                self.notices().tell(Level::Warning, &message);
            }
            self.indexer.wake();
            let released = self.sender.release();
            let (context, loader) = (context.clone(), self.loader.clone());
            tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
                released.await;
                if context.honcho.is_some()
                    && let Err(error) = context.services.config.ensure_file()
                {
                    context.notices().record(&format!("the config file was not created: {error}"));
                }
                // The 2.x service can stay up for weeks.
                loop {
                    if let Some(context) = loader.load().ok().filter(|context| is_on(context)) {
                        prune(&context).await;
                    }
                    sleep(Duration::from_hours(24)).await;
                }
            }));
        });
    }

    /// Stores what is left of any reply, then sends for a short while. The rest goes at the next start.
    pub async fn dispose(self: Arc<Self>) {
        let began = Instant::now();
        while self.live.is_answering() && began.elapsed() < LAST_EVENTS {
            sleep(Duration::from_millis(10)).await;
        }
        let (chats, store) = (self.live.ids(), &self.loader.services.store);
        let _ = timeout_at(began + EXIT_FLUSH, async {
            for chat in &chats {
                self.turn_ended(chat, "dispose".into()).await;
            }
            drop(self.events.join().await);
            let worth_trying = |context: Arc<ProjectContext>| is_on(&context) && !context.is_unreachable();
            if store.is_written_to() && self.loader.load().is_ok_and(worth_trying) {
                self.sender.flush().await;
            }
        })
        .await;
        self.stop.cancel();
        let _ = timeout(LAST_WRITES, store.close()).await;
    }
}
