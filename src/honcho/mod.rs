//! Honcho's HTTP API, and signing in to it.

mod client;
mod conclusions;
mod connection;
mod error;
pub mod representation;
pub mod signin;
mod transport;
pub mod wire;

pub use client::{Honcho, MAX_MESSAGE_CHARS, MAX_QUESTION_CHARS, Members, PAGE};
pub use conclusions::Bookmark;
pub use connection::{client_builder, http_client, is_loopback};
pub use error::{HonchoError, or_empty};
pub use transport::{Caller, MAX_RETRY_AFTER, Transport};
