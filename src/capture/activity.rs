//! The one-line note that a significant tool call leaves in memory.

use serde_json::Value;

use crate::redact::{Redacted, Redactor};

/// A finished call of one of the host's tools. Its output is never looked at.
pub struct ToolCall {
    pub tool: String,
    pub args: Value,
    pub failed: bool,
}

/// `None` when the call is not worth remembering.
pub fn note(call: &ToolCall, redactor: &Redactor) -> Option<Redacted> {
    let argument = |names: &[&str]| names.iter().find_map(|name| call.args.get(name)?.as_str());
    let text = match call.tool.to_lowercase().as_str() {
        "bash" | "shell" => format!("Ran: {}", argument(&["command"])?.split_whitespace().next()?),
        "write" => format!("Created: {}", argument(&["filePath", "path"])?),
        "edit" => format!("Edited: {}", argument(&["filePath", "path"])?),
        "task" | "subagent" => format!("Task: {}", argument(&["description", "prompt"])?),
        _ => return None,
    };
    let outcome = if call.failed { " (failed)" } else { "" };
    Some(redactor.text(&format!("[Tool] {text}{outcome}")))
}
