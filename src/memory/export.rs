//! Reads out all that is remembered for one destination, a page at a time. Honcho's copy comes first,
//! then what only the store has. Whatever was forgotten is left out.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::json;

use super::{Memory, MemoryError};
use crate::clock;
use crate::context::ProjectContext;
use crate::context::consent::Use;
use crate::fact::Section;
use crate::forget::{Screen, Source};
use crate::honcho::{Bookmark, Honcho, PAGE};
use crate::identity::Id;
use crate::retrieve::conclusions;
use crate::store::destinations::ResolvedTarget;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind};
use crate::store::profiles;
use crate::store::{chats, facts};
use crate::text::fold::fold;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conclusion {
    pub id: String,
    pub content: String,
    pub created_at: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: String,
    pub session_id: String,
    pub peer_id: String,
    pub content: String,
    pub created_at: String,
}

/// Takes the card, then every conclusion, then every message, one session after another.
pub trait Sink {
    type Error: From<MemoryError>;

    fn card(&mut self, lines: &[String]) -> Result<(), Self::Error>;
    fn conclusion(&mut self, conclusion: &Conclusion) -> Result<(), Self::Error>;
    fn message(&mut self, message: &Message) -> Result<(), Self::Error>;
}

struct Export<'a> {
    context: &'a ProjectContext,
    honcho: Option<&'a Honcho>,
    resolved: ResolvedTarget,
    screen: std::sync::Arc<Screen>,
}

impl Memory {
    /// With `store_only`, Honcho is not asked. Otherwise its failure fails the export.
    pub async fn export<S: Sink>(&self, store_only: bool, sink: &mut S) -> Result<(), S::Error> {
        let (resolved, screen) = self.open(Use::Recall).await?;
        let honcho = self.context.honcho.as_ref().filter(|_| !store_only);
        let export = Export { context: &self.context, honcho, resolved, screen };
        sink.card(&export.card().await?)?;
        export.conclusions(sink).await?;
        for (session, stored) in export.sessions().await? {
            export.messages(&session, &stored, sink).await?;
        }
        Ok(())
    }
}

impl Export<'_> {
    async fn card(&self) -> super::Result<Vec<String>> {
        let mut card: Vec<String> = if let Some(honcho) = self.honcho {
            let lines =
                honcho.peer_context(self.context.about_user(), 1).await?.peer_card.unwrap_or_default();
            lines.iter().map(|line| self.context.redactor.text(line).into_string()).collect()
        } else {
            let (destination, session) = (self.context.destination.clone(), self.resolved.session.clone());
            let cached =
                self.context.store().read(move |db| profiles::profile(db, &destination, &session)).await?;
            let lines = cached.into_iter().filter(|fact| fact.section == Section::Card);
            lines.map(|fact| fact.content.into_string()).collect()
        };
        card.retain(|line| !self.screen.withholds(line, Source::Anywhere));
        Ok(card)
    }

    async fn conclusions<S: Sink>(&self, sink: &mut S) -> Result<(), S::Error> {
        let mut given = HashSet::new();
        let mut give = |conclusion: Conclusion| {
            if given.insert(fold(&conclusion.content)) { sink.conclusion(&conclusion) } else { Ok(()) }
        };
        let mut next = Some(Bookmark::default());
        while let Some((honcho, from)) = self.honcho.zip(next) {
            let page;
            (page, next) =
                honcho.conclusions_from(self.context.about_user(), &from).await.map_err(MemoryError::from)?;
            for found in conclusions::admit(self.context, page, true).await.map_err(MemoryError::from)?.0 {
                give(Conclusion {
                    id: found.id,
                    content: found.content.into_string(),
                    created_at: clock::rfc3339(found.created_at),
                })?;
            }
        }
        let (destination, seen) = (self.context.destination.clone(), self.honcho.is_none());
        let stored = self
            .context
            .store()
            .read(move |db| {
                facts::newest(db, &destination, facts::Filter { seen, ..Default::default() }, u32::MAX)
            })
            .await;
        stored.map_err(MemoryError::from)?.into_iter().try_for_each(|stored| {
            give(Conclusion {
                id: LocalId::Conclusion(stored.id).to_string(),
                content: stored.content.into_string(),
                created_at: clock::rfc3339(stored.created_at),
            })
        })
    }

    /// Each session that the user is in, with the ids of its messages in the store.
    async fn sessions(&self) -> super::Result<Vec<(Id, Vec<i64>)>> {
        let destination = self.resolved.destination;
        let mut sessions = self.context.store().read(move |db| messages::by_session(db, destination)).await?;
        if let Some(honcho) = self.honcho {
            for session in honcho.sessions_of(&self.context.peers.user).await? {
                sessions.entry(session).or_default();
            }
        }
        Ok(sessions.into_iter().filter_map(|(session, ids)| Some((Id::parse(&session)?, ids))).collect())
    }

    async fn messages<S: Sink>(&self, session: &Id, stored: &[i64], sink: &mut S) -> Result<(), S::Error> {
        let mut in_honcho = HashSet::new();
        for number in 1.. {
            let Some(honcho) = self.honcho else { break };
            let (messages, pages) = self.remote_messages(honcho, session, number, &mut in_honcho).await?;
            messages.iter().try_for_each(|message| sink.message(message))?;
            if number >= pages {
                break;
            }
        }
        for ids in stored.chunks(PAGE) {
            self.stored_messages(ids.to_vec(), &in_honcho)
                .await?
                .iter()
                .try_for_each(|message| sink.message(message))?;
        }
        Ok(())
    }

    /// One page and the number of pages. The page's keys and ids are added to `keys`.
    async fn remote_messages(
        &self,
        honcho: &Honcho,
        session: &Id,
        number: usize,
        keys: &mut HashSet<String>,
    ) -> super::Result<(Vec<Message>, usize)> {
        let page = honcho.list_messages(session, &json!({}), number).await?;
        // Honcho cannot delete a message, so a forgotten one is left out here.
        let ids: Vec<_> = page
            .items
            .iter()
            .map(|message| messages::id_in(message.key().unwrap_or_default()).to_owned())
            .collect();
        let skipped: Vec<bool> = self
            .context
            .store()
            .read(move |db| ids.iter().map(|id| chats::is_skipped(db, id)).collect())
            .await?;
        let kept = page
            .items
            .into_iter()
            .zip(skipped)
            .filter(|(message, skipped)| !skipped && !self.screen.has_message(&message.id));
        let kept = kept.inspect(|(message, _)| {
            keys.insert(message.key().unwrap_or(&message.id).to_owned());
        });
        let messages = kept.map(|(message, _)| Message {
            content: self
                .screen
                .mask(
                    &self.context.redactor.text(&message.content),
                    Source::Message {
                        project: None,
                        said_at: clock::parse(&message.created_at).unwrap_or(0),
                    },
                )
                .into_string(),
            id: message.id,
            session_id: message.session_id,
            peer_id: message.peer_id,
            created_at: message.created_at,
        });
        Ok((messages.collect(), page.pages))
    }

    async fn stored_messages(
        &self,
        ids: Vec<i64>,
        in_honcho: &HashSet<String>,
    ) -> super::Result<Vec<Message>> {
        let read = self.context.store().read(move |db| ids.iter().map(|id| messages::get(db, *id)).collect());
        let stored: Vec<Option<messages::Message>> = read.await?;
        let only_here = stored.into_iter().flatten().filter(|message| {
            !message.remote_id.iter().chain([&message.key]).any(|name| in_honcho.contains(name))
        });
        let messages = only_here.map(|message| Message {
            id: LocalId::Message(message.id).to_string(),
            session_id: message.session.to_string(),
            peer_id: if message.kind == Kind::Prompt { &self.context.peers.user } else { &message.agent }
                .to_string(),
            content: message.content.into_string(),
            created_at: clock::rfc3339(message.created_at),
        });
        Ok(messages.collect())
    }
}
