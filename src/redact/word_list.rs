//! A list of words that is written as plain text.

use std::sync::OnceLock;

use fnv::FnvHashSet;

const LONGEST_WORD: usize = 32;

/// Lowercase words with whitespace between them, indexed on first use.
pub struct WordList {
    list: &'static str,
    index: OnceLock<FnvHashSet<&'static [u8]>>,
}

impl WordList {
    pub const fn new(list: &'static str) -> Self {
        Self { list, index: OnceLock::new() }
    }

    /// Ignores the case of ASCII letters.
    pub fn has(&self, word: &str) -> bool {
        let mut buffer = [0; LONGEST_WORD];
        let Some(lowercase) = buffer.get_mut(..word.len()) else { return false };
        lowercase.copy_from_slice(word.as_bytes());
        lowercase.make_ascii_lowercase();
        // Counting first spares the set its growing.
        let index = || self.iter().map(str::as_bytes).collect::<Vec<_>>().into_iter().collect();
        self.index.get_or_init(index).contains(&*lowercase)
    }

    pub fn iter(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.list.split_ascii_whitespace()
    }
}

/// For a list that is short or seldom asked. Case counts.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
