//! Takes a fact out of what is stored, so that nothing needs filtering when it is read.

use std::collections::HashSet;
use std::sync::Arc;

use rusqlite::{Connection, Result};

use super::gist::{self, Gist, is_spent};
use super::screen::Screen;
use super::statement::{Names, Statement};
use crate::fact::{Fact, Scope, Turn};
use crate::redact::Redacted;
use crate::store::local_id::LocalId;
use crate::store::messages::{self, Kind, Message};
use crate::store::{Store, StoreError, chats, facts, forgotten, injected, marks, profiles};
use crate::{clock, index};
use unicode_segmentation::UnicodeSegmentation;

type Test = fn(&Statement, &Statement) -> bool;

#[derive(Clone, Copy, PartialEq)]
enum Removal {
    Erase,
    /// The words are kept aside, and come back if the fact does.
    Hide,
}

/// Removes the sentences that give one fact away.
pub struct Eraser {
    gist: Gist,
    names: Names,
    /// Set for a project's fact, which other projects' text is no restatement of.
    project: Option<i64>,
    /// What says this too stays.
    successor: Option<Gist>,
}

impl Eraser {
    pub fn new(db: &Connection, fact: &str, project: Option<i64>) -> Result<Self> {
        let names = Names::of(&forgotten::user_peers(db)?);
        Ok(Self { gist: Gist::new(fact, &names), names, project, successor: None })
    }

    fn of(db: &Connection, fact: &Fact) -> Result<Self> {
        Self::new(db, &fact.content, fact.project.filter(|_| fact.scope == Scope::Project))
    }

    fn spans(&self, text: &str, test: Test) -> Vec<std::ops::Range<usize>> {
        if !self.gist.could_be_in(text) {
            return Vec::new();
        }
        gist::spans(text, &self.names, |sentence, _| {
            (self.gist.matches(sentence, test) || self.gist.matches(sentence, Statement::states))
                && !self.successor.as_ref().is_some_and(|next| next.matches(sentence, Statement::states))
        })
    }

    /// Whether a text holds two thirds of the fact's words, in one sentence or across several.
    pub fn is_echoed_in(&self, text: &str) -> bool {
        let sentences: Vec<_> = text.unicode_sentences().collect();
        sentences
            .windows(sentences.len().clamp(1, 3))
            .any(|near| self.gist.matches(&Statement::new(&near.concat(), &self.names), Statement::echoes))
    }

    /// `None` if no sentence matches.
    fn mask(&self, text: &Redacted, test: Test) -> Option<Redacted> {
        let spans = self.spans(text, test);
        (!spans.is_empty()).then(|| gist::masked(text, &spans))
    }

    /// The messages that state the fact among some past the id `after`, and the last id that was read.
    fn scan(&self, db: &Connection, after: i64) -> Result<(Vec<i64>, Option<i64>)> {
        messages::scan(db, after, self.project, |text| self.is_stated_in(text))
    }

    fn is_stated_in(&self, text: &str) -> bool {
        let could_be = |text: &&str| self.gist.could_be_stated_in(text);
        could_be(&text)
            && text
                .split_sentence_bounds()
                .filter(could_be)
                .any(|sentence| !self.spans(sentence, Statement::states).is_empty())
    }

    fn remove_from(&self, db: &Connection, message: &Message, test: Test, removal: Removal) -> Result<()> {
        let whole = messages::unhidden(db, message.id)?.unwrap_or_else(|| message.content.clone());
        let shown = self.mask(&message.content, test);
        let erased = self.mask(&whole, test).filter(|_| removal == Removal::Erase);
        if shown.is_none() && erased.is_none() {
            return Ok(());
        }
        let (shown, whole) = (shown.unwrap_or_else(|| message.content.clone()), erased.unwrap_or(whole));
        if is_spent(&whole) {
            messages::erase(db, message.id)?;
        } else {
            messages::rewrite(db, message.id, &shown, &whole, is_spent(&shown))?;
        }
        forgotten::hide_copy(db, message.id)?;
        marks::queue(db, message.id, true)?;
        let origin = LocalId::Message(message.id).to_string();
        injected::quoting(db, &origin)?
            .into_iter()
            .try_for_each(|(row, text)| self.remove_from_ledger(db, row, &text, test))
    }

    fn remove_from_ledger(&self, db: &Connection, row: i64, text: &Redacted, test: Test) -> Result<()> {
        self.mask(text, test)
            .map_or(Ok(()), |rest| injected::revise(db, row, Some(&rest).filter(|rest| !is_spent(rest))))
    }

    fn remove_from_turn(&self, db: &Connection, turn: &Turn, removal: Removal) -> Result<()> {
        messages::of_turn(db, turn)?
            .iter()
            .try_for_each(|message| self.remove_from(db, message, Statement::mentions, removal))
    }

    /// A prompt that restates the fact makes its whole turn one about it.
    pub fn hide_restatement(&self, db: &Connection, message: &Message, test: Test) -> Result<()> {
        self.remove_from(db, message, test, Removal::Hide)?;
        if message.kind != Kind::Prompt {
            return Ok(());
        }
        let turn = Turn { chat: message.chat.clone(), id: messages::id_in(&message.key).to_owned() };
        let rest = messages::of_turn(db, &turn)?;
        rest.iter().try_for_each(|message| self.remove_from(db, message, Statement::mentions, Removal::Hide))
    }

    /// Honcho's words: its cached profile, its conclusions, and what chats were given of either.
    pub fn remove_from_derived(&self, db: &Connection) -> Result<()> {
        self.remove_derived(db, Statement::states, Gist::could_be_stated_in)
    }

    /// The same where this was made of sentences from a message, which may say more than the fact.
    pub fn remove_what_follows(&self, db: &Connection) -> Result<()> {
        self.remove_derived(db, Statement::follows_from, Gist::could_be_in)
    }

    fn remove_derived(
        &self,
        db: &Connection,
        test: Test,
        could_match: fn(&Gist, &str) -> bool,
    ) -> Result<()> {
        let could_match = |text: &str| could_match(&self.gist, text);
        for (row, is_prose, text) in profiles::all(db)? {
            let Some(rest) = self.mask(&text, test) else { continue };
            profiles::revise(db, row, Some(&rest).filter(|rest| is_prose && !is_spent(rest)))?;
        }
        for fact in facts::seen(db)?
            .iter()
            .filter(|fact| could_match(&fact.content) && !self.spans(&fact.content, test).is_empty())
        {
            injected::withdraw(db, &LocalId::Conclusion(fact.id).to_string())?;
            facts::delete(db, fact.id)?;
        }
        let derived = injected::derived(db, could_match)?;
        derived.into_iter().try_for_each(|(row, text)| self.remove_from_ledger(db, row, &text, test))
    }
}

/// The messages that state a fact, and the last id that was read. The search is made of short reads, so
/// that no turn waits behind it.
pub async fn restatements(store: &Store, fact: &Fact) -> std::result::Result<(Vec<i64>, i64), StoreError> {
    let fact = fact.clone();
    let eraser = Arc::new(store.read(move |db| Eraser::of(db, &fact)).await?);
    let (mut restating, mut searched) = (Vec::new(), 0);
    loop {
        let eraser = eraser.clone();
        let (found, last) = store.read(move |db| eraser.scan(db, searched)).await?;
        restating.extend(found);
        let Some(last) = last else { return Ok((restating, searched)) };
        searched = last;
    }
}

/// Forgets a fact, and says whether Honcho is to be asked to delete it. `request` is the turn that asks.
pub async fn fact(
    store: &Store,
    fact: Fact,
    request: Option<Turn>,
    settle_ms: i64,
) -> std::result::Result<bool, StoreError> {
    let (restating, searched) = restatements(store, &fact).await?;
    let write = store.write(move |db| {
        let eraser = Eraser::of(db, &fact)?;
        let (mut in_honcho, mut turns) = (false, Vec::from_iter(request.clone()));
        let mut copies = facts::copies_of(db, fact.id)?;
        // An earlier wording or scope of it says the same.
        let earlier = facts::predecessors(db, fact.id)?.into_iter();
        copies.extend(earlier.filter(|old| eraser.mask(&old.content, Statement::states).is_some()));
        let ids: HashSet<_> = copies.iter().map(|copy| copy.id).collect();
        for copy in copies {
            in_honcho |= forgotten::add(db, &copy, request.as_ref(), settle_ms)?
                && copy.destination == fact.destination;
            injected::withdraw(db, &LocalId::Conclusion(copy.id).to_string())?;
            facts::delete(db, copy.id)?;
            turns.extend(copy.source);
        }
        turns.iter().try_for_each(|turn| eraser.remove_from_turn(db, turn, Removal::Erase))?;
        let since = eraser.scan(db, searched)?.0;
        for id in restating.iter().chain(&since) {
            messages::get_any(db, *id)?
                .map_or(Ok(()), |message| eraser.hide_restatement(db, &message, Statement::states))?;
        }
        eraser.remove_from_derived(db)?;
        for other in facts::saved(db)?.iter().filter(|other| !ids.contains(&other.id)) {
            if eraser.is_stated_in(&other.content) {
                facts::set_outlives(db, other.id)?;
            }
        }
        index::update(db).map(|_| in_honcho)
    });
    write.await
}

/// Forgets every piece of a message, and the excerpts of it that chats were given.
pub fn message(db: &Connection, message: &Message) -> Result<()> {
    chats::skip(db, messages::id_in(&message.key))?;
    for piece in messages::pieces_of(db, message)? {
        let local_id = LocalId::Message(piece.id).to_string();
        messages::erase(db, piece.id)?;
        injected::withdraw(db, &local_id)?;
        forgotten::hide_copy(db, piece.id)?;
        marks::queue(db, piece.id, false)?;
        forgotten::hide_message(db, &local_id)?;
    }
    Ok(())
}

/// Retires `old` in favour of `new`, and hides what the `restating` messages say of it. Nothing is
/// erased, so that it can be restored.
pub fn replace(db: &Connection, old: &Fact, new: &Fact, restating: &[i64], settle_ms: i64) -> Result<()> {
    facts::retire(db, old.id, new.id, old.deletable_at(clock::steady() + settle_ms))?;
    give_instead(db, old, new)?;
    let eraser = Eraser::of(db, old)?;
    let eraser = Eraser { successor: Some(Gist::new(&new.content, &eraser.names)), ..eraser };
    if let Some(turn) = old.source.as_ref().filter(|turn| Some(*turn) != new.source.as_ref()) {
        for message in messages::of_turn(db, turn)? {
            eraser.remove_from(db, &message, Statement::mentions, Removal::Hide)?;
        }
    }
    let correction =
        new.source.as_ref().map(|turn| messages::of_turn(db, turn)).transpose()?.unwrap_or_default();
    for id in restating.iter().filter(|id| correction.iter().all(|message| message.id != **id)) {
        messages::get_any(db, *id)?
            .map_or(Ok(()), |message| eraser.remove_from(db, &message, Statement::states, Removal::Hide))?;
    }
    eraser.remove_from_derived(db)
}

/// The chats that were given `old` get `new` in its place, if it holds wherever `old` did.
pub(super) fn give_instead(db: &Connection, old: &Fact, new: &Fact) -> Result<()> {
    let origin = LocalId::Conclusion(old.id).to_string();
    if new.scope == Scope::User || (old.scope, old.project) == (new.scope, new.project) {
        injected::substitute(db, &origin, &LocalId::Conclusion(new.id).to_string(), new)
    } else {
        injected::withdraw(db, &origin)
    }
}

/// Shows again each hidden sentence that states the `restored` fact, or that nothing forgotten or
/// replaced bears on any more.
pub fn unhide(db: &Connection, restored: &Gist) -> Result<()> {
    let screen = Screen::load(db)?;
    for (message, whole) in messages::with_hidden_text(db)? {
        let stays = |sentence: &Statement, text: &str| {
            !message.content.contains(text.trim())
                && screen.bears_on(sentence)
                && !restored.matches(sentence, Statement::states)
        };
        let shown = gist::masked(&whole, &gist::spans(&whole, &screen.names, stays));
        if shown != message.content {
            messages::rewrite(db, message.id, &shown, &whole, is_spent(&shown))?;
            marks::queue(db, message.id, false)?;
        }
    }
    Ok(())
}

/// What the agent says or does in a turn after it has forgotten something there.
pub fn mask_in_request(db: &Connection, turn: &str, text: &Redacted) -> Result<Redacted> {
    forgotten::requested_in(db, turn)?.iter().try_fold(text.clone(), |text, fact| {
        Ok(Eraser::new(db, fact, None)?.mask(&text, Statement::mentions).unwrap_or(text))
    })
}
