//! Reads what it can out of a corrupt store: the user's privacy choices, their facts and messages, and
//! which project has which session id. The index and what chats were given are built again.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::{Cached, Sql};

/// Without all of these, something private or forgotten may come back.
const PRIVACY: [&str; 10] = [
    "private_chats",
    "skipped",
    "forgotten_messages",
    "forgotten_digests",
    "hashed_gists",
    "marks",
    "secret_shapes",
    "destinations",
    "forgotten",
    "settled_forks",
];
const MEMORY: [&str; 12] = [
    "local_homes",
    "projects",
    "project_aliases",
    "session_claims",
    "foreign_projects",
    "chats",
    "facts",
    "fact_copies",
    "turn_saves",
    "messages",
    "failures",
    "profile_facts",
];
/// Format 1 left forgotten text in these, and screened it as it was read.
const UNSCREENED: [&str; 2] = ["messages", "profile_facts"];

/// Tables and columns, with their names in format 1.
const EARLIER_NAMES: [(&str, &str); 5] = [
    ("destinations", "walls"),
    ("destination", "wall"),
    ("facts", "conclusions"),
    ("fact_copies", "conclusion_copies"),
    ("fact", "conclusion"),
];

/// A new row may get a lost row's id, so whatever refers to a lost row goes too. What was forgotten
/// stays withheld, everywhere.
const DROP_ORPHANS: &str = "
    UPDATE OR IGNORE forgotten SET destination = 0, delete_at = NULL WHERE destination NOT IN (SELECT id FROM destinations);
    UPDATE OR IGNORE forgotten SET project = 0 WHERE project NOT IN (SELECT id FROM projects);
    DELETE FROM marks WHERE destination NOT IN (SELECT id FROM destinations);
    UPDATE hashed_gists SET project = 0 WHERE project NOT IN (SELECT id FROM projects);
    DELETE FROM local_homes WHERE destination NOT IN (SELECT id FROM destinations);
    DELETE FROM profile_facts WHERE destination NOT IN (SELECT id FROM destinations);
    DELETE FROM project_aliases WHERE project NOT IN (SELECT id FROM projects);
    DELETE FROM session_claims WHERE project NOT IN (SELECT id FROM projects);
    DELETE FROM foreign_projects WHERE project NOT IN (SELECT id FROM projects);
    DELETE FROM messages WHERE destination NOT IN (SELECT id FROM destinations)
      OR project NOT IN (SELECT id FROM projects) OR chat NOT IN (SELECT id FROM chats);
    UPDATE facts SET project = NULL WHERE scope = 'user' AND project NOT IN (SELECT id FROM projects);
    DELETE FROM facts WHERE destination NOT IN (SELECT id FROM destinations)
      OR scope = 'project' AND project NOT IN (SELECT id FROM projects);
    DELETE FROM fact_copies WHERE fact NOT IN (SELECT id FROM facts);
    DELETE FROM turn_saves WHERE fact NOT IN (SELECT id FROM facts);
    UPDATE destinations SET sessions_listed = 0 WHERE sessions_listed IS NOT NULL;";

/// When it is not known which chats were private, nothing that waited is sent unasked.
const HOLD_QUEUE: &str = "UPDATE messages SET state = 'local' WHERE state = 'queued';
    UPDATE facts SET state = 'local' WHERE state = 'queued';";

/// Returns whether all of the privacy choices could be read.
pub fn copy(corrupt: &Path, fresh: &Connection) -> bool {
    let salvage = || {
        let old = Connection::open_with_flags(corrupt, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        let tables: Vec<String> = old.all("SELECT name FROM sqlite_schema", [], |row| row.get(0))?;
        let is_format_1 = tables.iter().any(|table| table == "walls");
        let fresh = fresh.unchecked_transaction()?;
        let is_whole = |table: &str| {
            let found = tables.iter().find(|name| current_name(name) == table);
            found.map_or(is_format_1, |name| copy_table(&old, name, &fresh, table).unwrap_or(false))
        };
        let is_private_whole = PRIVACY.into_iter().filter(|table| !is_whole(table)).count() == 0;
        for table in MEMORY.into_iter().filter(|table| !is_format_1 || !UNSCREENED.contains(table)) {
            is_whole(table);
        }
        fresh.execute_batch(DROP_ORPHANS)?;
        fresh.execute_batch(if is_format_1 { "DELETE FROM facts WHERE state = 'seen'" } else { "" })?;
        fresh.execute_batch(if is_private_whole { "" } else { HOLD_QUEUE })?;
        let _ = keep_ids_apart(&old, &fresh);
        fresh.commit().map(|()| is_private_whole)
    };
    salvage().unwrap_or(false)
}

fn current_name(name: &str) -> &str {
    EARLIER_NAMES.into_iter().find(|(_, earlier)| *earlier == name).map_or(name, |(now, _)| now)
}

/// The user holds the ids of lost rows, and some are listed as forgotten.
fn keep_ids_apart(old: &Connection, fresh: &Connection) -> Sql<()> {
    for (name, last) in
        old.all("SELECT name, seq FROM sqlite_sequence", [], |row| <(String, i64)>::try_from(row))?
    {
        let table = current_name(&name);
        fresh.run("DELETE FROM sqlite_sequence WHERE name = ?1", [table])?;
        fresh.run("INSERT INTO sqlite_sequence VALUES (?1, ?2)", (table, last))?;
    }
    Ok(())
}

/// Reads up to the first damaged page, and then back from the end. Says whether it met none.
fn copy_table(old: &Connection, name: &str, fresh: &Connection, table: &str) -> Sql<bool> {
    let copy = |select: &str| -> Sql<()> {
        let mut select = old.prepare(select)?;
        let columns: Vec<_> = select.column_names().map(current_name).collect();
        let (names, count) = (columns.join("\", \""), columns.len());
        let mut insert = fresh.prepare(&format!(
            "INSERT OR IGNORE INTO {table} (\"{names}\") VALUES ({})",
            vec!["?"; count].join(",")
        ))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let values: Sql<Vec<Value>> = (0..count).map(|column| row.get(column)).collect();
            insert.execute(params_from_iter(values?))?;
        }
        Ok(())
    };
    let select = format!("SELECT * FROM {name} NOT INDEXED");
    if copy(&select).is_ok() {
        return Ok(true);
    }
    let key = old.value::<String>("SELECT name FROM pragma_table_info(?1) WHERE pk = 1", [name])?;
    copy(&format!("{select} ORDER BY {} DESC", key.as_deref().unwrap_or("rowid"))).map(|()| false)
}
