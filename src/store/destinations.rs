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
    /// The agent in directional mode. It destinations conclusions alone.
    pub observer: Option<Id>,
}

/// The id of a destination or project that has stored nothing. It matches no row.
const UNKNOWN: i64 = 0;

impl Destination {
    pub fn first_state(&self) -> State {
        if self.endpoint.is_empty() { State::Local } else { State::Queued }
    }

    /// Unlike its id, this is known before the destination has stored anything.
    pub fn name(&self) -> String {
        format!("{} {} {}", self.endpoint, self.workspace, self.user)
    }

    pub(super) fn observer(&self) -> &str {
        self.observer.as_deref().unwrap_or_default()
    }

    pub fn find(&self, db: &Connection) -> Sql<i64> {
        let sql = "SELECT id FROM destinations WHERE endpoint = ?1 AND workspace = ?2 AND user_peer = ?3";
        Ok(db.value(sql, params![self.endpoint, self.workspace, self.user])?.unwrap_or(UNKNOWN))
    }

    /// Creates the destination. One with an endpoint adopts what its namesake remembered while local only.
    pub fn find_or_create(&self, db: &Connection) -> Sql<i64> {
        let mut id = self.find(db)?;
        let is_new = id == UNKNOWN;
        if is_new {
            let sql = "INSERT INTO destinations (endpoint, workspace, user_peer) VALUES (?1, ?2, ?3)";
            db.run(sql, params![self.endpoint, self.workspace, self.user])?;
            id = db.last_insert_rowid();
        }
        // Setting up often names the workspace and the user too, so a new destination needs no namesake.
        let sql = "SELECT id, workspace = ?2 AND user_peer = ?3 AS namesake FROM destinations
                   WHERE endpoint = '' AND ?1 <> '' AND (namesake OR ?4) ORDER BY namesake DESC, id DESC";
        if let Some(local) = db.value(sql, params![self.endpoint, self.workspace, self.user, is_new])? {
            self.adopt(db, local, id)?;
        }
        Ok(id)
    }

    /// Carries local-only memory over to the name that its owner has just given.
    pub fn adopt_local_memory(&self, db: &Connection, earlier: &Self) -> Sql<()> {
        let (id, local) = (self.find_or_create(db)?, earlier.find(db)?);
        if earlier.endpoint.is_empty() && local != id { self.adopt(db, local, id) } else { Ok(()) }
    }

    fn adopt(&self, db: &Connection, local: i64, id: i64) -> Sql<()> {
        db.run("UPDATE OR IGNORE messages SET destination = ?2 WHERE destination = ?1", [local, id])?;
        db.run("UPDATE OR IGNORE forgotten SET destination = ?2 WHERE destination = ?1", [local, id])?;
        let sql = "UPDATE OR IGNORE facts SET destination = ?2, observer = ?3 WHERE destination = ?1";
        db.run(sql, params![local, id, self.observer()])?;
        // What is left is known for the new destination already.
        for table in ["messages", "forgotten", "facts"] {
            db.execute(&format!("DELETE FROM {table} WHERE destination = ?1"), [local])?;
        }
        db.run("DELETE FROM destinations WHERE id = ?1", [local]).map(drop)
    }

    /// Why Honcho was last found unusable, by any process.
    pub fn trouble(&self, db: &Connection) -> Sql<Option<Redacted>> {
        db.value("SELECT trouble FROM destinations WHERE id = ?1", [self.find(db)?])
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
    pub branch: Option<String>,
    pub name: SessionName,
}

/// An [`SessionTarget`] as the store knows it.
#[derive(Clone)]
pub struct ResolvedTarget {
    pub destination: i64,
    pub project: i64,
    pub session: Id,
}

impl SessionTarget {
    /// What [`Self::find_or_create`] would give, claiming nothing.
    pub fn find(&self, db: &Connection) -> Sql<ResolvedTarget> {
        let mut project = UNKNOWN;
        for alias in self.project.aliases() {
            if let Some(known) = db.value("SELECT project FROM project_aliases WHERE alias = ?1", [alias])? {
                project = known;
                break;
            }
        }
        let owner: Option<i64> =
            db.value("SELECT project FROM session_claims WHERE session = ?1", [&self.name.id])?;
        let session = if self.name.contested && owner.is_some_and(|owner| owner != project) {
            let suffix = db.value("SELECT suffix FROM projects WHERE id = ?1", [project])?;
            self.name.with_suffix(&suffix.unwrap_or_else(|| self.project.suffix()))
        } else {
            self.name.id.clone()
        };
        Ok(ResolvedTarget { destination: self.destination.find(db)?, project, session })
    }

    /// The first project to use a session id keeps it.
    pub fn find_or_create(&self, db: &Connection) -> Sql<ResolvedTarget> {
        self.destination.find_or_create(db)?;
        let mut resolved = self.find(db)?;
        let is_new = resolved.project == UNKNOWN;
        if is_new {
            db.run("INSERT INTO projects (suffix) VALUES (?1)", [self.project.suffix()])?;
            resolved.project = db.last_insert_rowid();
            super::projects::take_over(db, &self.project, resolved.project)?;
        }
        for alias in self.project.aliases() {
            let sql = "INSERT INTO project_aliases VALUES (?1, ?2)
                       ON CONFLICT DO UPDATE SET project = ?2 WHERE project <> ?2";
            db.run(sql, params![alias, resolved.project])?;
        }
        if is_new {
            // It may have taken its session id over.
            resolved = self.find(db)?;
        }
        if self.name.contested {
            db.run(
                "INSERT OR IGNORE INTO session_claims VALUES (?1, ?2)",
                params![self.name.id, resolved.project],
            )?;
        }
        Ok(resolved)
    }
}
