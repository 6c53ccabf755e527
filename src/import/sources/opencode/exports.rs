//! OpenCode's export files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::transcript::{Head, Message, Transcript};
use crate::text::json;

/// Attachments and tool output make exports large, but none is this large.
const MAX_BYTES: u64 = 1 << 30;
/// These are tried last, so a file that fails here is of no known format.
const UNKNOWN: &str = "not an OpenCode export, nor a chat of Claude Code, Codex or pi";

#[derive(Default)]
pub struct Exports {
    /// For each chat, its newest export.
    chats: HashMap<String, (Head, usize, PathBuf)>,
}

impl Exports {
    pub fn add(&mut self, head: Head, messages: usize, path: &Path) {
        let age = (head.updated_at, messages);
        if self.chats.get(&head.id).is_none_or(|(known, length, _)| (known.updated_at, *length) < age) {
            self.chats.insert(head.id.clone(), (head, messages, path.into()));
        }
    }

    pub fn heads(&self) -> impl Iterator<Item = &Head> {
        self.chats.values().map(|(head, ..)| head)
    }

    /// Reads one of [`Self::heads`] again, with those of its subagents that were exported too.
    pub fn read(&self, chat: &str) -> Result<Transcript, String> {
        let mut transcript = self.read_alone(chat)?;
        let (mut seen, mut unread) = (BTreeSet::from([chat.to_owned()]), subagents(&transcript.messages));
        while let Some(id) = unread.pop() {
            if self.chats.contains_key(&id) && seen.insert(id.clone()) {
                let messages = self.read_alone(&id)?.messages;
                unread.extend(subagents(&messages));
                transcript.messages.push(Message::Subagent(messages));
            }
        }
        Ok(transcript)
    }

    fn read_alone(&self, chat: &str) -> Result<Transcript, String> {
        let path = &self.chats[chat].2;
        let transcript = read(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        if transcript.head.id == chat {
            Ok(transcript)
        } else {
            Err(format!("{} has changed", path.display()))
        }
    }
}

fn subagents(messages: &[Message]) -> Vec<String> {
    let calls = messages.iter().filter_map(Message::said).flat_map(|said| &said.calls);
    calls.filter_map(|call| call.subagent.clone()).collect()
}

pub fn read(path: &Path) -> Result<Transcript, String> {
    let file = path.metadata().map_err(|error| error.to_string())?;
    if file.len() > MAX_BYTES {
        return Err(format!("{UNKNOWN}: an export may have up to 1 GB"));
    }
    let bytes = std::fs::read(path).map_err(|error| error.to_string())?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        return Err(format!("{UNKNOWN}: it is not {} text", encoding.name()));
    }
    // serde's own message can quote the file, which may hold anything.
    let transcript: Transcript = json::parse(&text).map_err(|error| {
        let fault = match error.classify() {
            serde_json::error::Category::Eof => "it ends too early",
            serde_json::error::Category::Data => "its JSON is not a chat with its messages",
            _ => "it is not JSON",
        };
        format!(
            "{UNKNOWN}: {fault} (line {}). Make an export with `opencode export ID > FILE`, \
             or on 2.x `opencode session export ID > FILE`",
            error.line()
        )
    })?;
    if transcript.head.is_sanitized() {
        return Err(
            "exported with --sanitize, which removes every message's text; export it again without".into()
        );
    }
    Ok(transcript)
}
