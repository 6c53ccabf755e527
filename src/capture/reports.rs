//! A subagent's final report, which is remembered as a reply of the agent that it worked for.

use super::activity::ToolCall;

const TOOLS: [&str; 2] = ["task", "subagent"];
/// How each OpenCode generation wraps a report.
const WRAPPERS: [(&str, &str); 2] = [("<task ", "</task>"), ("<subagent ", "</subagent>")];

#[derive(Debug, PartialEq)]
pub struct Report {
    /// The same in a live turn and in history.
    pub id: String,
    pub text: String,
}

impl Report {
    /// Of a subagent that the turn waited for.
    pub fn of_call(call: &ToolCall, call_id: &str) -> Option<Self> {
        let (subagent, text) = unwrap(&call.output).filter(|_| TOOLS.contains(&call.tool.as_str()))?;
        // A subagent can be resumed, and some providers number their calls from zero in every step.
        Some(Self { id: format!("{subagent}/report-{call_id}-{}", text.len()), text: text.into() })
    }

    /// Of one in the background, which the host announces in a message of its own.
    pub fn in_message(message_id: &str, text: &str) -> Option<Self> {
        unwrap(text).map(|(_, text)| Self { id: format!("{message_id}/report"), text: text.into() })
    }
}

/// The subagent's chat and its words, if it has finished.
fn unwrap(output: &str) -> Option<(&str, &str)> {
    let inside =
        |(open, close): &(&str, &str)| Some(output.trim_start().strip_prefix(open)?.rsplit_once(close)?.0);
    let (attributes, body) = WRAPPERS.iter().find_map(inside)?.split_once(">\n")?;
    let result = body.split_once("<task_result>").and_then(|(_, rest)| rest.rsplit_once("</task_result>"));
    let subagent = attributes.split('"').nth(1).filter(|_| attributes.contains("state=\"completed\""))?;
    Some((subagent, result.map_or(body, |(text, _)| text).trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_finished_subagent_has_a_report() {
        for (output, expected) in [
            (
                "<task id=\"s\" state=\"completed\">\n<summary>x</summary>\n<task_result>\nFound.\n</task_result>\n</task>",
                Some(("s", "Found.")),
            ),
            (
                "<subagent sessionID=\"s\" state=\"completed\">\nFound.\n</subagent>\n\nA plugin's hint.",
                Some(("s", "Found.")),
            ),
            ("<task id=\"s\" state=\"running\">\n<task_result>\nStarted.\n</task_result>\n</task>", None),
            ("Found.", None),
        ] {
            assert_eq!(unwrap(output), expected);
        }
    }
}
