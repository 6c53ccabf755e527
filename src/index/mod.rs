//! Makes stored text searchable: by its terms before any search, and by its vectors a moment later.
//! The index is derived, and can always be rebuilt.

mod background;
mod passages;
pub mod signs;
pub mod vectors;

use std::time::Duration;

use rusqlite::{Connection, Result};

pub use self::background::Indexer;
use crate::store::messages::{self, Kind};
use crate::store::passages::{Holds, Source};
use crate::store::unindexed::{self, End, Queue};
use crate::store::{Store, StoreError, facts};

/// More than any one transaction stores.
const NEW_ROWS: usize = 500;
/// Few enough that no hook waits long behind them.
const OLD_ROWS: usize = 100;
const BRIEFLY: Duration = Duration::from_millis(500);

/// Indexes the newest rows that await it, and says whether there were any. A transaction that adds or
/// changes text ends with this, unless it is a reply's or a tool note's.
pub fn update(db: &Connection) -> Result<bool> {
    index_some(db, End::Newest, NEW_ROWS)
}

/// Indexes replies, tool notes, and all that a migration or a move has left, a little at a time.
/// It may be dropped at any point.
pub async fn catch_up(store: &Store) -> std::result::Result<(), StoreError> {
    if store.read(unindexed::exist).await? {
        while store.write(|db| index_some(db, End::Oldest, OLD_ROWS)).await? {}
    }
    Ok(())
}

/// For a read that someone waits for, and that reports a failing store itself. The rest follows in the background.
pub async fn catch_up_briefly(store: &Store) {
    let _ = tokio::time::timeout(BRIEFLY, catch_up(store)).await;
}

fn index_some(db: &Connection, end: End, most: usize) -> Result<bool> {
    let (messages, facts) =
        (unindexed::take(db, Queue::Messages, end, most)?, unindexed::take(db, Queue::Facts, end, most)?);
    for &id in &messages {
        let Some(message) = messages::get(db, id)? else { continue };
        let source = Source {
            id,
            destination: message.destination,
            holds: if message.kind == Kind::Tool { Holds::Tools } else { Holds::Chats },
            project: message.project,
            chat: Some(&message.chat),
            said_at: message.created_at,
            is_prompt: message.kind == Kind::Prompt,
        };
        passages::add(db, &source, &message.content)?;
    }
    for &id in &facts {
        let Some(fact) = facts::get(db, id)?.filter(|fact| fact.replaced_by.is_none()) else { continue };
        let source = Source {
            id,
            destination: fact.destination,
            holds: Holds::Facts,
            project: 0,
            chat: None,
            said_at: fact.created_at,
            is_prompt: false,
        };
        passages::add(db, &source, &fact.content)?;
    }
    Ok(messages.len() + facts.len() > 0)
}
