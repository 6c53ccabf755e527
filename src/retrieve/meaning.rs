//! A query's vector, if the model can give one without holding up the turn.

use std::cell::LazyCell;
use std::sync::mpsc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::query::Query;
use crate::context::ProjectContext;
use crate::embed::{Model, Vector};

/// A process's first prompt finds the model still loading. After this it goes by words.
const MODEL_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Meaning {
    /// The id of the model that made the vector.
    pub model: i64,
    pub vector: Vector,
}

impl Meaning {
    /// `None` without a model, or for a query that is out of its reach.
    pub async fn of(context: &ProjectContext, query: &Query) -> Option<Self> {
        Self::of_text(context, query.ending()).await
    }

    pub async fn of_text(context: &ProjectContext, text: &str) -> Option<Self> {
        let (model, text) = (context.model().await?, text.to_owned());
        tokio::task::spawn_blocking(move || Self::by(&model, &text)).await.ok()?
    }

    /// Sets the model to work on another thread, so that a search can begin by words. The first look at
    /// the result waits for it, and so belongs on the store's thread.
    pub async fn begin(
        context: &ProjectContext,
        query: &Query,
    ) -> LazyCell<Option<Self>, impl FnOnce() -> Option<Self> + use<>> {
        let (deadline, (done, outcome)) = (Instant::now() + MODEL_WAIT, mpsc::channel());
        if let Ok(Some(model)) = timeout_at(deadline, context.model()).await {
            let text = query.ending().to_owned();
            tokio::task::spawn_blocking(move || done.send(Self::by(&model, &text)).is_ok());
        }
        LazyCell::new(move || outcome.recv_timeout(deadline.duration_since(Instant::now())).ok()?)
    }

    fn by(model: &Model, text: &str) -> Option<Self> {
        Some(Self { model: model.id(), vector: model.embed_query(text).ok()?? })
    }
}
