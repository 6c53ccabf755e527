//! A JSON Lines file as a stream, compressed or not.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;

use crate::import::sources::json;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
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
        let mut file = BufReader::new(File::open(path)?);
        let bytes: Box<dyn Read> = if file.fill_buf()?.starts_with(&ZSTD_MAGIC) {
            Box::new(zstd::Decoder::with_buffer(file)?)
        } else {
            Box::new(file)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { input: BufReader::with_capacity(BUFFER, Box::new(text)), line: Vec::new() })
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
        let text = str::from_utf8(&self.line).ok().map(|text| text.trim_matches(is_padding));
        Ok(Some(match text.and_then(|line| json::parse(line).ok()).filter(Value::is_object) {
            Some(record) => Line::Record(record),
            None if !is_ended || text == Some("") => Line::Nothing,
            None => Line::Damaged,
        }))
    }
}
