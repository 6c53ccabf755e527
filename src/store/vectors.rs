//! Passages' vectors, their signs in blocks, and how far each model has come.

use std::ops::RangeInclusive;

use rusqlite::{Connection, params};

use super::passages::Partition;
use super::{Cached, Sql};

/// A block has the ids that differ only in this many low bits. The trigger `vector_removed` knows it too.
pub const BLOCK_BITS: u32 = 9;

pub fn get(db: &Connection, model: i64, passage: i64) -> Sql<Option<Vec<u8>>> {
    db.value("SELECT vector FROM vectors WHERE passage = ?1 AND model = ?2", [passage, model])
}

/// That of the fact's first passage.
pub fn of_fact(db: &Connection, model: i64, fact: i64) -> Sql<Option<Vec<u8>>> {
    let sql = "SELECT vector FROM vectors WHERE passage = (SELECT min(id) FROM passages WHERE fact = ?1) AND model = ?2";
    db.value(sql, [fact, model])
}

/// That of the first passage among `ids` that has one.
pub fn first(db: &Connection, model: i64, ids: &RangeInclusive<i64>) -> Sql<Option<Vec<u8>>> {
    let sql =
        "SELECT vector FROM vectors WHERE passage BETWEEN ?1 AND ?2 AND model = ?3 ORDER BY passage LIMIT 1";
    db.value(sql, [*ids.start(), *ids.end(), model])
}

/// Does nothing if the passage has gone in the meantime.
pub fn add(db: &Connection, model: i64, passage: i64, vector: &[u8]) -> Sql<()> {
    let sql = "INSERT OR IGNORE INTO vectors SELECT id, ?2, ?3 FROM passages WHERE id = ?1";
    db.run(sql, params![passage, model, vector])?;
    let sql = "INSERT INTO sign_blocks VALUES (?1, ?2, NULL) ON CONFLICT DO UPDATE SET signs = NULL";
    db.run(sql, [model, passage >> BLOCK_BITS]).map(drop)
}

pub fn in_block(db: &Connection, model: i64, block: i64) -> Sql<Vec<(i64, Vec<u8>)>> {
    let sql = "SELECT passage, vector FROM vectors WHERE passage >= ?1 AND passage < ?2 AND model = ?3";
    db.all(sql, [block << BLOCK_BITS, (block + 1) << BLOCK_BITS, model], |row| row.try_into())
}

/// Shows `visit` each block of the partition, with its signs unless they are out of date.
pub fn each_block(
    db: &Connection,
    model: i64,
    partition: &Partition,
    mut visit: impl FnMut(i64, Option<&[u8]>) -> Sql<()>,
) -> Sql<()> {
    let (sql, ids) = (
        "SELECT block, signs FROM sign_blocks WHERE model = ?1 AND block BETWEEN ?2 AND ?3",
        partition.ids(),
    );
    let row = [model, ids.start() >> BLOCK_BITS, ids.end() >> BLOCK_BITS];
    db.all(sql, row, |row| visit(row.get(0)?, row.get_ref(1)?.as_blob_or_null()?)).map(drop)
}

pub fn stale_blocks(db: &Connection, model: i64) -> Sql<Vec<i64>> {
    let sql = "SELECT block FROM sign_blocks INDEXED BY sign_blocks_stale WHERE model = ?1 AND signs IS NULL LIMIT 16";
    db.all(sql, [model], |row| row.get(0))
}

pub fn set_block(db: &Connection, model: i64, block: i64, signs: &[u8]) -> Sql<()> {
    let sql = "UPDATE sign_blocks SET signs = ?3 WHERE model = ?1 AND block = ?2";
    db.run(sql, params![model, block, signs]).map(drop)
}

/// The ids that the model has not been through: those since it last came by, and those before it began.
fn gaps(db: &Connection, model: i64, partition: &Partition) -> Sql<[[i64; 2]; 2]> {
    let (first, last) = partition.ids().into_inner();
    let sql = "SELECT oldest, newest FROM embedded WHERE model = ?1 AND partition = ?2";
    let done = db.all(sql, [model, partition.id], |row| row.try_into())?.pop();
    let (oldest, newest) = done.unwrap_or((last + 1, last));
    Ok([[newest + 1, last], [first, oldest - 1]])
}

/// The next passages to embed, which adjoin those that are done: new ones, or with `old` the rest, newest first.
pub fn awaited(db: &Connection, model: i64, partition: &Partition, old: bool) -> Sql<Vec<i64>> {
    let sql = if old {
        "SELECT id FROM passages WHERE id BETWEEN ?1 AND ?2 ORDER BY id DESC LIMIT 32"
    } else {
        "SELECT id FROM passages WHERE id BETWEEN ?1 AND ?2 ORDER BY id LIMIT 32"
    };
    db.all(sql, gaps(db, model, partition)?[usize::from(old)], |row| row.get(0))
}

pub fn count_awaited(db: &Connection, model: i64, partition: &Partition) -> Sql<u32> {
    let count = |gap| db.value::<u32>("SELECT count(*) FROM passages WHERE id BETWEEN ?1 AND ?2", gap);
    gaps(db, model, partition)?.into_iter().map(|gap| Ok(count(gap)?.unwrap_or(0))).sum()
}

/// `passage` is one that [`awaited`] gave, and those that it gave first are done too.
pub fn mark_done(db: &Connection, model: i64, passage: i64) -> Sql<()> {
    let sql = "INSERT INTO embedded VALUES (?1, ?2 >> 32, ?2, ?2)
               ON CONFLICT DO UPDATE SET oldest = min(oldest, ?2), newest = max(newest, ?2)";
    db.run(sql, [model, passage]).map(drop)
}
