//! One reader for each program whose history can be imported.

pub mod opencode;
