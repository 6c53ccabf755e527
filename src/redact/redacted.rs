//! Text that has passed redaction, and the ways to reshape it that keep it so.

use std::fmt;
use std::ops::{Deref, Range};

use rusqlite::types::{Assign, FromSql, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use unicode_segmentation::UnicodeSegmentation;

use super::marker;

/// Text that may be stored, logged or sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Redacted(pub(super) String);

/// Where a piece would rather end, best first: paragraph, line, sentence, word.
const BREAKS: [&[&str]; 4] =
    [&["\n\n", "\n\r\n"], &["\n"], &[". ", "! ", "? ", "。", "！", "？"], &[" ", "\t"]];

impl Redacted {
    /// Our own wording, which cannot hold a user's secret.
    pub fn literal(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    pub fn join(parts: &[Self], separator: &'static str) -> Self {
        Self(parts.iter().map(Self::as_str).collect::<Vec<_>>().join(separator))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn into_string(self) -> String {
        self.0
    }

    /// A part of the text, in bytes. Panics as slicing a `str` does.
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self(self.0[range].to_owned())
    }

    /// With a marker in place of each of the spans that `find` gives.
    #[must_use]
    pub fn without(&self, find: impl Fn(&str) -> Vec<Range<usize>>) -> Self {
        let mut text = self.0.clone();
        marker::replace(&mut text, find);
        Self(text)
    }

    /// Pieces of at most `max_chars` code points that add up to the text. Empty text has none.
    pub fn split(&self, max_chars: usize) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut rest = self.as_str();
        while !rest.is_empty() {
            let (piece, after) = rest.split_at(piece_len(rest, max_chars.max(1), &BREAKS));
            pieces.push(Self(piece.to_owned()));
            rest = after;
        }
        pieces
    }

    /// At most `max_chars` code points, the last an ellipsis if something was cut.
    #[must_use]
    pub fn excerpt(&self, max_chars: usize) -> Self {
        if self.chars().nth(max_chars).is_none() {
            return self.clone();
        }
        let Some(room) = max_chars.checked_sub(1) else { return Self::default() };
        let kept = &self[..piece_len(self, room, &[&[" ", "\t", "\n"]])];
        Self(format!("{}…", kept.trim_end()))
    }
}

/// The length in bytes of the best first piece of `text`.
fn piece_len(text: &str, max_chars: usize, breaks: &[&[&str]]) -> usize {
    let Some((limit, next)) = text.char_indices().nth(max_chars) else { return text.len() };
    let window = &text[..limit];
    // A break in the first half would waste the piece, and make splitting quadratic.
    let wanted = breaks
        .iter()
        .filter_map(|kind| kind.iter().filter_map(|end| Some(window.rfind(end)? + end.len())).max())
        .find(|&end| end > limit / 2)
        .unwrap_or(limit);
    let outside_marker = marker::start_around(text, wanted).filter(|&start| start > 0).unwrap_or(wanted);
    text[..limit + next.len_utf8()]
        .grapheme_indices(true)
        .rev()
        .map(|(start, _)| start)
        .find(|&start| start <= outside_marker && marker::start_around(text, start).is_none())
        .filter(|&start| start > 0)
        .unwrap_or(outside_marker)
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl ToSql for Redacted {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(target)
    }
}

/// The store only ever holds redacted text.
impl FromSql for Redacted {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        String::column_result(value).map(Self)
    }
}
