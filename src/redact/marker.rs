//! What stands where a secret stood.

use std::ops::Range;

pub const MARKER: &str = "[redacted]";

/// The start of the marker that a cut at `position` would break.
pub fn start_around(text: &str, position: usize) -> Option<usize> {
    (position.saturating_sub(MARKER.len() - 1)..position)
        .find(|&start| text.as_bytes()[start..].starts_with(MARKER.as_bytes()))
}

/// Puts one marker in place of each group of touching spans, and counts the groups.
pub fn replace(text: &str, mut spans: Vec<Range<usize>>) -> (String, usize) {
    spans.sort_unstable_by_key(|span| span.start);
    let mut result = String::with_capacity(text.len());
    let mut count = 0;
    let mut copied = 0;
    for span in spans {
        if count == 0 || span.start > copied {
            result.push_str(&text[copied..span.start]);
            result.push_str(MARKER);
            count += 1;
        }
        copied = copied.max(span.end);
    }
    result.push_str(&text[copied..]);
    (result, count)
}
