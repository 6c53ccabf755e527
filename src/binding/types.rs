//! The plain objects that cross the boundary.

use std::collections::HashMap;

use napi_derive::napi;
use serde_json::Value;

use crate::capture::text;
use crate::clock;
use crate::config::Environment;
use crate::store::chats;
use crate::timings::Timings;
use crate::{engine, inject, tools};

#[napi(object, object_to_js = false)]
pub struct EngineOptions {
    pub directory: String,
    /// The worktree that the host reports.
    pub worktree: String,
    pub env: HashMap<String, String>,
    pub host_version: Option<String>,
    /// The plugin option of that name.
    pub config_path: Option<String>,
    /// Scales every retry and request time limit, for fault simulations.
    pub time_scale: Option<f64>,
}

impl From<EngineOptions> for engine::Options {
    fn from(options: EngineOptions) -> Self {
        Self {
            directory: options.directory.into(),
            worktree: options.worktree.into(),
            env: Environment::new(options.env),
            host_version: options.host_version,
            config_path: options.config_path,
            timings: Timings::scaled(options.time_scale.unwrap_or(1.0)),
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct Notice {
    #[napi(ts_type = "'info' | 'warning' | 'error'")]
    pub level: &'static str,
    pub message: String,
}

#[napi(object, object_to_js = false)]
pub struct Chat {
    pub id: String,
    /// For a subagent, the person's own chat at the top of the chain.
    pub parent: Option<String>,
}

impl From<Chat> for chats::Chat {
    fn from(chat: Chat) -> Self {
        Self { id: chat.id, parent: chat.parent }
    }
}

#[napi(object, object_to_js = false)]
pub struct TextPart {
    pub text: String,
    pub synthetic: Option<bool>,
    pub ignored: Option<bool>,
}

impl From<TextPart> for text::Part {
    fn from(part: TextPart) -> Self {
        Self { text: part.text, synthetic: part.synthetic == Some(true), ignored: part.ignored == Some(true) }
    }
}

#[napi(object, object_to_js = false)]
pub struct Prompt {
    pub chat: Chat,
    /// The host's id for the message.
    pub id: String,
    pub parts: Vec<TextPart>,
    /// The host does not say whether a slash command wrote this text, or which of it is attached files.
    pub may_be_expansion: Option<bool>,
    /// The host's name for this event.
    pub event: String,
    /// Epoch milliseconds; now if left out.
    pub created_at: Option<i64>,
}

impl From<Prompt> for engine::Prompt {
    fn from(prompt: Prompt) -> Self {
        Self {
            chat: prompt.chat.into(),
            id: prompt.id,
            parts: prompt.parts.into_iter().map(Into::into).collect(),
            may_be_expansion: prompt.may_be_expansion.unwrap_or_default(),
            event: prompt.event,
            created_at: prompt.created_at.unwrap_or_else(clock::now),
        }
    }
}

/// A model request.
#[napi(object, object_to_js = false)]
pub struct Step {
    pub chat: Chat,
    /// The ids of its user messages, in order.
    pub prompts: Option<Vec<String>>,
    /// The ids of its assistant messages that called tools.
    pub replies: Option<Vec<String>>,
    /// As `provider/model`.
    pub model: Option<String>,
    /// The `honcho_*` tools that the host offers this agent.
    pub tools: Option<Vec<String>>,
    /// The `revision` of an earlier step whose recalls the caller still has.
    pub held: Option<String>,
    /// The messages that the engine has not read, as for `readHistory`. The step does not wait for that.
    pub unread: Option<String>,
    /// Another plugin cut our system text from the last request.
    pub is_system_cut: Option<bool>,
}

impl From<Step> for inject::Step {
    fn from(Step { chat, prompts, replies, tools, held, is_system_cut, .. }: Step) -> Self {
        let (prompts, replies) = (prompts.unwrap_or_default(), replies.unwrap_or_default());
        Self { chat: chat.into(), prompts, replies, tools, held, is_system_cut: is_system_cut == Some(true) }
    }
}

#[napi(object, object_from_js = false)]
pub struct Injection {
    /// For the end of the existing system message.
    pub system: Option<String>,
    /// The memory that follows each prompt, by its id.
    pub recalls: HashMap<String, String>,
    /// `system` and the recalls that are held are left out, and still stand.
    pub adds_to_held: bool,
    pub revision: String,
    /// The chat's history must pass through `withhold`.
    pub withholding: bool,
}

impl From<inject::Injection> for Injection {
    fn from(inject::Injection { recalls, withholding }: inject::Injection) -> Self {
        let (system, adds_to_held, revision) = (recalls.system, recalls.are_additions, recalls.revision);
        Self { system, recalls: recalls.blocks.into_iter().collect(), adds_to_held, revision, withholding }
    }
}

#[napi(object, object_to_js = false)]
pub struct ToolRun {
    pub chat: Chat,
    pub call_id: String,
    pub tool: String,
    #[napi(ts_type = "unknown")]
    pub args: Value,
    /// It is scanned for secrets, and never stored.
    pub output: Option<String>,
    /// It threw, or exited with a status other than zero.
    pub failed: bool,
}

#[napi(object, object_from_js = false)]
pub struct ToolDefinition {
    pub name: &'static str,
    pub description: &'static str,
    #[napi(ts_type = "{ properties: Record<string, object> }")]
    pub parameters: Value,
}

impl From<tools::definitions::Definition> for ToolDefinition {
    fn from(tool: tools::definitions::Definition) -> Self {
        Self { name: tool.name, description: tool.description, parameters: tool.parameters }
    }
}

#[napi(object, object_to_js = false)]
pub struct ToolCall {
    /// Any id that is unique among running calls, for `cancelTool`.
    pub id: String,
    pub name: String,
    #[napi(ts_type = "unknown")]
    pub args: Value,
    pub chat: Chat,
    /// The `approval` that the person has granted.
    pub approved: Option<String>,
}

/// Exactly one field is set.
#[napi(object, object_from_js = false)]
pub struct ToolOutcome {
    pub output: Option<String>,
    /// The change to put to the person before calling again.
    pub approval: Option<String>,
}

impl From<tools::Outcome> for ToolOutcome {
    fn from(outcome: tools::Outcome) -> Self {
        match outcome {
            tools::Outcome::Done(output) => Self { output: Some(output), approval: None },
            tools::Outcome::NeedsApproval(change) => Self { output: None, approval: Some(change) },
        }
    }
}
