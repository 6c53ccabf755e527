//! The shapes of what people make up from words, numbers and symbols, as passwords or as names.

use super::reading::{Reading, SYMBOLS, reads_as_words};
use super::shape::Shape;
use crate::redact::name::{self, Kind};
use crate::redact::spelling::{is_common, is_inflected, is_ordinary};
use crate::redact::tables::names::FACTS;
use crate::redact::tables::words::{ACCOUNTS, ARTICLES, GRAMMAR, KEYWORDS, TRADE};
use crate::redact::tokens::{has_both_cases, is_number, segments};

pub fn shape(value: &str) -> Shape {
    let reading = Reading::of(value);
    let core = value.trim_matches(SYMBOLS);
    let (is_rare, has_digits) = (reading.rare_letters >= 3 || reading.is_respelled, reading.loose_digits > 0);
    let has_symbol = core.contains(SYMBOLS);
    let marks = "!@#$%^&*(){}[]<>=+?;".chars().filter(|mark| value.contains(*mark)).count();
    let is_expression = ["!=", "=>", "&&", "||", "::"].iter().any(|operator| value.contains(operator));
    let is_decorated =
        has_symbol && (is_rare || has_digits || core.contains('!')) || has_digits && value.ends_with(SYMBOLS);
    // What a generator makes when it is allowed any character.
    if marks >= 4 + usize::from(is_expression) && has_symbol && has_both_cases(value) {
        Shape::Decorated
    } else if is_expression || is_notation(value) || !core.contains(char::is_alphabetic) {
        Shape::Term
    } else if is_numbered_name(core)
        || is_address(core)
        || value.starts_with('@') && !has_symbol && !reading.is_respelled
    {
        Shape::Slug
    } else if is_decorated && value.len() >= 4 {
        let is_complete = has_both_cases(value) && has_digits && is_rare && value.len() >= 8;
        let is_plain = value.contains(['!', '@', '#', '$', '&']) && !value.contains(['.', '/', '%', '-']);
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

/// A compiler's variable, an anchor, a method, a repeat in a grammar:
/// `_options$secret2`, `6749#section-2`, `User#check_password`, `1*digit`, `return!0`, `parseLine$1`.
fn is_notation(value: &str) -> bool {
    let is_counted = value.split_once(['#', '*']).is_some_and(|(count, rest)| {
        is_number(count) && rest.starts_with(char::is_lowercase) && !rest.contains(char::is_uppercase)
    });
    let symbols = value.matches(SYMBOLS);
    let is_method =
        value.split_once('#').is_some_and(|(_, it)| it.contains('_') && it.split('_').all(is_common));
    let is_minified =
        value.strip_suffix(['0', '1']).and_then(|it| it.strip_suffix('!')).is_some_and(|it| KEYWORDS.has(it));
    let is_renamed = value.rsplit_once('$').is_some_and(|(name, count)| {
        count.len() == 1
            && is_number(count)
            && !name.contains(SYMBOLS)
            && (name.starts_with(char::is_lowercase) && has_both_cases(name) || segments(name).all(is_common))
    });
    is_method
        || is_renamed
        || is_minified
        || is_counted && symbols.clone().count() == 1 && (value.contains('-') || value.starts_with("1*"))
        || value.trim_start_matches('(').starts_with('_')
            && symbols.eq(value.matches('$'))
            && value.contains('$')
}

/// The second of a form's fields: `password2`, `new_password1`.
fn is_numbered_name(value: &str) -> bool {
    let name = value.strip_suffix(['1', '2', '3']).filter(|name| !name.contains(char::is_numeric));
    name.is_some_and(|name| {
        !name.starts_with(char::is_uppercase) && name::classify(name, "") >= Some(Kind::Token)
    })
}

/// `Otter_Slide22`. Programs join capitalised words without a mark, and number few of them.
fn is_titled(value: &str) -> bool {
    let is_title =
        |word: &str| word.starts_with(char::is_uppercase) && word[1..].contains(char::is_lowercase);
    let pieces = || value.trim_end_matches(char::is_numeric).split_terminator(['-', '_', '.']);
    value.is_ascii()
        && !(value.contains('_') && value.contains('.'))
        && pieces().filter(|piece| is_title(piece)).count() >= 2
        && pieces()
            .all(|piece| is_number(piece) || is_title(piece) && piece.chars().skip(1).all(char::is_lowercase))
}

/// A product with its version or its size: `IMDSv2`, `Mistral7B`.
fn is_model(value: &str) -> bool {
    let numbers = value.matches(char::is_numeric).count();
    numbers == 1
        && matches!(
            value.as_bytes(),
            [.., b'A'..=b'Z', b'v', b'0'..=b'9'] | [.., b'a'..=b'z', b'0'..=b'9', b'A'..=b'Z']
        )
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
        || reading.rare_letters >= 5
            && (reading.loose_digits > 1 || has_capital && value.starts_with(char::is_uppercase));
    let words = segments(value).count();
    let is_disguised = reading.is_respelled && value.starts_with(char::is_uppercase) && has_capital;
    match value.len() {
        _ if is_slug && words > 1 && reading.rare_words * 2 >= words && !value.contains('/') => {
            Shape::Passphrase
        }
        _ if is_slug || is_error_code || is_model(value) && !reading.is_respelled => Shape::Slug,
        8.. if is_disguised && reads_as_words(value)
            || is_titled(value)
                && reading.rare_words > 0
                && reading.loose_digits > usize::from(value.contains('-')) =>
        {
            Shape::Compliant
        }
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
        _ if is_capitalised && (digits > 2 || is_titled(value)) => Shape::MadeUp,
        (_, 2) if is_capitalised => Shape::Chosen,
        // A linter's or a compiler's code.
        (true, 3..) if value.len() == digits + 1 && value.len() <= 5 => Shape::Slug,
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
    let is_name_itself = is_named && (words.len() == 1 && rare_words == 0 || value.contains('.'))
        || words.len() == 2 && name::classify(words[0], "") >= Some(Kind::Token) && FACTS.has(words[1]);
    let is_acronym = value.len() <= 4 && !value.contains(char::is_lowercase);
    let is_variable = is_named && words.len() > 1 && (!is_hyphenated || words.len() + rare_words == 2);
    // `unchanged`, `per-tenant`, `SOPS-encrypted`.
    let is_adjective = match words[..] {
        [word] => word.ends_with("ed") && is_inflected(word),
        [first, second] => is_hyphenated && (GRAMMAR.has(first) || is_inflected(second)),
        _ => false,
    };
    // A variable's name is a noun with its qualifiers, and no sentence.
    let is_sentence = words.len() > 2 && words.iter().any(|word| ARTICLES.has(word));
    let is_plain_camel = value.starts_with(char::is_lowercase)
        && !is_joined(value)
        && !words
            .iter()
            .any(|word| KEYWORDS.has(word) || FACTS.has(word) || word.eq_ignore_ascii_case("input"));
    let is_technical = |word: &&str| is_ordinary(word) || TRADE.has(word) || FACTS.has(word);
    match rare_words {
        _ if is_constant || is_name_itself => Shape::Harmless,
        ..2 if is_sentence && !is_joined(value) => Shape::RareWord,
        _ if is_adjective || is_acronym || is_variable || value.contains('/') => Shape::Term,
        0 if is_hyphenated && words.len() > 2 && !is_named && !words.iter().any(is_technical) => {
            Shape::RareWord
        }
        0 if is_hyphenated || is_plain_camel => Shape::CommonWords,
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
        has_domain
            || rest == "localhost"
            || is_plain(owner) && is_plain(rest) && (owner.len() <= 4 || ACCOUNTS.has(owner))
    };
    let rest = rest.strip_prefix('v').filter(|_| owner.contains('/')).unwrap_or(rest);
    let release = rest.split_once('-').map_or(rest, |(release, _)| release);
    let is_version = release.split('.').all(is_number)
        && (rest.len()
            <= if has_both_cases(owner) { usize::from(value.contains('@') && is_common(owner)) } else { 2 }
            || release.contains('.'));
    let is_object = rest.len() >= 7 && rest.bytes().all(|byte| byte.is_ascii_hexdigit()) && !is_number(rest);
    !rest.contains(SYMBOLS) && (value.contains('@') && is_host() || is_version || is_object)
}
