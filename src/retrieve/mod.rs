//! Finds what bears on a prompt or a search, in the store and in Honcho.

pub mod conclusions;
pub mod fetch;
pub mod local;
mod probe;
pub mod question;
pub mod remote;
pub mod sharing;
pub mod words;
