//! Messages as memory. Their delivery is in [`super::outbox`].

use std::ops::Range;

use rusqlite::{Connection, Row, params};
use serde_json::Value;

use super::destinations::{ResolvedTarget, SessionTarget};
use super::{BATCH, Cached, Sql, State, stored_enum};
use crate::clock;
use crate::fact::Turn;
use crate::identity::Id;
use crate::redact::Redacted;

stored_enum! {
    Kind {
        Prompt = "prompt",
        Reply = "reply",
        Tool = "tool",
    }
}

/// One of OpenCode's messages, in pieces that Honcho will take.
#[derive(Clone)]
pub struct NewMessage {
    pub id: String,
    /// The id of the prompt that began its turn.
    pub turn: String,
    pub kind: Kind,
    pub pieces: Vec<Redacted>,
    /// The bulk that was pasted into a prompt. It can be searched for here, and is never sent.
    pub pasted: Vec<Redacted>,
    pub metadata: Value,
    pub created_at: i64,
}

pub fn key(message_id: &str, ordinal: usize) -> String {
    format!("{message_id}:{ordinal}")
}

/// The OpenCode message id within a key.
pub fn id_in(key: &str) -> &str {
    key.rsplit_once(':').map_or(key, |(id, _)| id)
}

/// Storing a message a second time changes nothing.
pub fn insert(
    db: &Connection,
    target: &SessionTarget,
    resolved: &ResolvedTarget,
    chat: &str,
    message: &NewMessage,
    state: State,
) -> Sql<()> {
    let sql =
        "INSERT INTO messages (destination, key, chat, project, branch, session, agent_peer, kind, state,
                                     created_at, delivered_at, metadata, content, turn)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14) ON CONFLICT DO NOTHING";
    let delivered_at = (state == State::Delivered).then(clock::now);
    for (ordinal, piece) in message.pieces.iter().enumerate() {
        let row = params![
            resolved.destination,
            key(&message.id, ordinal),
            chat,
            resolved.project,
            target.branch,
            resolved.session,
            target.agent,
            message.kind,
            state,
            message.created_at,
            delivered_at,
            message.metadata,
            piece,
            message.turn
        ];
        if db.run(sql, row)? == 0 {
            return Ok(());
        }
    }
    if message.pasted.is_empty() {
        return Ok(());
    }
    // Like a tool's output it is nobody's words, and not worth recalling unasked.
    let (id, pieces) = (format!("{}/paste", message.id), message.pasted.clone());
    let paste = NewMessage { id, kind: Kind::Tool, pieces, pasted: Vec::new(), ..message.clone() };
    insert(db, target, resolved, chat, &paste, State::Dropped)
}

#[derive(Clone)]
pub struct Message {
    pub id: i64,
    pub destination: i64,
    pub key: String,
    pub chat: String,
    pub project: i64,
    pub session: Id,
    pub agent: Id,
    pub kind: Kind,
    pub state: State,
    pub created_at: i64,
    pub content: Redacted,
    /// Honcho's id for its copy, which has no key if the incumbent sent it.
    pub remote_id: Option<String>,
}

const SELECT: &str = "SELECT id, destination, key, chat, session, agent_peer, kind, created_at, content, remote_id, project, state FROM messages";

fn read(row: &Row) -> Sql<Message> {
    Ok(Message {
        id: row.get(0)?,
        destination: row.get(1)?,
        key: row.get(2)?,
        chat: row.get(3)?,
        session: row.get(4)?,
        agent: row.get(5)?,
        kind: row.get(6)?,
        created_at: row.get(7)?,
        content: row.get(8)?,
        remote_id: row.get(9)?,
        project: row.get(10)?,
        state: row.get(11)?,
    })
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Message>> {
    Ok(db
        .all(&format!("{SELECT} WHERE id = ?1 AND content IS NOT NULL AND hidden_by IS NULL"), [id], read)?
        .pop())
}

/// Whether or not it is hidden.
pub fn by_key(db: &Connection, destination: i64, key: &str) -> Sql<Option<Message>> {
    let sql = format!("{SELECT} WHERE destination = ?1 AND key = ?2 AND content IS NOT NULL");
    Ok(db.all(&sql, params![destination, key], read)?.pop())
}

pub fn by_remote_id(db: &Connection, destination: i64, remote_id: &str) -> Sql<Option<Message>> {
    let sql = format!("{SELECT} WHERE destination = ?1 AND remote_id = ?2 AND content IS NOT NULL");
    Ok(db.all(&sql, params![destination, remote_id], read)?.pop())
}

/// Every piece of the message that `piece` belongs to.
pub fn pieces_of(db: &Connection, piece: &Message) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND key > ?2 || ':' AND key < ?2 || ';' AND content IS NOT NULL"
    );
    let mut pieces = db.all(&sql, params![piece.destination, id_in(&piece.key)], read)?;
    pieces.retain(|other| id_in(&other.key) == id_in(&piece.key));
    Ok(pieces)
}

/// The newest prompts of the session's other chats.
pub fn earlier_prompts(
    db: &Connection,
    resolved: &ResolvedTarget,
    chat: &str,
    limit: u32,
) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND session = ?2 AND kind = 'prompt' AND chat <> ?3 AND chat NOT IN private_chats
         AND content IS NOT NULL AND hidden_by IS NULL
         AND key LIKE '%:0' ORDER BY created_at DESC LIMIT ?4"
    );
    db.all(&sql, params![resolved.destination, resolved.session, chat, limit], read)
}

/// The first piece of each of a chat's prompts, newest first.
pub fn prompts_in(db: &Connection, chat: &str, limit: u32) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE chat = ?1 AND kind = 'prompt' AND content IS NOT NULL AND key LIKE '%:0'
         ORDER BY id DESC LIMIT ?2"
    );
    db.all(&sql, params![chat, limit], read)
}

/// The messages of `centre`'s turn, and of `turns` turns on each side of it.
pub fn around(db: &Connection, centre: &Message, turns: u32) -> Sql<Vec<Message>> {
    let prompts = "SELECT id FROM messages WHERE chat = ?1 AND kind = 'prompt' AND key LIKE '%:0'";
    let sql = format!(
"{SELECT} WHERE chat = ?1 AND +destination = ?4 AND content IS NOT NULL AND hidden_by IS NULL AND (kind <> 'tool' OR id = ?2)
         AND id >= ifnull(({prompts} AND id <= ?2 ORDER BY id DESC LIMIT 1 OFFSET ?3), 0)
         AND id < ifnull(({prompts} AND id > ?2 ORDER BY id LIMIT 1 OFFSET ?3), 1 << 62) ORDER BY id"
);
    db.all(&sql, params![centre.chat, centre.id, turns, centre.destination], read)
}

/// The newest prompts of a period that `accepts` takes.
pub fn prompts_within(
    db: &Connection,
    destination: i64,
    period: &Range<i64>,
    limit: usize,
    accepts: impl Fn(&Message) -> bool,
) -> Sql<Vec<Message>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND kind = 'prompt' AND created_at >= ?2 AND created_at < ?3
         AND content IS NOT NULL AND hidden_by IS NULL ORDER BY created_at DESC"
    );
    let mut statement = db.prepare_cached(&sql)?;
    let rows = statement.query_map([destination, period.start, period.end], read)?;
    rows.filter(|row| row.as_ref().map_or(true, &accepts)).take(limit).collect()
}

pub fn is_hidden(db: &Connection, destination: i64, key: &str) -> Sql<bool> {
    let sql = "SELECT 1 FROM messages WHERE destination = ?1 AND key = ?2 AND hidden_by IS NOT NULL";
    Ok(db.value::<i64>(sql, params![destination, key])?.is_some())
}

/// The latest turn of a chat.
pub fn last_turn(db: &Connection, chat: &str) -> Sql<Option<Turn>> {
    let sql = "SELECT key FROM messages WHERE chat = ?1 AND kind = 'prompt' ORDER BY id DESC LIMIT 1";
    Ok(db.value::<String>(sql, [chat])?.map(|key| Turn { chat: chat.to_owned(), id: id_in(&key).to_owned() }))
}

/// A turn's messages, in order. A row of format 1 belongs to the prompt before it.
pub fn of_turn(db: &Connection, turn: &Turn) -> Sql<Vec<Message>> {
    let sql = format!(
        "WITH prompt AS (SELECT min(id) AS first FROM messages WHERE chat = ?1 AND key = ?2 || ':0')
         {SELECT} WHERE chat = ?1 AND content IS NOT NULL AND (turn = ?2 OR turn IS NULL AND id >= (SELECT first FROM prompt)
         AND id < (SELECT ifnull(min(id), 1 << 62) FROM messages, prompt
                   WHERE chat = ?1 AND kind = 'prompt' AND key LIKE '%:0' AND id > first)) ORDER BY id"
    );
    db.all(&sql, [&turn.chat, &turn.id], read)
}

/// Of some messages past the id `after`, those whose text `accepts` takes, and the last id that was read.
pub fn scan(
    db: &Connection,
    after: i64,
    project: Option<i64>,
    mut accepts: impl FnMut(&str) -> bool,
) -> Sql<(Vec<i64>, Option<i64>)> {
    let sql = "SELECT id, iif(project = ifnull(?2, project), ifnull(content, ''), '') FROM messages WHERE id > ?1 ORDER BY id LIMIT ?3";
    let rows: Vec<(i64, bool)> = db.all(sql, params![after, project, BATCH], |row| {
        Ok((row.get(0)?, accepts(row.get_ref(1)?.as_str()?)))
    })?;
    Ok((
        rows.iter().filter(|(_, is_taken)| *is_taken).map(|(id, _)| *id).collect(),
        rows.last().map(|(id, _)| *id),
    ))
}

/// The messages of a chat and its subagents whose text, with any hidden sentences, `accepts` takes.
pub fn holding(db: &Connection, chat: &str, accepts: impl Fn(&str) -> bool) -> Sql<Vec<i64>> {
    let sql = "SELECT id, ifnull(unhidden, content) FROM messages WHERE content IS NOT NULL
               AND chat IN (SELECT ?1 UNION SELECT id FROM chats WHERE parent = ?1)";
    let rows =
        db.all(sql, [chat], |row| accepts(row.get_ref(1)?.as_str()?).then(|| row.get(0)).transpose())?;
    Ok(rows.into_iter().flatten().collect())
}

pub fn set_text(db: &Connection, id: i64, shown: &Redacted, unhidden: Option<&Redacted>) -> Sql<()> {
    db.run("UPDATE messages SET content = ?2, unhidden = ?3 WHERE id = ?1", params![id, shown, unhidden])
        .map(drop)
}

/// A message whether or not it is hidden.
pub fn get_any(db: &Connection, id: i64) -> Sql<Option<Message>> {
    Ok(db.all(&format!("{SELECT} WHERE id = ?1 AND content IS NOT NULL"), [id], read)?.pop())
}

/// The text with its hidden sentences, if it has any.
pub fn unhidden(db: &Connection, id: i64) -> Sql<Option<Redacted>> {
    db.value("SELECT unhidden FROM messages WHERE id = ?1", [id])
}

pub fn with_hidden_text(db: &Connection) -> Sql<Vec<(Message, Redacted)>> {
    let messages = db.all(&format!("{SELECT} WHERE unhidden IS NOT NULL"), [], read)?;
    messages
        .into_iter()
        .map(|message| unhidden(db, message.id).map(|whole| (message, whole.unwrap_or_default())))
        .collect()
}

/// `shown` is `whole` without its hidden sentences. `is_empty` says that nothing is left of it.
pub fn rewrite(db: &Connection, id: i64, shown: &Redacted, whole: &Redacted, is_empty: bool) -> Sql<()> {
    let sql = "UPDATE messages SET content = ?2, unhidden = nullif(?3, ?2),
        hidden_by = iif(?4, ifnull(hidden_by, 'forgotten'), nullif(hidden_by, 'forgotten')) WHERE id = ?1";
    db.run(sql, params![id, shown, whole, is_empty]).map(drop)
}

/// Removes the text, with a prompt's paste, and withdraws the message if it has not been sent.
pub fn erase(db: &Connection, id: i64) -> Sql<()> {
    let sql = "UPDATE messages SET content = NULL, unhidden = NULL, metadata = '{}',
               state = iif(state = 'delivered', state, 'dropped') WHERE id IN
               (SELECT ?1 UNION ALL SELECT paste.id FROM messages AS prompt, messages AS paste
                WHERE prompt.id = ?1 AND prompt.kind = 'prompt' AND paste.destination = prompt.destination
                AND paste.key > prompt.turn || '/paste:' AND paste.key < prompt.turn || '/paste;')";
    db.run(sql, [id]).map(drop)
}

/// Erases a few of the messages delivered before `time`, and says whether there were any.
pub fn prune(db: &Connection, time: i64) -> Sql<bool> {
    let sql =
        "SELECT id FROM messages WHERE state = 'delivered' AND content IS NOT NULL AND delivered_at < ?1
               LIMIT 200";
    let expired = db.all(sql, [time], |row| row.get(0))?;
    expired.iter().try_for_each(|id| erase(db, *id))?;
    Ok(!expired.is_empty())
}

pub(super) fn delete(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM messages WHERE id = ?1", [id]).map(drop)
}
