//! Takes secrets out of text and shell commands. The only maker of [`Redacted`].
//!
//! `tokens` cuts a text up, the finders in `candidates` propose values, and `score` weighs each by its
//! `name`, its `value_shape` and its `surroundings`. What they know of providers, names and programs is in
//! `tables`.

mod arguments;
mod candidates;
mod identities;
mod literal;
mod marker;
mod name;
mod private;
mod redacted;
mod redactor;
mod score;
mod search;
pub mod shell;
mod slices;
mod spelling;
mod stand_in;
mod surroundings;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;
mod value_shape;
mod word_list;

pub use identities::is_given_openly;
pub use redacted::Redacted;
pub use redactor::{Findings, KnownSecrets, PatternError, Redactor};
pub use spelling::is_common as is_everyday_word;
pub use tokens::parts as identifier_parts;
