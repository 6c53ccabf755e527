//! A private passage's names, found again in another letter case, inside identifiers, joined or apart.

use std::collections::HashSet;
use std::ops::Range;

use fnv::FnvHashSet;

use super::common_words::{is_common, is_english};
use super::words::{Word, folded, key};
use crate::redact::{identifier_parts, is_everyday_word};

const SHORTEST: usize = 3;
/// Shorter ones are mostly abbreviations, unless a capital marks them.
const SHORTEST_UNMARKED: usize = 4;
/// Shorter ones begin and end other words by chance.
const SHORTEST_GLUED: usize = 5;
const LONGEST_IDENTIFIER: usize = 100;
/// So few words do not tell their language.
const FEW_WORDS: usize = 3;

#[derive(Default, Clone)]
pub struct Names {
    /// Names wherever they stand. One of two words is kept as one word.
    certain: FnvHashSet<u64>,
    /// Words that were written small, and are names where a sentence gives them a capital.
    possible: FnvHashSet<u64>,
}

impl Names {
    pub fn len(&self) -> usize {
        self.certain.len() + self.possible.len()
    }

    /// `public` has the words that were said openly.
    pub fn learn(&mut self, passage: &str, words: &[Word], public: &HashSet<String>) {
        let is_telling = |word: &str| !is_common(word) && !public.contains(word);
        // In another language every word would seem rare.
        let is_in_english = words.len() <= FEW_WORDS
            || words.iter().filter(|word| is_english(&word.folded)).count() * 2
                >= words.iter().filter(|word| word.folded.chars().all(char::is_alphabetic)).count();
        for word in
            words.iter().filter(|word| word.span.len() <= LONGEST_IDENTIFIER && is_telling(&word.folded))
        {
            let written = &passage[word.span.clone()];
            for part in identifier_parts(written).filter(|part| part.len() < written.len()).chain([written]) {
                let (name, is_whole) = (folded(part), part.len() == written.len());
                let length = name.chars().count();
                if length < SHORTEST || !is_telling(&name) || !name.contains(char::is_alphabetic) {
                    continue;
                }
                let is_marked = is_whole && !word.starts_sentence && is_capitalised(passage, word);
                if is_marked && !is_everyday_word(&name)
                    || is_in_english && length >= SHORTEST_UNMARKED && !is_english(&name)
                {
                    self.certain.insert(key(&name));
                } else if is_whole && !is_capitalised(passage, word) {
                    self.possible.insert(key(&name));
                }
            }
        }
        for (first, second) in pairs(passage, words) {
            let is_code = second.folded.len() >= SHORTEST && second.folded.starts_with(char::is_numeric);
            if is_capitalised(passage, first)
                && (is_capitalised(passage, second) || is_code)
                && !(first.starts_sentence && is_common(&first.folded))
                && (is_telling(&first.folded) || is_telling(&second.folded))
            {
                self.certain.insert(key(&[&*first.folded, &second.folded].concat()));
            }
        }
    }

    pub fn find(&self, text: &str, words: &[Word]) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let is_possible = |word: &Word| self.possible.contains(&key(&word.folded));
            let is_marked = |word: &Word| !word.starts_sentence && is_capitalised(text, word);
            // In a title, every word has a capital.
            let mut beside =
                pairs(text, &words[at.saturating_sub(1)..words.len().min(at + 2)]).flat_map(<[_; 2]>::from);
            if self.has(&word.folded)
                || is_marked(word)
                    && is_possible(word)
                    && !beside.any(|it| {
                        is_marked(it) && it.span.len() > 1 && !is_possible(it) && !self.has(&it.folded)
                    })
            {
                spans.push(word.span.clone());
            } else if (SHORTEST + 1..=LONGEST_IDENTIFIER).contains(&word.span.len()) {
                self.find_inside(text, word, &mut spans);
            }
        }
        let apart = pairs(text, words).filter(|(first, second)| {
            self.has(&[&*first.folded, &second.folded].concat())
                && !(is_common(&first.folded) && is_common(&second.folded))
        });
        spans.extend(apart.map(|(first, second)| first.span.start..second.span.end));
        spans
    }

    fn has(&self, folded: &str) -> bool {
        self.certain.contains(&key(folded))
    }

    fn find_inside(&self, text: &str, word: &Word, spans: &mut Vec<Range<usize>>) {
        let mut previous: Option<(usize, String)> = None;
        for part in identifier_parts(&text[word.span.clone()]) {
            let (start, name) = (part.as_ptr().addr() - text.as_ptr().addr(), folded(part));
            let end = start + part.len();
            if let Some((start, before)) = previous
                && self.has(&(before + &name))
            {
                spans.push(start..end);
            } else if self.has(&name) || self.is_glued_in(&name) {
                spans.push(start..end);
            }
            previous = Some((start, name));
        }
    }

    /// Whether it is a name and an ordinary word or a plural's ending, with nothing to show the joint.
    fn is_glued_in(&self, word: &str) -> bool {
        let is_pair = |name: &str, rest: &str| {
            name.len() >= SHORTEST_GLUED && self.has(name) && (rest == "s" || is_english(rest))
        };
        let mut halves = word.char_indices().skip(1).map(|(at, _)| word.split_at(at));
        halves.any(|(start, end)| is_pair(start, end) || is_pair(end, start)) && !is_english(word)
    }
}

fn is_capitalised(text: &str, word: &Word) -> bool {
    text[word.span.clone()].starts_with(char::is_uppercase)
}

/// Neighbours that could be one name.
fn pairs<'a>(text: &'a str, words: &'a [Word]) -> impl Iterator<Item = (&'a Word, &'a Word)> {
    let neighbours = words.iter().zip(words.iter().skip(1));
    neighbours.filter(|(first, second)| {
        matches!(&text[first.span.end..second.span.start], " " | "-" | "_" | "." | "'")
    })
}
