//! Keeps the index up to date behind the hooks. It sleeps until it is woken, and has no timer.

use std::sync::{Arc, Once};
use std::time::Duration;

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use super::{catch_up, vectors};
use crate::context::ContextLoader;
use crate::context::consent::Use;
use crate::store::{StoreError, passages};

/// The prompt that woke it goes first, and a burst of messages is taken as one.
const DELAY: Duration = Duration::from_millis(250);

pub struct Indexer {
    loader: Arc<ContextLoader>,
    stop: CancellationToken,
    started: Once,
    woken: Notify,
}

impl Indexer {
    pub fn new(loader: Arc<ContextLoader>, stop: CancellationToken) -> Self {
        Self { loader, stop, started: Once::new(), woken: Notify::new() }
    }

    /// There may be new text.
    pub fn wake(self: &Arc<Self>) {
        self.woken.notify_one();
        self.started.call_once(|| {
            let indexer = self.clone();
            tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
                loop {
                    indexer.woken.notified().await;
                    tokio::time::sleep(DELAY).await;
                    // The hooks report a store that fails, and the next of them brings another try.
                    let _ = indexer.work().await;
                }
            }));
        });
    }

    async fn work(&self) -> Result<(), StoreError> {
        let Ok(context) = self.loader.load() else { return Ok(()) };
        let store = context.store();
        if context.allows(Use::Recall).is_err() || !store.path().exists() {
            return Ok(());
        }
        catch_up(store).await?;
        store.write(passages::merge_some).await?;
        let Some(model) = context.model().await else { return Ok(()) };
        // A change of settings may have turned the model, or memory, off.
        let changed = CancellationToken::new();
        let check = || async {
            // Embedding a whole store takes minutes, and meanwhile new replies would be left to the next prompt.
            let _ = catch_up(store).await;
            if !context.is_current() {
                changed.cancel();
                self.woken.notify_one();
            }
        };
        changed.run_until_cancelled(vectors::embed_all(store, &model, check)).await.unwrap_or(Ok(()))
    }
}
