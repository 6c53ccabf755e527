//! Where a record may show a secret that a prompt or a reply then repeats.

use serde_json::Value;

use super::Agent;
use super::log::{blocks, texts};
use crate::context::secrets::Evidence;

/// Claude Code's attachments that hold something of the user's, by a word of their type.
const TELLING_ATTACHMENTS: [&str; 3] = ["file", "selected", "hook"];

/// Each agent repeats a tool's output for its screen. Only the model's copy is read.
pub fn of(agent: Agent, record: &Value, each: &mut impl FnMut(Evidence)) {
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
            in_content(&record["message"]["content"], each);
        }
        Agent::Pi if record["type"] == "message" => {
            let message = &record["message"];
            in_content(&message["content"], each);
            if message["role"] == "bashExecution" {
                each(Evidence::Arguments(message));
            }
        }
        Agent::Codex if record["type"] == "response_item" => in_model_item(&record["payload"], each),
        Agent::Codex => in_model_item(record, each),
        _ => {}
    }
}

fn in_content(content: &Value, each: &mut impl FnMut(Evidence)) {
    texts(content).for_each(|text| each(Evidence::Output(text)));
    for block in blocks(content) {
        match block["type"].as_str() {
            Some("tool_use") => each(Evidence::Arguments(&block["input"])),
            Some("toolCall") => each(Evidence::Arguments(&block["arguments"])),
            Some("tool_result") => in_content(&block["content"], each),
            _ => {}
        }
    }
}

/// Codex writes arguments, and once wrote output, as JSON inside a string.
fn in_model_item(item: &Value, each: &mut impl FnMut(Evidence)) {
    if item["role"] == "user" {
        in_content(&item["content"], each);
    }
    each(Evidence::Arguments(&item["action"]));
    for value in ["arguments", "input", "output"].map(|field| &item[field]) {
        match value.as_str().filter(|text| text.starts_with('{')).map(serde_json::from_str) {
            Some(Ok(fields)) => each(Evidence::Arguments(&fields)),
            _ => in_content(value, each),
        }
    }
}
