//! Passwords that are known by the way people and providers make them.

use memchr::memchr3_iter;

use super::{first_line, head, leading, tail, trailing};
use crate::redact::{Spans, look};

/// What a password policy draws out of most people, and nothing else looks like: `Winter2024!`, `Admin@123`.
pub fn find(text: &str, spans: &mut Spans) {
    let is_inside = |byte: u8| byte.is_ascii_alphanumeric() || b"!@$_".contains(&byte);
    for at in memchr3_iter(b'!', b'@', b'$', text.as_bytes()) {
        let before = trailing(tail(&text[..at], 24), is_inside);
        let after = leading(head(&text[at + 1..], 12), is_inside);
        let word = before.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_word = (4..=14).contains(&word.len())
            && word.starts_with(char::is_uppercase)
            && word[1..].bytes().all(|byte| byte.is_ascii_lowercase());
        let has_digits = match before.len() - word.len() {
            0 => (3..=6).contains(&after.len()) && look::is_number(after),
            digits => (3..=6).contains(&digits) && after.bytes().all(|byte| byte == b'!'),
        };
        let end = at + 1 + after.len();
        // A version, an address, a comparison or a macro.
        let goes_on = matches!(text.as_bytes()[end..], [b'=' | b'(' | b'{', ..] | [b'.', b'0'..=b'9' | b'a'..=b'z', ..]);
        if is_word && has_digits && !goes_on {
            spans.push(at - before.len()..end);
        }
    }
}

/// Four groups of four letters, as Google and Yahoo issue for apps, shortly into `text`.
pub fn app_password(text: &str) -> Option<&str> {
    let line = first_line(head(text, 48));
    let mut starts = line.match_indices([' ', '=', '"', '\'']).map(|(at, _)| &line[at + 1..]);
    starts.find_map(|rest| {
        let (groups, after) = rest.split_at_checked(19)?;
        let fits =
            |(at, byte): (usize, u8)| if at % 5 == 4 { byte == b' ' } else { byte.is_ascii_lowercase() };
        let is_grouped = groups.bytes().enumerate().all(fits) && !after.starts_with(char::is_alphanumeric);
        (is_grouped && look::letters_in_words(groups) < 16).then_some(groups)
    })
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn passwords_by_shape() {
        caught(&[
            "Try ⟦Winter2024!⟧ then.",
            "node create-user.js ana ⟦Admin@123⟧",
            "SMTP_PASS=jmrq ⟦wwev rdug ivun⟧",
            "auth: { user: 'ana', pass: '⟦jmrq wwev rdug ivun⟧' }",
            "my gmail app password is ⟦oivt fujg nejc xwvv⟧",
        ]);
    }

    #[test]
    fn look_alikes() {
        kept(&[
            "It works on Windows11! And on Python3!",
            "Install React@18 and Types@100.2, then mail Alice2024@example.test",
            "if (Count100!=0) return Error404!(x);",
            "The password form must show some text here",
        ]);
    }
}
