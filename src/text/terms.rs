//! The terms that local search matches on.
//!
//! A word is stemmed. An identifier counts whole and by its parts, so `parse_config` finds
//! `parseConfig` and "config". Scripts without spaces are indexed by pairs of characters.
//! Stores keep these terms, so changing a rule here needs a migration that indexes again.

use std::fmt;
use std::hash::Hasher;

use rust_stemmers::{Algorithm, Stemmer};

use super::stop_words::{is_stop_character, is_stop_word};

/// Longer runs are hashes and encoded data, which nobody asks about in words.
const LONGEST_WORD: usize = 64;

/// A term is kept as a hash: it cannot be read as query syntax, and the index holds no text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Term(u64);

impl Term {
    fn new(text: &str) -> Self {
        Self::hash(text.as_bytes())
    }

    /// The same term in another part of the index. Rows are then filtered without being read.
    #[must_use]
    pub fn in_partition(self, number: i64) -> Self {
        Self::hash([self.0.to_le_bytes(), number.to_le_bytes()].as_flattened())
    }

    fn hash(bytes: &[u8]) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(bytes);
        let hash = hasher.finish();
        Self((hash ^ (hash >> 44)) & ((1 << 44) - 1))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

#[derive(Clone, Copy)]
pub struct Occurrence {
    pub term: Term,
    /// The byte at which its word starts.
    pub at: usize,
    /// A whole identifier, which is telling even alone.
    pub identifier: bool,
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

pub fn occurrences(text: &str) -> Vec<Occurrence> {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut found = Vec::new();
    let mut word_start = None;
    // The start of the last character, and whether it is the first of its run.
    let mut run: Option<(usize, bool)> = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let unspaced = is_unspaced(c);
        if !unspaced && (c.is_alphanumeric() || c == '_') {
            word_start.get_or_insert(at);
        } else if let Some(start) = word_start.take() {
            push_word(&mut found, &stemmer, &text[start..at], start);
        }
        let continues = unspaced && !is_stop_character(c);
        let gram = match run {
            Some((start, _)) if continues => Some(start..at + c.len_utf8()),
            Some((start, true)) => Some(start..at),
            _ => None,
        };
        found.extend(gram.map(|gram| Occurrence {
            at: gram.start,
            term: Term::new(&text[gram]),
            identifier: false,
        }));
        run = continues.then_some((at, run.is_none()));
    }
    found
}

fn push_word(found: &mut Vec<Occurrence>, stemmer: &Stemmer, word: &str, at: usize) {
    if word.len() > LONGEST_WORD {
        return;
    }
    let parts = parts_of(word);
    if parts.len() > 1 {
        found.push(Occurrence { term: Term::new(&stemmer.stem(&parts.concat())), at, identifier: true });
    }
    for part in parts.iter().filter(|part| part.chars().nth(1).is_some() && !is_stop_word(part)) {
        found.push(Occurrence { term: Term::new(&stemmer.stem(part)), at, identifier: false });
    }
}

/// Splits at underscores and where lower case meets upper case.
fn parts_of(word: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let (mut start, mut after_lower) = (0, false);
        for (at, c) in piece.char_indices() {
            if after_lower && c.is_uppercase() {
                parts.push(piece[start..at].to_lowercase());
                start = at;
            }
            after_lower = c.is_lowercase();
        }
        parts.push(piece[start..].to_lowercase());
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_share_the_terms_that_a_reader_would_expect() {
        for (one, other, shared) in [
            ("deploying databases", "We deploy the database", 2),
            ("parse_config", "parseConfig()", 3),
            ("TypeScript", "typescript", 1),
            ("我们用什么数据库", "这个项目的数据库是Postgres", 2),
            ("データベースは何ですか", "データベースを使います", 5),
            ("我的猫", "猫很可爱", 1),
            ("what do you want", "do what you want", 0),
        ] {
            let others = occurrences(other);
            let count = occurrences(one).iter().filter(|a| others.iter().any(|b| a.term == b.term)).count();
            assert_eq!(count, shared, "{one} / {other}");
        }
    }
}
