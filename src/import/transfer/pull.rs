//! Brings the user's own messages and conclusions down from Honcho. Each page is stored with how far
//! its session has been read, so any run goes on from any other.

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use serde_json::json;

use super::Transfer;
use super::receiver::Receiver;
use crate::clock;
use crate::context::ProjectContext;
use crate::forget::mark::Mark;
use crate::honcho::{Bookmark, Honcho, HonchoError, PAGE};
use crate::identity::Id;
use crate::import::remote_copies::patiently;
use crate::import::selection::Selection;
use crate::import::summary::Summary;
use crate::memory::archive::Message;
use crate::memory::{MemoryError, Result};
use crate::store::local_id::LocalId;
use crate::store::pulls::{self, Position};
use crate::store::{chats, facts, injected, transfer};
use crate::timings::Timings;

const SIDE_BY_SIDE: usize = 4;
/// A mark has the time of the machine that made it.
const CLOCKS_DIFFER_MS: i64 = 86_400_000;

pub struct Pull {
    receiver: Arc<Receiver>,
    honcho: Honcho,
    /// `None` makes one try of each request.
    retries: Option<Timings>,
    transferred: Mutex<Transfer>,
}

impl Pull {
    pub fn new(context: Arc<ProjectContext>, selection: &Selection, is_dry: bool) -> Result<Self> {
        let (honcho, retries) =
            (context.honcho.clone().ok_or(MemoryError::LocalOnly)?, Some(context.services.timings));
        Ok(Self {
            receiver: Receiver::new(context, None, selection, is_dry)?,
            honcho,
            retries,
            transferred: Mutex::default(),
        })
    }

    #[must_use]
    pub(super) fn without_retries(self) -> Self {
        Self { retries: None, ..self }
    }

    /// What it has brought, whether or not [`Self::everything`] failed.
    pub fn into_summary(self, outcome: Result<()>) -> (Summary, Transfer) {
        let (transferred, dry_run) = (self.transferred.into_inner(), self.receiver.is_dry);
        let mut summary = Summary { dry_run, stopped: outcome.err().map(Into::into), ..Summary::default() };
        transferred.add_chats_to(&mut summary);
        if !dry_run {
            (summary.imported, summary.conclusions.imported) =
                (transferred.messages.new, transferred.conclusions.new);
        }
        (summary, transferred)
    }

    /// `progress` hears how many sessions are done, of how many.
    pub async fn everything(&self, mut progress: impl FnMut(usize, usize)) -> Result<()> {
        let context = &self.receiver.context;
        let mut sessions = Vec::new();
        for number in 1.. {
            let (page, pages) = self.sessions(number).await?;
            sessions.extend(page);
            if number >= pages {
                break;
            }
        }
        let (total, mut done) = (sessions.len(), 0);
        let read = |session: Id| async move { self.messages(&session, usize::MAX).await }.boxed();
        let mut reading = stream::iter(sessions).map(read).buffer_unordered(SIDE_BY_SIDE).boxed();
        while reading.try_next().await?.is_some() {
            done += 1;
            progress(done, total);
        }
        self.conclusions(usize::MAX).await?;
        let card = self
            .ask(|| self.honcho.peer_context(context.about_user(), 1))
            .await?
            .peer_card
            .unwrap_or_default();
        self.receiver.write(move |to| to.card(&card)).await?;
        Ok(())
    }

    async fn ask<T, F>(&self, read: impl Fn() -> F) -> std::result::Result<T, HonchoError>
    where
        F: Future<Output = std::result::Result<T, HonchoError>>,
    {
        match self.retries {
            Some(timings) => patiently(timings, read).await,
            None => read().await,
        }
    }

    /// A run that leaves some out must not make a later one pass over them.
    fn keeps_position(&self) -> bool {
        !self.receiver.is_narrowed()
    }

    /// One page of the user's sessions, and the number of pages.
    pub(super) async fn sessions(&self, number: usize) -> Result<(Vec<Id>, usize)> {
        let page = self.ask(|| self.honcho.sessions_page(&self.receiver.context.peers.user, number)).await?;
        let sessions: Vec<_> = page.items.iter().filter_map(|session| Id::parse(&session.id)).collect();
        if self.keeps_position() {
            let (noted, listed) = (sessions.clone(), page.total.min(number * PAGE));
            self.receiver
                .write(move |to| pulls::note_sessions(to.db, to.destination, &noted, listed))
                .await?;
        }
        Ok((sessions, page.pages))
    }

    /// Reads the newest pages. A conclusion of their time that is no longer there was forgotten or replaced.
    pub(super) async fn conclusions(&self, most_pages: usize) -> Result<()> {
        let context = &self.receiver.context;
        let (mut next, mut standing, mut oldest) = (Some(Bookmark::default()), Vec::new(), i64::MAX);
        for _ in 0..most_pages {
            let Some(from) = next.take() else { break };
            let page;
            (page, next) = self.ask(|| self.honcho.conclusions_from(context.about_user(), &from)).await?;
            standing.extend(page.iter().map(|found| found.id.clone()));
            oldest = page.last().and_then(|found| clock::parse(&found.created_at)).unwrap_or(oldest);
            let page: Vec<_> = page.into_iter().rev().map(super::facts::from_honcho).collect();
            let transferred = self
                .receiver
                .write(move |to| page.iter().try_for_each(|one| to.conclusion(one).map(drop)))
                .await?;
            self.transferred.lock().add(transferred);
        }
        let (after, standing) = (if next.is_some() { oldest } else { i64::MIN }, json!(standing));
        let observer = context.destination.observer.clone();
        let write = self.receiver.write(move |to| {
            transfer::withdrawn_facts(to.db, to.destination, observer.as_ref(), after, &standing)?
                .into_iter()
                .try_for_each(|id| {
                    injected::withdraw(to.db, &LocalId::Conclusion(id).to_string())?;
                    facts::delete(to.db, id)
                })
        });
        Ok(write.await.map(drop)?)
    }

    /// Reads on from where the session was left, and gives the number of requests that it took.
    pub(super) async fn messages(&self, session: &Id, most_pages: usize) -> Result<usize> {
        let (context, everything) = (&self.receiver.context, json!({}));
        let (destination, id) = (context.destination.clone(), session.clone());
        let mut at = context.store().read(move |db| pulls::position(db, destination.find(db)?, &id)).await?;
        if at.has_gaps && most_pages == usize::MAX {
            at = Position::default();
        }
        // A session of one page brings its marks along, since that page is read again.
        let used = match (at.read > PAGE, most_pages) {
            (true, usize::MAX) => self.marked(session, 0, most_pages).await?,
            (true, _) => self.marked(session, at.checked_at, most_pages.div_ceil(2)).await?,
            (false, _) => 0,
        };
        let mut own_chats = HashSet::new();
        for requests in 1..=most_pages - used {
            // The page with the last message that was read shows whether this is still the same session.
            let is_unproven = requests == 1 && at.read > 0;
            let number = (at.read - usize::from(is_unproven)) / PAGE + 1;
            let page = self.ask(|| self.honcho.list_messages(session, &everything, number)).await?;
            let (before, is_at_end) = ((number - 1) * PAGE, number >= page.pages);
            let known = at.read - before;
            if is_unproven && page.items.get(known - 1).map(|last| &last.id) != at.last.as_ref() {
                at = Position::default();
                continue;
            }
            at = Position {
                read: before + page.items.len(),
                last: page.items.last().map(|last| last.id.clone()).or(at.last),
                ..at
            };
            let read = page.items.into_iter().map(Message::from).enumerate();
            let new = read.filter(|(at, message)| *at >= known || message.mark.is_some());
            let position = self.keeps_position().then(|| (session.clone(), at.clone(), is_at_end));
            at.has_gaps |=
                self.store(new.map(|(_, message)| message).collect(), &mut own_chats, position).await?;
            if is_at_end {
                return Ok(used + requests);
            }
        }
        Ok(most_pages)
    }

    /// Reads the messages that have been marked since `checked_at`, and gives the number of requests.
    async fn marked(&self, session: &Id, checked_at: i64, most_pages: usize) -> Result<usize> {
        let filter = Mark::filter_since(checked_at - CLOCKS_DIFFER_MS);
        for number in 1..=most_pages {
            let page = self.ask(|| self.honcho.list_messages(session, &filter, number)).await?;
            self.store(page.items.into_iter().map(Message::from).collect(), &mut HashSet::new(), None)
                .await?;
            if number >= page.pages {
                return Ok(number);
            }
        }
        Ok(most_pages)
    }

    /// Stores the user's own among `messages`, with the position after them and whether that is the
    /// session's end. Says whether any were excluded.
    async fn store(
        &self,
        messages: Vec<Message>,
        own_chats: &mut HashSet<String>,
        position: Option<(Id, Position, bool)>,
    ) -> Result<bool> {
        let user = self.receiver.context.peers.user.to_string();
        let prompts = messages.iter().filter(|message| message.peer_id == user);
        own_chats.extend(prompts.filter_map(|message| message.chat.clone()));
        let is_sure = |message: &Message| {
            message.peer_id == user || message.chat.as_ref().is_some_and(|chat| own_chats.contains(chat))
        };
        let messages: Vec<_> = messages
            .into_iter()
            .map(|message| (is_sure(&message), (message.clone(), Some(message.id))))
            .collect();
        let write = self.receiver.write(move |to| {
            for (is_sure, arrived @ (message, _)) in &messages {
                // In a shared session, the agent also answers other people.
                if *is_sure || !chats::known(to.db, message.chat.as_slice())?.is_empty() {
                    to.message(arrived, message.peer_id == user)?;
                }
            }
            position.iter().try_for_each(|(session, at, is_at_end)| {
                let at = Position { has_gaps: at.has_gaps || to.transferred.has_excluded, ..at.clone() };
                pulls::advance(to.db, to.destination, session, &at, *is_at_end)
            })
        });
        let transferred = write.await?;
        let has_excluded = transferred.has_excluded;
        self.transferred.lock().add(transferred);
        Ok(has_excluded)
    }
}
