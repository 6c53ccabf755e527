//! Messages as memory. Their delivery is in [`super::outbox`].

use std::collections::BTreeMap;

use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::destinations::{ResolvedTarget, SessionTarget};
use super::{Cached, Sql, State, stored_enum};
use crate::clock;
use crate::identity::Id;
use crate::redact::Redacted;

stored_enum! {
    Kind {
        Prompt = "prompt",
        Reply = "reply",
        Tool = "tool",
    }
}

/// One of OpenCode's messages, in pieces that Honcho will take.
#[derive(Clone)]
pub struct NewMessage {
    pub id: String,
    /// The id of the prompt that began its turn.
    pub turn: String,
    pub kind: Kind,
    pub pieces: Vec<Redacted>,
    pub metadata: Value,
    pub created_at: i64,
}

pub fn key(message_id: &str, ordinal: usize) -> String {
    format!("{message_id}:{ordinal}")
}

/// The OpenCode message id within a key.
pub fn id_in(key: &str) -> &str {
    key.rsplit_once(':').map_or(key, |(id, _)| id)
}

/// Storing a message a second time changes nothing.
pub fn insert(
    db: &Connection,
    target: &SessionTarget,
    resolved: &ResolvedTarget,
    chat: &str,
    message: &NewMessage,
    state: State,
) -> Sql<()> {
    let sql =
        "INSERT INTO messages (destination, key, chat, project, branch, session, agent_peer, kind, state,
                                     created_at, delivered_at, metadata, content, turn)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) ON CONFLICT DO NOTHING";
    let delivered_at = (state == State::Delivered).then(clock::now);
    for (ordinal, piece) in message.pieces.iter().enumerate() {
        let row = params![
            resolved.destination,
            key(&message.id, ordinal),
            chat,
            resolved.project,
            target.branch,
            resolved.session,
            target.agent,
            message.kind,
            state,
            message.created_at,
            delivered_at,
            message.metadata,
            piece,
            message.turn
        ];
        if db.run(sql, row)? == 0 {
            break;
        }
    }
    Ok(())
}

pub struct Message {
    pub id: i64,
    pub destination: i64,
    pub key: String,
    pub chat: String,
    pub project: i64,
    pub session: Id,
    pub agent: Id,
    pub kind: Kind,
    pub created_at: i64,
    pub content: Redacted,
    /// Honcho's id for its copy, which has no key if the incumbent sent it.
    pub remote_id: Option<String>,
}

const SELECT: &str = "SELECT id, destination, key, chat, session, agent_peer, kind, created_at, content, remote_id, project FROM messages";

fn read(row: &Row) -> Sql<Message> {
    Ok(Message {
        id: row.get(0)?,
        destination: row.get(1)?,
        key: row.get(2)?,
        chat: row.get(3)?,
        session: row.get(4)?,
        agent: row.get(5)?,
        kind: row.get(6)?,
        created_at: row.get(7)?,
        content: row.get(8)?,
        remote_id: row.get(9)?,
        project: row.get(10)?,
    })
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Message>> {
    Ok(db.all(&format!("{SELECT} WHERE id = ?1 AND content IS NOT NULL"), [id], read)?.pop())
}

pub fn by_remote_id(db: &Connection, destination: i64, remote_id: &str) -> Sql<Option<Message>> {
    let sql = format!("{SELECT} WHERE destination = ?1 AND remote_id = ?2 AND content IS NOT NULL");
    Ok(db.all(&sql, params![destination, remote_id], read)?.pop())
}

/// Every piece of the message that `piece` belongs to.
pub fn pieces_of(db: &Connection, piece: &Message) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND key > ?2 || ':' AND key < ?2 || ';' AND content IS NOT NULL"
    );
    let mut pieces = db.all(&sql, params![piece.destination, id_in(&piece.key)], read)?;
    pieces.retain(|other| id_in(&other.key) == id_in(&piece.key));
    Ok(pieces)
}

/// The newest prompts of the session's other chats.
pub fn earlier_prompts(
    db: &Connection,
    resolved: &ResolvedTarget,
    chat: &str,
    limit: u32,
) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND session = ?2 AND kind = 'prompt' AND chat <> ?3 AND content IS NOT NULL
         AND key LIKE '%:0' ORDER BY created_at DESC LIMIT ?4"
    );
    db.all(&sql, params![resolved.destination, resolved.session, chat, limit], read)
}

/// The first piece of each of a chat's prompts, newest first.
pub fn prompts_in(db: &Connection, chat: &str, limit: u32) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE chat = ?1 AND kind = 'prompt' AND content IS NOT NULL AND key LIKE '%:0'
         ORDER BY id DESC LIMIT ?2"
    );
    db.all(&sql, params![chat, limit], read)
}

/// Removes the text, and withdraws the message if it has not been sent.
pub fn erase(db: &Connection, id: i64) -> Sql<()> {
    let sql = "UPDATE messages SET content = NULL, metadata = '{}',
               state = iif(state = 'delivered', state, 'dropped') WHERE id = ?1";
    db.run(sql, [id]).map(drop)
}

/// Erases a few of the messages delivered before `time`, and says whether there were any.
pub fn prune(db: &Connection, time: i64) -> Sql<bool> {
    let sql =
        "SELECT id FROM messages WHERE state = 'delivered' AND content IS NOT NULL AND delivered_at < ?1
               LIMIT 200";
    let expired = db.all(sql, [time], |row| row.get(0))?;
    expired.iter().try_for_each(|id| erase(db, *id))?;
    Ok(!expired.is_empty())
}

pub(super) fn delete(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM messages WHERE id = ?1", [id]).map(drop)
}

/// The ids of each session's messages, oldest first.
pub fn by_session(db: &Connection, destination: i64) -> Sql<BTreeMap<String, Vec<i64>>> {
    let sql = "SELECT session, id FROM messages WHERE destination = ?1 AND content IS NOT NULL ORDER BY created_at, id";
    let mut sessions = BTreeMap::<_, Vec<_>>::new();
    for (session, id) in db.all(sql, [destination], |row| row.try_into())? {
        sessions.entry(session).or_default().push(id);
    }
    Ok(sessions)
}
