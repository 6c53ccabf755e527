//! One shell word, as the command will receive it.

/// Removes quoting, and adds the command lines of its substitutions to `substitutions`.
pub fn unquote(word: &str, substitutions: &mut Vec<String>) -> String {
    let mut plain = String::with_capacity(word.len());
    let mut quote = None;
    let mut rest = word;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (Some('\''), _) => plain.push(character),
            (None, '\'' | '"') => quote = Some(character),
            (None, '$') if rest.starts_with("$'") => {}
            (_, '\\') => {
                let escaped =
                    rest[1..].chars().next().filter(|next| quote.is_none() || "\"\\$`".contains(*next));
                length += escaped.map_or(0, char::len_utf8);
                plain.push(escaped.unwrap_or('\\'));
            }
            (_, '`' | '$') if let Some(inside) = substitution(rest) => {
                if !rest.starts_with("$((") {
                    substitutions.push(inside.to_owned());
                }
                length = rest.len().min(inside.len() + if character == '`' { 2 } else { 3 });
                plain.push_str("$()");
            }
            _ => plain.push(character),
        }
        rest = &rest[length..];
    }
    plain
}

/// The inside of the `$(…)` or backquotes that `text` starts with.
fn substitution(text: &str) -> Option<&str> {
    if let Some(inside) = text.strip_prefix('`') {
        return inside.split('`').next();
    }
    let inside = text.strip_prefix("$(")?;
    let mut depth = 0_usize;
    let mut quote = None;
    let mut bytes = inside.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (None | Some(b'"'), b'\\') => _ = bytes.next(),
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') if depth == 0 => return Some(&inside[..at]),
            (None, b')') => depth -= 1,
            _ => {}
        }
    }
    Some(inside)
}
