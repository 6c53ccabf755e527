//! Joins the built-in finders with what the user and the chat add, and replaces what they find.

use std::ops::Range;
use std::sync::Arc;

use fnv::FnvHashSet;
use regex::{Regex, RegexBuilder};

use super::candidates::{self, Sink};
use super::redacted::Redacted;
use super::score::{self, Source};
use super::slices::Spans;
use super::{marker, private, value_shape};

/// A shorter credential, such as a local server's `x` or `none`, would match ordinary words.
const SHORTEST_CREDENTIAL: usize = 6;

/// A replacement can give its neighbours a new meaning, so passes repeat until one changes nothing.
/// The cap keeps the time linear.
const MOST_PASSES: usize = 8;

/// How many secrets a pass looks for repeats of. This keeps the time linear too.
const MOST_REPEATED: usize = 32;

/// Honcho refuses a whole batch that holds one of these.
pub(super) const TOKENIZER_MARKERS: [&str; 5] =
    ["<|endoftext|>", "<|endofprompt|>", "<|fim_prefix|>", "<|fim_middle|>", "<|fim_suffix|>"];

/// An entry of `redactPatterns` that does not compile. It is not quoted, since it may spell out a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "Pattern {position} in redactPatterns is not a valid regular expression: {cause}. \
     Correct it or remove it."
)]
pub struct PatternError {
    /// Counted from 1.
    position: usize,
    cause: String,
}

/// Secrets that were learnt elsewhere, and so need no context to be recognised.
pub trait KnownSecrets: Send + Sync {
    /// Where they stand in `text`, in bytes.
    fn find(&self, text: &str) -> Vec<Range<usize>>;
}

/// What redaction takes out of a text.
#[derive(Default)]
pub struct Findings {
    /// Each value once, as it stands in the text, without its quotes.
    pub secrets: Vec<String>,
    /// The inside of each `<private>` passage.
    pub private_passages: Vec<String>,
}

/// The built-in rules, plus the user's patterns and credentials.
#[derive(Clone, Default)]
pub struct Redactor {
    patterns: Arc<[Regex]>,
    credentials: Arc<[String]>,
    known: Vec<Arc<dyn KnownSecrets>>,
}

impl Redactor {
    pub fn new(user_patterns: &[String], credentials: &[&str]) -> Result<Self, PatternError> {
        let patterns = user_patterns.iter().zip(1..).map(|(pattern, position)| compile(pattern, position));
        let credentials =
            credentials.iter().map(|key| key.trim()).filter(|key| key.len() >= SHORTEST_CREDENTIAL);
        Ok(Self {
            patterns: patterns.collect::<Result<_, _>>()?,
            credentials: credentials.map(str::to_owned).collect(),
            known: Vec::new(),
        })
    }

    /// A redactor that takes out these secrets too.
    #[must_use]
    pub fn with_known(&self, known: Arc<dyn KnownSecrets>) -> Self {
        let mut redactor = self.clone();
        redactor.known.push(known);
        redactor
    }

    pub fn findings(&self, text: &str) -> Findings {
        let (text, private_passages) = private::split_off(&text.replace('\0', ""));
        let values = self.secrets(&text, Source::Text).into_iter().map(|span| text[span].to_owned());
        Findings { secrets: distinct(values), private_passages }
    }

    pub fn text(&self, text: &str) -> Redacted {
        self.counted(text).0
    }

    /// The redacted text, and the number of secrets and private passages taken out of it.
    pub fn counted(&self, text: &str) -> (Redacted, usize) {
        let (mut text, passages) = if text.contains('\0') {
            private::split_off(&text.replace('\0', ""))
        } else {
            private::split_off(text)
        };
        let mut count = passages.len();
        for _ in 0..MOST_PASSES {
            let replaced = marker::replace(&mut text, |text| self.secrets(text, Source::Text));
            count += replaced;
            if !defuse_tokenizer_markers(&mut text) && replaced == 0 {
                break;
            }
        }
        (Redacted(text), count)
    }

    pub(super) fn secrets(&self, text: &str, source: Source) -> Spans {
        let mut sink = Sink::new(text, source);
        candidates::find(&mut sink);
        let mut spans: Spans = sink.secrets.into_iter().map(|(span, _)| span).collect();
        spans.sort_unstable_by_key(|span| span.start);
        find_repeats(text, &mut spans);
        for credential in self.credentials.iter() {
            spans.extend(occurrences(text, credential));
        }
        for pattern in self.patterns.iter() {
            spans.extend(pattern.find_iter(text).map(|found| found.range()));
        }
        for span in self.known.iter().flat_map(|known| known.find(text)) {
            spans.push(text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end));
        }
        spans
    }
}

pub(super) fn distinct(values: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = FnvHashSet::default();
    values
        .filter(|value| !value.is_empty() && value != marker::MARKER && seen.insert(value.clone()))
        .collect()
}

/// A secret that was named once is the same secret wherever else it stands. A plain word is not.
fn find_repeats(text: &str, spans: &mut Spans) {
    let mut seen = FnvHashSet::default();
    let found = spans.iter().map(|span| &text[span.clone()]).filter(|it| (8..=256).contains(&it.len()));
    let distinctive = found.filter(|it| seen.insert(*it) && score::is_distinctive(value_shape::of(it)));
    let secrets: Vec<&str> = distinctive.take(MOST_REPEATED).collect();
    spans.extend(secrets.into_iter().flat_map(|secret| occurrences(text, secret)));
}

fn occurrences(text: &str, secret: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(secret).map(|(at, found)| at..at + found.len())
}

fn compile(pattern: &str, position: usize) -> Result<Regex, PatternError> {
    RegexBuilder::new(pattern).multi_line(true).crlf(true).build().map_err(|error| {
        // The lines above the last one repeat the pattern.
        let report = error.to_string();
        let cause = report.lines().last().unwrap_or_default().trim_start_matches("error: ");
        PatternError { position, cause: cause.trim_end_matches('.').to_owned() }
    })
}

/// Says whether there was one.
fn defuse_tokenizer_markers(text: &mut String) -> bool {
    let length = text.len();
    if text.contains("<|") {
        for marker in TOKENIZER_MARKERS {
            *text = text.replace(marker, &marker.replace('<', "< "));
        }
    }
    text.len() > length
}
