//! Moving what is held for other destinations to this one.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::destinations::SessionTarget;
use super::{BATCH, Cached, Sql, facts, messages};
use crate::identity::Id;

/// A destination other than the current one, for which something is queued or was kept on this machine.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    #[serde(skip)]
    pub destination: i64,
    pub endpoint: String,
    pub workspace: Id,
    pub user_peer: Id,
    pub count: u32,
}

pub fn held(db: &Connection, here: i64) -> Sql<Vec<Held>> {
    let sql = "SELECT id, endpoint, workspace, user_peer, count(*) FROM destinations JOIN
               (SELECT destination FROM messages WHERE state <> 'delivered' AND state IN ('queued', 'local')
                UNION ALL SELECT destination FROM facts WHERE state IN ('queued', 'local')) ON destination = id
               WHERE id <> ?1 GROUP BY id";
    db.all(sql, [here], |row| {
        let (destination, endpoint, workspace, user_peer, count) = row.try_into()?;
        Ok(Held { destination, endpoint, workspace, user_peer, count })
    })
}

/// Unsent rows that share a session, wherever they are sent.
#[derive(Clone)]
pub struct Origin {
    pub rows: Rows,
    /// Empty for a conclusion that was copied from the other collection.
    pub directory: String,
    pub worktree: String,
}

#[derive(Clone)]
pub enum Rows {
    /// A chat's messages on one branch.
    Messages {
        chat: String,
        branch: Option<String>,
    },
    Conclusions,
}

pub fn origins(db: &Connection, destination: i64) -> Sql<Vec<Origin>> {
    let sql = "SELECT chat, branch, directory, worktree
               FROM messages JOIN chats ON chats.id = chat
               WHERE state <> 'delivered' AND state IN ('queued', 'local') AND destination = ?1
               GROUP BY chat, branch ORDER BY min(messages.id)";
    let mut origins = db.all(sql, [destination], |row| {
        let (chat, branch, directory, worktree) = row.try_into()?;
        Ok(Origin { rows: Rows::Messages { chat, branch }, directory, worktree })
    })?;
    let sql = "SELECT DISTINCT ifnull(directory, '') FROM facts
               WHERE destination = ?1 AND state IN ('queued', 'local')";
    origins.extend(db.all(sql, [destination], |row| {
        Ok(Origin { rows: Rows::Conclusions, directory: row.get(0)?, worktree: row.get(0)? })
    })?);
    Ok(origins)
}

/// Re-routes some of `origin`'s rows from the destination `from`, and returns how many; none once all have gone.
/// The marks of earlier attempts stay, since the new address may be another name for the same server.
pub fn reroute(db: &Connection, from: i64, origin: &Origin, to: &SessionTarget) -> Sql<usize> {
    let resolved = to.find_or_create(db)?;
    // What was forgotten must not come back from the messages that move.
    let sql = "INSERT OR IGNORE INTO forgotten (destination, folded, content, forgotten_at, delete_at)
               SELECT ?2, folded, content, forgotten_at, delete_at FROM forgotten WHERE destination = ?1
               AND folded NOT IN (SELECT folded FROM facts WHERE destination = ?2 AND state <> 'seen')";
    db.run(sql, [from, resolved.destination])?;
    match &origin.rows {
        Rows::Messages { chat, branch } => {
            let sql = "SELECT id, key FROM messages WHERE chat = ?2 AND +destination = ?1
                       AND +state IN ('queued', 'local') AND branch IS ?3 ORDER BY id LIMIT ?4";
            let rows: Vec<(i64, String)> =
                db.all(sql, params![from, chat, branch, BATCH], |row| row.try_into())?;
            for (id, key) in &rows {
                let sql = "SELECT id FROM messages WHERE destination = ?1 AND key = ?2 AND state = 'local'";
                if let Some(never_sent) = db.value(sql, params![resolved.destination, key])? {
                    messages::delete(db, never_sent)?;
                }
                // One that may have landed keeps its session, which is where it will be looked for.
                let sql =
                    "UPDATE OR IGNORE messages SET destination = ?2, agent_peer = ?3, failures = 0, session = iif(
                             attempted_at IS NOT NULL AND settles_at IS NOT 0
                             AND ?5 = (SELECT workspace FROM destinations WHERE id = destination), session, ?4)
                           WHERE id = ?1";
                if db.run(
                    sql,
                    params![id, resolved.destination, to.agent, resolved.session, to.destination.workspace],
                )? == 0
                {
                    messages::delete(db, *id)?;
                }
            }
            Ok(rows.len())
        }
        Rows::Conclusions => {
            let sql = "SELECT id, folded FROM facts WHERE destination = ?1 AND state IN ('queued', 'local')
                       AND ifnull(directory, '') = ?2 LIMIT ?3";
            let rows: Vec<(i64, String)> =
                db.all(sql, params![from, origin.directory, BATCH], |row| row.try_into())?;
            for (id, folded) in &rows {
                let sql = "SELECT id FROM facts
                           WHERE destination = ?1 AND observer = ?2 AND folded = ?3 AND state IN ('local', 'seen')";
                if let Some(never_sent) =
                    db.value(sql, params![resolved.destination, to.destination.observer(), folded])?
                {
                    facts::delete(db, never_sent)?;
                }
                let sql = "UPDATE OR IGNORE facts SET destination = ?2, observer = ?3, session = ?4
                           WHERE id = ?1 AND folded NOT IN (SELECT folded FROM forgotten WHERE destination = ?2)";
                if db.run(
                    sql,
                    params![id, resolved.destination, to.destination.observer(), resolved.session],
                )? == 0
                {
                    facts::delete(db, *id)?;
                }
            }
            Ok(rows.len())
        }
    }
}
