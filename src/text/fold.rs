//! Sameness of facts: equal but for letter case, spacing, JSON escapes and a final full stop.

use sha2::{Digest, Sha256};

const ENDINGS: [char; 4] = ['.', '!', '。', '…'];

fn folded_chars(text: &str) -> impl Iterator<Item = char> + '_ {
    let mut escaped = false;
    text.chars()
        .filter(move |&c| {
            let after_backslash = std::mem::replace(&mut escaped, c == '\\');
            !(c == '\\' || c.is_whitespace() || after_backslash && matches!(c, 'n' | 'r' | 't'))
        })
        .flat_map(char::to_lowercase)
}

/// Stands for a fact where its text must not go.
pub fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(fold(text)))
}

pub fn fold(text: &str) -> String {
    let mut folded: String = if text.is_ascii() && !text.contains('\\') {
        // The usual case, several times quicker.
        text.split_whitespace().collect::<String>().to_ascii_lowercase()
    } else {
        folded_chars(text).collect()
    };
    folded.truncate(folded.trim_end_matches(ENDINGS).len());
    folded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_is_the_same_however_it_is_written() {
        for (fact, text) in [
            ("Prefers tabs.", "PREFERS\n  tabs"),
            ("Says \"hi\"\nfirst", r#"Says \"hi\"\nfirst"#),
            ("喜欢绿茶。", "喜欢绿茶"),
        ] {
            assert_eq!(fold(fact), fold(text));
        }
    }

    #[test]
    fn keeps_different_facts_apart() {
        assert_ne!(fold("Needs Node 1.5"), fold("Needs Node 15"));
        assert_ne!(fold("Writes C"), fold("Writes C++"));
    }
}
