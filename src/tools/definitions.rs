//! The `honcho_*` tools as the model sees them. Every request carries these, so words are few.

use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{ReasoningLevel, RecallMode, Settings};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Search,
    Chat,
    Profile,
    CreateConclusion,
    Forget,
    Status,
    GetConfig,
    SetConfig,
    Setup,
}

#[derive(Serialize)]
pub struct Definition {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema.
    pub parameters: Value,
}

fn object(required: &[&str], properties: Value) -> Value {
    let mut schema = json!({ "type": "object", "required": required, "additionalProperties": false });
    schema["properties"] = properties;
    schema
}

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

fn one_of(choices: &[&str], description: &str) -> Value {
    json!({ "type": "string", "enum": choices, "description": description })
}

impl Tool {
    pub const ALL: [Self; 9] = [
        Self::Search,
        Self::Chat,
        Self::Profile,
        Self::CreateConclusion,
        Self::Forget,
        Self::Status,
        Self::GetConfig,
        Self::SetConfig,
        Self::Setup,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "honcho_search",
            Self::Chat => "honcho_chat",
            Self::Profile => "honcho_profile",
            Self::CreateConclusion => "honcho_create_conclusion",
            Self::Forget => "honcho_forget",
            Self::Status => "honcho_status",
            Self::GetConfig => "honcho_get_config",
            Self::SetConfig => "honcho_set_config",
            Self::Setup => "honcho_setup",
        }
    }

    pub fn is_offered(self, settings: &Settings) -> bool {
        let reads_memory = matches!(self, Self::Search | Self::Chat | Self::Profile);
        !(reads_memory && settings.recall_mode == RecallMode::Context
            || settings.disabled_tools.iter().any(|name| name == self.name()))
    }

    fn description(self) -> &'static str {
        match self {
            Self::Search => {
                "Search long-term memory: earlier messages, and conclusions about the user, with ids and dates. \
                 An empty query lists the newest conclusions."
            }
            Self::Chat => {
                "Ask Honcho's model what it can infer from all it has seen. Takes seconds. Give one query, or up \
                 to five questions to ask side by side."
            }
            Self::Profile => {
                "Read the user's card, what is known about them, and this session's summary. Fast, with no model \
                 call. Pass card only to correct it."
            }
            Self::CreateConclusion => {
                "Save one lasting fact about the user or their work, such as a preference or a decision. Never a \
                 secret or the state of today's task."
            }
            Self::Forget => {
                "Forget a conclusion, here and in Honcho, or drop a locally remembered message. Honcho cannot \
                 delete a single message."
            }
            Self::Status => "Show how memory is set up for this project, and what is waiting to be sent.",
            Self::GetConfig => "Read memory's effective settings.",
            Self::SetConfig => {
                "Save one memory setting, when the user asks for it. They are asked to approve it."
            }
            Self::Setup => {
                "Check and save the connection to Honcho, when the user asks for it and approves. For a key, \
                 suggest /honcho:setup, which keeps it out of the chat."
            }
        }
    }

    fn parameters(self) -> Value {
        let levels: Vec<_> = ReasoningLevel::ALL.iter().map(|level| level.as_str()).collect();
        let question = json!({
            "query": text("A question in plain language"),
            "reasoning_level": one_of(&levels, "Higher is slower and costs more"),
            "about": one_of(&["user", "agent"], "Default: user"),
        });
        match self {
            Self::Search => object(
                &["query"],
                json!({
                    "query": text("What to look for"),
                    "max_items": { "type": "integer", "minimum": 1, "maximum": 100, "description": "Default: 5" },
                    "scope": one_of(&["session", "workspace"], "Messages of this project's session (default), or of all"),
                }),
            ),
            Self::Chat => {
                let mut properties = question.clone();
                properties["questions"] =
                    json!({ "type": "array", "maxItems": 5, "items": object(&["query"], question) });
                object(&[], properties)
            }
            Self::Profile => object(
                &[],
                json!({ "card": {
                    "type": "array", "maxItems": 100, "items": { "type": "string" },
                    "description": "Replaces the whole card, one fact to a line",
                } }),
            ),
            Self::CreateConclusion => {
                object(&["content"], json!({ "content": text("A sentence that makes sense alone") }))
            }
            Self::Forget => object(&["id"], json!({ "id": text("An id from honcho_search") })),
            Self::Status => object(&[], json!({})),
            Self::GetConfig => {
                object(&[], json!({ "field": text("A setting, or a dotted path into the status") }))
            }
            Self::SetConfig => object(
                &["field", "value"],
                json!({
                    "field": text("A setting that honcho_get_config lists"),
                    "value": text("The new value; JSON for a list"),
                    "confirm": { "type": "boolean", "description": "Has no effect" },
                }),
            ),
            Self::Setup => object(
                &[],
                json!({
                    "apiKey": { "type": "string" },
                    "baseUrl": text("For a self-hosted Honcho"),
                    "peerName": text("The user's own name"),
                    "observationMode": one_of(&["unified", "directional"], "unified shares conclusions with other agents"),
                    "persistGlobal": { "type": "boolean", "description": "false checks without saving" },
                }),
            ),
        }
    }

    pub fn definition(self) -> Definition {
        Definition { name: self.name(), description: self.description(), parameters: self.parameters() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_definitions_fit_in_6000_characters() {
        let size = serde_json::to_string(&Tool::ALL.map(Tool::definition)).unwrap().len();
        assert!(size < 6_000, "{size}");
    }

    #[test]
    fn the_skill_names_every_tool_and_no_other() {
        let skill = include_str!("../../skills/honcho-memory/SKILL.md");
        let named: std::collections::BTreeSet<_> =
            skill.split('`').filter(|word| word.starts_with("honcho_")).collect();
        assert_eq!(named, Tool::ALL.map(Tool::name).into());
    }

    #[test]
    fn every_tool_can_be_disabled() {
        assert_eq!(Tool::ALL.map(Tool::name), crate::config::TOOL_NAMES);
    }
}
