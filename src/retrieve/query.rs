//! What a prompt asks. In a long one that is the prose around the paste, and the paste's error lines.

use std::collections::HashSet;
use std::ops::Range;

use crate::redact::Redacted;
use crate::text::passages::{passages, sentences};
use crate::text::terms::{Term, Terms, occurrences};
use crate::text::words::{self, Language};
use crate::text::{cues, prose};

/// In bytes. A prompt up to this long is its own query.
const LONGEST: usize = 600;
const EMBEDDED: usize = 400;
const LONGEST_SENTENCE: usize = 240;
const ERROR_LINES: usize = 2;
/// Errors are looked for this far from either end.
const SCANNED: usize = 32_000;
const MOST_WORDS: usize = 24;
const MOST_BORROWED: usize = 6;

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

#[derive(Clone)]
pub struct Word {
    pub stem: Term,
    /// What finds its other forms, each with how much of a match that is.
    pub variants: Vec<(Term, f32)>,
}

#[derive(Clone)]
pub struct Query {
    /// For the embedding model, and for Honcho.
    pub text: Redacted,
    pub words: Vec<Word>,
    /// How many of the words, from the first, are those of a request that follows other sentences.
    pub closing: usize,
    /// How many of the words, from the last, are those of an earlier prompt that it follows up.
    pub borrowed: usize,
    /// The months that it names, from 1.
    pub months: Vec<i8>,
}

impl Query {
    pub fn new(prompt: &Redacted) -> Self {
        let text = if prompt.len() <= LONGEST { prompt.clone() } else { shortened(prompt) };
        let last = sentences(&text).last().unwrap_or_default();
        let closing =
            if last.start > 0 && cues::is_request(&text[last.clone()]) { last.start } else { text.len() };
        // A request tends to come last, so its words are the last to be left out.
        let mut found = occurrences(&text);
        found.reverse();
        found.sort_by_key(|word| (word.at < closing, !word.identifier));
        let mut seen = HashSet::new();
        found.retain(|word| seen.insert(word.term));
        found.truncate(MOST_WORDS);
        Self {
            words: found.iter().map(|word| Word { stem: word.term, variants: word.variants() }).collect(),
            closing: found.iter().filter(|word| word.at >= closing).count(),
            borrowed: 0,
            months: months_in(&text),
            text,
        }
    }

    /// With the subject of the `earlier` prompt that it refers to.
    pub fn following(mut self, earlier: Self) -> Self {
        let is_new = |word: &Word| self.words.iter().all(|own| own.stem != word.stem);
        let subject: Vec<_> = earlier.words.into_iter().filter(is_new).take(MOST_BORROWED).collect();
        self.borrowed = subject.len();
        self.words.extend(subject);
        self
    }

    /// As much of its end as the model reads.
    pub fn ending(&self) -> &str {
        let start = sentences(&self.text).find(|sentence| self.text.len() - sentence.start <= EMBEDDED);
        &self.text[start.map_or(0, |sentence| sentence.start)..]
    }

    /// The byte at which the best sentence starts, of the passage of `text` with the most of its words.
    pub fn passage_in(&self, text: &str) -> usize {
        let best = |text: &str, spans: Vec<Range<usize>>| {
            let matched = |span: &Range<usize>| {
                let terms = Terms::of(&text[span.clone()]);
                self.words.iter().filter(|word| terms.count(word.stem) > 0).count()
            };
            spans.into_iter().rev().max_by_key(matched).unwrap_or_default()
        };
        let passage = best(text, passages(text));
        let text = &text[passage.clone()];
        passage.start + best(text, sentences(text).collect()).start
    }
}

fn shortened(prompt: &Redacted) -> Redacted {
    let mut parts = telling_parts(prompt);
    parts.sort_by_key(|part| part.start);
    let part = |part: Range<usize>| {
        let is_cut = !prompt[part.end..].trim_start_matches([' ', '\r']).starts_with('\n')
            && part.len() + 4 > LONGEST_SENTENCE;
        let end = Redacted::literal(if is_cut && part.end < prompt.trim_end().len() { "…" } else { "" });
        Redacted::join(&[prompt.slice(part), end], "")
    };
    Redacted::join(&parts.into_iter().map(part).collect::<Vec<_>>(), "\n")
}

/// The most telling first: the last and first sentences, the errors, and then the rest from the end.
fn telling_parts(prompt: &str) -> Vec<Range<usize>> {
    let mut typed = prose::typed_sentences(prompt);
    let ends = [typed.pop(), (!typed.is_empty()).then(|| typed.remove(0))];
    let mut parts: Vec<Range<usize>> = Vec::new();
    let mut room = LONGEST;
    for part in last_words(prompt)
        .into_iter()
        .chain(ends.into_iter().flatten())
        .chain(error_lines(prompt))
        .chain(typed.into_iter().rev())
    {
        let text = &prompt[part.clone()];
        let text = text[..text.floor_char_boundary(LONGEST_SENTENCE)].trim_end();
        let repeats = |other: &Range<usize>| {
            part.contains(&other.start) || other.contains(&part.start) || prompt[other.clone()] == *text
        };
        if text.len() <= room && !parts.iter().any(repeats) {
            room -= text.len();
            parts.push(part.start..part.start + text.len());
        }
    }
    if parts.is_empty() {
        parts.push(0..prompt.floor_char_boundary(LONGEST));
    }
    parts
}

/// A request after a paste may be full of paths, or lie within an open fence. It is the end of the last
/// line, if that asks, or is in some language and does not carry on from the line before.
fn last_words(prompt: &str) -> Option<Range<usize>> {
    let text = prompt.trim_end();
    let (before, line) = text.rsplit_once('\n')?;
    let start = line.ceil_char_boundary(line.len().saturating_sub(LONGEST_SENTENCE));
    let last = &line[start..][sentences(&line[start..]).last()?];
    let opening = |line: &str| line.chars().filter(|c| !c.is_ascii_digit()).take(4).collect::<String>();
    let is_new = opening(line) != opening(before.rsplit('\n').next()?);
    let is_said = is_new && !line.starts_with([' ', '\t']) && words::language(last) != Language::Unknown;
    (cues::is_request(last) && (is_new || last.ends_with(['?', '？'])) || is_said)
        .then(|| text.len() - last.len()..text.len())
}

/// The first that differ in more than their numbers.
fn error_lines(prompt: &str) -> Vec<Range<usize>> {
    const SIGNS: [&str; 9] =
        ["Error", "ERR", "error:", "error[", "Exception", "panicked", "FATAL", "fatal:", "FAILED"];
    let (mut start, mut seen) = (0, HashSet::new());
    let lines = prompt.split_inclusive('\n').map(|line| {
        start += line.len();
        start - line.len()..start
    });
    let is_error = |line: &Range<usize>| {
        let text =
            &prompt[line.start..prompt.floor_char_boundary(line.end.min(line.start + LONGEST_SENTENCE))];
        (line.start < SCANNED || prompt.len() - line.start < SCANNED)
            && SIGNS.iter().any(|sign| text.contains(sign))
            && !text.trim_end().ends_with([';', '{'])
            && seen.insert(text.replace(|c: char| c.is_ascii_digit(), ""))
    };
    lines.filter(is_error).take(ERROR_LINES).collect()
}

/// At the very start, "May" is no month.
fn months_in(text: &str) -> Vec<i8> {
    let is_named = |month| words::spans(text).any(|word| word.start > 0 && &text[word] == month);
    MONTHS.into_iter().zip(1..).filter_map(|(name, month)| is_named(name).then_some(month)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::redact::Redactor;

    #[test]
    fn a_long_prompt_asks_its_prose_and_its_errors() {
        let log = "10:00:01 INFO worker heartbeat\n    at run (job.js:1:2)\n".repeat(400);
        let error = "10:00:02 ERROR pool exhausted";
        let prompt =
            format!("The nightly job died.\n{log}{error}\n{error}\n{log}How did we fix it in March?");
        let query = Query::new(&Redactor::default().text(&prompt));
        assert_eq!(
            query.text.as_str(),
            format!("The nightly job died.\n{error}\nHow did we fix it in March?")
        );
        assert_eq!(query.months, [3]);
        let has = |word| query.words.iter().any(|asked| asked.stem == occurrences(word)[0].term);
        assert!(has("pool") && has("nightly") && !has("heartbeat"));
    }

    #[test]
    fn a_request_after_a_paste_is_kept_however_it_is_written() {
        let log = "10:00:01 INFO sent a heartbeat to the server\n".repeat(90);
        let asked = |prompt: String| Query::new(&Redactor::default().text(&prompt)).text.into_string();
        for request in
            ["@src/jobs/run.ts why so slow?", "fix jobs/run_all.py pls", "v1.2 -> v1.3, das ist nicht gut"]
        {
            for prompt in [format!("{log}{request}"), format!("```\n{log}{request}\n")] {
                assert!(asked(prompt).ends_with(request), "{request}");
            }
        }
        assert!(asked(format!("{} Why so slow?", log.trim_end())).ends_with("Why so slow?"));
        assert_eq!(asked(format!("Why so slow?\n{log}")), "Why so slow?");
    }

    #[test]
    fn any_prompt_makes_a_bounded_query() {
        for prompt in ["{\"a\":[1,2]};".repeat(9_000), "茶".repeat(9_000), "one two. ".repeat(9_000)] {
            let query = Query::new(&Redactor::default().text(&prompt));
            assert!((1..=LONGEST + 20).contains(&query.text.len()) && query.words.len() <= MOST_WORDS);
        }
    }
}
