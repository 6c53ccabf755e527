//! Cuts a text into the words by which a private passage is recognised.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use fnv::FnvHasher;
use icu_normalizer::DecomposingNormalizerBorrowed;

const SENTENCE_ENDS: [char; 9] = ['.', '!', '?', ':', ';', '\n', '。', '！', '？'];

pub struct Word {
    pub span: Range<usize>,
    /// In lower case without accents, and a number without its separators.
    pub folded: String,
    pub starts_sentence: bool,
}

/// Scripts that put no space between words. Each character counts as one.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words = Vec::<Word>::new();
    let mut in_word = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let is_digit = |c: char| c.is_ascii_digit();
        let in_number = matches!(c, ',' | '.' | '_' | '-')
            && text[..at].ends_with(is_digit)
            && text[end..].starts_with(is_digit);
        match words.last_mut() {
            Some(_) if in_number => {}
            _ if !c.is_alphanumeric() => in_word = false,
            Some(word) if in_word && !is_unspaced(c) => {
                word.span.end = end;
                fold_into(&mut word.folded, c);
            }
            last => {
                let starts_sentence = last.is_none_or(|last| {
                    let gap = &text[last.span.end..at];
                    gap.contains(SENTENCE_ENDS) && gap != "."
                });
                let mut folded = String::new();
                fold_into(&mut folded, c);
                words.push(Word { span: at..end, folded, starts_sentence });
                in_word = !is_unspaced(c);
            }
        }
    }
    words
}

fn fold_into(folded: &mut String, c: char) {
    let is_accented_latin = matches!(c, '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}');
    let base = is_accented_latin
        .then(|| DecomposingNormalizerBorrowed::new_nfd().normalize_iter([c].into_iter()).next());
    folded.extend(base.flatten().unwrap_or(c).to_lowercase());
}

pub fn folded(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    text.chars().for_each(|c| fold_into(&mut folded, c));
    folded
}

pub fn key(text: &str) -> u64 {
    let mut hasher = FnvHasher::default();
    text.hash(&mut hasher);
    hasher.finish()
}
