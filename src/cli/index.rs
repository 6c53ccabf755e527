//! `index`.

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Exit, Failure, Invocation, Result};
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};
use crate::embed::{self, EmbedError, download};
use crate::index::{self, vectors};
use crate::memory::MemoryError;
use crate::text::count;

impl From<EmbedError> for Failure {
    fn from(error: EmbedError) -> Self {
        Self::new(Exit::Failed, format!("{error}; until that is mended, recall goes by words alone"))
    }
}

/// It draws only on a terminal.
fn bar(template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_finish(indicatif::ProgressFinish::AndClear)
}

pub async fn fetch_model(context: &ProjectContext) -> Result<bool> {
    let bar = bar("{bar:20} Downloading the embedding model: {bytes} of {total_bytes}");
    bar.set_length(download::SIZE as u64);
    Ok(context.download_model(|bytes| bar.set_position(bytes as u64)).await?)
}

pub async fn run(invocation: &Invocation) -> Result {
    let context = &*invocation.memory()?.context;
    consent::anywhere(&context.settings, Use::Recall).map_err(MemoryError::from)?;
    let store = context.store();
    index::catch_up(store).await?;
    let Some(folder) = context.model_folder() else {
        let text = "The index of words is up to date. embeddingModel is off, so nothing is embedded.";
        invocation.out.done(&json!({ "ok": true, "model": null }), text)?;
        return Ok(Exit::Done);
    };
    let downloaded = fetch_model(context).await?;
    let model = embed::load(&folder).await?;

    let (id, bar) = (model.id(), bar("{bar:20} Embedding: {human_pos} of {human_len} passages, {eta} left"));
    let progress = || store.read(move |db| vectors::progress(db, id));
    let before = progress().await?;
    bar.set_position(before.done.into());
    bar.reset_eta();
    let draw = || async {
        if let Ok(now) = progress().await {
            bar.set_length(now.total.into());
            bar.set_position(now.done.into());
        }
    };
    vectors::embed_all(store, &model, draw).await?;
    bar.finish_and_clear();
    let after = progress().await?;
    let embedded = after.done.saturating_sub(before.done);
    let value = json!({ "ok": true, "model": folder, "downloaded": downloaded, "embedded": embedded, "passages": after.total });
    let text = format!(
        "The index is up to date: {}, {embedded} of them embedded now.",
        count(after.total as usize, "passage")
    );
    invocation.out.done(&value, &text)?;
    Ok(Exit::Done)
}
