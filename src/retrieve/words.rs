//! Local full-text search. Each term reads a bounded number of hits, so that a search costs
//! about the same however large the store is.

use std::collections::{HashMap, HashSet};

use rusqlite::{Connection, Result as Sql};
use unicode_segmentation::UnicodeSegmentation;

use crate::fact::{Fact, State};
use crate::store::destinations::Destination;
use crate::store::facts;
use crate::store::messages::{self, Message};
use crate::store::terms::{self, Index};
use crate::text::is_question;
use crate::text::terms::{Occurrence, Term, occurrences};

const MAX_TERMS: usize = 16;
/// Only the start of a long prompt is searched for, and a question that it ends on.
const MAX_QUERY_BYTES: usize = 4_000;
/// Terms count together only within this many bytes, or a long paste would match everything.
const PASSAGE_BYTES: usize = 400;

#[derive(Clone)]
pub struct Query {
    /// Each term, and whether it is a whole identifier.
    terms: Vec<(Term, bool)>,
    /// How many of the terms, from the first, are those of a closing question.
    closing: usize,
    /// Someone asked for this search, so any match will do and more are read.
    asked: bool,
}

pub struct Match<T> {
    pub row: T,
    /// The byte of the row's text from which the most terms stand together.
    pub passage: usize,
    score: f64,
}

impl Query {
    /// For recall, where an unrelated prompt must find nothing.
    pub fn for_prompt(text: &str) -> Self {
        let mut found = occurrences(&text[..text.floor_char_boundary(MAX_QUERY_BYTES)]);
        found.sort_by_key(|found| !found.identifier);
        let end = &text[text.ceil_char_boundary(text.len().saturating_sub(PASSAGE_BYTES))..];
        let question = end.unicode_sentences().last().filter(|sentence| is_question(sentence));
        let mut seen = HashSet::new();
        let mut unseen = |found: Vec<Occurrence>, most: usize| -> Vec<_> {
            found.iter().filter(|f| seen.insert(f.term)).take(most).map(|f| (f.term, f.identifier)).collect()
        };
        let closing = unseen(question.map(occurrences).unwrap_or_default(), MAX_TERMS / 2);
        let rest = unseen(found, MAX_TERMS - closing.len());
        Self { closing: closing.len(), terms: [closing, rest].concat(), asked: false }
    }

    pub fn for_search(text: &str) -> Self {
        Self { asked: true, ..Self::for_prompt(text) }
    }

    /// The byte of `text` from which the most terms stand together.
    pub fn passage_in(&self, text: &str) -> usize {
        self.best_passage(text, &[1.0; MAX_TERMS]).map_or(0, |(_, passage)| passage)
    }

    /// The best messages that `wanted` accepts; with a `project`, among its prompts and replies alone.
    pub fn messages(
        &self,
        db: &Connection,
        project: Option<i64>,
        limit: usize,
        wanted: impl Fn(&Message) -> bool,
    ) -> Sql<Vec<Match<Message>>> {
        let load = |id| Ok(messages::get(db, id)?.filter(&wanted));
        let partitions = match project {
            Some(project) => vec![project],
            None => terms::partitions(db)?,
        };
        self.best(db, Index::Messages, &partitions, limit, load, |message| &message.content)
    }

    /// The best conclusions in the destination's collection.
    pub fn conclusions(
        &self,
        db: &Connection,
        destination: &Destination,
        filter: facts::Filter,
        limit: usize,
    ) -> Sql<Vec<Match<Fact>>> {
        let id = destination.find(db)?;
        let wanted = |c: &Fact| {
            c.destination == id
                && c.observer.as_deref() == destination.observer.as_deref()
                && (filter.seen || c.state != State::Seen)
                && filter.holding_in.map_or(c.replaced_by.is_none(), |project| c.holds_in(project))
        };
        let load = |id| Ok(facts::get(db, id)?.filter(wanted));
        self.best(db, Index::Conclusions, &[0], limit, load, |conclusion| &conclusion.content)
    }

    fn best<T>(
        &self,
        db: &Connection,
        index: Index,
        partitions: &[i64],
        limit: usize,
        load: impl Fn(i64) -> Sql<Option<T>>,
        text: impl Fn(&T) -> &str,
    ) -> Sql<Vec<Match<T>>> {
        let (weights, candidates) =
            if partitions.is_empty() { Default::default() } else { self.candidates(db, index, partitions)? };
        let rows = candidates.into_iter().take(if self.asked { usize::MAX } else { 300 });
        // A turn waits while these are read, and a message can be long.
        let pool = if self.asked || matches!(index, Index::Conclusions) { limit * 3 } else { limit * 3 / 2 };
        let mut matches = Vec::new();
        for row in rows.filter_map(|id| load(id).transpose()).take(pool) {
            let row = row?;
            if let Some((score, passage)) = self.best_passage(text(&row), &weights) {
                // An earlier question shares the most words with this one, and does not answer it.
                let score = if is_question(text(&row)) { score / 2.0 } else { score };
                matches.push(Match { row, passage, score });
            }
        }
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        matches.truncate(limit);
        Ok(matches)
    }

    /// Each term's weight, and the rows that hold any, likeliest and newest first.
    fn candidates(&self, db: &Connection, index: Index, partitions: &[i64]) -> Sql<(Vec<f64>, Vec<i64>)> {
        let cap: u32 = if self.asked { 5_000 } else { 100 };
        let hits = |terms: &[Term]| {
            let on_any_shelf = |term: &Term| {
                let forms: Vec<_> =
                    partitions.iter().map(|partition| term.in_partition(*partition).to_string()).collect();
                format!("({})", forms.join(" OR "))
            };
            let all: Vec<_> = terms.iter().map(on_any_shelf).collect();
            terms::newest_matching(db, index, &all.join(" AND "), cap)
        };
        let (mut weights, mut common) = (Vec::new(), Vec::new());
        let mut scores: HashMap<i64, f64> = HashMap::new();
        for &(term, _) in &self.terms {
            let ids = hits(&[term])?;
            let weight = rarity(&ids, cap);
            if ids.len() == cap as usize {
                common.push((weight, term));
            }
            weights.push(weight);
            for id in ids {
                *scores.entry(id).or_default() += weight;
            }
        }
        // An old row that holds several common terms is past the end of each one's hits.
        common.sort_by(|a, b| b.0.total_cmp(&a.0));
        for together in (2..=3).filter_map(|count| common.get(..count)) {
            let (weights, terms): (Vec<f64>, Vec<Term>) = together.iter().copied().unzip();
            for id in hits(&terms)? {
                let score = scores.entry(id).or_default();
                *score = score.max(weights.iter().sum());
            }
        }
        let mut ranked: Vec<_> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0)));
        Ok((weights, ranked.into_iter().map(|(id, _)| id).collect()))
    }

    fn best_passage(&self, text: &str, weights: &[f64]) -> Option<(f64, usize)> {
        let hits: Vec<(usize, usize)> = occurrences(text)
            .iter()
            .filter_map(|found| {
                Some((found.at, self.terms.iter().position(|(term, _)| *term == found.term)?))
            })
            .collect();
        let mut best: Option<(f64, usize)> = None;
        for (first, &(start, _)) in hits.iter().enumerate() {
            let mut matched = [false; MAX_TERMS];
            for &(_, term) in hits[first..].iter().take_while(|(at, _)| *at < start + PASSAGE_BYTES) {
                matched[term] = true;
            }
            let score = weights.iter().zip(matched).filter(|(_, hit)| *hit).map(|(weight, _)| weight).sum();
            if self.is_relevant(matched) && best.as_ref().is_none_or(|(most, _)| score > *most) {
                best = Some((score, start));
            }
        }
        best
    }

    /// A shared identifier, or a fair share of the prompt's terms: one of three, two of eight, three of more.
    /// Two from a closing question do, however much comes before it.
    fn is_relevant(&self, matched: [bool; MAX_TERMS]) -> bool {
        let needed = match self.terms.len() {
            0..=3 => 1,
            4..=8 => 2,
            _ => 3,
        };
        let count = |terms: &[bool]| terms.iter().filter(|hit| **hit).count();
        self.asked
            || count(&matched) >= needed
            || count(&matched[..self.closing]) >= 2
            || self.terms.iter().zip(matched).any(|((_, identifier), hit)| *identifier && hit)
    }
}

/// Rare terms weigh more. Past the cap, how far back the hits reach tells how common one is.
#[expect(clippy::cast_precision_loss, reason = "an estimate")]
fn rarity(ids: &[i64], cap: u32) -> f64 {
    match (ids.first(), ids.last()) {
        (Some(newest), Some(oldest)) if ids.len() == cap as usize => {
            1.0 - f64::from(cap) / (newest - oldest + 2) as f64
        }
        _ => 1.0 + (f64::from(cap) / ids.len().max(1) as f64).ln() / 2.0,
    }
}
