//! Tries the table of patterns around their cues.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::sink::Sink;
use crate::redact::tables::patterns::PATTERNS;

/// Each is compiled when its cue first turns up.
static COMPILED: [OnceLock<Regex>; PATTERNS.len()] = [const { OnceLock::new() }; PATTERNS.len()];

pub fn find(windows: &[Vec<Range<usize>>], sink: &mut Sink<'_>) {
    let text = sink.text;
    for ((row, compiled), windows) in PATTERNS.iter().zip(&COMPILED).zip(windows) {
        let mut read = 0;
        for window in windows {
            let regex = compiled.get_or_init(|| {
                let mut builder = RegexBuilder::new(row.regex);
                builder.unicode(false).multi_line(true).crlf(true).build().expect("each row is tested")
            });
            // A window never ends inside a secret.
            let from = window.end.max(read);
            read = from + text.as_bytes()[from..].iter().take_while(|byte| byte.is_ascii_graphic()).count();
            let mut at = window.start;
            while let Some(found) = regex.captures_at(&text.as_bytes()[..read], at) {
                at = found.get_match().end();
                for value in found.iter().skip(1).flatten() {
                    let span = text.floor_char_boundary(value.start())..text.ceil_char_boundary(value.end());
                    sink.propose(row.id, &text[span], row.kind, row.tie);
                }
            }
        }
    }
}
