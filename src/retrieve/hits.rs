//! Turns scored passages into what can be quoted: exchanges, with later corrections ahead of them.

use fnv::FnvHashMap;
use rusqlite::Result;

use super::candidates::Reader;
use super::corrections;
use super::exchange::Exchange;
use super::meaning::Meaning;
use super::query::Query;
use super::quote::{Quote, Quotes};
use super::score::{self, Score, Subject};
use super::verdicts::{self, LONGEST_EXCHANGE, is_acknowledgement};
use crate::store::passages::{self, Passage, Side};
use crate::text::{cues, rules, terms};

/// Once the best passage is relevant, others are taken down to this share of its score.
const TAIL: f32 = 0.4;
/// A passage that owes more of its score than this to its neighbours is merely near something relevant.
const OWN: f32 = 0.3;
/// With this much of their terms in common, two passages say the same. The user's may differ in a value that matters.
const SAME: f32 = 0.7;
const SAME_STATEMENT: f32 = 0.95;
const MOST_HITS: usize = 14;

/// This many hits, from the best, are checked for a later correction. Of the rest only the user's
/// terse statements are, and the corrections themselves, until there have been [`MOST_CHECKS`].
const CHECKED: usize = 2;
const MOST_CHECKS: usize = 4;

#[derive(Clone, Debug)]
pub struct Hit {
    pub score: Score,
    /// It is here because it was said later than the next hit, on the same subject.
    pub is_correction: bool,
    /// To be given together or not at all. The first is the passage that was found.
    pub needed: Vec<Quote>,
    /// The rest of its exchange, the most wanted first.
    pub context: Vec<Quote>,
}

#[derive(Clone, Default)]
pub struct Hits {
    pub relevant: Vec<Hit>,
    /// The best of those that were not good enough, for whoever wants to know why.
    pub fell_short: Option<Hit>,
}

pub fn find<'m>(
    mut reader: Reader,
    query: &Query,
    meaning: impl FnOnce() -> Option<&'m Meaning>,
) -> Result<Hits> {
    let (subject, candidates) = reader.gather(query, meaning)?;
    let scores = subject.score_all(&candidates);
    let by_id =
        candidates.iter().zip(&scores).map(|(candidate, score)| (candidate.passage.id, *score)).collect();
    let finder = Finder { quotes: Quotes::new(reader.db), reader, subject, scores: by_id };
    let (mut hits, mut taken, mut floor) = (Hits::default(), Vec::<&Passage>::new(), 1.0_f32);
    let mut checks = 0;
    for at in score::ranking(&candidates, &scores).into_iter().filter(|&at| !scores[at].is_echo) {
        let passage = &candidates[at].passage;
        let repeats = |other: &&Passage| {
            let alike = if passages::is_statement(passage.id) { SAME_STATEMENT } else { SAME };
            terms::likeness(&other.terms.stems, &passage.terms.stems) > alike
        };
        if scores[at].own < OWN * scores[at].total || taken.iter().any(repeats) {
            continue;
        }
        taken.push(passage);
        let Some(hit) = finder.hit(passage, query)? else { continue };
        if hit.score.total < floor || hits.relevant.len() >= MOST_HITS {
            hits.fell_short = Some(hit);
            break;
        }
        if hits.relevant.is_empty() {
            floor = hit.score.total * TAIL;
        }
        let mut is_leading = hits.relevant.iter().filter(|hit| !hit.is_correction).count() < CHECKED;
        let (place, mut told) = (hits.relevant.len(), candidates[at].clone());
        hits.relevant.push(hit);
        while is_leading || checks < MOST_CHECKS && finder.states_one_thing(&told.passage)? {
            checks += 1;
            let later =
                corrections::find(&finder.reader, &finder.quotes, query, &told, &candidates, is_leading)?;
            let Some(later) = later else { break };
            let Some(mut correction) = finder.hit(&later.passage, query)? else { break };
            // It may prove to be none, so it takes little room from the hits. A task needs its outcome.
            correction.context.clear();
            if passages::is_statement(later.passage.id) {
                correction.needed.retain(|quote| quote.is_prompt);
            }
            hits.relevant.insert(place, Hit { is_correction: true, ..correction });
            (told, is_leading) = (later, false);
        }
    }
    let mut found = hits.relevant.iter().filter(|hit| !hit.is_correction);
    if found.clone().all(|hit| hit.score.confidence() < 1.0)
        && let Some(best) = found.next()
    {
        let score = Score { total: best.score.confidence(), ..best.score };
        return Ok(Hits { relevant: Vec::new(), fell_short: Some(Hit { score, ..best.clone() }) });
    }
    Ok(hits)
}

struct Finder<'a> {
    reader: Reader<'a>,
    subject: Subject,
    scores: FnvHashMap<i64, Score>,
    quotes: Quotes<'a>,
}

impl Finder<'_> {
    fn score(&self, passage: &Passage) -> Score {
        self.scores.get(&passage.id).copied().unwrap_or_else(|| self.subject.score_alone(passage, None))
    }

    fn states_one_thing(&self, passage: &Passage) -> Result<bool> {
        Ok(passages::is_statement(passage.id)
            && corrections::is_terse(passage, self.quotes.of(passage)?.text()))
    }

    fn exchange(&self, passage: &Passage) -> Result<Exchange> {
        // Back to the end of the reply before, and on to the start of the next prompt.
        let crosses = |from_prompt: bool| {
            move |found: &[Passage]| {
                let Some((last, rest)) = found.split_last() else { return false };
                found.len() == LONGEST_EXCHANGE
                    || rest.last().unwrap_or(passage).is_prompt == from_prompt
                        && last.is_prompt != from_prompt
            }
        };
        let mut before = self.reader.beside(passage, Side::Before, crosses(true))?;
        before.reverse();
        let after = self.reader.beside(passage, Side::After, crosses(false))?;
        let at = before.len();
        let all: Vec<_> = before.into_iter().chain([passage.clone()]).chain(after).collect();
        let first = all[..=at].iter().rposition(|one| one.is_prompt).unwrap_or(0);
        let turn = all[first].source;
        let prompt = all.iter().filter(|one| one.is_prompt && one.source == turn).cloned().collect();
        let mut rest =
            all.into_iter().skip(first).skip_while(|one| one.is_prompt && one.source == turn).peekable();
        let reply: Vec<_> = std::iter::from_fn(|| rest.next_if(|one| !one.is_prompt)).collect();
        let reaction = rest.next();
        let rounds = verdicts::rounds(&self.reader, &self.quotes, &reply, reaction.as_ref())?;
        Ok(Exchange { prompt, reply, reaction, rounds })
    }

    /// `None` for a question that got no answer or only an echo, and for a mere acknowledgement.
    fn hit(&self, passage: &Passage, query: &Query) -> Result<Option<Hit>> {
        let (exchange, quote) = (self.exchange(passage)?, self.quotes.of(passage)?);
        let is_statement = passages::is_statement(passage.id);
        let is_unanswered = exchange.reply.iter().all(|answer| self.score(answer).is_echo);
        let is_question =
            || crate::text::is_question(quote.text()) || quote.text().trim() == query.text.trim();
        if passage.is_prompt
            && is_unanswered
            && (is_question() || !is_statement && !exchange.reply.is_empty())
        {
            return Ok(None);
        }
        if !passage.is_prompt
            && is_acknowledgement(&exchange.reply)
            && exchange.rounds.is_empty()
            && exchange.prompt.iter().any(|prompt| passages::is_statement(prompt.id))
        {
            return Ok(None);
        }
        let stands_alone =
            is_statement && (cues::reports_change(quote.text()) || !rules::find(quote.text()).is_empty());
        let mut trimmed = exchange.trim(passage, stands_alone, |passage| self.score(passage).own);
        if let Some(reaction) = exchange.reaction.as_ref().filter(|_| is_statement)
            && cues::retracts(self.quotes.of(reaction)?.text())
        {
            trimmed.needed.push(reaction);
        }
        // "Noted." adds nothing to what the user told.
        if is_statement && !is_question() && exchange.rounds.is_empty() && is_acknowledgement(&exchange.reply)
        {
            trimmed.needed.retain(|one| one.is_prompt);
            trimmed.context.retain(|one| one.is_prompt);
        }
        let quotes = |passages: Vec<&Passage>| {
            passages
                .into_iter()
                .filter(|one| !self.score(one).is_echo)
                .map(|one| self.quotes.of(one))
                .collect::<Result<_>>()
        };
        let (needed, context) = (quotes(trimmed.needed)?, quotes(trimmed.context)?);
        Ok(Some(Hit { score: self.score(passage), is_correction: false, needed, context }))
    }
}
