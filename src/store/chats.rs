//! Chats: where they took place, which are private, and which turns stay out of memory.

use rusqlite::{Connection, params};

use super::local_id::LocalId;
use super::{Cached, Sql, injected, messages};
use crate::identity::Project;

#[derive(Clone)]
pub struct Chat {
    pub id: String,
    /// For a subagent, the person's own chat at the top of the chain.
    pub parent: Option<String>,
}

impl Chat {
    /// The chat that a person is typing in.
    pub fn root(&self) -> &str {
        self.parent.as_deref().unwrap_or(&self.id)
    }
}

pub fn record(db: &Connection, chat: &Chat, project: &Project) -> Sql<()> {
    let (directory, worktree) = (project.directory().to_string_lossy(), project.worktree().to_string_lossy());
    let sql = "INSERT OR IGNORE INTO chats VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, params![chat.id, chat.parent, directory, worktree]).map(drop)
}

pub fn is_private(db: &Connection, chat: &str) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM private_chats WHERE id = ?1", [chat])?.is_some())
}

pub fn set_private(db: &Connection, chat: &str, private: bool) -> Sql<()> {
    let sql = if private {
        "INSERT OR IGNORE INTO private_chats VALUES (?1)"
    } else {
        "DELETE FROM private_chats WHERE id = ?1"
    };
    db.run(sql, [chat]).map(drop)
}

pub fn skip(db: &Connection, message_id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO skipped VALUES (?1)", [message_id]).map(drop)
}

pub fn is_skipped(db: &Connection, message_id: &str) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM skipped WHERE id = ?1", [message_id])?.is_some())
}

/// Removes the text and the unsent messages of a chat and its subagents. Conclusions stay.
pub fn delete(db: &Connection, chat: &str) -> Sql<()> {
    let sql = "SELECT id FROM messages WHERE content IS NOT NULL
               AND chat IN (SELECT ?1 UNION SELECT id FROM chats WHERE parent = ?1)";
    for id in db.all(sql, [chat], |row| row.get(0))? {
        messages::erase(db, id)?;
        // Other chats were given excerpts of it.
        db.run("DELETE FROM injected WHERE origin = ?1", [LocalId::Message(id).to_string()])?;
    }
    injected::reset(db, chat)
}

/// Those of `ids` that have taken place here, or been imported.
pub fn known(db: &Connection, ids: &[String]) -> Sql<Vec<String>> {
    db.all(
        "SELECT id FROM chats WHERE id IN (SELECT value FROM json_each(?1))",
        [serde_json::json!(ids)],
        |row| row.get(0),
    )
}
