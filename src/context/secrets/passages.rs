//! Private passages, found again by their runs of words and by their names and numbers.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use fnv::{FnvHashSet, FnvHasher};

use super::common_words::is_common;
use super::names::Names;
use super::numbers::Numbers;
use super::shapes::Shape;
use super::words::{Word, words};

/// This many words in a row are a quotation.
const RUN: usize = 4;
const SHORTEST_NAME: usize = 2;
const FEWEST_DIGITS: usize = 3;

fn run_key(run: &[Word]) -> u64 {
    let mut hasher = FnvHasher::default();
    for word in run {
        word.folded.hash(&mut hasher);
    }
    hasher.finish()
}

#[derive(Default, Clone)]
pub struct Passages {
    /// Runs of up to [`RUN`] words. One word is a name or a number.
    runs: FnvHashSet<u64>,
    /// Words that began a sentence. They count only with their capital, since they may be no name.
    openers: FnvHashSet<u64>,
    names: Names,
    numbers: Numbers,
}

impl Passages {
    pub fn len(&self) -> usize {
        self.runs.len().max(self.names.len()).max(self.numbers.len())
    }

    /// What also stands in `public`, the text around the passage, is no secret. Gives the shapes of what is new.
    pub fn learn(&mut self, passage: &str, public: &str) -> Vec<Shape> {
        self.numbers.learn(passage, public);
        let public: HashSet<_> = words(public).into_iter().map(|word| word.folded).collect();
        let is_telling = |word: &Word| !is_common(&word.folded) && !public.contains(&word.folded);
        let (all, known, mut shapes) = (words(passage), self.runs.len(), Vec::new());
        for sentence in all.chunk_by(|_, next| !next.starts_sentence) {
            let is_whole = sentence.len() == all.len();
            // A lone word is mostly a label, as in "Salary: …".
            let is_quotable = |run: &&[Word]| match run {
                [word] => is_whole && is_telling(word) && word.folded.chars().count() > SHORTEST_NAME,
                _ => run.len() == RUN || run.iter().any(is_telling),
            };
            self.runs.extend(sentence.windows(RUN.min(sentence.len())).filter(is_quotable).map(run_key));
        }
        for word in all.iter().filter(|word| is_telling(word)) {
            let (written, key) = (&passage[word.span.clone()], run_key(std::slice::from_ref(word)));
            let is_name = written.starts_with(char::is_uppercase) && written.chars().count() >= SHORTEST_NAME;
            let is_in_address =
                passage[word.span.end..].starts_with('@') || passage[..word.span.start].ends_with('@');
            let is_new = if is_number(&word.folded) || is_in_address || is_name && !word.starts_sentence {
                self.runs.insert(key)
            } else {
                is_name && self.openers.insert(key)
            };
            shapes.extend(is_new.then(|| Shape::of(written)));
        }
        for address in passage.split_whitespace().filter(|piece| piece.contains(['@', '/', '_'])) {
            self.runs
                .extend(words(address).windows(2).filter(|pair| pair.iter().any(is_telling)).map(run_key));
        }
        self.names.learn(passage, &all, &public);
        shapes.extend((self.runs.len() > known).then_some(Shape::PHRASE));
        shapes
    }

    /// For text that may quote a passage. Its names and numbers are left to their shapes.
    pub fn learn_sentences(&mut self, text: &str) {
        let all = words(text);
        self.runs.extend(
            all.chunk_by(|_, next| !next.starts_sentence).flat_map(|it| it.windows(RUN)).map(run_key),
        );
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.len() == 0 && self.openers.is_empty() {
            return Vec::new();
        }
        let words = words(text);
        let is_known = |run: &&[Word]| {
            let key = run_key(run);
            self.runs.contains(&key)
                || self.openers.contains(&key) && text[run[0].span.clone()].starts_with(char::is_uppercase)
        };
        let found = (1..=RUN).flat_map(|length| words.windows(length)).filter(is_known);
        let spans = found.map(|run| run[0].span.start..run[run.len() - 1].span.end);
        spans.chain(self.names.find(text, &words)).chain(self.numbers.find(text)).collect()
    }
}

/// An amount, a date or a code. Small counts and years are everywhere.
fn is_number(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_year = word.parse().is_ok_and(|year: u16| (1990..2100).contains(&year));
    !is_year && digits > 0 && (digits >= FEWEST_DIGITS || word.len() > digits && word.len() >= FEWEST_DIGITS)
}
