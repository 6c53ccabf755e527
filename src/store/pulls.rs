//! How far each of Honcho's sessions has been brought down. Honcho lists messages in the order of their arrival.

use rusqlite::{Connection, params};

use super::{Cached, Sql};
use crate::clock;
use crate::identity::Id;

/// How many of the user's sessions Honcho listed last. `None` unless this destination has been brought down.
pub fn sessions_listed(db: &Connection, destination: i64) -> Sql<Option<u32>> {
    db.value(
        "SELECT sessions_listed FROM destinations WHERE id = ?1 AND sessions_listed IS NOT NULL",
        [destination],
    )
}

pub fn note_sessions(db: &Connection, destination: i64, sessions: &[Id], listed: usize) -> Sql<()> {
    for session in sessions {
        db.run(
            "INSERT OR IGNORE INTO pulls (destination, session) VALUES (?1, ?2)",
            params![destination, session],
        )?;
    }
    let listed = u32::try_from(listed).unwrap_or(u32::MAX);
    db.run("UPDATE destinations SET sessions_listed = ?2 WHERE id = ?1", params![destination, listed])
        .map(drop)
}

/// How many of a session's messages have been read, and the id of the last.
#[derive(Default, Clone)]
pub struct Position {
    pub read: usize,
    pub last: Option<String>,
    pub has_gaps: bool,
    /// When it was last read to its end, or 0.
    pub checked_at: i64,
}

pub fn position(db: &Connection, destination: i64, session: &Id) -> Sql<Position> {
    let sql = "SELECT read, last_id, has_gaps, checked_at FROM pulls WHERE destination = ?1 AND session = ?2";
    let read = |row: &rusqlite::Row| {
        Ok(Position {
            read: row.get::<_, u32>(0)? as usize,
            last: row.get(1)?,
            has_gaps: row.get(2)?,
            checked_at: row.get(3)?,
        })
    };
    Ok(db.all(sql, params![destination, session], read)?.pop().unwrap_or_default())
}

/// A session with more to read stays first in line.
pub fn advance(db: &Connection, destination: i64, session: &Id, to: &Position, is_at_end: bool) -> Sql<()> {
    let (read, checked_at) =
        (u32::try_from(to.read).unwrap_or(u32::MAX), if is_at_end { clock::now() } else { 0 });
    let row = params![destination, session, read, to.last, checked_at, to.has_gaps];
    db.run("INSERT OR REPLACE INTO pulls VALUES (?1, ?2, ?3, ?4, ?5, ?6)", row).map(drop)
}

/// `current` first, then those with unread messages, then the project's, then the longest unchecked.
pub fn most_due(db: &Connection, destination: i64, current: &Id, project: i64, limit: u32) -> Sql<Vec<Id>> {
    let sql = "SELECT session FROM pulls WHERE destination = ?1 ORDER BY session <> ?2, checked_at > 0,
               checked_at - iif(session IN (SELECT session FROM session_claims WHERE project = ?3), 86400000, 0) LIMIT ?4";
    db.all(sql, params![destination, current, project, limit], |row| row.get(0))
}
