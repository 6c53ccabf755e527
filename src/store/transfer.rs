//! Rows on their way to or from another machine.

use rusqlite::{Connection, OptionalExtension, params};
use serde_json::{Value, json};

use super::messages::Kind;
use super::{Cached, Sql, State};
use crate::clock;
use crate::fact::Turn;
use crate::identity::Id;
use crate::redact::Redacted;

/// What the store knows of a message besides its text.
pub struct MessageDetails {
    pub key: String,
    pub chat: String,
    pub parent: Option<String>,
    pub project: i64,
    pub kind: Kind,
    pub turn: Option<String>,
    pub branch: Option<String>,
    pub state: State,
    pub is_hidden: bool,
}

const DETAILS: &str =
    "key, chat, (SELECT parent FROM chats WHERE id = chat), project, kind, turn, branch, state,
    hidden_by IS NOT NULL";

fn read_details(row: &rusqlite::Row) -> Sql<MessageDetails> {
    let (key, chat, parent, project, kind, turn, branch, state, is_hidden) = row.try_into()?;
    Ok(MessageDetails { key, chat, parent, project, kind, turn, branch, state, is_hidden })
}

fn details(db: &Connection, condition: &str, params: impl rusqlite::Params) -> Sql<Option<MessageDetails>> {
    let sql = format!("SELECT {DETAILS} FROM messages WHERE {condition} LIMIT 1");
    Ok(db.all(&sql, params, read_details)?.pop())
}

/// The id, session and time of some messages past the id `after`.
pub fn listed(db: &Connection, destination: i64, after: i64) -> Sql<Vec<(i64, String, i64)>> {
    let sql = "SELECT id, session, created_at FROM messages
        WHERE id > ?2 AND +destination = ?1 AND content IS NOT NULL ORDER BY id LIMIT 5000";
    db.all(sql, [destination, after], |row| row.try_into())
}

/// A message on its way out.
pub struct Leaving {
    pub id: i64,
    pub of: MessageDetails,
    pub agent: String,
    pub created_at: i64,
    pub remote_id: Option<String>,
    pub content: Redacted,
}

/// Those of `ids` that are still in memory, in that order.
pub fn leaving(db: &Connection, ids: &[i64]) -> Sql<Vec<Leaving>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT {DETAILS}, agent_peer, created_at, remote_id, content FROM messages
         WHERE id = ?1 AND content IS NOT NULL AND hidden_by IS NULL"
    ))?;
    let read = |&id: &i64| {
        let found = statement.query_row([id], |row| {
            let (of, agent, created_at) = (read_details(row)?, row.get(9)?, row.get(10)?);
            Ok(Leaving { id, of, agent, created_at, remote_id: row.get(11)?, content: row.get(12)? })
        });
        found.optional().transpose()
    };
    ids.iter().filter_map(read).collect()
}

/// By its key, or else by Honcho's id.
pub fn by_name(
    db: &Connection,
    destination: i64,
    key: Option<&str>,
    remote_id: Option<&str>,
) -> Sql<Option<MessageDetails>> {
    let by_key = details(db, "destination = ?1 AND key = ?2", params![destination, key])?;
    by_key.map_or_else(
        || details(db, "remote_id = ?2 AND +destination = ?1", params![destination, remote_id]),
        |found| Ok(Some(found)),
    )
}

pub struct Row<'a> {
    pub destination: i64,
    pub of: MessageDetails,
    pub folder: &'a str,
    pub session: &'a Id,
    pub agent: &'a Id,
    pub created_at: i64,
    pub remote_id: Option<&'a str>,
    pub metadata: Value,
    pub content: &'a Redacted,
}

/// The other machine may yet have sent a local one, so that counts as attempted: it keeps its session, and is
/// looked up first.
pub fn insert(db: &Connection, row: &Row) -> Sql<()> {
    let Row { destination, of, folder, session, agent, created_at, remote_id, metadata, content } = row;
    db.run(
        "INSERT OR IGNORE INTO chats (id, parent, directory, worktree) VALUES (?1, ?2, ?3, ?3)",
        params![of.chat, of.parent, folder],
    )?;
    let sql =
        "INSERT INTO messages (destination, key, chat, project, branch, session, agent_peer, kind, state,
               created_at, delivered_at, remote_id, metadata, content, turn, attempted_at, settles_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15,
               iif(?9 = 'local', 0, NULL), 0)";
    let delivered_at = (of.state == State::Delivered).then(clock::now);
    let MessageDetails { key, chat, project, kind, turn, branch, state, .. } = of;
    let values = params![
        destination,
        key,
        chat,
        project,
        branch,
        session,
        agent,
        kind,
        state,
        created_at,
        delivered_at,
        remote_id,
        metadata,
        content,
        turn
    ];
    db.run(sql, values).map(drop)
}

/// How a fact stood on the other machine.
pub struct FactDetails<'a> {
    pub state: State,
    pub created_at: i64,
    pub folder: Option<&'a str>,
    pub project: Option<i64>,
    pub source: Option<&'a Turn>,
    pub is_pinned: bool,
    pub files: &'a [String],
}

/// Changes only a fact that was never saved here.
pub fn set_fact_details(db: &Connection, fact: i64, details: &FactDetails) -> Sql<()> {
    let FactDetails { state, created_at, folder, project, source, is_pinned, files } = details;
    let (chat, turn) = source.map(|turn| (&turn.chat, &turn.id)).unzip();
    let sql = "UPDATE facts SET state = ?2, created_at = min(created_at, ?3), directory = ?4,
               project = ifnull(project, ?5), source_chat = ?6, source_turn = ?7, pinned = ?8, files = ?9
               WHERE id = ?1 AND state = 'seen'";
    db.run(sql, params![fact, state, created_at, folder, project, chat, turn, is_pinned, json!(files)])
        .map(drop)
}

/// The facts from Honcho, newer than `after`, none of whose copies is among the JSON list `standing`.
pub fn withdrawn_facts(
    db: &Connection,
    destination: i64,
    observer: Option<&Id>,
    after: i64,
    standing: &Value,
) -> Sql<Vec<i64>> {
    let sql = "SELECT id FROM facts WHERE destination = ?1 AND observer = ifnull(?2, '') AND created_at > ?3
               AND state = 'seen' AND replaced_by IS NULL AND id IN (SELECT fact FROM fact_copies)
               AND id NOT IN (SELECT fact FROM fact_copies WHERE remote_id IN (SELECT value FROM json_each(?4)))";
    db.all(sql, params![destination, observer, after, standing], |row| row.get(0))
}

/// The ids of the messages that are to stay out of memory: skipped, forgotten, undone or deleted unsent.
pub fn skipped_ids(db: &Connection) -> Sql<Vec<String>> {
    let sql = "SELECT id FROM skipped UNION SELECT substr(key, 1, length(key) - 2) FROM messages AS first
               WHERE key LIKE '%:0' AND (hidden_by IS NOT NULL OR content IS NULL AND state = 'dropped')
               AND NOT EXISTS (SELECT 1 FROM messages WHERE destination = first.destination
                 AND key = substr(first.key, 1, length(first.key) - 1) || '1' AND content IS NOT NULL AND hidden_by IS NULL)";
    db.all(sql, [], |row| row.get(0))
}

/// Makes way for what is left of a message that was partly forgotten elsewhere.
pub fn remove_copy(db: &Connection, remote_id: &str) -> Sql<Vec<i64>> {
    db.all("DELETE FROM messages WHERE remote_id = ?1 RETURNING id", [remote_id], |row| row.get(0))
}

/// The first piece of a message that still has its text.
pub fn first_piece(db: &Connection, destination: i64, message_id: &str) -> Sql<Option<i64>> {
    let sql = "SELECT id FROM messages WHERE destination = ?1 AND key = ?2 || ':0' AND content IS NOT NULL AND hidden_by IS NULL";
    db.value(sql, params![destination, message_id])
}
