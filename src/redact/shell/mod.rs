//! What is remembered of a shell line.
//!
//! A line that only reads is skipped. In any other, each command that may carry a credential shrinks to
//! its executable, and the rest stays as typed, without comments and here-document bodies.

mod command;
mod credentials;
mod here_documents;
mod printed;
mod read_only;
mod script;
mod word;

use super::private;
use super::redacted::Redacted;
use super::redactor::{Findings, Redactor, distinct};
use super::score::Source;
use command::Command;
pub use printed::{Request, printed_secrets};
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
    let has_secret_input = bodies.iter().any(|body| !redactor.secrets(body, Source::Text).is_empty());
    let credentials = credentials::by_command(&script.commands, redactor);
    let text = script.rewrite(|index, command: &Command| {
        let is_carrier = !credentials[index].is_empty() || (has_secret_input && command.has_here_document());
        let is_harmless =
            |name: &&str| !credentials[index].iter().any(|secret| secret.len() > 5 && name.contains(secret));
        is_carrier.then(|| shrunk(command.executable().filter(is_harmless)))
    });
    Some(redactor.text(&here_documents::restore_operators(&text)))
}

impl Redactor {
    /// The findings in a shell line, whether or not the line is one that is recorded.
    pub fn command_findings(&self, line: &str) -> Findings {
        let Findings { secrets, private_passages } = self.findings(line);
        let script = Script::parse(&here_documents::split_off(&without_private(line)).0);
        let unquoted =
            script.map(|script| credentials::by_command(&script.commands, self)).unwrap_or_default();
        Findings { secrets: distinct(secrets.into_iter().chain(unquoted.concat())), private_passages }
    }
}

fn without_private(line: &str) -> String {
    private::split_off(&line.replace('\0', "").replace("\r\n", "\n")).0
}

fn shrunk(executable: Option<&str>) -> String {
    executable.map_or_else(|| "(command redacted)".to_owned(), |name| format!("{name} (arguments redacted)"))
}
