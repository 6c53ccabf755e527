//! Looks for secrets in each kind of a chat's text. The text is read in memory and dropped.

use serde_json::Value;

use crate::redact::{Findings, Redactor};

/// Of a longer text, half of this is read at either end. The hosts cut tool output at about 50 kB.
const MOST_BYTES: usize = 512 << 10;
/// A prompt is read whole, up to the size at which it is stored.
const MOST_PROMPT_BYTES: usize = 10 << 20;
/// A longer argument is a document, which needs no name before it.
const LONGEST_NAMED: usize = 1_000;
const COMMAND_FIELDS: [&str; 2] = ["command", "cmd"];

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Prompt(&'a str),
    /// A reply, an attachment or a tool's output.
    Output(&'a str),
    Arguments(&'a Value),
    /// A compaction's summary, which stands for history that may be out of reach.
    Summary(&'a str),
}

/// What redaction finds in one piece of evidence.
#[derive(Default)]
pub struct Found {
    pub(super) secrets: Vec<String>,
    pub(super) passages: Vec<String>,
    /// What the person said openly beside the passages.
    pub(super) public: String,
    pub(super) summary: Option<String>,
}

impl Evidence<'_> {
    pub fn read(self, redactor: &Redactor) -> Found {
        let mut found = Found::default();
        match self {
            Self::Prompt(text) if text.len() <= MOST_PROMPT_BYTES => {
                found.add(redactor.findings(text), redactor);
                if !found.passages.is_empty() {
                    found.public = redactor.text(ends(text)[0]).into_string();
                }
            }
            Self::Prompt(text) | Self::Output(text) => found.add_output(text, redactor),
            Self::Arguments(arguments) => found.add_argument("", arguments, redactor),
            Self::Summary(text) => {
                found.add_output(text, redactor);
                found.summary = Some(ends(text).concat());
            }
        }
        found
    }
}

impl Found {
    fn add(&mut self, findings: Findings, redactor: &Redactor) {
        self.secrets.extend(findings.secrets);
        for passage in findings.private_passages {
            let passage = ends(&passage).concat();
            self.secrets.extend(redactor.findings(&passage).secrets);
            self.passages.push(passage);
        }
    }

    fn add_output(&mut self, text: &str, redactor: &Redactor) {
        for part in ends(text).into_iter().filter(|part| !part.is_empty()).map(without_line_numbers) {
            let mut findings = redactor.findings(&part);
            // A file that only mentions the tag would be private to its end.
            if let Some(rest) = findings.private_passages.pop_if(|last| part.ends_with(last.as_str())) {
                findings.secrets.extend(redactor.findings(&rest.replace('<', " ")).secrets);
            }
            self.add(findings, redactor);
        }
    }

    fn add_argument(&mut self, name: &str, value: &Value, redactor: &Redactor) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(name, value)| self.add_argument(name, value, redactor));
            }
            Value::Array(items) => items.iter().for_each(|item| self.add_argument(name, item, redactor)),
            Value::String(line) if COMMAND_FIELDS.contains(&name) && line.len() <= MOST_BYTES => {
                self.add(redactor.command_findings(line), redactor);
            }
            Value::String(text) if text.len() <= LONGEST_NAMED && !text.contains('\n') => {
                self.add_output(&format!("{name}: {text}"), redactor);
            }
            Value::String(text) => self.add_output(text, redactor),
            _ => {}
        }
    }
}

/// The start and the end of a long text, or else all of it and nothing.
fn ends(text: &str) -> [&str; 2] {
    if text.len() <= MOST_BYTES {
        return [text, ""];
    }
    let half = MOST_BYTES / 2;
    [&text[..text.floor_char_boundary(half)], &text[text.ceil_char_boundary(text.len() - half)..]]
}

/// The hosts' read and search tools number each line, which would hide a file's format from redaction.
fn without_line_numbers(output: &str) -> String {
    fn content(line: &str) -> Option<&str> {
        let numbered = line.trim_start_matches(' ');
        let numbered = numbered.strip_prefix("Line ").unwrap_or(numbered);
        let rest = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
        let content = [": ", "| ", "\t", "→"].iter().find_map(|gap| rest.strip_prefix(gap));
        content.filter(|_| rest.len() < numbered.len())
    }
    output.split_inclusive('\n').map(|line| content(line).unwrap_or(line)).collect()
}
