//! Values that stand where a secret could, and only point to one.

use super::marker::MARKER;
use super::spelling::{is_common, surprise};
use super::tables::words::{FILE_TYPES, PLACEHOLDERS};
use super::tokens::segments;

/// A variable or a template that is filled in later: `$TOKEN`, `${{ secrets.KEY }}`, `%PASSWORD%`.
pub fn is_reference(value: &str) -> bool {
    const OPENINGS: [&str; 12] =
        ["$(", "{{", "#{", "%{", "%(", "<%", "{%", "$env:", "env:", "arn:", "ENC[", MARKER];
    let value = value.trim_start_matches('\\');
    let is_variable = |name: &str| {
        let is_constant = !name.contains(char::is_lowercase) && !name.starts_with(char::is_numeric);
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
            && (name.len() <= 2 || is_constant || is_wordy(name))
    };
    // A login that is put together from two of them.
    let is_pair = value.contains("}:{") || value.starts_with('$') && value.contains(":$");
    let between = |open, close| value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    value.contains("${")
        || is_pair
        || value.starts_with('{') && value.trim_end_matches('}').ends_with("!r")
        || OPENINGS.iter().any(|opening| value.starts_with(opening))
        || value.split([':', ' ', '\\']).all(|part| part.len() == 2 && part.starts_with('%') || part == "n")
        || (value.strip_prefix('$').or(between('%', '%')).or(between('{', '}'))).is_some_and(is_variable)
}

/// A reference, a regular expression, or what documentation writes in a secret's place:
/// `<token>`, `your-api-key`, `sk-...`.
pub fn is_placeholder(value: &str) -> bool {
    let is_bracketed = [('<', '>'), ('[', ']')].iter().any(|&(open, close)| {
        value.starts_with(open) && (value.ends_with(close) || !value.contains(char::is_numeric))
    });
    let has_gap = || ["...", "…", "***", "••", "xxxxx", "XXXXX"].iter().any(|gap| value.contains(gap));
    let is_filler = value.starts_with(char::is_alphabetic)
        && value.len() <= 4
        && value.bytes().all(|it| value.as_bytes()[0] == it);
    let is_pattern = || {
        value.contains(['[', '\\'])
            && ["a-z", "-9]", "\\s*", "\\d+", "\\p{"].iter().any(|it| value.contains(it))
    };
    !value.chars().any(|c| c.is_alphanumeric() && !matches!(c, 'x' | 'X'))
        || is_filler
        || is_pattern()
        || is_bracketed
        || is_reference(value)
        || value.len() <= 100 && has_gap()
        || !value.contains([' ', '!', '@', '#'])
            && segments(value).any(|word| PLACEHOLDERS.has(word))
            && is_wordy(value)
}

/// A URL, a path or a file name: where a secret is kept, at most.
pub fn is_location(value: &str) -> bool {
    let is_url = value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.bytes().all(|byte| !byte.is_ascii_uppercase()));
    let is_file = value.rsplit_once('.').is_some_and(|(_, ending)| FILE_TYPES.has(ending));

    let is_absolute = value.strip_prefix('/').is_some_and(|path| {
        path.split('/').next().is_some_and(|top| top.len() > 2 && !top.contains('+') && is_wordy(top))
    });
    let is_relative = ["./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start));
    // Base64 may start with a slash too.
    let is_base64 = || {
        value.len() >= 40
            && !value.contains(['.', '-', '_'])
            && value.split(['/', '+']).filter(|run| run.len() > 2 && is_common(run)).count() < 2
    };
    is_url || is_file || is_absolute && !is_base64() || is_relative || value.get(1..3) == Some(":\\")
}

fn is_wordy(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphabetic());
    !value.contains(char::is_numeric) && runs.all(|run| run.len() < 6 || surprise(run) < 4.0)
}
