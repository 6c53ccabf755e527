//! A fact as it is recognised in other text, and the masking of the sentences that match.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

use super::statement::{Names, Statement, clauses};
use crate::redact::Redacted;
use crate::text::fold::{digest, fold};

pub const MARKER: &str = "[forgotten]";

#[derive(Serialize, Deserialize)]
pub struct Gist {
    pub folded: String,
    /// The whole fact, and each sentence of a longer one that says something by itself.
    statements: Vec<Statement>,
}

impl Gist {
    pub fn new(fact: &str, names: &Names) -> Self {
        let mut statements: Vec<_> =
            fact.unicode_sentences().map(|text| Statement::new(text, names)).collect();
        if statements.len() > 1 {
            statements.retain(|sentence| sentence.len() > 2);
            statements.push(Statement::new(fact, names));
        }
        Self { folded: fold(fact), statements }
    }

    /// For keeping where the words must not be.
    pub fn hashed(&self) -> Self {
        Self {
            folded: digest(&self.folded),
            statements: self.statements.iter().map(Statement::hashed).collect(),
        }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.statements.iter().flat_map(Statement::keys)
    }

    /// How many keys its shortest statement has.
    pub fn fewest_keys(&self) -> usize {
        self.statements.iter().map(|statement| statement.keys().count()).min().unwrap_or(0)
    }

    /// `test` is one of [`Statement`]'s comparisons.
    pub fn matches(&self, sentence: &Statement, test: fn(&Statement, &Statement) -> bool) -> bool {
        self.statements.iter().any(|fact| test(sentence, fact))
    }

    /// Whether each says what the other does, and so nothing more.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.folded == other.folded
            || self.whole().zip(other.whole()).is_some_and(|(one, other)| {
                one.states(other)
                    && other.states(one)
                    && one.len().abs_diff(other.len()) * 3 <= one.len().min(other.len())
            })
    }

    pub fn is_close_to(&self, other: &Self) -> bool {
        self.whole().zip(other.whole()).is_some_and(|(one, other)| one.is_close_to(other))
    }

    pub fn whole(&self) -> Option<&Statement> {
        self.statements.last()
    }

    /// A quick test that rules out nearly all text that does not state it.
    pub fn could_be_stated_in(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        self.statements.iter().any(|fact| fact.could_be_stated_in(&lower))
    }

    /// A quick test that rules most text out.
    pub fn could_be_in(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        self.keys().any(|key| lower.contains(key))
    }
}

/// The sentences of `text` that `matches` accepts, or their clauses where those do by themselves.
pub fn spans(
    text: &str,
    names: &Names,
    mut matches: impl FnMut(&Statement, &str) -> bool,
) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (start, sentence) in text.split_sentence_bound_indices() {
        let mut is_match = |part: &Range<usize>| {
            let part = &sentence[part.clone()];
            part.trim() != MARKER && matches(&Statement::new(part, names), part)
        };
        let mut parts = clauses(sentence);
        let has_several = parts.len() > 1;
        parts.retain(&mut is_match);
        if has_several && parts.is_empty() {
            parts.extend(Some(0..sentence.len()).filter(is_match));
        }
        found.extend(parts.into_iter().map(|part| {
            let words = &sentence[part.clone()];
            let from = start + part.start + words.len() - words.trim_start().len();
            from..from + words.trim().len()
        }));
    }
    found
}

pub fn masked(text: &Redacted, spans: &[Range<usize>]) -> Redacted {
    Redacted::join(&around(spans, text.len()).map(|kept| text.slice(kept)).collect::<Vec<_>>(), MARKER)
}

/// For the host's own text, which is never stored.
pub fn masked_plain(text: &str, spans: &[Range<usize>]) -> String {
    around(spans, text.len()).map(|kept| &text[kept]).collect::<Vec<_>>().join(MARKER)
}

fn around(spans: &[Range<usize>], length: usize) -> impl Iterator<Item = Range<usize>> + '_ {
    let starts = std::iter::once(0).chain(spans.iter().map(|span| span.end));
    starts.zip(spans.iter().map(|span| span.start).chain([length])).map(|(start, end)| start..end)
}

/// Whether masking has left nothing to read.
pub fn is_spent(text: &str) -> bool {
    text.contains(MARKER) && text.split(MARKER).all(|rest| !rest.contains(char::is_alphanumeric))
}
