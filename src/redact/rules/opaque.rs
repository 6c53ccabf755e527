//! Long random strings with no prefix and no name, which is how many providers issue their keys.

use std::ops::Range;

use super::{after, before, private_keys, span_of, tail, trailing};
use crate::redact::vocabulary::Words;
use crate::redact::{Spans, look};

const SHORTEST: usize = 32;

/// After `NAME=` in an environment file, less will do.
const SHORTEST_IN_VARIABLE: usize = 20;

/// Shortly before a random string, these say that it is no secret.
static PUBLIC: Words = Words::new(
    "address base bytes cert certificate checksum cid commit cursor digest etag fingerprint h hash id ids
     integrity mappings md nonce page pub public publishable revision sha site sum thumbprint wallet",
);

/// How images, archives, PDFs, WebAssembly, SSH public keys and IPFS addresses begin.
const PUBLIC_STARTS: [&str; 15] = [
    "iVBOR", "/9j/", "R0lGOD", "UklGR", "PHN2Z", "H4sI", "UEsDB", "JVBER", "AGFzb", "AAAAB3", "AAAAC3",
    "AAAAE2", "Qm", "sha256-", "sha512-",
];

pub fn find(text: &str, run: Range<usize>, spans: &mut Spans) {
    let run = &text[run];
    // Links are full of random identifiers, and have rules of their own.
    let outside_links =
        run.split(['"', '\'']).filter(|part| part.len() >= SHORTEST_IN_VARIABLE && !part.contains("://"));
    for word in
        outside_links.flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric() && !"+/_-".contains(c)))
    {
        if word.len() >= SHORTEST_IN_VARIABLE && is_key(before(text, word), word, after(text, word)) {
            let span = span_of(text, word);
            let is_covered =
                spans.last().is_some_and(|last| last.start <= span.start && span.end <= last.end);
            if !is_covered {
                spans.push(
                    span.start - earlier_parts(before(text, word))
                        ..span.end + rest_of_key(word, after(text, word)),
                );
            }
        }
    }
}

fn is_key(before: &str, word: &str, after: &str) -> bool {
    let variable = before
        .trim_end_matches(['"', '\''])
        .strip_suffix('=')
        .map(|name| trailing(tail(name, 64), |byte| byte.is_ascii_uppercase() || byte == b'_'));
    let shortest = if variable.is_some_and(|name| name.len() > 2) { SHORTEST_IN_VARIABLE } else { SHORTEST };
    let is_file = after.starts_with('.')
        && look::is_location(super::leading(super::head(after, 12), |b| {
            b == b'.' || b.is_ascii_alphanumeric()
        }));
    word.len() >= shortest
        && look::is_mixed_random(word)
        && !is_worded(word)
        && !is_file
        && !look::is_id(word)
        && !PUBLIC_STARTS.iter().any(|start| word.starts_with(start))
        && !word.contains("CDEFGH")
        && !is_declared_public(before)
}

/// A path or a long name, which has separators far more often than base64 does.
fn is_worded(word: &str) -> bool {
    let pieces = || word.split(['/', '_', '-']);
    (pieces().count() * 6 > word.len() || pieces().all(|piece| piece.len() < 10))
        && look::letters_in_words(word) * 3 > word.len()
        || pieces().all(|piece| piece.len() < 6)
}

fn is_declared_public(before: &str) -> bool {
    let line = trailing(tail(before, 40), |byte| byte != b'\n');
    // The end of a key that has dots in it says nothing.
    let words: Vec<_> =
        line.split_whitespace().filter(|word| !look::is_opaque(word)).flat_map(look::segments).collect();
    words.iter().rev().take(3).any(|word| PUBLIC.has(word))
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
        let part = super::leading(next, |byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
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
            "AbstractSingletonProxyFactoryBeanXMLHttpRequest2",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
        ]);
    }
}
