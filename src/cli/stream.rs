//! The standard streams. Node makes a pipe non-blocking for every process that shares it, and
//! then a slow peer is an error instead of a wait.

use std::io::{self, Read, Write};
use std::time::Duration;

pub struct Blocking<S>(pub S);

fn until_ready<T>(mut operation: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match operation() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(2));
            }
            result => return result,
        }
    }
}

impl<S: Read> Read for Blocking<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        until_ready(|| self.0.read(buffer))
    }
}

impl<S: Write> Write for Blocking<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        until_ready(|| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        until_ready(|| self.0.flush())
    }
}
