//! A secret's length and kinds of character: all that the store keeps of it.
//!
//! A chat's secrets are learnt again from the host's history. For one that is no longer there, as
//! after a compaction on OpenCode 2.x, every word of its shape is redacted.

use std::collections::BTreeMap;
use std::ops::Range;

use super::common_words::is_common;

/// Longer words all count as this long.
const LONGEST: usize = 64;
const KIND_BITS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape(u16);

/// How many secrets have each shape.
pub type Shapes = BTreeMap<Shape, u32>;

fn kind_of(c: char) -> u16 {
    match c {
        _ if c.is_uppercase() => 1,
        _ if c.is_alphabetic() => 2,
        _ if c.is_numeric() => 4,
        '-' | '_' | '.' | '/' | ':' | ',' => 8,
        _ => 16,
    }
}

impl From<u16> for Shape {
    fn from(code: u16) -> Self {
        Self(code)
    }
}

impl From<Shape> for u16 {
    fn from(shape: Shape) -> Self {
        shape.0
    }
}

impl Shape {
    /// Several words, which no shape can find.
    pub const PHRASE: Self = Self(0);

    pub fn of(secret: &str) -> Self {
        if secret.contains(char::is_whitespace) {
            return Self::PHRASE;
        }
        Self::new(secret.chars().count(), secret.chars().fold(0, |kinds, c| kinds | kind_of(c)))
    }

    fn new(length: usize, kinds: u16) -> Self {
        Self(u16::try_from(length.min(LONGEST) << KIND_BITS).unwrap_or_default() | kinds)
    }
}

/// Every uncommon word of one of these shapes.
pub fn find(shapes: &[Shape], text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    if shapes.iter().all(|shape| *shape == Shape::PHRASE) {
        return spans;
    }
    let in_word = |c: char| c.is_alphanumeric();
    let is_edge = |at: usize| !(text[..at].ends_with(in_word) && text[at..].starts_with(in_word));
    let mut covered = 0;
    for (start, _) in text.char_indices().filter(|(at, _)| is_edge(*at)) {
        let mut kinds = 0;
        let word = text[start..].char_indices().take_while(|(_, c)| !c.is_whitespace());
        for ((at, c), length) in word.zip(1..=LONGEST) {
            kinds |= kind_of(c);
            let mut end = start + at + c.len_utf8();
            if !shapes.contains(&Shape::new(length, kinds)) || end <= covered {
                continue;
            }
            if length == LONGEST {
                end = text[end..].find(char::is_whitespace).map_or(text.len(), |more| end + more);
            }
            if is_edge(end) && !is_common(&text[start..end].to_lowercase()) {
                spans.push(start..end);
                covered = end;
            }
        }
    }
    spans
}
