//! Sameness of facts: equal but for letter case, spacing, JSON escapes and a final full stop.

use std::ops::Range;

/// Shorter text, such as "yes", matches only as a whole: it occurs by chance.
const SHORTEST_PHRASE: usize = 6;
const ENDINGS: [char; 4] = ['.', '!', '。', '…'];

/// Each character that counts, with the bytes of `text` that it came from.
fn folded_chars(text: &str) -> impl Iterator<Item = (char, Range<usize>)> + '_ {
    let mut escaped = false;
    text.char_indices()
        .filter(move |&(_, c)| {
            let after_backslash = std::mem::replace(&mut escaped, c == '\\');
            !(c == '\\' || c.is_whitespace() || after_backslash && matches!(c, 'n' | 'r' | 't'))
        })
        .flat_map(|(at, c)| c.to_lowercase().map(move |lower| (lower, at..at + c.len_utf8())))
}

pub fn fold(text: &str) -> String {
    let mut folded: String = if text.is_ascii() && !text.contains('\\') {
        // The usual case, several times quicker.
        text.split_whitespace().collect::<String>().to_ascii_lowercase()
    } else {
        folded_chars(text).map(|(c, _)| c).collect()
    };
    folded.truncate(folded.trim_end_matches(ENDINGS).len());
    folded
}

/// Text prepared for finding folded phrases in it.
pub struct Haystack<'a> {
    text: &'a str,
    folded: String,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, folded: fold(text) }
    }

    /// Where any of the `phrases` stands in the original text, as whole words.
    pub fn find(&self, phrases: &[String]) -> Vec<Range<usize>> {
        let found: Vec<_> = phrases
            .iter()
            .filter(|phrase| phrase.len() >= SHORTEST_PHRASE || !phrase.is_empty() && **phrase == self.folded)
            .flat_map(|phrase| self.folded.match_indices(phrase.as_str()))
            .collect();
        if found.is_empty() {
            return Vec::new();
        }
        let origins: Vec<_> = folded_chars(self.text)
            .flat_map(|(c, origin)| std::iter::repeat_n(origin, c.len_utf8()))
            .collect();
        found
            .into_iter()
            .map(|(at, phrase)| origins[at].start..origins[at + phrase.len() - 1].end)
            .filter(|span| self.is_boundary(span.start) && self.is_boundary(span.end))
            .collect()
    }

    fn is_boundary(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        let in_word = |c: char| c.is_ascii_alphanumeric();
        !(before.ends_with(in_word) && after.starts_with(in_word))
            || ["\\n", "\\r", "\\t"].iter().any(|escape| before.ends_with(escape))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_a_fact_however_it_is_written() {
        for (fact, text, expected) in [
            ("Prefers tabs.", "Ann PREFERS\n  tabs, always", Some("PREFERS\n  tabs")),
            ("Says \"hi\"\nfirst", r#"{"content":"x\nSays \"hi\"\nfirst"}"#, Some(r#"Says \"hi\"\nfirst"#)),
            ("喜欢绿茶。", "用户喜欢绿茶和咖啡", Some("喜欢绿茶")),
            ("Likes tea", "Likes teamwork", None),
            ("yes", "yes, do that", None),
            ("yes", "Yes.", Some("Yes")),
            ("...", "", None),
        ] {
            let spans = Haystack::new(text).find(&[fold(fact)]);
            assert_eq!(spans.first().map(|span| &text[span.clone()]), expected, "{fact} in {text}");
        }
    }

    #[test]
    fn keeps_different_facts_apart() {
        assert_ne!(fold("Needs Node 1.5"), fold("Needs Node 15"));
        assert_ne!(fold("Writes C"), fold("Writes C++"));
    }
}
