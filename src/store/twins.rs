//! Messages that came without a key, and the rows that may be the same message.

use std::ops::RangeInclusive;

use rusqlite::{Connection, params};

use super::messages::Kind;
use super::{Cached, Sql};
use crate::redact::Redacted;

const INVENTED: &str = "carried-";

/// Whether a message that has no key is here, with the same time, under some other name.
pub fn has_same(
    db: &Connection,
    destination: i64,
    kind: Kind,
    created_at: i64,
    content: &Redacted,
) -> Sql<bool> {
    let sql = "SELECT 1 FROM messages WHERE created_at = ?3 AND +destination = ?1 AND (kind = 'prompt') = (?2 = 'prompt')
               AND ifnull(content, ?4) = ?4";
    Ok(db.value::<i64>(sql, params![destination, kind, created_at, content])?.is_some())
}

/// A stored message that one without a key may be, or the reverse.
pub struct Candidate {
    pub id: i64,
    pub kind: Kind,
    pub created_at: i64,
    pub session: String,
    pub content: Option<String>,
}

fn candidates(
    db: &Connection,
    destination: i64,
    period: &RangeInclusive<i64>,
    is_keyless: bool,
) -> Sql<Vec<Candidate>> {
    let sql = "SELECT id, kind, created_at, session, ifnull(unhidden, content) FROM messages INDEXED BY messages_by_time
        WHERE created_at BETWEEN ?2 AND ?3 AND destination = ?1 AND (key GLOB ?4 || '*') = ?5";
    db.all(sql, params![destination, period.start(), period.end(), INVENTED, is_keyless], |row| {
        let (id, kind, created_at, session, content) = row.try_into()?;
        Ok(Candidate { id, kind, created_at, session, content })
    })
}

pub fn keyed(db: &Connection, destination: i64, period: &RangeInclusive<i64>) -> Sql<Vec<Candidate>> {
    candidates(db, destination, period, false)
}

/// Most stores have none, which the index of keys shows at once.
pub fn keyless(db: &Connection, destination: i64, period: &RangeInclusive<i64>) -> Sql<Vec<Candidate>> {
    let sql = "SELECT key FROM messages WHERE destination = ?1 AND key > ?2 ORDER BY key LIMIT 1";
    let first: Option<String> = db.value(sql, params![destination, INVENTED])?;
    if first.is_some_and(|key| is_invented(&key)) {
        candidates(db, destination, period, true)
    } else {
        Ok(Vec::new())
    }
}

pub fn is_invented(key: &str) -> bool {
    key.starts_with(INVENTED)
}

/// Stands in for the key of a message that has none.
pub fn invented_key(id: &str) -> String {
    format!("{INVENTED}{id}:0")
}
