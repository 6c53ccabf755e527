//! What got an earlier chat past an error.

use rusqlite::{Connection, Result};

use super::local::excerpt;
use super::query::Query;
use super::search::{Purpose, Search};
use crate::fact::{MemoryItem, Section};
use crate::redact::Redacted;
use crate::store::destinations::ResolvedTarget;
use crate::store::local_id::LocalId;
use crate::store::messages::{Kind, Message};
use crate::store::{chats, recent_work};
use crate::text::cues::{self, Wording};
use crate::text::errors::ErrorLine;
use crate::text::notes::{MARK, Note};
use crate::text::passages::sentences;

/// How many earlier meetings with an error are tried, and how far each is followed.
const MEETINGS: u32 = 4;
const MESSAGE_REACH: u32 = 60;
const TURN_REACH: usize = 3;
const MOST_STEPS: usize = 2;
const STEP_CHARS: usize = 100;
const REPLY_CHARS: usize = 260;

const SOLVED: &str = "the fix|to fix|fixed|fixes|solved|resolved|solution|workaround|now passes|now works|works now|\
    passes now|pass now|went away|is gone";
const UNSOLVED: &str = "couldnt fix|could not fix|cant fix|cannot fix|not fixed|unable to|still fails|still failing|not sure|\
    dont know|do not know|no idea|gave up|couldnt find|could not find|havent|unresolved|no fix|let me|i will|ill";
const CONFIRMED: &str = "worked|works|fixed it|did it|solved";

/// Nothing, unless another chat met the error and is known to have got past it.
pub fn find(
    db: &Connection,
    resolved: &ResolvedTarget,
    chat: &str,
    errors: &[(ErrorLine, Redacted)],
) -> Result<Vec<MemoryItem>> {
    for (error, text) in errors {
        let mut meetings = recent_work::failures(db, resolved, error.signature(), MEETINGS)?;
        let query = &Query::new(text);
        let search = Search {
            db,
            destination: resolved.destination,
            query,
            meaning: None,
            purpose: Purpose::Search,
            limit: MEETINGS as usize,
        };
        let quoting = search.messages(Some(resolved.project), |message| message.chat != chat)?;
        meetings.extend(
            quoting.into_iter().map(|found| found.row).filter(|message| error.is_quoted_in(&message.content)),
        );
        for meeting in meetings.iter().filter(|meeting| meeting.chat != chat) {
            let fix = if chats::is_private(db, &meeting.chat)? {
                Vec::new()
            } else {
                fix_in(&recent_work::onward(db, meeting, MESSAGE_REACH)?)
            };
            if !fix.is_empty() {
                return Ok(fix);
            }
        }
    }
    Ok(Vec::new())
}

/// `messages` begin with the one that met the error.
fn fix_in(messages: &[Message]) -> Vec<MemoryItem> {
    let mut prompts = messages.iter().enumerate().skip(1).filter(|(_, message)| message.kind == Kind::Prompt);
    let messages = &messages[..prompts.nth(TURN_REACH).map_or(messages.len(), |(at, _)| at + 1)];
    let notes: Vec<_> = messages
        .iter()
        .map(|message| Note::read(&message.content).filter(|_| message.kind == Kind::Tool))
        .collect();
    let failed = notes.first().and_then(Option::as_ref).filter(|note| note.has_failed);
    let is_retry = |note: &Note| failed.is_some_and(|failed| failed.action == note.action);
    let success =
        notes.iter().position(|note| note.as_ref().is_some_and(|note| is_retry(note) && !note.has_failed));

    let mut items = Vec::new();
    if let Some(success) = success {
        // What came before the last failed try did not help.
        let since =
            notes[..success].iter().rposition(|note| note.as_ref().is_some_and(is_retry)).unwrap_or(0);
        let steps =
            (since + 1..success).filter(|at| notes[*at].as_ref().is_some_and(|note| !note.has_failed));
        for step in steps.rev().take(MOST_STEPS).map(|at| &messages[at]) {
            items.insert(
                0,
                item(step, step.content.slice(MARK.len()..step.content.len()).excerpt(STEP_CHARS)),
            );
        }
    }
    let from = success.unwrap_or(0);
    let turn_ends =
        (from + 1..messages.len()).find(|at| messages[*at].kind == Kind::Prompt).unwrap_or(messages.len());
    // A later turn is about the error only while the user keeps saying that it is still there.
    let is_on_topic = |at: &usize| {
        (turn_ends..*at).all(|at| messages[at].kind != Kind::Prompt || cues::objects(&messages[at].content))
    };
    let mut replies =
        (from..messages.len()).filter(|at| messages[*at].kind == Kind::Reply).take_while(is_on_topic);
    let told = replies.find_map(|at| Some((&messages[at], explanation(&messages[at..], !items.is_empty())?)));
    // The words come first, so that the budget never drops them for a step.
    told.map(|(reply, from)| item(reply, excerpt(&reply.content, from, REPLY_CHARS)))
        .into_iter()
        .chain(items)
        .collect()
}

/// Where the first of `messages`, a reply, starts to say what the fix was.
fn explanation(messages: &[Message], is_proven: bool) -> Option<usize> {
    let reply = &messages[0].content;
    let reaction = messages.iter().find(|message| message.kind == Kind::Prompt).map(|prompt| &prompt.content);
    if reaction.is_some_and(|prompt| cues::objects(prompt)) {
        return None;
    }
    let solved = sentences(reply).find(|sentence| {
        let wording = Wording::of(&reply[sentence.clone()]);
        wording.has(SOLVED) && !wording.has(UNSOLVED)
    });
    let is_confirmed = is_proven || reaction.is_some_and(|prompt| Wording::of(prompt).has(CONFIRMED));
    let gives_up = Wording::of(reply).has(UNSOLVED) && !is_confirmed;
    solved.map(|sentence| sentence.start).or(is_confirmed.then_some(0)).filter(|_| !gives_up)
}

fn item(message: &Message, content: Redacted) -> MemoryItem {
    MemoryItem {
        dated: Some(message.created_at),
        origin: Some(LocalId::Message(message.id).to_string()),
        ..MemoryItem::new(Section::Fix, content)
    }
}
