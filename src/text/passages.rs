//! Cuts a message into sentences, and into the passages that are indexed and quoted.

use std::ops::Range;

use super::estimate_tokens;

/// About 480 characters of English. Other scripts get fewer, so that any passage fits a prompt's budget.
pub const PASSAGE_TOKENS: usize = 120;
/// A paragraph of this many bytes has a subject of its own. A shorter one, such as a heading, leads into the next.
const SHORTEST_PARAGRAPH: usize = 100;

/// Sentences and lines, each with the white space that follows it. They add up to the text.
pub fn sentences(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let mut start = 0;
    std::iter::from_fn(move || {
        let sentence = start..start + sentence_len(&text[start..]);
        start = sentence.end;
        (!sentence.is_empty()).then_some(sentence)
    })
}

fn sentence_len(text: &str) -> usize {
    let mut after_stop = false;
    for (at, c) in text.char_indices() {
        let end = match c {
            '。' | '！' | '？' => at + c.len_utf8(),
            '\n' => at,
            _ if after_stop && c.is_whitespace() && !is_abbreviation(&text[..at]) => at,
            _ => {
                after_stop =
                    matches!(c, '.' | '!' | '?') || after_stop && matches!(c, '"' | '\'' | ')' | '”');
                continue;
            }
        };
        // The next line keeps its indentation.
        let space = &text[end..text.len() - text[end..].trim_start().len()];
        return end + space.rfind('\n').map_or(space.len(), |at| at + 1);
    }
    text.len()
}

/// Also the number of an item in a list.
fn is_abbreviation(before: &str) -> bool {
    ["e.g.", "i.e.", " vs."].iter().any(|short| before.ends_with(short))
        || before.len() < 8 && before.trim().trim_end_matches('.').parse::<u8>().is_ok()
}

/// In order, without the blank space between them. A block of code that fits one passage is not cut.
pub fn passages(text: &str) -> Vec<Range<usize>> {
    let mut passages: Vec<Range<usize>> = Vec::new();
    let mut tokens = 0;
    for unit in units(text) {
        let cost = estimate_tokens(&text[unit.clone()]);
        match passages.last_mut() {
            Some(last) if tokens + cost <= PASSAGE_TOKENS && !ends_paragraph(&text[last.clone()]) => {
                (last.end, tokens) = (unit.end, tokens + cost);
            }
            _ => {
                passages.push(unit);
                tokens = cost;
            }
        }
    }
    let trim = |passage: Range<usize>| passage.start..passage.start + text[passage].trim_end().len();
    passages.into_iter().map(trim).filter(|passage| !passage.is_empty()).collect()
}

fn ends_paragraph(passage: &str) -> bool {
    let body = passage.trim_end();
    body.len() >= SHORTEST_PARAGRAPH
        && passage[body.len()..].matches('\n').count() > 1
        && !body.ends_with([':', ';', '{', '}'])
}

/// The stretches that are kept whole: short blocks of code, sentences, or pieces of an endless one.
fn units(text: &str) -> Vec<Range<usize>> {
    let mut units = Vec::new();
    let (mut start, mut in_code) = (0, false);
    while start < text.len() {
        let rest = &text[start..];
        let window = &rest[..rest.ceil_char_boundary(PASSAGE_TOKENS * 4 + 1)];
        let is_fence = window.trim_start_matches(' ').starts_with("```");
        let block = (is_fence && !in_code).then(|| block_len(window)).flatten();
        let block = block.filter(|&length| estimate_tokens(&window[..length]) <= PASSAGE_TOKENS);
        in_code ^= is_fence && block.is_none();
        let line = || window.find('\n').map_or(window.len(), |at| at + 1);
        let length = block.unwrap_or_else(|| if in_code { line() } else { sentence_len(window) });
        let end = start + fitting_len(&window[..length]);
        units.push(start..end);
        start = end;
    }
    units
}

fn block_len(text: &str) -> Option<usize> {
    let close = text.match_indices("```").nth(1)?.0;
    Some(close + sentence_len(&text[close..]))
}

/// All of `text` if that fits a passage. Otherwise as much as does, up to a space if one is near.
fn fitting_len(text: &str) -> usize {
    let mut quarters = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        quarters += if c.is_ascii() { 1 } else { 4 };
        quarters > PASSAGE_TOKENS * 4
    });
    overflow.map_or(text.len(), |(limit, _)| {
        text[..limit].rfind([' ', '\t']).filter(|&at| at > limit / 2).map_or(limit, |at| at + 1)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn sentences_end_where_a_reader_would_stop() {
        for (text, expected) in [
            ("Use v1.2, e.g. in a.rs. then stop", vec!["Use v1.2, e.g. in a.rs. ", "then stop"]),
            ("1. One\n\n  two! \"Three.\" Four", vec!["1. One\n\n", "  two! ", "\"Three.\" ", "Four"]),
            ("好。继续", vec!["好。", "继续"]),
        ] {
            assert_eq!(sentences(text).map(|span| &text[span]).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn paragraphs_are_apart_and_short_code_stays_whole() {
        let prose = "This sentence is only here to take up some room. ".repeat(9);
        let code = "```py\ndef f():\n    a = 1. \n\n    return a\n```";
        let text = format!("{}\n\n# Fix\n\n{prose}\n{code}\n", &prose[..146]);
        let cut: Vec<_> = passages(&text).into_iter().map(|span| &text[span]).collect();
        assert_eq!(cut, [&prose[..146], &format!("# Fix\n\n{}", prose.trim_end()), code]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn passages_fit_and_lose_only_white_space(text in "([a-z]{1,9} |[a-z]{300}|[茶😀]{40}|\\. |。|\n|\r\n|\n```){0,60}") {
            let mut end = 0;
            for passage in passages(&text) {
                prop_assert!(text[end..passage.start].trim().is_empty());
                prop_assert!((1..=PASSAGE_TOKENS).contains(&estimate_tokens(&text[passage.clone()])));
                end = passage.end;
            }
            prop_assert!(text[end..].trim().is_empty());
            prop_assert_eq!(sentences(&text).map(|span| &text[span]).collect::<String>(), text);
        }
    }
}
