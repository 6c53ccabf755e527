//! What a value looks like, whatever stands around it.

use super::name::{self, Kind};
use super::slices::head;
use super::spelling::{is_common, is_inflected, is_ordinary, surprise};
use super::stand_in::{is_location, is_placeholder};
use super::tables::words::{ACCOUNTS, GRAMMAR, ID_PREFIXES, MEASURES, NUMBERED, PUBLIC_STARTS};
use super::tokens::{has_both_cases, is_number, is_unspaced, parts, segments};

/// A longer value is judged by its start.
const SAMPLE: usize = 200;

const SYMBOLS: [char; 9] = ['!', '@', '#', '$', '%', '^', '&', '*', '~'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A placeholder, a location, a keyword or a message: `$TOKEN`, `./key.pem`, `required`.
    Harmless,
    /// What a program or a standard calls something: `userInput`, `argon2id`, `15min`.
    Term,
    /// `postgres`, `my-own-value`.
    CommonWords,
    /// `swordfish`, `dolphin_flip`.
    RareWord,
    /// Words and numbers kept apart, a product's version, or a record's id: `new-login-2027`, `Safari17`.
    Slug,
    /// `4821`, `128000`.
    Number,
    /// `tidal-basin-cherry`, `purple monkey dishwasher`.
    Passphrase,
    /// `4096817`.
    LongNumber,
    /// Too short or too uniform to be sure of: `qzkvhtwa`, `9be44d1`, `monitor12`.
    Odd,
    /// `hunter2`, `dqRNs8`.
    Chosen,
    /// `banana123`, `Tortoise_81`, `Fr0doLives`.
    MadeUp,
    /// `p@ssw0rd`, `sawdust&glue`.
    Decorated,
    /// What a password policy draws out of people, and little else looks like: `Winter2024!`.
    Compliant,
    /// A UUID, or hexadecimal of a commit's or a short id's length.
    Id,
    /// Hexadecimal of the length of SHA-256, or random in one letter case.
    Digest,
    /// Hexadecimal of another length, or long and random in one letter case.
    PlainKey,
    /// Random in both letter cases, from 8 characters.
    ShortRandom,
    /// The same, from 16.
    Random,
    /// The same, from 32.
    LongRandom,
}

pub fn of(value: &str) -> Shape {
    let (is_data, value) = (is_binary_data(value), head(value, SAMPLE));
    if is_data {
        Shape::Slug
    } else if value.len() < 3 || is_ordinary(value) || is_placeholder(value) || value.contains(is_unspaced) {
        Shape::Harmless
    } else if value.contains(' ') {
        of_phrase(value)
    } else if is_location(value) {
        Shape::Harmless
    } else if is_number(value.trim_end_matches(['#', '*'])) {
        match value.len() {
            ..4 => Shape::Harmless,
            6.. if !value.ends_with("000") => Shape::LongNumber,
            _ => Shape::Number,
        }
    } else {
        of_hex(value).or_else(|| of_random(value)).unwrap_or_else(|| of_words(head(value, SAMPLE / 4)))
    }
}

/// Long base64 with far more zero bits than a key or a text has.
fn is_binary_data(value: &str) -> bool {
    let sample = value.as_bytes().get(..600).unwrap_or_default();
    memchr::memchr_iter(b'A', sample).count() > 60
}

fn of_hex(value: &str) -> Option<Shape> {
    let digits = value.strip_prefix("0x").or(value.strip_prefix('#')).unwrap_or(value);
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    let is_literal = digits.len() < value.len() || !digits.contains(char::is_alphabetic);

    (is_hex && (digits.len() >= 20 || !has_both_cases(digits))).then_some(())?;
    match digits.len() {
        20.. if digits.contains('-') => Some(Shape::Id),
        // A wallet's address, and its key.
        40 if digits.len() < value.len() => Some(Shape::Slug),
        64 if digits.len() < value.len() => Some(Shape::Random),
        16..20 | 40 if !digits.contains('-') => Some(Shape::Id),
        64 | 128 => Some(Shape::Digest),
        20.. => Some(Shape::PlainKey),
        9.. if digits.contains('-') && digits.split('-').all(|group| group.len() >= 4) => Some(Shape::Odd),
        _ if is_literal => Some(Shape::Term),
        7.. if digits.contains(char::is_numeric) && !is_term(value) => Some(Shape::Odd),
        _ => None,
    }
}

fn of_random(value: &str) -> Option<Shape> {
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| !run.is_empty());
    let is_grouped = runs().count() >= 3 && runs().all(|run| matches!(run.len(), 4 | 5) && !is_common(run));
    let (mut length, mut evidence, mut is_mixed) = (0, 0.0, false);
    // Short runs, as in `x86_64-pc-gnu`, are odd without being random.
    let is_scrap = |run: &str| {
        run.len() > 2
            && run[1..].contains(|c: char| !c.is_lowercase())
            && value.contains(['+', '/'])
            && has_both_cases(value)
    };
    for run in runs().filter(|run| (run.len() >= 6 || is_grouped || is_scrap(run)) && !is_number(run)) {
        let is_hex = run.len() >= 16 && run.bytes().all(|byte| byte.is_ascii_hexdigit());
        let bits = if is_hex { 16.0 } else { surprise(run) };
        if bits > 0.0 {
            length += run.len();
            evidence += bits;
            is_mixed |= has_both_cases(&run[1..]);
        }
    }
    let is_mostly = length * 2 > value.len() || length >= 16;
    if evidence < 4.0 || !is_mostly || value.contains("CDEFGH") || is_term(value) {
        return None;
    }
    let is_path = value.contains('/') && runs().filter(|run| run.len() > 2 && is_common(run)).count() >= 2;
    let is_id = value.split_once(['_', '-']).is_some_and(|(prefix, _)| ID_PREFIXES.has(prefix))
        || PUBLIC_STARTS.iter().any(|start| value.starts_with(start));
    let (is_sure, has_symbol) = (evidence >= 16.0, value.trim_matches(SYMBOLS).contains(SYMBOLS));
    let has_digits = value.contains(char::is_numeric);
    Some(match (is_mixed, value.len()) {
        _ if is_path && length * 4 < value.len() * 3 => Shape::Slug,
        _ if is_id => Shape::Odd,
        (_, ..16) | (false, _) if has_symbol => return None,
        (true, 32..) if is_sure && length >= 20 => Shape::LongRandom,
        (true, 16..) if is_sure && length >= 12 => Shape::Random,
        (true, 8..) if is_sure || evidence >= 8.0 && has_digits => Shape::ShortRandom,
        (true, _) if !has_digits => Shape::Chosen,
        _ if has_digits && has_both_cases(value) && length < 16 => return None,
        (_, 20..) if length == value.len() && (is_sure || has_digits) => Shape::PlainKey,
        (_, 12..) if is_sure || has_digits => Shape::Digest,
        // Names and other languages' words are a little surprising too.
        _ if has_digits || evidence < 10.0 => return None,
        _ => Shape::Odd,
    })
}

/// Whether each number in it is a known thing's version or size, and each word is common.
fn is_term(value: &str) -> bool {
    let reading = Reading::of(value);
    reading.loose_digits == 0 && reading.rare_letters <= 2 && value.contains(char::is_numeric)
}

/// What is left of a value once the common words, and the numbers that belong to them, are set aside.
#[derive(Default)]
struct Reading {
    rare_words: usize,
    rare_letters: usize,
    loose_digits: usize,
    /// Whether a digit stands for a letter, as in `s3cr3t`.
    is_respelled: bool,
}

impl Reading {
    fn of(value: &str) -> Self {
        let mut reading = Self::default();
        for run in value.split(|c: char| !c.is_alphanumeric() && c != '#' && c != '@') {
            let parts: Vec<&str> = parts(run).collect();
            let is_known = parts.len() > 1 && is_common(run.trim_end_matches(char::is_numeric));
            for (at, part) in parts.iter().enumerate() {
                let (previous, next) = (parts[..at].last().unwrap_or(&""), parts.get(at + 1).unwrap_or(&""));
                if !is_number(part) {
                    let is_rare = !(is_known || is_common(part) || is_number(previous) && MEASURES.has(part));
                    reading.rare_words += usize::from(is_rare && part.len() > 2 && !is_inflected(part));
                    reading.rare_letters += if is_rare && run.len() > 3 { part.len() } else { 0 };
                } else if !(NUMBERED.has(previous)
                    || at == 0 && MEASURES.has(next)
                    || at > 0 && run.len() <= 3)
                {
                    let is_inside = at > 0 && next.starts_with(char::is_lowercase);
                    let is_between_words =
                        is_common(previous) && previous.len() > 2 || next.len() > 3 && is_common(next);
                    reading.is_respelled |= is_inside && "013457".contains(part) && !is_between_words;
                    reading.loose_digits += part.len();
                }
            }
        }
        reading
    }
}

fn of_words(value: &str) -> Shape {
    let Reading { rare_words, rare_letters, loose_digits, is_respelled } = Reading::of(value);
    let core = value.trim_matches(SYMBOLS);
    let (is_rare, has_digits) = (rare_letters >= 3 || is_respelled, loose_digits > 0);
    let has_capital = has_both_cases(value);
    let is_decorated = core.contains(SYMBOLS) || has_digits && value.ends_with(['!', '@', '#', '$']);
    let is_expression = ["!=", "=>", "&&", "||", "::"].iter().any(|operator| value.contains(operator));
    if !core.contains(char::is_alphabetic) || is_expression {
        Shape::Term
    } else if is_address(core) || value.starts_with('@') && !core.contains(SYMBOLS) && !is_respelled {
        Shape::Slug
    } else if is_decorated && (is_rare || has_digits || core.contains('!')) && value.len() >= 4 {
        let is_complete = has_capital && has_digits && is_rare && value.len() >= 8;
        let is_plain = value.contains(['!', '@', '#']) && !value.contains(['.', '/', '%', '-']);
        if is_complete && is_plain { Shape::Compliant } else { Shape::Decorated }
    } else if value.contains(char::is_numeric) {
        let is_joined = core.contains(['-', '_', '.', '/', ':', '|']);
        let is_one_word = segments(core).count() == 1 && !is_joined;
        let is_capitalised = has_capital
            && core.starts_with(char::is_uppercase)
            && core.len() >= 7
            && !core.contains(['/', ':']);
        match (is_rare, has_digits) {
            (false, _) if value.contains('|') => Shape::Harmless,
            (false, false) => Shape::Term,
            (false, true) if is_capitalised && loose_digits > 1 || is_one_word && loose_digits > 2 => {
                Shape::Chosen
            }
            (false, true) if is_one_word && loose_digits > 1 || is_capitalised && !is_one_word => Shape::Odd,
            (false, true) | (true, false) => Shape::Slug,
            _ if is_joined && !is_respelled && (!has_capital || value.contains('/')) => Shape::Slug,
            _ if value.len() < 6 => Shape::Odd,
            _ if value.len() >= 8
                && (is_respelled || rare_letters >= 5 && (loose_digits > 1 || has_capital)) =>
            {
                Shape::MadeUp
            }
            _ => Shape::Chosen,
        }
    } else {
        of_letters(core, rare_words)
    }
}

/// `ana@example.test`, `deploy@bastion2`, `react@18`, `Parser@1b6d3586`.
fn is_address(value: &str) -> bool {
    let Some((owner, rest)) = value.split_once(['@', '#']) else { return false };
    let is_host = || {
        let has_domain = rest.rsplit_once('.').is_some_and(|(_, last)| last.chars().all(char::is_lowercase));
        let is_plain = |name: &str| name.len() >= 3 && name.starts_with(char::is_lowercase);
        has_domain || is_plain(owner) && is_plain(rest) && (owner.len() <= 4 || ACCOUNTS.has(owner))
    };
    let is_version =
        rest.split('.').all(is_number) && (rest.len() <= 2 && !has_both_cases(owner) || rest.contains('.'));
    let is_object = rest.len() >= 7 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()) && !is_number(rest);
    !rest.contains(SYMBOLS) && (value.contains('@') && is_host() || is_version || is_object)
}

fn of_letters(value: &str, rare_words: usize) -> Shape {
    let words: Vec<&str> = segments(value).collect();
    let is_named = name::classify(value, "") >= Some(Kind::Key) || name::is_mentioned(value);
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    let is_hyphenated = value.split('-').count() == words.len();
    // `per-tenant`, `SOPS-encrypted`.
    let is_adjective = words.len() == 2 && is_hyphenated && (GRAMMAR.has(words[0]) || is_inflected(words[1]));
    match rare_words {
        _ if is_constant || is_named && (words.len() == 1 && rare_words == 0 || value.contains('.')) => {
            Shape::Harmless
        }
        _ if is_adjective
            || value.contains('/')
            || is_named && words.len() > 1 && (!is_hyphenated || words.len() + rare_words == 2) =>
        {
            Shape::Term
        }
        0 if is_hyphenated => Shape::CommonWords,
        0 => Shape::Term,
        2.. if words.len() >= 3 => Shape::Passphrase,
        _ => Shape::RareWord,
    }
}

fn of_phrase(value: &str) -> Shape {
    let words = || value.split_whitespace();
    let is_strong = |word: &&str| word.len() >= 8 && word.contains(char::is_numeric) || word.len() >= 16;
    let mut shapes = words().filter(is_strong).map(of);
    if shapes.any(|shape| matches!(shape, Shape::ShortRandom | Shape::Random | Shape::LongRandom)) {
        return Shape::ShortRandom;
    }
    if words().filter(|word| word.len() >= 8 && of(word) == Shape::Decorated).count() * 2 >= words().count() {
        return Shape::Decorated;
    }
    let rare = words().filter(|word| Reading::of(word).rare_words > 0).count();
    let grammar = words().filter(|word| GRAMMAR.has(word)).count();
    let is_capitalised = value.starts_with(char::is_uppercase) && value.contains(char::is_lowercase);
    let is_message = value.contains(['{', '%', '<', '('])
        || is_capitalised && words().any(|word| is_ordinary(word) || is_inflected(word))
        || name::is_mentioned(value) && (is_capitalised || rare < 3);
    match rare {
        _ if is_message || words().all(is_ordinary) => Shape::Harmless,
        _ if words().any(|word| Reading::of(word).is_respelled) => Shape::Chosen,
        3.. if grammar <= rare => Shape::Passphrase,
        1.. if rare * 3 + grammar >= words().count() => Shape::RareWord,
        _ => Shape::CommonWords,
    }
}
