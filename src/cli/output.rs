//! Results go to stdout, and everything else to stderr. `anstream` decides on colour, from the
//! stream, `NO_COLOR` and `TERM`.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use serde::Serialize;
use serde_json::json;

use super::stream::Blocking;
use super::{Exit, Failure, Result};

use crate::text::printable;
use crate::text::sentence;
use crate::view::report::{Report, Row, Tone};

const BOLD: Style = Style::new().bold();
/// Text is not wrapped into a column narrower than this.
const NARROWEST: usize = 30;

pub struct Output {
    pub json: bool,
}

impl Output {
    pub fn result(&self, value: &impl Serialize, report: &Report) -> Result<()> {
        self.print(value, &layout(report, &console::Term::stdout()))
    }

    pub fn rows(&self, value: &impl Serialize, rows: Vec<Row>) -> Result<()> {
        self.result(value, &Report { title: String::new(), sections: vec![rows.into()] })
    }

    /// `text` is never wrapped, so a script can use it.
    pub fn done(&self, value: &impl Serialize, text: &str) -> Result<()> {
        self.print(value, &printable_lines(text).map(|line| line + "\n").collect::<String>())
    }

    fn print(&self, value: &impl Serialize, text: &str) -> Result<()> {
        if self.json {
            to_stdout(&format!("{}\n", escaped(&format!("{:#}", json!(value)))))
        } else {
            to_stdout(text)
        }
    }

    /// Under `--json` a failure is one line on stderr, since stdout may hold half an export.
    pub fn failure(&self, Failure { exit, message }: &Failure) {
        let error = style(Tone::Error);
        match exit {
            Exit::Done => {}
            _ if self.json => {
                let failure = json!({ "ok": false, "error": sentence(message), "kind": exit });
                to_stderr(&format!("{}\n", escaped(&failure.to_string())));
            }
            _ => to_stderr(&format!("{error}error:{error:#} {}\n", sentence(message))),
        }
    }
}

/// A closed pipe is no failure: the command's own exit code stands.
pub fn to_stdout(styled: &str) -> Result<()> {
    match write(io::stdout(), styled) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub fn to_stderr(styled: &str) {
    let _ = write(io::stderr(), styled);
}

fn write<S: anstream::stream::RawStream + anstream::stream::AsLockedWrite>(
    stream: S,
    styled: &str,
) -> io::Result<()> {
    let (text, mut stream): (_, Box<dyn Write>) = match AutoStream::choice(&stream) {
        ColorChoice::Never => (anstream::adapter::strip_str(styled).to_string(), Box::new(Blocking(stream))),
        choice => (styled.to_owned(), Box::new(Blocking(AutoStream::new(stream, choice)))),
    };
    stream.write_all(text.as_bytes())?;
    stream.flush()
}

/// A remark that is not the result.
pub fn note(text: &str) {
    to_stderr(&format!("{}\n", printable(text)));
}

/// What a question is about.
pub fn preview(report: &Report) {
    to_stderr(&layout(report, &console::Term::stderr()));
}

/// Keeps the lines and the tabs, which [`printable`] alone would not.
pub fn printable_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
}

/// JSON with escapes for the control characters that JSON allows and a terminal obeys.
pub fn escaped(json: &str) -> Cow<'_, str> {
    // In UTF-8 each of them starts with one of these bytes.
    if memchr::memchr2(0x7f, 0xc2, json.as_bytes()).is_none() {
        return json.into();
    }
    let text = json.chars().fold(String::with_capacity(json.len()), |mut text, c| {
        match c {
            '\u{7f}'..='\u{9f}' => drop(write!(text, "\\u{:04x}", u32::from(c))),
            _ => text.push(c),
        }
        text
    });
    text.into()
}

/// Our own messages name slash commands, which a shell does not have.
pub fn for_shell(message: &str) -> String {
    let commands = [("setup", "setup"), ("login", "login"), ("config", "config set"), ("import", "import")];
    commands.iter().fold(message.to_owned(), |message, (name, command)| {
        message.replace(&format!("/honcho:{name}"), &format!("`opencode-honcho {command}`"))
    })
}

pub fn reword_for_shell(report: &mut Report) {
    for row in report.sections.iter_mut().flat_map(|section| &mut section.rows) {
        row.text = for_shell(&row.text);
    }
}

fn style(tone: Tone) -> Style {
    match tone {
        Tone::Plain => Style::new(),
        Tone::Muted => Style::new().dimmed(),
        Tone::Good => AnsiColor::Green.on_default(),
        Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Error => AnsiColor::Red.on_default(),
    }
}

/// Labels line up. On a terminal the text wraps beside them; in a pipe each row stays one line.
fn layout(report: &Report, term: &console::Term) -> String {
    let columns = term.size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    let labels =
        report.sections.iter().flat_map(|section| &section.rows).filter_map(|row| row.label.as_ref());
    let width = labels.map(|label| label.chars().count()).max().unwrap_or(0);
    let mut blocks =
        Vec::from_iter((!report.title.is_empty()).then(|| format!("{BOLD}{}{BOLD:#}\n", report.title)));
    for section in &report.sections {
        let mut block =
            section.heading.as_ref().map(|heading| format!("{BOLD}{heading}{BOLD:#}\n")).unwrap_or_default();
        for row in &section.rows {
            let mut margin = row.label.as_ref().map(|label| format!("{label:width$}  ")).unwrap_or_default();
            let (indent, tone) = (margin.chars().count(), style(row.tone));
            for line in wrap(&row.text, columns.saturating_sub(indent).max(NARROWEST)) {
                let _ = writeln!(block, "{margin}{tone}{line}{tone:#}");
                margin = " ".repeat(indent);
            }
        }
        blocks.push(block);
    }
    blocks.join("\n")
}

/// Breaks at spaces alone, so that a path or an address can be copied.
fn wrap(text: &str, columns: usize) -> Vec<Cow<'_, str>> {
    let options = textwrap::Options::new(columns)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_words_whole() {
        assert_eq!(
            wrap("see /a/long/path/to/a/file for it", 10),
            ["see", "/a/long/path/to/a/file", "for it"]
        );
        assert_eq!(wrap("one two", 7), ["one two"]);
        assert_eq!(wrap("", 7), [""]);
    }

    #[test]
    fn escaped_json_means_the_same() {
        let json = json!("\u{1b}[2J \u{9b}2J \u{7f} é").to_string();
        assert_eq!(escaped(&json), r#""\u001b[2J \u009b2J \u007f é""#);
    }
}
