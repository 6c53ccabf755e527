//! An id that Honcho accepts, which also makes it safe in a URL path.

use std::fmt;
use std::ops::Deref;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use sha2::{Digest, Sha256};

const MAX_LENGTH: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Id(String);

fn is_legal(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-')
}

/// Eight hex digits that depend on all of `text`.
pub fn short_hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))[..8].to_owned()
}

impl Id {
    /// Lowercases, turns each run of other characters into one hyphen, and trims hyphens:
    /// `My App!` gives `my-app`, and `项目` gives `default`.
    pub fn normalise(text: &str) -> Self {
        let lowercase = text.to_lowercase();
        let runs: Vec<_> = lowercase.split(|c| !is_legal(c)).filter(|run| !run.is_empty()).collect();
        match runs.join("-").trim_matches('-') {
            "" => Self("default".into()),
            id => Self::shortened(id),
        }
    }

    /// Takes `text` as it is, letter case included.
    pub fn parse(text: &str) -> Option<Self> {
        ((1..=MAX_LENGTH).contains(&text.len()) && text.chars().all(is_legal)).then(|| Self(text.into()))
    }

    /// A name that someone chose is changed only if Honcho would refuse it.
    pub fn chosen(name: &str) -> Self {
        Self::parse(name).unwrap_or_else(|| Self::normalise(name))
    }

    fn shortened(id: &str) -> Self {
        if id.len() <= MAX_LENGTH {
            return Self(id.into());
        }
        let hash = short_hash(id);
        Self(format!("{}-{hash}", &id[..MAX_LENGTH - hash.len() - 1]))
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl ToSql for Id {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(assign)
    }
}

impl FromSql for Id {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::parse(value.as_str()?).ok_or(FromSqlError::InvalidType)
    }
}
