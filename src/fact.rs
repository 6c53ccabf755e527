//! Facts, and the items of memory that the model is given.

use serde::Serialize;

use crate::redact::Redacted;

/// Defines an enum that is stored, and serialised, as the given words.
macro_rules! stored_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, serde::Serialize)]
        pub enum $name { $($(#[$note])* #[serde(rename = $word)] $variant,)+ }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self, target: rusqlite::types::Assign) -> rusqlite::Result<()> {
                rusqlite::ToSql::to_sql(match self { $(Self::$variant => $word,)+ }, target)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef<'_>) -> rusqlite::types::FromSqlResult<Self> {
                match value.as_str()? {
                    $($word => Ok(Self::$variant),)+
                    _ => Err(rusqlite::types::FromSqlError::InvalidType),
                }
            }
        }
    };
}
pub(crate) use stored_enum;

stored_enum! {
    /// How far a message or conclusion has come on its way to Honcho.
    State {
        /// Saved while local only. Only import sends it.
        Local = "local",
        Queued = "queued",
        Delivered = "delivered",
        /// Honcho refuses it.
        SetAside = "set_aside",
        /// A message that was deleted or forgotten before it was sent.
        Dropped = "dropped",
        /// A conclusion that came from Honcho, kept for its id and for outages.
        Seen = "seen",
    }
}

stored_enum! {
    /// Where a fact comes from, in the order that the model reads them.
    Section {
        Card = "card",
        Saved = "saved",
        Profile = "profile",
        Conclusion = "conclusion",
        Answer = "answer",
        Agent = "agent",
        Summary = "summary",
        Prompt = "prompt",
        Reply = "reply",
    }
}

impl Section {
    /// Its one entry is a passage, not a single fact.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Summary | Self::Answer)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct MemoryItem {
    pub section: Section,
    pub content: Redacted,
    pub dated: Option<i64>,
    /// The id by which it can be forgotten.
    pub origin: Option<String>,
}

impl MemoryItem {
    pub fn new(section: Section, content: Redacted) -> Self {
        Self { section, content, dated: None, origin: None }
    }
}

/// The last attempt to send a row.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub began_at: i64,
    /// `None` when its process never said how it ended.
    pub settles_at: Option<i64>,
}

pub struct Fact {
    pub id: i64,
    pub destination: i64,
    /// The agent in directional mode.
    pub observer: Option<String>,
    pub directory: Option<String>,
    pub state: State,
    pub created_at: i64,
    pub content: Redacted,
    pub attempt: Option<Attempt>,
}
