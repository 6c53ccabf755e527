//! One reader for each program whose history can be imported.

pub mod agents;
pub mod files;
pub mod opencode;
mod walk;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// A file as UTF-8, whether it is compressed or has a byte-order mark.
pub fn decoded(path: &Path) -> io::Result<Box<dyn Read>> {
    let mut file = BufReader::new(File::open(path)?);
    let is_compressed = file.fill_buf()?.starts_with(&ZSTD_MAGIC);
    let bytes: Box<dyn Read> =
        if is_compressed { Box::new(zstd::Decoder::with_buffer(file)?) } else { Box::new(file) };
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)))
}
