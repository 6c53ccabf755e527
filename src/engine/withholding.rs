//! Keeps forgotten facts out of the history that the host sends to the model. It needs no settings, so
//! it works while memory is off or paused, and it creates no store.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use rusqlite::Connection;
use tokio::time::{Instant, timeout};

use super::Engine;
use super::hooks::READ_WAIT;
use crate::forget::Screen;
use crate::notices::Topic;
use crate::store::forgotten;
use crate::threads::scanning;

const UNCHECKED: &str = "The local store cannot be read, so the agent's earlier replies are kept from the model \
    in case they hold a forgotten fact. `opencode-honcho doctor` says what is wrong.";

impl Engine {
    /// False only if it is certain that nothing has been forgotten.
    pub(super) async fn must_withhold(&self) -> bool {
        let store = &self.loader.services.store;
        self.store_is_silent.store(false, Ordering::Relaxed);
        if !store.path().exists() {
            return false;
        }
        match self.read_store(forgotten::exists).await {
            Some(exists) => exists,
            // A store of another format, or in the middle of an upgrade, still answers this.
            None => store.peek(forgotten::exists).await.unwrap_or(true),
        }
    }

    /// `texts` without what has been forgotten. `None` if they could not be checked, and so may not be shown.
    pub async fn withhold(self: Arc<Self>, texts: Vec<String>) -> Option<Vec<String>> {
        let store = &self.loader.services.store;
        if !store.path().exists() {
            return Some(texts);
        }
        if !self.store_is_silent.load(Ordering::Relaxed)
            && let Some(screen) = self.read_store(Screen::load).await
        {
            self.notices().clear(Topic::Withholding);
            let bytes = texts.iter().map(String::len).sum();
            return Some(scanning(bytes, || {
                texts.into_iter().map(|text| screen.mask_history(text)).collect()
            }));
        }
        if store.peek(forgotten::exists).await == Some(false) {
            return Some(texts);
        }
        self.notices().raise(Topic::Withholding, UNCHECKED);
        None
    }

    async fn read_store<T: Send + 'static>(&self, read: fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let store = &self.loader.services.store;
        let answer = timeout(READ_WAIT, store.unless_upgrading(Instant::now(), store.read(read))).await;
        self.store_is_silent.store(answer.is_err(), Ordering::Relaxed);
        answer.ok()??.ok()
    }
}
