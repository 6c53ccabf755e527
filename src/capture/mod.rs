//! Turns what happens in a chat into stored messages.

pub mod activity;
pub mod expansions;
pub mod live;
pub mod text;

use serde_json::{Value, json};

use self::activity::ToolCall;
use self::live::{Reply, Turn};
use crate::clock;
use crate::context::consent::{self, Use};
use crate::context::{ContextLoader, ProjectContext};
use crate::forget;
use crate::index;
use crate::notices::Level;
use crate::redact::Redacted;
use crate::store::messages::{self, Kind, NewMessage};
use crate::store::{Pending, chats};

/// The incumbent's fields, which other readers of the workspace may filter on.
fn metadata(turn: &Turn, event: &str) -> Value {
    json!({ "source": "opencode", "event": event, "sessionId": turn.chat.id })
}

/// Redacts text within the size limit, and tells the user of any other.
pub fn admit(context: &ProjectContext, text: &str) -> Option<Redacted> {
    if text.len() > text::MAX_MESSAGE_BYTES {
        context
            .notices()
            .tell(Level::Warning, "A message was not remembered, because it is over the limit of 10 MB.");
        return None;
    }
    Some(context.redactor.text(text))
}

pub fn prompt(
    context: &ProjectContext,
    turn: &Turn,
    event: &str,
    text: &Redacted,
    created_at: i64,
) -> Pending<()> {
    let (id, pieces) = (turn.id.clone(), text::pieces(text));
    save(
        context,
        turn,
        NewMessage {
            id,
            turn: turn.id.clone(),
            kind: Kind::Prompt,
            pieces,
            metadata: metadata(turn, event),
            created_at,
        },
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

pub fn reply(context: &ProjectContext, event: &str, reply: Reply) -> Option<Pending<()>> {
    let turn = &reply.turn;
    let pieces = text::pieces(&admit(context, &text::join(reply.texts()))?);
    let mut metadata = metadata(turn, event);
    metadata["messageId"] = json!(reply.id);
    let message = NewMessage {
        id: reply.id,
        turn: turn.id.clone(),
        kind: Kind::Reply,
        pieces,
        metadata,
        created_at: clock::now(),
    };
    Some(save(context, turn, message))
}

/// Some providers number their calls from zero in every step, so a note's id counts within its turn.
pub fn tool_note(
    context: &ProjectContext,
    turn: &Turn,
    call: &ToolCall,
    call_id: &str,
) -> Option<Pending<()>> {
    consent::in_project(&context.settings, &context.project, Use::SaveToolNote).ok()?;
    let pieces = vec![activity::note(call, &context.redactor)?];
    let mut metadata = metadata(turn, "tool.execute.after");
    metadata["tool"] = json!(context.redactor.text(&call.tool));
    metadata["callID"] = json!(call_id);
    let id = format!("{}/tool-{}", turn.id, turn.tool_calls);
    Some(save(
        context,
        turn,
        NewMessage {
            id,
            turn: turn.id.clone(),
            kind: Kind::Tool,
            pieces,
            metadata,
            created_at: clock::now(),
        },
    ))
}

/// While memory is off a message leaves only its id, so that import skips it. The rest of a turn
/// that began that way stays out too.
fn save(context: &ProjectContext, turn: &Turn, message: NewMessage) -> Pending<()> {
    let allowed = consent::in_project(&context.settings, &context.project, Use::Save).is_ok();
    let (target, turn) = (context.target(Some(&turn.chat.id)), turn.clone());
    context.store().write_with_retry(message.pieces.iter().map(|piece| piece.len()).sum(), move |db| {
        let began_off = |id: &String| chats::is_skipped(db, id);
        if allowed
            && consent::in_chat(db, &turn.chat)?.is_ok()
            && !began_off(&turn.id)?
            && !turn.works_for.as_ref().map_or(Ok(false), began_off)?
        {
            let resolved = target.find_or_create(db)?;
            chats::record(db, &turn.chat, &target.project)?;
            let pieces = message.pieces.iter().map(|piece| {
                forget::write::mask_in_request(db, turn.works_for.as_ref().unwrap_or(&turn.id), piece)
            });
            let message = NewMessage { pieces: pieces.collect::<Result<_, _>>()?, ..message.clone() };
            messages::insert(
                db,
                &target,
                &resolved,
                &turn.chat.id,
                &message,
                target.destination.first_state(),
            )?;
            index::update(db).map(drop)
        } else if message.kind == Kind::Tool {
            Ok(())
        } else {
            chats::skip(db, &message.id)
        }
    })
}
