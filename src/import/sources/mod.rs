//! One reader for each program whose history can be imported.

pub mod agents;
pub mod files;
pub mod json;
pub mod opencode;
mod walk;
