//! What is remembered of a shell line.
//!
//! A line that only reads is skipped. In any other, each command that may carry a credential shrinks to
//! its executable, and the rest stays as typed, without comments and here-document bodies.

mod command;
mod credentials;
mod here_documents;
mod pasted;
mod read_only;
mod script;
#[cfg(test)]
mod tests;
mod tools;
mod word;

pub(super) use pasted::find as find_pasted;

use super::{Redacted, Redactor, private};
use command::Command;
use script::Script;

/// `None` when the line changes nothing, or when no part of it is safe to keep.
pub fn record(line: &str, redactor: &Redactor) -> Option<Redacted> {
    let line = without_private(line);
    let (line, bodies) = here_documents::split_off(&line);
    let Some(script) = Script::parse(&line) else {
        let first_word = line.trim_start().split([' ', '\t', '\n', ';', '|', '&']).next()?;
        return command::program_name(first_word).map(|name| redactor.text(&shrunk(Some(name))));
    };
    if script.commands.iter().all(read_only::holds_for) {
        return None;
    }
    let has_secret_input = bodies.iter().any(|body| !redactor.secrets(body).is_empty());
    let carriers = credentials::carriers(&script, redactor);
    let text = script.rewrite(|index, command: &Command| {
        let is_carrier = carriers[index] || (has_secret_input && command.has_here_document());
        is_carrier.then(|| shrunk(command.executable()))
    });
    Some(redactor.text(&here_documents::restore_operators(&text)))
}

/// The values that make the commands of a line shrink, unquoted.
pub(super) fn secrets(line: &str, redactor: &Redactor) -> Vec<String> {
    let (line, _) = here_documents::split_off(&without_private(line));
    Script::parse(&line).map(|script| credentials::values(&script, redactor)).unwrap_or_default()
}

fn without_private(line: &str) -> String {
    private::split_off(&line.replace('\0', "").replace("\r\n", "\n")).0
}

fn shrunk(executable: Option<&str>) -> String {
    executable.map_or_else(|| "(command redacted)".to_owned(), |name| format!("{name} (arguments redacted)"))
}
