//! Tokens that their issuer marks with a prefix.

use std::ops::Range;

use super::sink::Sink;
use crate::redact::name::Kind;
use crate::redact::score::Tie;
use crate::redact::slices::{head, leading};
use crate::redact::spelling::{is_common, surprise};
use crate::redact::stand_in::is_placeholder;
use crate::redact::tables::formats::{Body, Format};
use crate::redact::tokens::segments;

pub fn find(format: &Format, prefix: Range<usize>, sink: &mut Sink<'_>) {
    let text = sink.text;
    let starts_token = match text.as_bytes()[..prefix.start] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [] => true,
        // Inside a longer name, a short prefix is a coincidence.
        [.., b'_' | b'-'] => prefix.len() >= 4,
        [.., last] => !last.is_ascii_alphanumeric(),
    };
    if starts_token && !sink.has_taken(prefix.start) && fits(format.body, &text[prefix.end..]) {
        let end = prefix.end + body_length(&text[prefix.end..]);
        sink.propose(format.id, &text[prefix.start..end], Kind::Secret, Tie::Certain);
    }
}

fn is_body_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'+' | b'/')
}

/// As opposed to `sk-learn-compatible-api`, `npm_config_registry` or `ghp_xxxxxxxx`.
fn fits(body: Body, text: &str) -> bool {
    let sample = leading(head(text, 80), |byte| is_body_byte(byte) || b".$".contains(&byte));
    let mut runs = sample.split(|c: char| !c.is_ascii_alphanumeric());
    let first = leading(sample, |byte| byte.is_ascii_alphanumeric());
    let is_hex = |run: &str| run.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_random = |run: &str| {
        run.len() >= 6 && (is_hex(run) || surprise(run) > if run.len() < 12 { 6.0 } else { -4.0 })
    };
    let is_right = match body {
        Body::AtLeast(length) => {
            sample.len() >= length && !segments(sample).all(is_common) && runs.any(is_random)
        }
        Body::Hex(length) => first.len() == length && is_hex(first),
        Body::Upper(length) => first.len() == length && !first.contains(char::is_lowercase),
        Body::Run(least, most) => {
            (least..=most).contains(&first.len()) && !is_hex(first) && surprise(first) > 4.0
        }
        Body::Uuid => runs.map(str::len).eq([8, 4, 4, 4, 12]),
    };
    is_right && !is_placeholder(sample)
}

/// Takes in the dots and padding of a token, but not the full stop that follows it.
fn body_length(body: &str) -> usize {
    leading(body, |byte| is_body_byte(byte) || b".$=".contains(&byte)).trim_end_matches('.').len()
}
