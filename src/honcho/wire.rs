//! What Honcho takes and returns. Unknown fields are ignored, since newer servers add them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::identity::Id;
use crate::redact::Redacted;

/// The metadata field that holds a message's key.
pub const KEY_FIELD: &str = "messageKey";
/// The one that holds its project's marks, where the session's id says too little.
pub const PROJECT_FIELD: &str = "project";
/// The two that hold its chat's id.
pub const LIVE_CHAT_FIELD: &str = "sessionId";
pub const IMPORTED_CHAT_FIELD: &str = "openCodeSessionId";

/// A collection of conclusions: what `observer` knows about `observed`.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub observer: &'a Id,
    pub observed: &'a Id,
}

#[derive(Serialize)]
pub struct NewMessage<'a> {
    pub peer_id: &'a Id,
    pub content: &'a Redacted,
    pub metadata: Value,
    pub created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub configuration: Option<Value>,
}

#[derive(Deserialize)]
pub struct Message {
    pub id: String,
    pub peer_id: String,
    pub session_id: String,
    pub content: String,
    #[serde(default)]
    pub metadata: Value,
    pub created_at: String,
}

impl Message {
    pub fn key(&self) -> Option<&str> {
        self.metadata[KEY_FIELD].as_str()
    }

    /// The metadata field that names its chat, and that chat.
    pub fn chat(&self) -> Option<(&'static str, &str)> {
        [LIVE_CHAT_FIELD, IMPORTED_CHAT_FIELD]
            .into_iter()
            .find_map(|field| Some((field, self.metadata[field].as_str()?)))
    }
}

#[derive(Deserialize)]
pub struct Conclusion {
    pub id: String,
    pub content: String,
    pub session_id: Option<String>,
    pub created_at: String,
}

impl Conclusion {
    /// Honcho may replace or delete one that belongs to a session.
    pub fn is_lasting(&self) -> bool {
        self.session_id.is_none()
    }
}

#[derive(Deserialize)]
pub struct Session {
    pub id: String,
}

#[derive(Deserialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub total: usize,
    pub pages: usize,
}

#[derive(Deserialize, Default)]
pub struct PeerContext {
    pub representation: Option<String>,
    pub peer_card: Option<Vec<String>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all(serialize = "camelCase"))]
#[expect(clippy::struct_field_names, reason = "Honcho's names")]
pub struct Queue {
    pub pending_work_units: usize,
    pub in_progress_work_units: usize,
    pub completed_work_units: usize,
}
