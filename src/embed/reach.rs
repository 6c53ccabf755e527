//! Which texts a model can tell apart. To one that knows only English, any two Russian sentences
//! look as alike as two English paraphrases, and so do any two hashes to every model.

use crate::text::words::{self, Language};

/// Hashes, ids, numbers and encoded data make up half of it or more.
pub fn is_opaque(text: &str) -> bool {
    let (mut opaque, mut all) = (0, 0);
    for word in words::spans(text).map(|span| &text[span]) {
        let digits = word.bytes().filter(u8::is_ascii_digit).count();
        all += word.len();
        opaque += if digits * 4 >= word.len() || digits > 1 && word.len() > 15 { word.len() } else { 0 };
    }
    opaque * 2 >= all
}

/// `knows` says whether a word in lower case is in the model's vocabulary.
pub fn is_english(text: &str, knows: impl Fn(&str) -> bool) -> bool {
    let letters = || text.chars().filter(|c| c.is_alphabetic());
    if letters().filter(|&c| c > '\u{024f}').count() * 10 > letters().count() * 3 {
        return false;
    }
    match words::language(text) {
        Language::English => true,
        Language::Other => false,
        Language::Unknown => {
            let plain = words::spans(text).map(|span| &text[span]);
            let plain: Vec<_> = plain.filter(|word| word.chars().skip(1).all(char::is_lowercase)).collect();
            plain.iter().filter(|word| knows(&word.to_lowercase())).count() * 2 >= plain.len()
        }
    }
}
