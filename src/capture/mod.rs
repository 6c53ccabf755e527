//! Turns what happens in a chat into stored messages.

pub mod activity;
mod attachments;
pub mod earlier;
pub mod expansions;
mod injections;
pub mod live;
mod pastes;
pub mod reports;
pub mod text;
mod voice;

use std::sync::Arc;

use serde_json::json;

use self::activity::ToolCall;
use self::live::{Reply, Turn};
use self::reports::Report;
use crate::clock;
use crate::context::consent::{self, Use};
use crate::context::secrets::Known;
use crate::context::{ContextLoader, ProjectContext};
use crate::forget;
use crate::index;
use crate::notices::Level;
use crate::redact::Redacted;
use crate::store::messages::{self, Kind, NewMessage};
use crate::store::{Pending, chats};
use crate::threads::scanning;

/// Its metadata has the incumbent's fields, which other readers of the workspace may filter on.
fn message(turn: &Turn, event: &str, id: String, kind: Kind, pieces: Vec<Redacted>) -> NewMessage {
    let metadata = json!({ "source": "opencode", "event": event, "sessionId": turn.chat.id });
    NewMessage {
        id,
        turn: turn.root_id().into(),
        kind,
        pieces,
        pasted: Vec::new(),
        metadata,
        created_at: clock::now(),
    }
}

/// Redacts text within the size limit, and tells the user of any other.
pub fn admit(context: &ProjectContext, known: &Arc<Known>, text: &str) -> Option<Redacted> {
    if text.len() > text::MAX_MESSAGE_BYTES {
        context
            .notices()
            .tell(Level::Warning, "A message was not remembered, because it is over the limit of 10 MB.");
        return None;
    }
    Some(known.added_to(&context.redactor).text(text))
}

pub fn prompt(
    context: &ProjectContext,
    turn: &Turn,
    event: &str,
    text: &Redacted,
    created_at: i64,
) -> Pending<()> {
    let (pieces, pasted) = text::prompt_pieces(text);
    save(
        context,
        turn,
        NewMessage { pasted, created_at, ..message(turn, event, turn.id.clone(), Kind::Prompt, pieces) },
    )
}

/// Import may bring in a turn that a broken setting kept out, but not one that was meant to stay out.
pub fn prompt_while_paused(loader: &ContextLoader, turn: Turn) -> Option<Pending<()>> {
    let (is_off, store) = (consent::while_paused(loader).is_err(), &loader.services.store);
    (is_off || store.path().exists()).then(|| {
        store.write_with_retry(0, move |db| {
            if is_off || consent::in_chat(db, &turn.chat)?.is_err() {
                chats::skip(db, &turn.id)
            } else {
                Ok(())
            }
        })
    })
}

pub fn reply(
    context: &ProjectContext,
    known: &Arc<Known>,
    event: &str,
    reply: &Reply,
) -> Option<Pending<()>> {
    agents_words(context, known, &reply.turn, event, &reply.id, &text::join(reply.texts()))
}

/// One from a subagent's own subagent reaches memory through the next report up.
pub fn report(
    context: &ProjectContext,
    known: &Arc<Known>,
    turn: &Turn,
    report: &Report,
) -> Option<Pending<()>> {
    turn.chat
        .parent
        .is_none()
        .then(|| agents_words(context, known, turn, "subagent.report", &report.id, &report.text))?
}

/// What cannot be checked against the chat's secrets is left to import, which has the whole history.
fn agents_words(
    context: &ProjectContext,
    known: &Arc<Known>,
    turn: &Turn,
    event: &str,
    id: &str,
    text: &str,
) -> Option<Pending<()>> {
    let pieces = scanning(text.len(), || admit(context, known, text).as_ref().map(text::pieces));
    let pieces = pieces.filter(|_| !known.is_blind())?;
    let mut message = message(turn, event, id.into(), Kind::Reply, pieces);
    message.metadata["messageId"] = json!(id);
    Some(save(context, turn, message))
}

pub fn tool_note(
    context: &ProjectContext,
    known: &Arc<Known>,
    turn: &Turn,
    call: &ToolCall,
    call_id: &str,
) -> Option<Pending<()>> {
    context.allows(Use::SaveToolNote).ok()?;
    let redactor = Some(known.added_to(&context.redactor)).filter(|_| !known.is_blind())?;
    let mut message = message(turn, "tool.execute.after", turn.note_id(), Kind::Tool, Vec::new());
    match activity::open_to_dos(call, &redactor) {
        // Like a paste, they stay on this machine.
        Some(to_dos) => message.pasted.push(to_dos),
        None => message.pieces.push(scanning(call.argument_bytes(), || activity::note(call, &redactor))?),
    }
    message.metadata["tool"] = json!(context.redactor.text(&call.tool));
    message.metadata["callID"] = json!(call_id);
    Some(save(context, turn, message))
}

/// While memory is off a message leaves only its id, so that import skips it. The rest of a turn
/// that began that way stays out too.
fn save(context: &ProjectContext, turn: &Turn, message: NewMessage) -> Pending<()> {
    let allowed = context.allows(Use::Save).is_ok();
    let (target, turn) = (context.target(Some(&turn.chat.id)), turn.clone());
    let bytes = message.pieces.iter().chain(&message.pasted).map(|piece| piece.len()).sum();
    context.store().write_with_retry(bytes, move |db| {
        let began_off = |id: &String| chats::is_skipped(db, id);
        if allowed
            && consent::in_chat(db, &turn.chat)?.is_ok()
            && !began_off(&turn.id)?
            && !turn.works_for.as_ref().map_or(Ok(false), began_off)?
        {
            let resolved = target.find_or_create(db)?;
            chats::record(db, &turn.chat, &target.project)?;
            let pieces =
                message.pieces.iter().map(|piece| forget::write::mask_in_request(db, turn.root_id(), piece));
            let message = NewMessage { pieces: pieces.collect::<Result<_, _>>()?, ..message.clone() };
            messages::insert(
                db,
                &target,
                &resolved,
                &turn.chat.id,
                &message,
                target.destination.first_state(),
            )?;
        } else if message.kind != Kind::Tool {
            chats::skip(db, &message.id)?;
        }
        // Recall follows a prompt, and must find all that was said before. Other hooks leave that to the indexer.
        if message.kind == Kind::Prompt { index::update(db).map(drop) } else { Ok(()) }
    })
}
