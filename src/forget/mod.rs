//! Forgetting is one write, and one screen for the text that arrives later.

mod gist;
pub mod mark;
pub mod migration;
pub mod purge;
mod screen;
mod statement;
pub mod undo;
pub mod write;

pub use gist::{Gist, is_spent};
pub use screen::{Screen, Source, TurnTopics};
