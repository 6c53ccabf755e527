//! Blocks of lines that are secret as a whole: armoured private keys, and the data of a Kubernetes Secret.

use memchr::memmem;

use super::sink::Sink;
use crate::redact::literal::wrapped_length;
use crate::redact::name::Kind;
use crate::redact::score::Tie;
use crate::redact::slices::{Spans, after, head, indent, leading, span_of};
use crate::redact::spelling::surprise;

/// Returns the bodies of other armour, such as certificates, which are random but public.
pub fn find(sink: &mut Sink<'_>) -> Spans {
    let text = sink.text;
    if text.contains("Secret") {
        let is_secret_kind = |line: &str| matches!(field(line), Some(("kind", "Secret")));
        for document in text.split("\n---").filter(|document| document.lines().any(is_secret_kind)) {
            secret_data(document, sink);
        }
    }
    let mut public = Spans::new();
    let mut starts = memmem::find_iter(text.as_bytes(), "BEGIN ")
        .filter(|&at| text[..at].trim_end_matches(' ').ends_with("--"))
        .peekable();
    while let Some(start) = starts.next() {
        let block = &text[start..starts.peek().copied().unwrap_or(text.len())];
        let Some((label, _)) = head(block, 64).split_once("--") else { continue };
        let body = block[label.len()..].trim_start_matches('-');
        let body = span_of(text, &body[..armoured_length(body).unwrap_or_else(|| wrapped_length(body))]);
        if !["PRIVATE", "SECRET", "Static key"].iter().any(|word| label.contains(word)) {
            public.push(body);
        } else if !body.is_empty() {
            let dashes = text[..start].trim_end_matches(' ').trim_end_matches('-').len();
            sink.propose("key-block", &text[dashes..body.end], Kind::Secret, Tie::Certain);
        }
    }
    public
}

/// Up to the end of the closing line, if there is one and key material comes before it.
fn armoured_length(body: &str) -> Option<usize> {
    let end = body.find("--END ").or_else(|| body.find("-- END "))?;
    let label = leading(&body[end + 2..], |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    let dashes = leading(after(body, label), |byte| byte == b'-');
    body[..end]
        .split(|c: char| !c.is_ascii_alphanumeric())
        .any(|run| run.len() >= 32 || run.len() >= 12 && surprise(run) > 4.0)
        .then(|| span_of(body, dashes).end)
}

/// The name and value on a line of YAML or indented JSON.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    let is_wrapping = |c: char| c.is_whitespace() || "\"',".contains(c);
    Some((name.trim_matches(is_wrapping), value.trim_matches(is_wrapping)))
}

/// Every value under `data` or `stringData`.
fn secret_data<'a>(document: &'a str, sink: &mut Sink<'a>) {
    let (mut data_indent, mut entry_indent) = (None, None);
    for line in document.lines().filter(|line| !line.trim().is_empty()) {
        if data_indent.is_some_and(|data| indent(line) > data) {
            let is_entry = indent(line) <= *entry_indent.get_or_insert(indent(line));
            let value = field(line).filter(|_| is_entry).map_or(line.trim(), |(_, value)| value);
            // Whatever a file in it says, it says in secret.
            sink.propose(
                "kubernetes-secret",
                value,
                Kind::Password,
                if is_entry { Tie::Place } else { Tie::Certain },
            );
        } else {
            data_indent =
                matches!(field(line), Some(("data" | "stringData", "" | "{"))).then(|| indent(line));
            entry_indent = None;
        }
    }
}
