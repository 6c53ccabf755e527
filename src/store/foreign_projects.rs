//! Projects whose memory has come from another machine. Each waits until a folder here turns out to be it.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::{Connection, params};

use super::destinations::{SessionTarget, sessions_of};
use super::{Cached, Sql};
use crate::identity::{ForeignProject, Id, LocalProject, ProjectMarks};
use crate::redact::Redacted;

fn local(db: &Connection, project: i64) -> Sql<LocalProject> {
    let aliases =
        db.all("SELECT alias FROM project_aliases WHERE project = ?1", [project], |row| row.get(0))?;
    Ok(LocalProject::with_aliases(&aliases, sessions_of(db, project)?))
}

/// One project of the store.
pub struct Known {
    pub marks: ProjectMarks,
    /// Its `path:` alias that was most likely last in use.
    pub path: Option<String>,
    pub sessions: Vec<Id>,
}

pub fn describe(db: &Connection, project: i64) -> Sql<Known> {
    let sql =
        "SELECT suffix, name, (SELECT repository FROM foreign_projects WHERE project = id AND is_waiting)
               FROM projects WHERE id = ?1";
    let found: Option<(String, Option<String>, Option<String>)> =
        db.all(sql, [project], |row| row.try_into())?.pop();
    let (key, name, awaited) = found.unwrap_or_default();
    let LocalProject { mut repositories, paths, sessions } = local(db, project)?;
    let path = paths.iter().max_by_key(|path| path.exists());
    let name = name.or_else(|| Some(path?.file_name()?.to_string_lossy().into_owned()));
    let marks = ProjectMarks { key, name, repository: repositories.pop().or(awaited) };
    Ok(Known { marks, path: path.map(|path| path.display().to_string()), sessions })
}

pub(super) fn marks(db: &Connection, project: i64) -> Sql<ProjectMarks> {
    describe(db, project).map(|known| known.marks)
}

pub fn describe_all(db: &Connection) -> Sql<HashMap<i64, Known>> {
    let ids: Vec<i64> = db.all("SELECT id FROM projects", [], |row| row.get(0))?;
    ids.into_iter().map(|id| Ok((id, describe(db, id)?))).collect()
}

/// The project here that a foreign one is, or else a new one that waits. `path` is where it used to be.
pub fn find_or_create(
    db: &Connection,
    (key, name): (&str, Option<&Redacted>),
    foreign: &ForeignProject,
    path: Option<&Path>,
    workspace: &Id,
) -> Sql<i64> {
    let sql = "SELECT project FROM foreign_projects WHERE key = ?1 UNION ALL SELECT id FROM projects WHERE suffix = ?1";
    if let Some(project) = db.value(sql, [key])? {
        return Ok(project);
    }
    let sql =
        "SELECT id FROM projects WHERE id NOT IN (SELECT project FROM foreign_projects WHERE is_waiting)";
    let mut fitting = Vec::new();
    for id in db.all(sql, [], |row| row.get(0))? {
        let own = local(db, id)?;
        if own.is(foreign, workspace) {
            let has_session =
                own.sessions.iter().any(|session| Some(&**session) == foreign.session.as_deref());
            fitting.push((has_session || own.paths.iter().any(|own| Some(&**own) == path), -id));
        }
    }
    let found = fitting.into_iter().max().map(|(_, oldest_first): (_, i64)| -oldest_first);
    let project = if let Some(found) = found {
        found
    } else {
        db.run("INSERT INTO projects (suffix, name) VALUES (?1, ?2)", params![key, name])?;
        let id = db.last_insert_rowid();
        let alias = path.map(|path| format!("path:{}", path.display()));
        db.run(
            "INSERT OR IGNORE INTO project_aliases SELECT ?1, ?2 WHERE ?1 IS NOT NULL",
            params![alias, id],
        )?;
        id
    };
    let ForeignProject { repository, tail, session } = foreign;
    let tail = tail.as_ref().map(|tail| tail.to_string_lossy());
    let row = params![key, project, repository, tail, session, found.is_none()];
    db.run("INSERT INTO foreign_projects VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row).map(|_| project)
}

/// The one project that has this name.
pub fn by_name(db: &Connection, name: &str) -> Sql<Option<i64>> {
    db.value("SELECT id FROM projects WHERE name = ?1 GROUP BY name HAVING count(*) = 1", [name])
}

pub fn claim_session(db: &Connection, project: i64, session: &Id) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO session_claims VALUES (?1, ?2)", params![session, project]).map(drop)
}

/// The waiting projects that the target's folder is. A folder that is gone is foreign itself.
pub(super) fn awaiting(db: &Connection, target: &SessionTarget) -> Sql<Vec<i64>> {
    let sql = "SELECT project, repository, tail, session FROM foreign_projects WHERE is_waiting ORDER BY session IS NOT NULL";
    let waiting = db.all(sql, [], |row| {
        let (project, repository, tail, session): (_, _, Option<String>, _) = row.try_into()?;
        Ok((project, ForeignProject { repository, tail: tail.map(Into::into), session }))
    })?;
    if waiting.is_empty() || !target.project.path().exists() {
        return Ok(Vec::new());
    }
    let own = LocalProject::of(&target.project, &target.name.id);
    let fitting = waiting.into_iter().filter(|(_, foreign)| own.is(foreign, &target.destination.workspace));
    Ok(fitting.map(|(project, _)| project).collect())
}

/// Makes the projects that awaited the target's folder part of `project`, and says whether there were any.
pub(super) fn settle(db: &Connection, target: &SessionTarget, project: i64) -> Sql<bool> {
    let awaiting = awaiting(db, target)?;
    let folder = target.project.path().to_string_lossy();
    for &foreign in &awaiting {
        let sql = "UPDATE chats SET directory = ?2, worktree = ?2 WHERE id IN (SELECT chat FROM messages WHERE project = ?1)";
        db.run(sql, params![foreign, folder])?;
        db.run("UPDATE facts SET directory = ?2 WHERE project = ?1", params![foreign, folder])?;
        db.run(
            "UPDATE foreign_projects SET project = ?2, is_waiting = 0 WHERE project = ?1",
            [foreign, project],
        )?;
        if foreign != project {
            // Setting the text has it indexed again, under its new project.
            let sql = "UPDATE messages SET project = ?2, content = content WHERE project = ?1";
            db.run(sql, [foreign, project])?;
            for table in ["facts", "forgotten", "hashed_gists", "session_claims", "project_aliases"] {
                db.execute(
                    &format!("UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1"),
                    [foreign, project],
                )?;
            }
            db.run("DELETE FROM projects WHERE id = ?1 AND id NOT IN (SELECT project FROM facts WHERE project = ?1)", [foreign])?;
            db.run("UPDATE screen_revision SET revision = random()", [])?;
        }
    }
    Ok(!awaiting.is_empty())
}
