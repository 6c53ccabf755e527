//! Tells words from random characters, by a vocabulary and by the letter sequences found in it.

use std::sync::LazyLock;

use super::tables::words::{COMMON, DESCRIPTIONS, FAVOURITES, GRAMMAR, KEYWORDS, NUMBERED, TRADE};
use super::tokens::{has_both_cases, is_number, parts};

/// The 26 letters, and the edge of a word.
const SYMBOLS: usize = 27;

/// How often each letter follows each two letters in the vocabulary, and last the sum of those counts.
/// The rows after the triples hold the same for one letter before.
static COUNTS: LazyLock<Vec<[u16; SYMBOLS + 1]>> = LazyLock::new(|| {
    let mut counts = vec![[0; SYMBOLS + 1]; SYMBOLS * (SYMBOLS + 1)];
    for (rows, next) in COMMON.iter().flat_map(transitions) {
        for row in rows {
            counts[row][next] += 1;
            counts[row][SYMBOLS] += 1;
        }
    }
    counts
});

/// For each letter and for the end of the word: its two rows in [`COUNTS`], and its column.
fn transitions(word: &str) -> impl Iterator<Item = ([usize; 2], usize)> {
    let letters = word.bytes().map(|letter| usize::from(letter & 31)).chain([0]);
    letters.scan((0, 0), |(first, second), next| {
        let rows = [*first * SYMBOLS + *second, SYMBOLS * SYMBOLS + *second];
        (*first, *second) = (*second, next);
        Some((rows, next))
    })
}

/// What it takes to spell a word of ASCII letters.
fn bits(word: &str) -> f32 {
    let chance = |([two, one], next): ([usize; 2], usize)| {
        let blend = |row: &[u16; SYMBOLS + 1], otherwise: f32| {
            (f32::from(row[next]) + 8.0 * otherwise) / (f32::from(row[SYMBOLS]) + 8.0)
        };
        // The floor is for abbreviations and other languages.
        0.002 + 0.95 * blend(&COUNTS[two], blend(&COUNTS[one], 1.0 / 27.0))
    };
    transitions(word).map(|transition| -chance(transition).log2()).sum()
}

/// How many bits more it takes to write a run of ASCII letters and digits as words and numbers than as
/// random characters. Above zero, chance explains it better.
pub fn surprise(run: &str) -> f32 {
    const NEW_PART: f32 = 2.0;
    const KNOWN_WORD: f32 = 10.0;
    let size = |class: fn(&u8) -> bool, size: f32| if run.as_bytes().iter().any(class) { size } else { 0.0 };

    let per_character =
        (if has_both_cases(&run[1..]) { 52.0 } else { 26.0 } + size(u8::is_ascii_digit, 10.0)).log2();
    let excess = |part: &str| {
        let length = f32::from(u16::try_from(part.len()).unwrap_or(u16::MAX));
        let spelled = if is_number(part) {
            1.0 + length * 10_f32.log2()
        } else if part.len() > 1 && is_common(part) {
            KNOWN_WORD
        } else {
            bits(part)
        };
        NEW_PART + spelled - length * per_character
    };
    // `GitHub` and `YubiKey5` are one word.
    if run.len() > 5 && is_common(run.trim_end_matches(char::is_numeric)) {
        -KNOWN_WORD
    } else {
        parts(run).map(excess).sum()
    }
}

/// A word that holds a sentence or a program together, or that describes a secret.
pub fn is_ordinary(word: &str) -> bool {
    GRAMMAR.has(word) || DESCRIPTIONS.has(word) || KEYWORDS.has(word)
}

/// A word of programmers' everyday writing, which few would choose as a password.
pub fn is_common(word: &str) -> bool {
    let is_listed = |word: &str| COMMON.has(word) || TRADE.has(word);
    let is_derived =
        |ending: &&str| word.strip_suffix(ending).is_some_and(|it| it.len() > 2 && is_listed(it));
    (is_listed(word) || word.len() > 3 && ["s", "es", "er"].iter().any(is_derived) || NUMBERED.has(word))
        && !FAVOURITES.has(word)
}

/// With the ending of a participle, an adjective or an adverb.
pub fn is_inflected(word: &str) -> bool {
    const ENDINGS: [&str; 11] =
        ["ed", "ing", "ly", "able", "ible", "tion", "sion", "ment", "less", "ous", "n't"];
    // Few of those are longer, and many passwords are.
    (5..=13).contains(&word.len())
        && !word.chars().skip(1).any(|letter| !letter.is_lowercase() && letter != '\'')
        && !word.ends_with("fly")
        && ENDINGS.iter().any(|ending| word.ends_with(ending))
}
