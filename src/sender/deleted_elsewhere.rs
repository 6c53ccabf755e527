//! Follows deletions that were made in Honcho, from another machine or tool.
//!
//! A server that was wiped or restored lacks conclusions too, and then this machine has the only copy.
//! So a fact goes only if the server shows that it still has what came before it, and just after.

use super::lane::Trouble;
use crate::context::ProjectContext;
use crate::fact::{Fact, State};
use crate::honcho::wire::{Conclusion, Pair};
use crate::honcho::{Honcho, PAGE};
use crate::identity::Id;
use crate::store::{facts, refill};
use crate::{clock, forget};

/// Facts of each kind that one check asks about.
const SAMPLE: u32 = 100;
/// Saved facts that one check settles. Each takes up to three requests.
const MOST_SETTLED: usize = 5;
/// Within this distance Honcho's deriver takes one conclusion for another.
const DUPLICATE: f64 = 0.05;
/// How long after it was saved format 1 is taken to have sent a fact, which it did not record.
const SENT_WITHIN_MS: i64 = 60_000;

pub async fn check(context: &ProjectContext, honcho: &Honcho) -> Result<(), Trouble> {
    let (saved, seen) =
        (missing(context, honcho, State::Delivered).await?, missing(context, honcho, State::Seen).await?);
    if saved.is_empty() && seen.is_empty() {
        return Ok(());
    }
    let known_since = clock::parse(&honcho.peer_created_at(&context.peers.user).await?).unwrap_or(i64::MAX);
    let drop_seen = move |db: &_| {
        for fact in seen.iter().filter(|fact| known_since <= fact.created_at) {
            if is_unchanged(db, fact)? {
                facts::delete(db, fact.id)?;
            }
        }
        Ok(())
    };
    context.store().write(drop_seen).await?;
    for fact in saved.into_iter().take(MOST_SETTLED) {
        settle(context, honcho, fact, known_since).await?;
    }
    Ok(())
}

fn is_unchanged(db: &rusqlite::Connection, fact: &Fact) -> rusqlite::Result<bool> {
    Ok(facts::get(db, fact.id)?.is_some_and(|now| now.state == fact.state && now.content == fact.content))
}

/// Those of a sample of which Honcho has no copy left. It takes one request.
async fn missing(context: &ProjectContext, honcho: &Honcho, state: State) -> Result<Vec<Fact>, Trouble> {
    let destination = context.destination.clone();
    let read = context.store().read(move |db| {
        let (mut sample, mut ids) = (Vec::new(), Vec::new());
        for fact in facts::sample(db, destination.find(db)?, state, SAMPLE)? {
            let copies = facts::remote_ids(db, fact.id)?;
            if ids.len() + copies.len() <= PAGE {
                ids.extend(copies.clone());
                sample.push((fact, copies));
            }
        }
        Ok((sample, ids))
    });
    let (sample, ids) = read.await?;
    let present = if ids.is_empty() { ids } else { honcho.conclusions_among(&ids).await? };
    let gone = sample.into_iter().filter(|(_, copies)| !copies.iter().any(|id| present.contains(id)));
    Ok(gone.map(|(fact, _)| fact).collect())
}

async fn settle(
    context: &ProjectContext,
    honcho: &Honcho,
    fact: Fact,
    known_since: i64,
) -> Result<(), Trouble> {
    let (store, user, id) = (context.store(), &context.peers.user, fact.id);
    let observer = fact.observer.as_deref().and_then(Id::parse);
    let pair = Pair { observer: observer.as_ref().unwrap_or(user), observed: user };
    let text = context.recheck(fact.remote_text());
    if let Some(copy) = honcho.find_conclusions(pair, &text).await?.into_iter().find(Conclusion::is_lasting) {
        return Ok(store.write(move |db| facts::add_copy(db, id, &copy.id)).await?);
    }
    let recorded = store.read(move |db| facts::sent_at(db, id)).await?;
    // Format 1 named a session, where the deriver puts its own wording in a conclusion's place.
    if recorded.is_none() && !honcho.query_conclusions(pair, &text, 1, DUPLICATE).await?.is_empty() {
        return Ok(store.write(move |db| refill::queue_fact(db, id)).await?);
    }
    if recorded.unwrap_or(fact.created_at + SENT_WITHIN_MS) < known_since {
        return Ok(());
    }
    let (destination, since) = (fact.destination, recorded.unwrap_or(fact.created_at));
    if let Some((session, key)) =
        store.read(move |db| refill::first_sent_since(db, destination, since)).await?
        && honcho.find_messages(&session, &[&key]).await?.is_empty()
    {
        return Ok(());
    }
    let checked = fact.clone();
    if context.is_current() && store.read(move |db| is_unchanged(db, &checked)).await? {
        forget::write::fact(store, fact, None, clock::millis(context.services.timings.settle)).await?;
        context.notices().record("a conclusion that was deleted in Honcho is forgotten here too");
    }
    Ok(())
}
