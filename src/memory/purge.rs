//! Emptying the local store.

use super::Result;
use crate::store::Store;
use crate::store::purge::Contents;
use crate::{forget, index};

/// Deletes the text that `contents` counted, in place, so that a running OpenCode carries on.
/// What keeps forgotten facts, private turns and delivered messages out of a later import stays.
pub async fn purge(store: &Store, contents: Contents) -> Result<()> {
    store
        .write_and_shrink(move |db| {
            forget::purge::keep_hashes(db)?;
            contents.purge(db)?;
            index::update(db).map(drop)
        })
        .await?;
    Ok(store.erase_deleted().await?)
}
