//! Start-up and exit.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::Engine;
use crate::clock;
use crate::memory::settings;
use crate::notices::Level;
use crate::scope::Scope;
use crate::scope::consent::{self, Use};
use crate::store::{facts, messages};

/// OpenCode also loads plugins for commands that are over at once, and those should cost nothing.
const START_DELAY: Duration = Duration::from_secs(2);
const EXIT_FLUSH: Duration = Duration::from_secs(2);
/// A host that is quit mid-answer delivers the partial reply just after it starts to exit.
const LAST_EVENTS: Duration = Duration::from_millis(300);
/// OpenCode 2.x kills a standalone server about three seconds after its turn.
const LAST_WRITES: Duration = Duration::from_millis(700);
const DAY: i64 = 86_400_000;

pub(super) fn is_on(scope: &Scope) -> bool {
    consent::in_project(&scope.settings, &scope.project, Use::Recall).is_ok()
}

/// An open chat keeps what it was given for a day at least.
async fn prune(scope: &Scope) {
    let time = clock::now() - i64::from(scope.settings.local_retention_days) * DAY;
    let some =
        move |db: &_| Ok(messages::prune(db, time)? || facts::prune_given(db, time.min(clock::now() - DAY))?);
    while scope.store().write(some).await.unwrap_or(false) {}
}

impl Engine {
    /// Installs the skill, which OpenCode looks for only once. No store work and no network yet.
    pub fn start(self: &Arc<Self>) {
        if let Some(scope) = self.resolver.resolve().ok().filter(|scope| is_on(scope)) {
            settings::install_skill(&scope);
        }
        let engine = self.clone();
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            sleep(START_DELAY).await;
            if let Some(scope) = engine.resolver.resolve().ok().filter(|scope| scope.store().path().exists())
            {
                engine.awaken(&scope);
            }
        }));
    }

    /// Once: sends what earlier runs left, and prunes what has expired.
    pub(super) fn awaken(&self, scope: &Arc<Scope>) {
        if !is_on(scope) {
            return;
        }
        self.awake.call_once(|| {
            for problem in scope.settings.problems().iter().filter(|problem| problem.urgent) {
                let message = format!("In memory's settings, {}. {}", problem.message, problem.fix);
                self.notices().tell(Level::Warning, &message);
            }
            let released = self.sender.release();
            let (scope, resolver) = (scope.clone(), self.resolver.clone());
            tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
                released.await;
                if scope.honcho.is_some()
                    && let Err(error) = scope.services.config.ensure_file()
                {
                    scope.notices().record(&format!("the config file was not created: {error}"));
                }
                // The 2.x service can stay up for weeks.
                loop {
                    if let Some(scope) = resolver.resolve().ok().filter(|scope| is_on(scope)) {
                        prune(&scope).await;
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
        let (chats, store) = (self.live.ids(), &self.resolver.services.store);
        let _ = timeout_at(began + EXIT_FLUSH, async {
            for chat in &chats {
                self.turn_ended(chat, "dispose".into()).await;
            }
            drop(self.order.join().await);
            let worth_trying = |scope: Arc<Scope>| is_on(&scope) && !scope.is_unreachable();
            if store.is_written_to() && self.resolver.resolve().is_ok_and(worth_trying) {
                self.sender.flush().await;
            }
        })
        .await;
        self.stop.cancel();
        let _ = timeout(LAST_WRITES, store.close()).await;
    }
}
