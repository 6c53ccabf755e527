//! Makes stored text searchable. The index is derived, and can always be rebuilt.

use std::fmt::Write;

use rusqlite::{Connection, Result};

use crate::store::facts;
use crate::store::messages::{self, Kind};
use crate::store::terms::{self, Index};
use crate::text::terms::occurrences;

/// More than any one transaction stores, and few enough that none waits long behind it.
const BATCH: u32 = 500;

/// Indexes the newest rows that await it, and says whether there were any. A transaction that adds or
/// changes text ends with this.
pub fn update(db: &Connection) -> Result<bool> {
    let (messages, facts) = (
        terms::take_unindexed(db, Index::Messages, BATCH)?,
        terms::take_unindexed(db, Index::Conclusions, BATCH)?,
    );
    for id in &messages {
        let Some(message) = messages::get(db, *id)? else { continue };
        // Tool notes can be searched for, but are not worth recalling unasked.
        let partition = if message.kind == Kind::Tool { -message.project } else { message.project };
        terms::add(db, Index::Messages, *id, &terms_of(&message.content, partition))?;
    }
    for id in &facts {
        let Some(fact) = facts::get(db, *id)? else { continue };
        terms::add(db, Index::Conclusions, *id, &terms_of(&fact.content, 0))?;
    }
    Ok(messages.len() + facts.len() > 0)
}

fn terms_of(text: &str, partition: i64) -> String {
    occurrences(text).iter().fold(String::new(), |mut terms, found| {
        let _ = write!(terms, "{} ", found.term.in_partition(partition));
        terms
    })
}
