//! Passages that the user fenced off with `<private>…</private>`.

use memchr::memchr_iter;

const NAME: &str = "private";

/// How far back from its `>` a tag with attributes may open.
const LONGEST_TAG: usize = 120;

enum Tag {
    Open,
    Close,
}

/// The text without its private passages, and their insides. An unclosed passage runs to the end.
pub fn split_off(text: &str) -> (String, Vec<String>) {
    let may_open = |at: usize| {
        text[at + 1..].trim_start().get(..NAME.len()).is_some_and(|name| name.eq_ignore_ascii_case(NAME))
    };
    if !memchr_iter(b'<', text.as_bytes()).any(may_open) {
        return (text.to_owned(), Vec::new());
    }
    let mut kept = String::with_capacity(text.len());
    let mut openings = Vec::new();
    let mut passages = Vec::new();
    let (mut read, mut inside) = (0, 0);
    // Tags are read from what is kept, so that dropping a passage cannot leave a new tag behind.
    for piece in text.split_inclusive('>') {
        kept.push_str(piece);
        read += piece.len();
        match final_tag(&kept) {
            Some((start, Tag::Open)) => {
                if openings.is_empty() {
                    inside = read;
                }
                openings.push(start);
            }
            Some((start, Tag::Close)) if let Some(opening) = openings.pop() => {
                if openings.is_empty() {
                    let end = text.floor_char_boundary(read - (kept.len() - start));
                    passages.push(text[inside..end].to_owned());
                }
                kept.truncate(opening);
            }
            _ => {}
        }
    }
    if let Some(&opening) = openings.first() {
        passages.push(text[inside..].to_owned());
        kept.truncate(opening);
    }
    (kept, passages)
}

fn final_tag(text: &str) -> Option<(usize, Tag)> {
    let before = text.strip_suffix('>')?;
    let length = before.bytes().rev().take(LONGEST_TAG).position(|byte| matches!(byte, b'<' | b'>'))?;
    let start = before.len() - length - 1;
    let inside = before[start..].strip_prefix('<')?.trim();
    let (tag, inside) =
        inside.strip_prefix('/').map_or((Tag::Open, inside), |rest| (Tag::Close, rest.trim()));
    let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
    // `<private key>` is a placeholder, not a tag.
    (name.eq_ignore_ascii_case(NAME) && (attributes.is_empty() || attributes.contains('=')))
        .then_some((start, tag))
}

#[cfg(test)]
mod tests {
    use super::split_off;

    #[test]
    fn passages_are_dropped() {
        for (text, kept, count) in [
            ("a <private>b</private> c", "a  c", 1),
            ("a<PRIVATE>b</Private>c<private>d</private>e", "ace", 2),
            ("a<private>b<private>c</private>d</private>e", "ae", 1),
            ("a<private>b<private>c</private>d", "a", 1),
            ("a<private >b\n\nc</ private>d", "ad", 1),
            ("a<private why=\"pay\">b</private>c", "ac", 1),
            ("a<pri<private></private>vate>b", "a", 2),
            ("a</private>b", "a</private>b", 0),
            ("ssh -i <private key> <privateer>", "ssh -i <private key> <privateer>", 0),
        ] {
            let (rest, passages) = split_off(text);
            assert_eq!((rest.as_str(), passages.len()), (kept, count), "{text}");
        }
    }
}
