//! The JSON export's format, which import reads back. An export of format 1 has only the required fields.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::fact::Scope;
use crate::forget::mark::Mark;
use crate::honcho::wire;
use crate::identity::{ProjectMarks, short_hash};
use crate::store::messages::Kind;

pub const FORMAT: u32 = 2;

/// What is not itself a conclusion or a message.
#[derive(Serialize, Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct Records {
    pub format: u32,
    pub projects: Vec<Project>,
    /// Facts that a later one has retired.
    pub replaced: Vec<Conclusion>,
    pub withheld: Withheld,
    /// Last, where the documented fields go on.
    pub card: Vec<String>,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Project {
    #[serde(flatten)]
    pub marks: ProjectMarks,
    /// With `~` for the home folder.
    pub path: Option<String>,
    /// The session ids that it has claimed.
    #[serde(default)]
    pub sessions: Vec<String>,
}

/// What must stay out of memory. It has no text.
#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub struct Withheld {
    pub private_chats: BTreeSet<String>,
    /// By the host's ids.
    pub messages: Vec<String>,
    /// Honcho's ids for its copies of messages that were forgotten, wholly or in part.
    pub copies: Vec<String>,
    pub facts: Vec<ForgottenFact>,
}

#[derive(Serialize, Deserialize, Clone)]
#[serde(rename_all = "camelCase")]
pub struct ForgottenFact {
    pub sha256: String,
    pub forgotten_at: String,
}

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Conclusion {
    pub id: String,
    pub content: String,
    pub created_at: String,
    /// Left out of one that Honcho derived for the user as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// Where it was learnt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectMarks>,
    /// Only a fact that the user or the agent saved has this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved: Option<Saved>,
    /// The text of its successor, if that still exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
    /// Honcho worded it, where that is known.
    #[serde(skip)]
    pub is_derived: bool,
}

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase", default)]
pub struct Saved {
    pub pinned: bool,
    pub files: Vec<String>,
    pub chat: Option<String>,
    pub turn: Option<String>,
}

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: String,
    pub session_id: String,
    pub peer_id: String,
    pub content: String,
    pub created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Left out of a message that only Honcho has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectMarks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_chat: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Such as a paste.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub never_sent: bool,
    /// The time of the mark on Honcho's copy, and the parts of that copy which give away a fact.
    #[serde(skip)]
    pub mark: Option<(i64, String)>,
}

/// The marks of a project that only a conclusion's text names.
pub fn project_named(name: &str) -> ProjectMarks {
    ProjectMarks { key: short_hash(&format!("name:{name}")), name: Some(name.into()), repository: None }
}

impl From<wire::Message> for Message {
    fn from(found: wire::Message) -> Self {
        let field = |name: &str| found.metadata[name].as_str();
        Self {
            // `@honcho-ai/opencode-honcho` names a live reply, and no other message.
            key: found.key().map(Into::into).or_else(|| field("messageId").map(|id| format!("{id}:0"))),
            project: ProjectMarks::deserialize(&found.metadata[wire::PROJECT_FIELD]).ok(),
            chat: found.chat().map(|(_, chat)| chat.into()),
            mark: Mark::on(&found).map(|mark| (mark.at, mark.giveaways_in(&found.content))),
            content: Mark::shown_of(&found),
            id: found.id,
            session_id: found.session_id,
            peer_id: found.peer_id,
            created_at: found.created_at,
            ..Self::default()
        }
    }
}
