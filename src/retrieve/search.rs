//! Whole messages and facts, ranked by their best passage.

use std::collections::HashSet;

use rusqlite::{Connection, Result};

use super::candidates::{Effort, Reader};
use super::corrections;
use super::meaning::Meaning;
use super::query::Query;
use super::quote::Quotes;
use super::score::{self, Score};
use crate::fact::{Fact, State};
use crate::store::destinations::Destination;
use crate::store::facts::{self, Filter};
use crate::store::messages::{self, Message};
use crate::store::passages::{self, Holds, Partition, Passage};

/// Without a word in common, what a passage must score when someone asked.
const BY_MEANING_ALONE: f32 = 0.6;
/// An earlier question shares the most words with this one, and does not answer it.
const QUESTION: f32 = 0.7;
/// What only says again what another result says comes after all that is new.
const REPEAT: f32 = 0.1;
/// So many of the best statements are checked for a later correction, which then comes ahead of them.
const CHECKED: usize = 2;
/// Among more passages than `LARGE`, a search first reads only the rarer terms' postings. It reads on if
/// too few of those are wanted.
const FIRST_POSTINGS: u32 = 80_000;
const LARGE: u32 = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Nobody asked, so an unrelated prompt must find nothing.
    Recall,
    /// Any match will do, and more is read.
    Search,
}

pub struct Match<T> {
    pub row: T,
    pub score: Score,
}

pub struct Search<'a> {
    pub db: &'a Connection,
    pub destination: i64,
    pub query: &'a Query,
    pub meaning: Option<&'a Meaning>,
    pub purpose: Purpose,
    pub limit: usize,
}

impl Search<'_> {
    /// The best prompts, replies and tool notes that `wanted` accepts, of one project or of all.
    pub fn messages(
        &self,
        project: Option<i64>,
        wanted: impl Fn(&Message) -> bool,
    ) -> Result<Vec<Match<Message>>> {
        let mut partitions = passages::partitions(self.db, Some(self.destination), project)?;
        partitions.retain(|partition| partition.holds != Holds::Facts);
        let mut found = self.best(&partitions, |id| Ok(messages::get(self.db, id)?.filter(&wanted)))?;
        for found in found.iter_mut().filter(|found| crate::text::is_question(&found.row.content)) {
            found.score.total *= QUESTION;
        }
        found.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
        found.truncate(self.limit);
        Ok(found)
    }

    /// The best facts of the account's collection.
    pub fn facts(&self, account: &Destination, filter: Filter) -> Result<Vec<Match<Fact>>> {
        let wanted = |fact: &Fact| {
            fact.observer.as_deref() == account.observer.as_deref()
                && (filter.seen || fact.state != State::Seen)
                && filter.holding_in.is_none_or(|project| fact.holds_in(project))
        };
        let partitions = passages::partitions(self.db, Some(self.destination), Some(0))?;
        let mut found = self.best(&partitions, |id| Ok(facts::get(self.db, id)?.filter(wanted)))?;
        found.truncate(self.limit);
        Ok(found)
    }

    /// Up to twice the limit.
    fn best<T>(
        &self,
        partitions: &[Partition],
        load: impl Fn(i64) -> Result<Option<T>>,
    ) -> Result<Vec<Match<T>>> {
        if partitions.is_empty() {
            return Ok(Vec::new());
        }
        let effort = if self.purpose == Purpose::Recall { Effort::FACTS } else { Effort::SEARCH };
        let effort = Effort { picks: effort.picks.max(self.limit * 2), ..effort };
        let size: u32 = partitions.iter().map(|partition| partition.size).sum();
        if effort.postings > FIRST_POSTINGS && size > LARGE {
            let found = self.best_with(Effort { postings: FIRST_POSTINGS, ..effort }, partitions, &load)?;
            if found.len() >= self.limit {
                return Ok(found);
            }
        }
        self.best_with(effort, partitions, &load)
    }

    fn best_with<T>(
        &self,
        effort: Effort,
        partitions: &[Partition],
        load: &impl Fn(i64) -> Result<Option<T>>,
    ) -> Result<Vec<Match<T>>> {
        let wanted = |passage: &Passage| Ok(load(passage.source)?.is_some());
        let mut reader = Reader::new(self.db, partitions, &wanted, effort);
        let (subject, candidates) = reader.gather(self.query, || self.meaning)?;
        let (scores, mut seen) = (subject.score_all(&candidates), HashSet::new());
        let (mut found, mut taken) = (Vec::new(), Vec::<&Passage>::new());
        let mut checks = 0;
        for at in score::ranking(&candidates, &scores) {
            let (passage, mut score) = (&candidates[at].passage, scores[at]);
            let is_match = match self.purpose {
                Purpose::Recall => score.total >= 1.0,
                Purpose::Search => {
                    let alone = subject.score_alone(passage, candidates[at].vector.as_ref());
                    alone.words > 0.0 || alone.total >= BY_MEANING_ALONE
                }
            };
            if !is_match || !seen.insert(passage.source) {
                continue;
            }
            if passage.chat.is_some() {
                if score.is_echo || taken.iter().any(|other| other.terms.stems == passage.terms.stems) {
                    score.total *= REPEAT;
                } else if checks < CHECKED && passages::is_statement(passage.id) {
                    checks += 1;
                    let quotes = Quotes::new(self.db);
                    let later =
                        corrections::find(&reader, &quotes, self.query, &candidates[at], &candidates, false)?;
                    if let Some(later) = later {
                        found.retain(|(source, _)| *source != later.passage.source);
                        seen.insert(later.passage.source);
                        found.push((later.passage.source, score));
                    }
                }
                taken.push(passage);
            }
            found.push((passage.source, score));
        }
        found.sort_by(|(_, a), (_, b)| b.total.total_cmp(&a.total));
        let found =
            found.into_iter().map(|(source, score)| Ok(load(source)?.map(|row| Match { row, score })));
        found.filter_map(Result::transpose).take(self.limit * 2).collect()
    }
}
