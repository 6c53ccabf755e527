//! Cuts text into words, and tells from them whether it is English.

use std::ops::Range;

use icu_normalizer::DecomposingNormalizerBorrowed;

use super::stop_words::{self, StopWord};

/// Thai, Lao, Japanese, Chinese and Korean, whose words are not set off by spaces alone.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{30fa}' | '\u{30fc}' | '\u{3400}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{0300}'..='\u{036f}')
}

/// Each word or identifier, and each run of an unspaced script.
pub fn spans(text: &str) -> impl Iterator<Item = Range<usize>> + '_ {
    let class = |c: char| match c {
        _ if c.is_ascii() => (c.is_ascii_alphanumeric() || c == '_').then_some(false),
        _ if is_unspaced(c) => Some(true),
        _ => (c.is_alphanumeric() || is_accent(c)).then_some(false),
    };
    let mut chars = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let (start, first) = chars.find(|&(_, c)| class(c).is_some())?;
        while chars.next_if(|&(_, c)| class(c) == class(first)).is_some() {}
        Some(start..chars.peek().map_or(text.len(), |&(at, _)| at))
    })
}

/// In lower case and without accents, as people type when in a hurry.
pub fn plain(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    let letters = DecomposingNormalizerBorrowed::new_nfkd().normalize_iter(word.chars());
    let mut plain = String::with_capacity(word.len());
    for c in letters.flat_map(char::to_lowercase).filter(|&c| !is_accent(c)) {
        match c {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            _ => plain.push(c),
        }
    }
    plain
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Language {
    English,
    Other,
    /// Code, or a few words with no grammar between them.
    Unknown,
}

pub fn language(text: &str) -> Language {
    let (mut english, mut other, mut words) = (0, 0, 0);
    for word in spans(text).map(|span| &text[span]) {
        words += 1;
        match stop_words::classify(&plain(word)) {
            Some(StopWord::English) => english += 1,
            Some(StopWord::Foreign) => other += 1,
            _ if word.starts_with(is_unspaced) => other += word.chars().count().div_ceil(2),
            _ => other += usize::from(!word.is_ascii()),
        }
    }
    // Among much code, one short name can look like another language's word.
    if other > english && other * 16 >= words {
        Language::Other
    } else if english > 0 {
        Language::English
    } else {
        Language::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_english_from_other_languages() {
        for (text, expected) in [
            ("Why does the build die on this OS?", Language::English),
            ("Ask José about the café's menu page", Language::English),
            ("Was macht dieser Test?", Language::Other),
            ("como se despliega el servidor", Language::Other),
            ("Testleri çalıştır", Language::Other),
            ("Почини build", Language::Other),
            ("这个 test 为什么失败", Language::Other),
            ("MIT license header", Language::Unknown),
            ("", Language::Unknown),
        ] {
            assert_eq!(language(text), expected, "{text}");
        }
    }
}
