//! The rows that await indexing. Triggers take a changed row out of the index, and queue it here.

use rusqlite::Connection;

use super::{Cached, Sql};

#[derive(Clone, Copy)]
pub enum Queue {
    Messages,
    Facts,
}

#[derive(Clone, Copy)]
pub enum End {
    Oldest,
    Newest,
}

/// Takes up to `most` ids from one end, and returns them in ascending order.
pub fn take(db: &Connection, queue: Queue, end: End, most: usize) -> Sql<Vec<i64>> {
    let table = match queue {
        Queue::Messages => "unindexed_messages",
        Queue::Facts => "unindexed_facts",
    };
    let order = match end {
        End::Oldest => "ASC",
        End::Newest => "DESC",
    };
    let mut ids =
        db.all(&format!("SELECT id FROM {table} ORDER BY id {order} LIMIT {most}"), [], |row| row.get(0))?;
    ids.sort_unstable();
    if let (Some(first), Some(last)) = (ids.first(), ids.last()) {
        db.run(&format!("DELETE FROM {table} WHERE id BETWEEN ?1 AND ?2"), [first, last])?;
    }
    Ok(ids)
}

pub fn count(db: &Connection) -> Sql<u32> {
    let sql = "SELECT (SELECT count(*) FROM unindexed_messages) + (SELECT count(*) FROM unindexed_facts)";
    Ok(db.value(sql, [])?.unwrap_or(0))
}

pub fn exist(db: &Connection) -> Sql<bool> {
    Ok(db
        .value::<i64>("SELECT 1 FROM unindexed_messages UNION ALL SELECT 1 FROM unindexed_facts", [])?
        .is_some())
}
