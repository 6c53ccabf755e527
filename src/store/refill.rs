//! What was delivered, for checking against Honcho, and queueing it again.

use std::ops::Range;

use rusqlite::{Connection, params};

use super::outbox::PRIVATE_CHATS;
use super::{Cached, Sql, messages};
use crate::identity::Id;

pub struct Delivered {
    pub id: i64,
    pub key: String,
    pub session: Id,
    pub remote_id: String,
    pub is_tool_note: bool,
    pub has_text: bool,
    /// This plugin sent it, so Honcho's copy has the key.
    pub is_keyed: bool,
    /// Its chat's directory and worktree.
    pub place: (String, String),
}

/// The first `limit` within `ids`, but for what is private or hidden.
pub fn delivered(db: &Connection, destination: i64, ids: &Range<i64>, limit: u32) -> Sql<Vec<Delivered>> {
    let sql = format!(
        "SELECT messages.id, key, session, ifnull(remote_id, ''), kind = 'tool', content IS NOT NULL,
           attempted_at IS NOT NULL, directory, worktree
         FROM messages CROSS JOIN chats ON chats.id = chat
         WHERE messages.id >= ?2 AND messages.id < ?3 AND +destination = ?1 AND +state = 'delivered'
           AND hidden_by IS NULL AND chat NOT IN ({PRIVATE_CHATS}) ORDER BY messages.id LIMIT ?4"
    );
    db.all(&sql, params![destination, ids.start, ids.end, limit], |row| {
        let (id, key, session, remote_id, is_tool_note, has_text, is_keyed, directory, worktree) =
            row.try_into()?;
        Ok(Delivered {
            id,
            key,
            session,
            remote_id,
            is_tool_note,
            has_text,
            is_keyed,
            place: (directory, worktree),
        })
    })
}

/// It is marked as attempted, so the sender looks for it once more. One whose text is gone is
/// deleted, which lets an import of history take it.
pub fn queue_message(db: &Connection, id: i64, key: &str) -> Sql<()> {
    let sql = "SELECT content IS NOT NULL FROM messages WHERE id = ?1 AND key = ?2 AND state = 'delivered'";
    match db.value(sql, params![id, key])? {
        None => Ok(()),
        Some(false) => messages::delete(db, id),
        Some(true) => {
            let sql = "UPDATE messages SET state = 'queued', attempted_at = 0, settles_at = 0, failures = 0 WHERE id = ?1";
            db.run(sql, [id]).map(drop)
        }
    }
}

pub fn queue_fact(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE facts SET state = 'queued', settles_at = 0 WHERE id = ?1 AND state = 'delivered'", [id])
        .map(drop)
}

/// The session and key of the first message that was sent from `time` on.
pub fn first_sent_since(db: &Connection, destination: i64, time: i64) -> Sql<Option<(Id, String)>> {
    let sql = "SELECT session, key FROM messages WHERE state = 'delivered' AND content IS NOT NULL AND delivered_at >= ?2
               AND +destination = ?1 AND attempted_at IS NOT NULL ORDER BY delivered_at LIMIT 1";
    Ok(db.all(sql, [destination, time], |row| row.try_into())?.pop())
}
