//! All that bears on each chat's latest prompt, given before or not.
//!
//! An undo, a compaction or another plugin takes earlier blocks out of the history, and that shows only
//! once the prompt's recall is over. Its block is then chosen again from these.

use hashlink::LruCache;
use parking_lot::Mutex;

use super::chat_memory::ChatMemory;
use super::exchanges::Exchanges;
use super::render;
use crate::fact::{MemoryItem, Section};
use crate::retrieve::hits::Hit;
use crate::text::estimate_tokens;

const MOST_CHATS: usize = 32;

#[derive(Clone)]
pub struct TurnCandidates {
    pub destination: String,
    /// The screen's revision when they were looked for.
    pub revision: i64,
    /// The id of the prompt.
    pub turn: String,
    pub conclusions: Vec<MemoryItem>,
    pub hits: Vec<Hit>,
    /// What the user said of themselves, if they ask about that.
    pub about_self: Vec<MemoryItem>,
    /// The profile, if it came too late for the snapshot.
    pub late: Vec<MemoryItem>,
    /// The model is not getting the snapshot, so what is there does not count as given.
    pub lacks_snapshot: bool,
}

impl TurnCandidates {
    /// Exchanges keep a share, or a wealth of conclusions would hide what was said a minute ago.
    pub fn choose(&self, memory: &ChatMemory) -> Vec<MemoryItem> {
        let settings = &memory.context.settings;
        let tokens = settings.context_tokens / 3;
        let mut conclusions = memory.fresh(&self.conclusions);
        // The turn has waited for Honcho's answer, and paid for it.
        conclusions.sort_by_key(|fact| fact.section != Section::Answer);
        conclusions.truncate(settings.max_conclusions);
        let has_answer = conclusions.first().is_some_and(|fact| fact.section == Section::Answer);
        let mut facts = [conclusions, memory.fresh(&self.about_self), self.late.clone()].concat();
        memory.drop_forgotten(&mut facts, self.revision);
        let exchanges = |beside: &[MemoryItem]| {
            Exchanges::new(&self.hits, |item| memory.unless_given(item, beside, self.revision))
        };
        let share =
            if facts.is_empty() || has_answer { Vec::new() } else { exchanges(&[]).fit(tokens * 2 / 5) };
        let facts = memory.choose(&facts, tokens - render::exchanges_cost(&share));
        let spent = estimate_tokens(&render::block(&facts).unwrap_or_else(render::fence));
        let said = exchanges(&facts).fit(tokens.saturating_sub(spent));
        [facts, said].concat()
    }
}

/// With each, whether its chat has lost memory since.
pub struct CandidateCache(Mutex<LruCache<String, (TurnCandidates, bool)>>);

impl Default for CandidateCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MOST_CHATS)))
    }
}

impl CandidateCache {
    pub fn set(&self, chat: &str, candidates: TurnCandidates) {
        self.0.lock().insert(chat.to_owned(), (candidates, false));
    }

    pub fn clear(&self, chat: &str) {
        self.0.lock().remove(chat);
    }

    /// The chat has lost its snapshot or what came with `turn`.
    pub fn note_loss(&self, chat: &str, turn: &str) {
        if let Some((candidates, has_lost)) = self.0.lock().get_mut(chat) {
            // What was taken from the latest prompt would only be taken again.
            *has_lost |= candidates.turn != turn;
        }
    }

    /// Another plugin is cutting the snapshot from the chat's requests.
    pub fn note_cut_snapshot(&self, chat: &str) {
        if let Some((candidates, has_lost)) = self.0.lock().get_mut(chat) {
            *has_lost |= !std::mem::replace(&mut candidates.lacks_snapshot, true);
        }
    }

    /// What to choose from again, if the chat has lost memory or `was_undone`.
    pub fn to_redo(&self, chat: &str, was_undone: bool) -> Option<TurnCandidates> {
        let mut chats = self.0.lock();
        let (candidates, has_lost) = chats.get_mut(chat)?;
        (std::mem::take(has_lost) || was_undone).then(|| candidates.clone())
    }
}
