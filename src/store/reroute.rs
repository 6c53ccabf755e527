//! Moving what is held for other destinations to this one.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::destinations::{Destination, ResolvedTarget, SessionTarget};
use super::{BATCH, Cached, Sql, facts, messages};
use crate::identity::Id;

/// How much of another destination's memory is meant.
#[derive(Clone, Copy)]
pub enum Extent {
    Unsent,
    /// What its server has, too. That arrives as local only, and import sends it.
    All,
}

impl Extent {
    fn messages(self) -> &'static str {
        match self {
            Self::Unsent => "state <> 'delivered' AND state IN ('queued', 'local')",
            Self::All => "content IS NOT NULL",
        }
    }

    fn facts(self) -> &'static str {
        match self {
            Self::Unsent => "state IN ('queued', 'local') AND delete_at IS NULL",
            Self::All => "delete_at IS NULL",
        }
    }
}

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

pub fn held(db: &Connection, here: i64, extent: Extent) -> Sql<Vec<Held>> {
    let sql = &format!(
        "SELECT id, endpoint, workspace, user_peer, count(*) FROM destinations JOIN
         (SELECT destination FROM messages WHERE {} AND destination <> ?1
          UNION ALL SELECT destination FROM facts WHERE {} AND destination <> ?1) ON destination = id GROUP BY id",
        extent.messages(),
        extent.facts()
    );
    db.all(sql, [here], |row| {
        let (destination, endpoint, workspace, user_peer, count) = row.try_into()?;
        Ok(Held { destination, endpoint, workspace, user_peer, count })
    })
}

/// Rows that come from one place.
#[derive(Clone)]
pub struct Origin {
    pub rows: Rows,
    extent: Extent,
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

pub fn origins(db: &Connection, destination: i64, extent: Extent) -> Sql<Vec<Origin>> {
    let sql = format!(
        "SELECT chat, branch, directory, worktree FROM messages JOIN chats ON chats.id = chat
         WHERE {} AND destination = ?1 GROUP BY chat, branch ORDER BY min(messages.id)",
        extent.messages()
    );
    let mut origins = db.all(&sql, [destination], |row| {
        let (chat, branch, directory, worktree) = row.try_into()?;
        Ok(Origin { rows: Rows::Messages { chat, branch }, extent, directory, worktree })
    })?;
    let sql = format!(
        "SELECT DISTINCT ifnull(directory, '') FROM facts WHERE destination = ?1 AND {}",
        extent.facts()
    );
    origins.extend(db.all(&sql, [destination], |row| {
        Ok(Origin { rows: Rows::Conclusions, extent, directory: row.get(0)?, worktree: row.get(0)? })
    })?);
    Ok(origins)
}

/// Re-routes some of `origin`'s rows from the destination `from`, and returns how many; none once all have gone.
pub fn reroute(db: &Connection, from: i64, origin: &Origin, to: &SessionTarget) -> Sql<usize> {
    let resolved = to.find_or_create(db)?;
    match &origin.rows {
        Rows::Messages { chat, branch } => {
            let sql = format!(
                "SELECT id, key FROM messages INDEXED BY messages_by_chat
                 WHERE chat = ?2 AND destination = ?1 AND {} AND branch IS ?3 ORDER BY id LIMIT ?4",
                origin.extent.messages()
            );
            let rows: Vec<(i64, String)> =
                db.all(&sql, params![from, chat, branch, BATCH], |row| row.try_into())?;
            rows.iter().try_for_each(|(id, key)| move_message(db, *id, key, to, &resolved))?;
            Ok(rows.len())
        }
        Rows::Conclusions => {
            let sql = format!(
                "SELECT id, folded FROM facts WHERE destination = ?1 AND {} AND ifnull(directory, '') = ?2 LIMIT ?3",
                origin.extent.facts()
            );
            let rows: Vec<(i64, String)> =
                db.all(&sql, params![from, origin.directory, BATCH], |row| row.try_into())?;
            rows.iter().try_for_each(|(id, folded)| {
                move_fact(db, *id, folded, &to.destination, resolved.destination)
            })?;
            Ok(rows.len())
        }
    }
}

/// The marks of an open attempt stay, since the new address may be another name for the same server.
fn move_message(
    db: &Connection,
    id: i64,
    key: &str,
    to: &SessionTarget,
    resolved: &ResolvedTarget,
) -> Sql<()> {
    let sql = "SELECT id FROM messages WHERE destination = ?1 AND key = ?2 AND state = 'local'";
    if let Some(never_sent) = db.value(sql, params![resolved.destination, key])? {
        messages::delete(db, never_sent)?;
    }
    let sql =
        "UPDATE messages SET state = 'local', attempted_at = NULL, delivered_at = NULL, remote_id = NULL
               WHERE id = ?1 AND state IN ('delivered', 'set_aside')";
    db.run(sql, [id])?;
    // One that may have landed keeps its session, which is where it will be looked for.
    let sql = "UPDATE OR IGNORE messages SET destination = ?2, agent_peer = ?3, failures = 0,
                 state = iif(state = 'queued', ?6, state), session = iif(
                   attempted_at IS NOT NULL AND settles_at IS NOT 0
                   AND ?5 = (SELECT workspace FROM destinations WHERE id = destination), session, ?4)
               WHERE id = ?1";
    let (workspace, state) = (&to.destination.workspace, to.destination.first_state());
    if db.run(sql, params![id, resolved.destination, to.agent, resolved.session, workspace, state])? == 0 {
        messages::delete(db, id)?;
    }
    Ok(())
}

fn move_fact(db: &Connection, id: i64, folded: &str, to: &Destination, destination: i64) -> Sql<()> {
    let sql = "SELECT there.id FROM facts AS there, facts AS one WHERE one.id = ?4 AND one.state <> 'seen'
               AND (there.destination, there.observer, there.folded) = (?1, ?2, ?3)
               AND (one.scope, there.scope) = ('user', 'user') AND there.state IN ('local', 'seen')";
    if let Some(never_sent) = db.value(sql, params![destination, to.observer(), folded, id])? {
        facts::delete(db, never_sent)?;
    }
    let sql = "UPDATE OR IGNORE facts SET destination = ?2, observer = ?3,
                 state = CASE state WHEN 'queued' THEN ?4 WHEN 'seen' THEN state ELSE 'local' END
               WHERE id = ?1 AND folded NOT IN (SELECT folded FROM forgotten WHERE destination = ?2)";
    if db.run(sql, params![id, destination, to.observer(), to.first_state()])? == 0 {
        facts::delete(db, id)?;
    }
    Ok(())
}
