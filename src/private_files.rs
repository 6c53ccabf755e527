//! Folders and files that only their owner can read. Windows profiles are private already.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Opens a file to lock or append to, creating it and its folder.
pub fn open(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), create_folder)?;
    options().create(true).read(true).append(true).open(path)
}
