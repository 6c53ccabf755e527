//! A private passage's long numbers, found again however their digits are grouped.

use std::ops::Range;

use fnv::FnvHashSet;

use super::words::key;

const FEWEST_DIGITS: usize = 5;
/// In a part of a longer number, such as a telephone's without its area code.
const FEWEST_IN_PART: usize = 7;
/// A longer number is known by so many of its last digits, since its prefix comes and goes.
const TAIL: usize = 9;
const MOST_GROUPS: usize = 8;
/// With their zeros. A small `m` is minutes or metres.
const SCALES: [(&str, usize); 8] =
    [("k", 3), ("K", 3), (" thousand", 3), ("M", 6), (" million", 6), ("B", 9), ("bn", 9), (" billion", 9)];

#[derive(Default, Clone)]
pub struct Numbers(FnvHashSet<u64>);

/// One way to read digits of a text as a number.
struct Reading {
    span: Range<usize>,
    key: u64,
    /// Whether it is a number by itself, and not just what another one starts with.
    is_telling: bool,
}

impl Numbers {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// What also stands in `public` is no secret.
    pub fn learn(&mut self, passage: &str, public: &str) {
        let public: FnvHashSet<_> = readings(public).iter().map(|reading| reading.key).collect();
        let telling = readings(passage).into_iter().filter(|it| it.is_telling && !public.contains(&it.key));
        self.0.extend(telling.map(|reading| reading.key));
    }

    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.0.is_empty() {
            return Vec::new();
        }
        readings(text).into_iter().filter(|it| self.0.contains(&it.key)).map(|it| it.span).collect()
    }
}

fn readings(text: &str) -> Vec<Reading> {
    let groups: Vec<_> = (text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()))
        .map(|digits| {
            let start = digits.as_ptr().addr() - text.as_ptr().addr();
            start..start + digits.len()
        })
        .collect();
    let mut readings = Vec::new();
    for chain in groups.chunk_by(|one, next| is_joint(&text[one.end..next.start])) {
        for (last, group) in chain.iter().enumerate() {
            let is_last = last + 1 == chain.len() || has_cents(text, group);
            // Two numbers may stand side by side.
            let may_end = is_last || text[group.end..].starts_with(' ');
            let mut digits = String::new();
            for first in (0..=last).rev() {
                digits.insert_str(0, &text[chain[first].clone()]);
                let is_whole = first == 0 && is_last;
                let is_telling = may_end && (is_whole || digits.len() >= FEWEST_IN_PART);
                let start =
                    if digits.len() >= TAIL { last.saturating_sub(MOST_GROUPS).min(first) } else { first };
                readings.extend(reading(&digits, chain[start].start..group.end, is_telling));
                if digits.len() >= TAIL {
                    break;
                }
            }
        }
        readings.extend(scaled(text, chain));
    }
    readings
}

fn reading(digits: &str, span: Range<usize>, is_telling: bool) -> Option<Reading> {
    let tail = &digits[digits.len().saturating_sub(TAIL)..];
    // Round amounts all end alike.
    let known_by = if tail.ends_with("000") { digits } else { tail };
    (digits.len() >= FEWEST_DIGITS).then(|| Reading { span, key: key(known_by), is_telling })
}

fn is_joint(gap: &str) -> bool {
    matches!(
        gap,
        " " | "-"
            | "."
            | ","
            | "/"
            | "_"
            | "'"
            | "("
            | ")"
            | ") "
            | ")-"
            | " ("
            | " - "
            | "–"
            | "\u{2011}"
            | "\u{a0}"
            | "\u{202f}"
    )
}

/// Whether cents follow `group`. They have a mark of their own, unlike the end of an address or a date.
fn has_cents(text: &str, group: &Range<usize>) -> bool {
    let rest = &text[group.end..];
    let Some(after) = rest.strip_prefix(['.', ',']) else { return false };
    after.bytes().take(3).take_while(u8::is_ascii_digit).count() == 2
        && !text[..group.start].ends_with(&rest[..1])
        && !after[2..].strip_prefix(&rest[..1]).is_some_and(|more| more.starts_with(char::is_numeric))
}

/// `92k` and `4.2 million`, with their zeros.
fn scaled(text: &str, chain: &[Range<usize>]) -> Option<Reading> {
    let (whole, fraction, end) = match chain {
        [.., whole, fraction] if &text[whole.end..fraction.start] == "." => {
            (whole, &text[fraction.clone()], fraction.end)
        }
        _ => chain.last().map(|whole| (whole, "", whole.end))?,
    };
    let follows = |scale: &str| {
        text[end..].strip_prefix(scale).is_some_and(|it| !it.starts_with(char::is_alphanumeric))
    };
    let (scale, zeros) = SCALES.into_iter().find(|(scale, _)| follows(scale))?;
    reading(&format!("{}{fraction:0<zeros$}", &text[whole.clone()]), whole.start..end + scale.len(), true)
}
