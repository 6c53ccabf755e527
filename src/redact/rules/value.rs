//! Reads the value that follows a secret's name, and judges whether it is the secret itself.

use super::named::{self, Name, is_name_byte};
use super::{after, first_line, head, is_unspaced, leading, line_before, skip_blanks, tail};
use crate::redact::look;
use crate::redact::marker::MARKER;
use crate::redact::name::{self, Kind};
use crate::redact::vocabulary::{self, GRAMMAR, Words};

const QUOTES: [(char, char); 8] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('„', '“'), ('«', '»'), ('「', '」')];

/// No identifier or word is this long, so a longer value is taken as secret without being judged.
const LONGEST_WORD: usize = 128;

const LONGEST_UNCLOSED: usize = 256;

/// The inside of the string that `text` starts with. Its quotes may be escaped, as in JSON within JSON.
pub fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'r', 'f', 'u', 'L', 'N', '@', '$']).unwrap_or(text);
    let escapes = leading(head(text, 8), |byte| byte == b'\\');
    let text = &text[escapes.len()..];
    if let Some(inside) = text.strip_prefix("&quot;") {
        return Some(leading(inside, |byte| !b"&\n".contains(&byte)));
    }
    let &(open, close) = QUOTES.iter().find(|(open, _)| text.starts_with(*open))?;
    let inside = text.strip_prefix("\"\"\"").or(text.strip_prefix("'''")).unwrap_or(&text[open.len_utf8()..]);
    let mut backslashes = 0;
    for (at, character) in inside.char_indices() {
        if character == close && backslashes % (2 * escapes.len() + 2) == escapes.len() {
            return Some(&inside[..at - escapes.len()]);
        }
        if character == '\n' || (character == open && open != close) {
            break;
        }
        backslashes = if character == '\\' { backslashes + 1 } else { 0 };
    }
    Some(bare(head(inside, LONGEST_UNCLOSED)))
}

/// The unquoted value that `text` starts with, without the punctuation that follows it.
pub fn bare(text: &str) -> &str {
    let ends_here = |at: usize, character: char| {
        let rest = &text[at + character.len_utf8()..];
        match character {
            // The next parameter of a query or a connection string.
            '&' | ';' | ',' => {
                let name = leading(head(rest, 32), |byte| is_name_byte(byte) || byte == b' ');
                name.len() > 1 && rest[name.len()..].starts_with('=')
                    || character == ',' && rest.starts_with(['"', '\\'])
            }
            '"' | '\'' | '`' | '”' | '’' => !rest.starts_with(char::is_alphanumeric),
            '\\' => rest.starts_with(['n', 'r', '"', '\\']),
            '<' => rest.starts_with('/'),
            '%' => rest.starts_with("26") && head(rest, 32).contains("%3D"),
            _ => character.is_whitespace() || is_unspaced(character),
        }
    };
    let end = text
        .char_indices()
        .find(|&(at, character)| ends_here(at, character))
        .map_or(text.len(), |(at, _)| at);
    text[..end].trim_end_matches([',', ';', '.', ')', '}', ']', ':'])
}

/// An expression: a call, an index, a path, a generic type, a list.
pub fn is_code(text: &str) -> bool {
    let sigils = leading(head(text, 4), |byte| b"&*!$@:([{<-".contains(&byte));
    let rest = &text[sigils.len()..];
    let identifier = leading(head(rest, 64), |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let rest = &rest[identifier.len()..];
    let is_closed = || {
        let line = leading(head(rest, 200), |byte| !b")]>}\n".contains(&byte));
        let is_line_end = matches!(rest.as_bytes().get(line.len()), None | Some(b'\n'));
        !is_line_end || line.trim().is_empty() || line.trim_end().ends_with(['(', '[', '{', ',', '<'])
    };
    let member = [".", "?.", "!.", "->", "::"].iter().find_map(|joint| rest.strip_prefix(joint));
    let is_member = member.is_some_and(|member| {
        let (member, next) = member.split_at(leading(head(member, 64), is_name_byte).len());
        // As in `Blue.Sky#44`.
        let has_symbol = next
            .strip_prefix(['!', '@', '#', '$', '%', '^'])
            .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        // A tuple's field has one digit, and a year has more.
        let has_number =
            member.rsplit('.').next().is_some_and(|last| last.len() > 1 && look::is_number(last));
        !has_symbol
            && !has_number
            && !member.starts_with(char::is_numeric)
            && !member.is_empty()
            && !look::is_mixed_random(member)
            && !look::is_opaque(member)
    });
    let opens_list = sigils.contains(['(', '[', '{']) && !rest.starts_with(['!', '@', '#', '$', '%', '^']);
    let opens_arguments = !identifier.is_empty()
        && rest.trim_start_matches(['!', ':']).starts_with(['(', '[', '<'])
        && !rest.starts_with("</");
    let is_operand = sigils.ends_with(['&', '*', '!', '@', ':'])
        && !identifier.is_empty()
        && bare(head(rest, 4)).is_empty();
    // A password may hold the same punctuation.
    let is_named = || {
        !look::is_password_like(identifier)
            || rest.starts_with(['(', '[', '.', ':']) && !look::is_random(identifier)
            || rest.starts_with("::")
    };
    (is_member || is_operand || (opens_list || opens_arguments) && is_closed()) && is_named()
}

/// Whether the value would be a secret under this name, wherever it stood.
pub fn looks_secret(kind: Kind, value: &str) -> bool {
    let is_digits = |shortest| look::is_number(value) && value.len() >= shortest;
    match kind {
        Kind::Pin => is_digits(4),
        Kind::Login | Kind::Signature => look::is_opaque(value),
        Kind::Key => look::is_opaque(value) || value.len() >= 8 && is_scrambled(value),
        Kind::Token => {
            look::is_opaque(value)
                || value.len() >= 6 && look::is_password_like(value) && !is_slug(value)
                || look::is_meaningless(value)
        }
        Kind::Pass | Kind::Secret | Kind::Password => {
            look::is_opaque(value)
                || look::is_password_like(value)
                || look::is_gibberish(value)
                || is_digits(if kind == Kind::Password { 4 } else { 6 })
        }
    }
}

/// An argument or a cell is more often a field's name or a message than the secret, so its look must decide.
pub fn is_evident(kind: Kind, value: &str) -> bool {
    let is_variable = value.contains('_') && !value.contains(char::is_lowercase);
    let is_jumble = value.len() >= 8
        && value.contains(char::is_uppercase)
        && look::is_wordless(value)
        && name::classify(value, "").is_none();
    !is_variable
        && !value.contains(' ')
        && !value.contains("${")
        && !look::is_location(value)
        && (looks_secret(kind, value) || kind >= Kind::Token && is_jumble)
}

pub fn is_scrambled(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && look::is_mixed_random(value)
        && look::is_password_like(value)
}

/// Words and numbers kept apart, as in `settings-2024` or `user:42`.
fn is_slug(value: &str) -> bool {
    let is_plain = |part: &str| {
        part.len() <= 2
            || look::is_number(part)
            || part.bytes().all(|b| b.is_ascii_alphabetic()) && !look::is_random(part)
    };
    value.split(['-', '_', '.', ':', '/', ' ']).all(is_plain)
}

/// Whether a string literal under this name is the secret.
pub fn is_secret_string(name: Name<'_>, value: &str) -> bool {
    let is_validation = ["required|", "nullable|", "sometimes|"].iter().any(|rule| value.starts_with(rule));
    if look::is_placeholder(value) || look::is_location(value) || value.contains("${") || is_validation {
        return false;
    }
    if value.contains(' ') {
        let mut words = value.split(' ');
        let is_noise = || value.len() >= 32 && look::is_mixed_random(value);
        let is_sentence = || {
            named::mentions_secret(value)
                || value.contains(['{', '%'])
                || value.starts_with(char::is_uppercase) && value.split(' ').any(vocabulary::fits_sentence)
        };
        return name.kind >= Kind::Token
            && (is_noise() || words.any(|word| word.len() >= 6 && is_scrambled(word)))
            || name.kind >= Kind::Secret && !is_sentence();
    }
    let is_label = || !value.is_ascii() && named::mentions_secret(value);
    looks_secret(name.kind, value)
        || name.kind >= Kind::Token
            && (value.len() >= 8 && look::is_wordless(value) || value.split([',', ':']).any(look::is_opaque))
        || name.kind >= Kind::Pass && is_chosen_word(name, value) && !is_label()
}

/// A plain word or two that neither describes the secret nor repeats its name.
fn is_chosen_word(name: Name<'_>, value: &str) -> bool {
    let letters = |text: &str| look::segments(text).collect::<String>().to_ascii_lowercase();
    let names_variable = value.contains('_') && !value.contains(char::is_lowercase);
    let repeats_name = value.is_ascii() && value.bytes().any(|byte| byte.is_ascii_alphabetic()) && {
        let (name, value) = (letters(name.text), letters(value));
        name.contains(&value)
            || (name.len() > 8 || name.len() > 3 && name.ends_with("key")) && value.contains(&name)
    };
    value.len() >= 4
        && !vocabulary::is_ordinary(value)
        && !names_variable
        && !repeats_name
        && !look::is_number(value)
}

/// How a name is tied to an unquoted value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// `NAME=value`
    Tight,
    /// `name = value`
    Spaced,
    /// `name: value`
    Colon,
}

/// The unquoted secret that `text` starts with.
pub fn bare_secret<'a>(name: Name<'_>, tie: Tie, text: &'a str) -> Option<&'a str> {
    let sample = bare(head(text, LONGEST_WORD + 8));
    if look::is_reference(text.get(..=sample.len()).unwrap_or(sample))
        || look::is_placeholder(sample)
        || look::is_location(sample)
        || text.starts_with(MARKER)
    {
        return None;
    }
    if sample.len() > LONGEST_WORD {
        return Some(bare(text));
    }
    // Docker's `--secret id=…` names one.
    if sample.starts_with("id=") {
        return None;
    }
    let rest = after(text, sample);
    let is_type = tie == Tie::Colon && rest.starts_with(" = ");
    let is_secret = looks_secret(name.kind, sample)
        || name.kind == Kind::Password
            && sample.len() >= 6
            && look::is_wordless(sample)
            && is_chosen_word(name, sample)
            && name::classify(sample, "").is_none()
        || name.kind >= Kind::Pass && is_chosen_word(name, sample) && is_setting(name, tie, sample, rest);
    (is_secret && !is_type).then(|| &text[..sample.len() + further_words(name, rest)])
}

fn starts_line(name: Name<'_>) -> bool {
    let line = line_before(name.before, 40);
    line.trim_start_matches([' ', '\t', '-', '*', '#', '"', '\u{feff}']).is_empty()
        || line.trim_start() == "export "
}

/// Whether a plain word is a configured value, rather than a variable, a type or the start of a sentence.
fn is_setting(name: Name<'_>, tie: Tie, word: &str, rest: &str) -> bool {
    static CONNECTIVES: Words = Words::new("and but for if please so then thanks which");
    static TYPE_ENDINGS: Words = Words::new(
        "bytes credential credentials field input key provider ref schema str string token type value",
    );
    static DECLARATIONS: Words = Words::new("const final let mut val var");

    let line = first_line(head(rest, 200));
    let next = skip_blanks(line);
    if tie == Tie::Tight {
        let is_argument = line.starts_with([')', '}'])
            || line == ","
            || line.starts_with(", ") && name.text.contains(char::is_lowercase);
        return !is_argument;
    }
    let is_compound = look::segments(word).nth(1).is_some() && !word.contains('-');
    let is_type = look::segments(word).last().is_some_and(|last| TYPE_ENDINGS.has(last));
    let is_variable = name::classify(word, "").is_some() && (tie == Tie::Spaced || !next.is_empty());
    let is_declared = name.text.starts_with("self.")
        || name.text.starts_with("this.")
        || line_before(name.before, 16).rsplit(' ').nth(1).is_some_and(|word| DECLARATIONS.has(word.trim()));
    if is_type
        || is_variable
        || is_declared
        || name.kind == Kind::Pass && !word.starts_with(char::is_lowercase) && !look::is_wordless(word)
    {
        return false;
    }
    let next_word = leading(next, |byte| byte.is_ascii_alphabetic());
    match next.chars().next() {
        None | Some('#' | '<' | '"' | '\'' | '`' | '\\') => name.kind != Kind::Pass || starts_line(name),
        Some(',' | '.' | '(' | '|' | '*') => {
            name.kind == Kind::Password
                && !is_compound
                && !vocabulary::fits_sentence(word)
                && tie == Tie::Colon
                && next != ","
                && word.starts_with(char::is_lowercase)
        }
        Some(')') => {
            let follows_user = line_before(name.before, 60).contains(" (user");
            name.kind == Kind::Password && tie == Tie::Colon && !is_compound && follows_user
        }
        Some(character) if is_unspaced(character) => true,
        _ if next_word.is_empty() || name.kind != Kind::Password || vocabulary::fits_sentence(word) => false,
        _ => {
            CONNECTIVES.has(next_word)
                || next[next_word.len()..].starts_with(':')
                || further_words(name, rest) > 0
        }
    }
}

/// The length of the rest of an unquoted passphrase: `password: correct horse battery staple`.
fn further_words(name: Name<'_>, rest: &str) -> usize {
    if name.kind < Kind::Secret || !rest.starts_with(' ') {
        return 0;
    }
    let line = first_line(head(rest, 300));
    let words = line.split(" #").next().unwrap_or(line).trim_end();
    // Under a user's name it is no description, whatever its words.
    let above = tail(name.before, 60).trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
    let has_user = ["Login: ", "User: ", "Username: "].iter().any(|label| above.starts_with(label));
    let is_word = |word: &str| word.chars().all(char::is_alphanumeric) && (has_user || !GRAMMAR.has(word));
    let is_phrase = words.split_whitespace().all(is_word);
    let is_variable = !name.text.contains(char::is_lowercase);
    if is_phrase && starts_line(name) && (!is_variable || words.split_whitespace().all(is_scrambled)) {
        words.len()
    } else {
        0
    }
}
