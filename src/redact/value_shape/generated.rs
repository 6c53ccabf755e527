//! The shapes of what machines make: hexadecimal, and random letters and digits.

use super::reading::SYMBOLS;
use super::shape::Shape;
use crate::redact::spelling::{is_common, surprise};
use crate::redact::tables::words::{ID_PREFIXES, PUBLIC_STARTS};
use crate::redact::tokens::{has_both_cases, is_number};

/// Bits of [`surprise`] from which a value may be random, and from which it surely is.
const DOUBTFUL: f32 = 4.0;
const SURE: f32 = 16.0;

pub fn shape(value: &str) -> Option<Shape> {
    of_hex(value).or_else(|| of_random(value))
}

/// Long base64 with far more zero bits than a key or a text has.
pub fn is_binary_data(value: &str) -> bool {
    memchr::memchr_iter(b'A', value.as_bytes().get(..600).unwrap_or_default()).count() > 60
}

fn of_hex(value: &str) -> Option<Shape> {
    let digits = value.strip_prefix("0x").or(value.strip_prefix('#')).unwrap_or(value);
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    if !is_hex || digits.len() < 20 && has_both_cases(digits) {
        return None;
    }
    let (is_prefixed, is_grouped) = (digits.len() < value.len(), digits.contains('-'));
    Some(match digits.len() {
        20.. if digits.split('-').all(|group| group.len() < 20) => Shape::Id,
        // A wallet's address, and its key.
        40 if is_prefixed => Shape::Slug,
        64 if is_prefixed => Shape::LongRandom,
        16..20 | 40 if !is_grouped => Shape::Id,
        64 | 128 => Shape::Digest,
        20.. => Shape::PlainKey,
        9.. if is_grouped && digits.split('-').all(|group| group.len() >= 4) => Shape::Odd,
        _ if is_prefixed || !digits.contains(char::is_alphabetic) => Shape::Term,
        // A commit, as Git shortens it.
        7 if digits.contains(char::is_numeric) => Shape::Slug,
        8.. if digits.contains(char::is_numeric) => Shape::Odd,
        _ => return None,
    })
}

fn runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty())
}

/// The runs of a value that chance explains better than words do.
#[derive(Default)]
struct Randomness {
    length: usize,
    bits: f32,
    is_mixed: bool,
}

impl Randomness {
    fn of(value: &str) -> Self {
        // Short runs, as in `x86_64-pc-gnu`, are odd without being random, except in a code or in base64.
        let is_code =
            runs(value).count() >= 3 && runs(value).all(|run| matches!(run.len(), 4 | 5) && !is_common(run));
        let may_be_base64 = value.contains(['+', '/']) && has_both_cases(value);
        let is_scrap = |run: &str| run.len() > 2 && run[1..].contains(|c: char| !c.is_lowercase());
        let counts = |run: &&str| run.len() >= 6 || is_code || may_be_base64 && is_scrap(run);
        let mut found = Self::default();
        for run in runs(value).filter(counts).filter(|run| !is_number(run)) {
            let is_hex = run.len() >= 16 && run.bytes().all(|byte| byte.is_ascii_hexdigit());
            let bits = if is_hex { SURE } else { surprise(run) };
            if bits > 0.0 {
                found.length += run.len();
                found.bits += bits;
                found.is_mixed |= has_both_cases(&run[1..]);
            }
        }
        found
    }
}

fn of_random(value: &str) -> Option<Shape> {
    let is_public = value.split_once(['_', '-']).is_some_and(|(prefix, _)| ID_PREFIXES.has(prefix))
        || PUBLIC_STARTS.iter().any(|start| value.starts_with(start));
    if is_public && value.len() >= 40 {
        return Some(Shape::Odd);
    }
    let Randomness { length, bits, is_mixed } = Randomness::of(value);
    let is_mostly = length * 2 > value.len() || length >= 16;
    let is_alphabet = value.contains("CDEFGH");
    if bits < DOUBTFUL || !is_mostly || is_alphabet {
        return None;
    }
    let is_path =
        value.contains('/') && runs(value).filter(|run| run.len() > 2 && is_common(run)).count() >= 2;
    let (is_sure, has_digits) = (bits >= SURE, value.contains(char::is_numeric));
    Some(match (is_mixed, value.len()) {
        _ if is_path && length * 4 < value.len() * 3 => Shape::Slug,
        _ if is_public => Shape::Odd,
        (_, ..16) | (false, _) if value.trim_matches(SYMBOLS).contains(SYMBOLS) => return None,
        (true, 32..) if is_sure && length >= 20 => Shape::LongRandom,
        (true, 16..) if is_sure && length >= 12 => Shape::Random,
        // Base32, which little but the seeds of one-time codes is written in.
        (_, 16..) if has_digits && value.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')) => {
            Shape::Random
        }
        (true, 8..) if is_sure || bits >= SURE / 2.0 && has_digits => Shape::ShortRandom,
        (true, _) if !has_digits => Shape::Chosen,
        _ if has_digits && has_both_cases(value) && length < 16 => return None,
        (_, 16..) if length == value.len() && (is_sure && length >= 20 || has_digits) => Shape::PlainKey,
        (_, 12..) if is_sure || has_digits => Shape::Digest,
        // Names and other languages' words are a little surprising too.
        _ if has_digits || bits < f32::midpoint(DOUBTFUL, SURE) => return None,
        _ => Shape::Odd,
    })
}
