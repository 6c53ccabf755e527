//! Puts memory in front of the model: a snapshot once per chat, and what bears on each prompt.
//!
//! What a chat is given is recorded and then replayed at every step, so earlier bytes of a request
//! never change and prompt caches hold. Only forgetting and compaction change them.

mod budget;
mod candidates;
mod chat_memory;
mod exchanges;
mod handoff;
pub mod hints;
mod ledger;
pub mod migration;
mod preview;
mod recalls;
pub mod render;
pub mod snapshot;

use std::collections::HashSet;
use std::sync::Arc;

use futures_util::future::{OptionFuture, join3};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::candidates::{CandidateCache, TurnCandidates};
use self::chat_memory::ChatMemory;
use self::hints::Hints;
use self::ledger::Ledger;
use self::recalls::Recalls;
use crate::clock;
use crate::config::{PerTurn, RecallMode};
use crate::context::consent::{self, Use};
use crate::context::{ContextLoader, ProjectContext};
use crate::fact::{MemoryItem, Section};
use crate::forget::Screen;
use crate::redact::Redacted;
use crate::retrieve::fetch::Fetcher;
use crate::retrieve::hits::Hit;
use crate::retrieve::{follow_up, local, question, relevance};
use crate::store::chats::{self, Chat};
use crate::store::injected::{self, Injected};
use crate::store::{Store, StoreError};

/// A model request, as the host is about to make it.
pub struct Step {
    pub chat: Chat,
    /// The ids of its user messages, in order.
    pub prompts: Vec<String>,
    /// The ids of its assistant messages that called tools.
    pub replies: Vec<String>,
    /// Those of ours that the host lets this agent call.
    pub tools: Option<Vec<String>>,
    /// The revision of the recalls that the host still has.
    pub held: Option<String>,
    /// Another plugin cut our system text from the last request.
    pub is_system_cut: bool,
}

/// What one model request carries.
#[derive(Default)]
pub struct Injection {
    /// The system text, and what follows each prompt and the results of each step's tool calls, by its message's id.
    pub recalls: Recalls,
    /// Something has been forgotten, so the chat's history needs screening, even while memory is off.
    pub withholding: bool,
}

pub struct Injector {
    ledger: Ledger,
    latest: CandidateCache,
    honcho: Fetcher,
    pub hints: Hints,
}

impl Injector {
    pub fn new(loader: Arc<ContextLoader>, stop: CancellationToken) -> Self {
        Self {
            ledger: Ledger::default(),
            latest: CandidateCache::default(),
            honcho: Fetcher::new(loader, stop),
            hints: Hints::default(),
        }
    }

    /// `None` where memory is off. A subagent shares the standing of the chat that it works for.
    async fn memory(
        &self,
        context: &Arc<ProjectContext>,
        chat: &Chat,
    ) -> Result<Option<ChatMemory>, StoreError> {
        if context.allows(Use::Recall).is_err() {
            return Ok(None);
        }
        let (target, chat, unsaved) =
            (context.target(Some(chat.root())), chat.clone(), self.ledger.unsaved(chat.root()));
        let owned = context.clone();
        let read = context.store().read(move |db| {
            if consent::in_chat(db, &chat)?.is_err() {
                return Ok(None);
            }
            let (resolved, destination) = (target.find(db)?, target.destination.name());
            let injected = unsaved.clone().map_or_else(|| injected::read(db, chat.root()), Ok)?;
            let injected = if injected.destination == destination {
                injected
            } else {
                Injected { destination, ..Injected::default() }
            };
            Ok(Some(ChatMemory { context: owned.clone(), injected, screen: Screen::load(db)?, resolved }))
        });
        read.await
    }

    /// Chooses and records what follows this prompt. Honcho is waited for until `deadline` at most.
    pub async fn for_prompt(
        &self,
        context: &Arc<ProjectContext>,
        chat: &Chat,
        turn: &str,
        prompt: &Redacted,
        deadline: Instant,
    ) -> Result<(), StoreError> {
        if let Some((injected, _)) = self.choose(context, chat, turn, prompt, deadline).await? {
            self.ledger.record(context.store(), &chat.id, injected);
        }
        Ok(())
    }

    /// The chat's record with this turn added, and the best hit that fell short. `None` if nothing is to be added.
    async fn choose(
        &self,
        context: &Arc<ProjectContext>,
        chat: &Chat,
        turn: &str,
        prompt: &Redacted,
        deadline: Instant,
    ) -> Result<Option<(Injected, Option<Hit>)>, StoreError> {
        let settings = &context.settings;
        self.latest.clear(&chat.id);
        if settings.recall_mode == RecallMode::Tools {
            return Ok(None);
        }
        let Some(memory) = self.memory(context, chat).await? else { return Ok(None) };
        if memory.injected.turns.iter().any(|(id, _)| id == turn) {
            return Ok(None);
        }
        let revision = memory.screen.revision;
        let wants_snapshot = memory.injected.snapshot.is_none();
        let wants_profile = wants_snapshot || memory.injected.profile_owed;
        let asks = settings.per_turn != PerTurn::Off && !question::is_trivial(prompt);
        let query = asks.then(|| follow_up::query(context, &memory.resolved, &chat.id, prompt));
        let query = OptionFuture::from(query).await.transpose()?;
        let asked = query.as_ref().map(|query| (prompt, query));
        let (fetched, matches, stored) = join3(
            self.honcho.fetch(context, &memory.resolved.session, wants_profile, asked, deadline),
            OptionFuture::from(
                query.as_ref().map(|query| local::matches(context, &memory.resolved, &chat.id, turn, query)),
            ),
            OptionFuture::from(wants_snapshot.then(|| snapshot::stored(context, &memory.resolved, &chat.id))),
        )
        .await;
        let (matches, stored) = (matches.transpose()?.unwrap_or_default(), stored.transpose()?);
        let derived = match (fetched.relevant, &query) {
            (Some(nearest), Some(query)) => {
                relevance::keep_relevant(context, query, matches.meaning, nearest).await?
            }
            _ => matches.seen,
        };

        // Another prompt may have been answered during the wait, or something forgotten.
        let Some(mut memory) = self.memory(context, chat).await? else { return Ok(None) };
        memory.injected.profile_owed = wants_profile && context.honcho.is_some() && fetched.profile.is_none();
        let mut late = Vec::new();
        let is_profile = |fact: &MemoryItem| matches!(fact.section, Section::Card | Section::Profile);
        if let Some(stored) = stored.filter(|_| memory.injected.snapshot.is_none()) {
            let profile = fetched.profile.unwrap_or(stored.profile);
            memory.take_snapshot(snapshot::Stored { profile, ..stored }, revision);
        } else if let Some(profile) = fetched.profile {
            late = profile;
        } else if wants_profile && !memory.injected.facts().any(is_profile) {
            late = snapshot::stored_profile(context, &memory.resolved).await?;
        }

        let candidates = TurnCandidates {
            destination: memory.injected.destination.clone(),
            revision,
            turn: turn.to_owned(),
            conclusions: [matches.saved, derived].concat(),
            hits: matches.hits.relevant,
            about_self: matches.about_self,
            late,
            lacks_snapshot: false,
        };
        let facts = candidates.choose(&memory);
        self.latest.set(&chat.id, candidates);

        memory.give(turn, facts);
        Ok(Some((memory.injected, matches.hits.fell_short)))
    }

    /// Never waits for Honcho. A chat with no snapshot, as after compaction, gets one from the store.
    pub async fn for_step(
        &self,
        context: &Arc<ProjectContext>,
        step: &Step,
    ) -> Result<Injection, StoreError> {
        let Step { chat, prompts, replies, tools, held, is_system_cut } = step;
        let hints = if replies.is_empty() { Vec::new() } else { self.hints.take(&chat.id).await };
        let Some(mut memory) = self.memory(context, chat).await? else { return Ok(Injection::default()) };
        let has = |tool: &str| {
            context.settings.offers(tool)
                && tools.as_ref().is_none_or(|tools| tools.iter().any(|name| name == tool))
        };
        let mut system = render::instruction(context.settings.recall_mode, has);
        let mut blocks = Vec::new();
        if context.settings.recall_mode != RecallMode::Tools {
            if memory.injected.snapshot.is_none() {
                let stored = snapshot::stored(context, &memory.resolved, chat.root()).await?;
                memory.take_snapshot(stored, memory.screen.revision);
                memory.injected.profile_owed = context.honcho.is_some();
                self.ledger.record(context.store(), chat.root(), memory.injected.clone());
            }
            if let Some(snapshot) =
                memory.injected.snapshot.as_ref().and_then(|facts| memory.block("", facts))
            {
                system = format!("{system}\n\n{snapshot}");
            }
            // The turns are those of the person's own chat.
            if let Some(latest) = prompts.last().filter(|_| chat.parent.is_none()) {
                let present = prompts.iter().chain(replies).map(String::as_str).collect();
                if *is_system_cut {
                    self.latest.note_cut_snapshot(&chat.id);
                }
                self.follow_history(&mut memory, &chat.id, &present, latest);
                if let Some(reply) = replies.last() {
                    self.add_hints(&mut memory, &chat.id, reply, hints);
                }
                blocks = memory.blocks(&present);
            }
        }
        Ok(Injection { recalls: Recalls::beyond(held.as_deref(), system, blocks), withholding: false })
    }

    /// They follow the tool results of the step `reply`, unless that has been sent with a hint already.
    fn add_hints(&self, memory: &mut ChatMemory, chat: &str, reply: &str, found: Vec<hints::Found>) {
        let mut items = Vec::new();
        for (mut some, revision) in found {
            memory.drop_forgotten(&mut some, revision);
            items.extend(some);
        }
        if items.is_empty() || memory.injected.turns.iter().any(|(turn, _)| turn == reply) {
            return;
        }
        let items = memory.choose(&items, hints::TOKENS);
        if !items.is_empty() && self.hints.count(chat) {
            memory.give(reply, items);
            self.ledger.record(memory.context.store(), chat, memory.injected.clone());
        }
    }

    /// Gives the `latest` prompt what it lacks because an undo or a compaction took earlier blocks away.
    fn follow_history(&self, memory: &mut ChatMemory, chat: &str, prompts: &HashSet<&str>, latest: &str) {
        let was_undone = memory.drop_undone(prompts, latest);
        let candidates = self
            .latest
            .to_redo(chat, was_undone)
            .filter(|candidates| candidates.destination == memory.injected.destination);
        if let Some(candidates) = &candidates {
            memory.injected.turns.retain(|(turn, _)| *turn != candidates.turn);
            let unseen = memory.injected.snapshot.take_if(|_| candidates.lacks_snapshot);
            let facts = candidates.choose(memory);
            memory.injected.snapshot = memory.injected.snapshot.take().or(unseen);
            memory.give(latest, facts);
        }
        if was_undone || candidates.is_some() {
            self.ledger.rewrite(memory.context.store(), chat, memory.injected.clone());
        }
    }

    /// A request went out without the whole blocks of `turns`, and `left` is all the memory that it kept.
    /// What is missing no longer counts as given.
    pub async fn pruned(
        &self,
        context: &Arc<ProjectContext>,
        chat: &Chat,
        turns: &[String],
        left: &str,
    ) -> Result<(), StoreError> {
        let Some(mut memory) = self.memory(context, chat).await? else { return Ok(()) };
        let left = render::one_line(left);
        let lost: Vec<_> = turns.iter().filter(|turn| memory.drop_pruned(turn, &left)).collect();
        for turn in &lost {
            self.latest.note_loss(&chat.id, turn);
        }
        if !lost.is_empty() {
            self.ledger.rewrite(context.store(), &chat.id, memory.injected);
        }
        Ok(())
    }

    /// The facts worth carrying into a compaction's summary.
    pub async fn for_compaction(
        &self,
        context: &Arc<ProjectContext>,
        chat: &Chat,
    ) -> Result<Option<String>, StoreError> {
        let memory = self.memory(context, chat).await?;
        let Some(mut memory) = memory.filter(|_| context.settings.recall_mode != RecallMode::Tools) else {
            return Ok(None);
        };
        let stored = snapshot::stored(context, &memory.resolved, chat.root()).await?;
        let injected = std::mem::take(&mut memory.injected);
        let recalled = injected.turns.into_iter().rev().flat_map(|(_, facts)| facts);
        // Exchanges can be recalled again, and mean little line by line.
        let recalled = recalled.filter(|fact| !fact.section.is_exchange());
        let facts = recalled.chain(snapshot::candidates(stored.profile, stored.own)).collect::<Vec<_>>();
        Ok(render::for_compaction(&memory.choose(&facts, context.settings.context_tokens / 2)))
    }

    pub fn end_turn(&self, chat: &str) {
        self.hints.end_turn(chat);
        self.latest.clear(chat);
    }

    /// After compaction the model no longer has what it was given.
    pub fn reset(&self, store: &Store, chat: &str) {
        self.latest.note_loss(chat, "");
        let (id, now) = (chat.to_owned(), clock::now());
        drop(store.write_with_retry(0, move |db| chats::note_compaction(db, &id, now)));
        self.ledger.rewrite(store, chat, Injected::default());
    }
}
