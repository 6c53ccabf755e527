//! Conclusions that were saved here, and those seen in Honcho's answers. Each text stands once.

use rusqlite::{Connection, Row, params};

use super::outbox::Attempt;
use super::places::{Address, Wall};
use super::search::{self, Index};
use super::{Cached, Sql, State, forgotten};
use crate::clock;
use crate::identity::Id;
use crate::redact::Redacted;
use crate::text::fold::fold;

pub struct Conclusion {
    pub id: i64,
    pub wall: i64,
    /// The agent in directional mode.
    pub observer: Option<Id>,
    pub session: Option<Id>,
    pub directory: Option<String>,
    pub state: State,
    pub created_at: i64,
    pub content: Redacted,
    pub attempt: Option<Attempt>,
}

const SELECT: &str = "SELECT id, wall, nullif(observer, ''), session, directory, state, created_at, content,
                      attempted_at, settles_at FROM conclusions";

fn read(row: &Row) -> Sql<Conclusion> {
    Ok(Conclusion {
        id: row.get(0)?,
        wall: row.get(1)?,
        observer: row.get(2)?,
        session: row.get(3)?,
        directory: row.get(4)?,
        state: row.get(5)?,
        created_at: row.get(6)?,
        content: row.get(7)?,
        attempt: Attempt::read(row, 8)?,
    })
}

/// Returns the row's id, and whether it is new.
pub(super) fn find_or_insert(
    db: &Connection,
    wall: &Wall,
    content: &Redacted,
    created_at: i64,
) -> Sql<(i64, bool)> {
    let (wall_id, folded) = (wall.enter(db)?, fold(content));
    let sql = "SELECT id, 0 FROM conclusions WHERE wall = ?1 AND observer = ?2 AND folded = ?3";
    if let Some(found) = db.all(sql, params![wall_id, wall.observer(), folded], |row| row.try_into())?.pop() {
        return Ok(found);
    }
    let sql = "INSERT INTO conclusions (wall, observer, state, created_at, folded, content)
               VALUES (?1, ?2, 'seen', ?3, ?4, ?5)";
    db.run(sql, params![wall_id, wall.observer(), created_at, folded, content])?;
    let id = db.last_insert_rowid();
    search::add(db, Index::Conclusions, id, content, 0)?;
    Ok((id, true))
}

/// Returns the row's id, and whether the fact is new. Saving a forgotten fact brings it back.
pub fn save(db: &Connection, address: &Address, content: &Redacted) -> Sql<(i64, bool)> {
    let place = address.enter(db)?;
    let (id, is_new) = find_or_insert(db, &address.wall, content, clock::now())?;
    // A repeat is queued too: it may have left Honcho, or never got there. The sender looks before it writes.
    let directory = address.project.directory().to_string_lossy();
    let sql = "UPDATE conclusions SET state = ?2, session = ?3, directory = ?4 WHERE id = ?1";
    db.run(sql, params![id, address.wall.first_state(), place.session, directory])?;
    forgotten::allow(db, place.wall, id)?;
    Ok((id, is_new))
}

/// Notes one of Honcho's conclusions, so that it can be recalled and forgotten offline.
pub fn see(db: &Connection, wall: &Wall, remote_id: &str, content: &Redacted, created_at: i64) -> Sql<()> {
    if forgotten::delete_copy(db, wall.find(db)?, content, remote_id)? {
        return Ok(());
    }
    add_copy(db, find_or_insert(db, wall, content, created_at)?.0, remote_id)
}

fn add_copy(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO conclusion_copies VALUES (?1, ?2)", params![remote_id, id]).map(drop)
}

pub fn delivered(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    db.run("UPDATE conclusions SET state = 'delivered' WHERE id = ?1", [id])?;
    add_copy(db, id, remote_id)
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Conclusion>> {
    Ok(db.all(&format!("{SELECT} WHERE id = ?1"), [id], read)?.pop())
}

pub fn by_remote_id(db: &Connection, remote_id: &str) -> Sql<Option<Conclusion>> {
    let sql = "SELECT conclusion FROM conclusion_copies WHERE remote_id = ?1";
    db.value(sql, [remote_id])?.map_or(Ok(None), |id| get(db, id))
}

/// The newest in the wall's collection: those saved here, and with `seen` Honcho's too.
pub fn newest(db: &Connection, wall: &Wall, seen: bool, limit: u32) -> Sql<Vec<Conclusion>> {
    let sql = format!(
        "{SELECT} WHERE wall = ?1 AND observer = ?2 AND (?3 OR state <> 'seen')
         ORDER BY created_at DESC, id DESC LIMIT ?4"
    );
    db.all(&sql, params![wall.find(db)?, wall.observer(), seen, limit], read)
}

/// How many the wall's collection holds here.
pub fn count(db: &Connection, wall: &Wall) -> Sql<usize> {
    let sql = "SELECT count(*) FROM conclusions WHERE wall = ?1 AND observer = ?2";
    Ok(db.value::<u32>(sql, params![wall.find(db)?, wall.observer()])?.unwrap_or(0) as usize)
}

pub fn queued(db: &Connection, wall: i64) -> Sql<Vec<Conclusion>> {
    db.all(&format!("{SELECT} WHERE wall = ?1 AND state = 'queued' ORDER BY id"), [wall], read)
}

/// Removes a text from every collection behind a wall, and returns Honcho's ids for it.
pub(super) fn remove(db: &Connection, wall: i64, folded: &str) -> Sql<Vec<String>> {
    let mut copies = Vec::new();
    let sql = "DELETE FROM conclusions WHERE wall = ?1 AND folded = ?2 RETURNING id";
    for id in db.all(sql, params![wall, folded], |row| row.get(0))? {
        search::remove(db, Index::Conclusions, id)?;
        let sql = "DELETE FROM conclusion_copies WHERE conclusion = ?1 RETURNING remote_id";
        copies.extend(db.all(sql, [id], |row| row.get::<_, String>(0))?);
    }
    Ok(copies)
}
