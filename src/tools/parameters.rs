//! Each tool's arguments. The doc comments are what the model reads, in every request, so they are few.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::ReasoningLevel;
use crate::memory::ask::About;
use crate::memory::search::Reach;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    pub query: Option<String>,
    /// Default: 5
    #[schemars(range(min = 1, max = 100))]
    pub max_items: Option<usize>,
    /// Default: project
    pub scope: Option<Reach>,
    /// YYYY-MM-DD
    pub since: Option<String>,
    /// YYYY-MM-DD
    pub until: Option<String>,
    /// A message id: gives the turns before and after it
    pub around: Option<String>,
}

fn reasoning_levels() -> Vec<&'static str> {
    ReasoningLevel::ALL.iter().map(|level| level.as_str()).collect()
}

#[derive(Deserialize, JsonSchema)]
pub struct Question {
    pub query: Option<String>,
    #[schemars(extend("enum" = reasoning_levels()))]
    pub reasoning_level: Option<String>,
    pub about: Option<About>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Chat {
    #[serde(flatten)]
    pub question: Question,
    #[serde(default)]
    #[schemars(length(max = 5))]
    pub questions: Vec<Question>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Profile {
    /// Replaces the whole card, one fact to a line
    #[serde(default)]
    #[schemars(length(max = 100))]
    pub card: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct CreateConclusion {
    /// A sentence that makes sense alone
    pub content: String,
    /// project if it holds only here
    #[schemars(extend("enum" = ["project", "user"]))]
    pub scope: Option<String>,
    /// The id of the fact that it corrects
    pub replaces: Option<String>,
    /// Give it to every chat
    #[serde(default)]
    pub pin: bool,
    /// Paths that it is about
    #[serde(default)]
    pub files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Forget {
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct GetConfig {
    /// A setting, or a dotted path into the status
    pub field: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct SetConfig {
    /// A setting that honcho_get_config lists
    pub field: String,
    /// JSON for a list
    pub value: String,
    /// Has no effect
    #[serde(rename = "confirm")]
    _confirm: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub api_key: Option<String>,
    /// For a self-hosted Honcho
    pub base_url: Option<String>,
    /// The user's own name
    pub peer_name: Option<String>,
    /// unified shares conclusions with other agents
    #[schemars(extend("enum" = ["unified", "directional"]))]
    pub observation_mode: Option<String>,
    /// false checks without saving
    pub persist_global: Option<bool>,
}
