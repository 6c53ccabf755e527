//! The built-in rules for text. Each looks only a bounded way from its cue, or skips what it has read.

mod assignment;
mod calls;
mod chosen;
mod code;
mod credential_files;
mod directives;
mod headers;
mod markup;
mod named;
mod nearby;
mod neighbours;
mod opaque;
mod passphrase;
mod private_keys;
mod prose;
mod providers;
mod sentence;
mod shapes;
mod stated_first;
mod tables;
mod urls;
mod value;

use super::Spans;

const SHORTEST_TOKEN: usize = 16;

pub fn find(text: &str, spans: &mut Spans) {
    let public_blocks = private_keys::find(text, spans);
    let mut read = 0;
    for run in long_runs(text, SHORTEST_TOKEN, |byte| byte.is_ascii_graphic()) {
        providers::find(text, &text[run.clone()], spans);
        neighbours::find_in_run(text, &text[run.clone()], spans);
        let next_block = public_blocks.partition_point(|block| block.end <= run.start);
        if public_blocks.get(next_block).is_none_or(|block| block.start >= run.end) {
            opaque::find(text, &text[run], &mut read, spans);
        }
    }
    urls::find(text, spans);
    named::find(text, spans);
    shapes::find(text, spans);
    neighbours::find(text, spans);
    credential_files::find(text, spans);
}

/// Stretches of at least `shortest` bytes that are all of one class, which must hold only ASCII.
fn long_runs(
    text: &str,
    shortest: usize,
    class: impl Fn(u8) -> bool,
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let bytes = text.as_bytes();
    let mut start = 0;
    std::iter::from_fn(move || {
        // Probing from the far end skips most of a short word unread.
        while let Some(gap) = bytes.get(start..start + shortest)?.iter().rposition(|&byte| !class(byte)) {
            start += gap + 1;
        }
        let run = start..start + shortest + leading(&text[start + shortest..], &class).len();
        start = run.end;
        Some(run)
    })
}

/// The start of `text` that is all of one class. The class must treat non-ASCII bytes alike.
fn leading(text: &str, class: impl Fn(u8) -> bool) -> &str {
    &text[..text.bytes().position(|byte| !class(byte)).unwrap_or(text.len())]
}

/// The end of `text` that is all of one class. The class must treat non-ASCII bytes alike.
fn trailing(text: &str, class: impl Fn(u8) -> bool) -> &str {
    &text[text.bytes().rposition(|byte| !class(byte)).map_or(0, |at| at + 1)..]
}

/// At most `length` bytes from the start.
pub(super) fn head(text: &str, length: usize) -> &str {
    &text[..text.floor_char_boundary(length)]
}

/// At most `length` bytes from the end.
pub(super) fn tail(text: &str, length: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(length))..]
}

fn first_line(text: &str) -> &str {
    leading(text, |byte| !matches!(byte, b'\n' | b'\r'))
}

/// The part of the last line that is within `length` bytes of the end.
fn line_before(text: &str, length: usize) -> &str {
    trailing(tail(text, length), |byte| byte != b'\n')
}

fn skip_blanks(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}'])
}

/// Where `part`, which is a slice of `text`, stands in it.
pub(super) fn span_of(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The text that follows `part`, which is a slice of `text`.
fn after<'a>(text: &'a str, part: &str) -> &'a str {
    &text[span_of(text, part).end..]
}

/// The text that precedes `part`, which is a slice of `text`.
fn before<'a>(text: &'a str, part: &str) -> &'a str {
    &text[..span_of(text, part).start]
}

/// Of a script that is written without spaces, so that a secret may touch it. Emoji count too.
pub(super) fn is_unspaced(character: char) -> bool {
    character >= '\u{2600}' || ('\u{e00}'..='\u{eff}').contains(&character)
}
