//! Takes secrets out of text. The only maker of [`Redacted`].

mod marker;
mod redacted;

use std::sync::{Arc, LazyLock};

use regex::Regex;

pub use redacted::Redacted;

static BUILT_IN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<private>.*?(</private>|$)|(?-u:\b)(hch-|sk-|ghp_|AKIA|eyJ)[A-Za-z0-9_.-]{16,}")
        .expect("valid")
});

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "Pattern {position} in redactPatterns is not a valid regular expression: {cause}. Correct or remove it."
)]
pub struct PatternError {
    position: usize,
    cause: String,
}

#[derive(Clone, Default)]
pub struct Redactor {
    patterns: Arc<[Regex]>,
}

impl Redactor {
    pub fn new(user_patterns: &[String], credentials: &[&str]) -> Result<Self, PatternError> {
        let credentials = credentials.iter().filter(|key| key.len() >= 6).map(|key| regex::escape(key));
        let patterns = (user_patterns.iter().cloned().chain(credentials).zip(1..))
            .map(|(pattern, position)| {
                Regex::new(&pattern).map_err(|error| PatternError { position, cause: error.to_string() })
            })
            .collect::<Result<_, _>>()?;
        Ok(Self { patterns })
    }

    pub fn text(&self, text: &str) -> Redacted {
        self.counted(text).0
    }

    /// The text, and the number of secrets replaced in it.
    pub fn counted(&self, text: &str) -> (Redacted, usize) {
        let text = text.replace('\0', "");
        let found = self.patterns.iter().chain([&*BUILT_IN]).flat_map(|pattern| pattern.find_iter(&text));
        let (text, count) = marker::replace(&text, found.map(|secret| secret.range()).collect());
        (Redacted(text.replace("<|endof", "< |endof").replace("<|fim_", "< |fim_")), count)
    }
}
