//! What a new chat would be given, with nothing recorded.

use std::sync::Arc;

use tokio::time::Instant;

use super::Injector;
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::redact::Redacted;
use crate::retrieve::hits::Hit;
use crate::store::StoreError;
use crate::store::chats::Chat;
use crate::store::local_id::LocalId;

#[derive(Default)]
pub struct Preview {
    pub snapshot: Vec<MemoryItem>,
    pub recalled: Vec<MemoryItem>,
    /// The best passage that did not score enough.
    pub fell_short: Option<MemoryItem>,
}

fn found_in(hit: &Hit) -> Option<MemoryItem> {
    let quote = hit.needed.first()?;
    Some(MemoryItem {
        dated: Some(quote.said_at),
        origin: Some(LocalId::Message(quote.message).to_string()),
        reason: Some(hit.score.reason()),
        ..MemoryItem::new(if quote.is_prompt { Section::User } else { Section::Assistant }, quote.redacted())
    })
}

impl Injector {
    pub async fn preview(
        &self,
        context: &Arc<ProjectContext>,
        prompt: &Redacted,
    ) -> Result<Preview, StoreError> {
        let (chat, deadline) =
            (Chat { id: "preview".into(), parent: None }, Instant::now() + context.settings.recall_timeout);
        let Some((mut injected, fell_short)) = self.choose(context, &chat, "first", prompt, deadline).await?
        else {
            return Ok(Preview::default());
        };
        Ok(Preview {
            snapshot: injected.snapshot.unwrap_or_default(),
            recalled: injected.turns.pop().map(|(_, items)| items).unwrap_or_default(),
            fell_short: context.recheck_all(fell_short.as_ref().and_then(found_in).as_slice()).pop(),
        })
    }
}
