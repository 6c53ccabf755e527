//! The `Engine` class: one for each project directory, with one method for each host event.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use napi::bindgen_prelude::{Function, Object};
use napi::threadsafe_function::ThreadsafeFunctionCallMode;
use napi::{Env, Result};
use napi_derive::napi;

use super::runtime::{chore, promise, silence_panics};
use super::types::{
    Chat, EngineOptions, Injection, Notice, Prompt, Step, ToolCall, ToolDefinition, ToolOutcome, ToolRun,
};
use crate::capture::activity;
use crate::notices::{Level, Topic};
use crate::redact::Redacted;
use crate::tui_api::TuiApi;
use crate::{engine, tools};

#[napi]
pub struct Engine {
    core: Arc<engine::Engine>,
    pub(super) tui: Arc<TuiApi>,
}

#[napi]
impl Engine {
    /// Opens nothing and starts nothing. `onNotice` gets what the user should be told.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: EngineOptions, on_notice: Function<Notice, ()>) -> Result<Self> {
        silence_panics();
        // Weak, so that it does not keep the host from exiting.
        let on_notice = on_notice.build_threadsafe_function().weak::<true>().build()?;
        let listener = move |level: Level, message: Redacted| {
            let notice = Notice { level: level.as_str(), message: message.into_string() };
            on_notice.call(notice, ThreadsafeFunctionCallMode::NonBlocking);
        };
        let core = engine::Engine::new(options.into(), Box::new(listener));
        Ok(Self { tui: Arc::new(TuiApi::new(&core)), core })
    }

    /// Installs the skill. Shortly afterwards, what earlier runs left is sent.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn start<'e>(&self, env: &'e Env) -> Result<Object<'e>> {
        let core = self.core.clone();
        promise(env, async move { core.start() })
    }

    /// Stores a prompt, and chooses the memory that follows it.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn prompt<'e>(&self, env: &'e Env, prompt: Prompt) -> Result<Object<'e>> {
        promise(env, self.core.prompt(prompt.into()))
    }

    /// What a model request carries. It never waits for the network.
    #[napi(catch_unwind, ts_return_type = "Promise<Injection>")]
    pub fn step<'e>(&self, env: &'e Env, mut step: Step) -> Result<Object<'e>> {
        let (model, unread) = (step.model.take(), step.unread.take());
        promise(env, self.core.step(step.into(), model, unread).map(Injection::from))
    }

    /// Another plugin cut the recalls of `turns` from a request. `left` is all the memory that it kept.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn pruned<'e>(
        &self,
        env: &'e Env,
        chat: Chat,
        turns: Vec<String>,
        left: String,
    ) -> Result<Object<'e>> {
        promise(env, self.core.pruned(chat.into(), turns, left))
    }

    /// Learns a chat's secrets from its messages: a JSON list, in the form of the host's exports.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn read_history<'e>(&self, env: &'e Env, chat: Chat, messages: String) -> Result<Object<'e>> {
        promise(env, self.core.read_history(&chat.into(), messages))
    }

    /// Call it before a fork's first prompt. `origins` are the chats that it may have been copied from.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn forked<'e>(&self, env: &'e Env, chat: String, origins: Vec<String>) -> Result<Object<'e>> {
        promise(env, self.core.forked(chat, origins))
    }

    /// The person has undone the message `first` and all after it, or with null, has redone everything.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn undone<'e>(&self, env: &'e Env, chat: String, first: Option<String>) -> Result<Object<'e>> {
        promise(env, self.core.undone(chat, first))
    }

    /// The host has removed a message for good, and `withLater`, all after it.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn message_removed<'e>(
        &self,
        env: &'e Env,
        chat: String,
        id: String,
        with_later: Option<bool>,
    ) -> Result<Object<'e>> {
        promise(env, self.core.message_removed(chat, id, with_later == Some(true)))
    }

    /// A message of the host's own, such as the report of a subagent in the background.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn host_said<'e>(&self, env: &'e Env, chat: String, id: String, text: String) -> Result<Object<'e>> {
        promise(env, self.core.host_said(&chat, &id, &text))
    }

    /// The texts with every forgotten fact removed, or null if they could not be checked.
    #[napi(catch_unwind, ts_return_type = "Promise<string[] | null>")]
    pub fn withhold<'e>(&self, env: &'e Env, texts: Vec<String>) -> Result<Object<'e>> {
        promise(env, self.core.clone().withhold(texts))
    }

    /// The memory worth carrying into a compaction's summary.
    #[napi(catch_unwind, ts_return_type = "Promise<string | null>")]
    pub fn compacting<'e>(&self, env: &'e Env, chat: Chat) -> Result<Object<'e>> {
        promise(env, self.core.compacting(chat.into()).map(Option::flatten))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn compacted<'e>(&self, env: &'e Env, chat: String) -> Result<Object<'e>> {
        promise(env, self.core.compacted(chat))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn tool_ran<'e>(&self, env: &'e Env, run: ToolRun) -> Result<Object<'e>> {
        let call = activity::ToolCall {
            tool: run.tool,
            args: run.args,
            output: run.output.unwrap_or_default(),
            failed: run.failed,
        };
        promise(env, self.core.tool_ran(run.chat.into(), run.call_id, call))
    }

    /// One finished text part of an assistant message.
    #[napi(catch_unwind)]
    pub fn reply_text(&self, chat: String, message_id: String, part_id: String, text: String) {
        self.core.reply_text(&chat, message_id, part_id, text);
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn reply_ended<'e>(
        &self,
        env: &'e Env,
        chat: String,
        message_id: String,
        event: String,
    ) -> Result<Object<'e>> {
        promise(env, self.core.reply_ended(&chat, &message_id, event))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn turn_ended<'e>(&self, env: &'e Env, chat: String, event: String) -> Result<Object<'e>> {
        promise(env, self.core.turn_ended(&chat, event))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn chat_deleted<'e>(&self, env: &'e Env, chat: String) -> Result<Object<'e>> {
        promise(env, self.core.chat_deleted(chat))
    }

    #[napi(catch_unwind, ts_return_type = "Promise<Record<string, string>>")]
    pub fn shell_env<'e>(&self, env: &'e Env) -> Result<Object<'e>> {
        let core = self.core.clone();
        promise(env, async move { core.shell_env().into_iter().collect::<HashMap<_, _>>() })
    }

    #[napi(catch_unwind)]
    pub fn tools(&self) -> Vec<ToolDefinition> {
        self.core.tools().into_iter().map(Into::into).collect()
    }

    /// What a call would write, to put to the host's permission rules first.
    #[napi(catch_unwind, ts_args_type = "name: string, args: unknown")]
    pub fn tool_write(&self, name: String, args: serde_json::Value) -> Option<String> {
        tools::write_in(&name, &args).map(|write| self.core.notices().redact(&write).into_string())
    }

    #[napi(catch_unwind, ts_return_type = "Promise<ToolOutcome>")]
    pub fn call_tool<'e>(&self, env: &'e Env, call: ToolCall) -> Result<Object<'e>> {
        let ToolCall { id, name, args: arguments, chat, approved } = call;
        let call = tools::Call { name, arguments, chat: chat.into(), approved };
        chore(env, self.core.call_tool(id, call).map(ToolOutcome::from))
    }

    #[napi(catch_unwind)]
    pub fn cancel_tool(&self, id: String) {
        self.core.cancel_tool(&id);
    }

    /// Tells the user, once, of a hook that failed.
    #[napi(catch_unwind)]
    pub fn report_fault(&self, cause: String) {
        let message =
            format!("Memory was skipped after a fault in the plugin ({cause}). Please report this.");
        self.core.notices().raise(Topic::Fault, &message);
    }

    /// Sends what it can for up to two seconds, and stops all background work.
    #[napi(catch_unwind, ts_return_type = "Promise<void>")]
    pub fn dispose<'e>(&self, env: &'e Env) -> Result<Object<'e>> {
        promise(env, self.core.clone().dispose())
    }
}
