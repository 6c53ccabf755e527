//! Why settings could not be read or saved. No message repeats a value, since any value may be a secret.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    #[error("{} cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("{} is not valid JSON at line {line}, column {column}: {cause}", path.display())]
    Syntax { path: PathBuf, line: usize, column: usize, cause: String },
    /// `place` is a setting, a variable, or a key and its file.
    #[error("{place} {rule}")]
    Invalid { place: String, rule: String },
    #[error("there is no setting {key}; {hint}")]
    UnknownKey { key: String, hint: String },
    #[error("{} cannot be saved: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: String },
}

impl ConfigError {
    pub(super) fn invalid(place: &str, rule: impl Into<String>) -> Self {
        Self::Invalid { place: place.into(), rule: rule.into() }
    }

    pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Self {
        Self::Unwritable { path: path.into(), cause: cause.to_string() }
    }
}

/// The rule that a value breaks, to follow the setting's name: "must be true or false".
pub type Rule = String;
