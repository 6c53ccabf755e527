//! The short note that a significant tool call leaves in memory.

use serde_json::Value;

use crate::redact::{Redacted, Redactor, shell};
use crate::text::notes::{FAILED, MARK, TO_DO};

/// In characters. A longer note is cut, after redaction.
const LONGEST_NOTE: usize = 500;
const LONGEST_TASK: usize = 200;

/// Tools that only read, or only keep the agent's own books.
const TRIVIAL: [&str; 19] = [
    "read",
    "file_read",
    "glob",
    "grep",
    "list",
    "ls",
    "lsp",
    "codesearch",
    "webfetch",
    "websearch",
    "skill",
    "question",
    "todoread",
    "todowrite",
    "plan_enter",
    "plan_exit",
    "invalid",
    // These two only hold other calls, each of which the host reports as well.
    "execute",
    "batch",
];

/// The lines of a patch that name a file, and what they do to it.
const PATCH_HEADERS: [(&str, &str); 4] = [
    ("*** Add File:", "Created"),
    ("*** Update File:", "Edited"),
    ("*** Move to:", "Moved to"),
    ("*** Delete File:", "Deleted"),
];

/// A finished call of one of the host's tools. Its output is never stored.
pub struct ToolCall {
    pub tool: String,
    pub args: Value,
    pub output: String,
    pub failed: bool,
}

impl ToolCall {
    /// Roughly. A file's whole content can be among them.
    pub fn argument_bytes(&self) -> usize {
        let fields = self.args.as_object().into_iter().flat_map(serde_json::Map::values);
        fields.map(|value| value.as_str().map_or_else(|| value.to_string().len(), str::len)).sum()
    }

    /// The files that it reads or changes.
    pub fn files(&self) -> Vec<&str> {
        match self.tool.to_lowercase().as_str() {
            "read" | "write" | "edit" | "multiedit" => {
                self.argument(&["filePath", "path", "file"]).into_iter().collect()
            }
            "apply_patch" | "patch" => patched_files(self.argument(&["patchText"]).unwrap_or_default())
                .map(|(_, path)| path)
                .collect(),
            _ => Vec::new(),
        }
    }

    /// The first of these arguments that holds some text. The two OpenCode generations name them differently.
    fn argument(&self, names: &[&str]) -> Option<&str> {
        names
            .iter()
            .filter_map(|name| self.args.get(name)?.as_str())
            .map(str::trim)
            .find(|text| !text.is_empty())
    }
}

/// `None` when the call is not worth remembering.
pub fn note(call: &ToolCall, redactor: &Redactor) -> Option<Redacted> {
    let labelled = |label, text| Redacted::join(&[Redacted::literal(label), text], ": ");
    let path = || call.argument(&["filePath", "path", "file"]).map(|path| redactor.text(path));
    let tool = call.tool.to_lowercase();
    let action = match tool.as_str() {
        "bash" | "shell" | "exec" => {
            labelled("Ran", shell::record(call.argument(&["command", "cmd"])?, redactor)?)
        }
        "write" | "file_write" => labelled("Created", path()?),
        "edit" | "multiedit" | "file_edit" => labelled("Edited", path()?),
        "apply_patch" | "patch" => {
            let changes: Vec<_> = patched_files(call.argument(&["patchText"])?)
                .map(|(change, path)| labelled(change, redactor.text(path)))
                .collect();
            if changes.is_empty() {
                Redacted::literal("Applied patch")
            } else {
                Redacted::join(&changes, "; ")
            }
        }
        "task" | "subagent" => {
            labelled("Task", redactor.text(call.argument(&["description", "prompt"])?).excerpt(LONGEST_TASK))
        }
        name if TRIVIAL.contains(&name) || name.starts_with("honcho_") || name.starts_with("honcho:") => {
            return None;
        }
        _ => Redacted::join(&[Redacted::literal("Used"), redactor.text(&call.tool)], " "),
    };
    let outcome = Redacted::literal(if call.failed { FAILED } else { "" });
    Some(Redacted::join(&[Redacted::literal(MARK), action.excerpt(LONGEST_NOTE), outcome], ""))
}

/// What a call that writes the agent's to-do list leaves open.
pub fn open_to_dos(call: &ToolCall, redactor: &Redactor) -> Option<Redacted> {
    let listed = call.args["todos"].as_array().filter(|_| call.tool.eq_ignore_ascii_case("todowrite"))?;
    let open =
        listed.iter().filter(|item| !matches!(item["status"].as_str(), Some("completed" | "cancelled")));
    let open: Vec<_> =
        open.filter_map(|item| item["content"].as_str()).map(|text| redactor.text(text)).collect();
    let list = Redacted::join(&open, "; ").excerpt(LONGEST_NOTE);
    Some(Redacted::join(&[Redacted::literal(MARK), Redacted::literal(TO_DO), list], ""))
}

fn patched_files(patch: &str) -> impl Iterator<Item = (&'static str, &str)> {
    patch.lines().filter_map(|line| {
        PATCH_HEADERS.iter().find_map(|&(header, change)| Some((change, line.strip_prefix(header)?.trim())))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn noted(tool: &str, args: Value, failed: bool) -> Option<String> {
        note(&ToolCall { tool: tool.to_owned(), args, output: String::new(), failed }, &Redactor::default())
            .map(Redacted::into_string)
    }

    #[test]
    fn significant_calls_of_both_generations() {
        let patch = "*** Begin Patch\n*** Add File: a.rs\n+*** Add File: content\n*** Update File: b.rs\r\n\
                     *** Move to: c.rs\n@@\n-x\n+y\n*** Delete File: d.rs\n*** End Patch";
        for (tool, args, expected) in [
            ("bash", json!({"command": "cargo test auth"}), "Ran: cargo test auth"),
            ("Shell", json!({"command": "mysql -pswordfish"}), "Ran: mysql (arguments redacted)"),
            ("write", json!({"filePath": "/app/a.rs", "content": "x"}), "Created: /app/a.rs"),
            ("edit", json!({"path": "a.rs", "oldString": "x", "newString": "y"}), "Edited: a.rs"),
            (
                "apply_patch",
                json!({"patchText": patch}),
                "Created: a.rs; Edited: b.rs; Moved to: c.rs; Deleted: d.rs",
            ),
            ("patch", json!({"patchText": "@@"}), "Applied patch"),
            ("task", json!({"description": "Find the bug", "prompt": "Look"}), "Task: Find the bug"),
            (
                "subagent",
                json!({"description": " ", "prompt": "Try pwd=hunter2"}),
                "Task: Try pwd=[redacted]",
            ),
            ("tracker_createIssue", json!({"title": "x"}), "Used tracker_createIssue"),
        ] {
            assert_eq!(noted(tool, args, false), Some(format!("[Tool] {expected}")));
        }
    }

    #[test]
    fn other_calls_leave_no_note() {
        for tool in
            ["read", "grep", "todowrite", "skill", "question", "execute", "honcho_search", "bash", "edit"]
        {
            assert_eq!(noted(tool, Value::Null, true), None, "{tool}");
        }
        assert_eq!(noted("bash", json!({"command": "git status"}), false), None);
    }

    #[test]
    fn a_failure_outlasts_the_cut() {
        let note =
            noted("bash", json!({"command": format!("make {}", "target ".repeat(200))}), true).unwrap();
        assert!(note.starts_with("[Tool] Ran: make target") && note.ends_with("target… (failed)"), "{note}");
        assert!(note.chars().count() < LONGEST_NOTE + 20);
    }

    #[test]
    fn a_secret_is_redacted_before_the_cut_can_disguise_it() {
        let prompt = format!("{}/ghp_{}", "a".repeat(LONGEST_TASK - 15), "q7Rk".repeat(9));
        let note = noted("task", json!({"prompt": prompt}), false).unwrap();
        assert!(note.ends_with("a/[redacted]"), "{note}");
    }
}
