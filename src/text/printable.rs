//! Stored text is someone else's, and a terminal obeys what it is sent.

use std::sync::LazyLock;

use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

static UNPRINTABLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x)
          (?: \x1b\[ | \x9b ) [0-?]* [\x20-/]* [@-~]                # colours and cursor moves
        | \x1b [\]PX^_] [^\x07\x1b]* (?: \x07 | \x1b\\ )            # titles, links, the clipboard
        | [\p{Cc}\u{202a}-\u{202e}\u{2066}-\u{2069}--\s]            # other controls, and reordering";
    Regex::new(pattern).expect("the pattern is valid")
});

/// `text` on one line, with nothing in it that a terminal would act on.
pub fn printable(text: &str) -> String {
    let is_break = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let text = UNPRINTABLE.replace_all(text, "");
    text.split(is_break).filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Printable, and cut to `most` characters as a reader counts them.
pub fn shortened(text: &str, most: usize) -> String {
    let text = printable(text);
    if text.graphemes(true).nth(most).is_none() {
        return text;
    }
    format!("{}…", text.graphemes(true).take(most - 1).collect::<String>().trim_end())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn escapes_go_and_words_stay() {
        for (stored, shown) in [
            ("\x1b[31mred\x1b[0m", "red"),
            ("\u{9b}2Jwiped", "wiped"),
            ("a\x1b]52;c;ZXZpbA==\x07b", "ab"),
            ("\x1b]8;;http://example.com\x1b\\link\x1b]8;;\x1b\\", "link"),
            ("\x1b]0;never ends", "]0;never ends"),
            ("one\r\ntwo\tthree\u{2028}four\u{85}five", "one two three four five"),
            ("bell\x07\x08\x7f", "bell"),
            ("\u{202e}txt.exe", "txt.exe"),
            ("日本語 👩‍💻 [31m naïve", "日本語 👩‍💻 [31m naïve"),
        ] {
            assert_eq!(printable(stored), shown);
        }
    }

    #[test]
    fn shortening_keeps_whole_characters() {
        assert_eq!(shortened("👩‍💻👩‍💻👩‍💻", 3), "👩‍💻👩‍💻👩‍💻");
        assert_eq!(shortened("👩‍💻👩‍💻👩‍💻!", 3), "👩‍💻👩‍💻…");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), ..ProptestConfig::default() })]

        #[test]
        fn no_control_character_survives(text in r"[\x00-\x20\x7f-\x9f\[\]\\;0-9a-mP]{0,40}") {
            prop_assert!(!printable(&text).contains(char::is_control));
        }
    }
}
