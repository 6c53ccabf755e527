//! What a value looks like, whatever stands around it.

mod chosen;
mod generated;
mod reading;
mod shape;

pub use shape::Shape;

use super::name;
use super::slices::head;
use super::spelling::{is_common, is_ordinary};
use super::stand_in::{is_location, is_placeholder};
use super::tables::words::{ALGORITHMS, GRAMMAR};
use super::tokens::{is_number, is_unspaced};
use reading::{Reading, SYMBOLS};

/// A longer value is judged by its start.
const SAMPLE: usize = 200;

pub fn of(value: &str) -> Shape {
    let value = head(value, SAMPLE);
    if value.len() < 3 || is_ordinary(value) || is_placeholder(value) {
        Shape::Harmless
    } else if value.contains(is_unspaced) {
        // Words of such a script are a message, but a password may stand among them.
        value
            .split(is_unspaced)
            .filter(|part| part.len() >= 6)
            .max_by_key(|part| part.len())
            .map_or(Shape::Harmless, of)
    } else if value.contains(' ') && !value.split(' ').all(|group| group.len() > 2 && is_number(group)) {
        of_phrase(value)
    } else if is_location(value) || is_version(value) {
        Shape::Harmless
    } else if value.split_once(char::is_numeric).is_some_and(|(stem, _)| ALGORITHMS.has(stem)) {
        Shape::Slug
    } else if value.trim_end_matches(['#', '*']).split(' ').all(is_number) {
        match value.len() {
            ..4 => Shape::Harmless,
            6.. if !value.ends_with("000") => Shape::LongNumber,
            _ => Shape::Number,
        }
    } else {
        generated::shape(value).unwrap_or_else(|| chosen::shape(head(value, SAMPLE / 4)))
    }
}

/// A passphrase has rare words where a message has common ones.
fn of_phrase(value: &str) -> Shape {
    let words: Vec<&str> = value.split_whitespace().collect();
    let count = |test: &dyn Fn(&str) -> bool| words.iter().filter(|word| test(word)).count();
    let is_random = |word: &str| {
        word.len() >= 8 && matches!(of(word), Shape::ShortRandom | Shape::Random | Shape::LongRandom)
    };
    let is_grouped = words.len() >= 4 && count(&|word| word.len() == 4 && !is_common(word)) == words.len();
    let (rare, grammar) = (count(&|word| Reading::of(word).rare_words > 0), count(&|word| GRAMMAR.has(word)));
    let is_capitalised = value.starts_with(char::is_uppercase);
    let is_message = value.contains(['{', '%', '<', '('])
        || value.contains(" -")
        || is_capitalised && count(&is_ordinary) > 0
        || name::is_mentioned(value) && (is_capitalised || rare < 2 && !value.ends_with(char::is_numeric));
    match rare {
        _ if is_grouped || count(&is_random) > 0 => Shape::ShortRandom,
        _ if count(&|word| word.contains(SYMBOLS) && of(word) == Shape::MadeUp) * 2 >= words.len() => {
            Shape::MadeUp
        }
        _ if is_message || count(&is_ordinary) == words.len() => Shape::Harmless,

        // The vocabulary is English.
        _ if !value.is_ascii() => Shape::CommonWords,
        3.. if grammar <= rare => Shape::Passphrase,
        1.. if rare * 3 + grammar >= words.len() => Shape::RareWord,
        _ => Shape::CommonWords,
    }
}

/// `1.2.1`, `^4.0.0-rc.1`.
fn is_version(value: &str) -> bool {
    let release =
        value.trim_start_matches(['^', '~', '>', '=', 'v']).split(['-', '+']).next().unwrap_or_default();
    matches!(release.split('.').count(), 2 | 3)
        && release.split('.').all(|number| is_number(number) && number.len() <= 3)
}
