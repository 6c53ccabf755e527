//! What is withheld from text that arrives, and what Honcho is still to delete. A forgotten fact is
//! known by its text, since Honcho keeps copies per session and collection and may derive it again.

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::{Cached, Sql, facts};
use crate::clock;
use crate::fact::{Fact, Scope, Turn, stored_enum, unqualified};
use crate::identity::Id;
use crate::redact::Redacted;
use crate::text::fold::fold;

stored_enum! {
    Cause {
        Forgotten = "forgotten",
        Replaced = "replaced",
        /// It holds in one project alone.
        Scoped = "scoped",
        /// Another machine has marked it in a message, as giving away a fact.
        Marked = "marked",
    }
}

pub struct Withheld {
    pub id: i64,
    pub cause: Cause,
    pub content: String,
    /// Set for a project's fact.
    pub project: Option<i64>,
    /// When it was forgotten.
    pub until: i64,
}

pub fn revision(db: &Connection) -> Sql<i64> {
    Ok(db.value("SELECT revision FROM screen_revision", [])?.unwrap_or(0))
}

/// For every destination, since the person is the same.
pub fn withheld(db: &Connection) -> Sql<Vec<Withheld>> {
    let sql = "SELECT id, 'forgotten', content, nullif(project, 0), forgotten_at FROM forgotten UNION ALL
        SELECT id, iif(replaced_by IS NULL, 'scoped', 'replaced'), content, iif(scope = 'project', project, NULL), 0
        FROM facts WHERE (replaced_by IS NOT NULL OR scope = 'project') AND content <> ''";
    db.all(sql, [], |row| {
        let (id, cause, content, project, until): (_, _, String, _, _) = row.try_into()?;
        Ok(Withheld { id, cause, content: unqualified(&content).1.to_owned(), project, until })
    })
}

/// Each with a hashed gist as its content.
pub fn hashed(db: &Connection) -> Sql<Vec<Withheld>> {
    db.all("SELECT rowid, cause, gist, project FROM hashed_gists", [], |row| {
        let (id, cause, content, project) = row.try_into()?;
        Ok(Withheld { id, cause, content, project, until: 0 })
    })
}

pub fn add_hashed(
    db: &Connection,
    cause: Cause,
    gist: &Value,
    project: Option<i64>,
    remote_id: Option<&str>,
) -> Sql<()> {
    db.run("INSERT INTO hashed_gists VALUES (?1, ?2, ?3, ?4)", params![cause, gist, project, remote_id])
        .map(drop)
}

pub fn remove_hashed(db: &Connection, remote_id: &str) -> Sql<()> {
    db.run("DELETE FROM hashed_gists WHERE remote_id = ?1", [remote_id]).map(drop)
}

/// The digests of facts that were forgotten on another machine, each with the time of that.
pub fn digests(db: &Connection) -> Sql<Vec<(String, i64)>> {
    db.all("SELECT digest, forgotten_at FROM forgotten_digests", [], |row| row.try_into())
}

pub fn add_digest(db: &Connection, digest: &str, forgotten_at: i64) -> Sql<()> {
    let sql = "INSERT INTO forgotten_digests VALUES (?1, ?2) ON CONFLICT DO UPDATE SET forgotten_at = max(forgotten_at, ?2)";
    db.run(sql, params![digest, forgotten_at])?;
    db.run("UPDATE screen_revision SET revision = random()", []).map(drop)
}

pub fn user_peers(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT DISTINCT user_peer FROM destinations", [], |row| row.get(0))
}

pub fn outliving(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT content FROM facts WHERE outlives", [], |row| row.get(0))
}

pub fn message_ids(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT id FROM forgotten_messages", [], |row| row.get(0))
}

pub fn exists(db: &Connection) -> Sql<bool> {
    let sql = "SELECT 1 FROM forgotten UNION ALL SELECT 1 FROM forgotten_messages";
    Ok(db.value::<i64>(sql, [])?.is_some())
}

/// The facts that this turn has had forgotten.
pub fn requested_in(db: &Connection, turn: &str) -> Sql<Vec<String>> {
    let sql = "SELECT content FROM forgotten WHERE request_turn = ?1";
    db.all(sql, [turn], |row| Ok(unqualified(&row.get::<_, String>(0)?).1.to_owned()))
}

/// Says whether Honcho is to be asked to delete it.
pub fn add(db: &Connection, fact: &Fact, request: Option<&Turn>, settle_ms: i64) -> Sql<bool> {
    let (content, delete_at) = (fact.remote_text(), fact.deletable_at(clock::steady() + settle_ms));
    let sql =
        "INSERT INTO forgotten (destination, folded, content, forgotten_at, delete_at, project, request_turn)
        VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
        SET forgotten_at = ?4, request_turn = ?7, delete_at = coalesce(max(delete_at, ?5), delete_at, ?5)";
    let project = fact.project.filter(|_| fact.scope == Scope::Project).unwrap_or(0);
    let turn = request.map(|turn| &turn.id);
    db.run(sql, params![fact.destination, fold(&content), content, clock::now(), delete_at, project, turn])?;
    for copy in facts::remote_ids(db, fact.id)? {
        delete_copy(db, fact.destination, &content, &copy)?;
    }
    Ok(delete_at.is_some())
}

/// If Honcho's conclusion has the very text of one that was forgotten in this workspace, under any
/// of its addresses, has it deleted too.
pub fn delete_copy(db: &Connection, destination: i64, content: &str, remote_id: &str) -> Sql<()> {
    let sql = "INSERT OR IGNORE INTO forgotten (destination, folded, content, forgotten_at, project)
        SELECT ?1, folded, content, forgotten_at, project FROM forgotten WHERE folded = ?2 AND destination IN
        (SELECT id FROM destinations WHERE (workspace, user_peer) = (SELECT workspace, user_peer FROM destinations WHERE id = ?1))";
    db.run(sql, params![destination, fold(content)])?;
    let sql = "UPDATE forgotten SET delete_at = ifnull(delete_at, 0),
        copies = iif(instr(copies, json_quote(?3)), copies, json_insert(copies, '$[#]', ?3))
        WHERE destination = ?1 AND folded = ?2";
    db.run(sql, params![destination, fold(content), remote_id]).map(drop)
}

/// Hides Honcho's copy of a stored message. One that is still on its way has no id yet, and goes by its key.
pub fn hide_copy(db: &Connection, message: i64) -> Sql<()> {
    let sql = "INSERT OR IGNORE INTO forgotten_messages SELECT ifnull(remote_id, key) FROM messages
               WHERE id = ?1 AND (remote_id IS NOT NULL OR attempted_at IS NOT NULL)";
    db.run(sql, [message]).map(drop)
}

pub fn hide_message(db: &Connection, id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO forgotten_messages VALUES (?1)", [id]).map(drop)
}

pub fn lift(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM forgotten WHERE id = ?1", [id]).map(drop)
}

/// A forgotten or replaced fact that Honcho may still hold.
pub struct Deletion {
    id: i64,
    cause: Cause,
    /// Empty once purged.
    pub content: Redacted,
    pub copies: Vec<Id>,
    pub due_at: i64,
}

pub fn deletions(db: &Connection, destination: i64) -> Sql<Vec<Deletion>> {
    let sql = "SELECT id, content, copies, delete_at FROM forgotten WHERE destination = ?1 AND delete_at IS NOT NULL";
    let mut due = db.all(sql, [destination], |row| {
        let copies: Value = row.get(2)?;
        let copies =
            copies.as_array().into_iter().flatten().filter_map(|id| Id::parse(id.as_str()?)).collect();
        Ok(Deletion {
            id: row.get(0)?,
            cause: Cause::Forgotten,
            content: row.get(1)?,
            copies,
            due_at: row.get(3)?,
        })
    })?;
    for (fact, due_at) in facts::to_delete(db, destination)? {
        let copies = facts::remote_ids(db, fact.id)?.iter().filter_map(|id| Id::parse(id)).collect();
        due.push(Deletion {
            id: fact.id,
            cause: Cause::Replaced,
            content: if fact.content.is_empty() { fact.content.clone() } else { fact.remote_text() },
            copies,
            due_at,
        });
    }
    Ok(due)
}

pub fn deleted(db: &Connection, deletion: &Deletion) -> Sql<()> {
    if deletion.cause == Cause::Forgotten {
        return db
            .run(
                "UPDATE forgotten SET delete_at = NULL, copies = ?2 WHERE id = ?1",
                params![deletion.id, json!([])],
            )
            .map(drop);
    }
    db.run("UPDATE facts SET delete_at = NULL WHERE id = ?1", [deletion.id])?;
    db.run("DELETE FROM fact_copies WHERE fact = ?1", [deletion.id])?;
    facts::drop_if_erased(db, deletion.id)
}
