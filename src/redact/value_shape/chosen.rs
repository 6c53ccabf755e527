//! The shapes of what people make up from words, numbers and symbols, as passwords or as names.

use super::reading::{Reading, SYMBOLS, reads_as_words};
use super::shape::Shape;
use crate::redact::name::{self, Kind};
use crate::redact::spelling::{is_common, is_inflected};
use crate::redact::tables::names::FACTS;
use crate::redact::tables::words::GRAMMAR;
use crate::redact::tokens::{has_both_cases, is_number, segments};

const JOINTS: [char; 6] = ['-', '_', '.', '/', ':', '|'];

pub fn shape(value: &str) -> Shape {
    let reading = Reading::of(value);
    let core = value.trim_matches(SYMBOLS);
    let (is_rare, has_digits) = (reading.rare_letters >= 3 || reading.is_respelled, reading.loose_digits > 0);
    let is_decorated = core.contains(SYMBOLS) && (is_rare || has_digits || core.contains('!'))
        || has_digits && value.ends_with(SYMBOLS);
    let is_complete = has_both_cases(value) && has_digits && is_rare && value.len() >= 8;
    match core {
        _ if is_notation(value) || !core.contains(char::is_alphabetic) => Shape::Term,
        _ if is_numbered_name(core)
            || is_address(core)
            || value.starts_with('@') && !core.contains(SYMBOLS) =>
        {
            Shape::Slug
        }
        _ if is_decorated && is_complete && !value.contains(['.', '/', '%', '-', '*', '^', '~']) => {
            Shape::Compliant
        }
        _ if is_decorated => Shape::MadeUp,
        _ if !value.contains(char::is_numeric) => of_letters(core, reading.rare_words),
        _ if has_digits && is_rare => of_rare_words_and_number(core, &reading),
        _ if has_digits => of_common_words_and_number(core, reading.loose_digits),
        _ if is_rare => Shape::Slug,
        _ => Shape::Term,
    }
}

/// An expression, a compiler's variable, a regex's group, an anchor or a method:
/// `a!=b`, `_options$secret2`, `parseLine$1`, `6749#section-2`, `Model#findOne`.
fn is_notation(value: &str) -> bool {
    let is_member = value.split_once(['#', '*']).is_some_and(|(owner, member)| {
        let is_compound = member.starts_with(char::is_lowercase) && segments(member).nth(1).is_some();
        is_compound && segments(member).all(is_common)
            || is_number(owner) && !member.contains(char::is_uppercase)
    });
    is_member
        || ["!=", "=>", "&&", "||", "::"].iter().any(|operator| value.contains(operator))
        || value.starts_with('_') && value.contains('$')
        || ["$1", "$2", "return!0", "return!1"].iter().any(|ending| value.ends_with(ending))
}

/// The second of a form's fields, or a manual's example: `new_password2`, `secret123`.
fn is_numbered_name(value: &str) -> bool {
    let name = value
        .strip_suffix("123")
        .or(value.strip_suffix(['1', '2', '3']))
        .filter(|name| !name.contains(char::is_numeric));
    name.is_some_and(|it| !it.starts_with(char::is_uppercase) && name::classify(it, "") >= Some(Kind::Token))
}

/// `ana@example.test`, `git@bastion2`,  `react@18.2`, `Parser@1b6d3586`.
fn is_address(value: &str) -> bool {
    let Some((owner, rest)) = value.split_once('@').filter(|(_, rest)| !rest.contains(SYMBOLS)) else {
        return false;
    };
    let has_domain = rest.rsplit_once('.').is_some_and(|(_, last)| last.chars().all(char::is_lowercase));
    let is_host = [owner, rest].iter().all(|name| name.len() > 2 && name.starts_with(char::is_lowercase));
    let is_version = value.contains(['.', '/']) && rest.trim_start_matches('v').starts_with(char::is_numeric)
        || rest.len() <= 2 && !has_both_cases(owner);
    let is_object = rest.len() >= 7 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()) && !is_number(rest);
    has_domain || is_host && (is_common(owner) || is_common(rest)) || is_version || is_object
}

/// `Otter_Slide22`. Programs join capitalised words without a mark, and number few of them.
fn is_titled(value: &str) -> bool {
    let is_title = |word: &str| {
        word.len() > 1 && word.starts_with(char::is_uppercase) && word.chars().skip(1).all(char::is_lowercase)
    };
    let mut pieces = value.trim_end_matches(char::is_numeric).split_terminator(['-', '_', '.']);
    pieces.clone().count() >= 2 && pieces.all(is_title)
}

fn of_rare_words_and_number(value: &str, reading: &Reading) -> Shape {
    let is_capitalised = value.starts_with(char::is_uppercase) && has_both_cases(value);
    let is_error_code =
        value.starts_with(char::is_uppercase) && !is_capitalised && segments(value).count() == 1;
    // A product with its version or its size: `IMDSv2`, `Mistral7B`.
    let is_model = value.matches(char::is_numeric).count() == 1
        && matches!(
            value.as_bytes(),
            [.., b'A'..=b'Z', b'v', b'0'..=b'9'] | [.., b'a'..=b'z', b'0'..=b'9', b'A'..=b'Z']
        );
    let is_elaborate = reading.is_respelled
        || has_both_cases(value) && reading.loose_digits > 2
        || reading.rare_letters >= 5 && (reading.loose_digits > 1 || is_capitalised);
    match value.len() {
        _ if is_error_code || is_model || value.contains(['/', ':']) => Shape::Slug,
        _ if value.contains(JOINTS) && !reading.is_respelled && !has_both_cases(value) => {
            if reading.rare_words > 0 { Shape::Passphrase } else { Shape::Slug }
        }
        8.. if is_capitalised && reading.is_respelled && reads_as_words(value) => Shape::Compliant,
        8.. if is_titled(value) && reading.rare_words > 0 => Shape::Compliant,
        8.. if is_elaborate => Shape::MadeUp,
        6.. => Shape::Chosen,
        _ => Shape::Odd,
    }
}

/// Names in programs are made the same way, but seldom with a long number.
fn of_common_words_and_number(value: &str, digits: usize) -> Shape {
    let is_capitalised = value.len() >= 7 && value.starts_with(char::is_uppercase) && has_both_cases(value);
    let is_one_word = segments(value).count() == 1 && !value.contains(JOINTS);
    match digits {
        // A rule for a form's field: `required|min:8`.
        _ if value.contains('|') => Shape::Harmless,
        _ if is_capitalised && (digits > 2 || is_titled(value)) => Shape::MadeUp,
        2 if is_capitalised => Shape::Chosen,
        3.. if is_one_word && value.len() > 5 => Shape::Chosen,
        2.. if !value.contains(JOINTS) && value.len() > 5 => Shape::Odd,
        _ if is_capitalised || is_one_word && value.len() > 5 => Shape::Odd,
        _ => Shape::Slug,
    }
}

fn of_letters(value: &str, rare_words: usize) -> Shape {
    let words: Vec<&str> = segments(value).collect();
    let is_named = name::classify(value, "") >= Some(Kind::Key) || name::is_mentioned(value);
    let is_hyphenated = value.split('-').count() == words.len();
    let is_plain = is_hyphenated || value.starts_with(char::is_lowercase) && !value.contains(JOINTS);
    let is_constant = !value.contains(char::is_lowercase) && (value.contains('_') || value.len() <= 4);
    // `unchanged`, `per-tenant`, `SOPS-encrypted`.
    let is_adjective = match words[..] {
        [word] => word.ends_with("ed") && !word.ends_with("eed") && is_inflected(word),
        [first, second] => is_hyphenated && (GRAMMAR.has(first) || is_inflected(second)),
        _ => false,
    };
    let is_variable = is_named && (2..=4).contains(&words.len()) && (!is_hyphenated || rare_words == 0);
    let is_name = match words[..] {
        [_] => is_named && rare_words == 0,
        [first, second] => name::is_mentioned(first) && FACTS.has(second),
        _ => false,
    };
    match rare_words {
        _ if value.contains('_') && is_constant || is_name => Shape::Harmless,

        _ if is_adjective || is_constant || is_variable || value.contains('/') => Shape::Term,
        0 if is_plain && words.len() > 2 => Shape::RareWord,
        0 if is_plain => Shape::CommonWords,
        0 => Shape::Term,
        2.. if words.len() >= 3 => Shape::Passphrase,
        _ => Shape::RareWord,
    }
}
