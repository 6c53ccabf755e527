//! What Honcho already holds of the chats.
//!
//! A chat can be under another branch, a worktree's old id, another strategy or another machine's
//! name for the project. So every session is asked, about hundreds of chats at a time.

use std::collections::{HashMap, HashSet};

use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::matching::{Fingerprint, Upload};
use crate::clock;
use crate::context::ProjectContext;
use crate::forget::mark::Mark;
use crate::honcho::wire::{IMPORTED_CHAT_FIELD, LIVE_CHAT_FIELD, Message};
use crate::honcho::{Honcho, HonchoError};
use crate::identity::Id;
use crate::store::messages::Kind;
use crate::timings::Timings;

/// The metadata fields that name a message's chat, when it is captured live and when it is imported.
pub const CHATS_AT_ONCE: usize = 500;
const SIDE_BY_SIDE: usize = 8;
const TRIES: u32 = 4;

/// Where Honcho keeps a message.
#[derive(Clone)]
pub struct Found {
    pub session: Id,
    pub id: String,
    /// Some machine has withheld all or part of it.
    pub is_marked: bool,
}

/// Honcho's messages of one chat.
#[derive(Default)]
pub struct Copies {
    /// Ours.
    pub by_key: HashMap<String, Found>,
    /// The incumbent's live replies, by OpenCode's message id.
    pub by_id: HashMap<String, Found>,
    /// The rest of the incumbent's, oldest first.
    pub unnamed: Vec<(Upload, Found)>,
}

#[derive(Default)]
pub struct RemoteCopies {
    sessions: Option<Vec<Id>>,
    chats: HashMap<String, Copies>,
}

impl RemoteCopies {
    /// What Honcho has of `chat`. If it has to be asked, `coming` are looked up too, for their turn.
    pub async fn take(
        &mut self,
        context: &ProjectContext,
        chat: &str,
        coming: impl FnOnce() -> Vec<String>,
    ) -> Result<Copies, HonchoError> {
        let Some(honcho) = &context.honcho else { return Ok(Copies::default()) };
        if !self.chats.contains_key(chat) {
            self.look_up(context, honcho, &coming()).await?;
        }
        let mut copies = self.chats.remove(chat).unwrap_or_default();
        copies.unnamed.sort_by_key(|(upload, _)| upload.created_at);
        Ok(copies)
    }

    async fn look_up(
        &mut self,
        context: &ProjectContext,
        honcho: &Honcho,
        chats: &[String],
    ) -> Result<(), HonchoError> {
        let waits = context.services.timings;
        let sessions = match &mut self.sessions {
            Some(sessions) => sessions,
            unknown => unknown.insert(list_sessions(honcho, waits).await?),
        };
        self.chats = chats.iter().map(|chat| (chat.clone(), Copies::default())).collect();
        let of_chats = |field: &str| json!({ "metadata": { field: { "in": chats } } });
        let filters = json!({ "OR": [of_chats(LIVE_CHAT_FIELD), of_chats(IMPORTED_CHAT_FIELD)] });
        let mut pages: Vec<_> =
            could_hold(sessions, &context.peers.workspace, chats).map(|id| (id.clone(), 1)).collect();
        // The first pages say how many more there are.
        while !pages.is_empty() {
            let ask = |(session, number): (Id, usize)| {
                let filters = &filters;
                async move {
                    let page = patiently(waits, || honcho.list_messages(&session, filters, number)).await?;
                    Ok::<_, HonchoError>((session, number, page))
                }
                .boxed()
            };
            let mut answers =
                stream::iter(std::mem::take(&mut pages)).map(ask).buffered(SIDE_BY_SIDE).boxed();
            while let Some((session, number, page)) = answers.try_next().await? {
                pages.extend((2..=page.pages).filter(|_| number == 1).map(|next| (session.clone(), next)));
                for message in &page.items {
                    note(&mut self.chats, context, &session, message);
                }
            }
        }
        Ok(())
    }
}

fn note(chats: &mut HashMap<String, Copies>, context: &ProjectContext, session: &Id, message: &Message) {
    let metadata = &message.metadata;
    let Some(copies) = message.chat().and_then(|(_, chat)| chats.get_mut(chat)) else { return };
    let is_marked = Mark::on(message).is_some_and(|mark| !mark.is_empty());
    let found = Found { session: session.clone(), id: message.id.clone(), is_marked };
    if let Some(key) = message.key() {
        copies.by_key.insert(key.to_owned(), found);
    } else if let Value::String(id) = &metadata["messageId"] {
        copies.by_id.insert(id.clone(), found);
    } else if metadata["tool"].is_null() {
        let roles = [(&context.peers.user, Kind::Prompt), (&context.peers.agent, Kind::Reply)];
        let upload = Upload {
            kind: roles.into_iter().find(|(peer, _)| ***peer == *message.peer_id).map(|(_, kind)| kind),
            created_at: clock::parse(&message.created_at).unwrap_or_default(),
            text: Fingerprint::of(&message.content),
            is_imported: metadata[LIVE_CHAT_FIELD].is_null(),
        };
        copies.unnamed.push((upload, found));
    }
}

async fn list_sessions(honcho: &Honcho, waits: Timings) -> Result<Vec<Id>, HonchoError> {
    let mut sessions = Vec::new();
    for number in 1.. {
        let page = patiently(waits, || honcho.list_sessions(number)).await?;
        sessions.extend(page.items.iter().filter_map(|session| Id::parse(&session.id)));
        if number >= page.pages {
            break;
        }
    }
    Ok(sessions)
}

/// Every session but those that are named after some other chat.
fn could_hold<'a>(
    sessions: &'a [Id],
    workspace: &Id,
    chats: &[String],
) -> impl Iterator<Item = &'a Id> + use<'a> {
    let prefixes = ["per-session", "chat-instance"].map(|strategy| format!("{strategy}-{workspace}-"));
    let labels: HashSet<_> = chats.iter().map(|chat| Id::normalise(chat).to_string()).collect();
    sessions.iter().filter(move |session| {
        let named = prefixes.iter().find_map(|prefix| session.strip_prefix(prefix));
        named.is_none_or(|rest| rest.match_indices('-').any(|(end, _)| labels.contains(&rest[..end])))
    })
}

/// Repeats a read that fails in passing, since thousands of others may depend on it.
pub async fn patiently<T, F>(timings: Timings, read: impl Fn() -> F) -> Result<T, HonchoError>
where
    F: Future<Output = Result<T, HonchoError>>,
{
    use HonchoError::{Failed, Interrupted, RateLimited, Unavailable};
    for failures in 1..TRIES {
        match read().await {
            Err(error @ (Failed | Interrupted | RateLimited { .. } | Unavailable { .. }))
                if error.retry_after().is_none_or(|wait| wait <= timings.last_retry) =>
            {
                tokio::time::sleep(error.retry_after().unwrap_or_else(|| timings.backoff(failures))).await;
            }
            outcome => return outcome,
        }
    }
    read().await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_chats_own_session_is_passed_over() {
        for (session, is_asked) in [
            ("git-branch-team-long-gone-opencode", true),
            ("ann-shop", true),
            ("per-session-team-ses_1a-opencode", true),
            ("chat-instance-team-ses_1a-my-agent", true),
            ("per-session-team-ses_1ab-opencode", false),
            ("chat-instance-team-ses_2-opencode", false),
        ] {
            let sessions = [Id::normalise(session)];
            assert_eq!(
                could_hold(&sessions, &Id::normalise("team"), &["ses_1A".into()]).count() == 1,
                is_asked,
                "{session}"
            );
        }
    }
}
