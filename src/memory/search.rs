//! Searches Honcho and the store together. The store has what Honcho has not received yet.

use std::collections::HashSet;

use futures_util::future::join;
use serde::Serialize;

use super::{Memory, MemoryError, Result, from_store_because};
use crate::clock;
use crate::context::consent::Use;
use crate::honcho::{PAGE, wire};
use crate::identity::Id;
use crate::redact::Redacted;
use crate::retrieve::words::Query;
use crate::retrieve::{local, remote};
use crate::store::destinations::ResolvedTarget;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind, Message};
use crate::store::{chats, facts};
use crate::text::fold::fold;

const EXCERPT_CHARS: usize = 1_500;
/// Looser than recall, since someone asked.
const DISTANCE: f64 = 0.85;

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Session,
    Workspace,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundMessage {
    pub id: String,
    pub peer_id: String,
    pub content: String,
    pub created_at: String,
    pub session_id: String,
    #[serde(skip)]
    key: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundConclusion {
    pub id: String,
    pub content: String,
    pub created_at: String,
}

#[derive(Serialize)]
pub struct Found {
    pub items: Vec<FoundMessage>,
    pub conclusions: Vec<FoundConclusion>,
    /// `honcho`, or `local` when the store answered alone.
    pub source: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What kept Honcho from answering.
    #[serde(skip)]
    pub failure: Option<MemoryError>,
}

impl Memory {
    /// Up to `limit` messages and as many conclusions. An empty query lists the newest conclusions.
    pub async fn search(&self, query: &str, reach: Reach, limit: usize) -> Result<Found> {
        let (resolved, forgotten) = self.open(Use::Recall).await?;
        let query = self.context.redactor.text(query.trim());
        let (messages, conclusions) = join(
            self.remote_messages(&resolved, &query, reach, limit),
            self.remote_conclusions(&query, limit),
        )
        .await;
        let source =
            if conclusions.is_err() && (messages.is_err() || query.is_empty()) { "local" } else { "honcho" };

        let stored = self.local_conclusions(&query, conclusions.is_err(), limit).await?;
        let mut failure = None;
        let conclusions = conclusions.map_err(|error| failure = Some(error)).unwrap_or_default();
        let messages = messages.map_err(|error| failure = Some(error)).unwrap_or_default();
        let note = failure.as_ref().map(from_store_because);
        let mut conclusions = merge(conclusions, stored, |found| fold(&found.content));
        conclusions.retain(|found| !forgotten.is_in(&found.content));
        if query.is_empty() {
            conclusions.sort_by_key(|found| std::cmp::Reverse(clock::parse(&found.created_at)));
        }
        conclusions.truncate(limit);

        let (redactor, terms) = (&self.context.redactor, Query::for_search(&query));
        let stored = self.local_messages(&resolved, &terms, reach, limit, &messages).await?;
        let mut items = merge(messages, stored, |found| found.key.clone());
        items.retain(|found| {
            let said_at = clock::parse(&found.created_at).unwrap_or(0);
            !forgotten.has_message(&found.id) && !forgotten.is_restated_in(&found.content, said_at)
        });
        items.truncate(limit);
        for FoundMessage { content, .. } in &mut items {
            let mut shown = redactor.text(content);
            if forgotten.is_in(&shown) {
                shown = redactor.text(&forgotten.withhold(&shown));
            }
            *content = local::excerpt(&shown, terms.passage_in(&shown), EXCERPT_CHARS).into_string();
        }
        for FoundConclusion { content, .. } in &mut conclusions {
            *content = redactor.text(content).into_string();
        }
        Ok(Found { items, conclusions, source, note, failure })
    }

    async fn remote_messages(
        &self,
        resolved: &ResolvedTarget,
        query: &Redacted,
        reach: Reach,
        limit: usize,
    ) -> Result<Vec<FoundMessage>> {
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let session = (reach == Reach::Session).then_some(&resolved.session);
        let found = self.reader()?.search_messages(session, query, limit.min(PAGE)).await?;
        let convert = |message: wire::Message| FoundMessage {
            key: message.key().unwrap_or(&message.id).to_owned(),
            content: message.content,
            id: message.id,
            peer_id: message.peer_id,
            created_at: message.created_at,
            session_id: message.session_id,
        };
        let found: Vec<_> = found.into_iter().map(convert).collect();
        // Honcho cannot delete a message, so a forgotten one is left out here.
        let ids: Vec<_> = found.iter().map(|found| messages::id_in(&found.key).to_owned()).collect();
        let read =
            self.context.store().read(move |db| ids.iter().map(|id| chats::is_skipped(db, id)).collect());
        let skipped: Vec<bool> = read.await?;
        Ok(found
            .into_iter()
            .zip(skipped)
            .filter_map(|(found, skipped)| (!skipped).then_some(found))
            .collect())
    }

    async fn local_messages(
        &self,
        resolved: &ResolvedTarget,
        query: &Query,
        reach: Reach,
        limit: usize,
        in_honcho: &[FoundMessage],
    ) -> Result<Vec<FoundMessage>> {
        let known: HashSet<_> = in_honcho.iter().map(|found| found.id.clone()).collect();
        let (resolved, query, user) = (resolved.clone(), query.clone(), self.context.peers.user.clone());
        let read = self.context.store().read(move |db| {
            let wanted = |m: &Message| {
                m.destination == resolved.destination
                    && (reach == Reach::Workspace || m.session == resolved.session)
                    && !m.remote_id.as_ref().is_some_and(|id| known.contains(id))
            };
            let found = query.messages(db, None, limit, wanted)?;
            Ok(found.into_iter().map(|found| FoundMessage::stored(found.row, found.passage, &user)).collect())
        });
        Ok(read.await?)
    }

    async fn remote_conclusions(&self, query: &Redacted, limit: usize) -> Result<Vec<FoundConclusion>> {
        let (honcho, pair) = (self.reader()?, self.context.about_user());
        let found = if query.is_empty() {
            honcho.newest_conclusions(pair, (limit * 2).clamp(1, PAGE)).await?.items
        } else {
            honcho.query_conclusions(pair, query, limit * 2, DISTANCE).await?
        };
        let (seen, noted) = remote::cache_conclusions(&self.context, found);
        // Its id may come straight back to be forgotten.
        let _ = noted.await;
        let convert = |seen: remote::Seen| FoundConclusion {
            id: seen.id,
            content: seen.content.into_string(),
            created_at: clock::rfc3339(seen.created_at),
        };
        Ok(seen.into_iter().map(convert).collect())
    }

    async fn local_conclusions(
        &self,
        query: &Redacted,
        seen: bool,
        limit: usize,
    ) -> Result<Vec<FoundConclusion>> {
        let (destination, query) =
            (self.context.destination.clone(), (!query.is_empty()).then(|| Query::for_search(query)));
        let read = self.context.store().read(move |db| match &query {
            Some(query) => Ok(query
                .conclusions(db, &destination, seen, limit)?
                .into_iter()
                .map(|found| found.row)
                .collect()),
            None => facts::newest(db, &destination, seen, u32::try_from(limit).unwrap_or(u32::MAX)),
        });
        let convert = |stored: crate::fact::Fact| FoundConclusion {
            id: LocalId::Conclusion(stored.id).to_string(),
            content: stored.content.into_string(),
            created_at: clock::rfc3339(stored.created_at),
        };
        Ok(read.await?.into_iter().map(convert).collect())
    }
}

impl FoundMessage {
    fn stored(message: Message, passage: usize, user: &Id) -> Self {
        Self {
            id: LocalId::Message(message.id).to_string(),
            peer_id: if message.kind == Kind::Prompt { user } else { &message.agent }.to_string(),
            content: local::excerpt(&message.content, passage, EXCERPT_CHARS).into_string(),
            created_at: clock::rfc3339(message.created_at),
            session_id: message.session.to_string(),
            key: message.key,
        }
    }
}

/// Takes from each list in turn, since their ranks cannot be compared. Honcho's copy wins, for its id.
fn merge<T>(remote: Vec<T>, local: Vec<T>, identity: impl Fn(&T) -> String) -> Vec<T> {
    let mut seen = HashSet::new();
    let ranked = [remote, local].into_iter().flat_map(|list| list.into_iter().enumerate());
    let mut merged: Vec<_> = ranked.filter(|(_, item)| seen.insert(identity(item))).collect();
    merged.sort_by_key(|(rank, _)| *rank);
    merged.into_iter().map(|(_, item)| item).collect()
}
