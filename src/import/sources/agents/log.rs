//! What a reader makes of one file.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::capture::text;
use crate::clock;
use crate::store::messages::Kind;

pub trait Reader {
    /// Says whether the record had any part in the log, so that a second reading can pass over the rest.
    fn take(&mut self, record: &Value, log: &mut Log) -> bool;

    fn finish(&mut self, _log: &mut Log) {}
}

#[derive(Default)]
pub struct Log {
    pub messages: Vec<Spoken>,
    /// When the file's own part began, which is later for a fork than for its original.
    pub began_at: Option<i64>,
    /// The address of the git remote.
    pub repository: Option<String>,
    pub is_subagent: bool,
    /// The chats that its records are of, or were made for.
    pub chats: BTreeSet<String>,
    /// Its chat and the one that it continues, if it need not hold a copy of that.
    pub fork: Option<(String, String)>,
    /// The line that names the chat and its folder was not found.
    pub lacks_header: bool,
    /// The latest time that a record gave.
    time: i64,
}

/// Where something was said.
#[derive(Default, Clone)]
pub struct Setting {
    pub chat: String,
    pub directory: Option<PathBuf>,
    pub branch: Option<String>,
}

/// What the person typed, or the agent answered.
pub struct Spoken {
    /// The same in every copy of the message.
    pub key: String,
    pub kind: Kind,
    pub text: String,
    pub time: i64,
    pub setting: Setting,
}

impl Log {
    /// `time` stands in until a record gives one.
    pub fn new(time: i64) -> Self {
        Self { time, ..Self::default() }
    }

    /// The record's time, or else the one before it.
    pub fn time_of(&mut self, record: &Value) -> i64 {
        self.time = record["timestamp"].as_str().and_then(clock::parse).unwrap_or(self.time);
        self.time
    }

    pub fn say(&mut self, record: &Value, setting: &Setting, key: String, kind: Kind, text: &str) {
        let (time, text) = (self.time_of(record), text.trim());
        if !text.is_empty() {
            self.messages.push(Spoken { key, kind, text: text.into(), time, setting: setting.clone() });
        }
    }
}

pub fn kind_of(role: &Value) -> Option<Kind> {
    match role.as_str()? {
        "user" => Some(Kind::Prompt),
        "assistant" => Some(Kind::Reply),
        _ => None,
    }
}

/// A text that is there and not empty.
pub fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub fn blocks(content: &Value) -> &[Value] {
    content.as_array().map_or(&[], Vec::as_slice)
}

/// Content is a text, or blocks of which some are text.
pub fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let is_text = |block: &&Value| {
        matches!(block["type"].as_str(), Some("text" | "Text" | "input_text" | "output_text"))
    };
    let in_blocks = blocks(content).iter().filter(is_text).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(in_blocks)
}

pub fn joined(content: &Value) -> String {
    text::join(texts(content))
}

/// The inside of the first `<name>` element.
pub fn element<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let rest = text.split_once(&format!("<{name}>"))?.1;
    Some(rest.rsplit_once(&format!("</{name}>"))?.0.trim())
}

/// A path of another system would be taken as relative, and so join the current project.
pub fn folder(path: &str) -> PathBuf {
    let folder = dunce::simplified(path.as_ref());
    if folder.has_root() { folder.into() } else { format!("/{}", path.replace('\\', "/")).into() }
}
