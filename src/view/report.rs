//! Lines for a person to read. The dialogs and the command line each lay them out.

use serde::Serialize;

use crate::text::printable;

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
