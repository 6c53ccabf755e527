//! Counting what the store holds, and emptying it.

use rusqlite::{Connection, params};
use serde::Serialize;

use super::{BATCH, Cached, Sql, facts, messages};
use crate::clock;

/// What the store holds, for every destination.
#[derive(Default, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub messages: u32,
    pub conclusions: u32,
    /// Of both kinds, those that Honcho does not have.
    pub unsent: u32,
    #[serde(skip)]
    last_message: i64,
    #[serde(skip)]
    last_conclusion: i64,
}

pub fn contents(db: &Connection) -> Sql<Contents> {
    let count = |rows: &str| -> Sql<(u32, u32, i64)> {
        let unsent = "count(*) FILTER (WHERE state IN ('local', 'queued', 'set_aside'))";
        db.query_row(&format!("SELECT count(*), {unsent}, coalesce(max(id), 0) FROM {rows}"), [], |row| {
            row.try_into()
        })
    };
    let (messages, unsent_messages, last_message) = count("messages WHERE content IS NOT NULL")?;
    let (conclusions, unsent_conclusions, last_conclusion) = count("facts")?;
    let unsent = unsent_messages + unsent_conclusions;
    Ok(Contents { messages, conclusions, unsent, last_message, last_conclusion })
}

impl Contents {
    /// Erases some of the counted messages past the id `after`, and returns the last one's id.
    /// The key of one that reached Honcho, or may yet, stays so that import does not send it twice.
    pub fn purge_messages(&self, db: &Connection, after: i64) -> Sql<Option<i64>> {
        let sql =
            "SELECT id, state = 'delivered' OR attempted_at IS NOT NULL AND coalesce(settles_at > ?3, 1)
                   FROM messages WHERE id > ?1 AND id <= ?2 AND content IS NOT NULL ORDER BY id LIMIT ?4";
        let rows: Vec<(i64, bool)> =
            db.all(sql, params![after, self.last_message, clock::steady(), BATCH], |row| row.try_into())?;
        for &(id, keeps_key) in &rows {
            if keeps_key { messages::erase(db, id) } else { messages::delete(db, id) }?;
        }
        Ok(rows.last().map(|(id, _)| *id))
    }

    /// Deletes some of the counted conclusions, and says whether there were any.
    pub fn purge_conclusions(&self, db: &Connection) -> Sql<bool> {
        let sql = "SELECT id FROM facts WHERE id <= ?1 LIMIT ?2";
        let ids = db.all(sql, params![self.last_conclusion, BATCH], |row| row.get(0))?;
        ids.iter().try_for_each(|id| facts::delete(db, *id))?;
        Ok(!ids.is_empty())
    }
}

/// Deletes what quotes or indexes messages and conclusions.
pub fn purge_copies(db: &Connection) -> Sql<()> {
    db.execute_batch(
        "DELETE FROM injected; DELETE FROM snapshots; DELETE FROM profile_facts; DELETE FROM failures;
         INSERT INTO passage_terms (passage_terms) VALUES ('optimize');",
    )
}
