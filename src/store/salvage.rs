//! Reads out of a corrupt store what no import can bring back: the user's privacy choices, and which
//! project has which session id.

use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::{Cached, Sql};

/// Each group's later tables refer to its first.
const GROUPS: [&[&str]; 5] = [
    &["private_chats"],
    &["skipped"],
    &["forgotten_messages"],
    &["destinations", "forgotten"],
    &["projects", "project_aliases", "session_claims"],
];

/// Tables and columns, with their names in format 1.
const EARLIER_NAMES: [(&str, &str); 2] = [("destinations", "walls"), ("destination", "wall")];

/// Returns whether all of it could be read.
pub fn copy(corrupt: &Path, fresh: &Connection) -> bool {
    let Ok(old) = Connection::open_with_flags(corrupt, OpenFlags::SQLITE_OPEN_READ_ONLY) else {
        return false;
    };
    let fails = |group: &&&[&str]| group.iter().try_for_each(|table| copy_table(&old, fresh, table)).is_err();
    GROUPS.iter().filter(fails).count() == 0
}

fn copy_table(old: &Connection, fresh: &Connection, table: &str) -> Sql<()> {
    let earlier = EARLIER_NAMES.iter().find(|(now, _)| *now == table).map_or(table, |(_, earlier)| earlier);
    let exists = old.value::<i64>("SELECT 1 FROM sqlite_schema WHERE name = ?1", [table])?.is_some();
    let mut select = old.prepare(&format!("SELECT * FROM {}", if exists { table } else { earlier }))?;
    let mut columns: Vec<_> = select.column_names().collect();
    for (now, earlier) in EARLIER_NAMES {
        columns.iter_mut().filter(|name| **name == earlier).for_each(|name| *name = now);
    }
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
}
