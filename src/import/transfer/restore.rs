//! Restores an export.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc;

use super::export_file::ExportFile;
use super::receiver::{PER_TRANSACTION, Receiver, WithCopy};
use super::{Transfer, withheld};
use crate::clock;
use crate::context::ProjectContext;
use crate::fact::{Scope, unqualified};
use crate::honcho::Bookmark;
use crate::identity::Id;
use crate::import::remote_copies::patiently;
use crate::import::selection::Selection;
use crate::memory::archive::{Conclusion, Message};
use crate::memory::{MemoryError, Result};
use crate::store::spill::SpillMap;
use crate::text::fold::fold;
use crate::threads::off_thread;

pub async fn restore(
    context: &Arc<ProjectContext>,
    files: &[Arc<ExportFile>],
    selection: &Selection,
    is_dry: bool,
) -> Result<Transfer> {
    let mut transferred = Transfer::default();
    // What one export has forgotten, another may still hold.
    for file in files.iter().filter(|_| !is_dry) {
        let (file, destination) = (file.clone(), context.destination.clone());
        context
            .store()
            .write_patiently(move |db| {
                withheld::record(db, destination.find_or_create(db)?, &file.records.withheld)
            })
            .await?;
        withheld::forget_facts(context).await?;
    }
    for file in files {
        let receiver = Receiver::new(context.clone(), Some(&file.records.projects), selection, is_dry)?;
        messages(&receiver, file, &mut transferred).await?;
        conclusions(&receiver, file, &mut transferred).await?;
    }
    Ok(transferred)
}

async fn messages(
    receiver: &Arc<Receiver>,
    file: &Arc<ExportFile>,
    transferred: &mut Transfer,
) -> Result<()> {
    let ((sender, mut inbox), source) = (mpsc::channel(PER_TRANSACTION * 2), file.clone());
    let reading = off_thread(move || {
        source.messages(|message| !source.is_own(&message) || sender.blocking_send(message).is_ok())
    });
    let storing = async move {
        let (mut page, mut copies) = (Vec::new(), SessionCopies::new()?);
        while inbox.recv_many(&mut page, PER_TRANSACTION).await > 0 {
            let mut batch = Vec::new();
            for message in page.drain(..) {
                batch.push((
                    message.peer_id == file.user_peer,
                    copies.find(&receiver.context, message).await?,
                ));
            }
            let write = receiver.write(move |to| {
                batch.iter().try_for_each(|(is_prompt, message)| to.message(message, *is_prompt))
            });
            transferred.add(write.await?);
        }
        Ok::<_, MemoryError>(())
    };
    let (read, stored) = tokio::join!(reading, storing);
    stored?;
    read.map_err(|cause| MemoryError::Invalid(format!("{}: {cause}", file.path.display())))
}

/// What this destination's Honcho has of the sessions that have been met, without the texts.
struct SessionCopies {
    sessions: HashSet<Id>,
    /// Under their session and each of their [`names`].
    copies: SpillMap<Message>,
}

/// A message that an export of format 1 lists as unsent has only its time and its text.
fn names(message: &Message) -> impl Iterator<Item = String> {
    let likeness =
        format!("{:?} {}", clock::parse(&message.created_at), crate::text::fold::digest(&message.content));
    [message.key.clone(), Some(message.id.clone()), Some(likeness)].into_iter().flatten()
}

impl SessionCopies {
    fn new() -> Result<Self> {
        Ok(Self { sessions: HashSet::new(), copies: SpillMap::new()? })
    }

    async fn find(&mut self, context: &ProjectContext, message: Message) -> Result<WithCopy<Message>> {
        let Some((honcho, session)) = context.honcho.as_ref().zip(Id::parse(&message.session_id)) else {
            return Ok((message, None));
        };
        let key = |name: String| format!("{session} {name}");
        if self.sessions.insert(session.clone()) {
            let everything = json!({});
            for number in 1.. {
                let page = patiently(context.services.timings, || {
                    honcho.list_messages(&session, &everything, number)
                })
                .await?;
                for copy in page.items.into_iter().map(Message::from) {
                    let bare = Message { content: String::new(), ..copy.clone() };
                    names(&copy).try_for_each(|name| self.copies.insert(&key(name), &bare))?;
                }
                if number >= page.pages {
                    break;
                }
            }
        }
        let fits = |copy: &Message| message.key.is_none() || copy.key.is_none() || copy.key == message.key;
        let found = names(&message)
            .find_map(|name| self.copies.get(&key(name)).map(|copy| copy.filter(fits)).transpose());
        let Some(copy) = found.transpose()? else {
            return Ok((message, None));
        };
        let (key, chat, project) =
            (message.key.or(copy.key), message.chat.or(copy.chat), message.project.or(copy.project));
        Ok((Message { key, project, chat, ..message }, Some(copy.id)))
    }
}

async fn conclusions(
    receiver: &Arc<Receiver>,
    file: &Arc<ExportFile>,
    transferred: &mut Transfer,
) -> Result<()> {
    let (context, mut in_honcho, mut next) =
        (&receiver.context, HashMap::<_, (bool, String)>::new(), Some(Bookmark::default()));
    while let Some((honcho, from)) = context.honcho.as_ref().zip(next) {
        let page;
        (page, next) =
            patiently(context.services.timings, || honcho.conclusions_from(context.about_user(), &from))
                .await?;
        for found in page {
            let (name, fact) = unqualified(&found.content);
            let copy = in_honcho.entry((name.map(String::from), fold(fact))).or_default();
            *copy = std::mem::take(copy).max((found.is_lasting(), found.id));
        }
    }
    let with_copy = |conclusion: &Conclusion| {
        let only_in = conclusion.project.as_ref().filter(|_| conclusion.scope == Some(Scope::Project));
        let copy = in_honcho.get(&(only_in.and_then(|marks| marks.name.clone()), fold(&conclusion.content)));
        // Of format 1's conclusions, most of those in Honcho were derived there.
        let saved = conclusion.saved.clone().filter(|_| file.records.format >= 2 || copy.is_none());
        // Honcho may replace a copy that it derived, so that does not stand for a saved fact.
        let copy = copy.filter(|(is_lasting, _)| *is_lasting || saved.is_none()).map(|(_, id)| id.clone());
        (Conclusion { saved, ..conclusion.clone() }, copy)
    };
    // Oldest first, as they were saved.
    for some in file.conclusions.rchunks(PER_TRANSACTION) {
        let some: Vec<_> = some.iter().rev().map(with_copy).collect();
        transferred.add(
            receiver.write(move |to| some.iter().try_for_each(|one| to.conclusion(one).map(drop))).await?,
        );
    }
    let (replaced, card) =
        (file.records.replaced.iter().map(with_copy).collect::<Vec<_>>(), file.records.card.clone());
    receiver
        .write(move |to| replaced.iter().try_for_each(|old| to.replaced(old)).and_then(|()| to.card(&card)))
        .await?;
    Ok(())
}
