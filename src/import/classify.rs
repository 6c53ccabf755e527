//! Which messages of a chat a live turn would have remembered.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::matching::Original;
use super::sources::opencode::transcript::{Head, Message, Said};
use crate::capture::expansions::Expansions;
use crate::capture::reports::Report;
use crate::capture::text;
use crate::store::messages::Kind;

/// A reply that has not ended by now never will.
pub const LONGEST_REPLY: i64 = 3_600_000;

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Written(String),
    /// A compaction summary, or nothing but synthetic parts and tool calls. It is not counted.
    Nothing,
    /// History has what a command made of it. What live capture stored instead may go.
    Rewritten,
    /// Said while memory was off, forgotten, a subagent's, or a fork's copy.
    Barred,
    /// Live capture, or a later export, will have the whole of it. Or it is undone, and may be redone.
    Streaming,
}

pub struct Classified {
    pub id: String,
    pub kind: Kind,
    pub created_at: i64,
    pub verdict: Verdict,
    pub original: Original,
}

pub struct Classifier<'a> {
    pub head: &'a Head,
    pub skipped: &'a HashSet<String>,
    pub commands: &'a [Arc<Expansions>],
    pub is_excluded: &'a dyn Fn(&Path) -> bool,
    pub now: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Ordinary,
    Off,
    /// It began with an argument to one of our commands, which the reply may repeat.
    Stray,
}

impl Classifier<'_> {
    pub fn classify(&self, messages: &[Message]) -> Vec<Classified> {
        let (mut classified, mut turn, mut last_move) = (Vec::<Classified>::new(), Turn::Ordinary, 0);
        let last_reply = messages.iter().rposition(|message| matches!(message, Message::Reply(_)));
        let mut is_undone = false;
        for (at, message) in messages.iter().enumerate() {
            let is_own = !matches!(message, Message::Other(_));
            let (kind, said) = match message {
                Message::Prompt(said) => (Kind::Prompt, said),
                // Of the host's own messages, only a subagent's report is kept.
                Message::Reply(said) | Message::Other(said) => (Kind::Reply, said),
                Message::MovedFrom(directory) => {
                    let there = &mut classified[last_move..];
                    if (self.is_excluded)(directory) {
                        there
                            .iter_mut()
                            .filter(|m| m.verdict != Verdict::Nothing)
                            .for_each(|m| m.verdict = Verdict::Barred);
                    }
                    last_move = classified.len();
                    continue;
                }
                Message::Subagent(_) | Message::Secrets(_) => continue,
            };
            let is_skipped = [&said.id].into_iter().chain(&said.answers).any(|id| self.skipped.contains(id));
            is_undone |= self.head.undone_from.as_ref() == Some(&said.id);
            let written = if is_own { text::written(&said.parts) } else { String::new() };
            // The host's own prompts, such as "continue" after a compaction, carry a turn on.
            if kind == Kind::Prompt && (is_skipped || !written.is_empty()) {
                turn = match written.as_str() {
                    _ if is_skipped => Turn::Off,
                    prompt if is_stray(prompt) || is_stray(&text::typed(&said.parts, false)) => Turn::Stray,
                    _ => Turn::Ordinary,
                };
            }
            let may_go_on =
                said.created_at > self.now - LONGEST_REPLY || self.head.is_exported && Some(at) == last_reply;
            let turn = if is_skipped { Turn::Off } else { turn };
            for Report { id, text } in said.reports() {
                let turn = if self.skipped.contains(&id) { Turn::Off } else { turn };
                let verdict =
                    if is_undone { Verdict::Streaming } else { self.judge(Kind::Reply, said, &text, turn) };
                let (kind, created_at) = (Kind::Reply, said.created_at);
                classified.push(Classified {
                    id,
                    kind,
                    created_at,
                    verdict,
                    original: Original::new(kind, created_at, &[]),
                });
            }
            let verdict = if is_undone || said.is_unfinished && may_go_on {
                Verdict::Streaming
            } else {
                self.judge(kind, said, &written, turn)
            };
            let original = Original::new(kind, said.created_at, if is_own { &said.parts } else { &[] });
            classified.push(Classified {
                id: said.id.clone(),
                kind,
                created_at: said.created_at,
                verdict,
                original,
            });
        }
        classified
    }

    fn judge(&self, kind: Kind, said: &Said, written: &str, turn: Turn) -> Verdict {
        let own = if kind == Kind::Prompt {
            text::typed(&said.parts, self.head.is_of_2x)
        } else {
            written.to_owned()
        };
        if own.is_empty() || said.is_summary {
            Verdict::Nothing
        } else if turn == Turn::Off || self.head.parent.is_some() || self.head.has_copied(said) {
            Verdict::Barred
        } else if turn == Turn::Stray
            || kind == Kind::Prompt
                && self.commands.iter().any(|known| known.wrote(written) || known.wrote(&own))
        {
            Verdict::Rewritten
        } else {
            Verdict::Written(own)
        }
    }
}

/// History has the prompt as it was typed, or what we gave the model in its place.
fn is_stray(prompt: &str) -> bool {
    let replaced = prompt.find("/honcho").and_then(|start| text::stray_command(&prompt[start..]));
    text::stray_command(prompt).is_some() || replaced.is_some_and(|replacement| replacement == prompt)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const NOW: i64 = 100_000_000;

    fn said(role: &str, id: &str, text: &str) -> Value {
        json!({ "info": { "id": id, "role": role, "time": { "created": 10, "completed": 11 } },
                "parts": [{ "type": "text", "text": text }, { "type": "reasoning", "text": "hmm" }] })
    }

    fn with(mut message: Value, pointer: &str, field: &str, value: Value) -> Value {
        message.pointer_mut(pointer).unwrap()[field] = value;
        message
    }

    fn moved_from(directory: &str) -> Value {
        json!({ "id": "m", "type": "location-switched", "time": { "created": 10 },
                "previous": { "location": { "directory": directory } } })
    }

    #[test]
    fn verdicts() {
        use Verdict::{Barred, Nothing, Rewritten, Streaming};
        let (prompt, reply) = (|id, text| said("user", id, text), |id, text| said("assistant", id, text));
        let written = |text: &str| Verdict::Written(text.into());
        let synthetic = with(prompt("s", "continue"), "/parts/0", "synthetic", json!(true));
        let unfinished = |created| with(reply("r", "so"), "/info", "time", json!({ "created": created }));
        let replacement = text::stray_command("/honcho:setup key").unwrap();
        let cases = [
            (
                "summaries",
                vec![
                    with(prompt("p", " hi "), "/info", "summary", json!({ "diffs": [] })),
                    with(reply("r", "so far"), "/info", "summary", json!(true)),
                    with(prompt("q", "hidden"), "/parts/0", "ignored", json!(true)),
                ],
                vec![written("hi"), Nothing, Nothing],
            ),
            (
                "a turn that was off, past a compaction",
                vec![
                    prompt("off", "a"),
                    reply("r", "b"),
                    synthetic,
                    reply("r2", "c"),
                    prompt("p", "d"),
                    reply("r3", "e"),
                ],
                vec![Barred, Barred, Nothing, Barred, written("d"), written("e")],
            ),
            (
                "a late reply to a turn that was off",
                vec![
                    prompt("off", "a"),
                    prompt("p", "b"),
                    with(reply("r", "c"), "/info", "parentID", json!("off")),
                ],
                vec![Barred, written("b"), Barred],
            ),
            (
                "a forgotten reply",
                vec![prompt("p", "a"), reply("off", "b"), reply("r", "c")],
                vec![written("a"), Barred, written("c")],
            ),
            (
                "stray commands",
                vec![
                    prompt("p", "/honcho:setup key"),
                    reply("r", "key?"),
                    prompt("q", &replacement),
                    prompt("s", "is /honcho:setup ok"),
                ],
                vec![Rewritten, Rewritten, Rewritten, written("is /honcho:setup ok")],
            ),
            (
                "a skill",
                vec![prompt("p", "Tidy.\nBase directory for this skill: /s"), reply("r", "tidied")],
                vec![Rewritten, written("tidied")],
            ),
            ("unfinished replies", vec![unfinished(10), unfinished(NOW - 5)], vec![written("so"), Streaming]),
            (
                "a chat that passed through an excluded project",
                vec![
                    prompt("p", "a"),
                    moved_from("/open"),
                    prompt("q", "b"),
                    moved_from("/secret"),
                    prompt("s", "c"),
                ],
                vec![written("a"), Barred, written("c")],
            ),
        ];
        let classifier = Classifier {
            head: &Head::default(),
            skipped: &HashSet::from(["off".to_owned()]),
            commands: &[Arc::new(Expansions::new(&[]))],
            is_excluded: &|directory| directory == "/secret",
            now: NOW,
        };
        for (case, messages, expected) in cases {
            let classified = classifier.classify(&serde_json::from_value::<Vec<_>>(messages.into()).unwrap());
            assert_eq!(
                classified.into_iter().map(|message| message.verdict).collect::<Vec<_>>(),
                expected,
                "{case}"
            );
        }
    }
}
