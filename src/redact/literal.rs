//! Reads the value that a text starts with: a string, a bare word, or code.

use super::slices::{head, leading, line_after};
use super::spelling::{is_common, surprise};
use super::tables::words::NUMBERED;
use super::tokens::{is_name_byte, is_unspaced, segments};

const QUOTES: [(char, char); 8] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('„', '“'), ('«', '»'), ('「', '」')];

/// What closes a string, with the escapes of JSON and of Windows' `cmd`.
pub const CLOSERS: [char; 10] = ['\\', '^', '"', '\'', '`', '”', '’', '“', '»', '」'];

const LONGEST_UNCLOSED: usize = 256;

/// The inside of the string that `text` starts with. Its quotes may be escaped, as in JSON within JSON.
pub fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'r', 'f', 'u', 'L', 'N', '@', '$']).unwrap_or(text);
    let escapes = leading(head(text, 8), |byte| matches!(byte, b'\\' | b'^'));
    let text = &text[escapes.len()..];
    if let Some(inside) = text.strip_prefix("&quot;") {
        return Some(leading(inside, |byte| !b"&\n".contains(&byte)));
    }
    let &(open, close) = QUOTES.iter().find(|(open, _)| text.starts_with(*open))?;
    let inside = text.strip_prefix("\"\"\"").or(text.strip_prefix("'''")).unwrap_or(&text[open.len_utf8()..]);
    let mut run = 0;
    for (at, character) in inside.char_indices() {
        if character == close && run % (2 * escapes.len() + 2) == escapes.len() {
            return Some(&inside[..at - escapes.len()]);
        }
        if character == '\n' || character == open && open != close {
            break;
        }
        run = if character == '\\' || character == '^' && escapes.contains('^') { run + 1 } else { 0 };
    }
    Some(bare(head(inside, LONGEST_UNCLOSED)))
}

/// The unquoted value that `text` starts with, without the punctuation that follows it.
pub fn bare(text: &str) -> &str {
    let ends_here = |&(at, character): &(usize, char)| {
        let rest = &text[at + character.len_utf8()..];
        match character {
            // The next parameter of a query or a connection string.
            '&' | ';' | ',' => {
                let name = leading(head(rest, 32), |byte| is_name_byte(byte) || byte == b' ');
                name.len() > 1 && rest[name.len()..].starts_with('=')
                    || character == ',' && rest.starts_with(['"', '\\'])
            }
            '"' | '\'' | '`' | '”' | '’' => !rest.starts_with(char::is_alphanumeric),
            '\\' => rest.starts_with(['n', 'r', '"', '\\']),
            '^' => rest.starts_with(['"', '&', '\\']),
            '<' => rest.starts_with('/'),
            '%' => rest.starts_with("26") && head(rest, 32).contains("%3D"),
            _ => character.is_whitespace() || is_unspaced(character),
        }
    };
    let end = text.char_indices().find(ends_here).map_or(text.len(), |(at, _)| at);
    let value = text[..end].trim_end_matches([',', ';', '.', ')', '}', ']', ':']);
    // An ellipsis after a prefix shows that the rest was left out.
    if value.ends_with(['-', '_']) && text[value.len()..].starts_with("...") {
        &text[..value.len() + 3]
    } else {
        value
    }
}

/// An expression: a call, an index, a member, a generic type, a list. A password may hold the same
/// punctuation, but then its brackets stay open or its letters spell nothing.
pub fn is_code(text: &str) -> bool {
    let line = line_after(text, 200);
    let sigils = leading(head(line, 4), |byte| b"&*!$@:([{<-".contains(&byte));
    let first = leading(&line[sigils.len()..], |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let rest = &line[sigils.len() + first.len()..];
    let is_name = |name: &str| {
        (name.len() == 1 || !name.starts_with(char::is_numeric))
            && name.split(['_', '.', '-']).all(|it| it.len() < 6 || is_common(it) || surprise(it) < 12.0)
    };
    let member = [".", "?.", "!.", "->", "::"].iter().find_map(|joint| rest.strip_prefix(joint));
    // Capitalised members are made of common words and have no number, unlike `Mango.Lassi` and `Blue.Sky44`.
    let is_member = member.map(|it| leading(it, is_name_byte)).is_some_and(|path| {
        let digits = path.len() - path.trim_end_matches(char::is_numeric).len();
        let is_numbered = |least| digits >= least && segments(path).last().is_none_or(|it| !NUMBERED.has(it));
        let is_plain = || segments(first).chain(segments(path)).any(is_common) && !is_numbered(1);
        is_name(path) && !is_numbered(2) && (!first.starts_with(char::is_uppercase) || is_plain())
    });
    let opens = sigils.contains(['(', '[', '{'])
        || rest.trim_start_matches(['!', ':']).starts_with(['(', '[', '<']) && !rest.starts_with("</");
    let closes = || {
        rest.contains([')', ']', '>', '}'])
            || rest.is_empty()
            || rest.trim_end().ends_with(['(', '[', '{', ','])
    };
    let is_operand = sigils.ends_with(['&', '*', '!', '@', ':'])
        && !first.contains(char::is_numeric)
        && bare(head(rest, 4)).is_empty();
    let has_symbol = || leading(rest, |byte| !b" \"'`/".contains(&byte)).contains(['@', '^', '~', '%', '#']);
    (is_member || is_operand || opens && closes()) && is_name(first) && !has_symbol()
        || line.starts_with("/^")
}

/// How far base64 goes on into `after`, when its first line has this length: by padding, or by more lines.
pub fn continuation(length: usize, after: &str) -> usize {
    let is_wrapped = length >= 60 && after.starts_with(['\n', '\r']);
    if is_wrapped { wrapped_length(after) } else { leading(head(after, 2), |byte| byte == b'=').len() }
}

/// The length of the lines of base64 that `text` starts with, also when they are escaped or quoted.
pub fn wrapped_length(text: &str) -> usize {
    let (mut length, mut rest) = (0, text);
    loop {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"',>#*/\\".contains(c));
        let gap = &rest[..rest.len() - start.len()];
        if let Some(next) = start.strip_prefix(['n', 'r']).filter(|_| gap.ends_with('\\')) {
            rest = next;
            continue;
        }
        let line = leading(start, |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        rest = &start[line.len()..];
        let is_random = |run: &str| run.len() >= 4 && surprise(run) > 4.0;
        if line.len() < 32 && !line.ends_with('=') && !line.split(['+', '/', '=']).any(is_random) {
            return length;
        }
        length = text.len() - rest.len();
    }
}
