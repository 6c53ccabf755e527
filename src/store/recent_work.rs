//! What chats have done: their latest messages, and the errors that their tool calls met.

use rusqlite::{Connection, params};

use super::destinations::ResolvedTarget;
use super::messages::{self, Message};
use super::{Cached, Sql};

/// How many of a project's newest prompts are looked through for its chats.
const PROMPT_REACH: u32 = 1_000;

pub struct RecentChat {
    pub id: String,
    /// The one that it ended on.
    pub branch: Option<String>,
}

/// The project's chats that are not private, the last to be prompted first.
pub fn recent_chats(db: &Connection, resolved: &ResolvedTarget) -> Sql<Vec<RecentChat>> {
    let sql =
        "SELECT chat, branch, max(created_at) AS last FROM (SELECT chat, branch, created_at FROM messages
        WHERE project = ?1 AND destination = ?2 AND kind = 'prompt' ORDER BY created_at DESC LIMIT ?3)
        WHERE chat NOT IN private_chats GROUP BY chat ORDER BY last DESC";
    db.all(sql, params![resolved.project, resolved.destination, PROMPT_REACH], |row| {
        Ok(RecentChat { id: row.get(0)?, branch: row.get(1)? })
    })
}

/// The last messages of a chat and its subagents, and as many of its first prompts, in order.
pub fn latest(db: &Connection, destination: i64, chat: &str, limit: u32) -> Sql<Vec<Message>> {
    let sql = "SELECT * FROM (SELECT id FROM messages WHERE chat IN (SELECT ?1 UNION SELECT id FROM chats WHERE parent = ?1)
        AND +destination = ?2 ORDER BY id DESC LIMIT ?3)
        UNION SELECT * FROM (SELECT id FROM messages WHERE chat = ?1 AND +destination = ?2 AND kind = 'prompt' ORDER BY id LIMIT ?3)
        ORDER BY id";
    let ids = db.all(sql, params![chat, destination, limit], |row| row.get(0))?;
    ids.into_iter().filter_map(|id| messages::get(db, id).transpose()).collect()
}

/// A message, and those that follow it in its chat.
pub fn onward(db: &Connection, first: &Message, limit: u32) -> Sql<Vec<Message>> {
    let sql =
        "SELECT id FROM messages WHERE chat = ?1 AND id >= ?2 AND +destination = ?3 ORDER BY id LIMIT ?4";
    let ids = db.all(sql, params![first.chat, first.id, first.destination, limit], |row| row.get(0))?;
    ids.into_iter().filter_map(|id| messages::get(db, id).transpose()).collect()
}

/// Does nothing unless the note of the call, whose key this is, was stored.
pub fn note_failure(db: &Connection, destination: i64, key: &str, signature: i64) -> Sql<()> {
    let sql =
        "INSERT OR IGNORE INTO failures SELECT ?3, key FROM messages WHERE destination = ?1 AND key = ?2";
    db.run(sql, params![destination, key, signature]).map(drop)
}

/// The notes of the newest calls that met an error in this project.
pub fn failures(db: &Connection, resolved: &ResolvedTarget, signature: i64, limit: u32) -> Sql<Vec<Message>> {
    let sql =
        "SELECT id FROM failures CROSS JOIN messages ON destination = ?2 AND messages.key = failures.key
        WHERE signature = ?1 AND project = ?3 ORDER BY id DESC LIMIT ?4";
    let ids =
        db.all(sql, params![signature, resolved.destination, resolved.project, limit], |row| row.get(0))?;
    ids.into_iter().filter_map(|id| messages::get(db, id).transpose()).collect()
}
