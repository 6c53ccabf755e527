//! Bringing here what is kept for other destinations.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{Memory, MemoryError, Result};
use crate::context::consent::{self, Use};
use crate::sender;
use crate::store::Store;
use crate::store::reroute::{self, Extent, Held, Rows};

const LOCK_RETRY: Duration = Duration::from_millis(50);

impl Memory {
    pub async fn held(&self, extent: Extent) -> Result<Vec<Held>> {
        let destination = self.context.destination.clone();
        Ok(self.context.store().read(move |db| reroute::held(db, destination.find(db)?, extent)).await?)
    }

    /// Moves memory to this destination from the others, or from `only`, and returns how much that was.
    /// Excluded projects stay held, and so does what another process is still sending at `deadline`.
    pub async fn reroute(&self, extent: Extent, only: Option<i64>, deadline: Instant) -> Result<usize> {
        let (context, store) = (&*self.context, self.context.store());
        if context.honcho.is_none() && matches!(extent, Extent::Unsent) {
            return Err(MemoryError::LocalOnly);
        }
        consent::anywhere(&context.settings, Use::Save)?;
        let mut moved = 0;
        // Entering a destination adopts some memory, which must not then be moved onto itself.
        let here = context.destination.clone();
        store.write_patiently(move |db| here.find_or_create(db)).await?;
        let others = self.held(extent).await?.into_iter().map(|held| held.destination);
        for destination in others.filter(|other| only.is_none_or(|only| only == *other)) {
            let Some(_locks) = pause_senders(store, destination, deadline).await? else { continue };
            for origin in store.read(move |db| reroute::origins(db, destination, extent)).await? {
                let project = match origin.directory.as_str() {
                    "" => context.project.clone(),
                    directory => {
                        context.project.locate_other(Path::new(directory), Path::new(&origin.worktree))
                    }
                };
                if consent::in_project(&context.settings, &project, Use::Save).is_err() {
                    continue;
                }
                let target = match &origin.rows {
                    Rows::Messages { chat, branch } => {
                        context.target_in(&project, Some(chat), branch.clone())
                    }
                    Rows::Conclusions => context.target_in(&project, None, project.branch()),
                };
                loop {
                    let (origin, target) = (origin.clone(), target.clone());
                    match store
                        .write_patiently(move |db| reroute::reroute(db, destination, &origin, &target))
                        .await?
                    {
                        0 => break,
                        count => moved += count,
                    }
                }
            }
        }
        Ok(moved)
    }
}

/// A process that still has the old settings must not send a row while it moves.
async fn pause_senders(store: &Store, destination: i64, deadline: Instant) -> Result<Option<Vec<File>>> {
    let mut locks = Vec::new();
    for lane in sender::LANES {
        loop {
            match sender::try_lock(store, lane, destination)? {
                Some(lock) => break locks.push(lock),
                None if Instant::now() >= deadline => return Ok(None),
                None => sleep(LOCK_RETRY).await,
            }
        }
    }
    Ok(Some(locks))
}
