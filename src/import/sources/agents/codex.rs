//! Codex: `sessions/<date>/rollout-….jsonl`, in three shapes. The oldest has bare model items. The
//! next wraps those and adds message events, which the newest replaces with completed items.

use std::collections::HashMap;

use serde_json::Value;

use super::log::{self, Log, Reader, Setting};
use crate::capture::text;
use crate::store::messages::Kind;

/// How text begins that Codex itself sends in the user's role.
const MACHINE_OPENINGS: [&str; 14] = [
    "<environment_context>",
    "<user_instructions>",
    "<user_shell_command>",
    "<user_action>",
    "<skill>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<hook_prompt",
    "<heartbeat>",
    "<image>",
    "<image name=",
    "</image>",
    "# AGENTS.md instructions",
    "Generate a file named AGENTS.md",
];
/// The IDE extension and the desktop app put their context before one of these.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
/// Codex can copy another agent's chat, tool output included. These mark the copy's turns, and its end.
const COPIED_TURN: &str = "external-import-turn-";
const END_OF_COPY: &str = "<EXTERNAL SESSION IMPORTED>";
/// Migration invents turn ids that begin so, and they repeat across chats.
const INVENTED_TURN: &str = "rollout-";
/// A fork writes its replay in one go, so a pause of this many milliseconds ends it.
const REPLAY_PAUSE: i64 = 500;

pub fn wrote(record: &Value) -> bool {
    is_bare_header(record)
        || record["payload"].is_object()
            && matches!(record["type"].as_str(), Some("session_meta" | "response_item" | "event_msg"))
}

fn is_bare_header(record: &Value) -> bool {
    let has = |field| record.get(field).is_some();
    !has("type") && record["id"].is_string() && has("timestamp") && (has("instructions") || has("git"))
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    ModelItem,
    Event,
    CompletedItem,
}

#[derive(Default)]
pub struct Codex {
    setting: Setting,
    turn: Option<String>,
    /// The original chat, and the time of the last line that replayed it.
    replay: Option<(String, i64)>,
    /// How many prompts and replies each turn has had, or a chat that has no turn ids.
    counts: HashMap<(String, bool), usize>,
    /// Model items repeat the events and hold all the machine's text, so they serve only without events.
    has_events: bool,
    /// How many messages came from bare items, which a later Codex may have appended to.
    bare_messages: usize,
    last: Option<(Shape, Kind, String)>,
    /// A review's prompt and raw findings are a subagent's, although they are filed here.
    is_reviewing: bool,
}

impl Reader for Codex {
    fn take(&mut self, record: &Value, log: &mut Log) -> bool {
        let payload = &record["payload"];
        match record["type"].as_str() {
            None if is_bare_header(record) => self.header(record, record, log),
            Some("session_meta") => self.header(record, payload, log),
            _ if self.setting.chat.is_empty() => return false,
            Some("turn_context") => self.move_to(log::filled(&payload["cwd"])),
            Some("message") => {
                self.model_item(record, record, log);
                self.bare_messages = log.messages.len();
            }
            Some("response_item") if !self.has_events && payload["type"] == "message" => {
                self.model_item(record, payload, log);
            }
            Some("event_msg") => return self.event(record, payload, log),
            _ => return false,
        }
        true
    }

    fn finish(&mut self, log: &mut Log) {
        log.lacks_header = self.setting.chat.is_empty();
    }
}

impl Codex {
    /// Only the first is the file's own.
    fn header(&mut self, record: &Value, header: &Value, log: &mut Log) {
        let (Some(id), time) = (log::filled(&header["id"]), log.time_of(record)) else { return };
        if !self.setting.chat.is_empty() {
            self.replay = (id != self.setting.chat).then(|| (id.into(), time));
            return;
        }
        let git = &header["git"];
        self.setting =
            Setting { chat: id.into(), directory: None, branch: log::filled(&git["branch"]).map(Into::into) };
        self.move_to(log::filled(&header["cwd"]));
        self.replay = log::filled(&header["forked_from_id"]).map(|original| (original.into(), time));
        log.began_at = Some(time);
        log.repository = log::filled(&git["repository_url"]).map(Into::into);
        log.fork = self.replay.clone().map(|(original, _)| (id.into(), original));
        let source = &header["source"];
        let parent = &source["subagent"]["thread_spawn"]["parent_thread_id"];
        log.chats.extend(
            [&header["id"], &header["session_id"], parent]
                .into_iter()
                .filter_map(log::filled)
                .map(Into::into),
        );
        log.is_subagent = ["subagent", "internal"]
            .iter()
            .any(|kind| source == kind || source.get(kind).is_some() || header["thread_source"] == *kind);
    }

    fn move_to(&mut self, directory: Option<&str>) {
        self.setting.directory = directory.map(log::folder).or(self.setting.directory.take());
    }

    fn model_item(&mut self, record: &Value, item: &Value, log: &mut Log) {
        let Some(kind) = log::kind_of(&item["role"]) else { return };
        for context in log::texts(&item["content"]).filter(|text| text.starts_with(MACHINE_OPENINGS[0])) {
            let in_words =
                || context.lines().find_map(|line| line.strip_prefix("Current working directory: "));
            self.move_to(log::element(context, "cwd").or_else(in_words));
        }
        self.say(record, Shape::ModelItem, kind, &item["content"], log);
    }

    fn event(&mut self, record: &Value, event: &Value, log: &mut Log) -> bool {
        let item = if event["type"] == "item_completed" { &event["item"] } else { event };
        let said = match item["type"].as_str().unwrap_or_default() {
            "user_message" if item["kind"].as_str().is_some_and(|kind| kind != "plain") => return false,
            "user_message" => Some((Shape::Event, Kind::Prompt, &item["message"])),
            "agent_message" => Some((Shape::Event, Kind::Reply, &item["message"])),
            "UserMessage" => Some((Shape::CompletedItem, Kind::Prompt, &item["content"])),
            "AgentMessage" => Some((Shape::CompletedItem, Kind::Reply, &item["content"])),
            "task_started" | "turn_started" => {
                self.turn = log::filled(&event["turn_id"])
                    .filter(|id| !id.starts_with(INVENTED_TURN))
                    .map(Into::into);
                self.last = None;
                None
            }
            "entered_review_mode" | "EnteredReviewMode" => {
                self.is_reviewing = true;
                None
            }
            "exited_review_mode" | "ExitedReviewMode" | "turn_aborted" | "task_complete" => {
                self.is_reviewing = false;
                None
            }
            _ => return false,
        };
        if !std::mem::replace(&mut self.has_events, true) {
            for repeated in log.messages.split_off(self.bare_messages) {
                let scope = (self.setting.chat.clone(), repeated.kind == Kind::Prompt);
                self.counts.entry(scope).and_modify(|count| *count -= 1);
            }
            self.last = None;
        }
        if let Some((shape, kind, content)) = said {
            self.say(record, shape, kind, content, log);
        }
        true
    }

    /// Item ids are missing in one shape and renumbered in another, so a message is known by its place in its turn.
    fn say(&mut self, record: &Value, shape: Shape, kind: Kind, content: &Value, log: &mut Log) {
        let text = if kind == Kind::Prompt {
            text::join(log::texts(content).filter_map(typed))
        } else {
            log::joined(content)
        };
        if text == END_OF_COPY {
            return log.messages.clear();
        }
        let is_twin =
            self.last.take().is_some_and(|last| last.0 != shape && last.1 == kind && last.2 == text);
        let is_copy = self.turn.as_ref().is_some_and(|turn| turn.starts_with(COPIED_TURN));
        if text.is_empty() || is_twin || is_copy || self.is_reviewing {
            return;
        }
        let time = log.time_of(record);
        self.replay =
            self.replay.take().filter(|(_, last)| time - last < REPLAY_PAUSE).map(|(chat, _)| (chat, time));
        let original = self.replay.as_ref().filter(|_| self.has_events).map(|(original, _)| original);
        let scope = self.turn.as_ref().or(original).unwrap_or(&self.setting.chat);
        let count = self.counts.entry((scope.clone(), kind == Kind::Prompt)).or_default();
        *count += 1;
        let key = format!("{scope}:{}:{count}", if kind == Kind::Prompt { "user" } else { "assistant" });
        log.say(record, &self.setting, key, kind, &text);
        self.last = Some((shape, kind, text));
    }
}

fn typed(text: &str) -> Option<&str> {
    let request = REQUEST_HEADINGS.iter().find_map(|heading| {
        text.rsplit_once(heading)
            .map(|(_, request)| request)
            .or_else(|| text.strip_prefix(heading.trim_start()))
    });
    let is_machines = MACHINE_OPENINGS.iter().any(|opening| text.trim_start().starts_with(opening));
    (!is_machines).then(|| request.unwrap_or(text))
}
