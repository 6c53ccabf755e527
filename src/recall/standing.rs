//! A chat's memory as the store has it, and what may still be added.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{budget, render};
use crate::scope::Scope;
use crate::store::facts::{Fact, Given, Section};
use crate::store::forgotten::Forgotten;
use crate::store::places::Place;

pub struct Standing {
    pub scope: Arc<Scope>,
    pub place: Place,
    pub given: Given,
    pub forgotten: Forgotten,
}

impl Standing {
    pub fn block(&self, facts: &[Fact]) -> Option<String> {
        render::block(&self.screen(facts))
    }

    /// The block that follows each of `prompts`.
    pub fn blocks(&self, prompts: &HashSet<&str>) -> HashMap<String, String> {
        let present = self.given.turns.iter().filter(|(turn, _)| prompts.contains(turn.as_str()));
        present.filter_map(|(turn, facts)| Some((turn.clone(), self.block(facts)?))).collect()
    }

    /// Takes back what came with the prompts before `latest` that are no longer among `prompts`, and
    /// says whether there were any. The hosts' ids sort by time.
    pub fn drop_undone(&mut self, prompts: &HashSet<&str>, latest: &str) -> bool {
        let is_undone =
            |(turn, _): &mut (String, _)| turn.as_str() < latest && !prompts.contains(turn.as_str());
        let undone: Vec<_> =
            self.given.turns.extract_if(.., is_undone).flat_map(|(_, facts)| facts).collect();
        self.given.profile_owed |=
            undone.iter().any(|fact| matches!(fact.section, Section::Card | Section::Profile));
        !undone.is_empty()
    }

    fn screen(&self, facts: &[Fact]) -> Vec<Fact> {
        self.scope.screen(&self.forgotten, facts)
    }

    /// Those of `candidates` that are neither forgotten nor given already.
    pub fn fresh(&self, candidates: &[Fact]) -> Vec<Fact> {
        let mut fresh = budget::fresh(self.screen(candidates), self.given.facts());
        fresh.retain(|fact| !fact.origin.as_ref().is_some_and(|id| self.forgotten.has_message(id)));
        fresh
    }

    pub fn choose(&self, mut candidates: Vec<Fact>, tokens: usize) -> Vec<Fact> {
        candidates = self.screen(&candidates);
        budget::shorten_prose(&mut candidates, tokens);
        budget::fit(budget::fresh(candidates, self.given.facts()), tokens)
    }
}
