//! Finds, in one pass, the words that finders start from: telling names, programs, links, patterns' cues.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use crate::redact::name::{self, Kind, Name};
use crate::redact::slices::{Spans, head, leading, tail, trailing};
use crate::redact::tables::names::{CALLS, NAMES, PHRASES};
use crate::redact::tables::patterns::PATTERNS;
use crate::redact::tables::programs::{PROGRAMS, WRITERS};
use crate::redact::tokens::{is_name_byte, is_unspaced};

const LONGEST_NAME: usize = 80;

/// How far before and after its cue a pattern may match.
const REACH: (usize, usize) = (120, 400);

#[derive(Clone, Copy)]
enum Cue {
    /// The last word of a name.
    Word,
    Phrase(Kind),
    /// The end of the name of a function that takes a secret.
    Call,
    Pattern(usize),
    Program,
    Link,
}

static CUES: LazyLock<(AhoCorasick, Vec<Cue>)> = LazyLock::new(|| {
    let mut words: Vec<_> = NAMES.iter().flat_map(|row| row.words.split_whitespace()).collect();
    // `id` tells only after a word that is a cue itself, and ends too many others.
    words.retain(|word| *word != "id");
    words.sort_unstable();
    words.dedup();
    let mut cues: Vec<_> = words.into_iter().map(|word| (word, Cue::Word)).collect();
    cues.extend(PHRASES.iter().flat_map(|row| row.texts.iter().map(|it| (*it, Cue::Phrase(row.kind)))));
    cues.extend(CALLS.iter().flat_map(|row| row.endings.split_whitespace()).map(|it| (it, Cue::Call)));
    for (at, row) in PATTERNS.iter().enumerate() {
        cues.extend(row.cues.iter().map(|it| (*it, Cue::Pattern(at))));
    }
    // A short name is part of too many words, unless a space follows.
    let programs = PROGRAMS.iter().flat_map(|row| row.names.split_whitespace()).chain(WRITERS);
    let mut programs: Vec<_> =
        programs.map(|name| format!("{name}{}", if name.len() < 5 { " " } else { "" })).collect();
    programs.sort_unstable();
    programs.dedup();
    cues.extend(programs.iter().map(|name| (name.as_str(), Cue::Program)).chain([("://", Cue::Link)]));
    let automaton = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .prefilter(false)
        .build(cues.iter().map(|(text, _)| text))
        .expect("a few hundred short words fit an automaton");
    (automaton, cues.into_iter().map(|(_, cue)| cue).collect())
});

/// A [`Name`] without its text.
pub struct Mention {
    pub span: Range<usize>,
    pub kind: Kind,
}

impl Mention {
    pub fn name<'a>(&self, text: &'a str) -> Name<'a> {
        let Range { start, end } = self.span;
        Name { kind: self.kind, before: &text[..start], text: &text[start..end], after: &text[end..] }
    }
}

#[derive(Default)]
pub struct Cues {
    /// In the order of the text, and apart.
    pub mentions: Vec<Mention>,
    /// For each row of the patterns, the stretches around its cues.
    pub windows: Vec<Spans>,
    /// Where the name of a program in the table starts.
    pub programs: Vec<usize>,
    /// Where an address starts, after its `://`.
    pub links: Vec<usize>,
}

pub fn find(text: &str) -> Cues {
    let (automaton, meanings) = &*CUES;
    let mut cues = Cues { windows: vec![Vec::new(); PATTERNS.len()], ..Cues::default() };
    let mut read = 0;
    for found in automaton.find_overlapping_iter(text) {
        let span = found.range();
        let (before, cue, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let goes_on = after.starts_with(|c: char| c.is_ascii_lowercase());
        match meanings[found.pattern()] {
            Cue::Pattern(row) => widen(
                &mut cues.windows[row],
                span.start.saturating_sub(REACH.0)..text.len().min(span.end + REACH.1),
            ),
            Cue::Link => cues.links.push(span.end),
            Cue::Program => {
                let starts_word = !before.bytes().last().is_some_and(is_name_byte);
                let ends_word = cue.ends_with(' ') || !goes_on && !after.starts_with([':', '(', '_']);
                cues.programs.extend((starts_word && ends_word).then_some(span.start));
            }
            Cue::Phrase(kind) if cue.contains(is_unspaced) => cues.mention(span, kind),
            Cue::Phrase(kind) if !cue.is_ascii() => {
                // Many languages inflect it.
                let ending = head(after, 8).split(|c: char| !c.is_lowercase()).next().unwrap_or_default();
                cues.mention(span.start..span.end + ending.len(), kind);
            }
            Cue::Phrase(kind) if !goes_on && !before.ends_with(char::is_alphabetic) => {
                cues.mention(span, kind);
            }
            Cue::Word if !goes_on && span.end > read => {
                let span = identifier_around(text, span.start);
                read = span.end;
                if let Some(kind) = kind_of(&text[span.clone()], &text[..span.start]) {
                    cues.mention(span, kind);
                }
            }
            Cue::Call if after.starts_with('(') => {
                cues.mention(identifier_around(text, span.start), Kind::Unnamed);
            }
            Cue::Phrase(_) | Cue::Word | Cue::Call => {}
        }
    }
    cues
}

impl Cues {
    /// Of two that overlap, such as "basic auth" and `auth`, the one that says more stays.
    fn mention(&mut self, span: Range<usize>, kind: Kind) {
        let rival = self.mentions.pop_if(|last| last.span.end > span.start);
        let rival = rival.filter(|rival| (rival.span.len(), rival.kind) > (span.len(), kind));
        self.mentions.push(rival.unwrap_or(Mention { span, kind }));
    }
}

fn widen(windows: &mut Spans, window: Range<usize>) {
    match windows.last_mut().filter(|last| last.end >= window.start) {
        Some(last) => last.end = window.end,
        None => windows.push(window),
    }
}

fn kind_of(identifier: &str, before: &str) -> Option<Kind> {
    // An ARN names a secret and holds none.
    let is_in_arn = before.ends_with(':') && tail(before, 64).contains("arn:");
    (identifier.len() <= LONGEST_NAME && !is_in_arn).then(|| name::classify(identifier, before))?
}

fn identifier_around(text: &str, position: usize) -> Range<usize> {
    let mut start = position - trailing(tail(&text[..position], LONGEST_NAME), is_name_byte).len();
    // The letter of an escape such as `\n`.
    start += usize::from(start < position && text[..start].ends_with('\\'));
    if text[..position].ends_with("%5B") {
        start = position;
    }
    start..position + leading(&text[position..], is_name_byte).trim_end_matches(['.', '-']).len()
}
