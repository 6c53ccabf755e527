//! Looks for what the user said later on a hit's subject. It may share no word with the query:
//! "it's Postmark now, SendGrid is gone" is found from the hit that names SendGrid.

use std::collections::HashSet;

use rusqlite::Result;

use super::candidates::Reader;
use super::postings;
use super::query::Word;
use super::quote::Quotes;
use super::score::{Candidate, Subject};
use crate::store::passages::{self, Passage};
use crate::text::{cues, terms};

const MOST_WORDS: usize = 8;
const PICKS: usize = 12;
/// What a later statement must score against the hit, if it is worded as a change and if it is not.
const AS_CHANGE: f32 = 0.6;
const AS_REMARK: f32 = 2.0;

/// `candidates` are the query's, which are looked at too.
pub fn find(
    reader: &Reader,
    quotes: &Quotes,
    hit: &Candidate,
    candidates: &[Candidate],
) -> Result<Option<Passage>> {
    let (found, mut seen) = (terms::occurrences(quotes.of(&hit.passage)?.text()), HashSet::new());
    let words = found.iter().filter(|word| seen.insert(word.term)).take(MOST_WORDS);
    let words: Vec<_> = words.map(|word| Word { stem: word.term, variants: Vec::new() }).collect();
    let matches = postings::look_up(reader.db, reader.partitions, &words, 0)?;
    let stated = matches.passages.into_iter().filter(|&id| passages::is_statement(id));
    let mut further = Vec::new();
    for passage in reader.first_wanted(stated, PICKS)? {
        further.push(Candidate { vector: reader.vector(passage.id)?, passage, follows: false });
    }

    let subject = Subject {
        words: matches.words,
        vector: hit.vector.clone(),
        closing: 0,
        months: Vec::new(),
        among: reader.size(),
    };
    let said = |passage: &Passage| (passage.said_at, passage.source);
    let mut later = Vec::new();
    for Candidate { passage, vector, .. } in candidates.iter().chain(&further) {
        if passages::is_statement(passage.id)
            && said(passage) > said(&hit.passage)
            && passage.terms.stems != hit.passage.terms.stems
        {
            later.push((subject.score_alone(passage, vector.as_ref()).total, passage));
        }
    }
    later.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.id.cmp(&a.1.id)));
    later.dedup_by_key(|(_, passage)| passage.id);

    // Of several changes the last one holds, unless it is much less to the point.
    let mut best: Option<(f32, &Passage)> = None;
    for (score, passage) in later.into_iter().take(PICKS).filter(|(score, _)| *score >= AS_CHANGE) {
        let is_better = best.is_none_or(|(top, other)| score * 1.5 > top && said(passage) > said(other));
        if is_better && (score >= AS_REMARK || cues::reports_change(quotes.of(passage)?.text())) {
            best = Some((best.map_or(score, |(top, _)| top), passage));
        }
    }
    Ok(best.map(|(_, passage)| passage.clone()))
}
