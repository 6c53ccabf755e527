//! Emptying the local store.

use super::Result;
use crate::store::Store;
use crate::store::purge::{self, Contents};

/// Deletes the text that `contents` counted, in place, so that a running OpenCode carries on.
/// What keeps forgotten facts, private turns and delivered messages out of a later import stays.
pub async fn purge(store: &Store, contents: Contents) -> Result<()> {
    let mut after = 0;
    while let Some(last) = store.write(move |db| contents.purge_messages(db, after)).await? {
        after = last;
    }
    while store.write(move |db| contents.purge_conclusions(db)).await? {}
    store.write(purge::purge_copies).await?;
    store.shrink().await?;
    Ok(store.erase_deleted().await?)
}
