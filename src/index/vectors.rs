//! Embeds the passages that have no vector yet: new ones first, then the rest from the newest back.

use std::fs::TryLockError;
use std::sync::Arc;
use std::time::Duration;

use rusqlite::Connection;

use super::signs;
use crate::embed::{Model, Vector};
use crate::private_files;
use crate::store::passages::{self, Holds, Partition};
use crate::store::{Store, StoreError, facts, messages, vectors};

/// How often to look whether another process has finished.
const PATIENCE: Duration = Duration::from_millis(500);

/// In passages. Those that are out of the model's reach count as done once it has seen them.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct Progress {
    pub done: u32,
    pub total: u32,
}

/// Tool notes are commands and paths, which are looked for by their words.
fn partitions(db: &Connection) -> rusqlite::Result<Vec<Partition>> {
    let mut all = passages::partitions(db, None, None)?;
    all.retain(|partition| partition.holds != Holds::Tools);
    Ok(all)
}

/// `model` is a model's id.
pub fn progress(db: &Connection, model: i64) -> rusqlite::Result<Progress> {
    let mut progress = Progress::default();
    for partition in partitions(db)? {
        progress.total += partition.size;
        progress.done += partition.size.saturating_sub(vectors::count_awaited(db, model, &partition)?);
    }
    Ok(progress)
}

/// A few passages of one partition, by id, with their text.
fn next_batch(db: &Connection, model: i64) -> rusqlite::Result<Vec<(i64, String)>> {
    let with_text = |id| {
        let Some(passage) = passages::get(db, id)? else { return Ok((id, String::new())) };
        let content = if passage.chat.is_some() {
            messages::get(db, passage.source)?.map(|message| message.content)
        } else {
            facts::get(db, passage.source)?.map(|fact| fact.content)
        };
        Ok((id, content.unwrap_or_default().get(passage.span).unwrap_or_default().to_owned()))
    };
    let partitions = partitions(db)?;
    for (old, partition) in
        [false, true].into_iter().flat_map(|old| partitions.iter().map(move |one| (old, one)))
    {
        let ids = vectors::awaited(db, model, partition, old)?;
        if !ids.is_empty() {
            return ids.into_iter().map(with_text).collect();
        }
    }
    Ok(Vec::new())
}

fn save(db: &Connection, model: i64, embedded: &[(i64, Option<Vector>)]) -> rusqlite::Result<()> {
    for (passage, vector) in embedded {
        vector.iter().try_for_each(|vector| vectors::add(db, model, *passage, &vector.to_bytes()))?;
        vectors::mark_done(db, model, *passage)?;
    }
    signs::repack(db, model)
}

/// Ends when nothing is left, whichever process did the work, and may be dropped at any point.
/// `advanced` is awaited after each step.
pub async fn embed_all<F>(
    store: &Store,
    model: &Arc<Model>,
    mut advanced: impl FnMut() -> F,
) -> Result<(), StoreError>
where
    F: Future<Output = ()>,
{
    let (id, path) = (model.id(), store.path().with_file_name("embedding.lock"));
    let unusable =
        |error: std::io::Error| StoreError::Unusable { path: path.clone(), cause: error.to_string() };
    let mut lock = None;
    loop {
        let batch = store.read(move |db| next_batch(db, id)).await?;
        if batch.is_empty() {
            break;
        }
        if lock.is_none() {
            let file = private_files::open(&path).map_err(unusable)?;
            match file.try_lock() {
                Ok(()) => lock = Some(file),
                Err(TryLockError::Error(error)) => return Err(unusable(error)),
                Err(TryLockError::WouldBlock) => {
                    tokio::time::sleep(PATIENCE).await;
                    advanced().await;
                    continue;
                }
            }
        }
        let model = model.clone();
        // A text that the model fails on goes by its words, like one that is out of reach.
        let embed =
            move |(passage, text): (i64, String)| (passage, model.embed_passage(&text).ok().flatten());
        let embedding = tokio::task::spawn_blocking(|| batch.into_iter().map(embed).collect::<Vec<_>>());
        let embedded = embedding.await.map_err(|_| StoreError::Fault("embedding panicked".into()))?;
        store.write(move |db| save(db, id, &embedded)).await?;
        advanced().await;
    }
    // Deleting passages leaves their blocks out of date too.
    while !store.read(move |db| vectors::stale_blocks(db, id)).await?.is_empty() {
        store.write(move |db| signs::repack(db, id)).await?;
    }
    Ok(())
}
