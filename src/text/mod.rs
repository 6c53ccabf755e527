//! Ways of comparing, measuring and showing text.

pub mod cues;
pub mod errors;
pub mod fold;
pub mod json;
pub mod notes;
pub mod passages;
mod printable;
pub mod prose;
pub mod rules;
mod stop_words;
pub mod terms;
mod wording;
pub mod words;

pub use printable::{printable, shortened};
pub use stop_words::is_stop_word;
pub use wording::{count, sentence};

/// One short sentence that asks, and so tells little.
pub fn is_question(text: &str) -> bool {
    const OPENERS: [&str; 6] = ["what", "which", "where", "who", "why", "how"];
    let text = text.trim();
    let first = text.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    text.len() < 200
        && !text.contains(". ")
        && (text.ends_with(['?', '？']) || OPENERS.iter().any(|opener| first.eq_ignore_ascii_case(opener)))
}

/// A count, for use in a score.
#[expect(clippy::cast_precision_loss, reason = "scores are estimates")]
pub fn real(count: usize) -> f32 {
    count as f32
}

/// Four ASCII characters make about a token, and any other character about one.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<usize>().div_ceil(4)
}
