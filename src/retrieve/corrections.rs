//! Looks for what the user said later on a hit's subject. It may share no word with the query:
//! "it's Postmark now, SendGrid is gone" is found from the hit that names SendGrid.

use std::collections::HashSet;

use rusqlite::Result;

use super::candidates::Reader;
use super::query::{Query, Word};
use super::quote::Quotes;
use super::score::{self, Candidate, Subject, WeightedWord};
use crate::store::passages::{self, Passage};
use crate::text::passages::sentences;
use crate::text::terms::{self, Occurrence, Terms};
use crate::text::{cues, words};

const MOST_WORDS: usize = 8;
const PICKS: usize = 12;
/// Of what is no statement. A task may change a fact too.
const TASK_PICKS: usize = 6;
/// What a later statement must score against the hit: if it is worded as a change or takes up a
/// rare name, if it may be a change, and if it is any other remark.
const AS_CHANGE: f32 = 0.5;
const AS_HINT: f32 = 0.9;
const AS_REMARK: f32 = 2.0;
/// A name is rare if at most this many passages have it.
const FEW: usize = 8;
/// What taking up such a name adds to the score.
const NAMED: f32 = 0.3;
/// Among this many passages, a word that only two have is as good as a name.
const MANY: usize = 500;
/// In terms. A longer passage is about many things, and a word or a number in it tells little.
const BRIEF: usize = 14;

/// `candidates` are the query's, which are looked at too. Routine work is full of look-alikes, so one
/// that is in no way worded as a change counts only `for_leading` hits.
pub fn find(
    reader: &Reader,
    quotes: &Quotes,
    query: &Query,
    hit: &Candidate,
    candidates: &[Candidate],
    for_leading: bool,
) -> Result<Option<Candidate>> {
    let quote = quotes.of(&hit.passage)?;
    let is_hit_terse = is_terse(&hit.passage, quote.text());
    let told = if is_hit_terse { quote.text() } else { &quote.text()[query.passage_in(quote.text())..] };
    let (mut found, mut seen) = (terms::occurrences(told), HashSet::new());
    found.retain(|word| seen.insert(word.term));
    found.truncate(MOST_WORDS);
    let words: Vec<_> = found.iter().map(|word| Word { stem: word.term, variants: Vec::new() }).collect();
    let matches = reader.postings.look_up(&words, 0)?;
    let (stated, others): (Vec<_>, _) =
        matches.passages.into_iter().partition(|&id| passages::is_statement(id));
    let is_fact = is_hit_terse && passages::is_statement(hit.passage.id);
    let tasks = reader.first_wanted(others, if is_fact { TASK_PICKS } else { 0 })?;
    let mut further = Vec::new();
    for passage in
        reader.first_wanted(stated, PICKS)?.into_iter().chain(tasks.into_iter().filter(|one| one.is_prompt))
    {
        further.push(Candidate { vector: reader.vector(passage.id)?, passage, follows: false });
    }

    let among = reader.size();
    let is_telling = |(word, weighed): &(&Occurrence, &WeightedWord)| {
        let is_in_at_most = |count| weighed.weight >= score::rarity(count, among);
        is_name(told, word.at) && is_in_at_most(FEW) || among >= MANY && is_in_at_most(2)
    };
    let names: Vec<_> =
        found.iter().zip(&matches.words).filter(is_telling).map(|(word, _)| word.term).collect();
    let subject = Subject { words: matches.words, vector: hit.vector.clone(), among, ..Subject::default() };
    let mut later = Vec::new();
    for candidate @ Candidate { passage, vector, .. } in candidates.iter().chain(&further) {
        if (passages::is_statement(passage.id) || passage.is_prompt && is_brief(passage))
            && said(passage) > said(&hit.passage)
            && passage.terms.stems != hit.passage.terms.stems
        {
            let is_named = names.iter().any(|&name| passage.terms.count(name) > 0);
            let score =
                subject.score_alone(passage, vector.as_ref()).total + if is_named { NAMED } else { 0.0 };
            later.extend((score >= AS_CHANGE).then_some(Later { candidate, score, is_named }));
        }
    }
    later.sort_by(|a, b| {
        b.score.total_cmp(&a.score).then(b.candidate.passage.id.cmp(&a.candidate.passage.id))
    });
    later.dedup_by_key(|later| later.candidate.passage.id);

    // Of several changes the last one holds, unless it is much less to the point.
    let mut best: Option<(f32, &Candidate)> = None;
    for later in later.into_iter().take(PICKS * 2) {
        let passage = &later.candidate.passage;
        let is_better =
            best.is_none_or(|(top, other)| later.score * 1.5 > top && said(passage) > said(&other.passage));
        let is_restated = for_leading && later.score >= AS_REMARK && passages::is_statement(passage.id);
        if is_better && (is_restated || later.corrects(quotes.of(passage)?.text(), told, is_fact)) {
            best = Some((best.map_or(later.score, |(top, _)| top), later.candidate));
        }
    }
    Ok(best.map(|(_, candidate)| candidate.clone()))
}

/// Something that the user said after a hit.
struct Later<'a> {
    candidate: &'a Candidate,
    /// Against the hit.
    score: f32,
    /// It takes up a rare name of the hit's.
    is_named: bool,
}

impl Later<'_> {
    /// Whether its `text` may overturn what was `told`. With `is_fact`, that is one thing that the user stated.
    fn corrects(&self, text: &str, told: &str, is_fact: bool) -> bool {
        let passage = &self.candidate.passage;
        if is_fact && rejects(text, told) {
            return true;
        }
        if !passages::is_statement(passage.id) {
            let sets_number = || is_fact && has_other_number(text, told);
            return self.score >= AS_HINT && (cues::orders_change(text) || sets_number());
        }
        let may_be_change = || cues::hints_at_change(text) || has_other_number(text, told);
        cues::reports_change(text)
            || is_terse(passage, text) && (self.is_named || self.score >= AS_HINT && may_be_change())
            || self.is_named && self.score >= AS_HINT && may_be_change()
    }
}

fn said(passage: &Passage) -> (i64, i64) {
    (passage.said_at, passage.source)
}

pub fn is_brief(passage: &Passage) -> bool {
    passage.terms.stems.len() <= BRIEF
}

/// It says one thing.
pub fn is_terse(passage: &Passage, text: &str) -> bool {
    is_brief(passage) && sentences(text).nth(2).is_none()
}

/// Whether the word at the byte `at` has a capital, or a digit and is no small number. A sentence's first word may be a name too.
fn is_name(text: &str, at: usize) -> bool {
    let word = words::spans(&text[at..]).next().map_or("", |span| &text[at..][span]);
    word.contains(char::is_uppercase) || word.len() > 2 && word.contains(|c: char| c.is_ascii_digit())
}

/// `later` does away with something that `earlier` names.
fn rejects(later: &str, earlier: &str) -> bool {
    let rejected = cues::rejected(later);
    !rejected.is_empty() && terms::shared(&Terms::of(&rejected).stems, &Terms::of(earlier).stems) > 0
}

/// Both give a number, and `later` one that is not in `earlier`.
fn has_other_number(later: &str, earlier: &str) -> bool {
    let numbers = |text| str::split(text, |c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty());
    numbers(earlier).next().is_some()
        && numbers(later).any(|number| numbers(earlier).all(|old| old != number))
}
