//! Finds, in one pass, the words that finders start from: telling names, programs, prefixes and links.

use std::ops::Range;
use std::sync::LazyLock;

use crate::redact::name::{self, Kind, Name};
use crate::redact::search::Search;
use crate::redact::slices::{Spans, head, leading, tail, trailing};
use crate::redact::tables::formats::{FORMATS, Format};
use crate::redact::tables::names::{CALLS, NAMES, PHRASES};
use crate::redact::tables::patterns::PATTERNS;
use crate::redact::tables::programs::{PROGRAMS, WRITERS};
use crate::redact::tokens::{is_name_byte, is_unspaced};

const LONGEST_NAME: usize = 80;

/// How far before and after its cue a pattern may match.
const REACH: (usize, usize) = (120, 400);

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    /// The last word of a name.
    Word,
    Phrase(Kind),
    /// The end of the name of a function that takes a secret.
    Call,
    Pattern(usize),
    /// A row of the formats, and its prefix in the right letter case.
    Format(usize, &'static str),
    Program,
    Link,
}

static CUES: LazyLock<Search<Cue>> = LazyLock::new(|| {
    // `id` tells only after a word that is a cue itself, and ends too many others.
    let words = NAMES.iter().flat_map(|row| row.words.split_ascii_whitespace()).filter(|word| *word != "id");
    let phrases = PHRASES.iter().flat_map(|row| row.texts.iter().map(|it| (*it, Cue::Phrase(row.kind))));
    let calls = CALLS.iter().flat_map(|row| row.endings.split_ascii_whitespace());
    let patterns = PATTERNS
        .iter()
        .enumerate()
        .flat_map(|(at, row)| row.cues.iter().map(move |it| (*it, Cue::Pattern(at))));
    let formats = FORMATS
        .iter()
        .enumerate()
        .flat_map(|(at, row)| row.prefixes.split(' ').map(move |it| (it, Cue::Format(at, it))));
    let programs = PROGRAMS.iter().flat_map(|row| row.names.split_ascii_whitespace()).chain(WRITERS);
    let cues = (words.map(|it| (it, Cue::Word)).chain(phrases).chain(patterns).chain(formats))
        .chain(calls.map(|it| (it, Cue::Call)))
        .chain([("://", Cue::Link)]);
    // A short name is part of too many words, unless a space follows.
    let programs =
        programs.map(|name| (name.to_owned() + if name.len() < 5 { " " } else { "" }, Cue::Program));
    Search::new(cues.map(|(text, cue)| (text.to_owned(), cue)).chain(programs))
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
    /// The prefixes of providers' tokens.
    pub prefixes: Vec<(&'static Format, Range<usize>)>,
    /// Where the name of a program in the table starts.
    pub programs: Vec<usize>,
    /// Where an address starts, after its `://`.
    pub links: Vec<usize>,
}

pub fn find(text: &str) -> Cues {
    let mut cues = Cues { windows: vec![Vec::new(); PATTERNS.len()], ..Cues::default() };
    let mut read = 0;
    CUES.each(text, |span, meaning| {
        let (before, cue, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
        let goes_on = after.starts_with(|c: char| c.is_ascii_lowercase());
        match meaning {
            Cue::Pattern(row) => {
                let earlier = cues.windows[row].pop_if(|last| last.end + REACH.0 >= span.start);
                let start = earlier.map_or(span.start.saturating_sub(REACH.0), |it| it.start);
                cues.windows[row].push(start..text.len().min(span.end + REACH.1));
            }
            Cue::Format(row, prefix) if cue == prefix => cues.prefixes.push((&FORMATS[row], span)),
            Cue::Link => cues.links.push(span.end),
            Cue::Program
                if (cue.ends_with(' ') || after.starts_with([' ', '.', '"', '\'']))
                    && !before.bytes().last().is_some_and(is_name_byte) =>
            {
                cues.programs.push(span.start);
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
            _ => {}
        }
    });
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

fn kind_of(identifier: &str, before: &str) -> Option<Kind> {
    // An ARN names a secret and holds none.
    let is_in_arn = before.ends_with(':') && tail(before, 64).contains("arn:");
    (identifier.len() <= LONGEST_NAME && !is_in_arn).then(|| name::classify(identifier, before))?
}

fn identifier_around(text: &str, position: usize) -> Range<usize> {
    let start = position - trailing(tail(&text[..position], LONGEST_NAME), is_name_byte).len();
    // The letter of an escape such as `\n`.
    let start = start + usize::from(start < position && text[..start].ends_with('\\'));

    start..position + leading(&text[position..], is_name_byte).trim_end_matches(['.', '-']).len()
}
