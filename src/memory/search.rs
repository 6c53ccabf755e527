//! Searches Honcho and the store together. The store has what Honcho has not received yet.

use std::collections::HashMap;
use std::ops::Range;

use futures_util::future::join;
use serde::Serialize;

use super::lookup::Remembered;
use super::{Author, Memory, MemoryError, Result, from_store_because};
use crate::context::consent::Use;
use crate::fact::{Fact, Scope};
use crate::forget::mark::Mark;
use crate::forget::{Screen, Source, is_spent};
use crate::honcho::{PAGE, wire};
use crate::identity::Id;
use crate::redact::Redacted;
use crate::retrieve::conclusions::{self, Arrived};
use crate::retrieve::meaning::Meaning;
use crate::retrieve::query::Query;
use crate::retrieve::search::{self as ranked, Purpose};
use crate::retrieve::{local, sharing};
use crate::store::chats;
use crate::store::destinations::{self, ResolvedTarget};
use crate::store::facts::{self, Filter};
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind, Message};
use crate::text::fold::fold;
use crate::{clock, index};

const EXCERPT_CHARS: usize = 1_500;
/// Looser than recall, since someone asked.
const DISTANCE: f64 = 0.85;
/// The turns on each side of a message that `around` gives.
const TURNS_AROUND: u32 = 2;

#[derive(Clone, Copy, PartialEq, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Project,
    Session,
    Workspace,
}

#[derive(Clone)]
pub struct Search {
    /// An empty one lists the newest conclusions, and with a period its messages too.
    pub query: String,
    pub reach: Reach,
    /// The most messages, and the most conclusions.
    pub limit: usize,
    pub period: Range<i64>,
    pub author: Author,
}

impl Search {
    pub fn new(query: &str, author: Author) -> Self {
        Self { query: query.to_owned(), reach: Reach::Project, limit: 5, period: clock::ALWAYS, author }
    }

    /// Only a person is shown other projects' facts.
    fn has_every_project(&self) -> bool {
        self.author == Author::User && self.reach == Reach::Workspace
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundMessage {
    pub id: String,
    pub peer_id: String,
    pub content: Redacted,
    pub created_at: String,
    pub session_id: String,
    #[serde(skip)]
    key: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FoundConclusion {
    pub id: String,
    pub content: Redacted,
    pub created_at: String,
    pub scope: Scope,
    /// Where it was learnt, if that is another project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<Redacted>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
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
    pub async fn search(&self, search: &Search) -> Result<Found> {
        let (resolved, screen) = self.open(Use::Recall).await?;
        let query = self.context.redactor.text(search.query.trim());
        let (messages, conclusions) = join(
            self.remote_messages(&resolved, &screen, &query, search),
            self.remote_conclusions(&query, search),
        )
        .await;
        let source =
            if conclusions.is_err() && (messages.is_err() || query.is_empty()) { "local" } else { "honcho" };
        index::catch_up_briefly(self.context.store()).await;
        let terms = Query::new(&query);
        let meaning = Meaning::of(&self.context, &terms).await;
        let stored =
            self.local_conclusions(&resolved, &terms, meaning.clone(), conclusions.is_err(), search).await?;

        let mut failure = None;
        let conclusions = conclusions.map_err(|error| failure = Some(error)).unwrap_or_default();
        let messages = messages.map_err(|error| failure = Some(error)).unwrap_or_default();
        let note = failure.as_ref().map(from_store_because);
        let is_in_period = |time: &str| search.period.contains(&clock::parse(time).unwrap_or(0));

        let identity = |found: &FoundConclusion| {
            format!(
                "{:?} {}",
                found.project.as_ref().filter(|_| found.scope == Scope::Project),
                fold(&found.content)
            )
        };
        let mut conclusions = merge(conclusions, stored, identity);
        conclusions.retain(|found| is_in_period(&found.created_at));
        if query.is_empty() {
            conclusions.sort_by_key(|found| std::cmp::Reverse(clock::parse(&found.created_at)));
        }
        conclusions.truncate(search.limit);
        for found in &mut conclusions {
            found.content = self.context.recheck(found.content.clone());
        }

        let stored = self.local_messages(&resolved, &terms, meaning, search, &messages).await?;
        let mut items = merge(messages, stored, |found| found.key.clone());
        items.retain(|found| is_in_period(&found.created_at));
        items.truncate(search.limit);
        for FoundMessage { content, .. } in &mut items {
            let shown = self.context.recheck(content.clone());
            *content = local::excerpt(&shown, terms.passage_in(&shown), EXCERPT_CHARS);
        }
        Ok(Found { items, conclusions, source, note, failure })
    }

    /// The turns before and after a message, in order.
    pub async fn around(&self, id: &str) -> Result<Found> {
        let (resolved, _) = self.open(Use::Recall).await?;
        let centre = match self.in_store(resolved.destination, id.trim()).await? {
            Some(Remembered::Message(message)) => Some(message),
            Some(Remembered::Fact(fact)) if fact.holds_in(resolved.project) => self.source_of(&fact).await?,
            _ => None,
        };
        let unknown = || {
            MemoryError::Invalid("this machine has no message with that id; take one from a search".into())
        };
        Ok(Found::local(self.turns_around(centre.ok_or_else(unknown)?, TURNS_AROUND).await?, Vec::new()))
    }

    pub(super) async fn turns_around(&self, centre: Message, turns: u32) -> Result<Vec<FoundMessage>> {
        let near = self.context.store().read(move |db| messages::around(db, &centre, turns)).await?;
        Ok(near.into_iter().map(|message| self.shown(message)).collect())
    }

    pub(super) fn shown(&self, message: Message) -> FoundMessage {
        let content = self.context.recheck(message.content.clone()).excerpt(EXCERPT_CHARS);
        FoundMessage { content, ..FoundMessage::stored(message, &self.context.peers.user) }
    }

    /// The first message of the turn that a fact was saved in.
    pub(super) async fn source_of(&self, fact: &Fact) -> Result<Option<Message>> {
        let Some(turn) = fact.source.clone() else { return Ok(None) };
        let read = self.context.store().read(move |db| {
            messages::of_turn(db, &turn)?.first().map_or(Ok(None), |first| messages::get(db, first.id))
        });
        Ok(read.await?)
    }

    async fn remote_messages(
        &self,
        resolved: &ResolvedTarget,
        screen: &Screen,
        query: &Redacted,
        search: &Search,
    ) -> Result<Vec<FoundMessage>> {
        if query.is_empty() {
            return Ok(Vec::new());
        }
        let (honcho, store, project) = (self.reader()?, self.context.store(), resolved.project);
        let mut sessions = match search.reach {
            Reach::Project => store.read(move |db| destinations::sessions_of(db, project)).await?,
            _ => Vec::new(),
        };
        if search.reach != Reach::Workspace && !sessions.contains(&resolved.session) {
            sessions.push(resolved.session.clone());
        }
        // Some may be other people's, or forgotten.
        let found =
            honcho.search_messages(&sessions, &search.period, query, (search.limit * 2).min(PAGE)).await?;
        let found = sharing::own(&self.context, &honcho, found).await?;
        let convert = |message: wire::Message| {
            let source =
                Source::Message { project: None, said_at: clock::parse(&message.created_at).unwrap_or(0) };
            FoundMessage {
                key: message.key().unwrap_or(&message.id).to_owned(),
                content: screen.mask(&self.context.redactor.text(&Mark::shown_of(&message)), source),
                id: message.id,
                peer_id: message.peer_id,
                created_at: message.created_at,
                session_id: message.session_id,
            }
        };
        let mut found: Vec<_> = found.into_iter().map(convert).collect();
        // Honcho cannot delete a message, so one that is forgotten or undone here is left out.
        let (keys, destination): (Vec<_>, _) =
            (found.iter().map(|found| found.key.clone()).collect(), resolved.destination);
        let is_out = move |db: &_, key: &String| {
            Ok(chats::is_skipped(db, messages::id_in(key))? || messages::is_hidden(db, destination, key)?)
        };
        let out: Vec<bool> = store.read(move |db| keys.iter().map(|key| is_out(db, key)).collect()).await?;
        let mut out = out.into_iter();
        found.retain(|found| {
            let is_hidden = screen.has_message(&found.id) || screen.has_message(&found.key);
            out.next() == Some(false) && !is_hidden && !is_spent(&found.content)
        });
        Ok(found)
    }

    async fn local_messages(
        &self,
        resolved: &ResolvedTarget,
        query: &Query,
        meaning: Option<Meaning>,
        search: &Search,
        in_honcho: &[FoundMessage],
    ) -> Result<Vec<FoundMessage>> {
        let (resolved, query, search) = (resolved.clone(), query.clone(), search.clone());
        let read = self.context.store().read(move |db| {
            let wanted = |m: &Message| {
                m.destination == resolved.destination
                    && match search.reach {
                        Reach::Project => m.project == resolved.project || m.session == resolved.session,
                        Reach::Session => m.session == resolved.session,
                        Reach::Workspace => true,
                    }
                    && search.period.contains(&m.created_at)
            };
            if search.query.trim().is_empty() && search.period != clock::ALWAYS {
                return messages::prompts_within(
                    db,
                    resolved.destination,
                    &search.period,
                    search.limit,
                    wanted,
                );
            }
            let (destination, meaning, limit) = (resolved.destination, meaning.as_ref(), search.limit);
            let ranked =
                ranked::Search { db, destination, query: &query, meaning, purpose: Purpose::Search, limit };
            // No other project writes to a session that this one has claimed.
            let is_own = search.reach != Reach::Workspace
                && destinations::sessions_of(db, resolved.project)?.contains(&resolved.session);
            Ok(ranked
                .messages(is_own.then_some(resolved.project), wanted)?
                .into_iter()
                .map(|found| found.row)
                .collect())
        });
        let found = |mut message: Message| {
            // Another program's upload has no key of ours.
            if let Some(copy) = in_honcho.iter().find(|copy| message.remote_id.as_ref() == Some(&copy.id)) {
                message.key.clone_from(&copy.key);
            }
            FoundMessage::stored(message, &self.context.peers.user)
        };
        Ok(read.await?.into_iter().map(found).collect())
    }

    async fn remote_conclusions(&self, query: &Redacted, search: &Search) -> Result<Vec<FoundConclusion>> {
        let (honcho, pair) = (self.reader()?, self.context.about_user());
        let found = if query.is_empty() {
            honcho.newest_conclusions(pair, (search.limit * 2).clamp(1, PAGE)).await?.items
        } else {
            honcho.query_conclusions(pair, query, search.limit * 2, DISTANCE).await?
        };
        let (arrived, noted) = conclusions::admit(&self.context, found, search.has_every_project()).await?;
        // Its id may come straight back to be forgotten.
        let _ = noted.await;
        Ok(arrived.into_iter().map(FoundConclusion::from).collect())
    }

    async fn local_conclusions(
        &self,
        resolved: &ResolvedTarget,
        query: &Query,
        meaning: Option<Meaning>,
        seen: bool,
        search: &Search,
    ) -> Result<Vec<FoundConclusion>> {
        let (destination, query) =
            (self.context.destination.clone(), (!query.text.is_empty()).then(|| query.clone()));
        let (project, limit) =
            (resolved.project, if search.period == clock::ALWAYS { search.limit } else { 10_000 });
        let filter =
            Filter { holding_in: (!search.has_every_project()).then_some(project), seen, scope: None };
        let read = self.context.store().read(move |db| match &query {
            Some(query) => {
                let (id, meaning) = (destination.find(db)?, meaning.as_ref());
                let ranked =
                    ranked::Search { db, destination: id, query, meaning, purpose: Purpose::Search, limit };
                Ok(ranked.facts(&destination, filter)?.into_iter().map(|found| found.row).collect())
            }
            None => facts::newest(db, &destination, filter, u32::try_from(limit).unwrap_or(u32::MAX)),
        });
        Ok(read.await?.iter().map(|fact| FoundConclusion::stored(fact, project)).collect())
    }
}

impl Found {
    pub(super) fn local(items: Vec<FoundMessage>, conclusions: Vec<FoundConclusion>) -> Self {
        Self { items, conclusions, source: "local", note: None, failure: None }
    }
}

impl FoundMessage {
    fn stored(message: Message, user: &Id) -> Self {
        Self {
            id: LocalId::Message(message.id).to_string(),
            peer_id: if message.kind == Kind::Prompt { user } else { &message.agent }.to_string(),
            content: message.content,
            created_at: clock::rfc3339(message.created_at),
            session_id: message.session.to_string(),
            key: message.key,
        }
    }
}

impl FoundConclusion {
    /// As it is shown in `project`.
    pub fn stored(fact: &Fact, project: i64) -> Self {
        Self {
            id: LocalId::Conclusion(fact.id).to_string(),
            content: fact.content.clone(),
            created_at: clock::rfc3339(fact.created_at),
            scope: fact.scope,
            project: fact.label_in(project),
            pinned: fact.is_pinned,
        }
    }
}

impl From<Arrived> for FoundConclusion {
    fn from(Arrived { id, content, created_at, scope, project, stored }: Arrived) -> Self {
        let pinned = stored.is_some_and(|fact| fact.is_pinned);
        Self { id, content, created_at: clock::rfc3339(created_at), scope, project, pinned }
    }
}

/// Takes from each list in turn, since their scores cannot be compared. What is in both has the better
/// of its places, and is Honcho's copy, for its id.
fn merge<T>(remote: Vec<T>, local: Vec<T>, identity: impl Fn(&T) -> String) -> Vec<T> {
    let mut merged = HashMap::new();
    for (list, items) in [remote, local].into_iter().enumerate() {
        for (rank, item) in items.into_iter().enumerate() {
            let (place, _) = merged.entry(identity(&item)).or_insert(((rank, list), item));
            *place = (rank, list).min(*place);
        }
    }
    let mut merged: Vec<_> = merged.into_values().collect();
    merged.sort_by_key(|(place, _)| *place);
    merged.into_iter().map(|(_, item)| item).collect()
}
