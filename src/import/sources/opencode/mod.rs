//! OpenCode's chats, from its SDK or its export files.

pub mod exports;
pub mod transcript;
