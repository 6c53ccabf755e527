//! Takes out of a prompt what OpenCode or another plugin put there without marking it.
//!
//! Plugins send prompts of their own, and join banners to the person's. Both begin with a label, in
//! brackets or as a tag, at the start of a line. People use labels too, so few decide alone: the text under
//! one must speak to the agent of its own run. Labels inside a code fence or another tag are the person's.

mod label;
mod passage;
#[cfg(test)]
mod tests;

use self::label::{Label, Sign};
use self::passage::{Extent, Passage};

/// Each label costs a search of the rest, so this keeps the time linear.
const MOST_LABELS: usize = 64;

/// Ends a prompt that a plugin sent, within an HTML comment.
const PLUGIN_MARKS: [&str; 2] = ["_INTERNAL_INITIATOR -->", "_INTERNAL_NOREPLY -->"];
/// In a command's expansion, these hold what the person typed.
const WRAPPERS: [&str; 2] = ["user-request", "user-task"];

/// What is left of `text` for the person to have written.
pub fn without_injections(text: &str) -> String {
    if text.trim_end().lines().next_back().is_some_and(is_plugin_mark)
        || text.lines().next().is_some_and(is_plugin_mark)
    {
        return String::new();
    }
    let (mut kept, mut copied, mut at) = (Vec::new(), 0, 0);
    let (mut in_fence, mut follows_headings, mut labels) = (false, false, 0);
    while at < text.len() && labels < MOST_LABELS {
        let (before, rest) = (&text[copied..at], &text[at..]);
        let mut length = rest.find('\n').map_or(rest.len(), |end| end + 1);
        in_fence ^= rest.starts_with("```") || rest.starts_with("~~~");
        // The lines of a log are not worth weighing.
        let may_be_label = !in_fence
            && (rest.starts_with('<')
                || before.is_empty()
                || before.ends_with("\n\n")
                || rest[..length].trim_end().ends_with(']'));
        if let Some(label) = may_be_label.then(|| Label::at_start_of(rest)).flatten() {
            labels += 1;
            match (Passage { label, text: rest, before, follows_headings }).extent() {
                Extent::Injected(end) => {
                    kept.push(before);
                    length = end + rest[end..].bytes().take_while(u8::is_ascii_whitespace).count();
                    copied = at + length;
                }
                Extent::Own(end) => (length, follows_headings) = (length.max(end), true),
            }
        }
        at += length;
    }
    let last = without_appended_tag(&text[copied..]);
    if kept.is_empty() {
        return last.to_owned();
    }
    kept.push(last);
    let own: Vec<_> =
        kept.into_iter().map(without_rules).map(unwrapped).filter(|it| !it.is_empty()).collect();
    own.join("\n\n")
}

/// A plugin may append its tag to the last sentence, with no line between.
fn without_appended_tag(text: &str) -> &str {
    let start = || {
        let (inside, name) = text.strip_suffix('>')?.rsplit_once("</")?;
        let at = inside.rfind(&format!("<{name}>"))?;
        let is_appended = text[..at].trim_end_matches(' ').ends_with(['.', '?', '!']);
        (is_appended && Label::at_start_of(&text[at..])?.sign == Sign::Certain).then_some(at)
    };
    start().map_or(text, |at| text[..at].trim_end())
}

fn is_plugin_mark(line: &str) -> bool {
    line.contains("<!-- ") && PLUGIN_MARKS.iter().any(|mark| line.trim_end().ends_with(mark))
}

fn without_rules(text: &str) -> &str {
    let mut text = text.trim();
    while let Some(rest) = text.strip_prefix("---\n").or_else(|| text.strip_suffix("\n---")) {
        text = rest.trim();
    }
    if text == "---" { "" } else { text }
}

fn unwrapped(text: &str) -> &str {
    let inside = |name| text.strip_prefix(&format!("<{name}>"))?.strip_suffix(&format!("</{name}>"));
    WRAPPERS.iter().find_map(inside).map_or(text, str::trim)
}
