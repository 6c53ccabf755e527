//! Claude Code: `projects/<folder>/<chat>.jsonl`. There is no header; each record names its chat.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::log::{self, Log, Reader, Setting};
use crate::capture::text;
use crate::store::messages::Kind;

/// Any of these on a record says that it is neither typed nor an answer.
const MACHINE_FLAGS: [&str; 6] = [
    "isSidechain",
    "isMeta",
    "isCompactSummary",
    "isVisibleInTranscriptOnly",
    "isApiErrorMessage",
    "isAbortedMidStream",
];
/// How text begins that is filed under the user and has no flag, in some version.
const MACHINE_OPENINGS: [&str; 10] = [
    "<command-name>",
    "<local-command-",
    "<bash-",
    "<task-notification>",
    "<teammate-message",
    "<user-prompt-submit-hook>",
    "<session-start-hook>",
    "[Request interrupted by user",
    "Caveat: The messages below",
    "This session is being continued from a previous conversation",
];
/// Elements that are added to what was typed.
const ADDITIONS: [&str; 4] = ["system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics"];

pub fn wrote(record: &Value) -> bool {
    record["type"].is_string() && (record["sessionId"].is_string() || record["leafUuid"].is_string())
}

#[derive(Default)]
pub struct Claude {
    setting: Setting,
    has_own_records: bool,
}

impl Reader for Claude {
    fn take(&mut self, record: &Value, log: &mut Log) -> bool {
        let (message, attachment) = (&record["message"], &record["attachment"]);
        let (kind, text) = match record["type"].as_str() {
            Some("user") => (Kind::Prompt, typed(record, &message["content"])),
            // A prompt that was taken in mid-turn has no other record.
            Some("attachment") if is_queued_prompt(attachment) => {
                (Kind::Prompt, typed(attachment, &attachment["prompt"]))
            }
            Some("assistant") if message["model"] != "<synthetic>" => (
                Kind::Reply,
                text::join(log::texts(&message["content"]).filter(|text| *text != "(no content)")),
            ),
            _ => return false,
        };
        self.has_own_records |= record["isSidechain"] != true;
        log.is_subagent = !self.has_own_records;
        let (Some(key), Some(chat)) = (log::filled(&record["uuid"]), log::filled(&record["sessionId"]))
        else {
            return false;
        };
        log.chats.insert(chat.into());
        if text.is_empty() || is_flagged(record) {
            return false;
        }
        self.setting = Setting {
            chat: chat.into(),
            directory: log::filled(&record["cwd"]).map(log::folder).or(self.setting.directory.take()),
            branch: log::filled(&record["gitBranch"]).filter(|branch| *branch != "HEAD").map(Into::into),
        };
        let is_copy = [&record["forkedFrom"]["sessionId"], &record["requestSessionId"]]
            .iter()
            .any(|original| original.as_str().is_some_and(|original| original != chat));
        log.began_at = if is_copy { None } else { log.began_at.or(Some(log.time_of(record))) };
        log.say(record, &self.setting, key.into(), kind, &text);
        true
    }
}

fn is_queued_prompt(attachment: &Value) -> bool {
    attachment["type"] == "queued_command"
        && attachment["commandMode"].as_str().is_none_or(|mode| mode == "prompt")
}

fn is_flagged(record: &Value) -> bool {
    MACHINE_FLAGS.iter().any(|flag| record[flag] == true)
}

/// Older versions have none of these fields, so only a field that is there can speak against a prompt.
fn typed(record: &Value, content: &Value) -> String {
    let is_machines = is_flagged(record)
        || record["promptSource"] == "system"
        || record["origin"]["kind"].as_str().is_some_and(|kind| kind != "human")
        // The model's plan, handed to a new chat.
        || record["planContent"].is_string()
        || log::blocks(content).iter().any(|block| block["type"] == "tool_result");
    if is_machines {
        return String::new();
    }
    let texts: Vec<_> = log::texts(content).filter_map(as_typed).collect();
    text::join(texts.iter().map(String::as_str))
}

fn as_typed(text: &str) -> Option<String> {
    static ADDITION: LazyLock<Regex> = LazyLock::new(|| {
        let elements = ADDITIONS.map(|name| format!("<{name}>(?s:.*?)</{name}>"));
        Regex::new(&elements.join("|")).expect("the pattern is valid")
    });
    let text = ADDITION.replace_all(text, "");
    let text = text.trim();
    if text.starts_with("<command-message>") {
        let arguments = log::element(text, "command-args").unwrap_or_default();
        Some(format!("{} {arguments}", log::element(text, "command-name")?))
    } else if text.starts_with("<user-memory-input>") {
        log::element(text, "user-memory-input").map(Into::into)
    } else {
        (!MACHINE_OPENINGS.iter().any(|opening| text.starts_with(opening))).then(|| text.into())
    }
}
