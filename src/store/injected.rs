//! The ledger: what each chat was given.

use rusqlite::{Connection, params};

use super::{Cached, Sql};
use crate::clock;
use crate::fact::MemoryItem;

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
    let sql = "SELECT turn, section, content, dated, origin FROM injected WHERE chat = ?1 ORDER BY rowid";
    let rows = db.all(sql, [chat], |row| {
        let fact = MemoryItem {
            section: row.get(1)?,
            content: row.get(2)?,
            dated: row.get(3)?,
            origin: row.get(4)?,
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
    Ok(Injected { destination, snapshot: Some(snapshot), profile_owed, turns })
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
                let sql = "INSERT INTO injected VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
                db.run(sql, params![chat, turn, fact.section, fact.content, fact.dated, fact.origin])?;
            }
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
