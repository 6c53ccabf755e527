//! How well each candidate answers a query: a pure function of both.
//!
//! Words (BM25) and meaning (cosine) are added, and the sum is divided by what an unrelated prompt
//! seldom reaches in a store of this size. So a score of 1 is the threshold, with or without a
//! model, and passages that have no vector compete fairly with those that have.

use super::query::Query;
use crate::clock;
use crate::embed::Vector;
use crate::redact::{Redacted, Redactor};
use crate::store::passages::{self, Passage};
use crate::text::real;
use crate::text::terms::{self, Term};

/// BM25's saturation and length normalisation. Passages are short and alike in length, so both are mild.
const K1: f32 = 0.5;
const B: f32 = 0.3;
const USUAL_TERMS: f32 = 16.0;
/// A store's first few passages tell nothing of how rare a word is, so it counts as this much larger.
const UNSEEN_PASSAGES: f32 = 200.0;
/// A longer query needs more of its words matched, but not in proportion.
const QUERY_LENGTH_POWER: f32 = 0.4;
const USUAL_QUERY: f32 = 3.0;
/// One word in common is often chance.
const LONE_WORD: f32 = 0.8;
/// So are up to this many in a long passage, and the longer it is the likelier.
const FEW_WORDS: usize = 2;
const CHANCE_POWER: f32 = 0.2;
/// What the words of the prompt before count for in a follow-up.
const BORROWED: f32 = 0.7;
/// How much the exchanges around a passage may add to the case for speaking up at all.
const MOST_FROM_AROUND: f32 = 1.05;

/// What a word counts for when it is only in the message next to the passage, or the one after that.
const NEXT_MESSAGE: f32 = 0.65;
const FURTHER_MESSAGE: f32 = 0.4;
/// Passages on either side that are a passage's context.
pub const CONTEXT: usize = 2;
/// How far a passage is drawn up toward a better one beside it.
const PULL_OF_NEIGHBOUR: f32 = 0.3;

const WORDS_BESIDE_MEANING: f32 = 0.8;
/// The thresholds among 1,000 passages, and what they rise by when the store grows by a factor of e.
const BY_WORDS: f32 = 0.36;
const BY_WORDS_RISE: f32 = 0.04;
const BY_BOTH: f32 = 0.53;
const BY_BOTH_RISE: f32 = 0.05;

/// What the user told outweighs what they asked for, and what the agent said.
const STATEMENT: f32 = 1.2;
const IN_NAMED_MONTH: f32 = 1.7;
/// "Done, switched it over" is close to many prompts and tells nothing. It takes this many terms to count in full.
const ENOUGH_TERMS: f32 = 10.0;
const BREVITY_POWER: f32 = 0.2;

/// Routine work leaves many passages alike, and one that stands alone is likelier to be news.
const COMPARED: usize = 64;
const ALIKE: f32 = 0.55;
const ROUTINE: f32 = 0.2;
/// A fact that is often repeated must still be found.
const MOST_ROUTINE: f32 = 1.5;
/// The share of a reply's terms that an earlier statement has, from which it merely repeats that.
const ECHO: f32 = 0.6;

pub struct WeightedWord {
    pub weight: f32,
    /// What finds it, each with the weight of such a match.
    pub terms: Vec<(Term, f32)>,
}

/// A query, or a passage taken as one, weighed against the store.
#[derive(Default)]
pub struct Subject {
    pub words: Vec<WeightedWord>,
    pub vector: Option<Vector>,
    /// The first words are a closing request, which counts alone however much comes before it.
    pub closing: usize,
    /// The last words are an earlier prompt's, and count only beside one of the query's own.
    pub borrowed: usize,
    pub months: Vec<i8>,
    /// How many passages are being searched.
    pub among: usize,
}

#[derive(Clone)]
pub struct Candidate {
    pub passage: Passage,
    pub vector: Option<Vector>,
    /// The candidate before it is the passage before it in its chat.
    pub follows: bool,
}

#[derive(Clone, Copy, Default, Debug)]
pub struct Score {
    /// From 1, the passage is relevant.
    pub total: f32,
    /// What it would score without the exchanges around its own.
    pub own: f32,
    pub words: f32,
    /// From 0 to 1: how far from chance the words in common are.
    pub trust: f32,
    /// The agent only repeats what the user had said in another chat.
    pub is_echo: bool,
}

impl Score {
    /// Stricter than the total. Nothing is recalled unless this reaches 1 for some hit.
    pub fn confidence(&self) -> f32 {
        self.total.min(self.own * MOST_FROM_AROUND) * self.trust
    }

    /// Why an item with this score is given, for the user.
    pub fn reason(&self) -> Redacted {
        let by = if self.words > 0.0 { "matches the prompt" } else { "is close to the prompt in meaning" };
        Redactor::default().text(&format!("{by}, score {:.2}", self.total))
    }
}

/// Inverse document frequency, as a share of that of a word that occurs once.
pub fn rarity(count: usize, among: usize) -> f32 {
    let idf = |count: usize| ((real(among) + UNSEEN_PASSAGES) / (real(count) + 0.5)).ln();
    (idf(count.max(1)) / idf(1)).max(0.01)
}

pub fn standing(passage: i64) -> f32 {
    if passages::is_statement(passage) { STATEMENT } else { 1.0 }
}

impl Subject {
    pub fn of(query: &Query, words: Vec<WeightedWord>, vector: Option<Vector>, among: usize) -> Self {
        let Query { closing, borrowed, .. } = *query;
        Self { words, vector, closing, borrowed, months: query.months.clone(), among }
    }

    fn matches(&self, passage: &Passage) -> Vec<f32> {
        let damping = K1 * (1.0 - B + B * real(passage.terms.stems.len()) / USUAL_TERMS);
        let bm25 = |&(term, weight): &(Term, f32)| {
            let count = real(passage.terms.count(term));
            weight * count * (K1 + 1.0) / (count + damping)
        };
        self.words.iter().map(|word| word.terms.iter().map(bm25).fold(0.0, f32::max)).collect()
    }

    /// For as many of its words, from the first, as there are `matches`.
    fn by_words(&self, matches: &[f32]) -> f32 {
        let asked: f32 = self.words[..matches.len()].iter().map(|word| word.weight).sum();
        let is_lone = matches.len() > 1 && matches.iter().filter(|&&weight| weight > 0.0).count() == 1;
        let found = matches.iter().sum::<f32>() * if is_lone { LONE_WORD } else { 1.0 };
        found / (USUAL_QUERY * (asked.max(0.5) / USUAL_QUERY).powf(QUERY_LENGTH_POWER))
    }

    fn score(&self, passage: &Passage, vector: Option<&Vector>, matches: &[f32]) -> Score {
        let (matches, borrowed) = matches.split_at(matches.len() - self.borrowed);
        let by_closing = if self.closing > 1 { self.by_words(&matches[..self.closing]) } else { 0.0 };
        let mut words = self.by_words(matches).max(by_closing);
        if words > 0.0 {
            words += BORROWED * borrowed.iter().sum::<f32>() / USUAL_QUERY;
        }
        let meaning = self.vector.as_ref().zip(vector).map(|(asked, said)| asked.cosine(said));
        let growth = (real(self.among).max(UNSEEN_PASSAGES) / 1_000.0).ln();
        let evidence = match meaning {
            Some(cosine) => (cosine + WORDS_BESIDE_MEANING * words) / (BY_BOTH + BY_BOTH_RISE * growth),
            None => words / (BY_WORDS + BY_WORDS_RISE * growth),
        };
        let substance = ((real(passage.terms.stems.len()) + 1.0) / ENOUGH_TERMS).min(1.0).powf(BREVITY_POWER);
        let is_timely = !self.months.is_empty() && self.months.contains(&clock::month(passage.said_at));
        let total =
            evidence * standing(passage.id) * substance * if is_timely { IN_NAMED_MONTH } else { 1.0 };
        Score { total, own: total, words, trust: 1.0, is_echo: false }
    }

    /// Without its context.
    pub fn score_alone(&self, passage: &Passage, vector: Option<&Vector>) -> Score {
        self.score(passage, vector, &self.matches(passage))
    }

    /// `candidates` are by chat, in the order said.
    pub fn score_all(&self, candidates: &[Candidate]) -> Vec<Score> {
        let matches: Vec<_> = candidates.iter().map(|candidate| self.matches(&candidate.passage)).collect();
        let in_context = |(at, candidate): (usize, &Candidate)| {
            let (mut best, mut own) = (matches[at].clone(), matches[at].clone());
            for (other, weight) in neighbours(candidates, at) {
                let add = |best: &mut [f32]| {
                    best.iter_mut()
                        .zip(&matches[other])
                        .for_each(|(best, found)| *best = best.max(weight * found));
                };
                add(&mut best);
                if weight > FURTHER_MESSAGE && !candidates[at.max(other)].passage.is_prompt {
                    add(&mut own);
                }
            }
            let score = |matches| self.score(&candidate.passage, candidate.vector.as_ref(), matches);
            Score { own: score(&own).total, trust: trust(&candidate.passage, &matches[at]), ..score(&best) }
        };
        let mut scores: Vec<_> = candidates.iter().enumerate().map(in_context).collect();
        draw_up(candidates, &mut scores);
        discount_repeats(candidates, &mut scores);
        scores
    }
}

fn trust(passage: &Passage, matches: &[f32]) -> f32 {
    if matches.iter().filter(|&&weight| weight > 0.0).count() > FEW_WORDS {
        return 1.0;
    }
    (ENOUGH_TERMS / real(passage.terms.stems.len()).max(ENOUGH_TERMS)).powf(CHANCE_POWER)
}

/// The candidates around one in its chat, each with what its words count for.
fn neighbours(candidates: &[Candidate], at: usize) -> impl Iterator<Item = (usize, f32)> {
    let before = (0..at).rev().take(CONTEXT).take_while(|&other| candidates[other + 1].follows);
    let after = (at + 1..candidates.len()).take(CONTEXT).take_while(|&other| candidates[other].follows);
    before.chain(after).map(move |other| {
        let between = candidates[at.min(other)..=at.max(other)].windows(2);
        let messages = between.filter(|pair| pair[0].passage.source != pair[1].passage.source).count();
        (other, if messages > 1 { FURTHER_MESSAGE } else { NEXT_MESSAGE })
    })
}

/// An answer often shares no word with the question, and stands near what does.
fn draw_up(candidates: &[Candidate], scores: &mut [Score]) {
    let alone: Vec<_> = scores.iter().map(|score| score.total).collect();
    for (at, score) in scores.iter_mut().enumerate() {
        let beside = neighbours(candidates, at).map(|(other, _)| alone[other]).fold(alone[at], f32::max);
        score.total += PULL_OF_NEIGHBOUR * (beside - alone[at]);
    }
}

/// The best first, and among equals the newest.
pub fn ranking(candidates: &[Candidate], scores: &[Score]) -> Vec<usize> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    let said = |at: usize| (candidates[at].passage.said_at, candidates[at].passage.id);
    order.sort_by(|&a, &b| scores[b].total.total_cmp(&scores[a].total).then(said(b).cmp(&said(a))));
    order
}

fn discount_repeats(candidates: &[Candidate], scores: &mut [Score]) {
    let mut best = ranking(candidates, scores);
    for at in best.split_off(COMPARED.min(best.len())) {
        scores[at].total /= MOST_ROUTINE;
    }
    for &at in &best {
        if let Some(&source) =
            best.iter().find(|&&other| echoes(&candidates[at].passage, &candidates[other].passage))
        {
            scores[source].total = scores[source].total.max(scores[at].total);
            scores[at].is_echo = true;
        }
    }
    best.retain(|&at| !scores[at].is_echo && candidates[at].passage.chat.is_some());
    let mut alike = vec![1; best.len()];
    for (a, b) in (0..best.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let (one, other) = (&candidates[best[a]], &candidates[best[b]]);
        let likeness = || match (&one.vector, &other.vector) {
            (Some(one), Some(other)) => one.cosine(other),
            _ => terms::likeness(&one.passage.terms.stems, &other.passage.terms.stems),
        };
        if one.passage.chat != other.passage.chat && likeness() > ALIKE {
            alike[a] += 1;
            alike[b] += 1;
        }
    }
    for (at, alike) in best.into_iter().zip(alike) {
        scores[at].total /= (1.0 + ROUTINE * real(alike).ln()).min(MOST_ROUTINE);
    }
}

fn echoes(reply: &Passage, statement: &Passage) -> bool {
    !reply.is_prompt
        && passages::is_statement(statement.id)
        && statement.said_at < reply.said_at
        && statement.chat != reply.chat
        && real(terms::shared(&reply.terms.stems, &statement.terms.stems))
            > ECHO * real(reply.terms.stems.len())
}
