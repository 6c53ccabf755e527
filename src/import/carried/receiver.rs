//! Stores what arrives, a transaction at a time. A dry run does the same and takes it back.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use hashlink::LruCache;
use parking_lot::Mutex;
use rusqlite::{Connection, Result};
use serde_json::json;

use super::Carried;
use super::places::{Place, Places};
use crate::context::ProjectContext;
use crate::context::consent::{self, Use};
use crate::fact::{MemoryItem, Scope, Section, State, Turn, unqualified};
use crate::forget::{self, Screen, Source, TurnTopics, is_spent};
use crate::honcho::wire;
use crate::identity::{Id, ProjectMarks, short_hash};
use crate::import::remote_copies::IMPORTED_CHAT_FIELD;
use crate::import::selection::Selection;
use crate::import::twins::{self, Arrival};
use crate::memory::archive::{self, Conclusion, Message};
use crate::memory::{self, MemoryError};
use crate::redact::Redacted;
use crate::store::carried::{self, FactDetails, MessageDetails, Row};
use crate::store::chats::{self, Chat};
use crate::store::messages::{self, Kind};
use crate::store::{StoreError, facts, marks, profiles};
use crate::text::estimate_tokens;
use crate::{clock, index};

/// Live turns wait behind one transaction at most.
pub const PER_TRANSACTION: usize = 100;
const TWINS_REMEMBERED: usize = 10_000;

/// A message or a conclusion, and its id in this destination's Honcho if it is there.
pub type WithCopy<T> = (T, Option<String>);

pub struct Receiver {
    pub context: Arc<ProjectContext>,
    pub is_dry: bool,
    is_pull: bool,
    places: Places,
    period: Range<i64>,
    /// The stored messages that have proved to be twins, each with the key of its own.
    twins: Mutex<LruCache<i64, String>>,
}

/// One transaction.
pub struct Batch<'a> {
    pub db: &'a Connection,
    pub destination: i64,
    receiver: &'a Receiver,
    screen: Arc<Screen>,
    places: HashMap<(Option<ProjectMarks>, String), Place>,
    topics: HashMap<String, TurnTopics>,
    pub carried: Carried,
}

impl Receiver {
    /// `projects` are those of an export, and `None` for what comes from Honcho.
    pub fn new(
        context: Arc<ProjectContext>,
        projects: Option<&[archive::Project]>,
        selection: &Selection,
        is_dry: bool,
    ) -> memory::Result<Arc<Self>> {
        consent::anywhere(&context.settings, Use::Save).map_err(MemoryError::from)?;
        let places =
            Places::new(&context, projects.unwrap_or_default(), selection.project(&context.project).as_ref());
        Ok(Arc::new(Self {
            context,
            is_dry,
            is_pull: projects.is_none(),
            places,
            twins: Mutex::new(LruCache::new(TWINS_REMEMBERED)),
            period: selection.period(clock::now())?,
        }))
    }

    pub fn is_narrowed(&self) -> bool {
        self.places.is_narrowed() || self.period != (i64::MIN..i64::MAX)
    }

    pub async fn write(
        self: &Arc<Self>,
        work: impl Fn(&mut Batch) -> Result<()> + Send + Sync + 'static,
    ) -> std::result::Result<Carried, StoreError> {
        let receiver = self.clone();
        let write = self.context.store().write_patiently(move |db| {
            carried::rehearsing(db, receiver.is_dry, || {
                let context = &receiver.context;
                let destination = context.destination.find_or_create(db)?;
                let (places, topics, carried) = Default::default();
                let mut batch = Batch {
                    db,
                    destination,
                    receiver: &receiver,
                    screen: Screen::load(db)?,
                    places,
                    topics,
                    carried,
                };
                work(&mut batch)?;
                if !receiver.is_dry {
                    index::update(db)?;
                }
                Ok(batch.carried)
            })
        });
        write.await
    }
}

/// Honcho has no field for a scope, so a project's fact names its project.
pub fn from_honcho(found: wire::Conclusion) -> WithCopy<Conclusion> {
    let (name, content) = unqualified(&found.content);
    let conclusion = Conclusion {
        content: content.into(),
        scope: name.map(|_| Scope::Project),
        project: name.map(archive::project_named),
        is_derived: !found.is_lasting(),
        created_at: found.created_at,
        ..Conclusion::default()
    };
    (conclusion, Some(found.id))
}

impl Batch<'_> {
    fn place(&mut self, marks: Option<&ProjectMarks>, session: &str) -> Result<Place> {
        let key = (marks.cloned(), session.to_owned());
        if let Some(place) = self.places.get(&key) {
            return Ok(place.clone());
        }
        let place = self.receiver.places.find_or_create(self.db, &self.receiver.context, marks, session)?;
        Ok(self.places.entry(key).or_insert(place).clone())
    }

    /// `is_prompt` says that the user wrote it.
    pub fn message(&mut self, (message, copy): &WithCopy<Message>, is_prompt: bool) -> Result<()> {
        let (db, context) = (self.db, &*self.receiver.context);
        let created_at = clock::parse(&message.created_at).unwrap_or_default();
        let place = self.place(message.project.as_ref(), &message.session_id)?;
        if !place.is_selected || !self.receiver.period.contains(&created_at) {
            return Ok(());
        }
        let is_note = message.content.starts_with("[Tool] ");
        let kind = message.kind.unwrap_or(if is_prompt {
            Kind::Prompt
        } else if is_note {
            Kind::Tool
        } else {
            Kind::Reply
        });
        let chat = Chat {
            id: message.chat.clone().unwrap_or_else(|| message.session_id.clone()),
            parent: message.parent_chat.clone(),
        };
        // An id such as `local-m7` comes again on every machine.
        let own_name =
            || format!("{}-{}", message.id, short_hash(&format!("{created_at} {}", message.content)));
        let key = message
            .key
            .clone()
            .unwrap_or_else(|| carried::invented_key(&copy.clone().unwrap_or_else(own_name)));
        let (text, secrets) = context.redactor.counted(&message.content);
        let source = Source::Message { project: Some(place.project), said_at: created_at };
        let topics = self.topics.entry(chat.id.clone()).or_default();
        let content = self.screen.mask_in_turn(&text, source, kind == Kind::Prompt, topics);
        let stored = carried::by_name(db, self.destination, Some(&key), copy.as_deref())?;
        self.follow_mark(message, stored.as_ref().map_or(&key, |stored| &stored.key), kind, &content)?;
        let is_here =
            stored.is_some() || carried::is_invented(&key) && self.has_twin(message, &key, kind, &content)?;
        // What is left of a message that was partly forgotten has an id of its own.
        let is_forgotten = chats::is_skipped(db, messages::id_in(&key))?
            || copy.as_ref().is_some_and(|copy| *copy == message.id && self.screen.has_message(copy));
        // What a chat had stored before it was made private stays with its owner.
        let is_private = message.kind.is_none() && consent::in_chat(db, &chat)?.is_err();
        let is_barred = place.is_excluded
            || is_forgotten
            || is_private
            || is_spent(&content)
            || content.trim().is_empty()
            || kind == Kind::Tool && consent::anywhere(&context.settings, Use::SaveToolNote).is_err();
        self.carried.has_excluded |= place.is_excluded;
        let tally = self.carried.chats.entry((place.title, chat.id.clone())).or_default();
        if is_here || is_barred {
            for counts in [&mut tally.messages, &mut self.carried.messages] {
                *(if is_here { &mut counts.already_there } else { &mut counts.excluded }) += 1;
            }
            return Ok(());
        }
        let state = if message.never_sent {
            State::Dropped
        } else if copy.is_some() {
            State::Delivered
        } else {
            State::Local
        };
        self.carried.messages.new += 1;
        self.carried.unsent.0 += usize::from(state == State::Local);
        // A restore's preview says what would be sent.
        if state == State::Local || context.honcho.is_none() || self.receiver.is_pull {
            tally.add_new(created_at, estimate_tokens(&content), secrets);
        } else {
            tally.messages.already_there += 1;
        }
        let turn = match &message.turn {
            None if kind == Kind::Prompt => Some(messages::id_in(&key).to_owned()),
            None => messages::last_turn(db, &chat.id)?.map(|turn| turn.id),
            known => known.clone(),
        };
        let row = Row {
            destination: self.destination,
            folder: &place.folder,
            session: &Id::parse(&message.session_id).unwrap_or_else(|| Id::normalise(&message.session_id)),
            agent: &context.peers.agent,
            created_at,
            remote_id: copy.as_deref(),
            metadata: json!({ "source": "export", IMPORTED_CHAT_FIELD: chat.id, "backfill": true }),
            content: &content,
            of: MessageDetails {
                key,
                chat: chat.id,
                parent: chat.parent,
                project: place.project,
                kind,
                turn,
                branch: message.branch.clone(),
                state,
                is_hidden: false,
            },
        };
        carried::insert(db, &row)
    }

    /// Whether a message that has no key of its own is here already.
    fn has_twin(&self, message: &Message, key: &str, kind: Kind, text: &Redacted) -> Result<bool> {
        let created_at = clock::parse(&message.created_at).unwrap_or_default();
        // History is compared with Honcho's messages by their chat, where they name one.
        if message.chat.as_ref().is_none_or(|chat| *chat == message.session_id) {
            let arrival =
                Arrival { is_prompt: kind == Kind::Prompt, created_at, session: &message.session_id, text };
            let mut candidates =
                carried::keyed(self.db, self.destination, &twins::period(arrival.is_prompt, created_at))?;
            let mut taken = self.receiver.twins.lock();
            candidates.retain(|candidate| taken.peek(&candidate.id).is_none_or(|taker| taker == key));
            if let Some(at) = arrival.twin_among(&candidates) {
                taken.insert(candidates[at].id, key.into());
                return Ok(true);
            }
        }
        carried::has_same(self.db, self.destination, kind, created_at, text)
    }

    /// `shown` is what its mark, if it has one, leaves of the message.
    fn follow_mark(&self, message: &Message, key: &str, kind: Kind, shown: &Redacted) -> Result<()> {
        let Some((marked_at, giveaways)) = &message.mark else { return Ok(()) };
        if !marks::note(self.db, self.destination, key, *marked_at)? {
            return Ok(());
        }
        if kind == Kind::Prompt {
            forget::mark::withhold_derived(
                self.db,
                &message.id,
                &self.receiver.context.redactor.text(giveaways),
            )?;
        }
        forget::mark::revise(self.db, self.destination, key, shown)
    }

    /// Gives its row, unless it stays out.
    pub fn conclusion(&mut self, (conclusion, copy): &WithCopy<Conclusion>) -> Result<Option<i64>> {
        let (db, context) = (self.db, &*self.receiver.context);
        let created_at = clock::parse(&conclusion.created_at).unwrap_or_else(clock::now);
        let place = conclusion.project.as_ref().map(|marks| self.place(Some(marks), "")).transpose()?;
        let is_selected =
            place.as_ref().map_or(!self.receiver.places.is_narrowed(), |place| place.is_selected);
        if !is_selected || !self.receiver.period.contains(&created_at) {
            return Ok(None);
        }
        let (content, project) =
            (context.redactor.text(&conclusion.content), place.as_ref().map(|place| place.project));
        let only_in = project.filter(|_| conclusion.scope == Some(Scope::Project));
        let by_copy = copy.as_ref().map(|copy| facts::by_remote_id(db, copy)).transpose()?.flatten();
        let mut alike = facts::by_text(db, &context.destination, &content)?.into_iter();
        let known = by_copy
            .filter(|fact| fact.destination == self.destination)
            .or_else(|| alike.find(|fact| fact.project.filter(|_| fact.scope == Scope::Project) == only_in));
        // Honcho derives a forgotten fact again under a new date. One that was saved anew stands.
        let source = match conclusion.saved {
            Some(_) => Source::Message { project, said_at: created_at },
            None => Source::of_conclusion(project.unwrap_or_default(), !conclusion.is_derived),
        };
        let is_barred = place.as_ref().is_some_and(|place| place.is_excluded) || content.trim().is_empty();
        if known.is_none() && (is_barred || self.screen.withholds(&content, source)) {
            self.carried.conclusions.excluded += 1;
            return Ok(None);
        }
        let id = match &known {
            Some(fact) => fact.id,
            None => facts::find_or_insert(db, &context.destination, &content, only_in, created_at)?.0,
        };
        let is_new = known.is_none_or(|fact| fact.state == State::Seen && conclusion.saved.is_some());
        *(if is_new {
            &mut self.carried.conclusions.new
        } else {
            &mut self.carried.conclusions.already_there
        }) += 1;
        if let Some(saved) = conclusion.saved.as_ref().filter(|_| is_new) {
            let is_unsent = copy.is_none() && conclusion.replaced_by.is_none();
            self.carried.unsent.1 += usize::from(is_unsent);
            let source = saved.chat.clone().zip(saved.turn.clone()).map(|(chat, id)| Turn { chat, id });
            let details = FactDetails {
                state: if is_unsent { State::Local } else { State::Delivered },
                created_at,
                folder: place.as_ref().map(|place| place.folder.as_str()),
                project,
                source: source.as_ref(),
                is_pinned: saved.pinned,
                files: &saved.files,
            };
            carried::set_fact_details(db, id, &details)?;
            if self.screen.withholds(&content, Source::Anywhere) {
                facts::set_outlives(db, id)?;
            }
        }
        copy.iter().try_for_each(|copy| facts::add_copy(db, id, copy))?;
        Ok(Some(id))
    }

    /// Stores a fact as retired, unless its successor is one that was retired here.
    pub fn replaced(&mut self, old: &WithCopy<Conclusion>) -> Result<()> {
        let (db, context, before) = (self.db, self.receiver.context.clone(), self.carried.conclusions);
        let successors =
            facts::by_text(db, &context.destination, old.0.replaced_by.as_deref().unwrap_or_default())?;
        let stored = self.conclusion(old)?.map(|id| facts::get(db, id)).transpose()?.flatten();
        self.carried.conclusions = before;
        let Some(stored) = stored.filter(|fact| fact.replaced_by.is_none()) else { return Ok(()) };
        match successors.iter().find(|fact| fact.project == stored.project).or(successors.first()) {
            Some(new) if new.replaced_by == Some(stored.id) => Ok(()),
            Some(new) => forget::write::replace(db, &stored, new, &[], 0),
            // Its successor has been forgotten.
            None => facts::retire(db, stored.id, stored.id, stored.deletable_at(0)),
        }
    }

    /// The card serves until Honcho's own is fetched, and without Honcho for good.
    pub fn card(&self, lines: &[String]) -> Result<()> {
        let context = &self.receiver.context;
        let session = context.target(None).name.id;
        if !profiles::profile(self.db, &context.destination, &session)?.is_empty() {
            return Ok(());
        }
        let source = Source::Derived { project: context.target(None).find(self.db)?.project };
        let lines = lines.iter().filter(|line| !self.screen.withholds(line, source));
        let card: Vec<_> =
            lines.map(|line| MemoryItem::new(Section::Card, context.redactor.text(line))).collect();
        profiles::cache_profile(self.db, &context.destination, &session, &card)
    }
}
