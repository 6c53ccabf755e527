//! The shapes of what people make up from words, numbers and symbols, as passwords or as names.

use super::reading::{Reading, SYMBOLS};
use super::shape::Shape;
use crate::redact::name::{self, Kind};
use crate::redact::spelling::is_inflected;
use crate::redact::tables::words::{ACCOUNTS, GRAMMAR};
use crate::redact::tokens::{has_both_cases, is_number, segments};

pub fn shape(value: &str) -> Shape {
    let reading = Reading::of(value);
    let core = value.trim_matches(SYMBOLS);
    let (is_rare, has_digits) = (reading.rare_letters >= 3 || reading.is_respelled, reading.loose_digits > 0);
    let has_symbol = core.contains(SYMBOLS);
    let marks = "!@#$%^&*(){}[]<>=+?;".chars().filter(|mark| value.contains(*mark)).count();
    let is_expression = ["!=", "=>", "&&", "||", "::"].iter().any(|operator| value.contains(operator))
 // A compiler's own variable: `_options$secret2`.
 || value.starts_with('_') && marks == 1 && value.contains('$');
    let is_decorated =
        has_symbol && (is_rare || has_digits || core.contains('!')) || has_digits && value.ends_with(SYMBOLS);
    // What a generator makes when it is allowed any character.
    if marks >= 4 + usize::from(is_expression) && has_symbol && has_both_cases(value) {
        Shape::Decorated
    } else if is_expression || !core.contains(char::is_alphabetic) {
        Shape::Term
    } else if is_address(core) || value.starts_with('@') && !has_symbol && !reading.is_respelled {
        Shape::Slug
    } else if is_decorated && value.len() >= 4 {
        let is_complete = has_both_cases(value) && has_digits && is_rare && value.len() >= 8;
        let is_plain = value.contains(['!', '@', '#']) && !value.contains(['.', '/', '%', '-']);
        if is_complete && is_plain { Shape::Compliant } else { Shape::Decorated }
    } else if !value.contains(char::is_numeric) {
        of_letters(core, reading.rare_words)
    } else if !has_digits {
        if is_rare { Shape::Slug } else { Shape::Term }
    } else if is_rare {
        of_rare_words_and_number(core, &reading)
    } else {
        of_common_words_and_number(core, reading.loose_digits)
    }
}

fn is_joined(value: &str) -> bool {
    value.contains(['-', '_', '.', '/', ':', '|'])
}

fn is_one_word(value: &str) -> bool {
    segments(value).count() == 1 && !is_joined(value)
}

fn of_rare_words_and_number(value: &str, reading: &Reading) -> Shape {
    let has_capital = has_both_cases(value);
    let is_slug = is_joined(value) && !reading.is_respelled && (!has_capital || value.contains('/'));
    let is_error_code = is_one_word(value) && value.starts_with(char::is_uppercase) && !has_capital;
    let is_elaborate = reading.is_respelled
        || has_capital && reading.loose_digits > 2
        || reading.rare_letters >= 5 && (reading.loose_digits > 1 || has_capital);
    match value.len() {
        _ if is_slug || is_error_code => Shape::Slug,
        ..6 => Shape::Odd,
        8.. if is_elaborate => Shape::MadeUp,
        _ => Shape::Chosen,
    }
}

/// Names in programs are made the same way, but seldom with a long number.
fn of_common_words_and_number(value: &str, digits: usize) -> Shape {
    let is_capitalised = value.len() >= 7
        && value.starts_with(char::is_uppercase)
        && has_both_cases(value)
        && !value.contains(['/', ':']);
    match (is_one_word(value), digits) {
        // A rule for a form's field: `required|min:8`.
        _ if value.contains('|') => Shape::Harmless,
        (_, 3..) if is_capitalised => Shape::MadeUp,
        (_, 2) if is_capitalised => Shape::Chosen,
        (true, 3..) => Shape::Chosen,
        (true, _) if digits > 1 || value.len() >= 6 => Shape::Odd,
        (false, _) if is_capitalised => Shape::Odd,
        _ => Shape::Slug,
    }
}

fn of_letters(value: &str, rare_words: usize) -> Shape {
    let words: Vec<&str> = segments(value).collect();
    let is_named = name::classify(value, "") >= Some(Kind::Key) || name::is_mentioned(value);
    let is_hyphenated = value.split('-').count() == words.len();
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    let is_name_itself = is_named && (words.len() == 1 && rare_words == 0 || value.contains('.'));
    let is_variable = is_named && words.len() > 1 && (!is_hyphenated || words.len() + rare_words == 2);
    // `per-tenant`, `SOPS-encrypted`.
    let is_adjective = words.len() == 2 && is_hyphenated && (GRAMMAR.has(words[0]) || is_inflected(words[1]));
    match rare_words {
        _ if is_constant || is_name_itself => Shape::Harmless,
        _ if is_adjective || is_variable || value.contains('/') => Shape::Term,
        0 if is_hyphenated => Shape::CommonWords,
        0 => Shape::Term,
        2.. if words.len() >= 3 => Shape::Passphrase,
        _ => Shape::RareWord,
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
    let is_version = rest.split('.').all(is_number)
        && (rest.len() <= if has_both_cases(owner) { usize::from(value.contains('@')) } else { 2 }
            || rest.contains('.'));
    let is_object = rest.len() >= 7 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()) && !is_number(rest);
    !rest.contains(SYMBOLS) && (value.contains('@') && is_host() || is_version || is_object)
}
