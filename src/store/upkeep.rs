//! Queries over the whole store: re-routing what is held, emptying it, and reading it out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, params};
use serde::Serialize;

use super::places::Address;
use super::search::{self, Index};
use super::{Cached, Pending, Sql, Store, messages};
use crate::clock;
use crate::identity::Id;

/// Rows changed in one transaction, so that a running OpenCode never waits long.
const BATCH: u32 = 500;

/// A destination other than the current one, for which something is queued or was kept on this machine.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Held {
    #[serde(skip)]
    pub wall: i64,
    pub endpoint: String,
    pub workspace: Id,
    pub user_peer: Id,
    pub count: u32,
}

pub fn held(db: &Connection, here: i64) -> Sql<Vec<Held>> {
    let sql = "SELECT id, endpoint, workspace, user_peer, count(*) FROM walls JOIN
               (SELECT wall FROM messages WHERE state <> 'delivered' AND state IN ('queued', 'local')
                UNION ALL SELECT wall FROM conclusions WHERE state IN ('queued', 'local')) ON wall = id
               WHERE id <> ?1 GROUP BY id";
    db.all(sql, [here], |row| {
        let (wall, endpoint, workspace, user_peer, count) = row.try_into()?;
        Ok(Held { wall, endpoint, workspace, user_peer, count })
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

pub fn origins(db: &Connection, wall: i64) -> Sql<Vec<Origin>> {
    let sql = "SELECT chat, branch, directory, worktree
               FROM messages JOIN chats ON chats.id = chat
               WHERE state <> 'delivered' AND state IN ('queued', 'local') AND wall = ?1
               GROUP BY chat, branch ORDER BY min(messages.id)";
    let mut origins = db.all(sql, [wall], |row| {
        let (chat, branch, directory, worktree) = row.try_into()?;
        Ok(Origin { rows: Rows::Messages { chat, branch }, directory, worktree })
    })?;
    let sql = "SELECT DISTINCT ifnull(directory, '') FROM conclusions
               WHERE wall = ?1 AND state IN ('queued', 'local')";
    origins.extend(db.all(sql, [wall], |row| {
        Ok(Origin { rows: Rows::Conclusions, directory: row.get(0)?, worktree: row.get(0)? })
    })?);
    Ok(origins)
}

/// Re-routes some of `origin`'s rows from the wall `from`, and returns how many; none once all have gone.
/// The marks of earlier attempts stay, since the new address may be another name for the same server.
pub fn reroute(db: &Connection, from: i64, origin: &Origin, to: &Address) -> Sql<usize> {
    let place = to.enter(db)?;
    // What was forgotten must not come back from the messages that move.
    let sql = "INSERT OR IGNORE INTO forgotten (wall, folded, content, forgotten_at, delete_at)
               SELECT ?2, folded, content, forgotten_at, delete_at FROM forgotten WHERE wall = ?1
               AND folded NOT IN (SELECT folded FROM conclusions WHERE wall = ?2 AND state <> 'seen')";
    db.run(sql, [from, place.wall])?;
    match &origin.rows {
        Rows::Messages { chat, branch } => {
            let sql = "SELECT id, key FROM messages WHERE chat = ?2 AND +wall = ?1
                       AND +state IN ('queued', 'local') AND branch IS ?3 ORDER BY id LIMIT ?4";
            let rows: Vec<(i64, String)> =
                db.all(sql, params![from, chat, branch, BATCH], |row| row.try_into())?;
            for (id, key) in &rows {
                let sql = "SELECT id FROM messages WHERE wall = ?1 AND key = ?2 AND state = 'local'";
                if let Some(never_sent) = db.value(sql, params![place.wall, key])? {
                    delete_message(db, never_sent)?;
                }
                // One that may have landed keeps its session, which is where it will be looked for.
                let sql =
                    "UPDATE OR IGNORE messages SET wall = ?2, agent_peer = ?3, failures = 0, session = iif(
                             attempted_at IS NOT NULL AND settles_at IS NOT 0
                             AND ?5 = (SELECT workspace FROM walls WHERE id = wall), session, ?4)
                           WHERE id = ?1";
                if db.run(sql, params![id, place.wall, to.agent, place.session, to.wall.workspace])? == 0 {
                    delete_message(db, *id)?;
                }
            }
            Ok(rows.len())
        }
        Rows::Conclusions => {
            let sql = "SELECT id, folded FROM conclusions WHERE wall = ?1 AND state IN ('queued', 'local')
                       AND ifnull(directory, '') = ?2 LIMIT ?3";
            let rows: Vec<(i64, String)> =
                db.all(sql, params![from, origin.directory, BATCH], |row| row.try_into())?;
            for (id, folded) in &rows {
                let sql = "SELECT id FROM conclusions
                           WHERE wall = ?1 AND observer = ?2 AND folded = ?3 AND state IN ('local', 'seen')";
                if let Some(never_sent) = db.value(sql, params![place.wall, to.wall.observer(), folded])? {
                    delete_conclusion(db, never_sent)?;
                }
                let sql = "UPDATE OR IGNORE conclusions SET wall = ?2, observer = ?3, session = ?4
                           WHERE id = ?1 AND folded NOT IN (SELECT folded FROM forgotten WHERE wall = ?2)";
                if db.run(sql, params![id, place.wall, to.wall.observer(), place.session])? == 0 {
                    delete_conclusion(db, *id)?;
                }
            }
            Ok(rows.len())
        }
    }
}

fn delete_message(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM messages WHERE id = ?1", [id])?;
    search::remove(db, Index::Messages, id)
}

fn delete_conclusion(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM conclusions WHERE id = ?1", [id])?;
    db.run("DELETE FROM conclusion_copies WHERE conclusion = ?1", [id])?;
    search::remove(db, Index::Conclusions, id)
}

/// What the store holds, behind every wall.
#[derive(Default, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub messages: u32,
    pub conclusions: u32,
    /// Of both kinds, those that Honcho does not have.
    pub unsent: u32,
    #[serde(skip)]
    last_message: i64,
    #[serde(skip)]
    last_conclusion: i64,
}

pub fn contents(db: &Connection) -> Sql<Contents> {
    let count = |rows: &str| -> Sql<(u32, u32, i64)> {
        let unsent = "count(*) FILTER (WHERE state IN ('local', 'queued', 'set_aside'))";
        db.query_row(&format!("SELECT count(*), {unsent}, coalesce(max(id), 0) FROM {rows}"), [], |row| {
            row.try_into()
        })
    };
    let (messages, unsent_messages, last_message) = count("messages WHERE content IS NOT NULL")?;
    let (conclusions, unsent_conclusions, last_conclusion) = count("conclusions")?;
    let unsent = unsent_messages + unsent_conclusions;
    Ok(Contents { messages, conclusions, unsent, last_message, last_conclusion })
}

impl Contents {
    /// Erases some of the counted messages past the id `after`, and returns the last one's id.
    /// The key of one that reached Honcho, or may yet, stays so that import does not send it twice.
    pub fn purge_messages(&self, db: &Connection, after: i64) -> Sql<Option<i64>> {
        let sql =
            "SELECT id, state = 'delivered' OR attempted_at IS NOT NULL AND coalesce(settles_at > ?3, 1)
                   FROM messages WHERE id > ?1 AND id <= ?2 AND content IS NOT NULL ORDER BY id LIMIT ?4";
        let rows: Vec<(i64, bool)> =
            db.all(sql, params![after, self.last_message, clock::now(), BATCH], |row| row.try_into())?;
        for &(id, keeps_key) in &rows {
            if keeps_key { messages::erase(db, id) } else { delete_message(db, id) }?;
        }
        Ok(rows.last().map(|(id, _)| *id))
    }

    /// Deletes some of the counted conclusions, and says whether there were any.
    pub fn purge_conclusions(&self, db: &Connection) -> Sql<bool> {
        let sql = "SELECT id FROM conclusions WHERE id <= ?1 LIMIT ?2";
        let ids = db.all(sql, params![self.last_conclusion, BATCH], |row| row.get(0))?;
        ids.iter().try_for_each(|id| delete_conclusion(db, *id))?;
        Ok(!ids.is_empty())
    }
}

/// Deletes what quotes or indexes messages and conclusions.
pub fn purge_copies(db: &Connection) -> Sql<()> {
    db.execute_batch(
        "DELETE FROM given; DELETE FROM snapshots; DELETE FROM profile_facts;
         INSERT INTO message_terms (message_terms) VALUES ('optimize');
         INSERT INTO conclusion_terms (conclusion_terms) VALUES ('optimize');",
    )
}

impl Store {
    /// Gives the space of deleted rows back.
    pub fn shrink(&self) -> Pending<()> {
        self.once(&self.writer, |db| db.execute_batch("VACUUM"))
    }

    /// SQLite's complaint about the file, if it has one. An ordinary query would set a corrupt file aside.
    pub fn damage(&self) -> Option<String> {
        let verdict = Connection::open_with_flags(&self.path, OpenFlags::SQLITE_OPEN_READ_WRITE)
            .and_then(|db| db.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)));
        match verdict {
            Ok(verdict) => Some(verdict).filter(|verdict| verdict != "ok"),
            Err(error) => super::database::is_corruption(&error).then(|| error.to_string()),
        }
    }

    /// Earlier stores that were found corrupt.
    pub fn set_aside_files(&self) -> Vec<PathBuf> {
        let files = self.path.parent().map(Path::read_dir).into_iter().flatten().flatten().flatten();
        let is_aside =
            |name: &str| name.starts_with("memory.corrupt-") && name.rsplit('.').next() == Some("db");
        files.filter(|file| is_aside(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
    }
}

/// The ids of each session's messages, oldest first.
pub fn messages_by_session(db: &Connection, wall: i64) -> Sql<BTreeMap<String, Vec<i64>>> {
    let sql =
        "SELECT session, id FROM messages WHERE wall = ?1 AND content IS NOT NULL ORDER BY created_at, id";
    let mut sessions = BTreeMap::<_, Vec<_>>::new();
    for (session, id) in db.all(sql, [wall], |row| row.try_into())? {
        sessions.entry(session).or_default().push(id);
    }
    Ok(sessions)
}
