//! Long random strings with no prefix and no name, which is how many providers issue their keys.

use super::{after, before, head, leading, line_before, long_runs, private_keys, span_of, tail, trailing};
use crate::redact::vocabulary::Words;
use crate::redact::{Spans, look};

const SHORTEST: usize = 32;

/// After `NAME=` in an environment file, less will do.
const SHORTEST_IN_VARIABLE: usize = 20;

/// Shortly before a random string, these say that it is no secret.
static PUBLIC: Words = Words::new(
    "address base bytes cert certificate checksum cid commit cursor digest etag fingerprint hash id ids
     integrity mappings md nonce page pub public publishable revision sha site sum thumbprint wallet",
);

/// How images, archives, PDFs, WebAssembly, SSH public keys and integrity hashes begin.
const PUBLIC_STARTS: [&str; 14] = [
    "iVBOR", "/9j/", "R0lGOD", "UklGR", "PHN2Z", "H4sI", "UEsDB", "JVBER", "AGFzb", "AAAAB3", "AAAAC3",
    "AAAAE2", "sha256-", "sha512-",
];

/// `read` is where the last key ended, which for a wrapped one is several runs on.
pub fn find(text: &str, run: &str, read: &mut usize, spans: &mut Spans) {
    if !long_words(run).any(|word| word.bytes().any(|byte| byte.is_ascii_uppercase())) {
        return;
    }
    // Links are full of random identifiers, and have rules of their own.
    let outside_links =
        run.split(['"', '\'']).filter(|part| part.len() >= SHORTEST_IN_VARIABLE && !part.contains("://"));
    for word in outside_links.flat_map(long_words) {
        let (span, before, after) = (span_of(text, word), before(text, word), after(text, word));
        if span.end > *read && is_key(before, word, after) {
            *read = span.end + rest_of_key(word, after);
            spans.push(span.start - earlier_parts(before)..*read);
        }
    }
}

fn long_words(text: &str) -> impl Iterator<Item = &str> {
    let is_key_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'_' | b'-');
    long_runs(text, SHORTEST_IN_VARIABLE, is_key_byte).map(|word| &text[word])
}

fn is_key(before: &str, word: &str, after: &str) -> bool {
    let name = before.trim_end_matches(['"', '\'']).strip_suffix('=').unwrap_or_default();
    let is_variable = trailing(tail(name, 3), |byte| byte.is_ascii_uppercase() || byte == b'_').len() == 3
        || !name.is_empty() && line_before(name, 80).contains("HEADERS=");
    let is_file =
        || look::is_location(leading(head(after, 12), |byte| byte == b'.' || byte.is_ascii_alphanumeric()));
    let is_ipfs_address = word.starts_with("Qm") && word.len() == 46;
    let is_alphabet = || word.contains("CDEFGH");
    (word.len() >= SHORTEST || is_variable)
        && look::is_mixed_random(word)
        && !is_worded(word)
        && !is_file()
        && !look::is_id(word)
        && !PUBLIC_STARTS.iter().any(|start| word.starts_with(start))
        && !is_ipfs_address
        && !is_alphabet()
        && !is_declared_public(before)
}

/// A path or a long name, which has separators far more often than base64 does.
fn is_worded(word: &str) -> bool {
    let pieces = || word.split(['/', '_', '-']);
    let is_chopped = pieces().count() * 6 > word.len() || pieces().all(|piece| piece.len() < 10);
    is_chopped && look::letters_in_words(word) * 3 > word.len()
        || !pieces().any(|piece| piece.len() >= 6 && look::is_mixed_random(piece))
}

fn is_declared_public(before: &str) -> bool {
    // The earlier parts of a key that has dots in it say nothing.
    let line = line_before(&before[..before.len() - earlier_parts(before)], 40);
    let words = line.split_whitespace().filter(|word| word.len() < 20 || !look::is_mixed_random(word));
    let segments: Vec<_> = words.flat_map(look::segments).collect();
    line.ends_with(" h1:") || segments.iter().rev().take(3).any(|segment| PUBLIC.has(segment))
}

/// The length of the random parts that lead up to a key's last dot.
fn earlier_parts(before: &str) -> usize {
    let parts = trailing(tail(before, 80), |byte| byte.is_ascii_alphanumeric() || b"._-~".contains(&byte));
    if parts.ends_with(['.', '~']) && look::is_mixed_random(parts) { parts.len() } else { 0 }
}

/// Padding, further parts after dots, and the other lines of a wrapped key.
fn rest_of_key(word: &str, after: &str) -> usize {
    if word.len() >= 60 && after.starts_with(['\n', '\r']) {
        return private_keys::wrapped_length(after);
    }
    let mut rest = after;
    while let Some(next) = rest.strip_prefix(['.', '~']) {
        let part = leading(next, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        if !look::is_random(part) {
            break;
        }
        rest = &next[part.len()..];
    }
    after.len() - rest.trim_start_matches('=').len()
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn bare_keys() {
        caught(&[
            "Does {{alnum:32}} still work?",
            "ana,AKIA{{upper:16}},{{b64:40}}",
            "acme_live_{{url:43}}",
            "M{{alnum:23}}.{{url:6}}.{{url:38}}",
            "MISTRAL={{alnum:24}}",
            "OTEL_EXPORTER_OTLP_HEADERS=x-team={{alnum:22}}",
            "Private-Lines: 2\n{{b64:64}}\n{{b64:20}}==",
        ]);
    }

    #[test]
    fn random_but_public() {
        kept(&[
            r#""integrity": "sha512-{{b64:86}}==","#,
            "golang.org/x/text v0.14.0 h1:{{b64:43}}=",
            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{{b64:43}} ana@laptop",
            "The fingerprint is SHA256:{{b64:43}}.",
            "https://docs.example.test/document/d/{{url:44}}/edit",
            "data:image/png;base64,{{b64:200}}",
            "Chat ses_{{alnum:26}} made call toolu_{{alnum:32}}.",
            "sha256:{{hex:64}}",
            "PKG_CONFIG_PATH_x86_64_unknown_linux_gnu",
            "AbstractSingletonProxyFactoryBeanXMLHttpRequest2",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        ]);
    }
}
