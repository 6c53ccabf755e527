//! The host's events about model requests: what each carries, and what it has lost.

use std::sync::Arc;

use tokio::time::{Instant, timeout};

use super::Engine;
use super::hooks::READ_WAIT;
use crate::context::ProjectContext;
use crate::inject::{Injection, Step};
use crate::store::StoreError;
use crate::store::chats::Chat;

impl Engine {
    /// Runs a read once the events before it have been handled.
    fn read<T, F, R>(self: &Arc<Self>, read: R) -> impl Future<Output = Option<T>> + use<T, F, R>
    where
        R: FnOnce(Arc<Self>, Arc<ProjectContext>) -> F,
        F: Future<Output = Result<T, StoreError>> + Send,
    {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            drop(queued.await);
            let context = engine.context()?;
            let read = context.store().unless_upgrading(Instant::now(), read(engine, context.clone()));
            timeout(READ_WAIT, read).await.ok()??.ok()
        }
    }

    pub fn step(
        self: &Arc<Self>,
        step: Step,
        model: Option<String>,
        unread: Option<String>,
    ) -> impl Future<Output = Injection> + use<> {
        if let Some(model) = model {
            self.loader.services.caller.use_model(model);
        }
        self.live.open(step.chat.clone(), None);
        let learnt = unread.map(|history| self.read_history(&step.chat, history));
        let recalled =
            self.read(|engine, context| async move { engine.injector.for_step(&context, &step).await });
        let engine = self.clone();
        async move {
            learnt.map(tokio::spawn);
            let (recalled, withholding) = tokio::join!(recalled, engine.must_withhold());
            Injection { withholding, ..recalled.unwrap_or_default() }
        }
    }

    pub fn pruned(
        self: &Arc<Self>,
        chat: Chat,
        turns: Vec<String>,
        left: String,
    ) -> impl Future<Output = ()> + use<> {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            // Held throughout, so that the next step reads the record as this leaves it.
            let _ticket = queued.await;
            if let Some(context) = engine.context() {
                let _ = timeout(READ_WAIT, engine.injector.pruned(&context, &chat, &turns, &left)).await;
            }
        }
    }

    pub fn compacting(self: &Arc<Self>, chat: Chat) -> impl Future<Output = Option<Option<String>>> + use<> {
        self.read(|engine, context| async move { engine.injector.for_compaction(&context, &chat).await })
    }

    pub fn compacted(self: &Arc<Self>, chat: String) -> impl Future<Output = ()> + use<> {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let _ticket = queued.await;
            engine.injector.reset(&engine.loader.services.store, &chat);
        }
    }
}
