//! Puts memory in front of the model: a snapshot once per chat, and what bears on each prompt.
//!
//! What a chat is given is recorded and then replayed at every step, so earlier bytes of a request
//! never change and prompt caches hold. Only forgetting and compaction change them.

mod budget;
mod fetch;
mod ledger;
pub mod local;
mod probe;
mod question;
pub mod remote;
pub mod render;
mod standing;
mod wanted;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::{OptionFuture, join3};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use self::ledger::Ledger;
use self::probe::Probe;
use self::standing::Standing;
use self::wanted::{Latest, Wanted};
use crate::config::{PerTurn, RecallMode};
use crate::redact::Redacted;
use crate::scope::consent::{self, Use};
use crate::scope::{Resolver, Scope};
use crate::store::chats::Chat;
use crate::store::facts::{self, Fact, Given, Section};
use crate::store::forgotten::Forgotten;
use crate::store::{Store, StoreError};

/// What one model request carries.
#[derive(Default)]
pub struct Injection {
    /// For the end of the system message.
    pub system: Option<String>,
    /// What follows each prompt, by its id.
    pub recalls: HashMap<String, String>,
    /// Something has been forgotten, so the chat's history needs screening, even while memory is off.
    pub withholding: bool,
}

pub struct Recall {
    ledger: Ledger,
    latest: Latest,
    probe: Arc<Probe>,
    stop: CancellationToken,
}

impl Recall {
    pub fn new(resolver: Arc<Resolver>, stop: CancellationToken) -> Self {
        Self {
            ledger: Ledger::default(),
            latest: Latest::default(),
            probe: Arc::new(Probe::new(resolver, stop.clone())),
            stop,
        }
    }

    /// `None` where memory is off. A subagent shares the standing of the chat that it works for.
    async fn standing(&self, scope: &Arc<Scope>, chat: &Chat) -> Result<Option<Standing>, StoreError> {
        if consent::in_project(&scope.settings, &scope.project, Use::Recall).is_err() {
            return Ok(None);
        }
        let (address, chat, unsaved) =
            (scope.address(Some(chat.root())), chat.clone(), self.ledger.unsaved(chat.root()));
        let owned = scope.clone();
        let read = scope.store().read(move |db| {
            if consent::in_chat(db, &chat)?.is_err() {
                return Ok(None);
            }
            let (place, wall) = (address.find(db)?, address.wall.name());
            let given = unsaved.clone().map_or_else(|| facts::given(db, chat.root()), Ok)?;
            let given = if given.wall == wall { given } else { Given { wall, ..Given::default() } };
            Ok(Some(Standing {
                scope: owned.clone(),
                given,
                forgotten: Forgotten::load(db, place.wall)?,
                place,
            }))
        });
        read.await
    }

    /// The block that follows this prompt. Honcho is waited for until `deadline` at most.
    pub async fn for_prompt(
        &self,
        scope: &Arc<Scope>,
        chat: &Chat,
        turn: &str,
        prompt: &Redacted,
        deadline: Instant,
    ) -> Result<Option<String>, StoreError> {
        let settings = &scope.settings;
        self.latest.clear(&chat.id);
        if settings.recall_mode == RecallMode::Tools {
            return Ok(None);
        }
        let Some(standing) = self.standing(scope, chat).await? else { return Ok(None) };
        if let Some((_, facts)) = standing.given.turns.iter().find(|(id, _)| id == turn) {
            return Ok(standing.block(facts));
        }
        let wants_profile = standing.given.snapshot.is_none() || standing.given.profile_owed;
        let asks = settings.per_turn != PerTurn::Off && !question::is_trivial(prompt);
        let (fetched, matches, stored) = join3(
            self.fetch(scope, &standing.place.session, wants_profile, asks.then_some(prompt), deadline),
            OptionFuture::from(asks.then(|| local::matches(scope, &standing.place, &chat.id, prompt))),
            OptionFuture::from(wants_profile.then(|| local::background(scope, &standing.place, &chat.id))),
        )
        .await;
        let (matches, stored) =
            (matches.transpose()?.unwrap_or_default(), stored.transpose()?.unwrap_or_default());

        // Another prompt may have been answered during the wait, or something forgotten.
        let Some(mut standing) = self.standing(scope, chat).await? else { return Ok(None) };
        standing.given.profile_owed = wants_profile && scope.honcho.is_some() && fetched.profile.is_none();
        let mut late = Vec::new();
        if standing.given.snapshot.is_none() {
            let profile = fetched.profile.unwrap_or(stored.profile);
            standing.given.snapshot =
                Some(standing.choose(background(profile, stored.own), settings.context_tokens));
        } else if let Some(profile) = fetched.profile {
            late = profile;
        } else if !standing.given.facts().any(|fact| matches!(fact.section, Section::Card | Section::Profile))
        {
            late = stored.profile;
        }

        let wanted = Wanted {
            wall: standing.given.wall.clone(),
            turn: turn.to_owned(),
            conclusions: [matches.saved, fetched.relevant.unwrap_or(matches.seen)].concat(),
            messages: matches.messages,
            late,
        };
        let facts = wanted.choose(&standing);
        self.latest.set(&chat.id, wanted);
        let block = render::block(&facts);
        standing.given.turns.push((turn.to_owned(), facts));
        self.ledger.record(scope.store(), &chat.id, standing.given);
        Ok(block)
    }

    /// Never waits for Honcho. A chat with no snapshot, as after compaction, gets one from the store.
    /// `prompts` are the ids of those that the request holds.
    pub async fn for_step(
        &self,
        scope: &Arc<Scope>,
        chat: &Chat,
        prompts: &[String],
    ) -> Result<Injection, StoreError> {
        let Some(mut standing) = self.standing(scope, chat).await? else { return Ok(Injection::default()) };
        let mut system = render::instruction(scope.settings.recall_mode);
        let mut recalls = HashMap::new();
        if scope.settings.recall_mode != RecallMode::Tools {
            if standing.given.snapshot.is_none() {
                let stored = local::background(scope, &standing.place, chat.root()).await?;
                let snapshot =
                    standing.choose(background(stored.profile, stored.own), scope.settings.context_tokens);
                standing.given.snapshot = Some(snapshot);
                standing.given.profile_owed = scope.honcho.is_some();
                self.ledger.record(scope.store(), chat.root(), standing.given.clone());
            }
            if let Some(snapshot) = standing.given.snapshot.as_ref().and_then(|facts| standing.block(facts)) {
                system = format!("{system}\n\n{snapshot}");
            }
            // The turns are those of the person's own chat.
            if let Some(latest) = prompts.last().filter(|_| chat.parent.is_none()) {
                let present = prompts.iter().map(String::as_str).collect();
                self.follow_history(&mut standing, &chat.id, &present, latest);
                recalls = standing.blocks(&present);
            }
        }
        Ok(Injection { system: Some(system), recalls, withholding: false })
    }

    /// Gives the `latest` prompt what it lacks because an undo or a compaction took earlier blocks away.
    fn follow_history(&self, standing: &mut Standing, chat: &str, prompts: &HashSet<&str>, latest: &str) {
        let was_undone = standing.drop_undone(prompts, latest);
        let wanted =
            self.latest.to_redo(chat, was_undone).filter(|wanted| wanted.wall == standing.given.wall);
        if let Some(wanted) = &wanted {
            standing.given.turns.retain(|(turn, _)| *turn != wanted.turn);
            let facts = wanted.choose(standing);
            standing.given.turns.push((latest.to_owned(), facts));
        }
        if was_undone || wanted.is_some() {
            self.ledger.rewrite(standing.scope.store(), chat, standing.given.clone());
        }
    }

    /// The facts worth carrying into a compaction's summary.
    pub async fn continuity(&self, scope: &Arc<Scope>, chat: &Chat) -> Result<Option<String>, StoreError> {
        let standing = self.standing(scope, chat).await?;
        let Some(mut standing) = standing.filter(|_| scope.settings.recall_mode != RecallMode::Tools) else {
            return Ok(None);
        };
        let stored = local::background(scope, &standing.place, chat.root()).await?;
        let given = std::mem::take(&mut standing.given);
        let recalled = given.turns.into_iter().rev().flat_map(|(_, facts)| facts);
        let facts = recalled.chain(background(stored.profile, stored.own)).collect();
        Ok(render::continuity(&standing.choose(facts, scope.settings.context_tokens / 2)))
    }

    pub fn end_turn(&self, chat: &str) {
        self.latest.clear(chat);
    }

    /// After compaction the model no longer has what it was given.
    pub fn reset(&self, store: &Store, chat: &str) {
        self.latest.note_compaction(chat);
        self.ledger.rewrite(store, chat, Given::default());
    }
}

/// A snapshot's candidates, the most wanted first.
fn background(profile: Vec<Fact>, own: Vec<Fact>) -> Vec<Fact> {
    let (first, last): (Vec<_>, Vec<_>) =
        profile.into_iter().partition(|fact| matches!(fact.section, Section::Card | Section::Summary));
    [first, own, last].concat()
}
