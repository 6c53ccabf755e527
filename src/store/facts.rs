//! Conclusions that were saved here, and those seen in Honcho's answers. Each text stands once.

use rusqlite::{Connection, Row, params};

use super::destinations::{Destination, SessionTarget};
use super::outbox::read_attempt;
use super::{Cached, Sql, forgotten};
use crate::clock;
use crate::fact::Fact;

use crate::redact::Redacted;
use crate::text::fold::fold;

const SELECT: &str = "SELECT id, destination, nullif(observer, ''), directory, state, created_at, content,
                      attempted_at, settles_at FROM facts";

fn read(row: &Row) -> Sql<Fact> {
    Ok(Fact {
        id: row.get(0)?,
        destination: row.get(1)?,
        observer: row.get(2)?,
        directory: row.get(3)?,
        state: row.get(4)?,
        created_at: row.get(5)?,
        content: row.get(6)?,
        attempt: read_attempt(row, 7)?,
    })
}

/// Returns the row's id, and whether it is new.
pub(super) fn find_or_insert(
    db: &Connection,
    destination: &Destination,
    content: &Redacted,
    created_at: i64,
) -> Sql<(i64, bool)> {
    let (destination_id, folded) = (destination.find_or_create(db)?, fold(content));
    let sql = "SELECT id, 0 FROM facts WHERE destination = ?1 AND observer = ?2 AND folded = ?3";
    if let Some(found) =
        db.all(sql, params![destination_id, destination.observer(), folded], |row| row.try_into())?.pop()
    {
        return Ok(found);
    }
    let sql = "INSERT INTO facts (destination, observer, state, created_at, folded, content)
               VALUES (?1, ?2, 'seen', ?3, ?4, ?5)";
    db.run(sql, params![destination_id, destination.observer(), created_at, folded, content])?;
    let id = db.last_insert_rowid();
    Ok((id, true))
}

/// Returns the row's id, and whether the fact is new. Saving a forgotten fact brings it back.
pub fn save(db: &Connection, target: &SessionTarget, content: &Redacted) -> Sql<(i64, bool)> {
    let resolved = target.find_or_create(db)?;
    let (id, is_new) = find_or_insert(db, &target.destination, content, clock::now())?;
    // A repeat is queued too: it may have left Honcho, or never got there. The sender looks before it writes.
    let directory = target.project.directory().to_string_lossy();
    let sql = "UPDATE facts SET state = ?2, directory = ?3 WHERE id = ?1";
    db.run(sql, params![id, target.destination.first_state(), directory])?;
    forgotten::allow(db, resolved.destination, id)?;
    Ok((id, is_new))
}

/// Notes one of Honcho's conclusions, so that it can be recalled and forgotten offline.
pub fn see(
    db: &Connection,
    destination: &Destination,
    remote_id: &str,
    content: &Redacted,
    created_at: i64,
) -> Sql<()> {
    if forgotten::delete_copy(db, destination.find(db)?, content, remote_id)? {
        return Ok(());
    }
    add_copy(db, find_or_insert(db, destination, content, created_at)?.0, remote_id)
}

fn add_copy(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO fact_copies VALUES (?1, ?2)", params![remote_id, id]).map(drop)
}

pub fn delivered(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    db.run("UPDATE facts SET state = 'delivered' WHERE id = ?1", [id])?;
    add_copy(db, id, remote_id)
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Fact>> {
    Ok(db.all(&format!("{SELECT} WHERE id = ?1"), [id], read)?.pop())
}

pub fn by_remote_id(db: &Connection, remote_id: &str) -> Sql<Option<Fact>> {
    let sql = "SELECT fact FROM fact_copies WHERE remote_id = ?1";
    db.value(sql, [remote_id])?.map_or(Ok(None), |id| get(db, id))
}

/// The newest in the destination's collection: those saved here, and with `seen` Honcho's too.
pub fn newest(db: &Connection, destination: &Destination, seen: bool, limit: u32) -> Sql<Vec<Fact>> {
    let sql = format!(
        "{SELECT} WHERE destination = ?1 AND observer = ?2 AND (?3 OR state <> 'seen')
         ORDER BY created_at DESC, id DESC LIMIT ?4"
    );
    db.all(&sql, params![destination.find(db)?, destination.observer(), seen, limit], read)
}

/// How many the destination's collection holds here.
pub fn count(db: &Connection, destination: &Destination) -> Sql<usize> {
    let sql = "SELECT count(*) FROM facts WHERE destination = ?1 AND observer = ?2";
    Ok(db.value::<u32>(sql, params![destination.find(db)?, destination.observer()])?.unwrap_or(0) as usize)
}

pub fn queued(db: &Connection, destination: i64) -> Sql<Vec<Fact>> {
    db.all(&format!("{SELECT} WHERE destination = ?1 AND state = 'queued' ORDER BY id"), [destination], read)
}

pub fn in_honcho(db: &Connection, destination: i64) -> Sql<Vec<Fact>> {
    db.all(
        &format!("{SELECT} WHERE destination = ?1 AND state = 'delivered' ORDER BY id"),
        [destination],
        read,
    )
}

/// Removes a text from every collection for a destination, and returns Honcho's ids for it.
pub(super) fn remove(db: &Connection, destination: i64, folded: &str) -> Sql<Vec<String>> {
    let mut copies = Vec::new();
    let sql = "DELETE FROM facts WHERE destination = ?1 AND folded = ?2 RETURNING id";
    for id in db.all(sql, params![destination, folded], |row| row.get::<_, i64>(0))? {
        let sql = "DELETE FROM fact_copies WHERE fact = ?1 RETURNING remote_id";
        copies.extend(db.all(sql, [id], |row| row.get::<_, String>(0))?);
    }
    Ok(copies)
}

pub(super) fn delete(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM facts WHERE id = ?1", [id])?;
    db.run("DELETE FROM fact_copies WHERE fact = ?1", [id]).map(drop)
}
