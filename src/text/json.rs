//! JSON that JavaScript wrote.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;

/// JavaScript can save half of a surrogate pair, which serde_json refuses.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mend = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{fffd}").to_owned();
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&ESCAPE.replace_all(json, mend)))
}
