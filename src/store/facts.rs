//! Facts as the model gets them: Honcho's cached profile, and what each chat was given.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::places::Wall;
use super::{Cached, Sql, stored_enum};
use crate::clock;
use crate::identity::Id;
use crate::redact::Redacted;

stored_enum! {
    /// Where a fact comes from, in the order that the model reads them.
    Section {
        Card = "card",
        Saved = "saved",
        Profile = "profile",
        Conclusion = "conclusion",
        Answer = "answer",
        Agent = "agent",
        Summary = "summary",
        Prompt = "prompt",
        Reply = "reply",
    }
}

impl Section {
    /// Its one entry is a passage, not a single fact.
    pub fn is_prose(self) -> bool {
        matches!(self, Self::Summary | Self::Answer)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Fact {
    pub section: Section,
    pub content: Redacted,
    pub dated: Option<i64>,
    /// The id by which it can be forgotten.
    pub origin: Option<String>,
}

impl Fact {
    pub fn new(section: Section, content: Redacted) -> Self {
        Self { section, content, dated: None, origin: None }
    }
}

pub fn profile(db: &Connection, wall: &Wall, session: &Id) -> Sql<Vec<Fact>> {
    let sql = "SELECT section, content FROM profile_facts WHERE wall = ?1 AND observer = ?2
               AND session IN ('', ?3) ORDER BY rowid";
    db.all(sql, params![wall.find(db)?, wall.observer(), session], |row| {
        Ok(Fact::new(row.get(0)?, row.get(1)?))
    })
}

pub fn cache_profile(db: &Connection, wall: &Wall, session: &Id, facts: &[Fact]) -> Sql<()> {
    let id = wall.enter(db)?;
    let sql = "DELETE FROM profile_facts WHERE wall = ?1 AND observer = ?2 AND session IN ('', ?3)";
    db.run(sql, params![id, wall.observer(), session])?;
    for fact in facts {
        let session = if fact.section == Section::Summary { &**session } else { "" };
        let sql = "INSERT INTO profile_facts VALUES (?1, ?2, ?3, ?4, ?5)";
        db.run(sql, params![id, wall.observer(), session, fact.section, fact.content])?;
    }
    Ok(())
}

/// What a chat has been given since its last compaction.
#[derive(Clone, Default)]
pub struct Given {
    /// The [`Wall::name`] that all of it came from behind.
    pub wall: String,
    pub snapshot: Option<Vec<Fact>>,
    /// The snapshot was taken without a fresh profile, which a later turn brings.
    pub profile_owed: bool,
    /// By the id of the prompt that they came with.
    pub turns: Vec<(String, Vec<Fact>)>,
}

impl Given {
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        self.snapshot.iter().flatten().chain(self.turns.iter().flat_map(|(_, facts)| facts))
    }
}

pub fn given(db: &Connection, chat: &str) -> Sql<Given> {
    let sql = "SELECT wall, profile_owed FROM snapshots WHERE chat = ?1";
    let Some((wall, profile_owed)) = db.all(sql, [chat], |row| row.try_into())?.pop() else {
        return Ok(Given::default());
    };
    let sql = "SELECT turn, section, content, dated, origin FROM given WHERE chat = ?1 ORDER BY rowid";
    let rows = db.all(sql, [chat], |row| {
        let fact =
            Fact { section: row.get(1)?, content: row.get(2)?, dated: row.get(3)?, origin: row.get(4)? };
        Ok((row.get::<_, String>(0)?, fact))
    })?;
    let (mut snapshot, mut turns) = (Vec::new(), Vec::<(String, Vec<Fact>)>::new());
    for (turn, fact) in rows {
        match turns.last_mut() {
            _ if turn.is_empty() => snapshot.push(fact),
            Some((last, facts)) if *last == turn => facts.push(fact),
            _ => turns.push((turn, vec![fact])),
        }
    }
    Ok(Given { wall, snapshot: Some(snapshot), profile_owed, turns })
}

/// Stores the last turn of `given` unless it is stored already, and with a new snapshot all of it.
pub fn record_given(db: &Connection, chat: &str, given: &Given) -> Sql<()> {
    let wall: Option<String> = db.value("SELECT wall FROM snapshots WHERE chat = ?1", [chat])?;
    let had_snapshot = wall.as_ref() == Some(&given.wall);
    if !had_snapshot {
        reset_given(db, chat)?;
    }
    let sql = "INSERT OR REPLACE INTO snapshots VALUES (?1, ?2, ?3, ?4)";
    db.run(sql, params![chat, given.wall, given.profile_owed, clock::now()])?;
    let snapshot = given.snapshot.as_ref().filter(|_| !had_snapshot).map(|facts| ("", facts));
    let turns = given.turns.iter().skip(if had_snapshot { given.turns.len().saturating_sub(1) } else { 0 });
    for (turn, facts) in snapshot.into_iter().chain(turns.map(|(turn, facts)| (turn.as_str(), facts))) {
        if db.value::<i64>("SELECT 1 FROM given WHERE chat = ?1 AND turn = ?2", [chat, turn])?.is_none() {
            for fact in facts {
                let sql = "INSERT INTO given VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
                db.run(sql, params![chat, turn, fact.section, fact.content, fact.dated, fact.origin])?;
            }
        }
    }
    Ok(())
}

pub fn rewrite_given(db: &Connection, chat: &str, given: &Given) -> Sql<()> {
    reset_given(db, chat)?;
    if given.snapshot.is_some() { record_given(db, chat, given) } else { Ok(()) }
}

pub fn reset_given(db: &Connection, chat: &str) -> Sql<()> {
    db.run("DELETE FROM snapshots WHERE chat = ?1", [chat])?;
    db.run("DELETE FROM given WHERE chat = ?1", [chat]).map(drop)
}

/// What a chat was given quotes messages, so it expires as they do. Says whether any had.
pub fn prune_given(db: &Connection, time: i64) -> Sql<bool> {
    let idle: Vec<String> =
        db.all("SELECT chat FROM snapshots WHERE used_at < ?1 LIMIT 20", [time], |row| row.get(0))?;
    idle.iter().try_for_each(|chat| reset_given(db, chat))?;
    Ok(!idle.is_empty())
}
