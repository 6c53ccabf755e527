//! Takes here-document bodies out of a line before it is parsed. They are file content: never recorded,
//! of any size, and free to hold quotes that do not balance.

/// What the parser sees in place of `<<`: an input redirection, so that it expects no body.
/// The line itself has no NULs left.
pub const OPERATOR: &str = "<\0";

/// The line without bodies and closing tags, and the bodies. An unclosed body runs to the end.
pub fn split_off(line: &str) -> (String, Vec<&str>) {
    let mut commands = String::new();
    let mut bodies = Vec::new();
    let mut rest = line;
    while let Some(physical_line) = rest.split_inclusive('\n').next() {
        let mut length = physical_line.len();
        while rest[..length].ends_with("\\\n")
            && let Some(next) = rest[length..].split_inclusive('\n').next()
        {
            length += next.len();
        }
        let (logical_line, after) = rest.split_at(length);
        rest = after;
        for tag in mask_operators(logical_line, &mut commands) {
            let (body, after) = split_at_tag(rest, tag);
            bodies.push(body);
            rest = after;
        }
    }
    (commands, bodies)
}

pub fn restore_operators(text: &str) -> String {
    text.replace(OPERATOR, "<<")
}

/// Appends the line to `masked`, and returns the tags of the bodies that it announces.
fn mask_operators<'a>(mut line: &'a str, masked: &mut String) -> Vec<&'a str> {
    let mut tags = Vec::new();
    while let Some((before, after)) = line.split_once("<<") {
        masked.push_str(before);
        if let Some(after_here_string) = after.strip_prefix('<') {
            // With a fourth `<`, the parser would find a here-document after all.
            masked.push_str("<<<");
            line = after_here_string.trim_start_matches('<');
            continue;
        }
        masked.push_str(OPERATOR);
        line = after;
        let word = after.trim_start_matches(['-', '~']).trim_start_matches([' ', '\t']);
        let tag = match word.strip_prefix(['\'', '"']) {
            Some(quoted) => quoted.split(['\'', '"']).next(),
            // `1 << 4` is a shift.
            None => {
                (word.trim_start_matches('\\').split(|c: char| c.is_whitespace() || ";|&<>()\"'".contains(c)))
                    .next()
                    .filter(|tag| tag.contains(|c: char| !c.is_ascii_digit()))
            }
        };
        tags.extend(tag);
    }
    masked.push_str(line);
    tags
}

fn split_at_tag<'a>(text: &'a str, tag: &str) -> (&'a str, &'a str) {
    let mut body_length = 0;
    for line in text.split_inclusive('\n') {
        if let Some(after_tag) = line.trim_start_matches('\t').strip_prefix(tag)
            // In `sh -c "…"` and `$(…)`, the closing quote or bracket may follow the tag.
            && after_tag.bytes().all(|byte| b"\n\"')".contains(&byte))
        {
            let closers = after_tag.trim_start_matches('\n');
            return (&text[..body_length], &text[body_length + line.len() - closers.len()..]);
        }
        body_length += line.len();
    }
    (text, "")
}
