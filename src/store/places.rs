//! Where memory belongs: its wall, its project, and the session id that the project may use.

use rusqlite::{Connection, params};

use super::{Cached, Sql, State};
use crate::identity::{Id, Project, SessionName};
use crate::redact::Redacted;

#[derive(Clone, PartialEq, Eq)]
pub struct Wall {
    /// Empty for local-only memory.
    pub endpoint: String,
    pub workspace: Id,
    pub user: Id,
    /// The agent in directional mode. It walls conclusions alone.
    pub observer: Option<Id>,
}

/// The id of a wall or project that has stored nothing. It matches no row.
const UNKNOWN: i64 = 0;

impl Wall {
    pub fn first_state(&self) -> State {
        if self.endpoint.is_empty() { State::Local } else { State::Queued }
    }

    /// Unlike its id, this is known before the wall has stored anything.
    pub fn name(&self) -> String {
        format!("{} {} {}", self.endpoint, self.workspace, self.user)
    }

    pub(super) fn observer(&self) -> &str {
        self.observer.as_deref().unwrap_or_default()
    }

    pub fn find(&self, db: &Connection) -> Sql<i64> {
        let sql = "SELECT id FROM walls WHERE endpoint = ?1 AND workspace = ?2 AND user_peer = ?3";
        Ok(db.value(sql, params![self.endpoint, self.workspace, self.user])?.unwrap_or(UNKNOWN))
    }

    /// Creates the wall. One with an endpoint adopts what its namesake remembered while local only.
    pub fn enter(&self, db: &Connection) -> Sql<i64> {
        let mut id = self.find(db)?;
        let is_new = id == UNKNOWN;
        if is_new {
            let sql = "INSERT INTO walls (endpoint, workspace, user_peer) VALUES (?1, ?2, ?3)";
            db.run(sql, params![self.endpoint, self.workspace, self.user])?;
            id = db.last_insert_rowid();
        }
        // Setting up often names the workspace and the user too, so a new wall needs no namesake.
        let sql = "SELECT id, workspace = ?2 AND user_peer = ?3 AS namesake FROM walls
                   WHERE endpoint = '' AND ?1 <> '' AND (namesake OR ?4) ORDER BY namesake DESC, id DESC";
        if let Some(local) = db.value(sql, params![self.endpoint, self.workspace, self.user, is_new])? {
            self.adopt(db, local, id)?;
        }
        Ok(id)
    }

    /// Carries local-only memory over to the name that its owner has just given.
    pub fn succeed(&self, db: &Connection, earlier: &Self) -> Sql<()> {
        let (id, local) = (self.enter(db)?, earlier.find(db)?);
        if earlier.endpoint.is_empty() && local != id { self.adopt(db, local, id) } else { Ok(()) }
    }

    fn adopt(&self, db: &Connection, local: i64, id: i64) -> Sql<()> {
        db.run("UPDATE OR IGNORE messages SET wall = ?2 WHERE wall = ?1", [local, id])?;
        db.run("UPDATE OR IGNORE forgotten SET wall = ?2 WHERE wall = ?1", [local, id])?;
        let sql = "UPDATE OR IGNORE conclusions SET wall = ?2, observer = ?3 WHERE wall = ?1";
        db.run(sql, params![local, id, self.observer()])?;
        // What is left is known behind the new wall already.
        db.run(
            "DELETE FROM message_terms WHERE rowid IN (SELECT id FROM messages WHERE wall = ?1)",
            [local],
        )?;
        db.run(
            "DELETE FROM conclusion_terms WHERE rowid IN (SELECT id FROM conclusions WHERE wall = ?1)",
            [local],
        )?;
        for table in ["messages", "forgotten", "conclusions"] {
            db.execute(&format!("DELETE FROM {table} WHERE wall = ?1"), [local])?;
        }
        db.run("DELETE FROM walls WHERE id = ?1", [local]).map(drop)
    }

    /// Why Honcho was last found unusable, by any process.
    pub fn trouble(&self, db: &Connection) -> Sql<Option<Redacted>> {
        db.value("SELECT trouble FROM walls WHERE id = ?1", [self.find(db)?])
    }

    pub fn set_trouble(&self, db: &Connection, trouble: Option<&Redacted>) -> Sql<()> {
        db.run("UPDATE walls SET trouble = ?2 WHERE id = ?1", params![self.enter(db)?, trouble]).map(drop)
    }

    pub fn quiet_until(&self, db: &Connection) -> Sql<i64> {
        Ok(db.value("SELECT quiet_until FROM walls WHERE id = ?1", [self.find(db)?])?.unwrap_or(0))
    }

    pub fn set_quiet_until(&self, db: &Connection, time: i64) -> Sql<()> {
        db.run("UPDATE walls SET quiet_until = ?2 WHERE id = ?1", [self.find(db)?, time]).map(drop)
    }
}

/// Everything that decides where a chat's memory goes, before the store is asked.
#[derive(Clone)]
pub struct Address {
    pub wall: Wall,
    pub agent: Id,
    pub project: Project,
    pub branch: Option<String>,
    pub name: SessionName,
}

/// An [`Address`] as the store knows it.
#[derive(Clone)]
pub struct Place {
    pub wall: i64,
    pub project: i64,
    pub session: Id,
}

impl Address {
    /// What [`Self::enter`] would give, claiming nothing.
    pub fn find(&self, db: &Connection) -> Sql<Place> {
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
        Ok(Place { wall: self.wall.find(db)?, project, session })
    }

    /// The first project to use a session id keeps it.
    pub fn enter(&self, db: &Connection) -> Sql<Place> {
        self.wall.enter(db)?;
        let mut place = self.find(db)?;
        if place.project == UNKNOWN {
            db.run("INSERT INTO projects (suffix) VALUES (?1)", [self.project.suffix()])?;
            place.project = db.last_insert_rowid();
        }
        for alias in self.project.aliases() {
            let sql = "INSERT INTO project_aliases VALUES (?1, ?2)
                       ON CONFLICT DO UPDATE SET project = ?2 WHERE project <> ?2";
            db.run(sql, params![alias, place.project])?;
        }
        if self.name.contested {
            db.run(
                "INSERT OR IGNORE INTO session_claims VALUES (?1, ?2)",
                params![self.name.id, place.project],
            )?;
        }
        Ok(place)
    }
}
