//! What each turn did to the facts.

use rusqlite::{Connection, params};
use serde_json::json;

use super::{Cached, Sql};
use crate::fact::Turn;

pub struct Save {
    pub fact: i64,
    /// The fact did not stand before.
    pub is_new: bool,
    pub replaced: Option<i64>,
    /// The messages that state the replaced fact.
    pub restating: Vec<i64>,
}

/// What has become of a save's turn.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Stands,
    Undone,
    /// Undone, and past a redo.
    Erased,
}

pub struct Recorded {
    pub id: i64,
    pub save: Save,
    pub is_undone: bool,
    pub fate: Fate,
}

pub fn add(db: &Connection, turn: &Turn, save: &Save) -> Sql<()> {
    let sql = "INSERT INTO turn_saves (chat, turn, fact, is_new, replaced, restating) VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    db.run(sql, params![turn.chat, turn.id, save.fact, save.is_new, save.replaced, json!(save.restating)])
        .map(drop)
}

/// A fact that is saved again rests on that too. Only `chat`'s standing turns can still take it back,
/// since undoing one of those undoes all after it.
pub fn release(db: &Connection, fact: i64, chat: Option<&str>) -> Sql<()> {
    db.run("DELETE FROM turn_saves WHERE fact = ?1 AND (chat IS NOT ?2 OR is_undone)", params![fact, chat])
        .map(drop)
}

/// Oldest first.
pub fn of_chat(db: &Connection, chat: &str) -> Sql<Vec<Recorded>> {
    let sql = "SELECT id, fact, is_new, replaced, restating, is_undone, is_hidden, has_text FROM turn_saves LEFT JOIN (
            SELECT turn, max(hidden_by IS 'undo') AND min(hidden_by IS 'undo' OR content IS NULL) AS is_hidden,
              max(content IS NOT NULL) AS has_text
            FROM messages WHERE chat = ?1 AND turn IN (SELECT turn FROM turn_saves WHERE chat = ?1) GROUP BY turn
        ) USING (turn) WHERE chat = ?1 ORDER BY id";
    db.all(sql, [chat], |row| {
        let (id, fact, is_new, replaced, restating, is_undone, is_hidden, has_text) = row.try_into()?;
        let restating = serde_json::from_value(restating).unwrap_or_default();
        let fate = match (is_hidden, has_text) {
            (Some(true), Some(true)) => Fate::Undone,
            (Some(true), _) => Fate::Erased,
            _ => Fate::Stands,
        };
        Ok(Recorded { id, save: Save { fact, is_new, replaced, restating }, is_undone, fate })
    })
}

pub fn set_undone(db: &Connection, id: i64, is_undone: bool) -> Sql<()> {
    db.run("UPDATE turn_saves SET is_undone = ?2 WHERE id = ?1", params![id, is_undone]).map(drop)
}

pub fn delete(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM turn_saves WHERE id = ?1", [id]).map(drop)
}
