//! Finds the project and the session id that a target has in the store.

use rusqlite::{Connection, params};

use super::destinations::{ResolvedTarget, SessionTarget, UNKNOWN};
use super::{Cached, Sql, foreign_projects, projects};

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
        if project == UNKNOWN {
            project = foreign_projects::awaiting(db, self)?.first().copied().unwrap_or(UNKNOWN);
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
            projects::take_over(db, &self.project, resolved.project)?;
        }
        db.run(
            "UPDATE projects SET name = ?2 WHERE id = ?1 AND name IS NULL",
            params![resolved.project, self.project_name],
        )?;
        for alias in self.project.aliases() {
            let sql = "INSERT INTO project_aliases VALUES (?1, ?2)
                       ON CONFLICT DO UPDATE SET project = ?2 WHERE project <> ?2";
            db.run(sql, params![alias, resolved.project])?;
        }
        if foreign_projects::settle(db, self, resolved.project)? || is_new {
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
