//! Tells what a person typed from what they pasted.

use std::ops::Range;

use super::passages::sentences;
use super::words::is_unspaced;

/// Up to this many bytes, all but quotes and fenced code is taken to be typed.
const SHORT: usize = 600;
/// In a longer text, people type at the start and at the end, about this many bytes at most.
const TYPED: usize = 1_200;

/// The lines, or parts of a very long one, that read as the writer's own words.
pub fn typed(text: &str) -> Vec<Range<usize>> {
    let (mut lines, mut start, mut in_code) = (Vec::new(), 0, false);
    let (head, tail) =
        (text.floor_char_boundary(TYPED), text.ceil_char_boundary(text.len().saturating_sub(TYPED)));
    for line in text.split_inclusive('\n') {
        let (span, body) = (start..start + line.len(), line.trim());
        start = span.end;
        if body.starts_with("```") {
            in_code ^= body.matches("```").count() % 2 == 1;
        } else if !in_code && !body.is_empty() && !body.starts_with('>') {
            let ends = [span.start..span.end.min(head), span.start.max(tail)..span.end];
            let is_whole = head >= tail || line.len() <= SHORT && ends.iter().any(|end| !end.is_empty());
            let parts = if is_whole { std::slice::from_ref(&span) } else { &ends };
            let is_typed = |part: &&Range<usize>| {
                !part.is_empty() && (text.len() <= SHORT || reads_as_prose(&text[(*part).clone()]))
            };
            lines.extend(parts.iter().filter(is_typed).cloned());
        }
    }
    lines
}

/// The sentences of [`typed`].
pub fn typed_sentences(text: &str) -> Vec<Range<usize>> {
    let within = |line: Range<usize>| {
        sentences(&text[line.clone()]).map(move |part| line.start + part.start..line.start + part.end)
    };
    typed(text).into_iter().flat_map(within).collect()
}

/// Whether a line opens as a program's error or warning does.
pub fn is_diagnostic(line: &str) -> bool {
    const LABELS: [&str; 7] = ["error", "err", "warning", "warn", "exception", "fatal", "panic"];
    let tokens: Vec<_> = line.split_whitespace().take(4).collect();
    tokens.iter().take(3).enumerate().any(|(at, token)| {
        let label = token.trim_start_matches('[').split(['[', ']', ':', '!']).next().unwrap_or_default();
        let label = label.to_ascii_lowercase();
        let is_set_off = token.contains([':', ']'])
            || at == 0
                && tokens.get(1).is_some_and(|code| code.ends_with(':') && code.contains(char::is_numeric));
        let follows_program = at == 1 && ["npm", "pnpm", "yarn"].contains(&tokens[0]);
        (is_set_off || follows_program) && LABELS.iter().any(|end| label.ends_with(end))
    })
}

/// Mostly plain words, and not laid out like code or a log.
fn reads_as_prose(line: &str) -> bool {
    let body = line.trim();
    let is_word = |token: &&str| {
        let word = token.trim_matches(|c| ".,;:!?¿¡()\"'`*".contains(c));
        word.contains(is_unspaced) || word.chars().all(|c| c.is_alphabetic() || "'’-".contains(c))
    };
    let is_level = |token: &str| {
        ["TRACE", "DEBUG", "INFO", "WARN", "ERROR"]
            .contains(&token.trim_matches(|c: char| !c.is_alphabetic()))
    };
    let opens_with_time =
        body.trim_start_matches('[').split(' ').next().is_some_and(|token| {
            token.starts_with(|c: char| c.is_ascii_digit()) && token.contains([':', '-'])
        });
    !(line.starts_with("    ")
        || line.starts_with('\t')
        || body.starts_with(['/', '#', '$', '<', '{', '|', '+', '@'])
        || body.ends_with([';', '{', '}'])
        || opens_with_time
        || body.split_whitespace().take(3).any(is_level))
        && body.split_whitespace().filter(is_word).count() * 5 >= body.split_whitespace().count() * 3
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_is_left_out() {
        let log = "2026-01-01 10:00:00 INFO the worker is always ready\n    at run (job.js:1:2)\n".repeat(90);
        for (text, expected) in [
            (format!("This fails:\n{log}Why is that?"), vec!["This fails:\n", "Why is that?"]),
            ("See\n```\nnever do this\n```\n> nor this\nok?".to_owned(), vec!["See\n", "ok?"]),
            ("EADDRINUSE :::3000".to_owned(), vec!["EADDRINUSE :::3000"]),
        ] {
            assert_eq!(typed(&text).into_iter().map(|span| &text[span]).collect::<Vec<_>>(), expected);
        }
    }
}
