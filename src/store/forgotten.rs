//! Forgotten facts. They are withheld by their text, since Honcho keeps copies per session and
//! collection and may derive them again.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::local_id::LocalId;
use super::messages::{self, Message};
use super::{Cached, Sql, State, chats, facts};
use crate::clock;
use crate::identity::Id;
use crate::redact::Redacted;
use crate::text::fold::fold;

/// Each forgotten fact's folded text, its text, its user and its time.
pub fn all(db: &Connection, destination: Option<i64>) -> Sql<Vec<(String, String, String, i64)>> {
    let sql = "SELECT folded, content, user_peer, forgotten_at FROM forgotten
        JOIN destinations ON destinations.id = destination WHERE destination = ifnull(?1, destination)";
    db.all(sql, [destination], |row| row.try_into())
}

pub fn outliving(db: &Connection, destination: Option<i64>) -> Sql<Vec<String>> {
    let sql = "SELECT folded FROM facts WHERE outlives AND destination = ifnull(?1, destination)";
    db.all(sql, [destination], |row| row.get(0))
}

pub fn message_ids(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT id FROM forgotten_messages", [], |row| row.get(0))
}

pub fn exists(db: &Connection) -> Sql<bool> {
    let sql = "SELECT 1 FROM forgotten UNION ALL SELECT 1 FROM forgotten_messages";
    Ok(db.value::<i64>(sql, [])?.is_some())
}

/// Forgets a conclusion here, and says whether Honcho is to be asked to delete it. It is not asked
/// about one that never left, since asking would send the text.
pub fn forget_conclusion(db: &Connection, id: i64, settle_ms: i64) -> Sql<bool> {
    let Some(conclusion) = facts::get(db, id)? else { return Ok(false) };
    let (destination, folded) = (conclusion.destination, fold(&conclusion.content));
    let copies = facts::remove(db, destination, &folded)?;
    let delete_at = match conclusion.attempt {
        // A write that may still land has to land before it can be deleted.
        Some(attempt) if conclusion.state == State::Queued => {
            Some(attempt.settles_at.unwrap_or(clock::steady() + settle_ms))
        }
        _ => (!copies.is_empty()).then_some(0),
    };
    let sql =
        "INSERT OR REPLACE INTO forgotten (destination, folded, content, forgotten_at, copies, delete_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
    db.run(sql, params![destination, folded, conclusion.content, clock::now(), json!(copies), delete_at])?;
    let sql =
        "UPDATE facts SET outlives = 1 WHERE destination = ?1 AND state <> 'seen' AND instr(folded, ?2)";
    db.run(sql, params![destination, folded])?;
    Ok(delete_at.is_some())
}

/// If Honcho's conclusion is a forgotten one, derived again or worded alike, has it deleted too.
pub(super) fn delete_copy(db: &Connection, destination: i64, content: &str, remote_id: &str) -> Sql<bool> {
    let sql = "UPDATE forgotten SET delete_at = ifnull(delete_at, 0),
               copies = iif(instr(copies, json_quote(?3)), copies, json_insert(copies, '$[#]', ?3))
               WHERE destination = ?1 AND folded = ?2";
    Ok(db.run(sql, params![destination, fold(content), remote_id])? > 0)
}

/// Forgets every piece of a message, and the excerpts of it that chats were given.
pub fn forget_message(db: &Connection, message: &Message) -> Sql<()> {
    chats::skip(db, messages::id_in(&message.key))?;
    for piece in messages::pieces_of(db, message)? {
        let local_id = LocalId::Message(piece.id).to_string();
        messages::erase(db, piece.id)?;
        db.run("DELETE FROM injected WHERE origin = ?1", [&local_id])?;
        piece.remote_id.iter().chain([&local_id]).try_for_each(|id| hide_message(db, id))?;
    }
    Ok(())
}

pub fn hide_message(db: &Connection, id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO forgotten_messages VALUES (?1)", [id]).map(drop)
}

/// A conclusion that is saved on purpose stands, whatever was forgotten before.
pub(super) fn allow(db: &Connection, destination: i64, conclusion: i64) -> Sql<()> {
    let sql =
        "DELETE FROM forgotten WHERE destination = ?1 AND folded = (SELECT folded FROM facts WHERE id = ?2)";
    db.run(sql, [destination, conclusion])?;
    let sql = "UPDATE facts SET outlives = EXISTS
               (SELECT 1 FROM forgotten f WHERE f.destination = ?1 AND instr(facts.folded, f.folded)) WHERE id = ?2";
    db.run(sql, [destination, conclusion]).map(drop)
}

/// A forgotten conclusion that Honcho may still hold.
pub struct Deletion {
    pub id: i64,
    pub content: Redacted,
    pub copies: Vec<Id>,
    pub due_at: i64,
}

pub fn deletions(db: &Connection, destination: i64) -> Sql<Vec<Deletion>> {
    let sql = "SELECT id, content, copies, delete_at FROM forgotten WHERE destination = ?1 AND delete_at IS NOT NULL";
    db.all(sql, [destination], |row| {
        let copies: Value = row.get(2)?;
        let copies =
            copies.as_array().into_iter().flatten().filter_map(|id| Id::parse(id.as_str()?)).collect();
        Ok(Deletion { id: row.get(0)?, content: row.get(1)?, copies, due_at: row.get(3)? })
    })
}

pub fn deleted(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE forgotten SET delete_at = NULL, copies = '[]' WHERE id = ?1", [id]).map(drop)
}
