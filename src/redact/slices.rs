//! Bounded views of a text. Finders look around through these, which keeps their time linear.

use std::ops::Range;

/// Where secrets stand in a text, in bytes. In any order, and free to overlap.
pub type Spans = Vec<Range<usize>>;

/// At most `length` bytes from the start.
pub fn head(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// At most `length` bytes from the end.
pub fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}

/// The start of `text` that is all of one class. The class must treat non-ASCII bytes alike.
pub fn leading(text: &str, class: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().position(|byte| !class(byte)).unwrap_or(text.len())]
}

/// The end of `text` that is all of one class. The class must treat non-ASCII bytes alike.
pub fn trailing(text: &str, class: impl Fn(u8) -> bool) -> &str {
    &text[text.bytes().rposition(|byte| !class(byte)).map_or(0, |at| at + 1)..]
}

/// The part of the first line that is within `length` bytes of the start.
pub fn line_after(text: &str, length: usize) -> &str {
    let text = head(text, length);
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

/// The part of the last line that is within `length` bytes of the end.
pub fn line_before(text: &str, length: usize) -> &str {
    let text = tail(text, length);
    &text[memchr::memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1)..]
}

pub fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}'])
}

pub fn indent(line: &str) -> usize {
    line.len() - skip_blanks(line).len()
}

/// Where `part`, which is a slice of `text`, stands in it.
pub fn span_of(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The text that follows `part`, which is a slice of `text`.
pub fn after<'a>(text: &'a str, part: &str) -> &'a str {
    &text[span_of(text, part).end..]
}

/// The text that precedes `part`, which is a slice of `text`.
pub fn before<'a>(text: &'a str, part: &str) -> &'a str {
    &text[..span_of(text, part).start]
}

/// The text from `part`, which is a slice of `text`, to the end.
pub fn onward<'a>(text: &'a str, part: &str) -> &'a str {
    &text[span_of(text, part).start..]
}
