//! What the recordings in `__test__/cases/history` do not show.

use serde_json::{Value, json};

use super::log::Log;
use super::{Agent, evidence};
use crate::context::secrets::{Known, Novelty};
use crate::redact::Redactor;

fn read(records: &[Value]) -> Log {
    let mut reader = records.iter().find_map(Agent::that_wrote).unwrap().reader();
    let mut log = Log::default();
    for record in records {
        reader.take(record, &mut log);
    }
    reader.finish(&mut log);
    log
}

/// Each message as its key and its text.
fn said(records: &[Value]) -> Vec<String> {
    read(records).messages.iter().map(|spoken| format!("{} {}", spoken.key, spoken.text)).collect()
}

fn with(mut record: Value, fields: &Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

#[test]
fn claude_code_files_much_under_the_user() {
    let none = json!({});
    let command = "<command-message>init is analyzing…</command-message>\n<command-name>/init</command-name>";
    for (content, fields, typed) in [
        (json!([text("<ide_selection>fn a()</ide_selection>"), text("why?")]), &none, Some("why?")),
        (json!("fix it\n<system-reminder>a\nb</system-reminder>"), &none, Some("fix it")),
        (json!("what is a <system-reminder> for?"), &none, Some("what is a <system-reminder> for?")),
        (json!([text("[Request interrupted by user for tool use]"), text("no")]), &none, Some("no")),
        (json!([{ "type": "image", "source": {} }, text("this")]), &none, Some("this")),
        (json!(command), &none, Some("/init")),
        (json!("<user-memory-input>use tabs</user-memory-input>"), &none, Some("use tabs")),
        (json!("This session is being continued from a previous conversation that"), &none, None),
        (json!([{ "type": "tool_result", "content": "out" }, text("and")]), &none, None),
        (json!("look around"), &json!({ "isSidechain": true }), None),
        (json!("hello"), &json!({ "origin": { "kind": "channel" } }), None),
        (json!("Implement the following plan: a"), &json!({ "planContent": "a" }), None),
    ] {
        let record =
            json!({ "type": "user", "uuid": "u", "sessionId": "s", "message": { "content": content } });
        assert_eq!(said(&[with(record, fields)]).pop(), typed.map(|typed| format!("u {typed}")), "{content}");
    }
}

fn line(second: u32, kind: &str, payload: &Value) -> Value {
    json!({ "timestamp": format!("2026-01-01T00:00:{second:02}Z"), "type": kind, "payload": payload })
}

fn header(id: &str) -> Value {
    line(0, "session_meta", &json!({ "id": id, "cwd": "/shop" }))
}

fn event(payload: &Value) -> Value {
    line(0, "event_msg", payload)
}

fn prompt(message: &str) -> Value {
    event(&json!({ "type": "user_message", "message": message }))
}

fn turn(id: &str) -> Value {
    event(&json!({ "type": "task_started", "turn_id": id }))
}

fn model_item(message: &str) -> Value {
    json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": message }] })
}

#[test]
fn codex_gives_what_was_typed_under_a_lasting_key() {
    let wrapped = |message| line(0, "response_item", &model_item(message));
    let completed =
        json!({ "type": "item_completed", "item": { "type": "UserMessage", "content": [text("go")] } });
    let mode = |name: &str| event(&json!({ "type": name }));
    let later = line(9, "event_msg", &json!({ "type": "user_message", "message": "own" }));
    for (case, records, expected) in [
        (
            "no turn ids",
            vec![wrapped("yes"), prompt("yes"), prompt("yes")],
            &["c:user:1 yes", "c:user:2 yes"][..],
        ),
        ("an invented turn id", vec![turn("rollout-4"), prompt("go")], &["c:user:1 go"]),
        ("no events", vec![wrapped("<user_instructions>a"), wrapped("go")], &["c:user:1 go"]),
        ("both shapes at once", vec![turn("t"), prompt("go"), event(&completed)], &["t:user:1 go"]),
        (
            "an editor",
            vec![prompt("# Context from my IDE\n\n## My request for Codex:\ngo\n")],
            &["c:user:1 go"],
        ),
        ("/init", vec![prompt("Generate a file named AGENTS.md that")], &[]),
        (
            "marked",
            vec![event(&json!({ "type": "user_message", "message": "a", "kind": "user_instructions" }))],
            &[],
        ),
        (
            "a review",
            vec![
                mode("entered_review_mode"),
                prompt("Review the changes"),
                mode("exited_review_mode"),
                prompt("go"),
            ],
            &["c:user:1 go"],
        ),
        (
            "another agent's chat",
            vec![turn("external-import-turn-1"), prompt("copied"), turn("t"), prompt("go")],
            &["t:user:1 go"],
        ),
        (
            "a fork with no turn ids",
            vec![header("o"), prompt("old"), later],
            &["o:user:1 old", "c:user:1 own"],
        ),
    ] {
        assert_eq!(said(&[vec![header("c")], records].concat()), expected, "{case}");
    }
}

#[test]
fn a_bare_codex_file_names_its_folder_in_passing() {
    let log = read(&[
        json!({ "id": "c", "timestamp": "2025-08-20T10:00:00.000Z", "instructions": null }),
        model_item("<environment_context>\n  <cwd>/shop</cwd>\n</environment_context>"),
        model_item("go"),
    ]);
    let [only] = &log.messages[..] else { panic!("not one message") };
    assert_eq!((only.text.as_str(), only.setting.directory.clone()), ("go", Some("/shop".into())));
}

#[test]
fn pi_expands_files_and_skills_in_place() {
    for (stored, typed) in [
        ("<file name=\"a\">\n<file>\n</file>\nx\n</file>\n<file name=\"b.png\"></file>\nwhy?", Some("why?")),
        ("<file name=\"a\">\nx\n</file>\n", None),
        ("<skill name=\"tidy\" location=\"/s\">\nbody\n</skill>", Some("/skill:tidy")),
        ("is <file name=\"a\"> valid?", Some("is <file name=\"a\"> valid?")),
    ] {
        let message = json!({ "type": "message", "message": { "role": "user", "content": stored } });
        let log = read(&[json!({ "type": "session", "id": "s" }), message]);
        assert_eq!(log.messages.first().map(|spoken| spoken.text.as_str()), typed, "{stored}");
    }
}

#[test]
fn a_calls_output_is_read_with_its_arguments() {
    let (asked, output) = (json!({ "command": "printenv DB_PASSWORD" }), "fig9meadow\n");
    let claude = |block| json!({ "type": "user", "message": { "content": [block] } });
    let pi = |message| json!({ "type": "message", "message": message });
    let codex = |arguments: Value, output: String| {
        vec![
            json!({ "call_id": "c", "arguments": arguments.to_string() }),
            json!({ "call_id": "c", "output": output }),
        ]
    };
    for (agent, records) in [
        (
            Agent::Claude,
            vec![
                claude(json!({ "type": "tool_use", "id": "c", "input": asked })),
                claude(json!({ "type": "tool_use", "id": "d", "input": { "command": "ls" } })),
                claude(json!({ "type": "tool_result", "tool_use_id": "c", "content": output })),
            ],
        ),
        (
            Agent::Pi,
            vec![
                pi(json!({ "content": [{ "type": "toolCall", "id": "c", "arguments": asked }] })),
                pi(json!({ "role": "toolResult", "toolCallId": "c", "content": [text(output)] })),
            ],
        ),
        (Agent::Pi, vec![pi(with(json!({ "role": "bashExecution", "output": output }), &asked))]),
        (
            Agent::Codex,
            codex(
                json!({ "cmd": "echo $DB_PASSWORD" }),
                format!("Wall time: 0.1 seconds\nOutput:\n{output}"),
            ),
        ),
        (
            Agent::Codex,
            codex(
                json!({ "command": ["bash", "-lc", "echo $DB_PASSWORD"] }),
                json!({ "output": output }).to_string(),
            ),
        ),
    ] {
        let (mut known, mut calls) = (Known::default(), evidence::Calls::default());
        for record in &records {
            evidence::of(agent, record, &mut calls, &mut |evidence| {
                known.learn(&[evidence.read(&Redactor::default())], Novelty::InHistory);
            });
        }
        assert_eq!(known.values_in("Took fig9meadow").first(), Some(&(5..15)), "{records:?}");
    }
}
