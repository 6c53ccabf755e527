//! Applies here what an export says must stay private or forgotten.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, Result};

use crate::clock;
use crate::context::ProjectContext;
use crate::forget;
use crate::memory::archive::Withheld;
use crate::store::local_id::LocalId;
use crate::store::{StoreError, chats, facts, forgotten, injected, messages, transfer};
use crate::text::fold::digest;

pub fn record(db: &Connection, destination: i64, withheld: &Withheld) -> Result<()> {
    withheld.private_chats.iter().try_for_each(|chat| chats::set_private(db, chat, true))?;
    for id in &withheld.messages {
        let stored =
            transfer::first_piece(db, destination, id)?.map(|row| messages::get(db, row)).transpose()?;
        match stored.flatten() {
            Some(message) => forget::write::message(db, &message)?,
            None => chats::skip(db, id)?,
        }
    }
    let known: HashSet<_> = forgotten::message_ids(db)?.into_iter().collect();
    for copy in withheld.copies.iter().filter(|copy| !known.contains(*copy)) {
        forgotten::hide_message(db, copy)?;
        for row in transfer::remove_copy(db, copy)? {
            injected::withdraw(db, &LocalId::Message(row).to_string())?;
        }
    }
    withheld.facts.iter().try_for_each(|fact| {
        forgotten::add_digest(db, &fact.sha256, clock::parse(&fact.forgotten_at).unwrap_or_else(clock::now))
    })
}

/// Forgets the facts that came here before they were forgotten there.
pub async fn forget_facts(context: &ProjectContext) -> std::result::Result<(), StoreError> {
    let read = context.store().read(|db| {
        let digests: HashMap<_, _> = forgotten::digests(db)?.into_iter().collect();
        let mut all = [facts::saved(db)?, facts::seen(db)?].concat();
        all.retain(|fact| digests.get(&digest(&fact.content)).is_some_and(|until| fact.created_at <= *until));
        Ok(all)
    });
    for fact in read.await? {
        forget::write::fact(context.store(), fact, None, clock::millis(context.services.timings.settle))
            .await?;
    }
    Ok(())
}
