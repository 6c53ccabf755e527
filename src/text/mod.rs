//! Ways of comparing and measuring text that the store and recall share.

pub mod fold;
mod stop_words;
pub mod terms;

/// Four ASCII characters make about a token, and any other character about one.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum::<usize>().div_ceil(4)
}
