//! The index's rows. Triggers take a changed row out of it, and note that it is to be indexed.

use rusqlite::{Connection, params};

use super::{Cached, Sql};

#[derive(Clone, Copy)]
pub enum Index {
    Messages,
    Conclusions,
}

impl Index {
    fn table(self) -> &'static str {
        match self {
            Self::Messages => "message_terms",
            Self::Conclusions => "conclusion_terms",
        }
    }
}

/// Takes up to `most` of the rows that await indexing, newest first.
pub fn take_unindexed(db: &Connection, index: Index, most: u32) -> Sql<Vec<i64>> {
    let table = match index {
        Index::Messages => "unindexed_messages",
        Index::Conclusions => "unindexed_facts",
    };
    let sql = format!(
        "DELETE FROM {table} WHERE id IN (SELECT id FROM {table} ORDER BY id DESC LIMIT ?1) RETURNING id"
    );
    db.all(&sql, [most], |row| row.get(0))
}

pub fn add(db: &Connection, index: Index, id: i64, terms: &str) -> Sql<()> {
    db.run(&format!("INSERT INTO {} (rowid, terms) VALUES (?1, ?2)", index.table()), params![id, terms])
        .map(drop)
}

pub fn partitions(db: &Connection) -> Sql<Vec<i64>> {
    db.all("SELECT id FROM projects UNION ALL SELECT -id FROM projects", [], |row| row.get(0))
}

pub fn newest_matching(db: &Connection, index: Index, query: &str, most: u32) -> Sql<Vec<i64>> {
    let sql = format!("SELECT rowid FROM {0} WHERE {0} MATCH ?1 ORDER BY rowid DESC LIMIT ?2", index.table());
    db.all(&sql, params![query, most], |row| row.get(0))
}
