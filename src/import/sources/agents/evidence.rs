//! Where a record may show a secret that a prompt or a reply then repeats.

use hashlink::LruCache;
use serde_json::Value;

use super::Agent;
use super::log::{blocks, texts};
use crate::context::secrets::Evidence;

/// Claude Code's attachments that hold something of the user's, by a word of their type.
const TELLING_ATTACHMENTS: [&str; 3] = ["file", "selected", "hook"];

const MOST_OPEN_CALLS: usize = 64;

/// The arguments of the calls whose output is yet to come, by their ids.
pub struct Calls(LruCache<String, Value>);

impl Default for Calls {
    fn default() -> Self {
        Self(LruCache::new(MOST_OPEN_CALLS))
    }
}

impl Calls {
    fn open(&mut self, id: &Value, arguments: &Value, each: &mut impl FnMut(Evidence)) {
        each(Evidence::Arguments(arguments));
        if let Some(id) = id.as_str().filter(|_| arguments.is_object()) {
            self.0.insert(id.to_owned(), arguments.clone());
        }
    }

    fn answer(&mut self, id: &Value, output: &Value, each: &mut impl FnMut(Evidence)) {
        if let Some(arguments) = id.as_str().and_then(|id| self.0.remove(id)) {
            texts(output).for_each(|text| each(Evidence::Answer(&arguments, text)));
        }
    }
}

/// Each agent repeats a tool's output for its screen. Only the model's copy is read.
pub fn of(agent: Agent, record: &Value, calls: &mut Calls, each: &mut impl FnMut(Evidence)) {
    match agent {
        Agent::Claude if record["type"] == "attachment" => {
            let attachment = &record["attachment"];
            let kind = attachment["type"].as_str().unwrap_or_default();
            if TELLING_ATTACHMENTS.iter().any(|word| kind.contains(word))
                && attachment["content"]["type"] != "image"
            {
                each(Evidence::Arguments(attachment));
            }
        }
        Agent::Claude if record["type"] == "user" || record["type"] == "assistant" => {
            in_content(&record["message"]["content"], calls, each);
        }
        Agent::Pi if record["type"] == "message" => {
            let message = &record["message"];
            in_content(&message["content"], calls, each);
            calls.answer(&message["toolCallId"], &message["content"], each);
            if message["role"] == "bashExecution" {
                each(Evidence::Arguments(message));
                each(Evidence::Answer(message, message["output"].as_str().unwrap_or_default()));
            }
        }
        Agent::Codex if record["type"] == "response_item" => in_model_item(&record["payload"], calls, each),
        Agent::Codex => in_model_item(record, calls, each),
        _ => {}
    }
}

fn in_content(content: &Value, calls: &mut Calls, each: &mut impl FnMut(Evidence)) {
    texts(content).for_each(|text| each(Evidence::Output(text)));
    for block in blocks(content) {
        match block["type"].as_str() {
            Some("tool_use") => calls.open(&block["id"], &block["input"], each),
            Some("toolCall") => calls.open(&block["id"], &block["arguments"], each),
            Some("tool_result") => {
                in_content(&block["content"], calls, each);
                calls.answer(&block["tool_use_id"], &block["content"], each);
            }
            _ => {}
        }
    }
}

/// Codex writes arguments, and once wrote output, as JSON inside a string.
fn in_model_item(item: &Value, calls: &mut Calls, each: &mut impl FnMut(Evidence)) {
    if item["role"] == "user" {
        in_content(&item["content"], calls, each);
    }
    let id = &item["call_id"];
    calls.open(id, &item["action"], each);
    for field in ["arguments", "input", "output"] {
        let value = &item[field];
        match value.as_str().filter(|text| text.starts_with('{')).map(serde_json::from_str::<Value>) {
            Some(Ok(fields)) if field == "output" => {
                each(Evidence::Arguments(&fields));
                calls.answer(id, &fields["output"], each);
            }
            Some(Ok(fields)) => calls.open(id, &fields, each),
            _ => in_content(value, calls, each),
        }
    }
    if !item["output"].is_null() {
        calls.answer(id, &item["output"], each);
    }
}
