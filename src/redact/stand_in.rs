//! Values that stand where a secret could, and only point to one.

use super::marker::MARKER;
use super::spelling::{is_common, surprise};
use super::tables::words::{EXAMPLE_WORDS, FILE_TYPES, PLACEHOLDERS};
use super::tokens::{is_name_byte, segments};

/// A variable or a template that is filled in later: `$TOKEN`, `${{ secrets.KEY }}`, `%PASSWORD%`.
pub fn is_reference(value: &str) -> bool {
    const OPENINGS: [&str; 12] =
        ["$(", "{{", "#{", "%{", "%(", "<%", "{%", "$env:", "env:", "arn:", "ENC[", MARKER];
    let value = value.trim_matches('\\');
    let is_variable = |name: &str| {
        let is_constant = !name.contains(char::is_lowercase) && !name.starts_with(char::is_numeric);
        name.bytes().all(|byte| is_name_byte(byte) || b":$".contains(&byte))
            && (name.len() <= 2 || is_constant || is_wordy(name))
    };
    let between = |open, close| value.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    ["${", "}:{"].iter().any(|slot| value.contains(slot))
        || ["%s", "!r", "!r}"].iter().any(|slot| value.ends_with(slot))
        || OPENINGS.iter().any(|opening| value.starts_with(opening))
        || (value.strip_prefix('$').or(between('%', '%')).or(between('{', '}'))).is_some_and(is_variable)
}

/// A reference, a regular expression, or what documentation writes in a secret's place:
/// `<token>`, `your-api-key`, `sk-...`.
pub fn is_placeholder(value: &str) -> bool {
    let is_bracketed =
        value.starts_with(['<', '[']) && (value.ends_with(['>', ']']) || !value.contains(char::is_numeric));
    let has_gap =
        || ["...", "…", "***", "••", "xxxxx", "XXXXX", "00000000"].iter().any(|gap| value.contains(gap));
    let is_pattern = || {
        ["a-z0", "a-zA", "[a-z", "[A-Z", "-9]", "\\s*", "\\d+", "\\p{"].iter().any(|it| value.contains(it))
    };
    let is_filler =
        value.len() <= 4 && value.bytes().all(|it| it.is_ascii_alphabetic() && value.as_bytes()[0] == it);
    !value.chars().any(|c| c.is_alphanumeric() && !matches!(c, 'x' | 'X'))
        || is_filler
        || is_bracketed
        || is_pattern()
        || is_reference(value)
        || value.len() <= 100 && has_gap()
        || !value.contains([' ', '!', '@', '#']) && is_example(value) && is_wordy(value)
}

/// `your-key`, `test-api-key`, `my-shop-secret`.
fn is_example(value: &str) -> bool {
    let words: Vec<&str> = segments(value).collect();
    let is_dummy = |word: &&str| EXAMPLE_WORDS.has(word);
    let is_framed = matches!(words.len(), 2 | 3)
        && [words[0], words[words.len() - 1]].iter().all(is_dummy)
        && words.iter().all(|word| is_dummy(word) || is_common(word) || word.len() <= 3);
    is_framed || words.iter().any(|word| PLACEHOLDERS.has(word))
}

/// A URL, a path or a file name: where a secret is kept, at most.
pub fn is_location(value: &str) -> bool {
    let is_url = value.split_once("://").is_some_and(|(scheme, _)| !scheme.contains(char::is_uppercase));
    let path = value.split('#').next().unwrap_or(value);
    let is_file = path.rsplit_once('.').is_some_and(|(_, ending)| FILE_TYPES.has(ending));
    // Base64 may start with a slash too.
    let top = value.strip_prefix('/').and_then(|path| path.split('/').next());
    let may_be_base64 = value.len() >= 40 && !value.contains(['.', '-', '_']);
    let is_absolute =
        top.is_some_and(|top| top.len() > 2 && is_wordy(top) && (!may_be_base64 || is_common(top)));
    let is_relative = ["./", "../", "~/", ".\\", "\\\\"].iter().any(|start| value.starts_with(start));
    is_url || is_file || is_absolute || is_relative || value.get(1..3) == Some(":\\")
}

fn is_wordy(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphabetic());
    !value.contains(char::is_numeric) && runs.all(|run| run.len() < 6 || surprise(run) < 4.0)
}
