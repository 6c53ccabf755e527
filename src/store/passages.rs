//! The index's rows: partitions, their passages, and the terms that lead to them.
//!
//! A partition is a range of passage ids, so a search never reads, and is never crowded out by,
//! what belongs to another account or project.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};

use rusqlite::{Connection, Row, params};

use super::{Cached, Sql};
use crate::fact::stored_enum;
use crate::text::terms::{Term, Terms};

stored_enum! {
    Holds {
        /// Prompts and replies.
        Chats = "chats",
        /// Tool notes can be searched for, but are not worth recalling unasked.
        Tools = "tools",
        Facts = "facts",
    }
}

#[derive(Clone, Copy)]
pub struct Partition {
    pub id: i64,
    pub holds: Holds,
    pub added: u32,
    pub size: u32,
    pub has_variants: bool,
}

impl Partition {
    pub fn ids(&self) -> RangeInclusive<i64> {
        self.id << 32..=self.id_at(self.added) - 1
    }

    /// The lower of the two ids that the passage added after `added` others may have.
    pub fn id_at(&self, added: u32) -> i64 {
        self.id << 32 | i64::from(added) << 1
    }
}

/// `partitions` as they were before the message with this key was indexed.
pub fn before(
    db: &Connection,
    mut partitions: Vec<Partition>,
    destination: i64,
    key: &str,
) -> Sql<Vec<Partition>> {
    let sql = "SELECT id FROM passages WHERE message = (SELECT id FROM messages WHERE destination = ?1 AND key = ?2) ORDER BY id";
    if let Some(first) = db.value(sql, params![destination, key])? {
        for partition in partitions.iter_mut().filter(|partition| partition.ids().contains(&first)) {
            partition.size = partition.size.saturating_sub(partition.added - ordinal(first));
            partition.added = ordinal(first);
        }
    }
    partitions.retain(|partition| partition.size > 0);
    Ok(partitions)
}

/// How many passages were added to its partition before this one.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the low bits are wanted")]
pub fn ordinal(passage: i64) -> u32 {
    passage as u32 >> 1
}

/// Whether the user tells something in it. The id says so, and no row need be read.
pub fn is_statement(passage: i64) -> bool {
    passage & 1 == 1
}

/// Every destination's, or one's; every project's, or one's. Facts belong to all projects.
pub fn partitions(db: &Connection, destination: Option<i64>, project: Option<i64>) -> Sql<Vec<Partition>> {
    let sql = "SELECT id, holds, added, size, has_variants FROM partitions
               WHERE destination = ifnull(?1, destination) AND project IN (0, ifnull(?2, project)) AND size > 0";
    db.all(sql, [destination, project], |row| {
        let (id, holds, added, size, has_variants) = row.try_into()?;
        Ok(Partition { id, holds, added, size, has_variants })
    })
}

#[derive(Clone, Debug)]
pub struct Passage {
    pub id: i64,
    /// The id of its message or, without a `chat`, its fact.
    pub source: i64,
    pub chat: Option<String>,
    pub said_at: i64,
    pub is_prompt: bool,
    pub span: Range<usize>,
    pub terms: Terms,
}

/// A message or fact that is being indexed.
pub struct Source<'a> {
    pub id: i64,
    pub destination: i64,
    pub holds: Holds,
    pub project: i64,
    pub chat: Option<&'a str>,
    pub said_at: i64,
    pub is_prompt: bool,
}

pub struct NewPassage {
    pub span: Range<usize>,
    pub is_statement: bool,
    pub terms: Terms,
}

/// Returns the id of their partition.
pub fn add(db: &Connection, source: &Source, passages: &[NewPassage]) -> Sql<i64> {
    let key = params![source.destination, source.holds, source.project];
    let sql = "SELECT id, added FROM partitions WHERE destination = ?1 AND holds = ?2 AND project = ?3";
    let (partition, added): (i64, i64) = if let Some(found) = db.all(sql, key, |row| row.try_into())?.pop() {
        found
    } else {
        db.run("INSERT INTO partitions (destination, holds, project) VALUES (?1, ?2, ?3)", key)?;
        (db.last_insert_rowid(), 0)
    };
    let (message, fact) =
        if source.chat.is_some() { (Some(source.id), None) } else { (None, Some(source.id)) };
    for (NewPassage { span, is_statement, terms }, ordinal) in passages.iter().zip(added..) {
        let id = partition << 32 | ordinal << 1 | i64::from(*is_statement);
        let (stems, variants) = (pack(&terms.stems), pack(&terms.variants));
        let (start, end) = (span.start.cast_signed(), span.end.cast_signed());
        db.run(
            "INSERT INTO passages VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            params![
                id,
                message,
                fact,
                source.chat,
                source.said_at,
                source.is_prompt,
                start,
                end,
                stems,
                variants
            ],
        )?;
        let words = terms.stems.iter().chain(&terms.variants).fold(String::new(), |mut words, term| {
            let _ = write!(words, "{term} ");
            words
        });
        db.run("INSERT INTO passage_terms (rowid, terms) VALUES (?1, ?2)", params![id, words])?;
    }
    let has_variants = passages.iter().any(|passage| !passage.terms.variants.is_empty());
    db.run(
        "UPDATE partitions SET added = added + ?2, size = size + ?2, has_variants = has_variants OR ?3 WHERE id = ?1",
        params![partition, passages.len().cast_signed(), has_variants],
    )?;
    Ok(partition)
}

pub(super) fn pack(terms: &[Term]) -> Vec<u8> {
    terms.iter().flat_map(|term| term.0.to_le_bytes()).collect()
}

pub(super) fn terms_at(row: &Row, column: usize) -> Sql<Vec<Term>> {
    let bytes = row.get_ref(column)?.as_blob()?;
    Ok(bytes.as_chunks().0.iter().map(|bytes| Term(u32::from_le_bytes(*bytes))).collect())
}

pub(super) fn span_at(row: &Row, column: usize) -> Sql<Range<usize>> {
    Ok(row.get::<_, u32>(column)? as usize..row.get::<_, u32>(column + 1)? as usize)
}

/// The passages among `ids` that have all of `terms`, newest first.
pub fn postings(db: &Connection, terms: &[Term], ids: RangeInclusive<i64>, limit: u32) -> Sql<Vec<i64>> {
    // SQLite would prepare the statement again for each bound LIMIT.
    let mut statement = db.prepare_cached(
        "SELECT rowid FROM passage_terms WHERE passage_terms MATCH ?1 AND rowid >= ?2 AND rowid <= ?3
         ORDER BY rowid DESC",
    )?;
    let all = terms.iter().map(Term::to_string).collect::<Vec<_>>().join(" ");
    let rows = statement.query_map(params![all, ids.start(), ids.end()], |row| row.get(0))?;
    rows.take(limit as usize).collect()
}

/// Each commit leaves a segment, and a look-up visits them all. This merges a few pages' worth.
pub fn merge_some(db: &Connection) -> Sql<()> {
    db.run("INSERT INTO passage_terms (passage_terms, rank) VALUES ('merge', 200)", []).map(drop)
}

macro_rules! select {
    ($rest:literal) => {
        concat!(
            "SELECT id, ifnull(message, fact), chat, said_at, is_prompt, start, end, stems, variants FROM passages ",
            $rest
        )
    };
}

fn read(row: &Row) -> Sql<Passage> {
    Ok(Passage {
        id: row.get(0)?,
        source: row.get(1)?,
        chat: row.get(2)?,
        said_at: row.get(3)?,
        is_prompt: row.get(4)?,
        span: span_at(row, 5)?,
        terms: Terms { stems: terms_at(row, 7)?, variants: terms_at(row, 8)? },
    })
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Passage>> {
    Ok(db.all(select!("WHERE id = ?1"), [id], read)?.pop())
}

#[derive(Clone, Copy)]
pub enum Side {
    Before,
    After,
}

/// The passages on one side of `passage` in its chat, the nearest first, until there are `enough`.
pub fn beside(
    db: &Connection,
    passage: &Passage,
    side: Side,
    mut enough: impl FnMut(&[Passage]) -> bool,
) -> Sql<Vec<Passage>> {
    let mut statement = db.prepare_cached(match side {
        Side::Before => select!(
            "WHERE id >> 32 = ?1 >> 32 AND chat = ?2 AND (said_at, message) <= (?3, ?4)
             AND (message <> ?4 OR id < ?1) ORDER BY said_at DESC, message DESC, id DESC"
        ),
        Side::After => select!(
            "WHERE id >> 32 = ?1 >> 32 AND chat = ?2 AND (said_at, message) >= (?3, ?4)
             AND (message <> ?4 OR id > ?1) ORDER BY said_at, message, id"
        ),
    })?;
    let mut rows = statement.query(params![passage.id, passage.chat, passage.said_at, passage.source])?;
    let mut found = Vec::new();
    while !enough(&found)
        && let Some(row) = rows.next()?
    {
        found.push(read(row)?);
    }
    Ok(found)
}
