//! What stands where a secret stood.

use super::slices::Spans;

pub const MARKER: &str = "[redacted]";

/// The start of the marker that a cut at `position` would break.
pub fn start_around(text: &str, position: usize) -> Option<usize> {
    (position.saturating_sub(MARKER.len() - 1)..position)
        .find(|&start| text.as_bytes()[start..].starts_with(MARKER.as_bytes()))
}

/// Puts one marker in place of each group of touching secrets, and counts the groups.
pub fn replace(text: &mut String, find: impl Fn(&str) -> Spans) -> usize {
    let mut spans = find(text);
    spans.retain(|span| !span.is_empty());
    // A user's pattern may match part of an earlier marker, which has to stay whole.
    for span in &mut spans {
        span.start = start_around(text, span.start).unwrap_or(span.start);
        span.end = start_around(text, span.end).map_or(span.end, |start| start + MARKER.len());
    }
    spans.retain(|span| &text[span.clone()] != MARKER);
    if spans.is_empty() {
        return 0;
    }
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
    *text = result;
    count
}
