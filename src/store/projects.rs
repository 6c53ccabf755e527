//! Giving a folder a project of its own, when the store has it under the repository around it.

use rusqlite::{Connection, params};

use super::{Cached, Sql};
use crate::identity::Project;

/// Moves the folder's messages to its new project `id`, and the session ids that only they have used.
pub(super) fn take_over(db: &Connection, project: &Project, id: i64) -> Sql<()> {
    let Some(alias) = project.enclosing_alias() else { return Ok(()) };
    let sql = "SELECT project FROM project_aliases WHERE alias = ?1";
    let Some(enclosing) = db.value::<i64>(sql, [alias])? else { return Ok(()) };
    // Setting the text has it indexed again, under its new project.
    let sql = "UPDATE messages SET project = ?2, content = content WHERE project = ?1
               AND chat IN (SELECT id FROM chats WHERE directory = ?3)";
    db.run(sql, params![enclosing, id, project.directory().to_string_lossy()])?;
    let sql = "UPDATE session_claims SET project = ?2 WHERE project = ?1 AND session IN
               (SELECT session FROM messages WHERE project = ?2
                EXCEPT SELECT session FROM messages WHERE project = ?1)";
    db.run(sql, [enclosing, id]).map(drop)
}
