//! The ledger: what each chat was given.

use std::collections::HashMap;

use rusqlite::{Connection, params};

use super::{Cached, Sql};
use crate::clock;
use crate::fact::{Fact, MemoryItem};
use crate::redact::Redacted;

/// What a chat has been given since its last compaction.
#[derive(Clone, Default)]
pub struct Injected {
    /// The [`Destination::name`] that all of it came from behind.
    pub destination: String,
    pub snapshot: Option<Vec<MemoryItem>>,
    /// The snapshot was taken without a fresh profile, which a later turn brings.
    pub profile_owed: bool,
    /// By the id of the prompt that they came with.
    pub turns: Vec<(String, Vec<MemoryItem>)>,
    /// The bytes that each turn's items were given as. The snapshot's turn is empty.
    pub blocks: HashMap<String, String>,
}

impl Injected {
    pub fn facts(&self) -> impl Iterator<Item = &MemoryItem> {
        self.snapshot.iter().flatten().chain(self.turns.iter().flat_map(|(_, facts)| facts))
    }
}

pub fn read(db: &Connection, chat: &str) -> Sql<Injected> {
    let sql = "SELECT destination, profile_owed FROM snapshots WHERE chat = ?1";
    let Some((destination, profile_owed)) = db.all(sql, [chat], |row| row.try_into())?.pop() else {
        return Ok(Injected::default());
    };
    let sql = "SELECT turn, section, content, dated, origin, project, reason FROM injected WHERE chat = ?1 ORDER BY rowid";
    let rows = db.all(sql, [chat], |row| {
        let fact = MemoryItem {
            section: row.get(1)?,
            content: row.get(2)?,
            dated: row.get(3)?,
            origin: row.get(4)?,
            project: row.get(5)?,
            reason: row.get(6)?,
            files: Vec::new(),
        };
        Ok((row.get::<_, String>(0)?, fact))
    })?;
    let (mut snapshot, mut turns) = (Vec::new(), Vec::<(String, Vec<MemoryItem>)>::new());
    for (turn, fact) in rows {
        match turns.last_mut() {
            _ if turn.is_empty() => snapshot.push(fact),
            Some((last, facts)) if *last == turn => facts.push(fact),
            _ => turns.push((turn, vec![fact])),
        }
    }
    let blocks = db.all("SELECT turn, text FROM injected_blocks WHERE chat = ?1", [chat], |row| {
        <(String, String)>::try_from(row)
    })?;
    Ok(Injected {
        destination,
        snapshot: Some(snapshot),
        profile_owed,
        turns,
        blocks: blocks.into_iter().collect(),
    })
}

/// Stores the last turn of `injected` unless it is stored already, and with a new snapshot all of it.
pub fn record(db: &Connection, chat: &str, injected: &Injected) -> Sql<()> {
    let destination: Option<String> =
        db.value("SELECT destination FROM snapshots WHERE chat = ?1", [chat])?;
    let had_snapshot = destination.as_ref() == Some(&injected.destination);
    if !had_snapshot {
        reset(db, chat)?;
    }
    let sql = "INSERT OR REPLACE INTO snapshots VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, params![chat, injected.destination, injected.profile_owed, clock::now()])?;
    let snapshot = injected.snapshot.as_ref().filter(|_| !had_snapshot).map(|facts| ("", facts));
    let turns =
        injected.turns.iter().skip(if had_snapshot { injected.turns.len().saturating_sub(1) } else { 0 });
    for (turn, facts) in snapshot.into_iter().chain(turns.map(|(turn, facts)| (turn.as_str(), facts))) {
        if db.value::<i64>("SELECT 1 FROM injected WHERE chat = ?1 AND turn = ?2", [chat, turn])?.is_none() {
            for fact in facts {
                let sql = "INSERT INTO injected VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)";
                db.run(
                    sql,
                    params![
                        chat,
                        turn,
                        fact.section,
                        fact.content,
                        fact.dated,
                        fact.origin,
                        fact.project,
                        fact.reason
                    ],
                )?;
            }
            injected.blocks.get(turn).map_or(Ok(()), |text| set_block(db, chat, turn, text))?;
        }
    }
    Ok(())
}

pub fn rewrite(db: &Connection, chat: &str, injected: &Injected) -> Sql<()> {
    reset(db, chat)?;
    if injected.snapshot.is_some() { record(db, chat, injected) } else { Ok(()) }
}

pub fn reset(db: &Connection, chat: &str) -> Sql<()> {
    db.run("DELETE FROM snapshots WHERE chat = ?1", [chat])?;
    db.run("DELETE FROM injected WHERE chat = ?1", [chat]).map(drop)
}

/// What a chat was given quotes messages, so it expires as they do. Says whether any had.
pub fn prune(db: &Connection, time: i64) -> Sql<bool> {
    let idle: Vec<String> =
        db.all("SELECT chat FROM snapshots WHERE used_at < ?1 LIMIT 20", [time], |row| row.get(0))?;
    idle.iter().try_for_each(|chat| reset(db, chat))?;
    Ok(!idle.is_empty())
}

pub fn set_block(db: &Connection, chat: &str, turn: &str, text: &str) -> Sql<()> {
    db.run("INSERT OR REPLACE INTO injected_blocks VALUES (?1, ?2, ?3)", [chat, turn, text]).map(drop)
}

pub fn chats(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT chat FROM snapshots", [], |row| row.get(0))
}

pub fn origins(db: &Connection) -> Sql<Vec<String>> {
    db.all("SELECT DISTINCT origin FROM injected WHERE origin IS NOT NULL", [], |row| row.get(0))
}

/// Takes a fact, or the excerpts of a message, from every chat that was given it.
pub fn withdraw(db: &Connection, origin: &str) -> Sql<()> {
    db.run("DELETE FROM injected WHERE origin = ?1", [origin]).map(drop)
}

/// Puts `fact`, whose id is `successor`, wherever the one that it replaces was given.
pub fn substitute(db: &Connection, origin: &str, successor: &str, fact: &Fact) -> Sql<()> {
    let sql = "UPDATE injected SET origin = ?2, content = ?3, dated = ?4, project = NULL WHERE origin = ?1";
    db.run(sql, params![origin, successor, fact.content, fact.created_at]).map(drop)
}

/// The rows that quote one message, with their texts.
pub fn quoting(db: &Connection, origin: &str) -> Sql<Vec<(i64, Redacted)>> {
    db.all("SELECT rowid, content FROM injected WHERE origin = ?1", [origin], |row| row.try_into())
}

/// The rows that quote no stored message or fact, and whose text `accepts` takes.
pub fn derived(db: &Connection, accepts: impl Fn(&str) -> bool) -> Sql<Vec<(i64, Redacted)>> {
    let sql = "SELECT rowid, content FROM injected WHERE origin IS NULL OR origin NOT LIKE 'local-%'";
    let mut rows: Vec<(i64, Redacted)> = db.all(sql, [], |row| row.try_into())?;
    rows.retain(|(_, text)| accepts(text));
    Ok(rows)
}

/// With no `content` the row goes.
pub fn revise(db: &Connection, row: i64, content: Option<&Redacted>) -> Sql<()> {
    match content {
        Some(content) => {
            db.run("UPDATE injected SET content = ?2, reason = NULL WHERE rowid = ?1", params![row, content])
        }
        None => db.run("DELETE FROM injected WHERE rowid = ?1", [row]),
    }
    .map(drop)
}
