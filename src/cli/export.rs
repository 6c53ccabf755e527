//! `export`: memory as Markdown or JSON, written as it is read.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

use super::arguments::{self, Format};
use super::stream::Blocking;
use super::{Exit, Failure, Invocation, Result, output};
use crate::clock;
use crate::memory::Memory;
use crate::memory::archive::{Conclusion, Message, Records};
use crate::memory::export::Sink;
use crate::text::printable;
use crate::view::record;

pub async fn run(invocation: &Invocation, arguments: &arguments::Export) -> Result {
    let memory = invocation.memory()?;
    let mut out = BufWriter::with_capacity(1 << 16, Blocking(io::stdout()));
    let subject = Subject::of(&memory, arguments.local);
    let exported =
        match arguments.format.unwrap_or(if invocation.out.json { Format::Json } else { Format::Markdown }) {
            Format::Markdown => {
                memory
                    .export(arguments.local, &mut Markdown { out: &mut out, subject, heading: String::new() })
                    .await
            }
            Format::Json => {
                let mut json = Json { out: &mut out, subject, in_messages: false, is_first: true };
                memory.export(arguments.local, &mut json).await.and_then(|()| Ok(json.finish()?))
            }
        };
    exported.map_err(|failure| match failure.exit {
        Exit::Credential | Exit::Unreachable => {
            let message = format!(
                "the export is incomplete: {}. With --local it has what this machine has",
                failure.message
            );
            Failure::new(failure.exit, message)
        }
        _ => failure,
    })?;
    out.flush()?;
    Ok(Exit::Done)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Subject {
    workspace: String,
    user_peer: String,
    /// `honcho`, or `local` when the store was read alone.
    source: &'static str,
    exported_at: String,
}

impl Subject {
    fn of(memory: &Memory, store_only: bool) -> Self {
        Self {
            workspace: memory.context.peers.workspace.to_string(),
            user_peer: memory.context.peers.user.to_string(),
            source: if store_only || memory.context.honcho.is_none() { "local" } else { "honcho" },
            exported_at: clock::rfc3339(clock::now()),
        }
    }
}

struct Markdown<W> {
    out: W,
    subject: Subject,
    heading: String,
}

impl<W: Write> Markdown<W> {
    fn under(&mut self, heading: String) -> io::Result<()> {
        if heading != self.heading {
            writeln!(self.out, "\n## {heading}")?;
            self.heading = heading;
        }
        Ok(())
    }
}

impl<W: Write> Sink for Markdown<W> {
    type Error = Failure;

    fn records(&mut self, Records { card: lines, .. }: &Records) -> Result<()> {
        let Subject { workspace, user_peer, source, exported_at } = &self.subject;
        let source = if *source == "local" { "this machine" } else { "Honcho and this machine" };
        writeln!(
            self.out,
            "# Memory of {user_peer}\n\nWorkspace `{workspace}`, read from {source} at {exported_at}."
        )?;
        if !lines.is_empty() {
            writeln!(self.out, "\n## Card\n")?;
        }
        Ok(lines.iter().try_for_each(|line| writeln!(self.out, "- {}", printable(line)))?)
    }

    fn conclusion(&mut self, Conclusion { id, content, created_at, .. }: &Conclusion) -> Result<()> {
        if self.heading.is_empty() {
            self.under("Conclusions".into())?;
            writeln!(self.out)?;
        }
        Ok(writeln!(self.out, "- {} ({}, `{}`)", printable(content), record::day(created_at), printable(id))?)
    }

    fn message(&mut self, message: &Message) -> Result<()> {
        self.under(format!("Session {}", printable(&message.session_id)))?;
        writeln!(self.out, "\n**{}**, {}\n", printable(&message.peer_id), printable(&message.created_at))?;
        // Quoted, so that a heading or an open code fence in a message ends with it.
        Ok(output::printable_lines(&message.content).try_for_each(|line| writeln!(self.out, "> {line}"))?)
    }
}

/// One object, with each conclusion and message on a line of its own.
struct Json<W> {
    out: W,
    subject: Subject,
    in_messages: bool,
    is_first: bool,
}

impl<W: Write> Json<W> {
    fn item(&mut self, item: &impl Serialize) -> io::Result<()> {
        let comma = if std::mem::take(&mut self.is_first) { "" } else { "," };
        write!(self.out, "{comma}\n{}", output::escaped(&serde_json::to_string(item)?))
    }

    fn begin_messages(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.in_messages, true) {
            self.is_first = true;
            write!(self.out, "\n],\"messages\":[")?;
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.begin_messages()?;
        writeln!(self.out, "\n]}}")
    }
}

impl<W: Write> Sink for Json<W> {
    type Error = Failure;

    fn records(&mut self, records: &Records) -> Result<()> {
        let [subject, records] =
            [serde_json::json!(self.subject), serde_json::json!(records)].map(|part| part.to_string());
        let head = format!("{},{}", subject.trim_end_matches('}'), &records[1..]);
        Ok(write!(self.out, "{},\"conclusions\":[", output::escaped(head.trim_end_matches('}')))?)
    }

    fn conclusion(&mut self, conclusion: &Conclusion) -> Result<()> {
        Ok(self.item(conclusion)?)
    }

    fn message(&mut self, message: &Message) -> Result<()> {
        self.begin_messages()?;
        Ok(self.item(message)?)
    }
}
