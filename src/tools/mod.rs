//! The `honcho_*` tools: their results, in the incumbent's fields, for both OpenCode generations.

mod arguments;
mod configure;
pub mod definitions;
mod remember;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use self::definitions::{Definition, Tool};
use crate::config::Settings;
use crate::context::ContextLoader;
use crate::memory::{Memory, MemoryError, Result};
use crate::sender::Sender;
use crate::store::chats::Chat;
use crate::view::status::Status;

pub struct Call {
    pub name: String,
    pub arguments: Value,
    pub chat: Chat,
    /// What the person has just approved in the host's own prompt. The model cannot set this.
    pub approved: Option<String>,
}

pub enum Outcome {
    /// Indented JSON for the model.
    Done(String),
    /// Nothing has been contacted or written. Ask the person, then call again with this approved.
    NeedsApproval(String),
}

/// With settings that cannot be read all are offered, so that mending the file needs no restart.
pub fn offered(settings: Option<&Settings>) -> Vec<Definition> {
    let tools =
        Tool::ALL.into_iter().filter(|tool| settings.is_none_or(|settings| tool.is_offered(settings)));
    tools.map(Tool::definition).collect()
}

/// What a call would write, for the host's permission rules. A change of settings is always put to the
/// person, as [`Outcome::NeedsApproval`].
pub fn write_in(name: &str, arguments: &Value) -> Option<String> {
    match Tool::ALL.into_iter().find(|tool| tool.name() == name)? {
        Tool::CreateConclusion => Some(format!("save {}", text(arguments, "content"))),
        Tool::Forget => Some(format!("forget {}", text(arguments, "id"))),
        Tool::Profile => {
            arguments["card"].as_array().filter(|card| !card.is_empty()).map(|_| "replace the card".into())
        }
        Tool::Search | Tool::Chat | Tool::Status | Tool::GetConfig | Tool::SetConfig | Tool::Setup => None,
    }
}

pub struct Toolbox {
    pub loader: Arc<ContextLoader>,
    pub sender: Arc<Sender>,
}

impl Toolbox {
    pub async fn call(&self, call: &Call) -> Outcome {
        self.attempt(call).await.unwrap_or_else(|error| self.failure(&call.name, &error))
    }

    async fn attempt(&self, call: &Call) -> Result<Outcome> {
        let settings = self.loader.services.config.load()?;
        let tool = Tool::ALL.into_iter().find(|tool| tool.name() == call.name && tool.is_offered(&settings));
        let tool =
            tool.ok_or_else(|| MemoryError::Invalid(format!("{} is turned off in the settings", call.name)))?;
        let arguments = &call.arguments;
        arguments::check(&tool.definition().parameters, arguments, "the arguments")
            .map_err(MemoryError::Invalid)?;
        let result = match tool {
            Tool::SetConfig | Tool::Setup => return self.change_settings(tool, call).await,
            Tool::Status => json!(Status::local(&self.memory(call)?).await),
            Tool::GetConfig => configure::get_config(&self.memory(call)?, arguments).await?,
            Tool::Search => remember::search(&self.memory(call)?, arguments).await?,
            Tool::Chat => remember::chat(&self.memory(call)?, arguments).await?,
            Tool::Profile => remember::profile(&self.memory(call)?, arguments).await?,
            Tool::CreateConclusion => remember::create_conclusion(&self.memory(call)?, arguments).await?,
            Tool::Forget => {
                merged(json!({ "ok": true }), self.memory(call)?.forget(text(arguments, "id")).await?)
            }
        };
        Ok(done(&result))
    }

    fn memory(&self, call: &Call) -> Result<Memory> {
        Ok(Memory {
            context: self.loader.load()?,
            sender: self.sender.clone(),
            chat: Some(call.chat.clone()),
        })
    }

    /// A failure keeps the empty fields that the incumbent's has, and always has `error`.
    pub fn failure(&self, name: &str, error: &MemoryError) -> Outcome {
        let error = self.loader.services.notices.redact(&error.to_string());
        let context = self.loader.load().ok();
        let fields = match Tool::ALL.into_iter().find(|tool| tool.name() == name) {
            Some(Tool::Search) => json!({ "items": [] }),
            Some(Tool::Chat) => json!({ "response": null }),
            Some(Tool::CreateConclusion) => json!({
                "workspace": context.as_ref().map(|context| &context.peers.workspace),
                "sessionKey": context.as_ref().map(|context| context.target(None).name.id),
            }),
            Some(Tool::Setup) => json!({
                "globalConfigPath": self.loader.services.config.path().display().to_string(),
                "message": "Nothing was saved.",
            }),
            _ => json!({}),
        };
        done(&merged(json!({ "ok": false, "error": error }), fields))
    }
}

fn done(result: &Value) -> Outcome {
    Outcome::Done(format!("{result:#}"))
}

/// A checked string argument; empty if it was left out.
fn text<'a>(arguments: &'a Value, name: &str) -> &'a str {
    arguments[name].as_str().unwrap_or_default()
}

fn merged(mut result: Value, more: impl Serialize) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut result, json!(more)) {
        fields.extend(more);
    }
    result
}
