//! Which text of a message is remembered, and in what pieces. Live turns and import share this.

use super::{attachments, injections, pastes};
use crate::context::secrets::Evidence;
use crate::honcho::MAX_MESSAGE_CHARS;
use crate::redact::{Redacted, Redactor};
use crate::text::count;

pub const MAX_MESSAGE_BYTES: usize = 10 * 1024 * 1024;

pub struct Part {
    pub text: String,
    /// Added by OpenCode or a plugin: an attached file, recalled memory, an automatic "continue".
    pub synthetic: bool,
    /// Not shown to the model.
    pub ignored: bool,
}

impl Part {
    pub fn shown(text: String) -> Self {
        Self { text, synthetic: false, ignored: false }
    }

    /// As a part of a prompt.
    pub fn evidence(&self) -> Evidence<'_> {
        if self.synthetic { Evidence::Output(&self.text) } else { Evidence::Prompt(&self.text) }
    }
}

/// Joined as the incumbent joins them, so that import can recognise what it uploaded.
pub fn join<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().map(str::trim).filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
}

/// What the author of a message wrote themselves.
pub fn written(parts: &[Part]) -> String {
    join(parts.iter().filter(|part| !part.synthetic && !part.ignored).map(|part| part.text.as_str()))
}

/// What the person wrote of a prompt. Only on OpenCode 2.x may its text `hold_files`.
pub fn typed(parts: &[Part], hold_files: bool) -> String {
    let shown = parts.iter().filter(|part| !part.synthetic && !part.ignored).map(|part| part.text.trim());
    let own = shown.map(|text| if hold_files { attachments::without_attachments(text) } else { text.into() });
    join(own.map(|text| injections::without_injections(&text)).collect::<Vec<_>>().iter().map(String::as_str))
}

/// A prompt in pieces: the person's words with a note in place of each paste, and the pastes.
pub fn prompt_pieces(text: &Redacted) -> (Vec<Redacted>, Vec<Redacted>) {
    let (mut own, mut pasted, mut copied) = (Vec::new(), Vec::new(), 0);
    for span in pastes::find(text) {
        let paste = text.slice(span.clone());
        let note = format!("[{} pasted]\n", count(paste.lines().count(), "line"));
        own.extend([text.slice(copied..span.start), Redactor::default().text(&note)]);
        pasted.extend(pieces(&paste));
        copied = span.end;
    }
    own.push(text.slice(copied..text.len()));
    (pieces(&Redacted::join(&own, "")), pasted)
}

/// None when nothing is left, as of a prompt that was all private.
pub fn pieces(text: &Redacted) -> Vec<Redacted> {
    if text.trim().is_empty() { Vec::new() } else { text.split(MAX_MESSAGE_CHARS) }
}

/// Our slash commands take no argument, and OpenCode sends one typed with an argument to the model.
/// The argument is most likely a key. Returns what the model gets instead.
pub fn stray_command(prompt: &str) -> Option<String> {
    // `opencode run` wraps its argument in quotes.
    let (command, argument) = prompt.trim().trim_start_matches('"').split_once(char::is_whitespace)?;
    let command = command.to_ascii_lowercase();
    let is_ours = command == "/honcho"
        || command.strip_prefix("/honcho:").is_some_and(|name| name.chars().all(|c| c.is_ascii_lowercase()));
    (is_ours && !argument.trim().is_empty()).then(|| {
        format!(
            "I typed {command} followed by more text. That text was removed in case it held a key, and the \
             command did not run. Tell me briefly to run {command} on its own, and do nothing else."
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_to_our_commands_is_removed() {
        for prompt in
            ["/honcho:setup s3cret", "\"/honcho:login s3cret\"", " /Honcho:Setup\ns3cret", "/honcho s3cret"]
        {
            assert!(!stray_command(prompt).unwrap().contains("s3cret"), "{prompt}");
        }
        for prompt in ["/honcho:setup", "what does /honcho:setup do", "/honcho/src has a bug", "/review this"]
        {
            assert_eq!(stray_command(prompt), None, "{prompt}");
        }
    }
}
