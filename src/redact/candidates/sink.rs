//! Where finders hand in their candidates.

use std::ops::Range;

use crate::redact::name::Kind;
use crate::redact::score::{self, Candidate, Source, Tie};
use crate::redact::slices::span_of;
use crate::redact::value_shape::{self, Shape};

pub struct Sink<'a> {
    pub text: &'a str,
    pub source: Source,
    /// The candidates that the scorer took for secrets, with the rule that proposed each.
    pub secrets: Vec<(Range<usize>, &'static str)>,
    /// One value is often proposed for several names in a row.
    judged: (&'a str, Shape),
}

impl<'a> Sink<'a> {
    pub fn new(text: &'a str, source: Source) -> Self {
        Self { text, source, secrets: Vec::new(), judged: ("", Shape::Harmless) }
    }

    /// Says whether `value`, a slice of the text, is taken for a secret.
    pub fn propose(&mut self, rule: &'static str, value: &'a str, kind: Kind, tie: Tie) -> bool {
        let span = span_of(self.text, value);
        let is_secret = tie == Tie::Certain || {
            if self.judged.0 != value {
                self.judged = (value, value_shape::of(value));
            }
            let candidate = Candidate { value, kind, tie, rule };
            let around = (&self.text[..span.start], &self.text[span.end..]);
            score::is_secret(candidate, self.judged.1, around, self.source)
        };
        if is_secret {
            self.secrets.push((span, rule));
        }
        is_secret
    }

    /// Whether one of the latest secrets covers the position.
    pub fn has_taken(&self, position: usize) -> bool {
        self.secrets.iter().rev().take(4).any(|(span, _)| span.contains(&position))
    }

    /// Lengthens the latest secret, for one that goes on past the part by which it was judged.
    pub fn extend_to(&mut self, end: usize) {
        if let Some((span, _)) = self.secrets.last_mut() {
            span.end = span.end.max(end);
        }
    }
}
