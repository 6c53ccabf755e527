//! Pieces of English that messages share.

use std::fmt;

use super::printable;

/// The settings whose names look like any other word.
const PLAIN_SETTINGS: [&str; 3] = ["enabled", "sessions", "workspace"];

/// "1 conclusion", "2 conclusions".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// An error's message as a sentence.
pub fn sentence(message: &impl fmt::Display) -> String {
    let mut text = printable(&message.to_string());
    // A setting's name, a path or an address keeps its case.
    let first_word = text.split(' ').next().unwrap_or_default();
    let is_plain = !first_word.is_empty() && first_word.chars().all(|c| c.is_ascii_lowercase());
    if is_plain && !PLAIN_SETTINGS.contains(&first_word) {
        text[..1].make_ascii_uppercase();
    }
    if !text.ends_with(['.', '?']) {
        text.push('.');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sentence_leaves_names_as_they_are() {
        for (message, expected) in [
            ("cannot reach it", "Cannot reach it."),
            ("workspace must be text", "workspace must be text."),
            ("baseUrl must be a URL", "baseUrl must be a URL."),
            ("http://localhost does not answer", "http://localhost does not answer."),
            ("did you mean enabled?", "Did you mean enabled?"),
        ] {
            assert_eq!(sentence(&message), expected);
        }
    }
}
