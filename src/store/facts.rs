//! Facts that were saved here, and those seen in Honcho's answers. Each text stands once in its scope.

use rusqlite::{Connection, Row, params};
use serde_json::json;

use super::destinations::Destination;
use super::{Cached, Sql, State, read_attempt};
use crate::fact::{Fact, Scope, Turn};
use crate::redact::Redacted;
use crate::text::fold::fold;

const SELECT: &str = "SELECT id, destination, nullif(observer, ''), directory, state, created_at, content,
    attempted_at, settles_at, scope, project, (SELECT name FROM projects WHERE id = project), source_chat,
    source_turn, pinned, files, replaced_by, EXISTS (SELECT 1 FROM fact_copies WHERE fact = facts.id) FROM facts";

/// A chat that is made private keeps the facts that it has not sent yet.
pub(super) const MAY_LEAVE: &str = "replaced_by IS NULL AND ifnull(source_chat, '') NOT IN private_chats";

fn read(row: &Row) -> Sql<Fact> {
    let source = row.get::<_, Option<String>>(12)?.zip(row.get(13)?);
    Ok(Fact {
        id: row.get(0)?,
        destination: row.get(1)?,
        observer: row.get(2)?,
        directory: row.get(3)?,
        state: row.get(4)?,
        created_at: row.get(5)?,
        content: row.get(6)?,
        attempt: read_attempt(row, 7)?,
        scope: row.get(9)?,
        project: row.get(10)?,
        project_name: row.get(11)?,
        source: source.map(|(chat, id)| Turn { chat, id }),
        is_pinned: row.get(14)?,
        files: serde_json::from_value(row.get(15)?).unwrap_or_default(),
        replaced_by: row.get(16)?,
        has_copies: row.get(17)?,
    })
}

fn select(db: &Connection, rest: &str, params: impl rusqlite::Params) -> Sql<Vec<Fact>> {
    db.all(&format!("{SELECT} WHERE {rest}"), params, read)
}

/// The fact with this text, in each scope that has one.
pub fn by_text(db: &Connection, destination: &Destination, content: &str) -> Sql<Vec<Fact>> {
    let key = params![destination.find(db)?, destination.observer(), fold(content)];
    select(db, "destination = ?1 AND observer = ?2 AND folded = ?3", key)
}

/// Returns the row's id, and whether it is new. `only_in` makes it a project's fact.
pub fn find_or_insert(
    db: &Connection,
    destination: &Destination,
    content: &Redacted,
    only_in: Option<i64>,
    created_at: i64,
) -> Sql<(i64, bool)> {
    let destination_id = destination.find_or_create(db)?;
    let is_same = |fact: &&Fact| fact.project.filter(|_| fact.scope == Scope::Project) == only_in;
    if let Some(found) = by_text(db, destination, content)?.iter().find(is_same) {
        return Ok((found.id, false));
    }
    let sql = "INSERT INTO facts (destination, observer, state, created_at, folded, content, scope, project)
               VALUES (?1, ?2, 'seen', ?3, ?4, ?5, iif(?6 IS NULL, 'user', 'project'), ?6)";
    db.run(
        sql,
        params![destination_id, destination.observer(), created_at, fold(content), content, only_in],
    )?;
    Ok((db.last_insert_rowid(), true))
}

/// Where and how a fact is saved on purpose.
pub struct Saving<'a> {
    pub directory: &'a str,
    pub project: i64,
    pub source: Option<&'a Turn>,
    pub is_pinned: bool,
    pub files: &'a [String],
}

/// A repeat is queued too: it may have left Honcho, or never got there. The sender looks before it writes.
pub fn save(db: &Connection, id: i64, destination: &Destination, saving: &Saving) -> Sql<()> {
    let Saving { directory, project, source, is_pinned, files } = saving;
    let sql = "UPDATE facts SET state = ?2, directory = ?3, project = ifnull(project, ?4),
        source_chat = ?5, source_turn = ?6, pinned = ?7, files = ?8 WHERE id = ?1";
    let (chat, turn) = source.map(|turn| (&turn.chat, &turn.id)).unzip();
    db.run(
        sql,
        params![id, destination.first_state(), directory, project, chat, turn, is_pinned, json!(files)],
    )?;
    let sql = "UPDATE facts SET replaced_by = NULL, delete_at = NULL, hidden_by = NULL
        WHERE id = ?1 AND replaced_by IS NOT NULL";
    db.run(sql, [id]).map(drop)
}

/// Makes a retired fact stand again. Honcho may have deleted it meanwhile, so it is queued.
pub fn reinstate(db: &Connection, id: i64) -> Sql<()> {
    let sql = "UPDATE facts SET replaced_by = NULL, delete_at = NULL, hidden_by = NULL,
        state = iif(state IN ('delivered', 'seen') AND (SELECT endpoint <> '' FROM destinations WHERE id = destination),
          'queued', state) WHERE id = ?1";
    db.run(sql, [id]).map(drop)
}

/// Takes a retired fact off the list of those that were replaced.
pub fn set_undone(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE facts SET hidden_by = 'undo' WHERE id = ?1", [id]).map(drop)
}

pub fn is_undone(db: &Connection, id: i64) -> Sql<bool> {
    Ok(db.value::<i64>("SELECT 1 FROM facts WHERE id = ?1 AND hidden_by = 'undo'", [id])?.is_some())
}

pub fn erase_undone(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE facts SET hidden_by = 'erased' WHERE id = ?1 AND hidden_by = 'undo'", [id])?;
    drop_if_erased(db, id)
}

/// The row of an erased fact stays only until Honcho has deleted its copies.
pub(super) fn drop_if_erased(db: &Connection, id: i64) -> Sql<()> {
    let sql = "SELECT id FROM facts WHERE id = ?1 AND hidden_by = 'erased' AND delete_at IS NULL";
    db.value(sql, [id])?.map_or(Ok(()), |id| delete(db, id))
}

pub fn set_outlives(db: &Connection, id: i64) -> Sql<()> {
    db.run("UPDATE facts SET outlives = 1 WHERE id = ?1", [id]).map(drop)
}

pub fn retire(db: &Connection, id: i64, replaced_by: i64, delete_at: Option<i64>) -> Sql<()> {
    let sql = "UPDATE facts SET replaced_by = ?2, delete_at = ?3, outlives = 0 WHERE id = ?1";
    db.run(sql, params![id, replaced_by, delete_at]).map(drop)
}

/// Notes Honcho's id for a fact. A new copy of a replaced one is to be deleted too.
pub fn add_copy(db: &Connection, id: i64, remote_id: &str) -> Sql<()> {
    db.run("INSERT OR IGNORE INTO fact_copies (remote_id, fact) VALUES (?1, ?2)", params![remote_id, id])?;
    db.run(
        "UPDATE facts SET delete_at = ifnull(delete_at, 0) WHERE id = ?1 AND replaced_by IS NOT NULL",
        [id],
    )
    .map(drop)
}

pub fn remote_ids(db: &Connection, id: i64) -> Sql<Vec<String>> {
    db.all("SELECT remote_id FROM fact_copies WHERE fact = ?1", [id], |row| row.get(0))
}

pub fn delivered(db: &Connection, id: i64, remote_id: &str, sent_at: Option<i64>) -> Sql<()> {
    db.run(
        "UPDATE facts SET state = 'delivered', sent_at = ?2, settles_at = 0 WHERE id = ?1",
        params![id, sent_at],
    )?;
    add_copy(db, id, remote_id)
}

pub fn get(db: &Connection, id: i64) -> Sql<Option<Fact>> {
    Ok(select(db, "id = ?1", [id])?.pop())
}

pub fn by_remote_id(db: &Connection, remote_id: &str) -> Sql<Option<Fact>> {
    Ok(select(db, "id = (SELECT fact FROM fact_copies WHERE remote_id = ?1)", [remote_id])?.pop())
}

/// Which of a collection's standing facts are meant.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    /// Leaves out other projects' facts.
    pub holding_in: Option<i64>,
    /// Takes those that came from Honcho too.
    pub seen: bool,
    pub scope: Option<Scope>,
}

pub fn newest(db: &Connection, destination: &Destination, filter: Filter, limit: u32) -> Sql<Vec<Fact>> {
    let rest = "destination = ?1 AND observer = ?2 AND replaced_by IS NULL AND (?3 OR state <> 'seen')
        AND (scope = 'user' OR project = ifnull(?4, project)) AND scope = ifnull(?5, scope)
        ORDER BY created_at DESC, id DESC LIMIT ?6";
    let Filter { holding_in, seen, scope } = filter;
    select(db, rest, params![destination.find(db)?, destination.observer(), seen, holding_in, scope, limit])
}

pub fn containing(db: &Connection, destination: &Destination, letters: &str, limit: usize) -> Sql<Vec<Fact>> {
    let rest = "destination = ?1 AND observer = ?2 AND replaced_by IS NULL AND instr(folded, ?3) ORDER BY created_at DESC LIMIT ?4";
    select(
        db,
        rest,
        params![
            destination.find(db)?,
            destination.observer(),
            fold(letters),
            u32::try_from(limit).unwrap_or(u32::MAX)
        ],
    )
}

/// The saved facts that list files, or have this file name in their text.
pub fn naming_files(db: &Connection, destination: &Destination, name: &str) -> Sql<Vec<Fact>> {
    let rest = "destination = ?1 AND observer = ?2 AND state <> 'seen' AND (files <> '[]' OR instr(content, ?3)) ORDER BY created_at DESC";
    select(db, rest, params![destination.find(db)?, destination.observer(), name])
}

/// Of every project, oldest first.
pub fn pinned(db: &Connection, destination: &Destination) -> Sql<Vec<Fact>> {
    let rest = "destination = ?1 AND pinned AND +observer = ?2 AND replaced_by IS NULL ORDER BY +id";
    select(db, rest, params![destination.find(db)?, destination.observer()])
}

/// Newest first.
pub fn replaced(db: &Connection, destination: &Destination) -> Sql<Vec<Fact>> {
    let rest = "destination = ?1 AND observer = ?2 AND replaced_by IS NOT NULL AND hidden_by IS NULL
        ORDER BY replaced_by DESC";
    select(db, rest, params![destination.find(db)?, destination.observer()])
}

/// The facts that one replaced, and those that they did.
pub fn predecessors(db: &Connection, id: i64) -> Sql<Vec<Fact>> {
    let rest = "id <> ?1 AND id IN (WITH RECURSIVE line (id) AS
        (SELECT ?1 UNION SELECT facts.id FROM facts JOIN line ON replaced_by = line.id) SELECT id FROM line)";
    select(db, rest, [id])
}

/// Every standing fact that came from Honcho alone.
pub fn seen(db: &Connection) -> Sql<Vec<Fact>> {
    select(db, "state = 'seen' AND replaced_by IS NULL", [])
}

/// Every standing fact that was saved here.
pub fn saved(db: &Connection) -> Sql<Vec<Fact>> {
    select(db, "state <> 'seen' AND replaced_by IS NULL", [])
}

/// A fact, and its like in the other observation mode and under other addresses of the same workspace.
pub fn copies_of(db: &Connection, id: i64) -> Sql<Vec<Fact>> {
    let rest =
        "id IN (SELECT copy.id FROM facts AS one JOIN destinations AS here ON here.id = one.destination
        JOIN destinations AS there ON (there.workspace, there.user_peer) = (here.workspace, here.user_peer)
        JOIN facts AS copy ON (copy.destination, copy.folded, copy.scope) = (there.id, one.folded, one.scope)
        WHERE one.id = ?1 AND (one.scope = 'user' OR copy.project = one.project))";
    select(db, rest, [id])
}

/// How many standing facts the destination's collection holds here.
pub fn count(db: &Connection, destination: &Destination) -> Sql<usize> {
    let sql = "SELECT count(*) FROM facts WHERE destination = ?1 AND observer = ?2 AND replaced_by IS NULL";
    Ok(db.value::<u32>(sql, params![destination.find(db)?, destination.observer()])?.unwrap_or(0) as usize)
}

pub fn queued(db: &Connection, destination: i64) -> Sql<Vec<Fact>> {
    select(db, &format!("destination = ?1 AND state = 'queued' AND {MAY_LEAVE} ORDER BY id"), [destination])
}

pub fn sent_at(db: &Connection, id: i64) -> Sql<Option<i64>> {
    Ok(db.value("SELECT sent_at FROM facts WHERE id = ?1", [id])?.flatten())
}

/// Some standing facts in `state` that Honcho is known to have had, chosen at random.
pub fn sample(db: &Connection, destination: i64, state: State, limit: u32) -> Sql<Vec<Fact>> {
    let rest = "id IN (SELECT id FROM facts WHERE destination = ?1 AND state = ?2 ORDER BY random() LIMIT ?3)
        AND replaced_by IS NULL AND id IN (SELECT fact FROM fact_copies WHERE fact = facts.id) ORDER BY random()";
    select(db, rest, params![destination, state, limit])
}

pub fn in_honcho(db: &Connection, destination: i64) -> Sql<Vec<Fact>> {
    select(
        db,
        &format!("destination = ?1 AND state = 'delivered' AND {MAY_LEAVE} ORDER BY id"),
        [destination],
    )
}

/// Replaced facts that Honcho may still hold, each with the time from which it can be deleted.
pub(super) fn to_delete(db: &Connection, destination: i64) -> Sql<Vec<(Fact, i64)>> {
    let sql = "SELECT id, delete_at FROM facts WHERE destination = ?1 AND delete_at IS NOT NULL";
    let due: Vec<(i64, i64)> = db.all(sql, [destination], |row| row.try_into())?;
    due.into_iter()
        .filter_map(|(id, time)| get(db, id).map(|fact| fact.zip(Some(time))).transpose())
        .collect()
}

pub fn delete(db: &Connection, id: i64) -> Sql<()> {
    db.run("DELETE FROM facts WHERE id = ?1", [id])?;
    db.run("DELETE FROM fact_copies WHERE fact = ?1", [id]).map(drop)
}
