//! Files in which a value is secret for its place, whatever it is called.

use memchr::memchr_iter;

use super::{after, head, leading, span_of, tail, trailing};
use crate::redact::{Spans, look};

pub fn find(text: &str, spans: &mut Spans) {
    let ports = memchr_iter(b':', text.as_bytes());
    spans.extend(
        ports.filter_map(|at| pgpass(&text[..at], &text[at + 1..])).map(|secret| span_of(text, secret)),
    );
    if text.contains("Secret") {
        let is_secret_kind = |line: &str| matches!(field(line), Some(("kind", "Secret")));
        for document in text.split("\n---").filter(|document| document.lines().any(is_secret_kind)) {
            kubernetes_data(document, |secret| spans.push(span_of(text, secret)));
        }
    }
}

/// `host:port:database:user:password`, given the text on each side of the first colon.
fn pgpass<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"*._-".contains(&byte);
    let port = leading(rest, |byte| byte.is_ascii_digit() || byte == b'*');
    if port != "*" && !(4..=5).contains(&port.len()) {
        return None;
    }
    let host = trailing(tail(before, 100), is_name_byte);
    let database = leading(after(rest, port).strip_prefix(':')?, is_name_byte);
    let user = leading(after(rest, database).strip_prefix(':')?, is_name_byte);
    // IPv6 addresses and compilers' `file:line:column:` have this shape too.
    let is_name = |name: &str| {
        name == "*" || name.len() > 4 && !look::is_number(name) || !name.is_empty() && !look::is_hex(name)
    };
    if host.is_empty()
        || before[..before.len() - host.len()].ends_with(':')
        || !is_name(database)
        || !is_name(user)
    {
        return None;
    }
    let password = leading(head(after(rest, user).strip_prefix(':')?, 200), |byte| {
        byte > b' ' && !b"\"'`".contains(&byte)
    });
    (!look::is_placeholder(password)).then_some(password)
}

/// The name and value on a line of YAML or indented JSON.
fn field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(':')?;
    let is_wrapping = |c: char| c.is_whitespace() || "\"',".contains(c);
    Some((name.trim_matches(is_wrapping), value.trim_matches(is_wrapping)))
}

/// Every value under a Kubernetes Secret's `data` or `stringData`.
fn kubernetes_data<'a>(document: &'a str, mut found: impl FnMut(&'a str)) {
    let mut data_indent = None;
    let mut entry_indent = None;
    for line in document.lines().filter(|line| !line.trim().is_empty()) {
        let indent = line.len() - line.trim_start().len();
        if data_indent.is_some_and(|data| indent > data) {
            let is_entry = indent <= *entry_indent.get_or_insert(indent);
            let value = if is_entry { field(line).map_or("", |(_, value)| value) } else { line.trim() };
            if !look::is_placeholder(value) {
                found(value);
            }
        } else {
            data_indent = matches!(field(line), Some(("data" | "stringData", "" | "{"))).then_some(indent);
            entry_indent = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::redact::examples::{caught, kept};

    #[test]
    fn values_by_place() {
        caught(&[
            "db.example.test:5432:shop:app:⟦swordfish⟧",
            "*:*:*:postgres:{{alnum:10}}",
            "kind: Secret\nmetadata:\n  name: db\ndata:\n  url: {{b64:16}}\n  dsn: |\n    ⟦swordfish⟧\ntype: Opaque",
            "{\n  \"data\": {\n    \"conn\": \"{{b64:12}}\"\n  },\n  \"kind\": \"Secret\"\n}",
        ]);
    }

    #[test]
    fn the_same_shapes_elsewhere() {
        kept(&[
            "2001:4860:a1:b2:8888 and main.c:1024:17:error:expected",
            "kind: ConfigMap\ndata:\n  level: debug\n---\nkind: Secret\ndata:\n  url: {{ .Values.url }}",
        ]);
    }
}
