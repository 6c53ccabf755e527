//! Messages that the person has taken back in the host. An undo hides them, since a redo may follow.

use rusqlite::{Connection, params};
use serde_json::json;

use super::{Cached, Sql, chats, marks};

const OF_CHAT: &str =
    "content IS NOT NULL AND chat IN (SELECT ?1 UNION SELECT id FROM chats WHERE parent = ?1)";

/// The rows from the message `first` on. If that one was never stored, the hosts' ids sort by time.
fn from_on(db: &Connection, chat: &str, first: &str) -> Sql<Vec<i64>> {
    let sql = format!(
        "SELECT id FROM messages WHERE {OF_CHAT} AND ifnull((created_at, id) >=
         (SELECT created_at, id FROM messages WHERE chat = ?1 AND key = ?2 || ':0'), ifnull(turn, key) >= ?2)"
    );
    db.all(&sql, [chat, first], |row| row.get(0))
}

/// Honcho cannot delete its copy, so this keeps that out of search results too.
fn hide(db: &Connection, rows: &[i64]) -> Sql<()> {
    let sql = "UPDATE messages SET hidden_by = 'undo' WHERE id IN (SELECT value FROM json_each(?1))
               AND hidden_by IS NOT 'undo' RETURNING id";
    db.all(sql, [json!(rows)], |row| row.get(0))?.into_iter().try_for_each(|id| marks::queue(db, id, false))
}

/// Hides the message `first` and all after it, and shows again the others that an undo hid.
pub fn move_to(db: &Connection, chat: &str, first: Option<&str>) -> Sql<()> {
    let undone = first.map(|first| from_on(db, chat, first)).transpose()?.unwrap_or_default();
    let sql = format!(
        "UPDATE messages SET hidden_by = NULL WHERE {OF_CHAT} AND hidden_by = 'undo'
         AND id NOT IN (SELECT value FROM json_each(?2)) RETURNING id"
    );
    for id in db.all(&sql, params![chat, json!(undone)], |row| row.get(0))? {
        marks::queue(db, id, false)?;
    }
    hide(db, &undone)
}

/// Erases a message that the host has removed, with its turn if it is a prompt.
pub fn remove(db: &Connection, chat: &str, message: &str, with_later: bool) -> Sql<()> {
    let sql = format!(
        "SELECT id FROM messages WHERE {OF_CHAT}
         AND (turn = ?2 OR substr(key, 1, length(?2) + 1) IN (?2 || ':', ?2 || '/'))"
    );
    let mut rows = db.all(&sql, [chat, message], |row| row.get(0))?;
    if with_later {
        rows.extend(from_on(db, chat, message)?);
    }
    hide(db, &rows)?;
    rows.into_iter().try_for_each(|id| chats::withdraw(db, id))
}
