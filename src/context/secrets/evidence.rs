//! Looks for secrets in each kind of a chat's text. The text is read in memory and dropped.

use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use regex::{Match, Regex};
use serde_json::Value;

use crate::redact::shell::{Request, printed_secrets};
use crate::redact::{Findings, Redactor, is_given_openly};

/// Of a longer text, half of this is read at either end. The hosts cut tool output at about 50 kB.
const MOST_BYTES: usize = 512 << 10;
/// A prompt is read whole, up to the size at which it is stored.
const MOST_PROMPT_BYTES: usize = 10 << 20;
/// A longer argument is a document, which needs no name before it.
const LONGEST_NAMED: usize = 1_000;
/// Longer output is more than a value.
const LONGEST_ANSWER: usize = 4 << 10;
/// Of one text's secrets, so many are looked for under an open name. This keeps the time linear.
const MOST_LOOKED_UP: usize = 64;
const SHORTEST_ENCODED: usize = 6;
/// The arguments that say what a tool is to read, by how their names end.
const NAMING_FIELDS: [&str; 6] = ["path", "file", "name", "key", "field", "id"];
const COMMAND_FIELDS: [&str; 2] = ["command", "cmd"];

#[derive(Clone, Copy)]
pub enum Evidence<'a> {
    Prompt(&'a str),
    /// A reply, an attachment or a tool's output.
    Output(&'a str),
    Arguments(&'a Value),
    /// A tool's arguments and its output, for a value that only the arguments show to be secret.
    Answer(&'a Value, &'a str),
    /// A compaction's summary, which stands for history that may be out of reach.
    Summary(&'a str),
}

/// What redaction finds in one piece of evidence.
#[derive(Default)]
pub struct Found {
    pub(super) secrets: Vec<String>,
    /// Passwords that are also the name of a user, a database or a service.
    pub(super) namesakes: Vec<String>,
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
                found.add(redactor.findings(text), ends(text)[0], redactor);
                if !found.passages.is_empty() {
                    found.public = redactor.text(ends(text)[0]).into_string();
                }
            }
            Self::Prompt(text) | Self::Output(text) => found.add_output(text, redactor),
            Self::Arguments(arguments) => found.add_argument("", arguments, redactor),
            Self::Answer(arguments, output) => found.add_answer(arguments, output, redactor),
            Self::Summary(text) => {
                found.add_output(text, redactor);
                found.summary = Some(ends(text).concat());
            }
        }
        found
    }
}

impl Found {
    fn add(&mut self, findings: Findings, text: &str, redactor: &Redactor) {
        let is_all_open = findings.private_passages.is_empty();
        for (at, secret) in findings.secrets.into_iter().enumerate() {
            if is_all_open && at < MOST_LOOKED_UP && is_given_openly(&secret, text) {
                self.namesakes.push(secret);
            } else {
                self.add_secret(secret, redactor);
            }
        }
        for passage in findings.private_passages {
            let passage = ends(&passage).concat();
            for secret in redactor.findings(&passage).secrets {
                self.add_secret(secret, redactor);
            }
            self.passages.push(passage);
        }
    }

    /// With what it says in base64: a password, a login, or a document that holds some.
    fn add_secret(&mut self, secret: String, redactor: &Redactor) {
        match decoded(&secret) {
            Some(text) if text.contains(['\n', '{']) || text.len() > LONGEST_NAMED => {
                self.secrets.extend(redactor.findings(&text).secrets);
            }
            Some(text) => {
                let inner = redactor.findings(&text).secrets;
                self.secrets.extend(if inner.is_empty() { vec![text] } else { inner });
            }
            None => {}
        }
        self.secrets.push(secret);
    }

    fn add_answer(&mut self, arguments: &Value, output: &str, redactor: &Redactor) {
        let Some(fields) = arguments.as_object().filter(|_| output.len() <= LONGEST_ANSWER) else { return };
        let output = without_line_numbers(output);
        let mut ask = |request: Request| {
            for secret in printed_secrets(request, &output) {
                self.add_secret(secret.to_owned(), redactor);
            }
        };
        match COMMAND_FIELDS.iter().find_map(|name| fields.get(*name)) {
            Some(Value::String(line)) => ask(Request::Command(line)),
            Some(Value::Array(words)) => {
                let quoted = words
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|it| format!("'{}' ", it.replace('\'', r"'\''")));
                ask(Request::Command(&quoted.collect::<String>()));
            }
            _ => {
                let is_naming =
                    |field: &str| NAMING_FIELDS.iter().any(|end| field.to_ascii_lowercase().ends_with(end));
                let names =
                    fields.iter().filter(|(field, _)| is_naming(field)).filter_map(|(_, it)| it.as_str());
                names.map(Request::Name).for_each(ask);
            }
        }
    }

    fn add_output(&mut self, text: &str, redactor: &Redactor) {
        for part in ends(text).into_iter().filter(|part| !part.is_empty()).map(without_line_numbers) {
            let mut findings = redactor.findings(&part);
            // A file that only mentions the tag would be private to its end.
            if let Some(rest) = findings.private_passages.pop_if(|last| part.ends_with(last.as_str())) {
                findings.secrets.extend(redactor.findings(&rest.replace('<', " ")).secrets);
                findings.private_passages.extend(meant_as_private(&part).map(str::to_owned));
            }
            self.add(findings, &part, redactor);
        }
    }

    fn add_argument(&mut self, name: &str, value: &Value, redactor: &Redactor) {
        match value {
            Value::Object(fields) => {
                fields.iter().for_each(|(name, value)| self.add_argument(name, value, redactor));
            }
            Value::Array(items) => items.iter().for_each(|item| self.add_argument(name, item, redactor)),
            Value::String(line) if COMMAND_FIELDS.contains(&name) && line.len() <= MOST_BYTES => {
                self.add(redactor.command_findings(line), line, redactor);
            }
            Value::String(text) if text.len() <= LONGEST_NAMED && !text.contains('\n') => {
                self.add_output(&format!("{name}: {text}"), redactor);
            }
            Value::String(text) => self.add_output(text, redactor),
            _ => {}
        }
    }
}

/// The text that `secret` is the base64 of, if any.
fn decoded(secret: &str) -> Option<String> {
    let digits = secret.rsplit(' ').next()?.trim_end_matches('=');
    let text = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(digits).ok()?).ok()?;
    let is_text = !text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    (is_text && digits.len() >= SHORTEST_ENCODED).then(|| text.trim().to_owned())
}

/// The passages of a text whose tags do not pair up. An unclosed tag counts unless it reads as a word of
/// a sentence or of code. At the start of a line it holds up to the next tag, elsewhere for its paragraph.
fn meant_as_private(text: &str) -> impl Iterator<Item = &str> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)<(/?)private(?: [\w -]*=[\w =\x22'-]*)? *>").expect("the pattern is tested")
    });
    let mut tags = TAG.find_iter(text).peekable();
    let is_closing = |tag: &Match| tag.as_str().starts_with("</");
    let passages = std::iter::from_fn(move || {
        let tag = tags.find(|tag| !is_closing(tag))?;
        let (before, next) = (&text[..tag.start()], tags.peek());
        let inside = &text[tag.end()..next.map_or(text.len(), Match::start)];
        let starts_line = before.trim_end_matches([' ', '\t']).chars().last().is_none_or(|last| last == '\n');
        let start = if starts_line { inside.trim_start() } else { inside.trim_start_matches(' ') };
        let carries_on = inside.starts_with(' ') && start.starts_with(char::is_lowercase);
        let opens = start.starts_with(|c: char| c.is_alphanumeric() || starts_line && "-*#".contains(c))
            && !carries_on
            && !before.ends_with(|c: char| c.is_ascii_alphanumeric());
        Some(if next.is_some_and(is_closing) || opens && starts_line {
            Some(inside)
        } else {
            inside.split("\n\n").next().and_then(|it| it.split("\n\r\n").next()).filter(|_| opens)
        })
    });
    passages.flatten()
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
