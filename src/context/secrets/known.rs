//! What one chat has shown to be secret.

use std::ops::Range;
use std::sync::Arc;

use super::evidence::Found;
use super::passages::Passages;
use super::shapes::{self, Shape, Shapes};
use super::values::Values;
use crate::redact::{KnownSecrets, Redactor};

/// Beyond this, values are known by their shapes.
const MOST_VALUES: usize = 10_000;
const MOST_RUNS: usize = 500_000;

/// Whether a secret can be one that the chat's stored shapes count already.
#[derive(Clone, Copy, PartialEq)]
pub enum Novelty {
    JustSaid,
    InHistory,
}

#[derive(Default, Clone)]
pub struct Known {
    values: Values,
    passages: Box<Passages>,
    learnt: Shapes,
    /// Of every secret that the chat has held, learnt here or not.
    held: Shapes,
    has_history: bool,
}

impl Known {
    /// `redactor`, for the text of this chat.
    pub fn added_to(self: &Arc<Self>, redactor: &Redactor) -> Redactor {
        if self.is_empty() { redactor.clone() } else { redactor.with_known(self.clone()) }
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Without the private passages, whose words may have been said openly before, and without shapes.
    pub fn values_in(&self, text: &str) -> Vec<Range<usize>> {
        self.values.find(text)
    }

    pub fn is_empty(&self) -> bool {
        self.values.len() == 0 && self.held.is_empty()
    }

    /// Whether the agent may know private sentences that nothing here could recognise.
    pub fn is_blind(&self) -> bool {
        self.has_lost(Shape::PHRASE) && !self.has_history || self.passages.len() >= MOST_RUNS
    }

    pub fn shapes(&self) -> &Shapes {
        &self.held
    }

    /// Takes in what an earlier run, or another process, has counted.
    pub fn expect(&mut self, stored: &Shapes) {
        for (shape, count) in stored {
            self.hold_at_least(*shape, *count);
        }
    }

    pub fn learn(&mut self, found: &[Found], novelty: Novelty) {
        let mut shapes = Vec::new();
        for Found { secrets, namesakes, passages, public, .. } in found {
            for secret in secrets {
                if self.values.len() < MOST_VALUES {
                    shapes.extend(self.values.learn(secret));
                } else {
                    self.hold_at_least(Shape::of(secret), u32::MAX);
                }
            }
            for namesake in namesakes.iter().take(MOST_VALUES.saturating_sub(self.values.len())) {
                self.values.learn_namesake(namesake);
            }
            for passage in passages {
                if self.passages.len() < MOST_RUNS {
                    shapes.extend(self.passages.learn(passage, public));
                }
            }
        }
        for shape in shapes {
            let learnt = *self.learnt.entry(shape).and_modify(|count| *count += 1).or_insert(1);
            let held = self.held.get(&shape).map_or(1, |held| held.saturating_add(1));
            self.hold_at_least(shape, if novelty == Novelty::JustSaid { held } else { learnt });
        }
        self.has_history |= novelty == Novelty::InHistory;
        // Of lost sentences, the agent knows what the summaries say.
        if self.has_lost(Shape::PHRASE) {
            for summary in found.iter().filter_map(|found| found.summary.as_ref()) {
                self.passages.learn_sentences(summary);
            }
        }
    }

    fn hold_at_least(&mut self, shape: Shape, count: u32) {
        let held = self.held.entry(shape).or_default();
        *held = count.max(*held);
    }

    fn has_lost(&self, shape: Shape) -> bool {
        self.held.get(&shape) > self.learnt.get(&shape)
    }
}

impl KnownSecrets for Known {
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let lost: Vec<_> = self.held.keys().copied().filter(|shape| self.has_lost(*shape)).collect();
        [self.values.find(text), self.passages.find(text), shapes::find(&lost, text)].concat()
    }
}
