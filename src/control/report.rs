//! Lines for a person to read. The dialogs and the command line each lay them out.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::printable;
use crate::config::{Environment, SETTINGS};

#[derive(Serialize, Clone, Copy, PartialEq, Eq, Debug)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Plain,
    Muted,
    Good,
    Warning,
    Error,
}

#[derive(Serialize, Clone, Debug)]
pub struct Row {
    /// A row without one spans the report. An empty one continues the row above.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    pub text: String,
    pub tone: Tone,
}

impl Row {
    pub fn new(label: &str, text: impl AsRef<str>) -> Self {
        Self { label: Some(printable(label)), ..Self::note(text) }
    }

    pub fn note(text: impl AsRef<str>) -> Self {
        Self { label: None, text: printable(text.as_ref()), tone: Tone::Plain }
    }

    #[must_use]
    pub fn tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }
}

#[derive(Serialize, Debug)]
pub struct Section {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    pub rows: Vec<Row>,
}

impl Section {
    pub fn new(heading: &str, rows: Vec<Row>) -> Self {
        Self { heading: Some(printable(heading)), rows }
    }
}

impl From<Vec<Row>> for Section {
    fn from(rows: Vec<Row>) -> Self {
        Self { heading: None, rows }
    }
}

#[derive(Serialize, Debug)]
pub struct Report {
    pub title: String,
    pub sections: Vec<Section>,
}

/// "1 conclusion", "2 conclusions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// An error's message as a sentence.
pub fn sentence(message: &impl fmt::Display) -> String {
    let mut text = printable(&message.to_string());
    // A setting's name, a path or an address keeps its case.
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_plain = !first_word.is_empty() && first_word.chars().all(|c| c.is_ascii_lowercase());
    if is_plain && SETTINGS.iter().all(|setting| setting.key != first_word) {
        text[..1].make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?']) {
        text.push('.');
    }
    text
}

/// A path as a person would write it.
pub fn tilde(env: &Environment, path: &Path) -> String {
    path.strip_prefix(env.home())
        .map_or_else(|_| path.into(), |rest| Path::new("~").join(rest))
        .display()
        .to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_leaves_names_as_they_are() {
        for (message, expected) in [
            ("cannot reach it", "Cannot reach it."),
            ("workspace must be text", "workspace must be text."),
            ("baseUrl must be a URL", "baseUrl must be a URL."),
            ("http://localhost does not answer", "http://localhost does not answer."),
            ("did you mean enabled?", "Did you mean enabled?"),
        ] {
            assert_eq!(sentence(&message), expected);
        }
    }
}
