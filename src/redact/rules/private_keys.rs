//! Private keys in PEM, OpenSSH and PGP armour, also when escaped, indented or cut short.

use memchr::memmem;

use super::{head, leading};
use crate::redact::{Spans, look};

/// Returns the bodies of the other blocks, such as certificates, which are random but public.
pub fn find(text: &str, spans: &mut Spans) -> Spans {
    let mut public = Spans::new();
    let mut starts = memmem::find_iter(text.as_bytes(), "BEGIN ")
        .filter(|&at| text[..at].trim_end_matches(' ').ends_with("--"))
        .peekable();
    while let Some(start) = starts.next() {
        let block = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let Some((label, _)) = head(block, 64).split_once("--") else { continue };
        let body = block[label.len()..].trim_start_matches('-');
        let body_start = start + block.len() - body.len();
        let length = armoured_length(body).unwrap_or_else(|| wrapped_length(body));
        if !["PRIVATE", "SECRET", "Static key"].iter().any(|word| label.contains(word)) {
            public.push(body_start..body_start + length);
        } else if length > 0 {
            spans.push(text[..start].trim_end_matches(' ').trim_end_matches('-').len()..body_start + length);
        }
    }
    public
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

/// Up to the end of the closing line, if there is one and key material comes before it.
fn armoured_length(body: &str) -> Option<usize> {
    let end = body.find("--END ").or_else(|| body.find("-- END "))?;
    let label = leading(&body[end + 2..], |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let dashes = leading(super::after(body, label), |byte| byte == b'-');
    body[..end]
        .split(|c: char| !u8::try_from(c).is_ok_and(is_base64))
        .any(|word| word.len() >= 40 || (word.len() >= 12 && look::is_random(word)))
        .then(|| super::span_of(body, dashes).end)
}

/// The length of the lines of base64 that `text` starts with.
pub fn wrapped_length(text: &str) -> usize {
    let mut length = 0;
    let mut rest = text;
    loop {
        let start = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"',>#\\".contains(c));
        let gap = &rest[..rest.len() - start.len()];
        if let Some(next) = start.strip_prefix(['n', 'r']).filter(|_| gap.ends_with('\\')) {
            rest = next;
            continue;
        }
        let line = leading(start, is_base64);
        rest = &start[line.len()..];
        let is_last_line = line.ends_with('=') || look::is_mixed_random(line);
        if line.len() < 32 && !is_last_line {
            return length;
        }
        length = text.len() - rest.len();
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    fn armour(edge: &str, label: &str) -> String {
        format!("-----{edge} {label}-----")
    }

    #[test]
    fn keys() {
        let (begin, end) = (armour("BEGIN", "RSA PRIVATE KEY"), armour("END", "RSA PRIVATE KEY"));
        let pgp = armour("BEGIN", "PGP PRIVATE KEY BLOCK");
        caught(&[
            &[&begin, "Proc-Type: 4,ENCRYPTED", "", "{{b64:64}}", "{{b64:10}}==", &end].join("\r\n"),
            &[&begin, "{{b64:64}}", "{{b64:10}}", &end].join("\\n"),
            &[&begin, "{{b64:64}}", "{{b64:10}}", &end].join(" "),
            &[&begin, "{{b64:64}}", "{{b64:64}}", "{{b64:10}}=="].join("\n    "),
            &[&pgp, "Version: 2", "", "{{b64:64}}", "{{b64:64}}"].join("\n"),
            &["{{b64:64}}", "{{b64:64}}", "{{b64:14}}==", &end].join("\n"),
        ]);
    }

    #[test]
    fn mentions_and_certificates() {
        let (begin, end) = (armour("BEGIN", "PRIVATE KEY"), armour("END", "PRIVATE KEY"));
        kept(&[
            &format!("The file starts with {begin} and ends with {end}."),
            &[&armour("BEGIN", "CERTIFICATE"), "{{b64:64}}", "{{b64:64}}", &armour("END", "CERTIFICATE")]
                .join("\n"),
        ]);
    }
}
