//! Honcho's profile of the user as it was last fetched.

use rusqlite::{Connection, params};

use super::destinations::Destination;
use super::{Cached, Sql};
use crate::fact::{MemoryItem, Section};
use crate::identity::Id;
use crate::redact::Redacted;

pub fn profile(db: &Connection, destination: &Destination, session: &Id) -> Sql<Vec<MemoryItem>> {
    let sql = "SELECT section, content, dated FROM profile_facts WHERE destination = ?1 AND observer = ?2
               AND session IN ('', ?3) ORDER BY rowid";
    db.all(sql, params![destination.find(db)?, destination.observer(), session], |row| {
        Ok(MemoryItem { dated: row.get(2)?, ..MemoryItem::new(row.get(0)?, row.get(1)?) })
    })
}

pub fn cache_profile(
    db: &Connection,
    destination: &Destination,
    session: &Id,
    facts: &[MemoryItem],
) -> Sql<()> {
    let id = destination.find_or_create(db)?;
    let sql = "DELETE FROM profile_facts WHERE destination = ?1 AND observer = ?2 AND session IN ('', ?3)";
    db.run(sql, params![id, destination.observer(), session])?;
    for fact in facts {
        let session = if fact.section == Section::Summary { &**session } else { "" };
        let sql = "INSERT INTO profile_facts VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        db.run(sql, params![id, destination.observer(), session, fact.section, fact.content, fact.dated])?;
    }
    Ok(())
}

/// Each row's id, whether it is prose, and its text.
pub fn all(db: &Connection) -> Sql<Vec<(i64, bool, Redacted)>> {
    db.all("SELECT rowid, section = 'summary', content FROM profile_facts", [], |row| row.try_into())
}

/// With no `content` the row goes.
pub fn revise(db: &Connection, row: i64, content: Option<&Redacted>) -> Sql<()> {
    match content {
        Some(content) => {
            db.run("UPDATE profile_facts SET content = ?2 WHERE rowid = ?1", params![row, content])
        }
        None => db.run("DELETE FROM profile_facts WHERE rowid = ?1", [row]),
    }
    .map(drop)
}
