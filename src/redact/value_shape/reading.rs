//! Reads a value as words and numbers.

use crate::redact::spelling::{is_common, is_inflected, surprise};
use crate::redact::tables::words::{GRAMMAR, MEASURES, NUMBERED};
use crate::redact::tokens::{has_both_cases, is_number, parts};

pub const SYMBOLS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '~'];

/// In bits, after a type or an algorithm.
const SIZES: [&str; 7] = ["128", "256", "384", "512", "1024", "2048", "4096"];

/// What is left of a value once the common words, and the numbers that belong to them, are set aside.
#[derive(Default)]
pub struct Reading {
    pub rare_words: usize,
    pub rare_letters: usize,
    pub loose_digits: usize,
    /// Whether a digit stands for a letter, as in `s3cr3t`.
    pub is_respelled: bool,
}

impl Reading {
    pub fn of(value: &str) -> Self {
        let mut reading = Self::default();
        for run in value.split(|c: char| !c.is_alphanumeric() && c != '#' && c != '@') {
            let parts: Vec<&str> = parts(run).collect();
            let is_one_word = parts.len() > 1 && is_common(run.trim_end_matches(char::is_numeric));
            // `s3`, `k8s`.
            let is_short = run.len() <= 3 && !has_both_cases(run);
            for (at, part) in parts.iter().enumerate() {
                let (previous, next) = (parts[..at].last().unwrap_or(&""), parts.get(at + 1).unwrap_or(&""));
                let is_explained = match (is_number(part), at) {
                    (true, 0) => MEASURES.has(next),
                    (true, _)
                        if !next.is_empty() && is_common(&spelled_out(&[previous, *part, next].concat())) =>
                    {
                        false
                    }
                    (true, _) => {
                        is_short && (part.len() == 1 || !run.starts_with(char::is_uppercase))
                            || SIZES.contains(part)
                            || NUMBERED.has(previous) && !GRAMMAR.has(next)
                    }
                    (false, _) => is_one_word || is_common(part) || is_number(previous) && MEASURES.has(part),
                };
                if !is_explained && is_number(part) {
                    reading.loose_digits += part.len();
                    reading.is_respelled |= at > 0 && stands_for_letters(previous, part, next);
                } else if !is_explained {
                    reading.rare_words += usize::from(part.len() > 2 && !is_inflected(part));
                    reading.rare_letters += if is_short { 0 } else { part.len() };
                }
            }
        }
        reading
    }
}

/// As in `Fr0do`, and unlike `log4j` or `s3bucket`.
fn stands_for_letters(previous: &str, digits: &str, next: &str) -> bool {
    let is_between_words = previous.len() > 2 && is_common(previous)
        || next.len() > 3 && is_common(next) && (previous.len() == 1 || is_common(previous));
    digits.len() <= 2
        && digits.chars().all(|digit| "013457".contains(digit))
        && next.starts_with(char::is_lowercase)
        && (!is_between_words || is_common(&spelled_out(&[previous, digits, next].concat())))
}

fn spelled_out(value: &str) -> String {
    value.chars().map(|c| "013457".find(c).map_or(c, |at| char::from(b"oieast"[at]))).collect()
}

/// Whether it can be pronounced once its digits are letters again, as a random id cannot.
pub fn reads_as_words(value: &str) -> bool {
    let plain = spelled_out(value.trim_end_matches(char::is_numeric));
    parts(&plain).all(|part| part.len() > 2 && part.is_ascii() && surprise(part) < 6.0)
}
