//! A chat's memory as the store has it, and what may still be added.

use std::collections::HashSet;
use std::sync::Arc;

use super::{budget, render, snapshot};
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::forget::{Screen, Source};
use crate::redact::Redacted;
use crate::store::destinations::ResolvedTarget;
use crate::store::injected::Injected;

pub struct ChatMemory {
    pub context: Arc<ProjectContext>,
    pub resolved: ResolvedTarget,
    pub injected: Injected,
    pub screen: Arc<Screen>,
}

impl ChatMemory {
    /// A turn's items as they were given, unless the user's patterns have since come to cover one.
    pub fn block(&self, turn: &str, items: &[MemoryItem]) -> Option<String> {
        let recorded = self.injected.blocks.get(turn);
        if recorded.is_some() && self.context.settings.redact_patterns.is_empty() {
            return recorded.cloned();
        }
        let now = self.context.recheck_all(items);
        let is_unchanged = now.iter().zip(items).all(|(now, then)| now.content == then.content);
        recorded.filter(|_| is_unchanged).cloned().or_else(|| render::block(&now))
    }

    /// The block that follows each of `prompts`.
    pub fn blocks(&self, prompts: &HashSet<&str>) -> Vec<(String, String)> {
        let present = self.injected.turns.iter().filter(|(turn, _)| prompts.contains(turn.as_str()));
        present.filter_map(|(turn, items)| Some((turn.clone(), self.block(turn, items)?))).collect()
    }

    /// Adds a turn's items, or with an empty `turn` the snapshot, in place of any that it had.
    pub fn give(&mut self, turn: &str, items: Vec<MemoryItem>) {
        self.injected.blocks.remove(turn);
        self.injected.blocks.extend(render::block(&items).map(|block| (turn.to_owned(), block)));
        if turn.is_empty() {
            self.injected.snapshot = Some(items);
        } else {
            self.injected.turns.push((turn.to_owned(), items));
        }
    }

    /// Gives the chat its snapshot, from what was found at the screen's `revision`.
    pub fn take_snapshot(&mut self, stored: snapshot::Stored, revision: i64) {
        let mut items = snapshot::candidates(stored.profile, stored.own);
        self.drop_forgotten(&mut items, revision);
        self.give("", self.choose(&items, self.context.settings.context_tokens));
    }

    /// Takes back the items of `turn` that are not in `left`, which is what a request kept of its
    /// memory, and says whether there were any.
    pub fn drop_pruned(&mut self, turn: &str, left: &str) -> bool {
        let Some((_, items)) = self.injected.turns.iter_mut().find(|(id, _)| id == turn) else {
            return false;
        };
        let is_pruned = |item: &mut MemoryItem| !left.contains(&render::one_line(&item.content));
        let pruned: Vec<_> = items.extract_if(.., is_pruned).collect();
        if !pruned.is_empty() {
            self.injected.blocks.remove(turn);
            self.injected.blocks.extend(render::block(&*items).map(|block| (turn.to_owned(), block)));
        }
        self.note_lost(&pruned)
    }

    fn note_lost(&mut self, items: &[MemoryItem]) -> bool {
        self.injected.profile_owed |=
            items.iter().any(|item| matches!(item.section, Section::Card | Section::Profile));
        !items.is_empty()
    }

    /// Takes back what came with the prompts before `latest` that are no longer among `prompts`, and
    /// says whether there were any. The hosts' ids sort by time.
    pub fn drop_undone(&mut self, prompts: &HashSet<&str>, latest: &str) -> bool {
        let is_undone =
            |(turn, _): &mut (String, _)| turn.as_str() < latest && !prompts.contains(turn.as_str());
        let undone: Vec<_> =
            self.injected.turns.extract_if(.., is_undone).flat_map(|(_, facts)| facts).collect();
        self.note_lost(&undone)
    }

    /// Drops what was forgotten or replaced since `items` were found, at the screen's `revision`.
    pub fn drop_forgotten(&self, items: &mut Vec<MemoryItem>, revision: i64) {
        if revision != self.screen.revision {
            let source = Source::Honcho { project: self.resolved.project };
            items.retain(|item| {
                !self.screen.withholds(&item.content, source)
                    && !item.origin.as_ref().is_some_and(|id| self.screen.has_message(id))
            });
        }
    }

    fn mark_missing_files(&self, item: &mut MemoryItem) {
        let top = self.context.project.top();
        for file in std::mem::take(&mut item.files).iter().filter(|file| !top.join(file).exists()) {
            let remark = self.context.redactor.text(&format!("({file} no longer exists)"));
            item.content = Redacted::join(&[item.content.clone(), remark], " ");
        }
    }

    /// Those of `candidates` that were not given already.
    pub fn fresh(&self, candidates: &[MemoryItem]) -> Vec<MemoryItem> {
        budget::fresh(self.context.recheck_all(candidates), self.injected.facts())
    }

    /// As [`Self::fresh`] and [`Self::drop_forgotten`], for one item that would come `beside` others.
    pub fn unless_given(&self, item: MemoryItem, beside: &[MemoryItem], revision: i64) -> Option<MemoryItem> {
        let mut items = self.context.recheck_all(&[item]);
        self.drop_forgotten(&mut items, revision);
        let item = items.pop()?;
        let is_given = |other: &MemoryItem| {
            budget::is_within(&item, other) || item.section == Section::User && other.content == item.content
        };
        (!self.injected.facts().chain(beside).any(is_given)).then_some(item)
    }

    pub fn choose(&self, candidates: &[MemoryItem], tokens: usize) -> Vec<MemoryItem> {
        let mut candidates = self.context.recheck_all(candidates);
        budget::shorten_prose(&mut candidates, tokens);
        let mut fresh = budget::fresh(candidates, self.injected.facts());
        for item in fresh.iter_mut().filter(|item| !item.files.is_empty()) {
            self.mark_missing_files(item);
        }
        budget::fit(fresh, tokens)
    }
}
