//! The `honcho_*` tools: their results, in the incumbent's fields, for both OpenCode generations.

mod arguments;
mod configure;
pub mod definitions;
mod parameters;
mod remember;
mod schema;

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};

use self::arguments::typed;
use self::definitions::{Definition, Tool};
use crate::config::Settings;
use crate::context::ContextLoader;
use crate::memory::{Author, Memory, MemoryError, Result};
use crate::redact::Redactor;
use crate::sender::Sender;
use crate::store::chats::Chat;
use crate::view::status::Status;

/// The arguments that hold the model's own words.
const WORDING: [&str; 3] = ["content", "query", "card"];

pub struct Call {
    pub name: String,
    pub arguments: Value,
    pub chat: Chat,
    /// What the person has just approved in the host's own prompt. The model cannot set this.
    pub approved: Option<String>,
}

impl Call {
    /// Takes the chat's own secrets out of what the model would save or ask.
    pub fn redact_wording(&mut self, redactor: &Redactor) {
        fn redact(value: &mut Value, is_wording: bool, redactor: &Redactor) {
            match value {
                Value::String(text) if is_wording => *text = redactor.text(text).into_string(),
                Value::Array(items) => items.iter_mut().for_each(|item| redact(item, is_wording, redactor)),
                Value::Object(fields) => {
                    fields
                        .iter_mut()
                        .for_each(|(name, value)| redact(value, WORDING.contains(&name.as_str()), redactor));
                }
                _ => {}
            }
        }
        redact(&mut self.arguments, false, redactor);
    }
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
        Tool::CreateConclusion => Some(format!("save {}", arguments["content"].as_str().unwrap_or_default())),
        Tool::Forget => Some(format!("forget {}", arguments["id"].as_str().unwrap_or_default())),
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
        let (schema, mut arguments) = (tool.schema(), call.arguments.clone());
        arguments::drop_blanks(&schema, &mut arguments);
        arguments::check(&schema, &arguments, "the arguments").map_err(MemoryError::Invalid)?;
        let (arguments, memory) = (&arguments, || self.memory(call));
        let result = match tool {
            Tool::SetConfig => return self.set_config(call, typed(arguments)?).await,
            Tool::Setup => return self.setup(call, typed(arguments)?).await,
            Tool::CreateConclusion => {
                return remember::create_conclusion(&memory()?, typed(arguments)?, call.approved.as_deref())
                    .await;
            }
            Tool::Status => json!(Status::local(&memory()?).await),
            Tool::GetConfig => configure::get_config(&memory()?, typed(arguments)?).await?,
            Tool::Search => remember::search(&memory()?, typed(arguments)?).await?,
            Tool::Chat => remember::chat(&memory()?, typed(arguments)?).await?,
            Tool::Profile => {
                return remember::profile(&memory()?, typed(arguments)?, call.approved.as_deref()).await;
            }
            Tool::Forget => {
                let parameters::Forget { id } = typed(arguments)?;
                merged(json!({ "ok": true }), memory()?.forget(&id, Author::Agent).await?)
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

fn merged(mut result: Value, more: impl Serialize) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut result, json!(more)) {
        fields.extend(more);
    }
    result
}
