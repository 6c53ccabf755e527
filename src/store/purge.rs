//! Counting what the store holds, and emptying it.

use rusqlite::Connection;
use serde::Serialize;

use super::{Cached, Sql};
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

const UNSENT: &str = "state IN ('local', 'queued', 'set_aside')";

pub fn contents(db: &Connection) -> Sql<Contents> {
    let count = |sql: &str| Ok::<u32, rusqlite::Error>(db.value(sql, [])?.unwrap_or(0));
    let last = |table: &str| db.value(&format!("SELECT ifnull(max(id), 0) FROM {table}"), []);
    // Each of the two kinds has an index, so no delivered message is read.
    let [delivered, undelivered] = ["=", "<>"].map(|is| {
        format!("SELECT count(*) FROM messages WHERE state {is} 'delivered' AND content IS NOT NULL")
    });
    let messages = count(&delivered)? + count(&undelivered)?;
    let unsent_messages = count(&format!("{undelivered} AND {UNSENT}"))?;
    let conclusions = count("SELECT count(*) FROM facts WHERE content <> ''")?;
    let unsent_conclusions = count(&format!("SELECT count(*) FROM facts WHERE content <> '' AND {UNSENT}"))?;
    let (last_message, last_conclusion) = (last("messages")?.unwrap_or(0), last("facts")?.unwrap_or(0));
    let unsent = unsent_messages + unsent_conclusions;
    Ok(Contents { messages, conclusions, unsent, last_message, last_conclusion })
}

/// What the triggers on `messages` keep up. They do not fire in a purge, which empties these itself.
const DERIVED: [&str; 6] =
    ["unindexed_messages", "undelivered_counts", "passages", "rules", "vectors", "sign_blocks"];

/// The columns that a message without text needs.
const KEY_COLUMNS: &str = "id, destination, key, chat, project, session, agent_peer, kind, created_at, \
                           attempted_at, settles_at, delivered_at, remote_id";

impl Contents {
    /// Deletes what was counted. The key of a message that reached Honcho, or may yet, stays so that
    /// import does not send it twice, and so do Honcho's ids for a replaced fact that is still to be deleted.
    /// The text is left in free pages, for the caller to shrink away.
    ///
    /// Emptying a table and writing the keys back is many times quicker than changing each row.
    pub fn purge(&self, db: &Connection) -> Sql<()> {
        let (last, now) = (self.last_message, clock::steady());
        db.execute_batch(&format!(
            "CREATE TEMP TABLE later AS SELECT * FROM messages WHERE id > {last};
             CREATE TEMP TABLE keys AS SELECT {KEY_COLUMNS}, iif(state = 'delivered', state, 'dropped') AS state
               FROM messages WHERE id <= {last} AND (content IS NULL OR state = 'delivered'
                 OR attempted_at IS NOT NULL AND coalesce(settles_at > {now}, 1));"
        ))?;
        for table in DERIVED {
            rewrite(db, table, "")?;
        }
        db.execute_batch(
            "INSERT INTO passage_terms (passage_terms) VALUES ('delete-all'); UPDATE partitions SET size = 0;",
        )?;
        let keys =
            format!("INSERT INTO messages ({KEY_COLUMNS}, state, metadata) SELECT *, '{{}}' FROM keys");
        rewrite(db, "messages", &keys)?;
        db.execute_batch(&format!(
            "INSERT INTO undelivered_counts SELECT destination, state, count(*) FROM messages
               WHERE state <> 'delivered' GROUP BY state, destination;
             INSERT INTO messages SELECT * FROM later;
             DROP TABLE keys; DROP TABLE later;
             DELETE FROM injected; DELETE FROM snapshots; DELETE FROM profile_facts; DELETE FROM failures;
             DELETE FROM turn_saves WHERE fact <= {0}; DELETE FROM facts WHERE id <= {0} AND delete_at IS NULL;
             DELETE FROM fact_copies WHERE fact NOT IN (SELECT id FROM facts);
             UPDATE facts SET content = '', folded = ' ' || id, files = '[]', hidden_by = 'erased' WHERE id <= {0};
             UPDATE screen_revision SET revision = random();
             INSERT OR IGNORE INTO unindexed_facts SELECT id FROM facts;",
            self.last_conclusion
        ))
    }
}

/// Empties `table` and runs `fill`, with no trigger firing and no index kept up row by row.
fn rewrite(db: &Connection, table: &str, fill: &str) -> Sql<()> {
    let sql = "SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = ?1 AND type <> 'table' AND sql IS NOT NULL";
    let parts: Vec<(String, String, String)> = db.all(sql, [table], |row| row.try_into())?;
    for (kind, name, _) in &parts {
        db.execute_batch(&format!("DROP {kind} {name}"))?;
    }
    db.execute_batch(&format!("DELETE FROM {table}; {fill}"))?;
    parts.iter().try_for_each(|(.., definition)| db.execute_batch(definition))
}
