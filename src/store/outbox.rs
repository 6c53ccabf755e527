//! The delivery state of messages and conclusions.

use std::collections::hash_map::{Entry, HashMap};

use rusqlite::{Connection, params};
use serde::Serialize;
use serde_json::{Value, json};

use super::destinations::Destination;
use super::facts::MAY_LEAVE;
use super::messages::Kind;
use super::{Cached, Sql, State, foreign_projects, marks, read_attempt};
use crate::clock;
use crate::fact::Attempt;
use crate::identity::{Id, ProjectMarks};
use crate::redact::Redacted;

/// The two tables that share the columns for attempts.
#[derive(Clone, Copy)]
pub enum Table {
    Messages,
    Facts,
}

impl Table {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Messages => "messages",
            Self::Facts => "facts",
        }
    }

    pub(super) fn update(
        self,
        db: &Connection,
        ids: &[i64],
        set: &str,
        value: impl rusqlite::ToSql,
    ) -> Sql<usize> {
        let table = self.name();
        let sql = format!(
            "UPDATE {table} SET {set} WHERE id IN (SELECT value FROM json_each(?1)) AND +state = 'queued'"
        );
        db.run(&sql, params![json!(ids), value])
    }

    /// Returns false if a row has been withdrawn since it was read.
    pub fn begin_attempt(self, db: &Connection, ids: &[i64], now: i64) -> Sql<bool> {
        let all_there = self.update(db, ids, "error = ?2", None::<&str>)? == ids.len();
        if all_there {
            self.update(db, ids, "attempted_at = ?2, settles_at = NULL", now)?;
        }
        Ok(all_there)
    }

    pub fn settle_at(self, db: &Connection, ids: &[i64], time: i64) -> Sql<()> {
        self.update(db, ids, "settles_at = ?2", time).map(drop)
    }

    pub fn set_aside(self, db: &Connection, id: i64, error: &Redacted) -> Sql<()> {
        self.update(db, &[id], "state = 'set_aside', error = ?2", error).map(drop)
    }
}

pub struct Outgoing {
    pub id: i64,
    pub key: String,
    pub chat: String,
    pub agent: Id,
    pub kind: Kind,
    pub created_at: i64,
    pub metadata: Value,
    pub content: Redacted,
    pub failures: u32,
    pub strikes: u32,
    pub project: ProjectMarks,
    pub attempt: Option<Attempt>,
}

/// The queued messages that may go now.
#[derive(Clone)]
pub struct Selection {
    pub destination: i64,
    /// The newest row that has been released.
    pub ceiling: i64,
    pub tool_notes: bool,
    /// A JSON list of the chats whose messages stay.
    pub held_chats: Value,
}

// Repeating the index's own condition is what lets SQLite use it.
const SELECTED: &str = "state <> 'delivered' AND state = 'queued' AND destination = ?1 AND id <= ?2
                        AND hidden_by IS NOT 'undo' AND (?3 OR kind <> 'tool')
                        AND chat NOT IN (SELECT value FROM json_each(?4))";
/// A chat that is made private keeps what it has not sent yet.
pub(super) const PRIVATE_CHATS: &str =
    "SELECT id FROM private_chats UNION ALL SELECT id FROM chats WHERE parent IN private_chats";

impl Selection {
    /// Steps from one session to the next in the index, however many messages each has queued.
    pub fn sessions(&self, db: &Connection) -> Sql<Vec<Id>> {
        let sql = format!(
            "SELECT session FROM messages WHERE {SELECTED} AND chat NOT IN ({PRIVATE_CHATS}) AND session > ?5
             ORDER BY session LIMIT 1"
        );
        let mut sessions = Vec::<Id>::new();
        loop {
            let after = sessions.last().map_or("", |session| &**session);
            match db.value(
                &sql,
                params![self.destination, self.ceiling, self.tool_notes, self.held_chats, after],
            )? {
                Some(session) => sessions.push(session),
                None => return Ok(sessions),
            }
        }
    }

    /// The head of a session's queue: up to `limit` messages of one agent, stopping once past `bytes`.
    pub fn head(&self, db: &Connection, session: &Id, limit: u32, bytes: usize) -> Sql<Vec<Outgoing>> {
        let mut statement = db.prepare_cached(&format!(
            "SELECT id, key, chat, agent_peer, kind, created_at, metadata, content, failures, attempted_at,
             settles_at, strikes, project FROM messages WHERE {SELECTED} AND chat NOT IN ({PRIVATE_CHATS})
             AND session = ?5 ORDER BY id LIMIT ?6"
        ))?;
        let mut rows = statement.query(params![
            self.destination,
            self.ceiling,
            self.tool_notes,
            self.held_chats,
            session,
            limit
        ])?;
        let (mut batch, mut size) = (Vec::<Outgoing>::new(), 0);
        let mut projects = HashMap::new();
        while let Some(row) = rows.next()? {
            let agent = row.get(3)?;
            if size > bytes || batch.first().is_some_and(|first| first.agent != agent) {
                break;
            }
            let content: Redacted = row.get(7)?;
            size += content.len();
            let project = match projects.entry(row.get(12)?) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let marks = foreign_projects::marks(db, *new.key())?;
                    new.insert(marks)
                }
            };
            batch.push(Outgoing {
                id: row.get(0)?,
                key: row.get(1)?,
                chat: row.get(2)?,
                agent,
                kind: row.get(4)?,
                created_at: row.get(5)?,
                metadata: row.get(6)?,
                content,
                failures: row.get(8)?,
                strikes: row.get(11)?,
                project: project.clone(),
                attempt: read_attempt(row, 9)?,
            });
        }
        Ok(batch)
    }
}

pub fn newest(db: &Connection) -> Sql<i64> {
    Ok(db.value("SELECT max(id) FROM messages", [])?.unwrap_or(0))
}

/// Starts this connection's record for [`newest_in_doubt`].
pub(super) fn watch_other_writers(db: &Connection) -> Sql<()> {
    db.execute_batch(
        "CREATE TEMP TABLE last_look AS
         SELECT data_version, (SELECT ifnull(max(id), 0) FROM messages) AS newest FROM pragma_data_version",
    )
}

/// A backup may lack the mark of an attempt that was made after it. So only rows past this id are known
/// to be unsent by having no mark: this connection added them, and nothing else has written since.
pub fn newest_in_doubt(db: &Connection) -> Sql<i64> {
    let version: Option<i64> = db.value("PRAGMA data_version", [])?;
    let sql = "UPDATE last_look SET data_version = ?1, newest = ?2 WHERE data_version <> ?1";
    db.run(sql, params![version, newest(db)?])?;
    Ok(db.value("SELECT newest FROM last_look", [])?.unwrap_or(i64::MAX))
}

/// The id, directory and worktree of each chat that has messages queued.
pub fn queued_chats(db: &Connection, destination: i64) -> Sql<Vec<(String, String, String)>> {
    let sql = "SELECT id, directory, worktree FROM chats WHERE id IN
               (SELECT chat FROM messages WHERE state <> 'delivered' AND state = 'queued' AND destination = ?1)";
    db.all(sql, [destination], |row| row.try_into())
}

pub fn delivered(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    // It may have been forgotten on the way.
    let sql = "INSERT OR IGNORE INTO forgotten_messages SELECT ?2 FROM messages WHERE id = ?1 AND key IN forgotten_messages";
    db.run(sql, params![id, remote_id])?;
    let sql = "UPDATE messages SET state = 'delivered', delivered_at = ?2, remote_id = ?3 WHERE id = ?1";
    db.run(sql, params![id, clock::now(), remote_id])?;
    marks::requeue(db, id)
}

pub fn set_failures(db: &Connection, ids: &[i64], failures: u32) -> Sql<()> {
    Table::Messages.update(db, ids, "failures = ?2", failures).map(drop)
}

pub fn set_strikes(db: &Connection, id: i64, strikes: u32) -> Sql<()> {
    Table::Messages.update(db, &[id], "strikes = ?2", strikes).map(drop)
}

/// Queues what was set aside again, and returns how much that was.
pub fn retry(db: &Connection, destination: i64) -> Sql<usize> {
    let messages = "UPDATE messages SET state = 'queued', failures = 0
                    WHERE state <> 'delivered' AND state = 'set_aside' AND destination = ?1";
    let conclusions = "UPDATE facts SET state = 'queued' WHERE state = 'set_aside' AND destination = ?1";
    Ok(db.run(messages, [destination])? + db.run(conclusions, [destination])?)
}

/// Messages, conclusions, deletions and marks that have not reached Honcho.
#[derive(Default, Serialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Backlog {
    pub waiting: u32,
    /// Queued for another endpoint, workspace or user.
    pub held: u32,
    pub set_aside: u32,
    /// Saved while local only.
    pub local: u32,
    /// The same, for another destination.
    pub local_elsewhere: u32,
}

pub fn backlog(db: &Connection, destination: &Destination) -> Sql<Backlog> {
    let sql = &format!(
        "SELECT state, destination = ?1, count FROM undelivered_counts
         UNION ALL SELECT state, destination = ?1, -count(*) FROM messages WHERE chat IN ({PRIVATE_CHATS})
           GROUP BY +state, destination
         UNION ALL SELECT state, destination = ?1, -count(*) FROM messages WHERE hidden_by = 'undo'
           AND chat NOT IN ({PRIVATE_CHATS}) GROUP BY +state, destination
         UNION ALL SELECT state, destination = ?1, -count(*) FROM messages INDEXED BY messages_with_hidden_text
           WHERE unhidden IS NOT NULL AND hidden_by = 'forgotten' AND +state = 'local'
           AND chat NOT IN ({PRIVATE_CHATS}) GROUP BY destination
         UNION ALL SELECT state, destination = ?1, count(*) FROM facts WHERE destination IN (SELECT id FROM destinations)
           AND state IN ('local', 'queued', 'set_aside') AND {MAY_LEAVE} GROUP BY destination, state
         UNION ALL SELECT 'queued', 1, count(*) FROM facts WHERE destination = ?1 AND delete_at IS NOT NULL
         UNION ALL SELECT 'queued', 1, count(*) FROM forgotten WHERE destination = ?1 AND delete_at IS NOT NULL
         UNION ALL SELECT 'queued', 1, count(*) FROM marks INDEXED BY marks_due WHERE destination = ?1 AND changes > 0"
    );
    let mut backlog = Backlog::default();
    let rows = db.all(sql, [destination.find(db)?], |row| <(State, bool, i32)>::try_from(row))?;
    for (state, here, count) in rows {
        // While local only, these are the last server's.
        let total = match (state, here, destination.is_local()) {
            (State::Queued, true, false) => &mut backlog.waiting,
            (State::Queued, ..) => &mut backlog.held,
            (State::SetAside, true, false) => &mut backlog.set_aside,
            (State::Local, true, _) => &mut backlog.local,
            (State::Local, false, _) => &mut backlog.local_elsewhere,
            _ => continue,
        };
        *total = total.saturating_add_signed(count);
    }
    Ok(backlog)
}
