//! Finds what was delivered and Honcho no longer has, as after the server was wiped.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::conclusions;
use super::remote_copies::patiently;
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};
use crate::fact::Fact;
use crate::forget::mark::Mark;
use crate::honcho::Honcho;
use crate::honcho::wire::{Conclusion, Pair};
use crate::identity::Id;
use crate::memory::{MemoryError, Result};
use crate::store::marks::{self, Wanted};
use crate::store::refill::{self, Delivered};
use crate::store::{facts, outbox};

const ROWS_AT_ONCE: u32 = 500;
/// How many places in the history a spot check looks at, and how many saved conclusions.
const MESSAGE_SPOTS: i64 = 12;
const FACT_SPOTS: usize = 3;

/// What Honcho lacks.
#[derive(Default, Serialize, Clone, Copy)]
#[serde(rename_all = "camelCase")]
pub struct Lacking {
    pub messages: usize,
    pub conclusions: usize,
    /// More messages, which only OpenCode's history can give again.
    pub without_text: usize,
}

pub struct Refill<'a> {
    context: &'a ProjectContext,
    honcho: &'a Honcho,
    destination: i64,
    newest: i64,
    /// Whether each directory and worktree may send.
    places: HashMap<(String, String), bool>,
}

impl<'a> Refill<'a> {
    pub async fn new(context: &'a ProjectContext) -> Result<Self> {
        let honcho = context.honcho.as_ref().ok_or(MemoryError::LocalOnly)?;
        consent::anywhere(&context.settings, Use::Save)?;
        let destination = context.destination.clone();
        let (destination, newest) =
            context.store().read(move |db| Ok((destination.find(db)?, outbox::newest(db)?))).await?;
        Ok(Self { context, honcho, destination, newest, places: HashMap::new() })
    }

    /// Checks everything, and with `queues` hands what is lacking to the sender.
    pub async fn run(mut self, queues: bool) -> Result<Lacking> {
        let (store, destination) = (self.context.store(), self.destination);
        let (mut lacking, mut present, mut from) = (Lacking::default(), Present::default(), 0);
        loop {
            let ids = from..self.newest + 1;
            let rows = store.read(move |db| refill::delivered(db, destination, &ids, ROWS_AT_ONCE)).await?;
            let Some(last) = rows.last() else { break };
            from = last.id + 1;
            let mut lost = Vec::new();
            for row in rows {
                if self.may_send(&row) && !present.has(&self, &row).await? {
                    *(if row.has_text { &mut lacking.messages } else { &mut lacking.without_text }) += 1;
                    lost.push((row.id, row.key));
                }
            }
            if queues && !lost.is_empty() {
                let queue =
                    move |db: &_| lost.iter().try_for_each(|(id, key)| refill::queue_message(db, *id, key));
                store.write_patiently(queue).await?;
            }
        }
        let lost = self.lost_facts().await?;
        lacking.conclusions = lost.len();
        if queues {
            store
                .write_patiently(move |db| lost.iter().try_for_each(|id| refill::queue_fact(db, *id)))
                .await?;
            self.queue_lost_marks().await?;
        }
        Ok(lacking)
    }

    /// A mark that Honcho has stays as it is, since the text here may be out of date, or gone.
    async fn queue_lost_marks(&self) -> Result<()> {
        let (store, destination) = (self.context.store(), self.destination);
        let wanted = store.read(move |db| marks::wanted(db, destination)).await?;
        for of_session in wanted.chunk_by(|one, next| one.session == next.session) {
            let times = self.mark_times(&of_session[0].session).await?;
            let time_of = |one: &Wanted| times.get(one.remote_id.as_ref()?).copied();
            let lost = of_session.iter().filter(|one| time_of(one) < Some(one.marked_at));
            let lost: Vec<_> = lost.map(|one| (one.message, one.is_of_fact)).collect();
            let queue =
                move |db: &_| lost.iter().try_for_each(|(id, is_of_fact)| marks::queue(db, *id, *is_of_fact));
            store.write_patiently(queue).await?;
        }
        Ok(())
    }

    /// By Honcho's ids.
    async fn mark_times(&self, session: &Id) -> Result<HashMap<String, i64>> {
        let (marked, mut times) = (Mark::filter_since(0), HashMap::new());
        for number in 1.. {
            let read = || self.honcho.list_messages(session, &marked, number);
            let page = patiently(self.context.services.timings, read).await?;
            times.extend(page.items.iter().filter_map(|copy| Some((copy.id.clone(), Mark::on(copy)?.at))));
            if number >= page.pages {
                break;
            }
        }
        Ok(times)
    }

    /// Asks about a few items from all over the history. Gives how many Honcho lacks, and of how many.
    pub async fn spot_check(mut self) -> Result<(usize, usize)> {
        let (destination, stretch) = (self.destination, self.newest / MESSAGE_SPOTS + 1);
        let mut answers = Vec::new();
        for start in (0..MESSAGE_SPOTS).map(|spot| spot * stretch) {
            let read =
                move |db: &_| refill::delivered(db, destination, &(start..start + stretch), ROWS_AT_ONCE);
            let rows = self.context.store().read(read).await?;
            if let Some(row) = rows.iter().find(|row| row.is_keyed && row.has_text && self.may_send(row)) {
                answers.push(!self.honcho.find_messages(&row.session, &[&row.key]).await?.is_empty());
            }
        }
        for (observer, fact) in self.saved_facts().await?.iter().take(FACT_SPOTS) {
            let text = self.context.recheck(fact.remote_text());
            answers.push(
                self.honcho
                    .find_conclusions(self.pair(observer), &text)
                    .await?
                    .iter()
                    .any(Conclusion::is_lasting),
            );
        }
        Ok((answers.iter().filter(|is_there| !**is_there).count(), answers.len()))
    }

    fn may_send(&mut self, row: &Delivered) -> bool {
        (!row.is_tool_note || consent::anywhere(&self.context.settings, Use::SaveToolNote).is_ok())
            && self.is_allowed(row.place.clone())
    }

    fn is_allowed(&mut self, place: (String, String)) -> bool {
        *self.places.entry(place).or_insert_with_key(|(directory, worktree)| {
            let project = self.context.project.locate_other(Path::new(directory), Path::new(worktree));
            consent::in_project(&self.context.settings, &project, Use::Save).is_ok()
        })
    }

    fn pair<'b>(&'b self, observer: &'b Id) -> Pair<'b> {
        Pair { observer, observed: &self.context.peers.user }
    }

    /// Those that were delivered and may go again, each with its observer.
    async fn saved_facts(&mut self) -> Result<Vec<(Id, Fact)>> {
        let destination = self.destination;
        let mut saved = self.context.store().read(move |db| facts::in_honcho(db, destination)).await?;
        saved.retain(|fact| fact.directory.clone().is_none_or(|path| self.is_allowed((path.clone(), path))));
        let observer = |fact: &Fact| {
            fact.observer.as_deref().and_then(Id::parse).unwrap_or(self.context.peers.user.clone())
        };
        Ok(saved.into_iter().map(|fact| (observer(&fact), fact)).collect())
    }

    async fn lost_facts(&mut self) -> Result<Vec<i64>> {
        let saved = self.saved_facts().await?;
        let mut texts = HashSet::new();
        for observer in saved.iter().map(|(observer, _)| observer).collect::<HashSet<_>>() {
            conclusions::list(self.context, self.pair(observer), |found| {
                if found.is_lasting() {
                    texts.insert((observer, found.content));
                }
            })
            .await?;
        }
        let is_lost = |(observer, fact): &&(Id, Fact)| {
            !texts.contains(&(observer, self.context.recheck(fact.remote_text()).into_string()))
        };
        Ok(saved.iter().filter(is_lost).map(|(_, fact)| fact.id).collect())
    }
}

/// The messages of the sessions read so far, each as a hash of its key, or of its id if it has none.
#[derive(Default)]
struct Present {
    sessions: HashSet<Id>,
    hasher: RandomState,
    names: HashSet<u64>,
}

impl Present {
    async fn has(&mut self, refill: &Refill<'_>, row: &Delivered) -> Result<bool> {
        let (unfiltered, mut pages) = (json!({}), usize::from(self.sessions.insert(row.session.clone())));
        let mut number = 0;
        while number < pages {
            number += 1;
            let read = || refill.honcho.list_messages(&row.session, &unfiltered, number);
            let page = patiently(refill.context.services.timings, read).await?;
            let names = page.items.iter().map(|message| message.key().unwrap_or(&message.id));
            self.names.extend(names.map(|name| self.hasher.hash_one(name)));
            pages = page.pages;
        }
        Ok([&row.key, &row.remote_id]
            .iter()
            .any(|name| self.names.contains(&self.hasher.hash_one(name.as_str()))))
    }
}
