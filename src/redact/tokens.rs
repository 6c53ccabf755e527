//! Cuts text into tokens, and identifiers into their words.

use super::slices::leading;

pub const LOWER: u8 = 1;
pub const UPPER: u8 = 2;
pub const DIGIT: u8 = 4;
/// Punctuation that people put in passwords.
pub const SYMBOL: u8 = 8;
/// Punctuation that joins the parts of a name, a path or base64.
const JOINT: u8 = 16;

/// Each byte's class, or 0 for a separator. Of non-ASCII text only the alphabets, which take two bytes a
/// letter, make tokens, so that a secret can touch Chinese or Thai words.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0_u8;
    while byte < 0xe0 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | 0x80..=0xbf | 0xc3.. => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b'!' | b'@' | b'#' | b'$' | b'%' | b'^' | b'&' | b'*' | b'~' => SYMBOL,
            b'-' | b'_' | b'.' | b'/' | b'+' | b'?' => JOINT,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// A word, a number or a path: what stands between blanks, quotes, brackets and operators.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    classes: u8,
}

impl Token<'_> {
    pub fn has(self, any_of: u8) -> bool {
        self.classes & any_of != 0
    }

    /// In both cases, and with more capitals than an identifier has.
    pub fn is_capital_rich(self) -> bool {
        self.has(UPPER)
            && self.has(LOWER)
            && self.text.bytes().filter(u8::is_ascii_uppercase).count() * 5 > self.text.len()
    }
}

/// The tokens of about `shortest` bytes or more, which must not be 0.
pub fn tokens(text: &str, shortest: usize) -> impl Iterator<Item = Token<'_>> {
    let bytes = text.as_bytes();
    let class = |byte: &u8| CLASSES[usize::from(*byte)];
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            // Probing from the far end skips most of a short token unread.
            while let Some(gap) = bytes.get(at..at + shortest)?.iter().rposition(|byte| class(byte) == 0) {
                at += gap + 1;
            }
            let escape = match bytes[at.saturating_sub(1)..] {
                [b'\\', b'n' | b'r' | b't', ..] => 1,
                [b'\\', b'u', b'0'..=b'9', ..] => 5,
                _ => 0,
            };
            let (start, mut classes) = (text.ceil_char_boundary(at + escape), 0);
            at = start;
            for class in bytes[start..].iter().map(class).take_while(|&class| class != 0) {
                classes |= class;
                at += 1;
            }
            if at > start {
                return Some(Token { text: &text[start..at], classes });
            }
        }
    })
}

/// The words and numbers of an identifier: `AWSSecret_key2` has `AWS`, `Secret`, `key` and `2`.
pub fn parts(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = &rest[leading(rest, |byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).len()..];
        let digits = leading(rest, |byte| byte.is_ascii_digit()).len();
        let capitals = leading(rest, |byte| byte.is_ascii_uppercase()).len();
        let small = leading(&rest[capitals..], |byte| byte.is_ascii_lowercase() || !byte.is_ascii()).len();
        let letters = if capitals > 1 && small > 0 { capitals - 1 } else { capitals + small };
        let part;
        (part, rest) = rest.split_at(digits + letters);
        (!part.is_empty()).then_some(part)
    })
}

/// The [`parts`] that are words.
pub fn segments(identifier: &str) -> impl Iterator<Item = &str> {
    parts(identifier).filter(|part| !is_number(part))
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Of a script that is written without spaces, so that a secret may touch it. Emoji count too.
pub fn is_unspaced(character: char) -> bool {
    character >= '\u{2600}' || ('\u{e00}'..='\u{eff}').contains(&character)
}

pub fn has_both_cases(text: &str) -> bool {
    text.contains(char::is_uppercase) && text.contains(char::is_lowercase)
}
