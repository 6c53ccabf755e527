//! A JSON Lines file as a stream.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use crate::import::sources::decoded;
use crate::text::json;

/// A line with images or a command's output can pass 16 MB.
const LONGEST_LINE: u64 = 128 << 20;
const BUFFER: usize = 256 << 10;

pub struct Lines {
    input: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
}

pub enum Line {
    Record(Value),
    /// Empty, or the last one and still being written.
    Nothing,
    Damaged,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { input: BufReader::with_capacity(BUFFER, decoded(path)?), line: Vec::new() })
    }

    /// Says whether there was a line to pass over.
    pub fn skip(&mut self) -> io::Result<bool> {
        Ok(self.input.skip_until(b'\n')? > 0)
    }

    pub fn read(&mut self) -> io::Result<Option<Line>> {
        self.line.clear();
        if self.input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        let is_ended = self.line.ends_with(b"\n");
        if !is_ended && self.line.len() as u64 == LONGEST_LINE {
            return self.skip().map(|_| Some(Line::Damaged));
        }
        // A crash can leave NULs, and files that were joined keep their byte-order marks.
        let is_padding = |c: char| c.is_ascii_whitespace() || matches!(c, '\0' | '\u{feff}');
        // The end of a line that is being written can fall inside a character.
        let text = match str::from_utf8(&self.line) {
            Ok(text) => text.trim_matches(is_padding),
            Err(error) => {
                return Ok(Some(if error.error_len().is_none() { Line::Nothing } else { Line::Damaged }));
            }
        };
        Ok(Some(match json::parse(text) {
            Ok(record @ Value::Object(_)) => Line::Record(record),
            Err(error) if text.is_empty() || !is_ended && error.is_eof() => Line::Nothing,
            _ => Line::Damaged,
        }))
    }
}
