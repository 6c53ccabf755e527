//! A chat as either OpenCode generation gives it, through its SDK or in an export file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::capture::activity::ToolCall;
use crate::capture::reports::Report;
use crate::capture::text::Part;
use crate::context::secrets::{Evidence, Found, Known};
use crate::import::sources::agents::Agent;
use crate::redact::Redactor;

/// The project id of every directory outside git, and of repositories with no commit.
const NO_PROJECT: &str = "global";
/// Stands between a chat's id and the mark of another project that it moved to.
pub const PART_MARK: char = '@';

#[derive(Deserialize)]
pub struct Transcript {
    #[serde(rename = "info")]
    pub head: Head,
    pub messages: Vec<Message>,
}

/// What a list of chats says about one.
#[derive(Deserialize, Clone, Default)]
#[serde(try_from = "RawHead")]
pub struct Head {
    pub id: String,
    pub title: String,
    /// Set for a subagent.
    pub parent: Option<String>,
    pub directory: PathBuf,
    pub worktree: PathBuf,
    /// The repository's main checkout, which outlives a linked worktree.
    pub main_checkout: Option<PathBuf>,
    /// The host's id for the repository, which its worktrees and clones share.
    pub repository: Option<String>,
    /// Read from a file, so it may have gone on since.
    pub is_exported: bool,
    pub created_at: i64,
    pub updated_at: i64,
    pub is_named_fork: bool,
    /// `None` for OpenCode's own.
    pub agent: Option<Agent>,
    /// The git branch of each message, for an agent that records it.
    pub branches: BTreeSet<Option<String>>,
    /// The chat that it was forked from, which only 2.x tells.
    pub origin: Option<String>,
    /// The first message of an undo that can still be redone.
    pub undone_from: Option<String>,
    pub is_of_2x: bool,
}

#[derive(Deserialize)]
#[serde(try_from = "RawMessage")]
pub enum Message {
    Prompt(Said),
    Reply(Said),
    /// The chat left this directory for another.
    MovedFrom(PathBuf),
    /// The host's own: a notice, a summary, a command that the person ran.
    Other(Said),
    /// The messages of a subagent that worked for the chat.
    Subagent(Vec<Message>),
    /// What a reader has learnt from tool output that it did not keep.
    Secrets(Arc<Known>),
}

#[derive(Default)]
pub struct Said {
    pub id: String,
    pub created_at: i64,
    pub parts: Vec<Part>,
    pub calls: Vec<Call>,
    /// For a reply on 1.x, its prompt's id.
    pub answers: Option<String>,
    pub is_summary: bool,
    pub is_unfinished: bool,
    pub branch: Option<String>,
}

pub struct Call {
    pub id: String,
    pub tool: ToolCall,
    /// The chat that it started.
    pub subagent: Option<String>,
}

impl Said {
    pub fn reports(&self) -> impl Iterator<Item = Report> {
        let announced = self.parts.iter().filter(|part| part.synthetic);
        let awaited = self.calls.iter().filter_map(|call| Report::of_call(&call.tool, &call.id));
        announced.filter_map(|part| Report::in_message(&self.id, &part.text)).chain(awaited)
    }
}

impl Message {
    pub fn said(&self) -> Option<&Said> {
        if let Self::Prompt(said) | Self::Reply(said) | Self::Other(said) = self { Some(said) } else { None }
    }

    /// Its own id, its prompt's, and those of the reports in it.
    pub fn ids(&self) -> impl Iterator<Item = String> {
        self.said().into_iter().flat_map(|said| {
            let own = [&said.id].into_iter().chain(&said.answers).cloned();
            own.chain(said.reports().map(|report| report.id))
        })
    }

    /// What redaction finds anywhere in it.
    pub fn secrets(&self, redactor: &Redactor) -> Vec<Found> {
        if let Self::Subagent(messages) = self {
            return messages.iter().flat_map(|message| message.secrets(redactor)).collect();
        }
        let Some(said) = self.said() else { return Vec::new() };
        let texts = said.parts.iter().map(|part| match self {
            _ if said.is_summary => Evidence::Summary(&part.text),
            Self::Prompt(_) => part.evidence(),
            _ => Evidence::Output(&part.text),
        });
        let calls = said.calls.iter().flat_map(|call| {
            let ToolCall { args, output, .. } = &call.tool;
            [Evidence::Arguments(args), Evidence::Output(output), Evidence::Answer(args, output)]
        });
        texts.chain(calls).map(|evidence| evidence.read(redactor)).collect()
    }
}

impl Head {
    /// A fork's copies have new ids and their first times. 1.x marks a fork only in its title,
    /// which can be changed, but an id holds the time at which it was made.
    pub fn has_copied(&self, message: &Said) -> bool {
        const ID_CLOCK: i64 = 1 << 36;
        const LONGEST_FORKING: i64 = 600_000;
        let made_at = message.id.get(4..13).and_then(|hex| i64::from_str_radix(hex, 16).ok());
        let made_with_chat = made_at
            .is_some_and(|time| time.wrapping_sub(self.created_at).rem_euclid(ID_CLOCK) < LONGEST_FORKING);
        self.agent.is_none() && message.created_at < self.created_at && (self.is_named_fork || made_with_chat)
    }

    /// The id of the whole chat, of which this may be the part in one project.
    pub fn whole_chat(&self) -> &str {
        self.id.split_once(PART_MARK).map_or(&self.id, |(whole, _)| whole)
    }

    /// `--sanitize` puts a placeholder in place of every text.
    pub fn is_sanitized(&self) -> bool {
        self.directory.to_string_lossy().contains("[redacted:session-directory:")
    }
}

#[derive(Deserialize)]
struct Time {
    created: i64,
    updated: Option<i64>,
    completed: Option<i64>,
}

#[derive(Deserialize)]
struct RawHead {
    id: String,
    title: Option<Text>,
    #[serde(rename = "parentID")]
    parent: Option<String>,
    #[serde(rename = "projectID")]
    project_id: Option<String>,
    time: Time,
    fork: Option<Value>,
    #[serde(default)]
    revert: Value,
    /// 1.x; 2.x has `location`.
    directory: Option<PathBuf>,
    location: Option<Location>,
    /// The directory, from the top of its worktree.
    #[serde(alias = "subpath")]
    path: Option<String>,
    project: Option<RawProject>,
}

#[derive(Deserialize)]
struct Location {
    directory: PathBuf,
}

#[derive(Deserialize)]
struct RawProject {
    #[serde(alias = "canonical")]
    worktree: PathBuf,
}

impl TryFrom<RawHead> for Head {
    type Error = &'static str;

    fn try_from(raw: RawHead) -> Result<Self, Self::Error> {
        let (is_1x, has_project) = (raw.location.is_none(), raw.project_id.as_deref() != Some(NO_PROJECT));
        let directory =
            raw.location.map(|at| at.directory).or(raw.directory).ok_or("the chat has no directory")?;
        let worktree = match raw.path {
            Some(path) if directory.ends_with(&path) => {
                directory.ancestors().nth(Path::new(&path).iter().count())
            }
            _ if is_1x && !has_project => directory.ancestors().last(),
            _ => None,
        };
        let title = raw.title.unwrap_or_default().0;
        Ok(Self {
            id: raw.id,
            parent: raw.parent,
            worktree: worktree.unwrap_or(&directory).to_owned(),
            directory,
            main_checkout: raw.project.filter(|_| has_project).map(|project| project.worktree),
            repository: raw.project_id.filter(|_| has_project),
            is_exported: false,
            created_at: raw.time.created,
            updated_at: raw.time.updated.unwrap_or(raw.time.created),
            is_named_fork: raw.fork.is_some() || title.contains("(fork #"),
            origin: raw.fork.and_then(|fork| Some(fork["sessionID"].as_str()?.to_owned())),
            undone_from: raw.revert["messageID"].as_str().map(Into::into),
            is_of_2x: !is_1x,
            title,
            ..Self::default()
        })
    }
}

/// 1.x nests a message under `info`, beside its `parts`; 2.x has it flat.
#[derive(Deserialize)]
struct RawMessage {
    info: Option<Box<RawMessage>>,
    #[serde(default, alias = "content")]
    parts: Vec<RawPart>,
    id: Option<String>,
    #[serde(alias = "type")]
    role: Option<String>,
    time: Option<Time>,
    text: Option<Text>,
    #[serde(rename = "parentID")]
    answers: Option<String>,
    /// `true` on a compaction's reply and an object of diffs on a prompt; on 2.x, a compaction's text.
    #[serde(default)]
    summary: Value,
    #[serde(default)]
    previous: Value,
    /// Of a shell command that the person ran.
    #[serde(default)]
    command: Value,
    #[serde(default)]
    output: Value,
    #[serde(default)]
    files: Value,
    subagent: Option<Vec<Message>>,
}

#[derive(Deserialize)]
struct RawPart {
    #[serde(rename = "type")]
    kind: String,
    text: Option<Text>,
    synthetic: Option<bool>,
    ignored: Option<bool>,
    /// A tool's name and its call's id on 1.x. 2.x has `name` and `id`.
    tool: Option<String>,
    #[serde(rename = "callID")]
    call_id: Option<String>,
    name: Option<String>,
    id: Option<String>,
    #[serde(default)]
    state: Value,
}

impl RawPart {
    fn into_call(mut self) -> Option<Call> {
        let state = self.state.as_object_mut().filter(|_| self.kind == "tool")?;
        let mut field = |name| state.remove(name).unwrap_or_default();
        let output = [field("output"), field("content"), field("error")]
            .iter()
            .flat_map(texts_in)
            .collect::<Vec<_>>()
            .join("\n");
        let (args, metadata) = (field("input"), field("metadata"));
        let subagent = metadata["sessionID"].as_str().or(metadata["sessionId"].as_str()).map(Into::into);
        let tool = ToolCall { tool: self.tool.or(self.name)?, args, output, failed: false };
        Some(Call { id: self.call_id.or(self.id).unwrap_or_default(), tool, subagent })
    }
}

/// The words in a result, in any of the forms that the hosts give one.
fn texts_in(result: &Value) -> Vec<&str> {
    match result {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        Value::Object(fields) => {
            let wording = fields.iter().filter(|(name, _)| !["type", "uri", "data"].contains(&name.as_str()));
            wording.flat_map(|(_, value)| texts_in(value)).collect()
        }
        _ => Vec::new(),
    }
}

/// The text files that are attached to a prompt on 2.x.
fn attachments(files: &Value) -> impl Iterator<Item = String> {
    let files = files.as_array().into_iter().flatten();
    let texts = files.filter(|file| file["mime"].as_str().is_some_and(|mime| mime.starts_with("text/")));
    texts.filter_map(|file| String::from_utf8(BASE64_STANDARD.decode(file["data"].as_str()?).ok()?).ok())
}

impl TryFrom<RawMessage> for Message {
    type Error = &'static str;

    fn try_from(mut raw: RawMessage) -> Result<Self, Self::Error> {
        if let Some(messages) = raw.subagent {
            return Ok(Self::Subagent(messages));
        }
        let (texts, others): (Vec<_>, Vec<_>) =
            std::mem::take(&mut raw.parts).into_iter().partition(|part| part.kind == "text");
        let parts = texts.into_iter().filter_map(|RawPart { text, synthetic, ignored, .. }| {
            Some(Part { text: text?.0, synthetic: synthetic == Some(true), ignored: ignored == Some(true) })
        });
        let raw = raw.info.take().map_or(raw, |info| *info);
        let (Some(id), Some(role), Some(time)) = (raw.id, raw.role, raw.time) else {
            return Err("a message lacks its id, role or time");
        };
        let typed = raw.text.map(|text| Part { text: text.0, synthetic: role != "user", ignored: false });
        let shown =
            texts_in(&raw.command).into_iter().chain(texts_in(&raw.output)).chain(raw.summary.as_str());
        let unsaid = shown.map(Into::into).chain(attachments(&raw.files));
        let unsaid = unsaid.map(|text| Part { text, synthetic: true, ignored: true });
        let said = Said {
            id,
            created_at: time.created,
            parts: typed.into_iter().chain(parts).chain(unsaid).collect(),
            calls: others.into_iter().filter_map(RawPart::into_call).collect(),
            answers: raw.answers,
            is_summary: raw.summary == true || role == "compaction",
            is_unfinished: role == "assistant" && time.completed.is_none(),
            branch: None,
        };
        Ok(match (role.as_str(), raw.previous["location"]["directory"].as_str()) {
            ("user", _) => Self::Prompt(said),
            ("assistant", _) => Self::Reply(said),
            ("location-switched", Some(directory)) => Self::MovedFrom(directory.into()),
            _ => Self::Other(said),
        })
    }
}

/// JavaScript can save half of a surrogate pair, which serde_json lets through only as bytes.
#[derive(Default)]
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(Self::default())
    }
}

impl de::Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self(text.to_owned()))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn head(mut fields: Value) -> Head {
        fields["id"] = json!("ses_1");
        fields["time"] = json!({ "created": 1_798_705_581_457_i64 });
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn the_worktree_is_what_the_host_reported_at_the_time() {
        for (fields, worktree) in [
            (
                json!({ "directory": "/w/shop/packages/api", "path": "packages/api", "projectID": "1f" }),
                "/w/shop",
            ),
            (json!({ "directory": "/w/shop", "path": "", "projectID": "global" }), "/w/shop"),
            (json!({ "directory": "/home/ann/notes", "path": "home/ann/notes", "projectID": "global" }), "/"),
            (json!({ "directory": "/home/ann/notes", "projectID": "global" }), "/"),
            (json!({ "directory": "/w/shop", "path": "elsewhere", "projectID": "1f" }), "/w/shop"),
            (
                json!({ "location": { "directory": "/w/shop/src" }, "subpath": "src", "projectID": "1f" }),
                "/w/shop",
            ),
            (
                json!({ "location": { "directory": "/home/ann/notes" }, "projectID": "global" }),
                "/home/ann/notes",
            ),
        ] {
            assert_eq!(head(fields.clone()).worktree, Path::new(worktree), "{fields}");
        }
    }

    #[test]
    fn a_forks_copies_are_known_without_its_title() {
        let (before, after) = (1_798_705_577_923, 1_798_705_581_516);
        for (title, id, created_at, is_copy) in [
            ("Renamed", "msg_2cb350d94001eJsMz0xEIekGsv", before, true),
            ("Renamed", "msg_2cb350dcc00113FEMXpaAaPARv", after, false),
            ("Cart (fork #1)", "msg_other", before, true),
            // The clock was set back after the chat began.
            ("Cart", "msg_2cb34ffc3001eJsMz0xEIekGsv", before, false),
        ] {
            let said = Said { id: id.into(), created_at, ..Said::default() };
            assert_eq!(
                head(json!({ "directory": "/w", "title": title })).has_copied(&said),
                is_copy,
                "{title} {id}"
            );
        }
    }

    #[test]
    fn half_a_surrogate_pair_does_not_lose_the_message() {
        let message =
            serde_json::from_str(r#"{"id":"m","type":"user","time":{"created":1},"text":"cut \ud83d"}"#);
        let Ok(Message::Prompt(said)) = message else { panic!("not read as a prompt") };
        assert_eq!(said.parts[0].text.trim_end_matches('\u{fffd}'), "cut ");
    }
}
