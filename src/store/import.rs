//! What import asks of the store: what it has of a chat, and queueing and withdrawing in bulk.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::destinations::{Destination, ResolvedTarget, SessionTarget};
use super::facts::MAY_LEAVE;
use super::local_id::LocalId;
use super::messages::{self, Kind, NewMessage};
use super::outbox::{self, Table};
use super::{Cached, Sql, State, facts};
use crate::identity::Id;
use crate::redact::Redacted;

/// A chat with messages that were saved while local only.
pub struct LocalChat {
    pub id: String,
    pub parent: Option<String>,
    pub directory: String,
    pub worktree: String,
    pub branches: Vec<Option<String>>,
    pub first_at: i64,
    pub last_at: i64,
}

pub fn local_chats(db: &Connection, destination: i64) -> Sql<Vec<LocalChat>> {
    let sql = "SELECT chat, parent, directory, worktree, json_group_array(DISTINCT branch), min(created_at),
               max(created_at) FROM messages JOIN chats ON chats.id = chat
               WHERE state <> 'delivered' AND state = 'local' AND destination = ?1 GROUP BY chat";
    db.all(sql, [destination], |row| {
        let (id, parent, directory, worktree, branches, first_at, last_at) = row.try_into()?;
        let branches = serde_json::from_value(branches).unwrap_or_default();
        Ok(LocalChat { id, parent, directory, worktree, branches, first_at, last_at })
    })
}

/// Where each address goes when they claim their session ids in this order. A rehearsal claims none.
pub fn claim(db: &Connection, targets: &[SessionTarget], is_rehearsal: bool) -> Sql<Vec<ResolvedTarget>> {
    super::rehearsal::rehearsing(db, is_rehearsal, || {
        targets.iter().map(|target| target.find_or_create(db)).collect()
    })
}

/// `ids` is a JSON list.
pub fn skipped(db: &Connection, ids: &Value) -> Sql<HashSet<String>> {
    let sql = "SELECT id FROM skipped WHERE id IN (SELECT value FROM json_each(?1))";
    Ok(db.all(sql, [ids], |row| row.get(0))?.into_iter().collect())
}

/// One stored piece of a message.
pub struct Piece {
    pub key: String,
    pub kind: Kind,
    pub state: State,
    pub created_at: i64,
    pub branch: Option<String>,
    pub was_attempted: bool,
    /// Null unless the piece is local only.
    pub metadata: Value,
    /// Empty once it is delivered or dropped.
    pub content: Redacted,
}

/// Those of `chat`, and those of the messages in the JSON list `ids`, which a fork may share with
/// another chat. In the order in which they were stored.
pub fn pieces(db: &Connection, destination: i64, chat: &str, ids: &Value) -> Sql<Vec<Piece>> {
    let sql = "SELECT key, kind, iif(hidden_by = 'undo', 'dropped', state), created_at, branch, attempted_at IS NOT NULL,
               iif(state = 'local', metadata, 'null'), iif(state = 'delivered', '', ifnull(content, ''))
               FROM messages WHERE id IN (
                 SELECT id FROM messages WHERE chat = ?2 AND +destination = ?1
                 UNION SELECT messages.id FROM json_each(?3) AS asked CROSS JOIN messages
                 WHERE destination = ?1 AND messages.key > asked.value || ':' AND messages.key < asked.value || ';'
               ) ORDER BY id";
    db.all(sql, params![destination, chat, ids], |row| {
        let (key, kind, state, created_at, branch, was_attempted, metadata, content) = row.try_into()?;
        Ok(Piece { key, kind, state, created_at, branch, was_attempted, metadata, content })
    })
}

// The callers' `+state` keeps SQLite to this range of keys.
const OF_MESSAGE: &str = "destination = ?1 AND key > ?2 || ':' AND key < ?2 || ';'";

/// Stores `message` in place of its local-only rows, so that it takes today's session and its turn
/// in the queue.
pub fn replace(
    db: &Connection,
    target: &SessionTarget,
    resolved: &ResolvedTarget,
    chat: &str,
    message: &NewMessage,
) -> Sql<()> {
    let sql = format!("DELETE FROM messages WHERE {OF_MESSAGE} AND +state = 'local' RETURNING id, key");
    let replaced =
        db.all(&sql, params![resolved.destination, message.id], |row| <(i64, String)>::try_from(row))?;
    messages::insert(db, target, resolved, chat, message, target.destination.first_state())?;
    for (row, key) in replaced {
        let heir = db.value(
            "SELECT id FROM messages WHERE destination = ?1 AND key = ?2",
            params![resolved.destination, key],
        )?;
        let origins = [Some(row), heir].map(|row| row.map(|row| LocalId::Message(row).to_string()));
        db.run("UPDATE injected SET origin = ?2 WHERE origin = ?1", origins)?;
    }
    Ok(())
}

/// Queues what was withdrawn or set aside of a message. It keeps its session and its last attempt.
pub fn resume(db: &Connection, destination: i64, message_id: &str) -> Sql<()> {
    let sql = format!(
        "UPDATE messages SET state = 'queued', failures = 0 WHERE {OF_MESSAGE} AND +state IN ('local', 'set_aside')"
    );
    db.run(&sql, params![destination, message_id]).map(drop)
}

/// Notes that Honcho has a piece already.
pub fn found(db: &Connection, destination: i64, key: &str, session: &Id, remote_id: &str) -> Sql<()> {
    // It may have been brought down before history gave it a key.
    let stand_in = super::twins::invented_key(remote_id);
    db.run("DELETE FROM messages WHERE destination = ?1 AND key = ?2", params![destination, stand_in])?;
    let sql = "UPDATE messages SET session = ?3 WHERE destination = ?1 AND key = ?2 AND +state = 'queued' RETURNING id";
    let row = db.value(sql, params![destination, key, session])?;
    row.map_or(Ok(()), |row| outbox::delivered(db, row, remote_id))
}

pub fn queued_rows(db: &Connection, destination: i64, message_id: &str) -> Sql<Vec<i64>> {
    let sql = format!("SELECT id FROM messages WHERE {OF_MESSAGE} AND +state = 'queued'");
    db.all(&sql, params![destination, message_id], |row| row.get(0))
}

pub struct Undelivered {
    /// `None` if the row is gone.
    pub state: Option<State>,
    pub session: Option<Id>,
    pub error: Option<Redacted>,
}

/// Those of `rows` that have not been delivered.
pub fn undelivered(db: &Connection, table: Table, rows: &[i64]) -> Sql<HashMap<i64, Undelivered>> {
    let session = if matches!(table, Table::Messages) { "session" } else { "NULL" };
    let sql = format!(
        "SELECT asked.value, state, {session}, error FROM json_each(?1) AS asked
         LEFT JOIN {} AS stored ON stored.id = asked.value WHERE state IS NOT 'delivered'",
        table.name()
    );
    let read = db.all(&sql, [json!(rows)], |row| {
        let (id, state, session, error) = row.try_into()?;
        Ok((id, Undelivered { state, session, error }))
    });
    Ok(read?.into_iter().collect())
}

/// Takes rows out of the queue, unless a live turn put them there. They stay in local recall, and
/// only an import sends them.
pub fn withdraw(db: &Connection, table: Table, rows: &[i64]) -> Sql<()> {
    let set = match table {
        Table::Messages => "state = iif(metadata ->> 'backfill', ?2, state)",
        Table::Facts => "state = ?2",
    };
    table.update(db, rows, set, State::Local).map(drop)
}

/// Removes queued messages that history still has, unless Honcho may have got them.
pub fn discard(db: &Connection, rows: &[i64]) -> Sql<()> {
    let sql = "DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?1)) AND +state = 'queued'
               AND attempted_at IS NULL";
    db.run(sql, [json!(rows)]).map(drop)
}

pub fn all_queued(db: &Connection, destination: i64) -> Sql<Vec<i64>> {
    let sql = "SELECT id FROM messages WHERE state <> 'delivered' AND state = 'queued' AND destination = ?1";
    db.all(sql, [destination], |row| row.get(0))
}

/// Each session that has been written to, with a directory and its worktree that wrote to it.
pub fn session_places(db: &Connection, destination: i64) -> Sql<Vec<(Id, String, String)>> {
    let sql = "SELECT DISTINCT session, directory, worktree FROM messages JOIN chats ON chats.id = chat
               WHERE destination = ?1";
    db.all(sql, [destination], |row| row.try_into())
}

pub struct LocalConclusion {
    pub row: i64,
    pub created_at: i64,
    pub content: Redacted,
    pub directory: Option<String>,
}

pub fn local_conclusions(db: &Connection, destination: i64) -> Sql<Vec<LocalConclusion>> {
    let sql = &format!(
        "SELECT id, created_at, content, directory FROM facts
         WHERE destination = ?1 AND state = 'local' AND {MAY_LEAVE} ORDER BY id"
    );
    db.all(sql, [destination], |row| {
        let (row, created_at, content, directory) = row.try_into()?;
        Ok(LocalConclusion { row, created_at, content, directory })
    })
}

/// Queues a local-only conclusion as `content`.
pub fn queue_conclusion(db: &Connection, row: i64, content: &Redacted) -> Sql<()> {
    let sql = "UPDATE facts SET state = 'queued', content = ?2 WHERE id = ?1 AND state = 'local'";
    db.run(sql, params![row, content]).map(drop)
}

/// Saves a conclusion of the other observation mode in the destination's collection, and returns its row.
pub fn copy_conclusion(
    db: &Connection,
    destination: &Destination,
    content: &Redacted,
    only_in: Option<i64>,
    created_at: i64,
) -> Sql<i64> {
    let (row, _) = facts::find_or_insert(db, destination, content, only_in, created_at)?;
    let sql = "UPDATE facts SET state = ?2 WHERE id = ?1 AND state = 'seen'";
    db.run(sql, params![row, destination.first_state()]).map(|_| row)
}
