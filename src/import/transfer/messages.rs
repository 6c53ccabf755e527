//! Stores one message from another machine, unless it is here already or must stay out.

use rusqlite::Result;
use serde_json::json;

use super::receiver::{Batch, WithCopy};
use crate::clock;
use crate::context::consent::{self, Use};
use crate::fact::State;
use crate::forget::{self, Source, is_spent};
use crate::honcho::wire::IMPORTED_CHAT_FIELD;
use crate::identity::{Id, short_hash};
use crate::import::twins::{self, Arrival};
use crate::memory::archive::Message;
use crate::redact::Redacted;
use crate::store::chats::{self, Chat};
use crate::store::messages::{self, Kind};
use crate::store::transfer::{self, MessageDetails, Row};
use crate::store::{self, marks};
use crate::text::estimate_tokens;

impl Batch<'_> {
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
            .unwrap_or_else(|| store::twins::invented_key(&copy.clone().unwrap_or_else(own_name)));
        let (text, secrets) = context.redactor.counted(&message.content);
        let source = Source::Message { project: Some(place.project), said_at: created_at };
        let topics = self.topics.entry(chat.id.clone()).or_default();
        let content = self.screen.mask_in_turn(&text, source, kind == Kind::Prompt, topics);
        let stored = transfer::by_name(db, self.destination, Some(&key), copy.as_deref())?;
        self.follow_mark(message, stored.as_ref().map_or(&key, |stored| &stored.key), kind, &content)?;
        let is_here = stored.is_some()
            || store::twins::is_invented(&key) && self.has_twin(message, &key, kind, &content)?;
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
        self.transferred.has_excluded |= place.is_excluded;
        let tally = self.transferred.chats.entry((place.title, chat.id.clone())).or_default();
        if is_here || is_barred {
            for counts in [&mut tally.messages, &mut self.transferred.messages] {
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
        self.transferred.messages.new += 1;
        self.transferred.unsent.0 += usize::from(state == State::Local);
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
        transfer::insert(db, &row)
    }

    /// Whether a message that has no key of its own is here already.
    fn has_twin(&self, message: &Message, key: &str, kind: Kind, text: &Redacted) -> Result<bool> {
        let created_at = clock::parse(&message.created_at).unwrap_or_default();
        // History is compared with Honcho's messages by their chat, where they name one.
        if message.chat.as_ref().is_none_or(|chat| *chat == message.session_id) {
            let arrival =
                Arrival { is_prompt: kind == Kind::Prompt, created_at, session: &message.session_id, text };
            let mut candidates = store::twins::keyed(
                self.db,
                self.destination,
                &twins::period(arrival.is_prompt, created_at),
            )?;
            let mut taken = self.receiver.twins.lock();
            candidates.retain(|candidate| taken.peek(&candidate.id).is_none_or(|taker| taker == key));
            if let Some(at) = arrival.twin_among(&candidates) {
                taken.insert(candidates[at].id, key.into());
                return Ok(true);
            }
        }
        store::twins::has_same(self.db, self.destination, kind, created_at, text)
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
}
