//! Chats: where they took place, which are private, and which turns stay out of memory.

use std::collections::HashSet;

use rusqlite::{Connection, params};

use super::local_id::LocalId;
use super::{Cached, Sql, injected, messages, private_marks};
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
    let sql = "INSERT OR IGNORE INTO chats (id, parent, directory, worktree) VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, params![chat.id, chat.parent, directory, worktree]).map(drop)
}

pub fn is_private(db: &Connection, chat: &str) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM private_chats WHERE id = ?1", [chat])?.is_some())
}

pub fn set_private(db: &Connection, chat: &str, private: bool) -> Sql<()> {
    let sql = if private {
        "INSERT OR IGNORE INTO private_chats VALUES (?1)"
    } else {
        // The person's own choice stands, if it is a fork.
        db.run("INSERT OR IGNORE INTO settled_forks VALUES (?1)", [chat])?;
        "DELETE FROM private_chats WHERE id = ?1"
    };
    db.run(sql, [chat])?;
    private_marks::set(db, chat, private);
    Ok(())
}

/// Whether `fork` has a switch of its own already. One that is being remembered has.
pub fn is_settled(db: &Connection, fork: &str) -> Sql<bool> {
    let sql = "SELECT 1 FROM settled_forks WHERE id = ?1 UNION ALL SELECT 1 FROM chats WHERE id = ?1";
    Ok(db.value::<i64>(sql, [fork])?.is_some())
}

pub fn all_private(db: &Connection) -> Sql<HashSet<String>> {
    Ok(db.all("SELECT id FROM private_chats", [], |row| row.get(0))?.into_iter().collect())
}

/// Once, gives a fork the switch of the chat that it was copied from, and the shapes of its secrets.
/// With no `origins`, that may have been any chat.
pub fn inherit(db: &Connection, fork: &str, origins: &[String]) -> Sql<()> {
    if is_settled(db, fork)? {
        return Ok(());
    }
    db.run("INSERT INTO settled_forks VALUES (?1)", [fork])?;
    for origin in origins {
        add_secret_shapes(db, fork, &secret_shapes(db, origin)?)?;
    }
    let private = all_private(db)?;
    if private.iter().any(|chat| origins.is_empty() || origins.contains(chat)) {
        set_private(db, fork, true)
    } else {
        Ok(())
    }
}

/// How many of the chat's secrets have each shape.
pub fn secret_shapes(db: &Connection, chat: &str) -> Sql<Vec<(u16, u32)>> {
    db.all("SELECT shape, count FROM secret_shapes WHERE chat = ?1", [chat], |row| row.try_into())
}

pub fn add_secret_shapes(db: &Connection, chat: &str, shapes: &[(u16, u32)]) -> Sql<()> {
    let sql =
        "INSERT INTO secret_shapes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET count = max(count, ?3)";
    shapes.iter().try_for_each(|(shape, count)| db.run(sql, params![chat, shape, count]).map(drop))
}

pub fn skip(db: &Connection, message_id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO skipped VALUES (?1)", [message_id]).map(drop)
}

pub fn is_skipped(db: &Connection, message_id: &str) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM skipped WHERE id = ?1", [message_id])?.is_some())
}

/// Erases a message, and the excerpts of it that other chats were given.
pub(super) fn withdraw(db: &Connection, id: i64) -> Sql<()> {
    messages::erase(db, id)?;
    db.run("DELETE FROM injected WHERE origin = ?1", [LocalId::Message(id).to_string()]).map(drop)
}

/// Removes the text and the unsent messages of a chat and its subagents. Conclusions stay.
pub fn delete(db: &Connection, chat: &str) -> Sql<()> {
    let sql = "SELECT id FROM messages WHERE content IS NOT NULL
               AND chat IN (SELECT ?1 UNION SELECT id FROM chats WHERE parent = ?1)";
    for id in db.all(sql, [chat], |row| row.get(0))? {
        withdraw(db, id)?;
    }
    db.run("DELETE FROM secret_shapes WHERE chat = ?1", [chat])?;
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

pub fn note_compaction(db: &Connection, chat: &str, time: i64) -> Sql<()> {
    db.run("UPDATE chats SET compacted_at = ?2 WHERE id = ?1", rusqlite::params![chat, time]).map(drop)
}

/// From this time on, what the chat said is still in its requests.
pub fn compacted_at(db: &Connection, chat: &str) -> Sql<i64> {
    Ok(db.value("SELECT compacted_at FROM chats WHERE id = ?1", [chat])?.unwrap_or(0))
}
