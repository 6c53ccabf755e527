//! Keeps forgotten facts from the model.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rusqlite::{Connection, Result as Sql};
use serde_json::{Value, json};
use unicode_segmentation::UnicodeSegmentation;

use crate::clock;
use crate::context::ProjectContext;
use crate::fact::{MemoryItem, Section};
use crate::redact::Redactor;
use crate::store::forgotten;
use crate::text::fold::Haystack;
use crate::text::terms::{Term, occurrences};

const MARKER: &str = "[forgotten]";
/// The turn that asks to forget a fact goes on for a while, and usually repeats it.
const AFTERMATH_MS: i64 = 120_000;

#[derive(Default)]
pub struct Forgotten {
    /// Folded.
    facts: Vec<String>,
    /// Each fact's terms, and the time until which a message that has them restates it.
    gists: Vec<(HashSet<Term>, i64)>,
    /// Saved conclusions that contain a forgotten one, such as its correction.
    outliving: Vec<String>,
    message_ids: Vec<String>,
}

fn terms(text: &str) -> HashSet<Term> {
    occurrences(text).iter().map(|found| found.term).collect()
}

impl Forgotten {
    pub fn load(db: &Connection, destination: i64) -> Sql<Self> {
        Self::behind(db, Some(destination))
    }

    /// For a chat's own history, which stays whatever the settings say now.
    pub fn anywhere(db: &Connection) -> Sql<Self> {
        Self::behind(db, None)
    }

    fn behind(db: &Connection, destination: Option<i64>) -> Sql<Self> {
        let rows = forgotten::all(db, destination)?;
        // A conclusion names the user, where the user said "I".
        let split = |(folded, content, user, time): (_, String, _, i64)| {
            (folded, (&terms(&content) - &terms(&format!("user {user}")), time + AFTERMATH_MS))
        };
        let (facts, gists) = rows.into_iter().map(split).unzip();
        let (outliving, message_ids) = (forgotten::outliving(db, destination)?, forgotten::message_ids(db)?);
        Ok(Self { facts, gists, outliving, message_ids })
    }

    pub fn exists(db: &Connection) -> Sql<bool> {
        forgotten::exists(db)
    }

    fn spans(&self, text: &str) -> Vec<Range<usize>> {
        if self.facts.is_empty() {
            return Vec::new();
        }
        let haystack = Haystack::new(text);
        let allowed = haystack.find(&self.outliving);
        let mut spans = haystack.find(&self.facts);
        spans.retain(|span| {
            !allowed.iter().any(|outer| outer != span && outer.start <= span.start && span.end <= outer.end)
        });
        spans.sort_by_key(|span| span.start);
        spans
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.spans(text).is_empty()
    }

    /// Whether a message says a forgotten fact in other words, as the one that it came from does, and
    /// the request to forget it: two thirds of the fact's terms, within a few sentences. What is said
    /// later is new, and may well be the correction.
    pub fn is_restated_in(&self, message: &str, said_at: i64) -> bool {
        !self.restating_words(message, said_at).is_empty()
    }

    /// The bytes at which the words of each restatement start.
    fn restating_words(&self, message: &str, said_at: i64) -> BTreeSet<usize> {
        let mut gists =
            self.gists.iter().filter(|(gist, until)| said_at <= *until && !gist.is_empty()).peekable();
        let found = if gists.peek().is_some() { occurrences(message) } else { Vec::new() };
        let mut words = BTreeSet::new();
        for (gist, _) in gists {
            let hits: Vec<_> = found.iter().filter(|one| gist.contains(&one.term)).collect();
            for first in 0..hits.len() {
                let near = hits[first..].iter().take_while(|one| one.at < hits[first].at + 400);
                if near.clone().map(|one| one.term).collect::<HashSet<_>>().len() * 3 >= gist.len() * 2 {
                    words.extend(near.map(|one| one.at));
                }
            }
        }
        words
    }

    /// A message from before a fact was forgotten, without the fact or the sentences that restate it.
    /// `None` if it has neither.
    pub fn withhold_from_earlier(&self, message: &str, said_at: i64) -> Option<String> {
        if !self.is_restated_in(message, said_at) {
            return None;
        }
        let message = self.withhold(message);
        let words = self.restating_words(&message, said_at);
        let screen = |(at, sentence): (usize, &str)| match words.range(at..at + sentence.len()).next() {
            Some(_) => format!("{MARKER}{}", &sentence[sentence.trim_end().len()..]),
            None => sentence.to_owned(),
        };
        Some(message.split_sentence_bound_indices().map(screen).collect())
    }

    /// The same for a message on its way to Honcho. What is said afterwards, however soon, may be the correction.
    pub fn withhold_from_waiting(&self, message: &str, said_at: i64) -> Option<String> {
        self.withhold_from_earlier(message, said_at + AFTERMATH_MS + 1)
    }

    pub fn has_message(&self, id: &str) -> bool {
        self.message_ids.iter().any(|known| known == id)
    }

    /// The facts that may be shown. Prose that mentions a forgotten one is still worth having without it.
    pub fn screen<'a>(&self, facts: impl IntoIterator<Item = &'a MemoryItem>) -> Vec<MemoryItem> {
        let screen = |fact: &MemoryItem| match fact.section {
            Section::Prompt | Section::Reply
                if self.is_restated_in(&fact.content, fact.dated.unwrap_or(0)) =>
            {
                None
            }
            _ if !self.is_in(&fact.content) => Some(fact.clone()),
            section => section.is_prose().then(|| MemoryItem {
                content: Redactor::default().text(&self.withhold(&fact.content)),
                ..fact.clone()
            }),
        };
        facts.into_iter().filter_map(screen).collect()
    }

    /// Those of `facts` that may be shown now, as they may be shown.
    pub fn shown(&self, context: &ProjectContext, facts: &[MemoryItem]) -> Vec<MemoryItem> {
        let recheck = |fact: MemoryItem| MemoryItem { content: context.recheck(fact.content), ..fact };
        self.screen(facts).into_iter().map(recheck).collect()
    }

    /// `text` with a marker in place of each forgotten fact.
    pub fn withhold(&self, text: &str) -> String {
        let (mut result, mut done) = (String::new(), 0);
        for span in self.spans(text) {
            if span.start >= done {
                result.push_str(&text[done..span.start]);
                result.push_str(MARKER);
            }
            done = done.max(span.end);
        }
        result + &text[done..]
    }

    /// As [`Self::withhold`], for text that may be the result of an earlier `honcho_search`.
    pub fn withhold_from_history(&self, text: &str) -> String {
        let mut result: Value = serde_json::from_str(text).unwrap_or_default();
        let mut changed = false;
        for item in result.get_mut("items").and_then(Value::as_array_mut).into_iter().flatten() {
            let field = |name| item[name].as_str().unwrap_or_default();
            let Some(said_at) = clock::parse(field("createdAt")) else { continue };
            if self.has_message(field("id")) || self.is_restated_in(field("content"), said_at) {
                (item["content"], changed) = (json!(MARKER), true);
            }
        }
        if changed { self.withhold(&format!("{result:#}")) } else { self.withhold(text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::fold::fold;

    #[test]
    fn a_correction_outlives_the_fact_that_it_contains() {
        let forgotten = Forgotten {
            facts: vec![fold("Prefers tabs.")],
            outliving: vec![fold("Prefers tabs in Makefiles only.")],
            ..Forgotten::default()
        };
        assert_eq!(
            forgotten.withhold("Ann prefers tabs. She prefers tabs in Makefiles only."),
            "Ann [forgotten]. She prefers tabs in Makefiles only."
        );
    }
}
