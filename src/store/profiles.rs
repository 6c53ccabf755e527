//! Honcho's profile of the user as it was last fetched.

use rusqlite::{Connection, params};

use super::destinations::Destination;
use super::{Cached, Sql};
use crate::fact::{MemoryItem, Section};
use crate::identity::Id;

pub fn profile(db: &Connection, destination: &Destination, session: &Id) -> Sql<Vec<MemoryItem>> {
    let sql = "SELECT section, content FROM profile_facts WHERE destination = ?1 AND observer = ?2
               AND session IN ('', ?3) ORDER BY rowid";
    db.all(sql, params![destination.find(db)?, destination.observer(), session], |row| {
        Ok(MemoryItem::new(row.get(0)?, row.get(1)?))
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
        let sql = "INSERT INTO profile_facts VALUES (?1, ?2, ?3, ?4, ?5)";
        db.run(sql, params![id, destination.observer(), session, fact.section, fact.content])?;
    }
    Ok(())
}
