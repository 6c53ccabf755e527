//! A chat's memory as the store has it, and what may still be added.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{budget, render};
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::forget::Forgotten;
use crate::store::destinations::ResolvedTarget;
use crate::store::injected::Injected;

pub struct ChatMemory {
    pub context: Arc<ProjectContext>,
    pub resolved: ResolvedTarget,
    pub injected: Injected,
    pub forgotten: Forgotten,
}

impl ChatMemory {
    pub fn block(&self, facts: &[MemoryItem]) -> Option<String> {
        render::block(&self.screen(facts))
    }

    /// The block that follows each of `prompts`.
    pub fn blocks(&self, prompts: &HashSet<&str>) -> HashMap<String, String> {
        let present = self.injected.turns.iter().filter(|(turn, _)| prompts.contains(turn.as_str()));
        present.filter_map(|(turn, facts)| Some((turn.clone(), self.block(facts)?))).collect()
    }

    /// Takes back what came with the prompts before `latest` that are no longer among `prompts`, and
    /// says whether there were any. The hosts' ids sort by time.
    pub fn drop_undone(&mut self, prompts: &HashSet<&str>, latest: &str) -> bool {
        let is_undone =
            |(turn, _): &mut (String, _)| turn.as_str() < latest && !prompts.contains(turn.as_str());
        let undone: Vec<_> =
            self.injected.turns.extract_if(.., is_undone).flat_map(|(_, facts)| facts).collect();
        self.injected.profile_owed |=
            undone.iter().any(|fact| matches!(fact.section, Section::Card | Section::Profile));
        !undone.is_empty()
    }

    fn screen(&self, facts: &[MemoryItem]) -> Vec<MemoryItem> {
        self.forgotten.shown(&self.context, facts)
    }

    /// Those of `candidates` that are neither forgotten nor given already.
    pub fn fresh(&self, candidates: &[MemoryItem]) -> Vec<MemoryItem> {
        let mut fresh = budget::fresh(self.screen(candidates), self.injected.facts());
        fresh.retain(|fact| !fact.origin.as_ref().is_some_and(|id| self.forgotten.has_message(id)));
        fresh
    }

    pub fn choose(&self, mut candidates: Vec<MemoryItem>, tokens: usize) -> Vec<MemoryItem> {
        candidates = self.screen(&candidates);
        budget::shorten_prose(&mut candidates, tokens);
        budget::fit(budget::fresh(candidates, self.injected.facts()), tokens)
    }
}
