//! Messages as memory. Their delivery is in [`super::outbox`].

use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::places::{Address, Place};
use super::search::{self, Index};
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
    address: &Address,
    place: &Place,
    chat: &str,
    message: &NewMessage,
    state: State,
) -> Sql<()> {
    let sql = "INSERT INTO messages (wall, key, chat, project, branch, session, agent_peer, kind, state,
                                     created_at, delivered_at, metadata, content)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13) ON CONFLICT DO NOTHING";
    let delivered_at = (state == State::Delivered).then(clock::now);
    for (ordinal, piece) in message.pieces.iter().enumerate() {
        let row = params![
            place.wall,
            key(&message.id, ordinal),
            chat,
            place.project,
            address.branch,
            place.session,
            address.agent,
            message.kind,
            state,
            message.created_at,
            delivered_at,
            message.metadata,
            piece
        ];
        if db.run(sql, row)? == 0 {
            break;
        }
        // Tool notes can be searched for, but are not worth recalling unasked.
        let shelf = if message.kind == Kind::Tool { -place.project } else { place.project };
        search::add(db, Index::Messages, db.last_insert_rowid(), piece, shelf)?;
    }
    Ok(())
}

pub struct Message {
    pub id: i64,
    pub wall: i64,
    pub key: String,
    pub chat: String,
    pub session: Id,
    pub agent: Id,
    pub kind: Kind,
    pub created_at: i64,
    pub content: Redacted,
    /// Honcho's id for its copy, which has no key if the incumbent sent it.
    pub remote_id: Option<String>,
}

const SELECT: &str =
    "SELECT id, wall, key, chat, session, agent_peer, kind, created_at, content, remote_id FROM messages";

fn read(row: &Row) -> Sql<Message> {
    Ok(Message {
        id: row.get(0)?,
        wall: row.get(1)?,
        key: row.get(2)?,
        chat: row.get(3)?,
        session: row.get(4)?,
        agent: row.get(5)?,
        kind: row.get(6)?,
        created_at: row.get(7)?,
        content: row.get(8)?,
        remote_id: row.get(9)?,
    })
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Message>> {
    Ok(db.all(&format!("{SELECT} WHERE id = ?1 AND content IS NOT NULL"), [id], read)?.pop())
}

pub fn by_remote_id(db: &Connection, wall: i64, remote_id: &str) -> Sql<Option<Message>> {
    let sql = format!("{SELECT} WHERE wall = ?1 AND remote_id = ?2 AND content IS NOT NULL");
    Ok(db.all(&sql, params![wall, remote_id], read)?.pop())
}

/// Every piece of the message that `piece` belongs to.
pub fn pieces_of(db: &Connection, piece: &Message) -> Sql<Vec<Message>> {
    let sql =
        format!("{SELECT} WHERE wall = ?1 AND key > ?2 || ':' AND key < ?2 || ';' AND content IS NOT NULL");
    let mut pieces = db.all(&sql, params![piece.wall, id_in(&piece.key)], read)?;
    pieces.retain(|other| id_in(&other.key) == id_in(&piece.key));
    Ok(pieces)
}

/// The newest prompts of the session's other chats.
pub fn earlier_prompts(db: &Connection, place: &Place, chat: &str, limit: u32) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE wall = ?1 AND session = ?2 AND kind = 'prompt' AND chat <> ?3 AND content IS NOT NULL
         AND key LIKE '%:0' ORDER BY created_at DESC LIMIT ?4"
    );
    db.all(&sql, params![place.wall, place.session, chat, limit], read)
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
    db.run(sql, [id])?;
    search::remove(db, Index::Messages, id)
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
