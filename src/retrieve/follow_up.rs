//! "And its port?" names no subject. It takes one from the chat's last prompt that did.

use super::query::Query;
use super::question;
use crate::context::ProjectContext;
use crate::redact::Redacted;
use crate::store::destinations::ResolvedTarget;
use crate::store::{StoreError, messages};
use crate::text::cues;
use crate::threads::scanning;

/// With more words than this, a prompt has a subject of its own.
const MOST_WORDS: usize = 3;
/// How many prompts back a subject is looked for, this one included.
const REACH: u32 = 5;

fn follows_up(query: &Query) -> bool {
    query.words.len() <= MOST_WORDS && cues::refers_back(&query.text)
}

/// What `prompt` asks in `chat`. The store is read only for a follow-up.
pub async fn query(
    context: &ProjectContext,
    resolved: &ResolvedTarget,
    chat: &str,
    prompt: &Redacted,
) -> Result<Query, StoreError> {
    let query = scanning(prompt.len(), || Query::new(prompt));
    if query.words.is_empty() || !follows_up(&query) {
        return Ok(query);
    }
    let chat = chat.to_owned();
    let earlier = context.store().read(move |db| messages::prompts_in(db, &chat, REACH)).await?;
    let subject = earlier
        .iter()
        .filter(|prompt| prompt.destination == resolved.destination && !question::is_trivial(&prompt.content))
        .map(|prompt| Query::new(&prompt.content))
        .find(|earlier| !follows_up(earlier));
    Ok(match subject {
        Some(subject) => query.following(subject),
        None => query,
    })
}
