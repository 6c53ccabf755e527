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

fn of_hex(value: &str) -> Option<Shape> {
    let digits = value.strip_prefix("0x").or(value.strip_prefix('#')).unwrap_or(value);
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    if !is_hex || digits.len() < 20 && (has_both_cases(digits) || !value.contains(char::is_numeric)) {
        return None;
    }
    let is_prefixed = digits.len() < value.len();
    Some(match digits.len() {
        20.. if digits.split('-').all(|group| group.len() < 20) => Shape::Id,
        // A wallet's address, and its key.
        40 if is_prefixed => Shape::Slug,
        64 if is_prefixed => Shape::LongRandom,
        64 | 128 => Shape::Digest,
        16..20 | 40 if !digits.contains('-') => Shape::Id,
        20.. => Shape::PlainKey,
        8.. if !is_prefixed && digits.split('-').all(|group| group.len() >= 4) => Shape::Odd,
        _ if is_prefixed || !digits.contains(char::is_alphabetic) => Shape::Term,
        // A commit, as Git shortens it.
        7 => Shape::Slug,
        _ => return None,
    })
}

fn runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty())
}

/// The runs of a value that chance explains better than words do, each with its [`surprise`].
fn random_runs(value: &str) -> Vec<(&str, f32)> {
    // Short runs, as in `x86_64-pc-gnu`, are odd without being random, except in a code or in base64.
    let is_code =
        runs(value).count() >= 3 && runs(value).all(|run| matches!(run.len(), 4 | 5) && !is_common(run));
    let may_be_base64 = value.contains(['+', '/']) && has_both_cases(value);
    let is_scrap = |run: &str| run.len() > 2 && run[1..].contains(|c: char| !c.is_lowercase());
    let counts =
        |run: &&str| (run.len() >= 6 || is_code || may_be_base64 && is_scrap(run)) && !is_number(run);
    runs(value).filter(counts).map(|run| (run, surprise(run))).filter(|(_, bits)| *bits > 0.0).collect()
}

fn of_random(value: &str) -> Option<Shape> {
    let random = random_runs(value);
    let length: usize = random.iter().map(|(run, _)| run.len()).sum();
    let bits: f32 = random.iter().map(|(_, bits)| bits).sum();
    if bits < DOUBTFUL || length * 2 <= value.len() && length < 16 {
        return None;
    }
    let is_public = value.split_once(['_', '-', ':']).is_some_and(|(prefix, _)| ID_PREFIXES.has(prefix))
        || PUBLIC_STARTS.iter().any(|start| value.starts_with(start));
    let is_path =
        value.contains('/') && runs(value).filter(|run| run.len() > 2 && is_common(run)).count() >= 2;
    let is_mixed = random.iter().any(|(run, _)| has_both_cases(&run[1..]));
    let (is_sure, has_digits) = (bits >= SURE, value.contains(char::is_numeric));
    Some(match (is_mixed, value.len()) {
        _ if is_path && length * 4 < value.len() * 3 => Shape::Slug,
        _ if is_public => Shape::Odd,
        (_, ..16) | (false, _) if value.trim_matches(SYMBOLS).contains(SYMBOLS) => return None,
        (true, 32..) if is_sure && length >= 20 => Shape::LongRandom,
        (true, 16..) if is_sure => Shape::Random,
        // Base32, which little but the seeds of one-time codes is written in.
        (_, 16..) if value.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')) && has_digits => {
            Shape::Random
        }
        (true, 8..) if is_sure || bits >= SURE / 2.0 && has_digits => Shape::ShortRandom,
        (true, _) if !has_digits => Shape::Chosen,
        _ if has_digits && has_both_cases(value) && length < 16 => return None,
        (_, 16..) if length == value.len() => Shape::PlainKey,
        (_, 12..) if is_sure || has_digits => Shape::Digest,
        // Names and other languages' words are a little surprising too.
        _ if has_digits || bits < f32::midpoint(DOUBTFUL, SURE) => return None,
        _ => Shape::Odd,
    })
}
