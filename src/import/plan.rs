//! What to do about each message of a chat, given what the store and Honcho have. Nothing here does I/O.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use serde_json::json;

use super::classify::{Classified, Verdict};
use super::matching::{self, Original};
use super::remote_copies::{Copies, Found};
use super::summary::Tally;
use super::twins::{self, Arrival};
use crate::capture::text::{self, MAX_MESSAGE_BYTES, Part};
use crate::forget::{Screen, Source, TurnTopics, is_spent};
use crate::honcho::wire::IMPORTED_CHAT_FIELD;
use crate::redact::{Redacted, Redactor};
use crate::store::State;
use crate::store::import::Piece;
use crate::store::messages::{self, Kind, NewMessage};
use crate::store::twins::Candidate;
use crate::text::estimate_tokens;

/// What applies to the chat as a whole.
pub struct Rules {
    pub period: Range<i64>,
    pub is_excluded: bool,
    pub has_honcho: bool,
    pub tool_notes: bool,
}

/// A message that the store lacks, or has not delivered.
enum Open {
    InHistory(String),
    /// Saved while local only, and never offered to Honcho.
    Local(Vec<Piece>),
    /// Queued, set aside or withdrawn.
    Underway(Vec<Piece>),
}

/// A chat whose messages have been compared with the store, and not yet with Honcho.
#[derive(Default)]
pub struct Draft {
    originals: Vec<Original>,
    /// With each its place among the originals.
    open: Vec<(usize, Identity, Open)>,
    plan: Plan,
}

struct Identity {
    id: String,
    turn: String,
    kind: Kind,
    created_at: i64,
}

#[derive(Default)]
pub struct Plan {
    pub steps: Vec<Step>,
    pub tally: Tally,
    /// Some of the chat is outside the period, or still being written.
    pub is_partial: bool,
    pub has_oversized: bool,
    /// How many prompts stay out for restating a forgotten fact.
    pub restating: usize,
    /// Messages that were forgotten by Honcho's id, before the store knew them by their own.
    pub forgotten: Vec<String>,
}

/// Where the chat goes, and what an export of format 1 has left in the store from its time.
#[derive(Default)]
pub struct Here {
    pub project: i64,
    pub session: String,
    pub keyless: Vec<Candidate>,
}

pub struct Step {
    pub action: Action,
    pub message: NewMessage,
    pub branch: Option<String>,
    /// For each piece, Honcho's copy if it has one.
    pub found: Vec<Option<Found>>,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Action {
    Store,
    Replace,
    Resume,
}

impl Step {
    pub fn is_new(&self) -> bool {
        self.found.iter().any(Option::is_none)
    }
}

impl Draft {
    pub fn new(history: Vec<Classified>, pieces: Vec<Piece>, rules: &Rules) -> Self {
        let (mut draft, mut turn) = (Self::default(), String::new());
        for (message, stored) in join(history, pieces) {
            let Classified { id, kind, created_at, verdict, original } = message;
            draft.originals.push(original);
            if verdict == Verdict::Nothing && stored.is_empty() {
                continue;
            }
            if kind == Kind::Prompt {
                turn.clone_from(&id);
            }
            if !rules.period.contains(&created_at) || verdict == Verdict::Streaming {
                draft.plan.is_partial = true;
                continue;
            }
            let has = |state| stored.iter().any(|piece| piece.state == state);
            let at_rest = |piece: &Piece| {
                if rules.has_honcho { piece.state == State::Delivered } else { piece.state != State::Dropped }
            };
            let is_barred =
                rules.is_excluded || verdict == Verdict::Barred || kind == Kind::Tool && !rules.tool_notes;
            let open = match verdict {
                _ if !stored.is_empty() && stored.iter().all(at_rest) => {
                    draft.plan.tally.messages.already_there += 1;
                    continue;
                }
                _ if is_barred || has(State::Dropped) => None,
                Verdict::Written(text) if stored.is_empty() => Some(Open::InHistory(text)),
                _ if stored.is_empty() => None,
                _ if stored.iter().all(|piece| piece.state == State::Local && !piece.was_attempted) => {
                    Some(Open::Local(stored))
                }
                _ => Some(Open::Underway(stored)),
            };
            match open {
                Some(open) => {
                    draft.open.push((
                        draft.originals.len() - 1,
                        Identity { id, turn: turn.clone(), kind, created_at },
                        open,
                    ));
                }
                None => draft.plan.tally.messages.excluded += 1,
            }
        }
        draft
    }

    /// Whether the store alone accounts for every message.
    pub fn is_settled(&self) -> bool {
        self.open.is_empty()
    }

    /// When the twins of its open messages can have been stamped.
    pub fn period(&self) -> Option<RangeInclusive<i64>> {
        let times = self.open.iter().map(|(_, message, _)| message.created_at);
        Some(*twins::period(false, times.clone().min()?).start()..=*twins::period(false, times.max()?).end())
    }

    pub fn decide(
        self,
        chat: &str,
        copies: &Copies,
        redactor: &Redactor,
        screen: &Screen,
        here: Here,
    ) -> Plan {
        let Here { project, session, mut keyless } = here;
        let mut topics = TurnTopics::default();
        let Self { originals, open, mut plan } = self;
        let uploads: Vec<_> = copies.unnamed.iter().map(|(upload, _)| upload).collect();
        let paired = matching::pair(&originals, &uploads);
        for (position, Identity { id, turn, kind, created_at }, open) in open {
            let (action, written, stored) = match open {
                Open::InHistory(text) => (Action::Store, text, Vec::new()),
                // Patterns may have been added since it was stored.
                Open::Local(stored) => (Action::Replace, whole(&stored), stored),
                Open::Underway(stored) => (Action::Resume, String::new(), stored),
            };
            let (pieces, secrets) = match action {
                Action::Resume => (stored.iter().map(|piece| piece.content.clone()).collect(), 0),
                _ if written.len() > MAX_MESSAGE_BYTES => (Vec::new(), 0),
                _ => {
                    let (text, secrets) = redactor.counted(&written);
                    let source = Source::Message { project: Some(project), said_at: created_at };
                    // Honcho would derive a forgotten fact from it again.
                    let rest = screen.mask_in_turn(&text, source, kind == Kind::Prompt, &mut topics);
                    let is_gone = is_spent(&rest);
                    plan.restating += usize::from(is_gone && kind == Kind::Prompt);
                    (if is_gone { Vec::new() } else { text::pieces(&rest) }, secrets)
                }
            };
            let (pieces, pasted) = match (kind, action) {
                (Kind::Prompt, Action::Store | Action::Replace) => {
                    text::prompt_pieces(&Redacted::join(&pieces, ""))
                }
                _ => (pieces, Vec::new()),
            };
            plan.has_oversized |= written.len() > MAX_MESSAGE_BYTES;
            if pieces.is_empty() {
                plan.tally.messages.excluded += 1;
                continue;
            }
            let incumbents =
                copies.by_id.get(&id).or(paired[position].map(|upload| &copies.unnamed[upload].1));
            let copy = |ordinal| copies.by_key.get(&messages::key(&id, ordinal)).or(incumbents).cloned();
            let found: Vec<_> = (0..pieces.len()).map(copy).collect();
            if found.iter().flatten().any(|copy| screen.has_message(&copy.id)) {
                plan.tally.messages.excluded += 1;
                plan.forgotten.push(id);
                continue;
            }
            // What is left of it comes down from Honcho.
            if action == Action::Store && found.iter().flatten().any(|copy| copy.is_marked) {
                plan.tally.messages.excluded += 1;
                continue;
            }
            let arrival =
                Arrival { is_prompt: kind == Kind::Prompt, created_at, session: &session, text: &pieces[0] };
            if action == Action::Store
                && found.iter().all(Option::is_none)
                && let Some(twin) = arrival.twin_among(&keyless)
            {
                keyless.remove(twin);
                plan.tally.messages.already_there += 1;
                continue;
            }
            let first = stored.into_iter().next();
            let branch = first.as_ref().and_then(|piece| piece.branch.clone());
            let mut metadata = first
                .map_or(json!({ "source": "opencode-sdk", IMPORTED_CHAT_FIELD: chat }), |piece| {
                    piece.metadata
                });
            metadata["backfill"] = json!(true);
            let step = Step {
                action,
                message: NewMessage { id, turn, kind, pieces, pasted, metadata, created_at },
                branch,
                found,
            };
            if step.is_new() {
                plan.tally.add_new(
                    created_at,
                    step.message.pieces.iter().map(|piece| estimate_tokens(piece)).sum(),
                    secrets,
                );
            } else {
                plan.tally.messages.already_there += 1;
            }
            plan.steps.push(step);
        }
        plan.tally.count_chat();
        plan
    }
}

fn whole(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.content.as_str()).collect()
}

/// Each message with its stored pieces. Local-only messages that history lacks, such as tool notes,
/// take their places by time.
fn join(history: Vec<Classified>, pieces: Vec<Piece>) -> Vec<(Classified, Vec<Piece>)> {
    let mut stored = HashMap::<String, (usize, Vec<Piece>)>::new();
    for (request, piece) in pieces.into_iter().enumerate() {
        stored.entry(messages::id_in(&piece.key).to_owned()).or_insert((request, Vec::new())).1.push(piece);
    }
    let history: Vec<_> = (history.into_iter())
        .map(|message| {
            let pieces = stored.remove(&message.id).unwrap_or_default().1;
            (message, pieces)
        })
        .collect();
    let mut others: Vec<_> = stored
        .into_iter()
        .filter(|(_, (_, pieces))| pieces.iter().any(|p| p.state == State::Local))
        .collect();
    others.sort_by_key(|(_, (request, pieces))| (pieces[0].created_at, *request));
    let mut others = (others.into_iter())
        .map(|(id, (_, pieces))| {
            let Piece { kind, created_at, .. } = pieces[0];
            let original = Original::new(
                kind,
                created_at,
                &[Part { text: whole(&pieces), synthetic: false, ignored: false }],
            );
            (Classified { id, kind, created_at, verdict: Verdict::Rewritten, original }, pieces)
        })
        .peekable();
    let mut joined = Vec::new();
    for message in history {
        joined.extend(std::iter::from_fn(|| {
            others.next_if(|(other, _)| other.created_at < message.0.created_at)
        }));
        joined.push(message);
    }
    joined.extend(others);
    joined
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::Id;
    use crate::redact::Redacted;

    const RULES: Rules = Rules { period: 0..100, is_excluded: false, has_honcho: true, tool_notes: true };

    fn said(verdict: Verdict, created_at: i64) -> Classified {
        let original = Original::new(Kind::Prompt, created_at, &[]);
        Classified { id: format!("m{created_at}"), kind: Kind::Prompt, created_at, verdict, original }
    }

    fn piece(id: &str, state: State, created_at: i64) -> Piece {
        let (key, content) = (messages::key(id, 0), Redacted::literal("stored"));
        Piece {
            key,
            kind: Kind::Prompt,
            state,
            created_at,
            branch: None,
            was_attempted: false,
            metadata: json!({}),
            content,
        }
    }

    fn plan(history: Vec<Classified>, pieces: Vec<Piece>, rules: &Rules, keys_in_honcho: &[&str]) -> Plan {
        let found = Found { session: Id::normalise("s"), id: "remote".into(), is_marked: false };
        let by_key = keys_in_honcho.iter().map(|key| ((*key).to_owned(), found.clone())).collect();
        let copies = Copies { by_key, ..Copies::default() };
        Draft::new(history, pieces, rules).decide(
            "chat",
            &copies,
            &Redactor::new(&[], &[]).unwrap(),
            &Screen::of(Vec::new(), <_>::default()),
            Here::default(),
        )
    }

    #[test]
    fn each_message_is_new_there_or_excluded() {
        use Action::{Replace, Resume, Store};
        let text = || Verdict::Written("hello".into());
        let (new, there, excluded) = ([1, 0, 0], [0, 1, 0], [0, 0, 1]);
        let (off, offline) = (Rules { is_excluded: true, ..RULES }, Rules { has_honcho: false, ..RULES });
        for (case, verdict, state, rules, keys, action, counts) in [
            ("unknown", text(), None, &RULES, &[][..], Some(Store), new),
            ("another machine sent it", text(), None, &RULES, &["m1:0"], Some(Store), there),
            ("captured live", text(), Some(State::Delivered), &RULES, &[], None, there),
            ("left by a kill", text(), Some(State::Queued), &RULES, &[], Some(Resume), new),
            ("refused before", text(), Some(State::SetAside), &RULES, &[], Some(Resume), new),
            ("deleted", text(), Some(State::Dropped), &RULES, &[], None, excluded),
            ("local only", text(), Some(State::Local), &RULES, &[], Some(Replace), new),
            ("still local only", text(), Some(State::Local), &offline, &[], None, there),
            ("local only, then excluded", text(), Some(State::Local), &off, &[], None, excluded),
            (
                "local only, in a forgotten turn",
                Verdict::Barred,
                Some(State::Local),
                &RULES,
                &[],
                None,
                excluded,
            ),
            ("a command", Verdict::Rewritten, None, &RULES, &[], None, excluded),
            (
                "a command as it was typed",
                Verdict::Rewritten,
                Some(State::Local),
                &RULES,
                &[],
                Some(Replace),
                new,
            ),
            ("no text", Verdict::Nothing, None, &RULES, &[], None, [0; 3]),
            (
                "too large",
                Verdict::Written("x".repeat(MAX_MESSAGE_BYTES + 1)),
                None,
                &RULES,
                &[],
                None,
                excluded,
            ),
        ] {
            let stored = state.map(|state| piece("m1", state, 1)).into_iter().collect();
            let Plan { steps, tally, .. } = plan(vec![said(verdict, 1)], stored, rules, keys);
            assert_eq!(steps.first().map(|step| step.action), action, "{case}");
            assert_eq!(
                [tally.messages.new, tally.messages.already_there, tally.messages.excluded],
                counts,
                "{case}"
            );
        }
    }

    #[test]
    fn only_the_missing_pieces_of_a_long_message_go() {
        let plan = plan(
            vec![said(Verdict::Written("word ".repeat(12_000)), 1)],
            Vec::new(),
            &RULES,
            &["m1:0", "m1:1"],
        );
        assert_eq!(plan.steps[0].found.iter().map(Option::is_some).collect::<Vec<_>>(), [true, true, false]);
    }

    #[test]
    fn local_messages_that_history_lacks_take_their_turn() {
        let history = [10, 30, 100].map(|time| said(Verdict::Written("hello".into()), time)).into();
        let stored = vec![
            piece("late", State::Local, 40),
            piece("note", State::Local, 20),
            piece("sent", State::Delivered, 5),
        ];
        let plan = plan(history, stored, &RULES, &[]);
        assert_eq!(
            plan.steps.iter().map(|step| step.message.id.as_str()).collect::<Vec<_>>(),
            ["m10", "note", "m30", "late"]
        );
        assert!(plan.is_partial);
    }
}
