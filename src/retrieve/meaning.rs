//! A query's vector, if the model can give one without holding up the turn.

use std::time::Duration;

use tokio::time::timeout;

use super::query::Query;
use crate::context::ProjectContext;
use crate::embed::Vector;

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
        let embed = move || Some(Self { model: model.id(), vector: model.embed_query(&text).ok()?? });
        tokio::task::spawn_blocking(embed).await.ok()?
    }

    pub async fn in_time(context: &ProjectContext, query: &Query) -> Option<Self> {
        timeout(MODEL_WAIT, Self::of(context, query)).await.ok()?
    }
}
