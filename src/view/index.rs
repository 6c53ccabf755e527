//! How far the index is, and the offer of the embedding model.

use serde::Serialize;

use crate::context::ProjectContext;
use crate::embed::Model;
use crate::index::{self, vectors};
use crate::store::{StoreError, passages, unindexed};
use crate::text::count;

pub const MODEL_OFFER: &str = "With a small embedding model, recall also finds what is worded differently. It runs \
                               on this machine. Download it from Hugging Face (24 MB)?";

/// So few rows are no backlog, and are indexed before they are counted.
const JUST_SAID: u32 = 20;

#[derive(Serialize, Default, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct IndexStatus {
    pub passages: u32,
    /// `None` without a model.
    pub embedded: Option<u32>,
    /// Messages and facts that cannot be searched yet.
    pub unindexed: u32,
}

impl IndexStatus {
    /// It does not load the model.
    pub async fn read(context: &ProjectContext) -> Result<Self, StoreError> {
        let store = context.store();
        if (1..=JUST_SAID).contains(&store.read(unindexed::count).await?) {
            index::catch_up_briefly(store).await;
        }
        let model = context.model_folder().and_then(|folder| Model::id_in(&folder));
        let read = store.read(move |db| {
            let progress = model.map(|model| vectors::progress(db, model)).transpose()?;
            let all = passages::partitions(db, None, None)?.iter().map(|partition| partition.size).sum();
            Ok(Self {
                passages: progress.map_or(all, |progress| progress.total),
                embedded: progress.map(|progress| progress.done),
                unindexed: unindexed::count(db)?,
            })
        });
        read.await
    }

    pub fn text(&self) -> String {
        let meaning = self.embedded.map_or("by words alone".into(), |done| format!("{done} embedded"));
        let waiting =
            if self.unindexed > 0 { format!(" · {} to index", self.unindexed) } else { String::new() };
        format!("{} · {meaning}{waiting}", count(self.passages as usize, "passage"))
    }
}
