//! Tells what a person wrote from the bulk that they pasted with it.

use std::collections::HashMap;
use std::ops::Range;

use super::voice::is_first_person;
use crate::text::is_stop_word;

/// A shorter prompt is theirs whole, with its snippet or its stack trace.
const SHORTEST_PROMPT: usize = 4_000;
const SHORTEST_PASTE: usize = 1_500;
/// Nobody types more than this into a prompt, on several lines. Of more, the two ends are theirs.
const MOST_TYPED: usize = 16_000;
const TYPED_END: usize = 1_500;
/// Up to this many lines of prose amid output are the person's remarks. More are part of it.
const MOST_REMARKS: usize = 8;
/// Lines that are alike but for their numbers come from a program.
const MOST_ALIKE: usize = 8;
const COMPARED_WORDS: usize = 4;
/// What people type before or after a paste has up to this many lines.
const MOST_FRAMING: usize = 4;
const LOG_OPENERS: [&str; 12] = [
    "debug",
    "error",
    "fatal",
    "info",
    "notice",
    "trace",
    "warn",
    "warning",
    "at",
    "traceback",
    "caused",
    "npm",
];

#[derive(Clone, Copy, PartialEq)]
enum LineKind {
    Blank,
    Prose,
    Output,
}

struct Line {
    span: Range<usize>,
    kind: LineKind,
}

/// Where the pastes in `text` are, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    if text.len() < SHORTEST_PROMPT {
        return Vec::new();
    }
    let lines = lines(text);
    let mut pastes = runs_of_output(&lines);
    let typed = text.len() - pastes.iter().map(ExactSizeIterator::len).sum::<usize>();
    if typed > MOST_TYPED {
        let starts = || lines.iter().map(|line| line.span.start);
        let paragraphs =
            || lines.iter().filter(|line| line.kind == LineKind::Blank).map(|line| line.span.start);
        let (head, tail) = (|at: &usize| *at <= TYPED_END, |at: &usize| *at >= text.len() - TYPED_END);
        let start = paragraphs().find(head).or_else(|| starts().nth(1).filter(head)).unwrap_or(0);
        let end = paragraphs().rfind(tail).or_else(|| starts().rfind(tail)).unwrap_or(text.len());
        let whole = pastes.first().map_or(start, |it| it.start.min(start))
            ..pastes.last().map_or(end, |it| it.end.max(end));
        // One unbroken stretch of prose has nothing to tell it from typing.
        if whole.len() < text.len() {
            pastes = vec![whole];
        }
    }
    pastes
}

fn lines(text: &str) -> Vec<Line> {
    let (mut lines, mut start, mut in_fence) = (Vec::new(), 0, false);
    let mut alike = HashMap::<String, Vec<usize>>::new();
    for line in text.split_inclusive('\n') {
        let is_fence = line.starts_with("```");
        in_fence ^= is_fence;
        let kind = if in_fence || is_fence { LineKind::Output } else { kind_of(line) };
        if kind == LineKind::Prose {
            alike.entry(skeleton(line)).or_default().push(lines.len());
        }
        lines.push(Line { span: start..start + line.len(), kind });
        start += line.len();
    }
    for at in alike.into_values().filter(|lines| lines.len() > MOST_ALIKE).flatten() {
        lines[at].kind = LineKind::Output;
    }
    for at in framing(&lines) {
        if lines[at].kind == LineKind::Output && is_remark(text, &lines, at) {
            lines[at].kind = LineKind::Prose;
        }
    }
    lines
}

/// Where people type: the first and last paragraphs if they are short, or else the outermost lines.
fn framing(lines: &[Line]) -> impl Iterator<Item = usize> + use<> {
    let is_blank = |line: &Line| line.kind == LineKind::Blank;
    let head = lines.iter().take(MOST_FRAMING + 1).position(is_blank).unwrap_or(1);
    let tail = lines.iter().rev().take(MOST_FRAMING + 1).position(is_blank).unwrap_or(1);
    (0..head).chain(lines.len() - tail..lines.len())
}

/// Where people type, less will do: a line that is worded as speech, and opens unlike the output.
fn is_remark(text: &str, lines: &[Line], at: usize) -> bool {
    let line = &text[lines[at].span.clone()];
    let is_fenced = || text[..lines[at].span.end].lines().filter(|it| it.starts_with("```")).count() % 2 == 1;
    if line.len() > TYPED_END || line.starts_with([' ', '\t']) || is_code(line) || is_fenced() {
        return false;
    }
    let pieces: Vec<_> = line.split_whitespace().collect();
    let words: Vec<_> = pieces.iter().filter_map(|piece| word_in(piece)).collect();
    let is_speech = words.len() >= 3 && words.iter().any(|word| is_stop_word(&word.to_lowercase()));
    let opening = |line| str::split(line, ' ').take(2).flat_map(str::chars).filter(|c| !c.is_numeric());
    let is_like = |other: &&Line| opening(&text[other.span.clone()]).eq(opening(line));
    let is_labelled = is_level(pieces[0].trim_matches(['[', ']']))
        && !pieces[0].chars().all(char::is_lowercase)
        || pieces[0].ends_with(':') && pieces[0].contains("Error");
    // A remark may share its line with the first or last of the paste.
    is_speech && (is_first_person(line) || !is_labelled && lines.iter().filter(is_like).nth(1).is_none())
}

/// Lines of output open alike. So do a person's items and sentences, which are compared whole.
fn skeleton(line: &str) -> String {
    let is_sentence = line.trim_end().ends_with('.') && !line.contains(|c: char| c.is_ascii_digit());
    if is_sentence || item(line).is_some() || is_first_person(line) {
        return line.split_whitespace().filter_map(word_in).collect();
    }
    line.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).take(COMPARED_WORDS).collect()
}

fn word_in(piece: &str) -> Option<&str> {
    let core = piece.trim_matches(|c: char| ".,:;!?'\"()*`".contains(c));
    let is_word = core.chars().all(|c| c.is_alphabetic() || !c.is_ascii() || "'-".contains(c));
    (is_word && !core.is_empty()).then_some(core)
}

/// What follows the bullet, box or number of a list.
fn item(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let bulleted = ["- [ ] ", "- [x] ", "- ", "* ", "> "].iter().find_map(|bullet| line.strip_prefix(bullet));
    bulleted.or_else(|| {
        let (number, rest) = line.split_once(' ')?;
        number.strip_suffix(['.', ')'])?.parse::<u8>().ok().map(|_| rest)
    })
}

fn is_level(piece: &str) -> bool {
    LOG_OPENERS.iter().any(|opener| piece.trim_end_matches(':').eq_ignore_ascii_case(opener))
}

fn is_code(line: &str) -> bool {
    line.trim_end().ends_with([';', '{', '}'])
}

/// Prose starts near the margin with a word, and is mostly words.
fn kind_of(line: &str) -> LineKind {
    if line.trim().is_empty() {
        return LineKind::Blank;
    }
    let body = item(line)
        .unwrap_or_else(|| line.strip_prefix('#').map_or(line, |it| it.trim_start_matches(['#', ' '])));
    let pieces: Vec<_> = body.split_whitespace().take(100).collect();
    let first = pieces.first().copied().unwrap_or_default();
    // "error" and "at" open sentences too, and those go on in plain words.
    let runs_on = || {
        let is_plain = |piece: &&str| word_in(piece).is_some_and(|it| it.chars().all(char::is_lowercase));
        pieces.get(1..3).is_some_and(|next| next.iter().all(is_plain) && !is_level(next[0]))
            || is_first_person(body)
    };
    let is_logged = is_level(first)
        && (first.ends_with(':')
            || !first.contains(char::is_lowercase)
            || first.starts_with(char::is_lowercase) && !runs_on());
    let is_markup = body.starts_with(['\t', '[', '{', '<']) || body.starts_with("  ");
    let is_stamped = first.starts_with(|c: char| c.is_ascii_digit()) && first.contains([':', '-', '/']);
    let words = pieces.iter().filter_map(|piece| word_in(piece)).count();
    if is_logged || is_code(body) || is_markup || is_stamped || words * 5 < pieces.len() * 3 {
        LineKind::Output
    } else {
        LineKind::Prose
    }
}

fn runs_of_output(lines: &[Line]) -> Vec<Range<usize>> {
    let is_output = |line: &Line| line.kind == LineKind::Output;
    let (Some(first), Some(last)) = (lines.iter().position(is_output), lines.iter().rposition(is_output))
    else {
        return Vec::new();
    };
    let lines = &lines[first..=last];
    let are_remarks = lines.iter().filter(|line| line.kind == LineKind::Prose).count() <= MOST_REMARKS;
    let mut runs = Vec::new();
    for paragraph in
        lines.chunk_by(|line, next| (line.kind == LineKind::Blank) == (next.kind == LineKind::Blank))
    {
        let output: usize = paragraph.iter().filter(|line| is_output(line)).map(|line| line.span.len()).sum();
        let is_mostly_output =
            !are_remarks && output * 3 > paragraph[paragraph.len() - 1].span.end - paragraph[0].span.start;
        for line in paragraph.iter().filter(|line| line.kind != LineKind::Blank) {
            runs.push((line.span.clone(), is_output(line) || is_mostly_output));
        }
    }
    let joined = runs.chunk_by(|line, next| line.1 == next.1).filter(|run| run[0].1);
    joined
        .map(|run| run[0].0.start..run[run.len() - 1].0.end)
        .filter(|run| run.len() >= SHORTEST_PASTE)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With `…` for each paste.
    fn typed(text: &str) -> String {
        let mut typed = text.to_owned();
        find(text).into_iter().rev().for_each(|paste| typed.replace_range(paste, " … "));
        typed.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn many(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(line).collect::<Vec<_>>().join("\n")
    }

    /// Prose in which no two sentences start alike.
    fn sentence(number: usize) -> String {
        let word: String = number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect();
        format!("The {word} part of the plan is one that we should think about with care.")
    }

    #[test]
    fn the_words_around_any_kind_of_paste_are_the_persons() {
        for paste in [
            many(12_000, |n| format!("2026-03-01T10:00:{:02}Z INFO worker {n} took a job", n % 60)),
            many(300, |n| format!("Connection {n} was reset by the peer while reading")),
            many(300, |n| format!("    at Object.run (/app/src/file{n}.js:{n}:7)")),
            many(
                300,
                |n| if n % 9 == 4 { sentence(n) } else { format!("Mar  1 10:00:01 box app[{n}]: x={n}") },
            ),
            many(200, |n| format!("fn f{n}() {{\n    run({n});\n}}\n")),
            format!("```\n{}\n```", many(100, sentence)),
            format!("[{}]", "{\"id\":1},".repeat(900)),
            many(2_000, sentence),
        ] {
            for gap in ["\n", "\n\n"] {
                let text = format!("I prefer pnpm. Why does this fail?{gap}{paste}{gap}Keep the fix small.");
                assert_eq!(
                    typed(&text),
                    "I prefer pnpm. Why does this fail? … Keep the fix small.",
                    "{paste:.60}"
                );
            }
        }
    }

    #[test]
    fn a_remark_is_theirs_though_it_opens_like_output() {
        for paste in [
            many(400, |n| format!("2026-01-01 10:00 ERROR job {n} failed")),
            many(400, |n| format!("npm error could not find the package number {n}")),
            many(400, |n| format!("error in module {n} while reading the index")),
            many(400, |n| format!("at Object.run (/app/src/file{n}.js:{n}:7)")),
        ] {
            for remark in [
                "npm is banned here, always use pnpm.",
                "at my company we never use sudo, so keep that in mind.",
                "error handling should always use Result, never unwrap.",
                "use pnpm@9, node 22.1 & see src/a.ts",
                "2-3 retries are enough for this",
                "[note] the disk is full on purpose",
            ] {
                for gap in ["\n", "\n\n"] {
                    let text = [remark, &paste, "Why?", &paste, "Fix it."].join(gap);
                    assert_eq!(typed(&text), format!("{remark} … Why? … Fix it."), "{paste:.60}");
                    assert_eq!(typed(&[&paste, remark].join(gap)), format!("… {remark}"), "{paste:.60}");
                }
            }
            assert!(
                typed(&format!("{paste} why is that? I prefer it short.")).ends_with("I prefer it short.")
            );
            assert_eq!(typed(&format!("{paste}\n\nerror: could not compile the crate")), "…");
        }
    }

    #[test]
    fn items_that_only_open_alike_are_typed() {
        for bullet in ["- ", "- [ ] ", "7) ", ""] {
            let stories = many(60, |n| format!("{bullet}As a user I want to know this. {}", sentence(n)));
            assert!(find(&stories).is_empty(), "{bullet}");
        }
        let output = many(200, |n| format!("- added the package lib{n}@1.{n} to the tree"));
        assert_eq!(typed(&format!("Why?\n{output}")), "Why? …");
    }

    #[test]
    fn a_remark_between_two_pastes_is_theirs() {
        let log = many(200, |n| format!("[{n}] GET /cart 500"));
        assert_eq!(typed(&format!("{log}\nAnd after the restart:\n{log}")), "… And after the restart: …");
    }

    #[test]
    fn a_long_request_or_a_short_trace_is_no_paste() {
        let request = many(100, |n| format!("- {}", sentence(n)));
        let trace = many(20, |n| format!("    at run (/app/file{n}.js:1:7)"));
        for text in
            [format!("{request}\n\n{trace}"), format!("Why?\n{trace}"), "So it goes on. ".repeat(4_000)]
        {
            assert!(find(&text).is_empty(), "{text:.60}");
        }
    }
}
