//! One call for each of the host's events in a turn. None fails: a turn goes on without memory.
//!
//! Each takes its place in line before it returns its future, so that a reply, the end of its turn
//! and the exit are handled in that order.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio::time::{Instant, timeout, timeout_at};

use super::Engine;
use super::lifecycle::is_on;
use super::secrets::Occasion;
use super::shell_env;
use crate::capture;
use crate::capture::activity::ToolCall;
use crate::capture::expansions::Expansions;
use crate::capture::live::{Ended, Reply};
use crate::capture::reports::Report;
use crate::capture::text::{self, Part};
use crate::config::WriteFrequency;
use crate::context::ProjectContext;
use crate::context::secrets::{Evidence, Known};
use crate::store::chats::Chat;
use crate::store::{Pending, StoreError};
use crate::threads::{QUICK_SCAN_BYTES, scanning};

/// After this a write carries on behind the hook.
const COMMIT_WAIT: Duration = Duration::from_millis(50);
/// The longest that a hook waits for the store to answer a read.
pub(super) const READ_WAIT: Duration = Duration::from_secs(2);

pub struct Prompt {
    pub chat: Chat,
    pub id: String,
    pub parts: Vec<Part>,
    pub may_be_expansion: bool,
    /// The host's name for the event, which travels in the message's metadata.
    pub event: String,
    pub created_at: i64,
}

/// What the person typed, which for a command is not what it expands to.
fn typed_in(context: &ProjectContext, parts: &[Part], may_be_expansion: bool) -> String {
    let typed = text::typed(parts, may_be_expansion);
    let command = may_be_expansion.then(|| {
        let commands = Expansions::of_project(context.services.config.env(), &context.project);
        commands.command(&text::written(parts)).or_else(|| commands.command(&typed))
    });
    command.flatten().map_or(typed, |command| text::typed(&[Part::shown(command)], true))
}

impl Engine {
    /// Stores the prompt, and chooses the memory that follows it.
    pub fn prompt(self: &Arc<Self>, prompt: Prompt) -> impl Future<Output = ()> + use<> {
        let (engine, queued, began) = (self.clone(), self.events.join(), Instant::now());
        let turn = self.live.open(prompt.chat, Some(prompt.id));
        let parts = Arc::new(prompt.parts);
        let (bytes, scanned) = (parts.iter().map(|part| part.text.len()).sum(), parts.clone());
        let known = self.learn(&turn.chat, Occasion::TurnStart, bytes, move |redactor| {
            scanned.iter().map(|part| part.evidence().read(redactor)).collect()
        });
        async move {
            let (known, ticket) = tokio::join!(known, queued);
            let Some(context) = engine.context() else {
                let skipped = capture::prompt_while_paused(&engine.loader, turn);
                drop(ticket);
                let _ = timeout(COMMIT_WAIT, OptionFuture::from(skipped)).await;
                return;
            };
            #[cfg(debug_assertions)]
            assert!(context.services.config.env().get("HONCHO_TEST_PANIC").is_none(), "a panic on request");
            engine.awaken(&context);
            engine.catch_up.for_chat(&context, &turn.chat, &engine.stop);
            // A subagent's prompt is the agent's writing, and it shares the snapshot of its parent.
            if turn.chat.parent.is_some() {
                return;
            }
            let (text, saved) = scanning(bytes, || {
                // On 1.x a subagent in the background reports in a prompt of the host's.
                for part in parts.iter().filter(|part| part.synthetic) {
                    drop(
                        Report::in_message(&turn.id, &part.text)
                            .map(|report| capture::report(&context, &known, &turn, &report)),
                    );
                }
                let typed = typed_in(&context, &parts, prompt.may_be_expansion);
                let text = capture::admit(&context, &known, &typed).unwrap_or_default();
                let saved = capture::prompt(&context, &turn, &prompt.event, &text, prompt.created_at);
                (text, saved)
            });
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
            if is_on(&context) {
                engine.sender.follow_deletions(context, &turn.chat.id);
            }
        }
    }

    pub(super) async fn commit(&self, saved: impl Future<Output = Result<(), StoreError>> + Send + 'static) {
        let (sender, indexer) = (self.sender.clone(), self.indexer.clone());
        let committed = tokio::spawn(async move {
            if saved.await.is_ok() {
                sender.wake_messages();
                indexer.wake();
            }
        });
        let _ = timeout(COMMIT_WAIT, committed).await;
    }

    pub fn shell_env(&self) -> Vec<(&'static str, String)> {
        shell_env::variables(self.context().as_deref(), self.loader.services.config.env())
    }

    /// Stores whatever `capture` makes of an event, in its turn, once its chat's secrets are `known`.
    fn write<K, F>(self: &Arc<Self>, known: K, capture: F) -> impl Future<Output = ()> + use<K, F>
    where
        K: Future<Output = Arc<Known>>,
        F: FnOnce(&ProjectContext, &Arc<Known>) -> Option<Pending<()>>,
    {
        let (engine, queued) = (self.clone(), self.events.join());
        async move {
            let (known, ticket) = tokio::join!(known, queued);
            if let Some(saved) = engine.context().and_then(|context| capture(&context, &known)) {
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
        let (turn, call) = (self.live.count_tool_call(chat), Arc::new(call));
        let hints = self.hints_for(&turn, &call);
        let (bytes, scanned) = (call.output.len(), call.clone());
        let known = self.learn(&turn.chat, Occasion::InTurn, bytes, move |redactor| {
            let ToolCall { args, output, .. } = &*scanned;
            vec![Evidence::Output(output).read(redactor), Evidence::Answer(args, output).read(redactor)]
        });
        let (chat, scanned) = (turn.chat.clone(), call.clone());
        let stored = self.write(known, move |context, known| {
            let note = capture::tool_note(context, known, &turn, &call, &call_id);
            if note.is_some() {
                super::hints::note_errors(context, known, &turn, &call);
            }
            let report = Report::of_call(&call, &call_id);
            report.and_then(|report| capture::report(context, known, &turn, &report)).or(note)
        });
        // The call's own note is redacted without these, so the hook need not wait for them.
        let arguments = self.learn(&chat, Occasion::InTurn, scanned.argument_bytes(), move |redactor| {
            vec![Evidence::Arguments(&scanned.args).read(redactor)]
        });
        async move {
            tokio::spawn(arguments);
            hints();
            if bytes < QUICK_SCAN_BYTES { stored.await } else { drop(tokio::spawn(stored)) }
        }
    }

    pub fn host_said(self: &Arc<Self>, chat: &str, id: &str, text: &str) -> impl Future<Output = ()> + use<> {
        let reported = self.live.latest_turn(chat).zip(Report::in_message(id, text));
        let stored = reported.map(|(turn, report)| {
            let known = self.learn_from_replies(&turn.chat, report.text.clone());
            self.write(known, move |context, known| capture::report(context, known, &turn, &report))
        });
        OptionFuture::from(stored).map(drop)
    }

    fn learn_from_replies(
        self: &Arc<Self>,
        chat: &Chat,
        text: String,
    ) -> impl Future<Output = Arc<Known>> + use<> {
        self.learn(chat, Occasion::InTurn, text.len(), move |redactor| {
            vec![Evidence::Output(&text).read(redactor)]
        })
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
        let stored = self.live.take_reply(chat, message_id).map(|reply| {
            let known = self.learn_from_replies(&reply.turn.chat, text::join(reply.texts()));
            self.write(known, move |context, known| capture::reply(context, known, &event, &reply))
        });
        OptionFuture::from(stored).map(drop)
    }

    pub fn turn_ended(self: &Arc<Self>, chat: &str, event: String) -> impl Future<Output = ()> + use<> {
        OptionFuture::from(self.live.end(chat).map(|ended| self.finish_turn(ended, event))).map(drop)
    }

    fn finish_turn(self: &Arc<Self>, ended: Ended, event: String) -> impl Future<Output = ()> + use<> {
        let (Ended { turn, replies, count }, engine) = (ended, self.clone());
        let known = self.learn_from_replies(&turn.chat, text::join(replies.iter().flat_map(Reply::texts)));
        self.write(known, move |context, known| {
            engine.injector.end_turn(&turn.chat.id);
            let saved: Vec<_> =
                replies.iter().filter_map(|reply| capture::reply(context, known, &event, reply)).collect();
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
}
