//! Where memory belongs: its destination, its project, and the session id that the project may use.

use rusqlite::{Connection, params};

use super::{Cached, Sql, State};
use crate::identity::{Id, Project, SessionName};
use crate::redact::Redacted;

#[derive(Clone, PartialEq, Eq)]
pub struct Destination {
    /// Empty for local-only memory.
    pub endpoint: String,
    pub workspace: Id,
    pub user: Id,
    /// The agent in directional mode. It keeps conclusions apart, and no messages.
    pub observer: Option<Id>,
}

/// The id of a destination or project that has stored nothing. It matches no row.
pub(super) const UNKNOWN: i64 = 0;

impl Destination {
    pub fn is_local(&self) -> bool {
        self.endpoint.is_empty()
    }

    pub fn first_state(&self) -> State {
        if self.is_local() { State::Local } else { State::Queued }
    }

    /// Unlike its id, this is known before the destination has stored anything.
    pub fn name(&self) -> String {
        format!("{} {} {}", self.endpoint, self.workspace, self.user)
    }

    pub(super) fn observer(&self) -> &str {
        self.observer.as_deref().unwrap_or_default()
    }

    /// Someone who has gone local goes on with the memory that they had with their server.
    pub fn find(&self, db: &Connection) -> Sql<i64> {
        let sql = "SELECT id FROM destinations WHERE endpoint = ?1 AND workspace = ?2 AND user_peer = ?3
                   UNION ALL SELECT destination FROM local_homes WHERE ?1 = '' AND workspace = ?2 AND user_peer = ?3";
        Ok(db.value(sql, params![self.endpoint, self.workspace, self.user])?.unwrap_or(UNKNOWN))
    }

    fn as_local(&self) -> Self {
        Self { endpoint: String::new(), ..self.clone() }
    }

    /// Whether [`Self::find_or_create`] would change nothing.
    pub fn is_settled(&self, db: &Connection) -> Sql<bool> {
        let id = self.find(db)?;
        Ok(id != UNKNOWN && self.as_local().find(db)? == id)
    }

    /// Creates the destination. One with an endpoint adopts what its namesake remembered while local only.
    pub fn find_or_create(&self, db: &Connection) -> Sql<i64> {
        let mut id = self.find(db)?;
        if self.is_settled(db)? {
            return Ok(id);
        }
        // Setting up often names the workspace and the user too, so a new destination needs no namesake.
        let sql = "SELECT id, workspace = ?2 AND user_peer = ?3 AS namesake FROM destinations
                   WHERE endpoint = '' AND ?1 <> '' AND (namesake OR ?4) ORDER BY namesake DESC, id DESC";
        if let Some(local) =
            db.value(sql, params![self.endpoint, self.workspace, self.user, id == UNKNOWN])?
        {
            id = self.adopt(db, local, id)?;
        } else if id == UNKNOWN {
            let sql = "INSERT INTO destinations (endpoint, workspace, user_peer) VALUES (?1, ?2, ?3)";
            db.run(sql, params![self.endpoint, self.workspace, self.user])?;
            id = db.last_insert_rowid();
        }
        if !self.is_local() {
            self.set_local_home(db, id)?;
        }
        Ok(id)
    }

    fn set_local_home(&self, db: &Connection, id: i64) -> Sql<()> {
        let sql = "INSERT OR REPLACE INTO local_homes VALUES (?1, ?2, ?3)";
        db.run(sql, params![self.workspace, self.user, id]).map(drop)
    }

    /// After a change of settings to or from local only, keeps the memory that `earlier` had here.
    pub fn follow(&self, db: &Connection, earlier: &Self) -> Sql<()> {
        let (from, id) = (earlier.find(db)?, self.find(db)?);
        let has_no_server = |id: i64| {
            let sql = "SELECT 1 FROM destinations WHERE id = ?1 AND endpoint = ''";
            Ok::<_, rusqlite::Error>(db.value::<i64>(sql, [id])?.is_some())
        };
        if from == UNKNOWN || from == id {
            // There is nothing to carry.
        } else if has_no_server(from)? {
            self.adopt(db, from, id)?;
        } else if self.is_local() {
            if has_no_server(id)? {
                self.adopt(db, id, from)?;
            }
            self.set_local_home(db, from)?;
        } else if earlier.is_local() {
            // What the last server has, or was meant for it, moves only on request.
            self.take_rows(db, from, self.find_or_create(db)?, "state = 'local' AND attempted_at IS NULL")?;
        }
        self.find_or_create(db).map(drop)
    }

    /// Ends the local-only destination `local`, and returns the id of the one that has its memory now.
    fn adopt(&self, db: &Connection, local: i64, id: i64) -> Sql<i64> {
        if id == UNKNOWN {
            // Renaming it leaves its messages, and their index, as they are.
            let sql = "UPDATE destinations SET endpoint = ?2, workspace = ?3, user_peer = ?4 WHERE id = ?1";
            db.run(sql, params![local, self.endpoint, self.workspace, self.user])?;
            let sql = "UPDATE OR IGNORE facts SET observer = ?2 WHERE destination = ?1 AND observer <> ?2";
            return db.run(sql, params![local, self.observer()]).map(|_| local);
        }
        db.run("UPDATE OR IGNORE forgotten SET destination = ?2 WHERE destination = ?1", [local, id])?;
        db.run("DELETE FROM forgotten WHERE destination = ?1", [local])?;
        self.take_rows(db, local, id, "1")?;
        db.run("DELETE FROM destinations WHERE id = ?1", [local]).map(|_| id)
    }

    /// Moves the messages and facts that meet `condition`.
    fn take_rows(&self, db: &Connection, from: i64, id: i64, condition: &str) -> Sql<()> {
        let chosen = format!("destination = ?1 AND {condition}");
        db.execute(&format!("UPDATE OR IGNORE messages SET destination = ?2 WHERE {chosen}"), [from, id])?;
        let sql = format!("UPDATE OR IGNORE facts SET destination = ?2, observer = ?3 WHERE {chosen}");
        db.execute(&sql, params![from, id, self.observer()])?;
        // What is left is known there already.
        ["messages", "facts"].iter().try_for_each(|table| {
            db.execute(&format!("DELETE FROM {table} WHERE {chosen}"), [from]).map(drop)
        })
    }

    /// Why Honcho was last found unusable, by any process.
    pub fn trouble(&self, db: &Connection) -> Sql<Option<Redacted>> {
        let sql = "SELECT trouble FROM destinations WHERE id = ?1 AND endpoint = ?2";
        db.value(sql, params![self.find(db)?, self.endpoint])
    }

    pub fn set_trouble(&self, db: &Connection, trouble: Option<&Redacted>) -> Sql<()> {
        db.run(
            "UPDATE destinations SET trouble = ?2 WHERE id = ?1",
            params![self.find_or_create(db)?, trouble],
        )
        .map(drop)
    }

    pub fn quiet_until(&self, db: &Connection) -> Sql<i64> {
        Ok(db.value("SELECT quiet_until FROM destinations WHERE id = ?1", [self.find(db)?])?.unwrap_or(0))
    }

    pub fn set_quiet_until(&self, db: &Connection, time: i64) -> Sql<()> {
        db.run("UPDATE destinations SET quiet_until = ?2 WHERE id = ?1", [self.find(db)?, time]).map(drop)
    }
}

/// Everything that decides where a chat's memory goes, before the store is asked.
#[derive(Clone)]
pub struct SessionTarget {
    pub destination: Destination,
    pub agent: Id,
    pub project: Project,
    pub project_name: Redacted,
    pub branch: Option<String>,
    pub name: SessionName,
}

/// A [`SessionTarget`] as the store knows it.
#[derive(Clone)]
pub struct ResolvedTarget {
    pub destination: i64,
    pub project: i64,
    pub session: Id,
}

/// The sessions that a project has claimed: one for each of its folders, or branches, that has been used.
pub fn sessions_of(db: &Connection, project: i64) -> Sql<Vec<Id>> {
    db.all("SELECT session FROM session_claims WHERE project = ?1", [project], |row| row.get(0))
}

/// Whether any memory here has been meant for a Honcho.
pub fn has_server(db: &Connection) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM destinations WHERE endpoint <> ''", [])?.is_some())
}
