//! One call for each of the host's events. None fails: a turn goes on without memory.
//!
//! Each takes its place in line before it returns its future, so that a reply, the end of its turn
//! and the exit are handled in that order.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;
use tokio::time::{Instant, timeout, timeout_at};

use super::Engine;
use super::lifecycle::is_on;
use super::shell_env;
use crate::capture;
use crate::capture::activity::ToolCall;
use crate::capture::expansions::Expansions;
use crate::capture::live::Ended;
use crate::capture::text::{self, Part};
use crate::config::WriteFrequency;
use crate::context::ProjectContext;
use crate::forget::Screen;
use crate::inject::Injection;
use crate::store::chats::{self, Chat};
use crate::store::forgotten;
use crate::store::{Pending, StoreError};
use futures_util::future::OptionFuture;

/// After this a write carries on behind the hook.
const COMMIT_WAIT: Duration = Duration::from_millis(50);
/// The longest that a hook waits for the store to answer a read.
const READ_WAIT: Duration = Duration::from_secs(2);

pub struct Prompt {
    pub chat: Chat,
    pub id: String,
    pub parts: Vec<Part>,
    pub may_be_expansion: bool,
    /// The host's name for the event, which travels in the message's metadata.
    pub event: String,
    pub created_at: i64,
}

impl Engine {
    /// Stores the prompt, and chooses the memory that follows it.
    pub fn prompt(self: &Arc<Self>, prompt: Prompt) -> impl Future<Output = ()> + use<> {
        let (engine, queued, began) = (self.clone(), self.events.join(), Instant::now());
        let turn = self.live.open(prompt.chat, Some(prompt.id));
        async move {
            let ticket = queued.await;
            let Some(context) = engine.context() else {
                let skipped = capture::prompt_while_paused(&engine.loader, turn);
                drop(ticket);
                let _ = timeout(COMMIT_WAIT, OptionFuture::from(skipped)).await;
                return;
            };
            #[cfg(debug_assertions)]
            assert!(context.services.config.env().get("HONCHO_TEST_PANIC").is_none(), "a panic on request");
            engine.awaken(&context);
            // A subagent's prompt is the agent's writing, and it shares the snapshot of its parent.
            if turn.chat.parent.is_some() {
                return;
            }
            let written = text::written(&prompt.parts);
            let commands = || Expansions::of_project(context.services.config.env(), &context.project);
            let command = prompt.may_be_expansion.then(|| commands().command(&written)).flatten();
            let text = capture::admit(&context, &command.unwrap_or(written)).unwrap_or_default();
            let saved = capture::prompt(&context, &turn, &prompt.event, &text, prompt.created_at);
            drop(ticket);
            engine.commit(saved).await;
            // They may have waited for a setting, or come from another process.
            if is_on(&context) {
                engine.sender.wake_conclusions();
            }
            let deadline = began + context.settings.recall_timeout;
            let recalled = engine.injector.for_prompt(&context, &turn.chat, &turn.id, &text, deadline);
            let recalled = context.store().unless_upgrading(deadline, recalled);
            let _ = timeout_at(deadline.max(Instant::now()) + READ_WAIT, recalled).await;
        }
    }

    async fn commit(&self, saved: Pending<()>) {
        let sender = self.sender.clone();
        let committed = tokio::spawn(async move {
            if saved.await.is_ok() {
                sender.wake_messages();
            }
        });
        let _ = timeout(COMMIT_WAIT, committed).await;
    }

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
        chat: Chat,
        prompts: Vec<String>,
        model: Option<String>,
    ) -> impl Future<Output = Injection> + use<> {
        if let Some(model) = model {
            self.loader.services.caller.use_model(model);
        }
        self.live.open(chat.clone(), None);
        let recalled = self.read(|engine, context| async move {
            engine.injector.for_step(&context, &chat, &prompts, None).await
        });
        let engine = self.clone();
        async move {
            let (recalled, withholding) = tokio::join!(recalled, engine.read_store(forgotten::exists));
            Injection { withholding: withholding.unwrap_or(false), ..recalled.unwrap_or_default() }
        }
    }

    /// A read that needs no settings, so it works while memory is off or paused. It creates no store.
    async fn read_store<T: Send + 'static>(&self, read: fn(&Connection) -> rusqlite::Result<T>) -> Option<T> {
        let store = Some(&self.loader.services.store).filter(|store| store.path().exists())?;
        timeout(READ_WAIT, store.unless_upgrading(Instant::now(), store.read(read))).await.ok()??.ok()
    }

    /// `texts` from a chat's history, without what has been forgotten.
    pub async fn withhold(self: Arc<Self>, texts: Vec<String>) -> Option<Vec<String>> {
        let screen = self.read_store(Screen::load).await?;
        Some(texts.into_iter().map(|text| screen.mask_history(text)).collect())
    }

    pub fn compacting(self: &Arc<Self>, chat: Chat) -> impl Future<Output = Option<Option<String>>> + use<> {
        self.read(|engine, context| async move { engine.injector.for_compaction(&context, &chat).await })
    }

    pub fn shell_env(&self) -> Vec<(&'static str, String)> {
        shell_env::variables(self.context().as_deref(), self.loader.services.config.env())
    }

    pub fn compacted(self: &Arc<Self>, chat: String) -> impl Future<Output = ()> + use<> {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let _ticket = queued.await;
            engine.injector.reset(&engine.loader.services.store, &chat);
        }
    }

    /// Stores whatever `capture` makes of an event, in its turn.
    fn write<F>(self: &Arc<Self>, capture: F) -> impl Future<Output = ()> + use<F>
    where
        F: FnOnce(&ProjectContext) -> Option<Pending<()>>,
    {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let ticket = queued.await;
            if let Some(saved) = engine.context().and_then(|context| capture(&context)) {
                drop(ticket);
                engine.commit(saved).await;
            }
        }
    }

    pub fn tool_ran(
        self: &Arc<Self>,
        chat: Chat,
        call_id: String,
        call: ToolCall,
    ) -> impl Future<Output = ()> + use<> {
        let turn = self.live.count_tool_call(chat);
        self.write(move |context| capture::tool_note(context, &turn, &call, &call_id))
    }

    pub fn reply_text(&self, chat: &str, message_id: String, part_id: String, text: String) {
        self.live.add_text(chat, message_id, part_id, text);
    }

    pub fn reply_ended(
        self: &Arc<Self>,
        chat: &str,
        message_id: &str,
        event: String,
    ) -> impl Future<Output = ()> + use<> {
        let reply = self.live.take_reply(chat, message_id);
        self.write(move |context| reply.and_then(|reply| capture::reply(context, &event, reply)))
    }

    pub fn turn_ended(self: &Arc<Self>, chat: &str, event: String) -> impl Future<Output = ()> + use<> {
        let (ended, engine) = (self.live.end(chat), self.clone());
        self.write(move |context| {
            let Ended { turn, replies, count } = ended?;
            engine.injector.end_turn(&turn.chat.id);
            let saved: Vec<_> =
                replies.into_iter().filter_map(|reply| capture::reply(context, &event, reply)).collect();
            let due = match context.settings.write_frequency {
                WriteFrequency::Async | WriteFrequency::Session => false,
                WriteFrequency::Turn => true,
                WriteFrequency::Every(turns) => count.is_multiple_of(turns),
            };
            if due && turn.chat.parent.is_none() {
                tokio::spawn(engine.sender.release());
            }
            saved.into_iter().last()
        })
    }

    /// It works while memory is paused or off, too.
    pub fn chat_deleted(self: &Arc<Self>, chat: String) -> impl Future<Output = ()> + use<> {
        let (engine, queued) = (self.clone(), self.events.join());
        self.live.remove(&chat);
        async move {
            let _ticket = queued.await;
            let store = &engine.loader.services.store;
            if store.path().exists() {
                let deleted = store.write_with_retry(0, move |db| chats::delete(db, &chat));
                drop(store.erase_deleted());
                let _ = timeout(COMMIT_WAIT, deleted).await;
            }
        }
    }
}
