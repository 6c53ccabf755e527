//! Facts, and the items of memory that the model is given.

use serde::Serialize;

use crate::redact::Redacted;

/// Defines an enum that is stored, and serialised, as the given words.
macro_rules! stored_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, serde::Serialize, serde::Deserialize)]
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
        /// Never to be sent: a paste, or a message that was deleted or forgotten first.
        Dropped = "dropped",
        /// A conclusion that came from Honcho, kept for its id and for outages.
        Seen = "seen",
    }
}

stored_enum! {
    /// Where a fact comes from, in the order that the model reads them.
    Section {
        Pinned = "pinned",
Card = "card",
        Saved = "saved",
        /// Stated in passing, in a prompt.
        Rule = "rule",
        Profile = "profile",
        Conclusion = "conclusion",
        Answer = "answer",
        Agent = "agent",
        Summary = "summary",
HandOff = "hand_off",
/// What got an earlier chat past an error.
Fix = "fix",
        Prompt = "prompt",
        Reply = "reply",
        /// The two sides of a quoted exchange.
        User = "user",
        Assistant = "assistant",
    }
}

impl Section {
    pub fn is_exchange(self) -> bool {
        matches!(self, Self::User | Self::Assistant)
    }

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
    /// The project where it was learnt, if that is another one.
    pub project: Option<Redacted>,
    /// Why it was given, for the user.
    pub reason: Option<Redacted>,
    /// The files of this project that it is about, until it is given.
    #[serde(skip)]
    pub files: Vec<String>,
}

impl MemoryItem {
    pub fn new(section: Section, content: Redacted) -> Self {
        Self { section, content, dated: None, origin: None, project: None, reason: None, files: Vec::new() }
    }
}

/// The last attempt to send a row.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub began_at: i64,
    /// `None` when its process never said how it ended.
    pub settles_at: Option<i64>,
}

stored_enum! {
/// Where a fact holds.
Scope {
/// Wherever the user works.
User = "user",
/// Only in the project where it was learnt.
Project = "project",
}
}

/// A turn, by its chat and the id of its prompt.
#[derive(Clone, PartialEq)]
pub struct Turn {
    pub chat: String,
    pub id: String,
}

#[derive(Clone)]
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
    pub scope: Scope,
    /// Where it was learnt, if that is known.
    pub project: Option<i64>,
    pub project_name: Option<Redacted>,
    pub source: Option<Turn>,
    pub is_pinned: bool,
    /// From the top of the project.
    pub files: Vec<String>,
    pub replaced_by: Option<i64>,
    /// Honcho is known to have it.
    pub has_copies: bool,
}

const QUALIFIER: (&str, &str) = ("Only in the project ", ": ");

impl Fact {
    pub fn holds_in(&self, project: i64) -> bool {
        self.replaced_by.is_none() && (self.scope == Scope::User || self.project == Some(project))
    }

    /// Its text in Honcho, whose conclusions have no field for a scope.
    pub fn remote_text(&self) -> Redacted {
        match self.project_name.clone().filter(|_| self.scope == Scope::Project) {
            Some(name) => Redacted::join(
                &[Redacted::literal(QUALIFIER.0), name, Redacted::literal(QUALIFIER.1), self.content.clone()],
                "",
            ),
            None => self.content.clone(),
        }
    }

    /// From when Honcho can be asked to delete it. A write that may still land has to land first, by
    /// `latest` at the most. It is not asked about one that never left, since asking would send the text.
    pub fn deletable_at(&self, latest: i64) -> Option<i64> {
        match self.attempt {
            Some(attempt) if self.state == State::Queued => Some(attempt.settles_at.unwrap_or(latest)),
            _ => self.has_copies.then_some(0),
        }
    }

    /// The name of the project where it was learnt, if that is not `project`.
    pub fn label_in(&self, project: i64) -> Option<Redacted> {
        self.project_name.clone().filter(|_| self.project != Some(project))
    }
}

/// The project that one of Honcho's conclusions names, if it is a project's fact, and the fact itself.
pub fn unqualified(text: &str) -> (Option<&str>, &str) {
    let parts = text.strip_prefix(QUALIFIER.0).and_then(|rest| rest.split_once(QUALIFIER.1));
    parts.map_or((None, text), |(name, fact)| (Some(name), fact))
}
