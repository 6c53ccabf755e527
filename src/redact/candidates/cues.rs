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
        let goes_on = text[span.end..].starts_with(|c: char| c.is_ascii_lowercase());
        let mention = match meanings[found.pattern()] {
            Cue::Pattern(row) => {
                let windows = &mut cues.windows[row];
                let (start, end) = (span.start.saturating_sub(REACH.0), text.len().min(span.end + REACH.1));
                match windows.last_mut().filter(|last| last.end >= start) {
                    Some(last) => last.end = end,
                    None => windows.push(start..end),
                }
                None
            }
            Cue::Link => {
                cues.links.push(span.end);
                None
            }
            Cue::Program => {
                let is_word = !text[..span.start]
                    .ends_with(|c: char| c.is_ascii_alphanumeric() || "_-.".contains(c))
                    && (text[..span.end].ends_with(' ')
                        || !goes_on && !text[span.end..].starts_with([':', '(', '_']));
                cues.programs.extend(is_word.then_some(span.start));
                None
            }
            Cue::Phrase(kind) if !text[span.clone()].is_ascii() => {
                // Many languages inflect it.
                let ending =
                    head(&text[span.end..], 8).split(|c: char| !c.is_lowercase()).next().unwrap_or_default();
                let is_spaced = !text[span.clone()].contains(is_unspaced);
                Some(Mention { span: span.start..span.end + if is_spaced { ending.len() } else { 0 }, kind })
            }
            _ if goes_on => None,
            Cue::Phrase(kind) => {
                (!text[..span.start].ends_with(char::is_alphabetic)).then_some(Mention { span, kind })
            }
            Cue::Word if span.end <= read => None,
            Cue::Word => {
                let span = identifier_around(text, span.start);
                read = span.end;
                // An ARN names a secret and holds none.
                let is_in_arn =
                    text[..span.start].ends_with(':') && tail(&text[..span.start], 64).contains("arn:");
                let kind = (span.len() <= LONGEST_NAME && !is_in_arn)
                    .then(|| name::classify(&text[span.clone()], &text[..span.start]));
                kind.flatten().map(|kind| Mention { span, kind })
            }
            Cue::Call => {
                let is_new = cues.mentions.last().is_none_or(|last| last.span.end < span.end);
                (is_new && text[span.end..].starts_with('('))
                    .then(|| Mention { span: identifier_around(text, span.start), kind: Kind::Unnamed })
            }
        };
        if let Some(mention) = mention {
            // Of two that overlap, such as "access code" and `code`, the one that says more stays.
            let rival = cues.mentions.pop_if(|last| last.span.end > mention.span.start);
            let says_more = |it: &Mention| (it.span.len(), it.kind) > (mention.span.len(), mention.kind);
            cues.mentions.push(rival.filter(says_more).unwrap_or(mention));
        }
    }
    cues
}

fn identifier_around(text: &str, position: usize) -> Range<usize> {
    let mut start = position - trailing(tail(&text[..position], LONGEST_NAME), is_name_byte).len();
    // The letter of an escape such as `\n`.
    start += usize::from(start < position && text[..start].ends_with('\\'));
    start..position + leading(&text[position..], is_name_byte).trim_end_matches(['.', '-']).len()
}
