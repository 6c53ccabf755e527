//! pi: `sessions/<folder>/<time>_<chat>.jsonl`, a header and then entries.

use serde_json::Value;

use super::log::{self, Log, Reader, Setting};
use crate::store::messages::Kind;

pub fn wrote(record: &Value) -> bool {
    record["type"] == "session" && record["id"].is_string()
        || record["type"] == "message" && record["message"]["role"].is_string()
}

#[derive(Default)]
pub struct Pi {
    setting: Setting,
    /// An early version gave a branch's copies new times, so that their keys differ from the originals'.
    branched_at: Option<i64>,
}

impl Reader for Pi {
    fn take(&mut self, record: &Value, log: &mut Log) -> bool {
        if record["type"] == "session" {
            let chat = record["id"].as_str().unwrap_or_default().into();
            self.setting =
                Setting { chat, directory: log::filled(&record["cwd"]).map(log::folder), branch: None };
            log.chats.insert(self.setting.chat.clone());
            log.began_at = Some(log.time_of(record));
            self.branched_at = log.began_at.filter(|_| record["branchedFrom"].is_string());
            return true;
        }
        let message = &record["message"];
        let Some(kind) = log::kind_of(&message["role"]).filter(|_| record["type"] == "message") else {
            return false;
        };
        let (made_at, time) = (message["timestamp"].as_i64().unwrap_or_default(), log.time_of(record));
        let is_restamped = self.branched_at.is_some_and(|branch| made_at < branch && branch <= time);
        let text = log::joined(&message["content"]);
        if text.is_empty()
            || is_restamped
            || matches!(message["stopReason"].as_str(), Some("aborted" | "error"))
        {
            return false;
        }
        // Entry ids are short, and version 1 gets random ones whenever it is opened.
        let [role, filed_at] =
            [&message["role"], &record["timestamp"]].map(|text| text.as_str().unwrap_or_default());
        let text = if kind == Kind::Prompt { typed(&text) } else { text };
        log.say(record, &self.setting, format!("{role}:{made_at}:{filed_at}"), kind, &text);
        true
    }

    fn finish(&mut self, log: &mut Log) {
        log.lacks_header = self.setting.chat.is_empty();
    }
}

/// A file or a skill may itself hold its closing tag, so the last one counts.
fn typed(text: &str) -> String {
    let after = |closing: &str| text.rsplit_once(closing).map(|(_, rest)| rest.trim());
    let skill = text.strip_prefix("<skill name=\"").and_then(|rest| rest.split_once('"'));
    match skill.zip(after("\n</skill>")) {
        Some(((name, _), arguments)) => format!("/skill:{name} {arguments}"),
        None if text.starts_with("<file name=\"") && text.ends_with("</file>") => String::new(),
        None if text.starts_with("<file name=\"") => after("</file>\n").unwrap_or(text).into(),
        None => text.into(),
    }
}
