//! How a change went.

use serde::Serialize;

use crate::text::printable;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Success,
    Warning,
}

/// A toast that says how a change went.
#[derive(Serialize)]
pub struct Outcome {
    pub level: Level,
    pub message: String,
}

impl Outcome {
    pub fn new(level: Level, message: &str) -> Self {
        Self { level, message: printable(message.trim_end()) }
    }

    pub fn done(message: &str) -> Self {
        Self::new(Level::Success, message)
    }
}
