//! Tokens that their issuer marks with a prefix.

use std::sync::LazyLock;

use fnv::FnvHashMap;

use super::sink::Sink;
use crate::redact::name::Kind;
use crate::redact::score::Tie;
use crate::redact::slices::{head, leading, span_of};
use crate::redact::spelling::surprise;
use crate::redact::stand_in::is_placeholder;
use crate::redact::tables::formats::{Body, FORMATS, Format};
use crate::redact::tokens::{DIGIT, Token, UPPER, has_both_cases};

const SHORTEST: usize = 16;

type Prefixes = Vec<(&'static str, &'static Format)>;

/// The prefixes by their first two bytes.
static PREFIXES: LazyLock<FnvHashMap<&[u8], Prefixes>> = LazyLock::new(|| {
    let mut prefixes = FnvHashMap::<_, Vec<_>>::default();
    for format in FORMATS {
        for prefix in format.prefixes.split(' ') {
            prefixes.entry(&prefix.as_bytes()[..2]).or_default().push((prefix, format));
        }
    }
    prefixes
});

fn is_body_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'/')
}

pub fn find(token: Token<'_>, read: &mut usize, sink: &mut Sink<'_>) {
    let has_capitals = || token.has(UPPER) && token.text.bytes().filter(u8::is_ascii_uppercase).count() >= 4;
    if token.text.len() < SHORTEST || !token.has(DIGIT) && !has_capitals() {
        return;
    }
    let (text, span) = (sink.text, span_of(sink.text, token.text));
    let mut at = span.start.max(*read);
    while at + SHORTEST <= span.end {
        let rest = &text[at..];
        // Inside a longer name, a short prefix is a coincidence.
        let shortest_prefix = if text[..at].ends_with(['_', '-']) { 4 } else { 0 };
        let found = PREFIXES.get(&rest.as_bytes()[..2]).into_iter().flatten().find(|(prefix, format)| {
            prefix.len() >= shortest_prefix
                && rest.strip_prefix(prefix).is_some_and(|it| fits(format.body, it))
        });
        if let Some((prefix, format)) = found {
            let length = prefix.len() + body_length(&rest[prefix.len()..]);
            sink.propose(format.id, &rest[..length], Kind::Secret, Tie::Certain);
            at += length;
            *read = at;
        } else if let [b'%', b'0'..=b'7', b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f', ..] = rest.as_bytes() {
            at += 3;
        } else {
            at =
                text.ceil_char_boundary(at + leading(rest, |byte| byte.is_ascii_alphanumeric()).len().max(1));
        }
    }
}

/// As opposed to `sk-learn-compatible-api`, `npm_config_registry` or `ghp_xxxxxxxx`.
fn fits(body: Body, text: &str) -> bool {
    let sample = leading(head(text, 80), |byte| is_body_byte(byte) || b".$".contains(&byte));
    let first = leading(sample, |byte| byte.is_ascii_alphanumeric());
    let is_hex = |run: &str| run.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_random = |run: &str| {
        run.len() >= 8 && (is_hex(run) || surprise(run) > if run.len() < 12 { 6.0 } else { -4.0 })
    };
    let is_right = match body {
        Body::AtLeast(length) => {
            let runs = || sample.split(|c: char| !c.is_ascii_alphanumeric());
            // Dashes may cut a body into runs that prove it only together.
            let scraps = runs().filter(|run| run.len() > 2 && has_both_cases(&run[1..]));
            sample.len() >= length && (runs().any(is_random) || scraps.map(surprise).sum::<f32>() > 8.0)
        }
        Body::Hex(length) => first.len() == length && is_hex(first),
        Body::Upper(length) => first.len() == length && !first.contains(char::is_lowercase),
        Body::Run(least, most) => {
            (least..=most).contains(&first.len()) && !is_hex(first) && surprise(first) > 4.0
        }
        Body::Uuid => sample
            .split('-')
            .map(|it| leading(it, |byte| byte.is_ascii_hexdigit()).len())
            .eq([8, 4, 4, 4, 12]),
    };
    is_right && !is_placeholder(sample)
}

/// Takes in the dots and padding of a token, but not the full stop or the word that follows it.
fn body_length(body: &str) -> usize {
    let mut length = leading(body, is_body_byte).len();
    while let Some(rest) = body[length..].strip_prefix(['.', '$', '=']) {
        let part = leading(rest, is_body_byte);
        let is_padding = body[length..].starts_with('=');
        if !is_padding && part.len() < 6 && !part.contains(char::is_numeric) && length >= SHORTEST {
            break;
        }
        length += 1 + part.len();
    }
    length
}
