//! The `honcho_*` tools as the model sees them. Every request carries these, so words are few.

use serde::Serialize;
use serde_json::Value;

use super::{parameters, schema};
use crate::config::Settings;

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
        settings.offers(self.name())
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
            Self::SetConfig => "Save one memory setting, when the user asks for it and approves.",
            Self::Setup => {
                "Check and save the connection to Honcho, when the user asks for it and approves. For a key, \
                 suggest /honcho:setup, which keeps it out of the chat."
            }
        }
    }

    /// What a call is checked against.
    pub fn schema(self) -> Value {
        match self {
            Self::Search => schema::of::<parameters::Search>(),
            Self::Chat => schema::of::<parameters::Chat>(),
            Self::Profile => schema::of::<parameters::Profile>(),
            Self::CreateConclusion => schema::of::<parameters::CreateConclusion>(),
            Self::Forget => schema::of::<parameters::Forget>(),
            Self::Status => schema::of::<parameters::Nothing>(),
            Self::GetConfig => schema::of::<parameters::GetConfig>(),
            Self::SetConfig => schema::of::<parameters::SetConfig>(),
            Self::Setup => schema::of::<parameters::Setup>(),
        }
    }

    pub fn definition(self) -> Definition {
        let mut parameters = self.schema();
        schema::admit_blanks(&mut parameters);
        Definition { name: self.name(), description: self.description(), parameters }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definitions_and_the_instruction_fit_in_1300_tokens() {
        let wire =
            Tool::ALL.map(|tool| serde_json::json!({ "type": "function", "function": tool.definition() }));
        let instruction = crate::inject::render::instruction(crate::config::RecallMode::Hybrid, |_| true);
        let tokens = crate::text::estimate_tokens(&(serde_json::to_string(&wire).unwrap() + &instruction));
        assert!(tokens <= 1_300, "{tokens}");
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
