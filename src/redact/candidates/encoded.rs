//! Long runs of base64, which look like keys but are mostly files. They are judged by what they hold.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::sink::Sink;
use crate::redact::literal::continuation;
use crate::redact::name::Kind;
use crate::redact::score::Tie;
use crate::redact::slices::{Spans, head, span_of};
use crate::redact::tables::words::{KEY_STARTS, PUBLIC_STARTS};
use crate::redact::tokens::Token;

const SHORTEST: usize = 24;
/// A longer run is not wrapped, so the next line is no part of it.
const WIDEST_LINE: usize = 128;
/// Only the keys that [`KEY_STARTS`] knows are longer.
const LONGEST_KEY: usize = 1000;
/// A shorter text without a space may itself be a password or a login.
const LONGEST_PASSWORD: usize = 100;

const DECODER: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// Returns the runs that hold a file or a harmless text.
pub fn find(tokens: &[Token<'_>], sink: &mut Sink<'_>, holds_secret: impl Fn(&str) -> bool) -> Spans {
    let (text, mut read, mut harmless) = (sink.text, 0, Spans::new());
    let is_run =
        |it: &&Token| it.text.len() >= SHORTEST && it.is_capital_rich() && it.text.bytes().all(is_digit);
    for token in tokens.iter().filter(is_run) {
        let span = span_of(text, token.text);
        if span.start < read {
            continue;
        }
        let first_line = if span.len() <= WIDEST_LINE { span.len() } else { 0 };
        read = span.end + continuation(first_line, &text[span.end..]);
        let run = &text[span.start..read];

        let is_file = text[..span.start].ends_with(";base64,")
            || PUBLIC_STARTS.iter().any(|start| run.starts_with(start))
            || span.len() > LONGEST_KEY;
        let decoded = decoded_text(run);
        if decoded.as_deref().is_some_and(&holds_secret) {
            sink.propose("base64", run, Kind::Secret, Tie::Certain);
        } else if decoded.is_some_and(|it| it.contains(' ') || it.len() > LONGEST_PASSWORD)
            || is_file && !KEY_STARTS.iter().any(|start| run.starts_with(start))
        {
            harmless.push(span.start..read);
        }
    }
    harmless
}

fn is_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// A run that was cut out of a longer one may start and end anywhere in a group of four digits.
fn decoded_text(run: &str) -> Option<String> {
    let decode = |run: &str| {
        let mut digits: Vec<u8> = run.bytes().filter(|byte| is_digit(*byte)).collect();
        digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
        // Without its zeros, UTF-16 reads as text too.
        let text = String::from_utf8_lossy(&DECODER.decode(digits).ok()?).replace('\0', "");
        let is_junk = |c: char| c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace();
        (text.matches(is_junk).count() * 16 < text.len().min(64)).then_some(text)
    };
    (0..4).map(|skipped| &run[skipped..]).find(|run| decode(head(run, 48)).is_some()).and_then(decode)
}
