//! Reads out all that is remembered for one destination, a page at a time. Honcho's copy comes first,
//! then what only the store has. Whatever was forgotten is left out.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use serde_json::json;

use super::archive::{self, Conclusion, FORMAT, ForgottenFact, Message, Records, Saved, Withheld};
use super::{Memory, MemoryError};
use crate::clock;
use crate::context::ProjectContext;
use crate::context::consent::Use;
use crate::fact::{Fact, Scope, Section, State};
use crate::forget::{Screen, Source, is_spent};
use crate::honcho::{Bookmark, Honcho};
use crate::identity::{Id, ProjectMarks};
use crate::retrieve::conclusions;
use crate::store::destinations::ResolvedTarget;
use crate::store::foreign_projects::{self, Known};
use crate::store::forgotten::{self, Cause};
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind};
use crate::store::profiles;
use crate::store::spill::{SpillMap, sortable};
use crate::store::transfer::{self, Leaving, MessageDetails};
use crate::store::{chats, facts};
use crate::text::fold::{digest, fold};

/// Messages that are read from the store at a time.
const STORED_PAGE: u32 = 500;

/// Takes the records, then every conclusion, then every message, one session after another.
pub trait Sink {
    type Error: From<MemoryError>;

    fn records(&mut self, records: &Records) -> Result<(), Self::Error>;
    fn conclusion(&mut self, conclusion: &Conclusion) -> Result<(), Self::Error>;
    fn message(&mut self, message: &Message) -> Result<(), Self::Error>;
}

struct Export<'a> {
    context: &'a ProjectContext,
    honcho: Option<&'a Honcho>,
    resolved: ResolvedTarget,
    screen: std::sync::Arc<Screen>,
    projects: HashMap<i64, Known>,
}

impl Memory {
    /// With `store_only`, Honcho is not asked. Otherwise its failure fails the export.
    pub async fn export<S: Sink>(&self, store_only: bool, sink: &mut S) -> Result<(), S::Error> {
        let (resolved, screen) = self.open(Use::Recall).await?;
        let honcho = self.context.honcho.as_ref().filter(|_| !store_only);
        let projects =
            self.context.store().read(foreign_projects::describe_all).await.map_err(MemoryError::from)?;
        let export = Export { context: &self.context, honcho, resolved, screen, projects };
        sink.records(&export.records().await?)?;
        export.conclusions(sink).await?;
        let order = SpillMap::new().map_err(MemoryError::from)?;
        for session in export.sessions(&order).await? {
            export.messages(&session, &order, sink).await?;
        }
        Ok(())
    }
}

/// Of every destination, since the person is the same.
fn withheld(db: &rusqlite::Connection) -> rusqlite::Result<Withheld> {
    let here = forgotten::withheld(db)?.into_iter().filter(|row| row.cause == Cause::Forgotten);
    let facts: BTreeMap<_, _> = forgotten::digests(db)?
        .into_iter()
        .chain(here.map(|row| (digest(&row.content), row.until)))
        .collect();
    let facts =
        facts.into_iter().map(|(sha256, time)| ForgottenFact { sha256, forgotten_at: clock::rfc3339(time) });
    let mut copies = forgotten::message_ids(db)?;
    copies.retain(|id| LocalId::parse(id).is_none());
    Ok(Withheld {
        private_chats: chats::all_private(db)?.into_iter().collect(),
        messages: transfer::skipped_ids(db)?,
        copies,
        facts: facts.collect(),
    })
}

impl Export<'_> {
    async fn records(&self) -> super::Result<Records> {
        let destination = self.context.destination.clone();
        let read = self.context.store().read(move |db| {
            let replaced = facts::replaced(db, &destination)?.into_iter().rev().map(|old| {
                let new = old
                    .replaced_by
                    .filter(|new| *new != old.id)
                    .map(|new| facts::get(db, new))
                    .transpose()?;
                Ok((old, new.flatten()))
            });
            Ok((withheld(db)?, replaced.collect::<rusqlite::Result<Vec<_>>>()?))
        });
        let (withheld, replaced) = read.await?;
        let replaced = replaced.into_iter().map(|(old, new)| Conclusion {
            replaced_by: Some(new.map(|new| new.content.into_string()).unwrap_or_default()),
            ..self.fact(old)
        });
        let env = self.context.services.config.env();
        let mut projects: Vec<_> = (self.projects.values())
            .map(|known| archive::Project {
                marks: known.marks.clone(),
                path: known.path.as_ref().map(|path| env.tilde(Path::new(path))),
                sessions: known.sessions.iter().map(ToString::to_string).collect(),
            })
            .collect();
        projects.sort_by(|a, b| a.marks.key.cmp(&b.marks.key));
        Ok(Records {
            format: FORMAT,
            projects,
            replaced: replaced.collect(),
            withheld,
            card: self.card().await?,
        })
    }

    fn marks(&self, project: i64) -> Option<ProjectMarks> {
        self.projects.get(&project).map(|known| known.marks.clone())
    }

    fn fact(&self, fact: Fact) -> Conclusion {
        let is_saved = fact.state != State::Seen;
        let (chat, turn) = fact.source.map(|turn| (turn.chat, turn.id)).unzip();
        Conclusion {
            id: LocalId::Conclusion(fact.id).to_string(),
            content: fact.content.into_string(),
            created_at: clock::rfc3339(fact.created_at),
            scope: Some(fact.scope).filter(|scope| is_saved || *scope == Scope::Project),
            project: fact.project.and_then(|project| self.marks(project)),
            saved: is_saved.then_some(Saved { pinned: fact.is_pinned, files: fact.files, chat, turn }),
            ..Conclusion::default()
        }
    }

    fn with_details(&self, message: Message, stored: Option<MessageDetails>) -> Message {
        let Some(MessageDetails { key, chat, parent, project, kind, turn, branch, state, .. }) = stored
        else {
            return message;
        };
        Message {
            key: Some(key),
            kind: Some(kind),
            project: self.marks(project),
            chat: Some(chat),
            parent_chat: parent,
            turn,
            branch,
            never_sent: state == State::Dropped,
            ..message
        }
    }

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
            let only_in = conclusion.project.clone().filter(|_| conclusion.scope == Some(Scope::Project));
            if given.insert((fold(&conclusion.content), only_in)) {
                sink.conclusion(&conclusion)
            } else {
                Ok(())
            }
        };
        let mut next = Some(Bookmark::default());
        while let Some((honcho, from)) = self.honcho.zip(next) {
            let page;
            (page, next) =
                honcho.conclusions_from(self.context.about_user(), &from).await.map_err(MemoryError::from)?;
            for found in conclusions::admit(self.context, page, true).await.map_err(MemoryError::from)?.0 {
                let name = found
                    .project
                    .as_deref()
                    .map_or_else(|| self.context.target(None).project_name.into_string(), Into::into);
                let is_scoped = found.scope == Scope::Project;
                let only_there = || Conclusion {
                    content: found.content.to_string(),
                    created_at: clock::rfc3339(found.created_at),
                    scope: is_scoped.then_some(Scope::Project),
                    project: is_scoped.then(|| archive::project_named(&name)),
                    ..Conclusion::default()
                };
                give(Conclusion {
                    id: found.id.clone(),
                    ..found.stored.clone().map_or_else(only_there, |fact| self.fact(fact))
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
        stored.map_err(MemoryError::from)?.into_iter().try_for_each(|stored| give(self.fact(stored)))
    }

    /// Each session that the user is in. The ids of the store's messages go into `order`, by session and time.
    async fn sessions(&self, order: &SpillMap<i64>) -> super::Result<Vec<Id>> {
        let (destination, mut sessions) = (self.resolved.destination, BTreeSet::new());
        let list = |after| self.context.store().read(move |db| transfer::listed(db, destination, after));
        let mut page = list(0).await?;
        while let Some(next) = page.last().map(|(last, ..)| list(*last)) {
            for (id, session, created_at) in page {
                order.insert(&[&session, " ", &sortable(created_at), &sortable(id)].concat(), &id)?;
                sessions.insert(session);
            }
            page = next.await?;
        }
        if let Some(honcho) = self.honcho {
            sessions.extend(honcho.sessions_of(&self.context.peers.user).await?);
        }
        Ok(sessions.iter().filter_map(|session| Id::parse(session)).collect())
    }

    async fn messages<S: Sink>(
        &self,
        session: &Id,
        order: &SpillMap<i64>,
        sink: &mut S,
    ) -> Result<(), S::Error> {
        let in_honcho = self.honcho.map(|_| SpillMap::new()).transpose().map_err(MemoryError::from)?;
        for number in 1.. {
            let Some((honcho, names)) = self.honcho.zip(in_honcho.as_ref()) else { break };
            let (messages, pages) = self.remote_messages(honcho, session, number).await?;
            for message in &messages {
                let mut own = message.key.iter().chain([&message.id]);
                own.try_for_each(|name| names.insert(name, &())).map_err(MemoryError::from)?;
                sink.message(message)?;
            }
            if number >= pages {
                break;
            }
        }
        let read = |ids: Vec<i64>| self.context.store().read(move |db| transfer::leaving(db, &ids));
        let mut reads = order.pages(&format!("{session} "), STORED_PAGE).map(|ids| ids.map(read)).peekable();
        while let Some(read) = reads.next() {
            // The store reads the next page while this one is written.
            reads.peek();
            for stored in read.map_err(MemoryError::from)?.await.map_err(MemoryError::from)? {
                if !is_among(&stored, in_honcho.as_ref())? {
                    sink.message(&self.stored_message(session, stored))?;
                }
            }
        }
        Ok(())
    }

    /// One page and the number of pages.
    async fn remote_messages(
        &self,
        honcho: &Honcho,
        session: &Id,
        number: usize,
    ) -> super::Result<(Vec<Message>, usize)> {
        let page = honcho.list_messages(session, &json!({}), number).await?;
        let (destination, found) =
            (self.resolved.destination, page.items.into_iter().map(Message::from).collect::<Vec<_>>());
        let names: Vec<_> = found.iter().map(|message| (message.key.clone(), message.id.clone())).collect();
        let read = self.context.store().read(move |db| {
            let known = names.iter().map(|(key, id)| {
                let is_skipped = chats::is_skipped(db, messages::id_in(key.as_deref().unwrap_or_default()))?;
                Ok((is_skipped, transfer::by_name(db, destination, key.as_deref(), Some(id))?))
            });
            known.collect::<rusqlite::Result<Vec<_>>>()
        });
        // Honcho cannot delete a message, so a forgotten one is left out here.
        let kept = found.into_iter().zip(read.await?).filter(|(message, (is_skipped, stored))| {
            !is_skipped
                && !is_spent(&message.content)
                && !self.screen.has_message(&message.id)
                && stored.as_ref().is_none_or(|stored| !stored.is_hidden)
        });
        let messages = kept.map(|(message, (_, stored))| {
            let said_at = clock::parse(&message.created_at).unwrap_or(0);
            let source = Source::Message { project: stored.as_ref().map(|stored| stored.project), said_at };
            let content =
                self.screen.mask(&self.context.redactor.text(&message.content), source).into_string();
            self.with_details(Message { content, ..message }, stored)
        });
        Ok((messages.collect(), page.pages))
    }

    fn stored_message(&self, session: &Id, stored: Leaving) -> Message {
        let is_prompt = stored.of.kind == Kind::Prompt;
        let bare = Message {
            id: LocalId::Message(stored.id).to_string(),
            session_id: session.to_string(),
            peer_id: if is_prompt { self.context.peers.user.to_string() } else { stored.agent },
            content: stored.content.into_string(),
            created_at: clock::rfc3339(stored.created_at),
            ..Message::default()
        };
        self.with_details(bare, Some(stored.of))
    }
}

/// Whether `names` has its key, or Honcho's id for it.
fn is_among(stored: &Leaving, names: Option<&SpillMap<()>>) -> super::Result<bool> {
    let Some(names) = names else { return Ok(false) };
    let by_id = stored.remote_id.as_ref().map(|id| names.get(id)).transpose()?.flatten();
    Ok(by_id.is_some() || names.get(&stored.of.key)?.is_some())
}
