//! Looking after the local store: what is held for other destinations, and emptying it.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{Memory, MemoryError, Result};
use crate::identity::Project;
use crate::scope::consent::{self, Use};
use crate::sender;
use crate::store::Store;
use crate::store::upkeep::{self, Contents, Held, Rows};

const LOCK_RETRY: Duration = Duration::from_millis(50);

impl Memory {
    pub async fn held(&self) -> Result<Vec<Held>> {
        let wall = self.scope.wall.clone();
        Ok(self.scope.store().read(move |db| upkeep::held(db, wall.find(db)?)).await?)
    }

    /// Moves what is unsent from other destinations to this one, and returns how much that was.
    /// Excluded projects stay held, and so does what another process is still sending at `deadline`.
    pub async fn reroute_held(&self, deadline: Instant) -> Result<usize> {
        let (scope, store) = (&*self.scope, self.scope.store());
        scope.honcho.as_ref().ok_or(MemoryError::LocalOnly)?;
        consent::anywhere(&scope.settings, Use::Save)?;
        let mut moved = 0;
        for Held { wall, .. } in self.held().await? {
            let Some(_locks) = pause_senders(store, wall, deadline).await? else { continue };
            for origin in store.read(move |db| upkeep::origins(db, wall)).await? {
                let project = match origin.directory.as_str() {
                    "" => scope.project.clone(),
                    directory => Project::locate(Path::new(directory), Path::new(&origin.worktree)),
                };
                if consent::in_project(&scope.settings, &project, Use::Save).is_err() {
                    continue;
                }
                let address = match &origin.rows {
                    Rows::Messages { chat, branch } => scope.address_in(&project, Some(chat), branch.clone()),
                    Rows::Conclusions => scope.address_in(&project, None, project.branch()),
                };
                loop {
                    let (origin, address) = (origin.clone(), address.clone());
                    match store.write(move |db| upkeep::reroute(db, wall, &origin, &address)).await? {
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
async fn pause_senders(store: &Store, wall: i64, deadline: Instant) -> Result<Option<Vec<File>>> {
    let mut locks = Vec::new();
    for lane in sender::LANES {
        loop {
            match sender::try_lock(store, lane, wall)? {
                Some(lock) => break locks.push(lock),
                None if Instant::now() >= deadline => return Ok(None),
                None => sleep(LOCK_RETRY).await,
            }
        }
    }
    Ok(Some(locks))
}

/// Deletes the text that `contents` counted, in place, so that a running OpenCode carries on.
/// What keeps forgotten facts, private turns and delivered messages out of a later import stays.
pub async fn purge(store: &Store, contents: Contents) -> Result<()> {
    let mut after = 0;
    while let Some(last) = store.write(move |db| contents.purge_messages(db, after)).await? {
        after = last;
    }
    while store.write(move |db| contents.purge_conclusions(db)).await? {}
    store.write(upkeep::purge_copies).await?;
    store.shrink().await?;
    Ok(store.erase_deleted().await?)
}
